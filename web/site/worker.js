// Runs the site's code. `platform/tab/host.rs` is the other side.

import { Reader } from "./pieces.js";

/** @typedef {{code: WebAssembly.Module, pieceBytes: number, tables: import("./kept.js").Table[]}} Setup */

/** The status of a table that is damaged, or cannot be read. */
const UNREADABLE = 500;
/** How the name of the code's one function starts. */
const ENTRY = "tb2048_answer_";
const MESSAGES = ["reply", "attachment", "progress", "crash"];

const encoded = (/** @type {string} */ text) => new TextEncoder().encode(text);
const decoded = (/** @type {Uint8Array} */ bytes) => new TextDecoder().decode(bytes);

/** @type {Uint8Array[]} */
let inbox = [];
/** What the code has sent during this request. @type {Record<string, Uint8Array<ArrayBuffer>>} */
let sent = {};
/** @type {?{memory: WebAssembly.Memory, answer: () => void}} */
let code = null;
/** @type {?Reader} */
let tables = null;

/**
 * The memory moves when it grows, so a view is made for each use. Addresses arrive as signed numbers.
 * @param {number} address
 * @param {number} length
 */
const view = (address, length) => new Uint8Array(/** @type {ArrayBuffer} */ (code?.memory.buffer), address >>> 0, length);

/** @param {Reader} reader */
const hostFor = (reader) => ({
  seconds: () => performance.now() / 1000,
  random: () => Math.random(),
  next_length: () => inbox[0].length,
  /** @param {number} address */
  take_next(address) {
    const [bytes] = inbox.splice(0, 1);
    view(address, bytes.length).set(bytes);
  },
  /**
   * @param {number} table
   * @param {number} start
   * @param {number} end
   */
  fetch(table, start, end) {
    try {
      inbox.push(reader.read(table, start, end));
      return true;
    } catch (error) {
      reader.hasFailed = true;
      inbox.push(encoded(error instanceof Error ? error.message : String(error)));
      return false;
    }
  },
  /**
   * @param {number} message
   * @param {number} address
   * @param {number} length
   */
  post(message, address, length) {
    sent[MESSAGES[message]] = view(address, length).slice();
    if (MESSAGES[message] === "progress") postMessage({ share: Number(decoded(sent.progress)) });
  },
});

/**
 * @param {object | string} request
 * @param {Uint8Array} body
 * @returns {{status: number, result: any}}
 */
function call(request, body) {
  inbox = [encoded(JSON.stringify(request)), body];
  code?.answer();
  return JSON.parse(decoded(sent.reply));
}

/** @param {Uint8Array} bytes */
const hashOf = (bytes) => call("hash", bytes).result;

/** @param {{setup?: Setup, request: object | string, body?: Blob}} message */
async function answer({ setup, request, body }) {
  if (setup) {
    tables = new Reader(setup.tables, setup.pieceBytes, (note) => postMessage({ note }));
    const instance = await WebAssembly.instantiate(setup.code, { host: hostFor(tables) });
    const entry = Object.keys(instance.exports).find((name) => name.startsWith(ENTRY)) ?? "";
    code = /** @type {any} */ ({ memory: instance.exports.memory, answer: instance.exports[entry] });
  }
  const bytes = new Uint8Array((await body?.arrayBuffer()) ?? new ArrayBuffer(0));
  const attempt = async () => {
    const reply = call(request, bytes);
    const isDamaged = reply.status === UNREADABLE && !tables?.hasFailed;
    // The reply to a setup lists each table's problem.
    await tables?.settle(setup ? !reply.result.some(Boolean) : reply.status !== UNREADABLE, hashOf);
    return { reply, isDamaged };
  };
  // The damage may have been in what the browser kept, which is gone now.
  const first = await attempt();
  const { reply } = first.isDamaged ? await attempt() : first;
  return { ...reply, attachment: sent.attachment && new Blob([sent.attachment]) };
}

onmessage = async ({ data }) => {
  sent = {};
  postMessage(await answer(data).catch((error) => ({ crash: sent.crash ? decoded(sent.crash) : String(error) })));
};
