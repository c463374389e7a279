// Values that a thin table knows only between two bounds. An exact value is a pair of equal bounds.

import { lossText, valueText } from "./dom.js";

/** @typedef {import("./api.js").Bounds} Bounds */
/** @typedef {import("./api.js").Move} Move */
/** @typedef {import("./api.js").Valuation} Valuation */
/** @typedef {import("./api.js").Reviewed} Reviewed */

/**
 * Null for an illegal move.
 * @param {Valuation} valuation
 * @param {Move} move
 * @returns {?Bounds}
 */
export function moveBounds({ moves, move_bounds }, move) {
  const value = moves[move];
  return value === null ? (move_bounds?.[move] ?? null) : [value, value];
}

/**
 * What a move is worth less than the best of the others.
 * @param {Valuation} valuation
 * @param {Move} played
 * @returns {Bounds}
 */
export function lossBounds(valuation, played) {
  if (valuation.best_moves.includes(played)) return [0, 0];
  const others = /** @type {Move[]} */ (Object.keys(valuation.moves)).filter((move) => move !== played);
  const rivals = others.map((move) => moveBounds(valuation, move) ?? [0, 0]);
  const [lower, upper] = moveBounds(valuation, played) ?? [0, 0];
  const least = Math.max(...rivals.map((rival) => rival[0])) - upper;
  const most = Math.max(...rivals.map((rival) => rival[1])) - lower;
  return [Math.max(least, 0), Math.max(most, 0)];
}

/**
 * @param {Bounds} bounds
 * @param {string} kind
 */
export function boundsText([lower, upper], kind) {
  if (lower === upper) return valueText(lower, kind);
  return lower === 0 ? `at most ${valueText(upper, kind)}` : `${valueText(lower, kind)} to ${valueText(upper, kind)}`;
}

/**
 * @param {Bounds} loss
 * @param {string} kind
 */
export const costText = (loss, kind) => (loss[0] === loss[1] ? lossText(loss[0], kind) : boundsText(loss, kind));

/**
 * @param {Reviewed} reviewed
 * @returns {Bounds}
 */
export const lossOf = ({ loss, loss_bounds }) => loss_bounds ?? [loss ?? 0, loss ?? 0];

/**
 * A move whose bounds leave it open is neither best nor a mistake.
 * @param {Reviewed} reviewed
 */
export const isMistake = (reviewed) => reviewed.played !== reviewed.best && (reviewed.loss !== null || lossOf(reviewed)[0] > 0);
