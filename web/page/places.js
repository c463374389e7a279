// From a board, a choice of game or a link to a place. The game changes only if the user asks, or is told.

import { api, connection } from "./api.js";
import { Cancelled, isRefusal } from "./failure.js";
import { readQuery, recordIn } from "./link.js";
import { newRecord } from "./record.js";
import { commit, games, shown, state } from "./store.js";

/** @typedef {import("./record.js").Place} Place */

/**
 * A place with its board and its size spelt out. Without a board, it gets a random start.
 * @param {Place} asked
 * @returns {Promise<Place>}
 */
export async function resolved({ database, size, board }) {
  const identity = await (board ? api("rank", { database, size, board }) : api("start", { database, size }));
  return { database, size: identity.size, board: identity.board };
}

/**
 * Shows another board of the same game.
 * @param {string} board
 */
export const showBoard = async (board) => commit({ place: await resolved({ ...state.place, board }) });

/**
 * Null if the game cannot hold the board, as with a tile on a wall.
 * @param {Place} place
 * @returns {Promise<?import("./api.js").Slides>}
 */
export const slidesIfAny = (place) => api("slides", place).catch((error) => (isRefusal(error) ? null : Promise.reject(error)));

/**
 * A board in the game on show, if that can hold it. Otherwise a notice says which game it is in.
 * @param {{board: string, size: string}} identity
 * @returns {Promise<{place: Place, notice: string}>}
 */
export async function inGameOnShow({ board, size }) {
  const place = { ...state.place, board };
  if (size === place.size && (await slidesIfAny(place))) return { place, notice: "" };
  const usual = state.databases.find((table) => table.usual && table.size === size)?.name;
  // Only a formation knows a tile that is written as x.
  const database = (board.includes("x") ? (await api("cover", { board, size })).database : usual) ?? "";
  return { place: { database, size, board }, notice: `This board is not of the game that was on show, so the game is now ${database || `the usual ${size}`}.` };
}

/**
 * The databases, with the named ones among them if they can be had.
 * @param {string[]} names
 * @returns {Promise<import("./api.js").Served[]>}
 */
async function databasesWith(names) {
  /** @type {import("./api.js").Served[]} */
  const databases = shown ? state.databases : await api("databases", {});
  const missing = [...new Set(names)].filter((name) => name && !databases.some((table) => table.name === name));
  for (const name of missing) await connection.provide(name).catch((error) => error instanceof Cancelled || Promise.reject(error));
  return missing.length ? api("databases", {}) : databases;
}

/**
 * Takes the state from a URL. Going back takes no move from a game, and changes no setting.
 * @param {string} search
 * @param {string} hash
 */
export async function restore(search, hash) {
  const { view, place: asked, settings, reviewAt } = readQuery(search);
  const linked = recordIn(hash);
  const databases = await databasesWith([asked.database ?? ""]);
  const named = asked.database ?? (connection.isSite ? "" : (databases[0]?.name ?? ""));
  const isOpen = (/** @type {string} */ name) => !name || databases.some((table) => table.name === name);
  const stray = { database: "", size: asked.size, board: asked.board.includes("x") ? "" : asked.board };
  const place = await resolved(isOpen(named) ? { ...asked, database: named } : stray);
  const known = linked && games.get(linked.id);
  const latest = known && known.turns.length >= linked.turns.length ? known : linked;
  const own = latest && isOpen(latest.database) ? latest : newRecord(place);
  const changes = {
    view,
    place,
    record: shown && view !== "play" ? state.record : own,
    settings: shown ? state.settings : settings,
    reviewAt: Math.min(reviewAt, state.review?.length ?? 0),
    notice: isOpen(named) ? "" : `This link is for the table ${named}, which is not here. The game is now the usual ${place.size}.`,
  };
  await commit(databases === state.databases ? changes : { ...changes, databases }, "replace");
}
