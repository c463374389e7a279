// A game in play, with every move that was tried and what it was worth. A record is never changed: each function gives a
// new one.

/**
 * @typedef {"" | "values" | "auto" | "retry"} Aid The values were on show, the page made the move, or it was not the first try.
 * @typedef {import("./values.js").Judged & {score: number, aid: Aid, values?: string}} Try
 * @typedef {Try & {ply: number}} Turn `ply` moves of the game came before it.
 * @typedef {{database: string, size: string, board: string}} Place
 * @typedef {object} GameRecord
 * @property {string} id The same for every state of one game.
 * @property {string} database
 * @property {string} size
 * @property {Turn[]} turns In the order that they were made. One that is taken back stays.
 * @property {number} length The moves of the game's line. Those from `at` on have been undone.
 * @property {number} at
 * @property {string} end The board after the line's last move.
 * @property {boolean} awaitsTile Whether that board still lacks its new tile.
 * @property {boolean} isSeen Whether its values have been on show.
 */

/**
 * @param {Place} one
 * @param {Place} other
 */
export const isSamePlace = (one, other) => one.database === other.database && one.size === other.size && one.board === other.board;

/**
 * @param {Place} place
 * @returns {GameRecord}
 */
export function newRecord({ database, size, board }) {
  return { id: Math.random().toString(36).slice(2, 10), database, size, turns: [], length: 0, at: 0, end: board, awaitsTile: false, isSeen: false };
}

/**
 * Each turn replaces those from its ply on.
 * @param {{turns: Turn[], length: number}} record
 */
export function lineOf({ turns, length }) {
  /** @type {Turn[]} */
  const line = [];
  for (const turn of turns) line.splice(turn.ply, Infinity, turn);
  return line.slice(0, length);
}

/**
 * @param {GameRecord} record
 * @returns {Place}
 */
export const placeIn = (record) => ({ database: record.database, size: record.size, board: lineOf(record)[record.at]?.board ?? record.end });

/** @param {GameRecord} record */
export const playedTurns = (record) => lineOf(record).slice(0, record.at);

/** @param {Try} turn */
export const isOwnFirstTry = ({ aid }) => aid === "" || aid === "values";

/** @param {GameRecord} record */
export const needsTile = ({ length, at, awaitsTile }) => awaitsTile && at === length;

/**
 * What helps with the next move.
 * @param {GameRecord} record
 * @returns {Aid}
 */
export function aidAt(record) {
  const { board } = placeIn(record);
  if (record.turns.some((turn) => turn.board === board)) return "retry";
  return record.isSeen ? "values" : "";
}

/**
 * @param {GameRecord} record
 * @param {Try} turn
 * @param {string} end
 * @param {boolean} awaitsTile
 * @returns {GameRecord}
 */
export function withTurn(record, turn, end, awaitsTile) {
  const turns = [...record.turns, { ...turn, ply: record.at }];
  return { ...record, turns, length: record.at + 1, at: record.at + 1, end, awaitsTile, isSeen: false };
}

/**
 * @param {GameRecord} record
 * @param {string} end
 * @returns {GameRecord}
 */
export const withBoard = (record, end) => ({ ...record, length: record.at, end, awaitsTile: false, isSeen: false });

/**
 * Undoes or redoes moves, as far as there are any.
 * @param {GameRecord} record
 * @param {number} steps
 * @returns {GameRecord}
 */
export const stepped = (record, steps) => ({ ...record, at: Math.min(Math.max(record.at + steps, 0), record.length) });
