// How the player has done in a game. Only first tries count, and all help is shown beside them.

import { counted } from "./dom.js";
import { isOwnFirstTry, playedTurns } from "./record.js";
import { accuracyText, chanceKept, costText, isExact, isGood, isMistake, shareText } from "./values.js";

/** @typedef {import("./record.js").GameRecord} GameRecord */
/** @typedef {import("./record.js").Turn} Turn */

/**
 * The moves that a table or a search has graded.
 * @param {GameRecord} record
 */
export const gradedTurns = ({ turns }) => turns.filter((turn) => isOwnFirstTry(turn) && !turn.leavesTable);

/**
 * Exact grades and guesses are never blended.
 * @param {Turn[]} turns
 * @param {number} tolerance
 */
function accuracies(turns, tolerance) {
  const texts = [true, false].map((exact) => {
    const settled = turns.filter((turn) => isExact(turn.kind) === exact && (isGood(turn, tolerance) || isMistake(turn, tolerance)));
    return settled.length ? accuracyText(settled.filter((turn) => isGood(turn, tolerance)).length / settled.length, !exact) : "";
  });
  const [exact, guessed] = texts;
  return { "Best moves": exact || guessed || "–", ...(exact && guessed && { "Off the tables": guessed }) };
}

/**
 * Empty if no move has this kind of value.
 * @param {Turn[]} turns
 * @param {string} kind
 */
function totalLoss(turns, kind) {
  const alike = turns.filter((turn) => turn.kind === kind);
  const total = (/** @type {0 | 1} */ end) => alike.reduce((sum, { loss }) => sum + loss[end], 0);
  return alike.length ? costText([total(0), total(1)], kind) : "";
}

/**
 * @param {GameRecord} record
 * @param {number} tolerance
 */
export function figuresOf(record, tolerance) {
  const played = playedTurns(record);
  const graded = gradedTurns(record);
  const chances = graded.filter(({ kind }) => kind === "chance");
  const figures = {
    Score: played.reduce((sum, { score }) => sum + score, 0).toLocaleString("en"),
    Moves: String(played.length),
    ...accuracies(graded, tolerance),
    Streak: String(record.turns.length - 1 - record.turns.findLastIndex((turn) => turn.aid || !isGood(turn, tolerance))),
    "Chance kept": chances.length ? shareText(chanceKept(chances)) : "",
    "Score lost": totalLoss(graded, "score"),
    "Score lost, estimated": totalLoss(graded, "estimate"),
  };
  return Object.fromEntries(Object.entries(figures).filter(([, figure]) => figure));
}

/** @param {GameRecord} record */
export function helpText({ turns, at }) {
  const count = (/** @type {string} */ aid) => turns.filter((turn) => turn.aid === aid).length;
  /** @type {[number, string][]} */
  const kinds = [[count("values"), "with the values on show"], [count("auto"), "by autoplay"], [turns.length - at, "taken back"]];
  const parts = kinds.filter(([moves]) => moves).map(([moves, words]) => `${counted(moves, "move")} ${words}`);
  return parts.length ? `Help: ${parts.join(", ")}. Only your own first tries count.` : "";
}

/**
 * For a game that is over.
 * @param {GameRecord} record
 */
export function lossInAll(record) {
  const graded = gradedTurns(record);
  const [exact, estimated] = ["score", "estimate"].map((kind) => totalLoss(graded, kind));
  const sentences = [exact && `Against perfect play, your moves lost ${exact} points in all.`, estimated && `By the network's estimate, your moves lost ${estimated} points in all.`];
  return sentences.filter(Boolean).join(" ");
}
