// Why each move is worth what it is: its new tiles, the worst of them, and the likeliest line.

import { acting } from "./actions.js";
import { Answer } from "./answer.js";
import { api } from "./api.js";
import { byId, element, empty, muted, on, sentence, table } from "./dom.js";
import { isRefusal } from "./failure.js";
import { showBoard } from "./places.js";
import { ILLEGAL } from "./stage.js";
import { shown, state, subscribe } from "./store.js";
import { boundsOf, boundsText } from "./values.js";

/**
 * @typedef {import("./api.js").Move} Move
 * @typedef {{cell: number, tile: number, chance: number, board: string, value: ?number, bounds?: [number, number], best: ?Move}} Spawn
 * @typedef {{legality: string, reward: ?number, worst: ?Spawn}} Reason
 * @typedef {{value_kind: string, spawns: Partial<Record<Move, Spawn[]>>, reasons: Record<Move, Reason>, line: (Spawn & {move: Move})[]}} Explanation
 */

/** @param {Spawn} spawn */
function placeText({ cell, tile }) {
  const columns = Number(state.place.size.split("x")[1]);
  return `${tile} in row ${Math.floor(cell / columns) + 1}, column ${(cell % columns) + 1}`;
}

/**
 * @param {Spawn} spawn
 * @param {string} kind
 */
const worthText = ({ value, bounds }, kind) => boundsText(boundsOf(value, bounds), kind);

/** @param {Spawn} spawn */
const link = (spawn) => element("button", { click: acting(() => showBoard(spawn.board)) }, placeText(spawn));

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

/**
 * Whoever gave the values explains them.
 * @param {import("./store.js").Shown} shown
 * @param {AbortSignal} signal
 * @returns {Promise<Explanation | Error>}
 */
async function explain({ place, valuation }, signal) {
  const { lender, database } = await valuation();
  const asked = { board: place.board, size: place.size, explain: true };
  const reply = database ? api("query", { ...asked, database: lender?.name ?? place.database }, { signal }) : api("eval", asked, { signal });
  return reply.catch((error) => (isRefusal(error) ? error : Promise.reject(error)));
}

/** @param {Explanation | Error} explanation */
function sections(explanation) {
  if (explanation instanceof Error) return [muted(sentence(explanation.message))];
  const moves = /** @type {Move[]} */ (Object.keys(explanation.reasons));
  return [...moves.map((move) => moveSection(explanation, move)), ...lineSection(explanation)];
}

const answer = new Answer(() => empty("explanation"));

/** @param {import("./store.js").Shown} now */
function render(now) {
  if (state.view !== "browse" || !byId("why").hasAttribute("open")) return answer.drop();
  answer.show([now], (signal) => explain(now, signal), (explanation) => byId("explanation").replaceChildren(...sections(explanation)));
}

subscribe(render);
on("why", "toggle", () => shown && render(shown));
