// What every view shares: the board, how the game stands, and the value of each move.

import { acting } from "./actions.js";
import { Answer } from "./answer.js";
import { MOVES, connection, inWords } from "./api.js";
import { draw } from "./board.js";
import { byId, element, empty, on, sentence } from "./dom.js";
import { aboutFormation } from "./games.js";
import { needsTile, newRecord } from "./record.js";
import { commit, hidesValues, served, state, subscribe } from "./store.js";
import { boundsText, costText, estimateText, isExact, lossBounds, moveBounds, provenMove } from "./values.js";

/** @typedef {import("./store.js").Shown} Shown */
/** @typedef {import("./api.js").Valuation} Valuation */

/** @type {Record<import("./api.js").Move, string>} */
export const ARROWS = { left: "←", right: "→", up: "↑", down: "↓" };

/** Why a move cannot be made. @type {Record<string, string>} */
export const ILLEGAL = {
  no_change: "moves no tile",
  breaks_formation: "leaves the formation",
  over_budget: "passes the tile budget",
  game_over: "is past the end",
};

/** @type {Record<string, string>} */
const MEANINGS = {
  score: "the expected score still to come.",
  chance: "the chance of reaching the goal.",
  estimate: "the score still to come, as a learned network sees it.",
};

/** For keys and a mouse, and for touch. @type {Record<string, [string, string]>} */
const HINTS = {
  first: ["Try it: press an arrow key, and see how your move compares with the best.", "Try it: swipe the board, and see how your move compares with the best."],
  tile: ["Click an empty cell for the new tile.", "Tap an empty cell for the new tile."],
  browse: ["Click a cell to raise its tile.", "Tap a cell to raise its tile."],
  play: ["Use the arrow keys. Z undoes a move, and Y redoes it.", "Swipe the board, or tap a move."],
  review: ["The left and right arrow keys step through the game.", "Tap ‹ and › to step through the game."],
};
const onTouch = matchMedia("(pointer: coarse), (max-width: 760px)");

const awaitsTile = () => state.view === "play" && needsTile(state.record);

function showHint() {
  const { view, record, review } = state;
  const topic = awaitsTile() ? "tile" : view === "play" && !record.turns.length ? "first" : view;
  byId("hint").textContent = view === "review" && !review ? "" : (HINTS[topic]?.[Number(onTouch.matches)] ?? "");
}

/**
 * @param {Shown} shown
 * @param {?Valuation} valuation
 */
function showMoves({ slides, illegal }, valuation) {
  for (const [index, move] of MOVES.entries()) {
    const button = byId("moves").children[index];
    const slide = awaitsTile() ? undefined : slides.find(({ direction }) => direction === move);
    const bounds = slide && valuation && moveBounds(valuation, move);
    const isBest = Boolean(slide && valuation?.best_moves.includes(move));
    const words = [slide ? move : awaitsTile() ? "" : ILLEGAL[illegal[move] ?? ""], slide?.score ? `merge +${slide.score}` : ""];
    if (valuation && bounds) {
      const loss = lossBounds(valuation, move);
      const estimate = valuation.move_estimates?.[move];
      if (isBest) words[0] = isExact(valuation.value_kind) ? "best" : "seems best";
      else if (move === provenMove(valuation)) words[0] = "proven strategy";
      else if (loss[0] === loss[1]) words[0] = `${valuation.value_kind === "estimate" ? "loses " : "−"}${costText(loss, valuation.value_kind)}`;
      if (estimate !== undefined) words.push(estimateText(estimate, valuation.value_kind));
      else if (bounds[0] !== bounds[1]) words.push("left out");
    } else if (valuation && slide) {
      words[0] = "leaves the table";
    }
    button.ariaDisabled = String(!slide);
    button.classList.toggle("best", isBest);
    button.children[1].textContent = !slide ? "–" : valuation && bounds ? boundsText(bounds, valuation.value_kind) : "?";
    button.children[2].textContent = words.filter(Boolean).join(" · ");
  }
}

/** @param {Shown} shown */
function outcomeOf({ slides, illegal, won }) {
  if (won) return "Won: the goal is reached.";
  if (slides.length || awaitsTile()) return "";
  const reasons = Object.values(illegal);
  if (reasons.includes("breaks_formation")) return "Lost: every move leaves the formation.";
  return reasons.includes("game_over") ? "Lost: the table's game ends here." : "Lost: no move is left.";
}

/** @param {Valuation} valuation */
function meaningOf({ lender, value_kind, depth, move_bounds, move_estimates, warnings = [], hint = "", note = "" }) {
  const meaning = MEANINGS[value_kind];
  const lead = value_kind === "estimate" ? "Estimate: " : move_bounds ? "" : "Exact: ";
  const first = meaning ? sentence(lead + meaning) : `The expected score over the next ${depth} moves.`;
  const thin = move_bounds ? "The table leaves some moves out, so those have only bounds." : "";
  const bounds = move_estimates ? "This table proves only bounds. A figure marked ≈ is an estimate." : thin;
  const lent = lender ? `These values are lent by the table ${lender.name}, whose game is ${inWords(lender.game)}.` : "";
  // A hint ends with what to solve, which a visitor cannot.
  const shownHint = connection.isSite ? hint.split(";")[0] : hint;
  return [lent, first, bounds, ...[...warnings, shownHint, note].map(sentence)].filter(Boolean).join(" ");
}

/** @param {import("./api.js").NextTile} nextTile */
function chancesOf({ tile, moves, move_bounds, move_estimates }) {
  const chances = MOVES.flatMap((move) => {
    const [exact, estimate, bounds] = [moves[move], move_estimates[move], move_bounds?.[move]];
    if (exact !== null) return `${ARROWS[move]} ${100 * exact}% exactly`;
    const proven = bounds ? ` (proven at least ${(Math.floor(1000 * bounds[0]) / 10).toFixed(1)}%)` : "";
    return estimate === undefined ? [] : `${ARROWS[move]} ${estimateText(estimate, "chance")}${proven}`;
  });
  return chances.length ? `The chance of ${tile}: ${chances.join(", ")}.` : "";
}

const values = new Answer(() => empty("value-kind", "next-tile", "lender"));

/** @param {Shown} shown */
function showValues(shown) {
  const question = [shown, hidesValues(), awaitsTile()];
  const drawValues = (/** @type {?Valuation} */ valuation) => {
    showMoves(shown, hidesValues() ? null : valuation);
    if (!valuation) return;
    byId("value-kind").textContent = meaningOf(valuation);
    byId("next-tile").textContent = valuation.next_tile && !hidesValues() ? chancesOf(valuation.next_tile) : "";
    byId("lender").replaceChildren(...aboutFormation(valuation.lender));
  };
  const ask = async () => {
    showMoves(shown, null);
    return awaitsTile() ? null : shown.valuation();
  };
  values.show(question, ask, drawValues);
}

/** @param {Shown} shown */
function warningOf({ outside, misfit }) {
  if (outside) return "This board is outside the table's formation.";
  return misfit ? `Real play would differ here: ${misfit}.` : "";
}

subscribe((shown) => {
  const { board, size, database } = shown.place;
  const table = served(database);
  draw(board, size, table?.walls);
  empty("feedback", "result");
  byId("outcome").textContent = outcomeOf(shown);
  byId("outcome").className = shown.won ? "good" : "bad";
  byId("notice").textContent = `${state.notice} ${warningOf(shown)}`.trim();
  byId("to-usual").hidden = !warningOf(shown) || board.includes("x") || state.view === "review";
  byId("game-rules").textContent = table ? `Game: ${inWords(table.game)}.` : "";
  byId("formation").replaceChildren(...aboutFormation(table));
  showHint();
  showValues(shown);
});

onTouch.addEventListener("change", showHint);
on("to-usual", "click", acting(() => {
  const place = { ...state.place, database: "" };
  return commit(state.view === "play" ? { record: newRecord(place) } : { place });
}));

for (const move of MOVES) {
  const arrow = element("span", { class: "arrow", role: "img", "aria-label": move }, ARROWS[move]);
  byId("moves").append(element("button", { class: "move", "data-move": move }, arrow, element("span", { class: "value" }), element("span", { class: "kind" })));
}
