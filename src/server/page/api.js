// The server's JSON API. schema/openapi.json describes it in full.

/**
 * @typedef {"left" | "right" | "up" | "down"} Move
 * @typedef {{board: string, size: string, id: ?string, t: ?number, global_id: ?number, local_id: ?string, rank: ?string}} Identity
 * @typedef {[number, number]} Bounds The least and the most that a value can be.
 * @typedef {{value: ?number, bounds?: Bounds, value_kind: string, depth?: number, best: ?Move, best_moves: Move[], moves: Record<Move, ?number>, move_bounds?: Partial<Record<Move, Bounds>>, reachability?: string, warnings?: string[], hint?: string}} Valuation
 * @typedef {{direction: Move, afterstate: string, score: number, paths: [number, number][]}} Slide
 * @typedef {{name: string, game: string, size: string, walls: string, solved: boolean}} Served
 * @typedef {{number: number, board: string, played: Move, best: ?Move, loss: ?number, loss_bounds?: Bounds, value_kind: string}} Reviewed
 */

/**
 * Empty parameters are left out. A request with a body is a POST.
 * @param {string} route
 * @param {Record<string, string | number | boolean | null>} parameters
 * @param {Blob} [body]
 * @returns {Promise<any>}
 */
export async function api(route, parameters, body) {
  const given = Object.entries(parameters).filter(([, value]) => value !== "" && value !== null);
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  const response = await fetch(`api/${route}?${query}`, body && { method: "POST", body });
  const result = await response.json();
  if (!response.ok) throw new Error(result.error);
  return result;
}
