// Why each move is worth what it is: its new tiles, the worst of them, and the likeliest line.

import { api } from "./api.js";
import { boundsText } from "./bounds.js";
import { byId, element, messageOf, on, table } from "./dom.js";
import { go, renderers, state } from "./state.js";

/**
 * @typedef {import("./api.js").Move} Move
 * @typedef {{cell: number, tile: number, chance: number, board: string, value: ?number, bounds?: [number, number], best: ?Move}} Spawn
 * @typedef {{legality: string, reward: ?number, worst: ?Spawn}} Reason
 * @typedef {{value_kind: string, spawns: Partial<Record<Move, Spawn[]>>, reasons: Record<Move, Reason>, line: (Spawn & {move: Move})[]}} Explanation
 */

/** @type {Record<string, string>} */
const ILLEGAL = {
  no_change: "moves no tile",
  breaks_formation: "would break the formation",
  over_budget: "would pass the tile budget",
  game_over: "comes after the end of play",
};

/** @param {Spawn} spawn */
function placeText({ cell, tile }) {
  const columns = Number(state.place.size.split("x")[1]);
  return `${tile} in row ${Math.floor(cell / columns) + 1}, column ${(cell % columns) + 1}`;
}

/**
 * @param {Spawn} spawn
 * @param {string} kind
 */
const worthText = ({ value, bounds }, kind) => boundsText(bounds ?? [value ?? 0, value ?? 0], kind);

/** @param {Spawn} spawn */
const link = (spawn) => element("button", { click: () => go({ board: spawn.board }) }, placeText(spawn));

/**
 * @param {Explanation} explanation
 * @param {Move} move
 */
function moveSection({ value_kind, spawns, reasons }, move) {
  const { legality, reward, worst } = reasons[move];
  if (legality !== "legal") return element("p", { class: "muted" }, `${move} ${ILLEGAL[legality]}.`);
  const merges = reward ? ` scores ${reward}, and then` : ":";
  const worstText = worst ? `the worst new tile is ${placeText(worst)}, at ${worthText(worst, value_kind)}` : "the bounds do not settle the worst new tile";
  const rows = (spawns[move] ?? []).map((spawn) => [link(spawn), `${(100 * spawn.chance).toFixed(1)}%`, worthText(spawn, value_kind), spawn.best ?? "–"]);
  return element("details", {}, element("summary", {}, `${move}${merges} ${worstText}`), table(["New tile", "Chance", "Value", "Best reply"], rows));
}

/** @param {Explanation} explanation */
function lineSection({ line, value_kind }) {
  const rows = line.map((step) => [step.move, link(step), worthText(step, value_kind)]);
  return rows.length ? [element("h3", {}, "The likeliest line"), table(["Move", "New tile", "Value"], rows)] : [];
}

/** @param {import("./state.js").Shown} shown */
async function explain({ place, valuation }) {
  const { reachability, depth } = await valuation;
  const asked = { board: place.board, size: place.size, explain: true };
  // Only a database gives a reachability.
  const isStored = reachability !== undefined;
  /** @type {Explanation} */
  const explanation = await (isStored ? api("query", { ...asked, database: place.database }) : api("eval", { ...asked, depth: depth ?? 1 }));
  const moves = /** @type {Move[]} */ (Object.keys(explanation.reasons));
  return [...moves.map((move) => moveSection(explanation, move)), ...lineSection(explanation)];
}

async function render() {
  const shown = state.shown;
  byId("explanation").replaceChildren();
  if (!shown || shown.place.view !== "browse" || !byId("why").hasAttribute("open")) return;
  const sections = await explain(shown).catch((error) => [element("p", { class: "muted" }, messageOf(error))]);
  if (state.shown === shown) byId("explanation").replaceChildren(...sections);
}

renderers.push(render);
on("why", "toggle", render);
