// Where the values of a board come from. A table may lend them to a board of the usual game, whose rules and verdict stay.

import { api } from "./api.js";
import { Failure } from "./failure.js";

/** @typedef {import("./api.js").Served} Served */
/** @typedef {import("./api.js").Valuation} Valuation */
/** @typedef {import("./record.js").Place} Place */

/**
 * The table that `query` and `review` would choose.
 * @param {Place} place
 * @param {Served[]} databases
 * @param {AbortSignal} signal
 */
async function lenderFor({ board, size }, databases, signal) {
  const lenders = databases.filter((table) => table.solved && table.size === size && !table.walls.includes("1"));
  if (!lenders.length) return undefined;
  const { database } = await api("cover", { board, size }, { signal });
  return lenders.find(({ name }) => name === database);
}

/**
 * A database's answer, or else why it has none.
 * @param {Place} place
 * @param {AbortSignal} signal
 * @returns {Promise<Valuation | Failure>}
 */
const query = (place, signal) => api("query", place, { signal }).catch((error) => (error instanceof Failure && error.isNotCovered ? error : Promise.reject(error)));

/**
 * @param {Place} place
 * @param {Served[]} databases
 * @param {AbortSignal} signal
 * @returns {Promise<Valuation>}
 */
export async function valuationOf(place, databases, signal) {
  const own = databases.find(({ name }) => name === place.database);
  const mayBorrow = !own || (own.usual && !own.solved);
  const [answer, lender] = await Promise.all([own && query(place, signal), mayBorrow && lenderFor(place, databases, signal)]);
  const stored = answer instanceof Failure ? undefined : answer;
  if (lender) {
    const lent = await query({ ...place, database: lender.name }, signal);
    if (!(lent instanceof Failure)) return { ...lent, lender, reachability: lender.usual ? lent.reachability : stored?.reachability };
  }
  if (stored) return stored;
  /** @type {Valuation} */
  const searched = await api("eval", { board: place.board, size: place.size }, { signal });
  return { ...searched, note: [searched.note, answer instanceof Failure && answer.message].filter(Boolean).join(" ") };
}
