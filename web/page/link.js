// The page's state as a URL. The game's record goes after the `#`, which has room for it and never reaches the server.

import { MOVES } from "./api.js";
import { lineOf } from "./record.js";

/**
 * @typedef {import("./record.js").GameRecord} GameRecord
 * @typedef {import("./record.js").Place} Place
 * @typedef {import("./record.js").Turn} Turn
 * @typedef {{spawn: string, tile: string, test: boolean, tolerance: number}} Settings
 */

const VIEWS = ["browse", "play", "review", "notebook", "understand"];
const SPAWNS = ["random", "hand", "kindest", "cruellest", "off"];
const KINDS = ["score", "chance", "depth", "estimate"];
/** @type {import("./record.js").Aid[]} */
const AIDS = ["values", "auto", "retry"];
const LEAVES_TABLE = "l";
const DAMAGED = "The game in this link is damaged, or cut short.";
const BOARD = /^[0-9a-hx]{2,16}$/;

/** @type {Settings} */
export const USUAL_SETTINGS = { spawn: "random", tile: "2", test: false, tolerance: 0.01 };

/** @param {Record<string, unknown>} fields */
function encoded(fields) {
  const given = Object.entries(fields).filter(([, value]) => value !== "" && value !== null);
  return String(new URLSearchParams(given.map(([name, value]) => [name, String(value)])));
}

/** @param {import("./api.js").Bounds} bounds */
const boundsField = ([lower, upper]) => (lower === upper ? `${lower}` : `${lower}t${upper}`);

/**
 * The ply is left out where it follows from the turn before.
 * @param {Turn} turn
 * @param {Turn | undefined} before
 */
function turnField({ board, played, best, kind, score, value, loss, aid, leavesTable, ply }, before) {
  const letters = `${played[0]}${best?.[0] ?? "-"}${kind[0]}${aid[0] ?? ""}${leavesTable ? LEAVES_TABLE : ""}`;
  const fields = [board, letters, score, boundsField(value), boundsField(loss)];
  return (ply === nextPly(before) ? fields : [...fields, ply]).join("*");
}

/** @param {Turn | undefined} turn */
const nextPly = (turn) => (turn ? turn.ply + 1 : 0);

/**
 * @param {{view: string, record: GameRecord, settings: Settings, reviewAt: number}} state
 * @param {Place} place
 */
export function linkTo({ view, record, settings, reviewAt }, place) {
  const unusual = Object.entries(settings).filter(([name, value]) => value !== USUAL_SETTINGS[/** @type {keyof Settings} */ (name)]);
  const query = encoded({ view, ...place, ...Object.fromEntries(unusual), move: view === "review" ? reviewAt + 1 : null });
  const isWorthKeeping = view === "play" || record.turns.length > 0;
  const turns = record.turns.map((turn, index) => turnField(turn, record.turns[index - 1])).join("_");
  return `?${query}${isWorthKeeping ? `#${encoded({ ...record, turns })}` : ""}`;
}

/**
 * @param {string} text
 * @param {Turn | undefined} before
 * @returns {Turn}
 */
function turnOf(text, before) {
  const [board, letters = "", score, valueField = "", lossField, plyField] = text.split("*");
  const [played, best] = [0, 1].map((place) => MOVES.find((move) => move[0] === letters[place]));
  const kind = KINDS.find((name) => name[0] === letters[2]);
  const aid = AIDS.find((name) => name[0] === letters[3]) ?? "";
  const [value, loss] = [valueField, lossField ?? "?"].map((figure) => figure.split("t").map(Number));
  const ply = Number(plyField ?? nextPly(before));
  const isWhole = BOARD.test(board) && [Number(score), ...value, ...loss].every(Number.isFinite) && isCount(ply, nextPly(before));
  if (!isWhole || !played || !kind) throw new Error(DAMAGED);
  const leavesTable = letters.slice(3).includes(LEAVES_TABLE);
  return { board, played, best: best ?? null, kind, aid, leavesTable, ply, score: Number(score), value: [value[0], value[1] ?? value[0]], loss: [loss[0], loss[1] ?? loss[0]] };
}

/**
 * @param {number} number
 * @param {number} most
 */
const isCount = (number, most) => Number.isInteger(number) && number >= 0 && number <= most;

/**
 * @param {string} hash
 * @returns {?GameRecord}
 */
export function recordIn(hash) {
  const fields = Object.fromEntries(new URLSearchParams(hash.slice(1)));
  if (!fields.id) return null;
  /** @type {Turn[]} */
  const turns = [];
  for (const text of fields.turns?.split("_") ?? []) turns.push(turnOf(text, turns.at(-1)));
  const longest = lineOf({ turns, length: Infinity }).length;
  const length = Number(fields.length ?? longest);
  const at = Number(fields.at);
  if (!BOARD.test(fields.end ?? "") || !isCount(length, longest) || !isCount(at, length)) throw new Error(DAMAGED);
  const { id, database = "", size = "", end } = fields;
  return { id, database, size, turns, length, at, end, awaitsTile: fields.awaitsTile === "true", isSeen: fields.isSeen === "true" };
}

/**
 * A place's size and board are empty where the link leaves them open. Its database is null if it names nothing at all.
 * @param {string} search
 */
export function readQuery(search) {
  const fields = Object.fromEntries(new URLSearchParams(search));
  const tolerance = Number(fields.tolerance ?? NaN);
  /** @type {Settings} */
  const settings = {
    spawn: SPAWNS.find((name) => name === fields.spawn) ?? USUAL_SETTINGS.spawn,
    tile: fields.tile === "4" ? "4" : USUAL_SETTINGS.tile,
    test: fields.test === "true",
    tolerance: tolerance >= 0 && tolerance <= 100 ? tolerance : USUAL_SETTINGS.tolerance,
  };
  const place = { database: fields.database ?? (fields.board || fields.size ? "" : null), size: fields.size ?? "", board: fields.board ?? "" };
  return { view: VIEWS.find((name) => name === fields.view) ?? (place.database === null ? "play" : "browse"), place, settings, reviewAt: Math.max(parseInt(fields.move) - 1 || 0, 0) };
}
