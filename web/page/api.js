// The JSON API. schema/openapi.json describes it in full.

import { Failure, NO_REPLY, OK } from "./failure.js";
import { working } from "./work.js";

/**
 * @typedef {"left" | "right" | "up" | "down"} Move
 * @typedef {{board: string, size: string, id: ?string, t: ?number, global_id: ?number, local_id: ?string, rank: ?string, no_rank?: string}} Identity
 * @typedef {[number, number]} Bounds The least and the most that a value can be.
 * @typedef {{value: ?number, bounds?: Bounds, value_kind: string, depth?: number, best: ?Move, best_moves: Move[], moves: Record<Move, ?number>, move_bounds?: Partial<Record<Move, Bounds>>, estimate?: number, move_estimates?: Partial<Record<Move, number>>, reachability?: string, database?: string, warnings?: string[], hint?: string, note?: string, next_tile?: NextTile, lender?: Served}} Valuation
 * @typedef {{tile: number, moves: Record<Move, ?number>, move_bounds?: Partial<Record<Move, Bounds>>, move_estimates: Partial<Record<Move, number>>}} NextTile
 * @typedef {{direction: Move, afterstate: string, score: number, paths: [number, number][]}} Slide
 * @typedef {{won: boolean, slides: Slide[], illegal: Partial<Record<Move, string>>, outside?: string, misfit?: string}} Slides
 * @typedef {{name: string, game: string, size: string, walls: string, solved: boolean, whole: boolean, usual: boolean, goal: ?number, large: number, formation: ?string, sums: ?[number, number]}} Served
 * @typedef {{number: number, board: string, played: Move, best: ?Move, proven?: Move, value: ?number, bounds?: Bounds, loss: ?number, loss_bounds?: Bounds, loss_estimate?: number, leaves_table?: boolean, habit?: string, position?: string, value_kind: string, database: string, warnings?: string[]}} Reviewed
 * @typedef {{first: number, last: number, database: string, value_kind: string, outcome: string, accuracy: ?number, chance_kept: ?number, chance_kept_bounds?: Bounds, loss: Bounds, warnings: string[]}} Endgame
 * @typedef {{first: number, last: number, reason: string, estimated_accuracy: ?number, would_cover: {game: string, command: string, moves: number}[]}} Stretch
 * @typedef {{size: string, length: number, moves: Reviewed[], boards: string[], endgames: Endgame[], uncovered: Stretch[], moments: Reviewed[], accuracy: ?number, estimated_accuracy: ?number, unsettled: number, cut_short: ?string, illegal: ?string, note?: string}} Review
 */

/** @type {Move[]} */
export const MOVES = ["left", "right", "up", "down"];

/** The routes that can take seconds, with what the page says meanwhile. @type {Record<string, string>} */
export const LONG_WORK = { reach: "Proving", find: "Searching", review: "Reviewing", map: "Reading the catalog", analysis: "Analysing" };

/**
 * A game's name holds flags. Outside a command they read better as words.
 * @param {string} text
 */
export const inWords = (text) =>
  text.replace(/tb2048 [^\n`]*|`--[a-z-]+`| --([a-z-]+)/g, (command, flag) => (flag ? `, ${flag.replaceAll("-", " ")}` : command));

/**
 * @typedef {{body?: Blob, signal?: AbortSignal, progress?: (share: number) => void}} Options A request with a body is a POST.
 * @typedef {(route: string, query: URLSearchParams, options: Options) => Promise<{status: number, result: any}>} Transport
 */

/** @type {Transport} */
async function overHttp(route, query, { body, signal }) {
  const request = { method: body ? "POST" : "GET", headers: { "x-tb2048-page": "1" }, body, signal };
  const response = await fetch(`api/${route}?${query}`, request).catch(() => null);
  const result = await response?.json().catch(() => null);
  signal?.throwIfAborted();
  if (!response) throw new Failure("The server did not answer. Is it still running?", NO_REPLY);
  if (!result) throw new Failure("The server's answer was cut short.", NO_REPLY);
  return { status: response.status, result };
}

/** A static site puts its workers in the server's place. */
export const connection = {
  send: overHttp,
  /** A site's user is a visitor, who has no command line. */
  isSite: false,
  /** Tries to get a database that a link names, and that is not open. @type {(name: string) => Promise<unknown>} */
  provide: async () => undefined,
};

/** A request with no signal of its own belongs to the action that is running, and ends with it. */
export const foreground = { interest: new AbortController() };

/**
 * Lets an action wait for a request that is not its own, and still end when it is dropped.
 * @template T
 * @param {Promise<T>} reply
 */
export const whileWanted = (reply) => working("Loading", foreground.interest.signal, () => reply);

/**
 * Empty parameters are left out.
 * @param {string} route
 * @param {Record<string, string | number | boolean | null>} parameters
 * @param {Options} [options]
 * @returns {Promise<any>}
 */
export async function api(route, parameters, { body, signal: interest = foreground.interest.signal } = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value !== "" && value !== null);
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  const { status, result } = await working(LONG_WORK[route] ?? "Loading", interest, (signal, progress) => connection.send(route, query, { body, signal, progress }));
  if (status !== OK) throw new Failure(inWords(result.error ?? "The server could not answer."), status);
  return result;
}
