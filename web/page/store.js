// The one owner of the page's state. Views read it, and change it only through `commit`.
//
// A commit first fetches all that the new state needs, so one that fails changes nothing. The state then goes into the
// URL, and what a URL has no room for into the browser's storage.

import { api, foreground } from "./api.js";
import { USUAL_SETTINGS, linkTo } from "./link.js";
import { isSamePlace, newRecord, placeIn } from "./record.js";
import { keyOf, save, saved } from "./saved.js";
import { valuationOf } from "./valuation.js";

/**
 * @typedef {import("./record.js").Place} Place
 * @typedef {import("./record.js").GameRecord} GameRecord
 * @typedef {import("./schedule.js").Entry} Entry
 * @typedef {import("./api.js").Review & {name: string}} NamedReview
 * @typedef {object} State
 * @property {import("./api.js").Served[]} databases
 * @property {string} view
 * @property {Place} place The board of the views that have none of their own.
 * @property {GameRecord} record
 * @property {import("./link.js").Settings} settings
 * @property {?{boards: import("./api.js").Identity[], notes: string[]}} reading What was read last. It is shown only with one of its boards.
 * @property {(NamedReview | {name: string, error: string})[]} reviews The games that were reviewed together.
 * @property {?NamedReview} review
 * @property {number} reviewAt
 * @property {Entry[]} notebook
 * @property {?import("./schedule.js").Run} run
 * @property {?Entry} removed Lasts until the next commit.
 * @property {string} notice So does this.
 * @typedef {import("./api.js").Slides & {place: Place, identity: import("./api.js").Identity, valuation: () => Promise<import("./api.js").Valuation>}} Shown
 */

/** Browsers pass over changes of the URL that come too fast, so the last is made again after this long. */
const SETTLE_MS = 500;
/** The games of this tab that Back finds as they were left, even after a reload. */
const GAMES_SAVED = 10;
/** How many boards a player is taken to remember the values of. */
const BOARDS_REMEMBERED = 20;

const NOWHERE = { database: "", size: "4x4", board: "" };

/** @type {Readonly<State>} */
export let state = {
  databases: [],
  view: "browse",
  place: NOWHERE,
  record: newRecord(NOWHERE),
  settings: USUAL_SETTINGS,
  reading: null,
  reviews: [],
  // One that another version of the page saved may lack what this one draws.
  review: saved("review")?.moments ? saved("review") : null,
  reviewAt: 0,
  notebook: saved("notebook") ?? [],
  run: saved("run"),
  removed: null,
  notice: "",
};

/** @type {?Shown} */
export let shown = null;

let interest = new AbortController();
let settling = 0;
/** The boards whose values were on show, the latest last. @type {string[]} */
let seen = [];
/** The latest state of each game, the latest game last. The history's entries may hold earlier ones. @type {Map<string, GameRecord>} */
export const games = new Map(saved("games"));
/** @type {((shown: Shown) => unknown)[]} */
const renderers = [];

/** @param {(shown: Shown) => unknown} render */
export const subscribe = (render) => renderers.push(render);

export function refresh() {
  for (const render of renderers) if (shown) render(shown);
}

/** @param {string} name */
export const served = (name) => state.databases.find((database) => database.name === name);

/** @param {State} [of] */
export const hidesValues = ({ view, settings } = state) => view === "notebook" || (view === "play" && settings.test);

/**
 * A replay is of the usual game, unless it has walls or stand-ins for large tiles, which only its table's game knows.
 * @param {NamedReview} review
 * @param {number} at
 * @param {import("./api.js").Served[]} databases
 * @returns {Place}
 */
function placeInReview({ moves, size, boards }, at, databases) {
  const board = boards[at];
  const nearest = moves.find(({ number }) => number > at) ?? moves.at(-1);
  const table = databases.find(({ name }) => name === nearest?.database);
  const needsTable = table && (table.walls.includes("1") || (table.large > 0 && /x|f.*f/.test(board)));
  return { database: needsTable ? table.name : "", size, board };
}

/**
 * @param {State} next
 * @returns {Place}
 */
function placeOf({ view, place, record, review, reviewAt, databases }) {
  if (view === "play") return placeIn(record);
  return view === "review" && review ? placeInReview(review, reviewAt, databases) : place;
}

/**
 * @param {Place} place
 * @param {import("./api.js").Served[]} databases
 * @param {AbortSignal} signal
 * @returns {Promise<Shown>}
 */
async function load(place, databases, signal) {
  const [identity, slides] = await Promise.all([api("rank", place), api("slides", place)]);
  /** @type {?Promise<import("./api.js").Valuation>} */
  let asked = null;
  const forget = (/** @type {unknown} */ error) => {
    asked = null;
    throw error;
  };
  return { ...slides, place, identity, valuation: () => (asked ??= valuationOf(place, databases, signal).catch(forget)) };
}

/**
 * @param {Place} place
 * @param {"push" | "replace"} history
 */
function saveLink(place, history) {
  const link = linkTo(state, place);
  const write = (/** @type {string} */ how) => {
    try {
      if (link !== location.search + location.hash) window.history[how === "push" ? "pushState" : "replaceState"](null, "", link);
    } catch {
      // Safari throws where the others pass over it.
    }
  };
  write(history);
  clearTimeout(settling);
  settling = setTimeout(() => write("replace"), SETTLE_MS);
}

/**
 * Marks the game's last board once its values have been on show, in whichever view.
 * @param {State} next
 * @returns {GameRecord}
 */
function markedAsSeen(next) {
  const { record, place } = next;
  if (!hidesValues(next)) seen = [...seen.filter((board) => board !== place.board), place.board].slice(-BOARDS_REMEMBERED);
  return !record.isSeen && seen.includes(record.end) ? { ...record, isSeen: true } : record;
}

/**
 * @param {Partial<State>} changes
 * @param {"push" | "replace"} [history]
 */
export async function commit(changes, history = "push") {
  const { signal } = foreground.interest;
  const place = placeOf({ ...state, ...changes });
  const isSame = !changes.databases && shown !== null && isSamePlace(place, shown.place);
  const nextInterest = isSame ? interest : new AbortController();
  const loaded = isSame ? shown : await load(place, changes.databases ?? state.databases, nextInterest.signal);
  signal.throwIfAborted();

  if (!isSame) interest.abort();
  interest = nextInterest;
  shown = loaded;
  const next = { ...state, notice: "", removed: null, ...changes, place };
  const names = /** @type {const} */ (["notebook", "review", "run"]).filter((name) => name in changes);
  const isSaved = names.map((name) => save(name, next[name])).every(Boolean);
  const notice = isSaved ? next.notice : "The browser would not store this, so it lasts only until the page is closed.";
  state = { ...next, record: markedAsSeen(next), notice };
  games.delete(state.record.id);
  games.set(state.record.id, state.record);
  saveLink(place, history);
  refresh();
}

addEventListener("popstate", () => clearTimeout(settling));
addEventListener("pagehide", () => save("games", [...games].filter(([, { turns }]) => turns.length).slice(-GAMES_SAVED)));

// Another tab has changed the notebook.
addEventListener("storage", ({ key }) => {
  if (key !== keyOf("notebook")) return;
  state = { ...state, notebook: saved("notebook") ?? [] };
  refresh();
});
