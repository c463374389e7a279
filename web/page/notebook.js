// The Notebook view: the mistakes of tests, which come back until they are mastered. No card gives its answer away.

import { acting } from "./actions.js";
import { api } from "./api.js";
import { picture } from "./board.js";
import { byId, counted, element, field, muted, on } from "./dom.js";
import { persist } from "./persistence.js";
import { newRecord } from "./record.js";
import { afterTry, isDue, isMastered, keyOfEntry, standingText } from "./schedule.js";
import { commit, served, state, subscribe } from "./store.js";
import { isGood, isMistake } from "./values.js";

/** @typedef {import("./schedule.js").Entry} Entry */
/** @typedef {import("./schedule.js").Run} Run */

/** @param {string} key */
const entryOf = (key) => state.notebook.find((entry) => keyOfEntry(entry) === key);

/** @param {Entry} entry */
const canBeTried = ({ database }) => !database || Boolean(served(database));

/** The run, if the game in play is its latest. */
const runInPlay = () => (state.run?.game === state.record.id ? state.run : null);

/**
 * What a move of the player's changes. The first of a run's game is its try, and any other mistake of a test is noted.
 * @param {import("./record.js").Try} turn
 * @param {import("./record.js").Place} place
 * @returns {Partial<import("./store.js").State>}
 */
export function noted(turn, { database, size }) {
  const run = state.view === "play" && !state.record.turns.length && runInPlay();
  if (run) {
    const isRight = !turn.leavesTable && (isGood(turn, state.settings.tolerance) || turn.played === turn.proven);
    const mark = !isRight ? "wrong" : turn.aid ? "helped" : "right";
    const tried = entryOf(run.keys[run.marks.length]);
    return { run: { ...run, marks: [...run.marks, mark] }, notebook: state.notebook.map((entry) => (entry === tried ? afterTry(entry, mark) : entry)) };
  }
  if (!isMistake(turn, state.settings.tolerance) || !state.settings.test || turn.aid === "retry") return {};
  const { board, played, best, value, loss, kind } = turn;
  const entry = { database, size, board, played, best, value, loss, kind };
  // A board that is in the notebook keeps its place, and starts again.
  const index = state.notebook.findIndex((other) => keyOfEntry(other) === keyOfEntry(entry));
  return { notebook: index < 0 ? [...state.notebook, entry] : state.notebook.with(index, entry) };
}

/**
 * Goes on with the next entry that is still there. Its board is turned, so that the answer cannot be known by heart.
 * @param {Omit<Run, "game">} run
 */
async function tryNext({ keys, marks }) {
  const left = keys.slice(marks.length).flatMap((key) => entryOf(key) ?? []).filter(canBeTried);
  const run = { keys: [...keys.slice(0, marks.length), ...left.map(keyOfEntry)], marks, game: state.record.id };
  if (!left.length) return commit({ run }, "replace");
  const { database, size, board } = left[0];
  const record = newRecord({ database, size, board: (await api("step", { database, size, board, to: "turned" })).board });
  await commit({ view: "play", record, run: { ...run, game: record.id }, settings: { ...state.settings, test: true } });
}

const dueEntries = () => state.notebook.filter((entry) => isDue(entry) && canBeTried(entry));

/** @param {Run} run */
function resultText({ marks }) {
  const count = (/** @type {string} */ mark) => marks.filter((made) => made === mark).length;
  const helped = count("helped") ? `, and ${count("helped")} more with help` : "";
  return `The run is over: ${count("right")} of ${marks.length} right${helped}. ${counted(dueEntries().length, "mistake")} still due.`;
}

function showRun() {
  const run = state.view === "play" && runInPlay();
  const isAnswered = state.record.turns.length > 0;
  const isOver = run && run.marks.length === run.keys.length;
  byId("next-entry").hidden = !run || !isAnswered || Boolean(isOver);
  byId("run").textContent = !run ? "" : isOver ? resultText(run) : `Mistake ${run.marks.length + Number(!isAnswered)} of ${run.keys.length}, turned another way.`;
}

/**
 * A spreadsheet must not run a name as a formula.
 * @param {string} text
 */
const csvText = (text) => `"${/^\s*[=+\-@]|^[\t\r]/.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;

/** @param {Entry} entry */
function csvLine({ board, size, database, played, best, kind, value, loss }) {
  const rows = board.match(new RegExp(`.{${size.split("x")[1]}}`, "g")) ?? [];
  return [rows.join("_") + (rows.length === 1 ? "_" : ""), csvText(database), played, best ?? "", kind, ...value, ...loss].join(",");
}

function download() {
  const lines = ["board,database,played,best,value_kind,value_lower,value_upper,loss_lower,loss_upper", ...state.notebook.map(csvLine)];
  const href = URL.createObjectURL(new Blob([`${lines.join("\n")}\n`], { type: "text/csv" }));
  element("a", { href, download: "notebook.csv" }).click();
}

/** @param {Entry} entry */
function card(entry) {
  const key = keyOfEntry(entry);
  const remove = acting(() => commit({ notebook: state.notebook.filter((other) => keyOfEntry(other) !== key), removed: entry }, "replace"));
  const attempt = element("button", { click: acting(() => tryNext({ keys: [key], marks: [] })), disabled: !canBeTried(entry) }, "Try it");
  const buttons = element("div", { class: "row" }, attempt, element("button", { click: remove }, "Remove"));
  const game = canBeTried(entry) ? entry.database || entry.size : `${entry.database}, which is not open`;
  return element("div", { class: "mistake" }, picture(entry.board, entry.size), element("div", {}, element("p", {}, standingText(entry)), muted(game), buttons));
}

/** Whether the browser has agreed to keep the notebook. */
let isSafe = false;

function showCount() {
  const { length } = state.notebook;
  const standing = `${dueEntries().length} due and ${state.notebook.filter(isMastered).length} mastered`;
  const risk = isSafe ? "" : " It may clear them when it is short of room; an export is safe.";
  byId("notebook-count").textContent = length ? `${counted(length, "mistake")}, ${standing}, kept in this browser.${risk}` : "Turn on “Test” under Play, and each mistake is kept here.";
}

async function protect() {
  isSafe = await persist();
  showCount();
}

subscribe(() => {
  const { view, notebook } = state;
  if (notebook.length) protect();
  showRun();
  if (view !== "notebook") return;
  showCount();
  byId("entries").replaceChildren(...notebook.map(card));
  byId("put-back").hidden = !state.removed;
  field("replay-notebook").disabled = !dueEntries().length;
  field("export-notebook").disabled = !notebook.length;
});

on("replay-notebook", "click", acting(() => tryNext({ keys: dueEntries().map(keyOfEntry), marks: [] })));
on("next-entry", "click", acting(() => state.run && state.record.turns.length && tryNext(state.run)));
on("put-back", "click", acting(() => state.removed && commit({ notebook: [...state.notebook, state.removed] }, "replace")));
on("export-notebook", "click", download);
