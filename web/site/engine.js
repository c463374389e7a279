// Answers the page's requests in two workers, so that long work never holds up a move.

import { LONG_WORK, connection } from "./api.js";
import { byId } from "./dom.js";
import { Cancelled, Failure, NOT_COVERED, NO_REPLY, OK } from "./failure.js";
import { doubtPiece, keepPiece, keptTables } from "./kept.js";

/**
 * @typedef {import("./kept.js").Hosted} Hosted
 * @typedef {{status: number, result: any, attachment?: Blob}} Reply
 * @typedef {{code: WebAssembly.Module, pieceBytes: number, hosted: Hosted[], own: import("./kept.js").Own[]}} Site
 */

/** The status of a request about a table that could not be opened. */
const UNUSABLE = 422;
/** That of one whose bytes are damaged, or cannot be had. */
const UNREADABLE = 500;

/** Why a table could not be opened, by its name. @type {Map<string, string>} */
export const problems = new Map();

/** @type {?Promise<Site>} */
let loading = null;

/** @param {string} name */
async function download(name) {
  const response = await fetch(name, { cache: "no-cache" });
  if (!response.ok) throw new Error(`the host answered ${response.status}`);
  return response;
}

/** @returns {Promise<Site>} */
async function load() {
  const compiled = download("tb2048.wasm").then(async (response) => WebAssembly.compile(await response.arrayBuffer()));
  const [code, list, own] = await Promise.all([compiled, loadList(), keptTables()]);
  return { code, ...list, own };
}

async function loadList() {
  const list = await (await download("tb2048-site.json")).json();
  return { pieceBytes: list.piece_bytes, hosted: list.tables };
}

/** The code and the tables. After a failure, the next call loads them again. */
export const site = () =>
  (loading ??= load().catch((error) => {
    loading = null;
    throw new Failure(`The site could not be loaded: ${error.message}`, NO_REPLY);
  }));

/**
 * A visitor knows a table by its name, and not by the files inside it.
 * @param {string} message
 * @param {{name: string}[]} tables
 */
function withoutPaths(message, tables) {
  const shorten = (/** @type {string} */ text, /** @type {{name: string}} */ { name }) => text.split(`${name}/`).map((part, place) => (place ? part.replace(/^[^\s:,;]*/, "") : part)).join(name);
  return tables.reduce(shorten, message);
}

/** A worker that is started when it is needed, and given one request at a time. */
class Lane {
  /** @type {?Worker} */
  #worker = null;
  /** @type {Promise<unknown>} */
  #last = Promise.resolve();
  #isLong;
  /** Ends the exchange that is under way, and with it the worker. @type {(reason: unknown) => void} */
  #interrupt = () => {};

  /** @param {boolean} isLong Whether it does long work, which ends as soon as nobody waits for it. */
  constructor(isLong) {
    this.#isLong = isLong;
  }

  /**
   * @param {object | string} request As `worker.rs` takes it.
   * @param {import("./api.js").Options} options
   * @returns {Promise<Reply>}
   */
  ask(request, { body, signal, progress } = {}) {
    let hasTurn = false;
    // A request that is cancelled may be waiting behind the one that hangs.
    signal?.addEventListener("abort", () => (this.#isLong ? hasTurn : signal.reason instanceof Cancelled) && this.#interrupt(signal.reason));
    return this.#inTurn(async () => {
      try {
        hasTurn = true;
        signal?.throwIfAborted();
        const worker = this.#worker ?? (await this.#start());
        signal?.throwIfAborted();
        return await this.#exchange(worker, { request, body }, progress);
      } finally {
        hasTurn = false;
      }
    });
  }

  /** The next request opens the tables afresh. */
  reset() {
    return this.#inTurn(async () => this.#stop());
  }

  /**
   * @template T
   * @param {() => Promise<T>} work
   */
  #inTurn(work) {
    const turn = this.#last.then(work);
    this.#last = turn.catch(() => {});
    return turn;
  }

  #stop() {
    this.#worker?.terminate();
    this.#worker = null;
  }

  async #start() {
    const { code, pieceBytes, hosted, own } = await site();
    // Both workers must answer from the same tables.
    const tables = [...hosted, ...own].filter(({ name }) => !(this.#isLong && problems.has(name)));
    const worker = (this.#worker = new Worker("worker.js", { type: "module" }));
    const request = { open: { tables: tables.map(({ name, bytes }) => ({ name, bytes })), is_long: this.#isLong } };
    const { result } = await this.#exchange(worker, { setup: { code, pieceBytes, tables }, request });
    /** @type {(?string)[]} */
    const found = result.map((/** @type {?string} */ problem) => problem && withoutPaths(problem, tables));
    if (!this.#isLong) {
      long.reset();
      problems.clear();
      found.forEach((problem, number) => problem && problems.set(tables[number].name, problem));
    } else if (found.some(Boolean)) {
      this.#stop();
      throw new Failure(found.find(Boolean) ?? "", NO_REPLY);
    }
    return worker;
  }

  /**
   * @param {Worker} worker
   * @param {object} message
   * @param {(share: number) => void} [progress]
   * @returns {Promise<Reply>}
   */
  async #exchange(worker, message, progress) {
    try {
      return await new Promise((resolve, reject) => {
        this.#interrupt = reject;
        worker.onerror = () => reject(new Failure("The site's worker could not be started. Is the connection down?", NO_REPLY));
        worker.onmessage = ({ data }) => {
          if ("share" in data) progress?.(data.share);
          else if ("note" in data) byId("host-note").textContent = data.note;
          else if ("crash" in data) reject(new Failure(`The work failed in this tab: ${data.crash}`, NO_REPLY));
          else resolve(data);
        };
        worker.postMessage(message);
      });
    } catch (error) {
      this.#stop();
      throw error;
    }
  }
}

const quick = new Lane(false);
const long = new Lane(true);

/** Makes both workers open the tables again. The host may have new ones by now; if it does not answer, the old list serves. */
export async function reopen() {
  Object.assign(await site(), await loadList().catch(() => ({})));
  await quick.reset();
}

/**
 * The pack of a plain game.
 * @param {string} size
 * @param {import("./api.js").Options} [options]
 */
export async function solve(size, options = {}) {
  const { status, result, attachment } = await long.ask({ solve: size }, options);
  if (status !== OK || !attachment) throw new Failure(result.error, status);
  return attachment;
}

/**
 * Null if it is not what its name says.
 * @param {string} path
 * @param {AbortSignal} [signal]
 */
async function soundPiece(path, signal) {
  const response = await fetch(path, { cache: "no-cache", signal }).catch(() => null);
  const piece = response?.ok && (await response.blob().catch(() => null));
  signal?.throwIfAborted();
  if (!piece) throw new Failure("A part of the table could not be downloaded.", NO_REPLY);
  const { result: hash } = await quick.ask("hash", { body: piece, signal });
  if (path.includes(hash)) return piece;
  await doubtPiece(path, () => false);
  return null;
}

/**
 * Downloads a whole piece, unless the browser has a sound copy, and keeps it.
 * @param {string} path
 * @param {AbortSignal} [signal]
 */
export async function fetchPiece(path, signal) {
  const piece = (await soundPiece(path, signal)) ?? (await soundPiece(path, signal));
  if (!piece) throw new Failure("A part of the table came damaged from the host.", NO_REPLY);
  return { piece, isKept: (await keepPiece(path, piece)) !== null };
}

/**
 * @param {string} path
 * @param {AbortSignal} [signal]
 */
const jsonIn = async (path, signal) => JSON.parse(await (await fetchPiece(path, signal)).piece.text());

/**
 * What `tb2048 site` has worked out beforehand, if this request is for that.
 * @param {string} route
 * @param {URLSearchParams} query
 * @param {AbortSignal} [signal]
 * @returns {Promise<?Reply>}
 */
async function storedReply(route, query, signal) {
  const table = (await site()).hosted.find(({ name }) => name === query.get("database"));
  if (route === "analysis" && table?.charts && !query.has("policy")) return { status: OK, result: await jsonIn(table.charts, signal) };
  if (route !== "drill" || !table?.drills) return null;
  /** @type {Record<string, string[]>} */
  const bySum = await jsonIn(table.drills, signal);
  const sum = Number(query.get("sum")?.replaceAll(",", ""));
  const boards = bySum[sum];
  if (boards) return { status: OK, result: { board: boards[Math.floor(Math.random() * boards.length)] } };
  const sums = Object.keys(bySum);
  const error = `this table's drills have even tile sums from ${sums[0]} to ${sums.at(-1)}, where best play goes; try another`;
  return { status: NOT_COVERED, result: { error } };
}

/** After a failure, the pieces may be gone because the site has been written again with other tables. */
async function reopenIfRewritten() {
  const [{ hosted }, latest] = await Promise.all([site(), loadList().catch(() => null)]);
  if (latest && JSON.stringify(latest.hosted) !== JSON.stringify(hosted)) await reopen();
}

/** @type {import("./api.js").Transport} */
async function send(name, query, options) {
  const database = query.get("database") ?? "";
  if (problems.has(database)) await reopen();
  const lane = name in LONG_WORK && query.get("peek") !== "true" ? long : quick;
  const stored = await storedReply(name, query, options.signal).catch((error) => reopenIfRewritten().then(() => Promise.reject(error)));
  const reply = stored ?? (await lane.ask({ route: { name, query: String(query) } }, options));
  if (reply.status === UNREADABLE) await reopenIfRewritten();
  const problem = problems.get(database);
  if (problem) return { status: UNUSABLE, result: { error: problem } };
  const { hosted, own } = await site();
  return reply.status === OK ? reply : { ...reply, result: { error: withoutPaths(reply.result.error, [...hosted, ...own]) } };
}

connection.isSite = true;
connection.send = send;
