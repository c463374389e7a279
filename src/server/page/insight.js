// A database as a whole: its charts, and the map of its catalog.

import { api } from "./api.js";
import { byId, element, figureList, messageOf, valueText } from "./dom.js";
import { go, renderers, served, state } from "./state.js";

/** @typedef {{board: ?string, shards: number, built: number, boards: number, reachable: number}} Patch */

const POLL_MS = 500;
/** @type {?string} */
let described = null;

/** @param {string} text */
const say = (text) => byId("analysis").replaceChildren(element("p", { class: "muted" }, text));

/** @param {Patch} patch */
function patchButton({ board, shards, built, boards, reachable }) {
  const share = boards ? reachable / boards : 0;
  const title = `${built} of ${shards} built${built ? `, ${(100 * share).toPrecision(2)}% reachable` : ""}`;
  // Most shares are small, and the root keeps them apart.
  const look = { class: built ? built < shards && "partial" : "missing", "--share": `${100 * Math.sqrt(share)}%` };
  return element("button", { ...look, title, "aria-label": title, click: () => board && go({ board, view: "browse" }) });
}

/** @param {string} database */
async function showMap(database) {
  /** @type {{catalog: string, t: number, patches: Patch[]}[]} */
  const rows = database ? await api("map", { database }) : [];
  if (database !== described) return;
  byId("map-card").hidden = !rows.length;
  const parts = rows.flatMap(({ catalog, t, patches }, index) => [
    ...(rows[index - 1]?.catalog === catalog ? [] : [element("p", {}, catalog)]),
    element("div", { class: "strip" }, `t = ${t}`, element("div", {}, ...patches.map(patchButton))),
  ]);
  byId("map").replaceChildren(...parts);
}

/** @param {string} database */
async function showAnalysis(database) {
  if (!served()?.solved) return say("Charts need a solved game. Make one with “tb2048 solve 3x3”, and name its folder after “tb2048 serve”.");
  say("Analysing every position…");
  let analysis = await api("analysis", { database });
  while (!analysis.ready && database === described) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    analysis = await api("analysis", { database });
  }
  if (database !== described) return;
  const figures = figureList({
    Value: valueText(analysis.value, analysis.value_kind),
    Positions: analysis.positions.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 }),
    "Top tile": String(analysis.top_tile),
    "Greatest score": analysis.max_score.toLocaleString("en"),
  });
  /** @param {{title: string, svg: string}} chart */
  const figure = ({ title, svg }) => element("figure", {}, element("figcaption", {}, title), element("img", { alt: title, src: `data:image/svg+xml,${encodeURIComponent(svg)}` }));
  byId("analysis").replaceChildren(figures, element("div", { class: "charts" }, ...analysis.charts.map(figure)));
}

renderers.push(async ({ place }) => {
  if (place.view !== "understand" || described === state.place.database) return;
  described = place.database;
  await Promise.all([showMap(place.database), showAnalysis(place.database)]).catch((error) => say(messageOf(error)));
});
