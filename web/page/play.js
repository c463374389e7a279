// The Play view: making moves, drills, and what each move was worth.

import { act, acting, isHurried } from "./actions.js";
import { MOVES, api, whileWanted } from "./api.js";
import { animate, withTile } from "./board.js";
import { byId, element, field, figureList, muted, on, table } from "./dom.js";
import { noted } from "./notebook.js";
import { resolved } from "./places.js";
import { aidAt, needsTile, newRecord, playedTurns, stepped, withBoard, withTurn } from "./record.js";
import { ARROWS, ILLEGAL } from "./stage.js";
import { commit, hidesValues, served, shown, state, subscribe } from "./store.js";
import { figuresOf, gradedTurns, helpText, lossInAll } from "./tally.js";
import { boundsOf, boundsText, costText, isGood, isMistake, lossBounds, moveBounds, provenMove, verdictText } from "./values.js";

/** @typedef {import("./api.js").Move} Move */

/** What a move's feedback adds. @type {Record<string, string>} */
const AID_NOTES = { auto: "Autoplay made this move.", retry: "This was not the first try, so it does not count." };

/** Each start of the best moves has its own token, and runs for as long as that is this one. @type {?object} */
let autoplay = null;

/**
 * @param {string} board
 * @param {import("./api.js").Valuation} valuation
 * @param {import("./api.js").Slide} slide
 * @returns {Omit<import("./record.js").Try, "aid">}
 */
function judged(board, valuation, { direction: played, score }) {
  const kind = valuation.value_kind;
  const values = MOVES.flatMap((move) => {
    const bounds = moveBounds(valuation, move);
    return bounds ? `${ARROWS[move]}\u00a0${boundsText(bounds, kind)}` : [];
  });
  const best = valuation.best_moves.includes(played) ? played : (valuation.best_moves[0] ?? null);
  const own = valuation.move_estimates?.[played];
  const lossEstimate = own === undefined || valuation.estimate === undefined ? undefined : Math.max(valuation.estimate - own, 0);
  const leavesTable = !moveBounds(valuation, played);
  return { board, played, best, proven: provenMove(valuation), lossEstimate, leavesTable, kind, score, value: boundsOf(valuation.value, valuation.bounds), loss: lossBounds(valuation, played), values: values.join(" · ") };
}

/**
 * In another view, a move starts a game from the board on show.
 * @param {Move} played
 * @param {string} spawn
 * @param {boolean} [isAuto]
 */
async function makeMove(played, spawn, isAuto = false) {
  const isNew = state.view !== "play";
  if (!shown || (!isNew && needsTile(state.record))) return;
  const { place, slides, illegal, valuation } = shown;
  const slide = slides.find(({ direction }) => direction === played);
  if (!slide) return commit({ notice: illegal[played] === "no_change" ? "" : `Not played: ${played} ${ILLEGAL[illegal[played] ?? ""]}.` }, "replace");

  const before = isNew ? { ...newRecord(place), isSeen: !hidesValues() } : state.record;
  /** @type {import("./record.js").Try} */
  const turn = { ...judged(place.board, await whileWanted(valuation()), slide), aid: isAuto ? "auto" : aidAt(before) };
  const isSpawned = spawn !== "hand" && spawn !== "off";
  const spawned = isSpawned ? api("spawn", { ...place, board: slide.afterstate, luck: spawn }) : { board: slide.afterstate };
  const [{ board }] = await Promise.all([spawned, isHurried() || animate(slide)]);
  const record = withTurn(before, turn, board, spawn === "hand");
  await commit({ view: "play", record, ...noted(turn, place) }, isNew ? "push" : "replace");
}

/** @param {Move} move */
export function play(move) {
  setAutoplay(null);
  act(() => makeMove(move, state.settings.spawn));
}

/**
 * @param {number} cell
 * @param {boolean} isFour
 */
export async function placeTile(cell, isFour) {
  const { place, record, settings } = state;
  if (place.board[cell] !== "0" || !(needsTile(record) || settings.spawn === "off")) return;
  await commit({ record: withBoard(record, withTile(place.board, cell, isFour || settings.tile === "4" ? 2 : 1)) }, "replace");
}

/** @param {number} steps */
export function undoOrRedo(steps) {
  setAutoplay(null);
  act(() => commit({ record: stepped(state.record, steps) }, "replace"));
}

/**
 * @param {import("./record.js").Place} place
 * @param {Partial<import("./store.js").State>} [others]
 */
export function startGame(place, others = {}) {
  setAutoplay(null);
  return commit({ view: "play", record: newRecord(place), ...others });
}

/** @param {?object} token */
function setAutoplay(token) {
  autoplay = token;
  byId("auto").ariaPressed = String(token !== null);
}

/**
 * Each move queues the next, so that the user's own clicks get their turn.
 * @param {object} token
 */
async function playBest(token) {
  if (autoplay !== token) return;
  try {
    const best = state.view === "play" && !needsTile(state.record) && shown && (await whileWanted(shown.valuation())).best;
    if (!best) return setAutoplay(null);
    await makeMove(best, ["hand", "off"].includes(state.settings.spawn) ? "random" : state.settings.spawn, true);
    act(() => playBest(token));
  } catch (error) {
    setAutoplay(null);
    throw error;
  }
}

/** @param {import("./record.js").GameRecord} record */
function mistakeTable(record) {
  const { database, size } = record;
  const rows = gradedTurns(record).flatMap((turn) => {
    if (!isMistake(turn, state.settings.tolerance)) return [];
    const show = acting(() => commit({ view: "browse", place: { database, size, board: turn.board } }));
    const link = element("button", { "aria-label": `Show the board of move ${turn.ply + 1}`, click: show }, String(turn.ply + 1));
    return [[link, turn.played, turn.best ?? `${turn.proven ?? ""}?`, costText(turn.loss, turn.kind)]];
  });
  return rows.length ? table(["Move", "Played", "Best", "Cost"], rows.reverse()) : muted("None so far.");
}

subscribe(({ slides }) => {
  const { view, record, settings } = state;
  if (view !== "play") return;
  const last = playedTurns(record).at(-1);
  if (last) {
    byId("feedback").textContent = [verdictText(last, settings.tolerance), settings.test && last.values, AID_NOTES[last.aid]].filter(Boolean).join(" ");
    byId("feedback").className = isGood(last, settings.tolerance) ? "good" : isMistake(last, settings.tolerance) ? "bad" : "";
  }
  if (!slides.length && !needsTile(record)) byId("result").textContent = lossInAll(record);
  byId("tally").replaceChildren(figureList(figuresOf(record, settings.tolerance)));
  byId("help").textContent = helpText(record);
  byId("mistakes").replaceChildren(mistakeTable(record));
  field("undo").disabled = record.at === 0;
  field("redo").disabled = record.at === record.length;
  const sums = served(record.database)?.sums;
  byId("drill").hidden = !sums;
  field("drill-sum").placeholder = sums?.join(" to ") ?? "";
});

on("undo", "click", () => undoOrRedo(-1));
on("redo", "click", () => undoOrRedo(1));
addEventListener("popstate", () => setAutoplay(null));
on("new-game", "click", acting(async () => startGame(await resolved({ ...state.place, board: "" }))));
on("auto", "click", () => {
  const token = {};
  setAutoplay(autoplay ? null : token);
  act(() => playBest(token));
});
on("drill", "submit", () => {
  const sum = field("drill-sum").value.trim();
  // The arrow keys should play at once.
  field("drill-sum").blur();
  act(async () => startGame({ ...state.place, board: (await api("drill", { database: state.place.database, sum })).board }));
});
