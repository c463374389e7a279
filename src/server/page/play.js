// Making moves, and what each one was worth.

import { api } from "./api.js";
import { animate, withTile } from "./board.js";
import { boundsText, costText, isMistake, lossBounds, moveBounds } from "./bounds.js";
import { all, attempt, byId, element, field, on } from "./dom.js";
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
  const [valuation] = await Promise.all([shown.valuation, animate(slide)]);
  const { value_kind } = valuation;
  const best = valuation.best_moves.includes(played) ? played : valuation.best;
  const cost = lossBounds(valuation, played);
  const loss = cost[0] === cost[1] ? { loss: cost[0] } : { loss: null, loss_bounds: cost };
  const next = spawning === "random" ? (await api("spawn", { ...game(), board: slide.afterstate })).board : slide.afterstate;
  if (state.shown !== shown) return;
  const turn = { number: turns.length + 1, board: shown.place.board, played, best, ...loss, value_kind, score: slide.score };
  turns.push(turn);
  const values = MOVES.flatMap((move) => {
    const bounds = moveBounds(valuation, move);
    return bounds ? `${ARROWS[move]} ${boundsText(bounds, value_kind)}` : [];
  });
  const verdict = best ? `${best} was best` : "the table does not say which move was best";
  byId("feedback").className = best === played ? "good" : isMistake(turn) ? "bad" : "";
  byId("feedback").textContent =
    (best === played ? `${verdict}.` : `${played} cost ${costText(cost, value_kind)}; ${verdict}.`) + (hidesValues() ? ` ${values.join(" · ")}` : "");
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
    const bounds = valuation && moveBounds(valuation, move);
    const kinds = [move, slide ? (slide.score ? `merge +${slide.score}` : "slide") : "illegal"];
    const isBest = Boolean(slide && valuation?.best_moves.includes(move));
    if (slide && valuation && bounds) {
      const [least, most] = lossBounds(valuation, move);
      if (isBest) kinds[0] = "best";
      else if (least === most) kinds[0] = `−${costText([least, most], valuation.value_kind)}`;
      if (bounds[0] !== bounds[1]) kinds.push("left out");
    }
    button.disabled = !slide;
    button.classList.toggle("best", isBest);
    button.children[1].textContent = !slide ? "–" : valuation && bounds ? boundsText(bounds, valuation.value_kind) : "?";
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
  const mistakes = turns.filter(isMistake);
  const settled = mistakes.length + turns.filter(({ played, best }) => played === best).length;
  byId("score").textContent = turns.reduce((sum, { score }) => sum + score, 0).toLocaleString("en");
  byId("turns").textContent = String(turns.length);
  byId("accuracy").textContent = settled ? `${Math.round(100 - (100 * mistakes.length) / settled)}%` : "–";
  byId("mistakes").replaceChildren(mistakes.length ? mistakeTable(mistakes.reverse(), shown.place.size) : element("p", { class: "muted" }, "None so far."));
  field("undo").disabled = !turns.length;
  byId("hint").textContent = hint(shown);
  showMoves(shown, null);
  const valuation = await shown.valuation;
  if (state.shown !== shown) return;
  showMoves(shown, hidesValues() ? null : valuation);
  const meanings = { score: "Exact: the expected score still to come.", chance: "Exact: the chance of making the goal tile.", estimate: "Estimate: the score still to come, as a learned network sees it." };
  const meaning = Object.entries(meanings).find(([kind]) => kind === valuation.value_kind)?.[1] ?? `The expected score over the next ${valuation.depth} moves.`;
  const withBounds = valuation.move_bounds ? `${meaning.replace("Exact: t", "T")} The table leaves some moves out, so those have only bounds.` : meaning;
  byId("value-kind").textContent = [withBounds, ...(valuation.warnings ?? []), valuation.hint ?? "", valuation.note ?? ""].join(" ");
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
