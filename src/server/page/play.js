// Making moves, and what each one was worth.

import { api } from "./api.js";
import { animate, withTile } from "./board.js";
import { all, attempt, byId, element, field, lossText, on, valueText } from "./dom.js";
import { mistakeTable } from "./review.js";
import { game, go, renderers, state } from "./state.js";

/** @typedef {import("./api.js").Move} Move */

/** @type {Record<Move, string>} */
const ARROWS = { left: "←", right: "→", up: "↑", down: "↓" };
const MOVES = /** @type {Move[]} */ (Object.keys(ARROWS));
const MOST_WAITING = 3;

/** @type {(import("./api.js").Reviewed & {score: number})[]} */
let turns = [];
/** The board that the turns have led to. Any other starts a new game. */
let expected = "";
let awaitsTile = false;
let isAutomatic = false;
let queue = Promise.resolve();
let waiting = 0;

const spawnMode = () => /** @type {HTMLInputElement} */ (all("[name=spawn]:checked")[0]).value;
const hidesValues = () => state.place.view === "play" && field("practice").checked;

/**
 * Keys can come faster than answers, so actions take turns.
 * @param {() => unknown} action
 */
function inTurn(action) {
  if (waiting >= MOST_WAITING) return queue;
  waiting++;
  queue = queue.then(() => attempt(action)).then(() => void waiting--);
  return queue;
}

/** @param {string} board */
function show(board) {
  expected = `${state.place.database} ${board}`;
  return go({ board, view: "play" }, state.place.view === "play" ? "replace" : "push");
}

/**
 * @param {Move} played
 * @param {string} spawning
 */
async function makeMove(played, spawning) {
  const shown = state.shown;
  const slide = shown?.slides.find(({ direction }) => direction === played);
  if (!shown || !slide || awaitsTile) return;
  const [{ value, value_kind, moves, best, best_moves }] = await Promise.all([shown.valuation, animate(slide)]);
  const isBest = best_moves.includes(played);
  const loss = isBest ? 0 : value - (moves[played] ?? 0);
  const next = spawning === "random" ? (await api("spawn", { ...game(), board: slide.afterstate })).board : slide.afterstate;
  if (state.shown !== shown) return;
  turns.push({ number: turns.length + 1, board: shown.place.board, played, best: isBest ? played : (best ?? played), loss, value_kind, score: slide.score });
  const values = MOVES.flatMap((move) => (moves[move] === null ? [] : `${ARROWS[move]} ${valueText(moves[move], value_kind)}`));
  byId("feedback").className = isBest ? "good" : "bad";
  byId("feedback").textContent =
    (isBest ? `${played} was best.` : `${played} cost ${lossText(loss, value_kind)}; ${best} was best.`) + (hidesValues() ? ` ${values.join(" · ")}` : "");
  awaitsTile = spawning === "hand";
  await show(next);
}

/** @param {Move} move */
export const play = (move) => inTurn(() => makeMove(move, spawnMode()));

/**
 * @param {number} cell
 * @param {boolean} isFour
 */
export function placeTile(cell, isFour) {
  return inTurn(() => {
    if (state.place.board[cell] !== "0" || !(awaitsTile || spawnMode() === "off")) return;
    awaitsTile = false;
    return show(withTile(state.place.board, cell, isFour ? 2 : Number(field("hand-tile").value)));
  });
}

export function undo() {
  setAutomatic(false);
  return inTurn(() => {
    const last = turns.pop();
    awaitsTile = false;
    byId("feedback").textContent = "";
    return last && show(last.board);
  });
}

/** @param {boolean} isOn */
function setAutomatic(isOn) {
  isAutomatic = isOn;
  byId("auto").ariaPressed = String(isOn);
}

async function playByItself() {
  setAutomatic(!isAutomatic);
  while (isAutomatic && state.place.view === "play") {
    const [made, valuation] = [turns.length, await state.shown?.valuation];
    await inTurn(() => valuation?.best && isAutomatic && makeMove(valuation.best, "random"));
    if (turns.length === made) break;
  }
  setAutomatic(false);
}

/**
 * @param {import("./state.js").Shown} shown
 * @param {?import("./api.js").Valuation} valuation
 */
function showMoves({ slides }, valuation) {
  for (const [index, move] of MOVES.entries()) {
    const button = /** @type {HTMLButtonElement} */ (byId("moves").children[index]);
    const slide = awaitsTile ? undefined : slides.find(({ direction }) => direction === move);
    const value = valuation?.moves[move] ?? null;
    const kinds = [move, slide ? (slide.score ? `merge +${slide.score}` : "slide") : "illegal"];
    const isBest = Boolean(slide && valuation?.best_moves.includes(move));
    if (slide && valuation && value !== null) kinds[0] = isBest ? "best" : `−${lossText(valuation.value - value, valuation.value_kind)}`;
    button.disabled = !slide;
    button.classList.toggle("best", isBest);
    button.children[1].textContent = !slide ? "–" : valuation && value !== null ? valueText(value, valuation.value_kind) : "?";
    button.children[2].textContent = awaitsTile ? move : kinds.join(" · ");
  }
}

/** @param {import("./state.js").Shown} shown */
function hint({ place, slides, won }) {
  if (awaitsTile) return "Choose an empty cell for the new tile.";
  if (won) return "The goal is made.";
  if (!slides.length) return "No move is left.";
  if (place.view === "play") return "Use the arrow keys or swipe. Z undoes a move.";
  return "Click a cell to raise its tile, and shift-click to lower it.";
}

/** @param {import("./state.js").Shown} shown */
async function render(shown) {
  if (expected !== `${shown.place.database} ${shown.place.board}`) {
    [turns, awaitsTile, expected] = [[], false, `${shown.place.database} ${shown.place.board}`];
    byId("feedback").textContent = "";
  }
  const mistakes = turns.filter(({ played, best }) => played !== best);
  byId("score").textContent = turns.reduce((sum, { score }) => sum + score, 0).toLocaleString("en");
  byId("turns").textContent = String(turns.length);
  byId("accuracy").textContent = turns.length ? `${Math.round(100 - (100 * mistakes.length) / turns.length)}%` : "–";
  byId("mistakes").replaceChildren(mistakes.length ? mistakeTable(mistakes.reverse(), shown.place.size) : element("p", { class: "muted" }, "None so far."));
  field("undo").disabled = !turns.length;
  byId("hint").textContent = hint(shown);
  showMoves(shown, null);
  const valuation = await shown.valuation;
  if (state.shown !== shown) return;
  showMoves(shown, hidesValues() ? null : valuation);
  const meanings = { score: "Exact: the expected score still to come.", chance: "Exact: the chance of making the goal tile." };
  const meaning = Object.entries(meanings).find(([kind]) => kind === valuation.value_kind)?.[1] ?? `The expected score over the next ${valuation.depth} moves.`;
  byId("value-kind").textContent = [meaning, ...(valuation.warnings ?? []), valuation.note ?? ""].join(" ");
}

renderers.push(render);
for (const move of MOVES) {
  const parts = [element("span", { class: "arrow", role: "img", "aria-label": move }, ARROWS[move]), element("span", { class: "value" }), element("span", { class: "kind" })];
  byId("moves").append(element("button", { class: "move", "data-move": move, click: () => play(move) }, ...parts));
}
on("undo", "click", undo);
on("auto", "click", playByItself);
on("practice", "change", () => state.shown && render(state.shown));
on("new-game", "click", () => {
  setAutomatic(false);
  return inTurn(() => {
    expected = "";
    return go({ board: "" });
  });
});
