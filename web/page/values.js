// Values and losses, and their words. A thin or focused table knows some only between two bounds; an exact one is a pair of equal bounds.

/** @typedef {import("./api.js").Bounds} Bounds */
/** @typedef {import("./api.js").Move} Move */
/** @typedef {import("./api.js").Valuation} Valuation */
/** @typedef {{board: string, played: Move, best: ?Move, proven?: Move, value: Bounds, loss: Bounds, lossEstimate?: number, leavesTable?: boolean, kind: string}} Judged A move, and what it lost. */

/**
 * Only a certainty shows as 0% or 100%.
 * @param {number} value
 * @param {string} kind
 */
export function valueText(value, kind) {
  if (kind === "estimate") return `≈ ${value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 1 : 0 })}`;
  if (kind !== "chance") return value.toLocaleString("en", { minimumFractionDigits: 3, maximumFractionDigits: 3 });
  if (value === 0 || value === 1) return `${100 * value}%`;
  return `${Math.min(Math.max(100 * value, 1e-5), 100 - 1e-5).toFixed(5)}%`;
}

/**
 * A focused table's guess, with no more digits than mean anything.
 * @param {number} estimate
 * @param {string} kind
 */
export const estimateText = (estimate, kind) => (kind === "chance" ? `≈ ${Math.min(100 * estimate, 99.9).toFixed(1)}%` : valueText(estimate, "estimate"));

/**
 * Where a focused table does not settle the best move, that of its proven strategy.
 * @param {Valuation} valuation
 */
export const provenMove = ({ best, best_moves }) => (best && !best_moves.length ? best : undefined);

/**
 * A loss too small for `valueText` still shows its size.
 * @param {number} loss
 * @param {string} kind
 */
function lossText(loss, kind) {
  if (kind === "chance") return loss > 0 && loss < 1e-7 ? `${(100 * loss).toExponential(1)}%` : valueText(loss, kind);
  return loss > 0 && loss < 1e-3 ? loss.toExponential(1) : valueText(loss, kind);
}

/**
 * @param {?number} value
 * @param {Bounds | undefined} bounds
 * @returns {Bounds}
 */
export const boundsOf = (value, bounds) => bounds ?? [value ?? 0, value ?? 0];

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
 * What a move is worth less than the best of the others. A table cannot say that of a move that its own game forbids.
 * @param {Valuation} valuation
 * @param {Move} played
 * @returns {Bounds}
 */
export function lossBounds(valuation, played) {
  if (valuation.best_moves.includes(played)) return [0, 0];
  const others = /** @type {Move[]} */ (Object.keys(valuation.moves)).filter((move) => move !== played);
  const rivals = others.map((move) => moveBounds(valuation, move) ?? [0, 0]);
  const [lower, upper] = moveBounds(valuation, played) ?? [0, Infinity];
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
  // Both are rounded outward, so that they stay true.
  const steps = kind === "chance" ? 1e7 : 1e3;
  const least = valueText(Math.floor(lower * steps) / steps, kind);
  const most = valueText(Math.ceil(upper * steps) / steps, kind);
  if (kind === "chance" && upper === 1) return lower === 0 ? "unknown" : `at least ${least}`;
  return lower === 0 ? `at most ${most}` : `${least} to ${most}`;
}

/**
 * @param {Bounds} loss
 * @param {string} kind
 */
export const costText = (loss, kind) => (loss[0] === loss[1] ? lossText(loss[0], kind) : boundsText(loss, kind));

/**
 * Whether values of a kind are those of perfect play, and no guess.
 * @param {string} kind
 */
export const isExact = (kind) => kind === "chance" || kind === "score";

/**
 * @param {number} share
 * @param {boolean} isGuess
 */
export const accuracyText = (share, isGuess) => `${isGuess ? "≈ " : ""}${(share < 1 ? Math.min(100 * share, 99.9) : 100).toLocaleString("en", { maximumFractionDigits: 1 })}%`;

/** @param {Bounds} shares */
export function shareText(shares) {
  const [least, most] = shares.map((share) => `${share === 1 ? 100 : Math.min(100 * share, 99.99).toFixed(2)}%`);
  return least === most ? least : `${least} to ${most}`;
}

/**
 * A move whose bounds leave it open is no mistake.
 * @param {Judged} move
 * @param {number} tolerance In percent of the best move's value.
 */
export const isMistake = ({ loss, value }, tolerance) => loss[0] > (tolerance / 100) * value[0];

/**
 * Whether a move is known to lose no more than the tolerance.
 * @param {Judged} move
 * @param {number} tolerance
 */
export const isGood = ({ loss, value }, tolerance) => loss[1] <= (tolerance / 100) * value[0];

/**
 * The product of each played move's chance ÷ the best one's.
 * @param {Judged[]} moves
 * @returns {Bounds}
 */
export function chanceKept(moves) {
  /** @param {0 | 1} end */
  const product = (end) => moves.reduce((kept, { loss, value }) => kept * (loss[1 - end] ? Math.max(1 - loss[1 - end] / value[end], 0) : 1), 1);
  return [product(0), product(1)];
}

/**
 * @param {Judged} move
 * @param {number} tolerance
 */
export function verdictText(move, tolerance) {
  const { played, best, proven, loss, lossEstimate, kind } = move;
  if (played === best) return `${played} ${isExact(kind) ? "was" : "seems"} best.`;
  if (move.leavesTable) return `${played} leaves the table's game, so the table cannot grade it.`;
  if (best && isGood(move, tolerance)) return `${played} was as good as ${best}, within the tolerance.`;
  if (played === proven) return `${played} is the move of the proven strategy.`;
  if (proven && loss[0] === 0) {
    const guess = lossEstimate === undefined ? "the table has no estimate for it" : `it may have cost ${estimateText(lossEstimate, kind)}`;
    return `${played} is not graded, and ${guess}; the proven strategy plays ${proven}.`;
  }
  if (proven) return `${played} cost ${costText(loss, kind)}; the proven strategy plays ${proven}.`;
  return `${played} cost ${costText(loss, kind)}; ${best ? `${best} ${isExact(kind) ? "was" : "seems"} best` : "the table does not say which move was best"}.`;
}
