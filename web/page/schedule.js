// When a mistake of the notebook comes back: at once after a wrong try, and later and later after each right one.

/**
 * @typedef {import("./values.js").Judged & {database: string, size: string, level?: number, due?: number}} Entry
 *   `level` counts its right tries in a row, and `due` is the time of the next. A new one has neither.
 * @typedef {"right" | "wrong" | "helped"} Mark
 * @typedef {{keys: string[], marks: Mark[], game: string}} Run Entries that are tried in turn. `game` is the record of the latest.
 */

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
/** The wait after each right try. One more, and the entry is mastered. */
const WAITS = [10 * MINUTE, DAY, 3 * DAY, 7 * DAY];

/** @param {{database: string, size: string, board: string}} entry */
export const keyOfEntry = ({ database, size, board }) => `${size} ${board} ${database}`;

/** @param {Entry} entry */
export const isMastered = ({ level = 0 }) => level > WAITS.length;

/** @param {Entry} entry */
export const isDue = (entry) => !isMastered(entry) && (entry.due ?? 0) <= Date.now();

/**
 * A right try that comes early, or with help, proves nothing.
 * @param {Entry} entry
 * @param {Mark} mark
 * @returns {Entry}
 */
export function afterTry(entry, mark) {
  if (mark === "wrong") return { ...entry, level: 0, due: 0 };
  if (mark === "helped" || !isDue(entry)) return entry;
  const { level = 0 } = entry;
  return { ...entry, level: level + 1, due: Date.now() + (WAITS[level] ?? 0) };
}

/** @param {Entry} entry */
export function standingText(entry) {
  if (isMastered(entry)) return "Mastered.";
  const wait = (entry.due ?? 0) - Date.now();
  const [unit, length] = /** @type {const} */ ([["day", DAY], ["hour", 60 * MINUTE]]).find(([, length]) => wait > 0.9 * length) ?? ["minute", MINUTE];
  const when = isDue(entry) ? "now" : new Intl.RelativeTimeFormat("en").format(Math.max(Math.round(wait / length), 1), unit);
  return `Due ${when}. Right ${entry.level ?? 0} of ${WAITS.length + 1} times in a row.`;
}
