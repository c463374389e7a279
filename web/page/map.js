// The map of a database's catalogs.

import { acting } from "./actions.js";
import { Answer } from "./answer.js";
import { api } from "./api.js";
import { byId, counted, element, empty } from "./dom.js";
import { commit, served, state, subscribe } from "./store.js";

/** @typedef {{board: ?string, shards: number, built: number, boards: number, reachable: number}} Patch */

/** @param {Patch} patch */
function words({ shards, built, boards, reachable }) {
  if (!built) return `${counted(shards, "shard")}, not built.`;
  const share = reachable ? `${((100 * reachable) / boards).toPrecision(2)}% of the boards are reachable` : "No board here is known to be reachable";
  return `${built} of ${counted(shards, "shard")} built. ${share}.`;
}

/** @param {Patch} patch */
function describe(patch) {
  const { board } = patch;
  const link = board ? [element("button", { click: acting(() => commit({ view: "browse", place: { ...state.place, board } })) }, "Go to its first board")] : [];
  byId("patch").replaceChildren(words(patch), ...link);
}

/** @param {Patch} patch */
function patchButton(patch) {
  const { shards, built, boards, reachable } = patch;
  // Most shares are small, and the root keeps them apart.
  const look = { class: built ? built < shards && "partial" : "missing", "--share": `${reachable ? 15 + 85 * Math.sqrt(reachable / boards) : 0}%` };
  return element("button", { ...look, "aria-label": words(patch), click: () => describe(patch) });
}

/** @param {{catalog: string, t: number, patches: Patch[]}[]} rows */
function draw(rows) {
  byId("map-card").hidden = !rows.length;
  const parts = rows.flatMap(({ catalog, t, patches }, index) => [
    ...(rows[index - 1]?.catalog === catalog ? [] : [element("p", {}, catalog)]),
    element("div", { class: "strip" }, `t = ${t}`, element("div", {}, ...patches.map(patchButton))),
  ]);
  byId("map").replaceChildren(...parts);
}

const answer = new Answer(() => {
  byId("map-card").hidden = true;
  empty("map", "patch");
});

subscribe(({ place: { database } }) => {
  const question = [served(database)];
  if (state.view !== "understand" || !database) return answer.dropUnlessFor(question);
  answer.show(question, (signal) => api("map", { database }, { signal }), draw);
});
