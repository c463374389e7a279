// Reads ranges of a table for the site's code, which waits for each. Only a worker may wait like that.
//
// Nothing here vouches for the bytes: the code checks them against the table's checksums.

import { doubtPiece, keepPiece } from "./kept.js";

const WHOLE = 200;
const PARTIAL = 206;
const MISSING = 404;
const TIMEOUT_MS = 60_000;
/** A request takes far longer than this many more bytes, and a table's reads are often neighbours. */
const GRAIN_BYTES = 16 << 10;
const MOST_BYTES_IN_MEMORY = 64 << 20;

/** @typedef {{path: string, start: number, bytes: Uint8Array<ArrayBuffer>, range?: string}} Stretch A part of a piece. Without a range it is the whole. */

export class Reader {
  /** The latest last. @type {Stretch[]} */
  #inMemory = [];
  /** What this request has downloaded. @type {Stretch[]} */
  #unproven = [];
  /** The pieces that this request has read. @type {Set<string>} */
  #used = new Set();
  /** Whether the host has failed this request. */
  hasFailed = false;

  /**
   * @param {import("./kept.js").Table[]} tables
   * @param {number} pieceBytes
   * @param {(note: string) => void} tell
   */
  constructor(tables, pieceBytes, tell) {
    this.tables = tables;
    this.pieceBytes = pieceBytes;
    this.tell = tell;
  }

  /**
   * @param {number} number
   * @param {number} start
   * @param {number} end
   */
  read(number, start, end) {
    const table = this.tables[number];
    if ("file" in table) return new Uint8Array(new FileReaderSync().readAsArrayBuffer(table.file.slice(start, end)));
    const bytes = new Uint8Array(end - start);
    for (let at = start; at < end; ) {
      const piece = Math.floor(at / this.pieceBytes);
      const offset = piece * this.pieceBytes;
      const length = Math.min(this.pieceBytes, table.bytes - offset);
      const part = this.#readPiece(table.pieces[piece], length, at - offset, Math.min(end - offset, length));
      bytes.set(part, at - start);
      at += part.length;
    }
    return bytes;
  }

  /**
   * Ends a request. Bytes that may have made it fail are dropped, so that the next try downloads them again.
   * @param {boolean} wasSound
   * @param {(bytes: Uint8Array) => string} hashOf
   */
  async settle(wasSound, hashOf) {
    const unproven = this.#unproven.splice(0);
    const used = [...this.#used];
    const isSound = (/** @type {string} */ path, /** @type {Uint8Array} */ bytes) => path.includes(hashOf(bytes));
    if (wasSound) {
      for (const { path, range, bytes } of unproven) if (range || isSound(path, bytes)) keepPiece(range ? `${path}?${range}` : path, bytes);
    } else {
      this.#inMemory = [];
      // What is kept must outlast a host that is down.
      if (!this.hasFailed) await Promise.all(used.map((path) => doubtPiece(path, (bytes) => isSound(path, bytes))));
    }
    this.#used.clear();
    this.hasFailed = false;
  }

  /**
   * @param {string} path
   * @param {number} length
   * @param {number} start
   * @param {number} end
   */
  #readPiece(path, length, start, end) {
    this.#used.add(path);
    const holds = (/** @type {Stretch} */ known) => known.path === path && known.start <= start && end <= known.start + known.bytes.length;
    const stretch = this.#inMemory.find(holds) ?? this.#remember(this.#download(path, length, start, end));
    return stretch.bytes.subarray(start - stretch.start, end - stretch.start);
  }

  /** @param {Stretch} stretch */
  #remember(stretch) {
    this.#unproven.push(stretch);
    this.#inMemory.push(stretch);
    while (this.#inMemory.reduce((sum, { bytes }) => sum + bytes.length, 0) > MOST_BYTES_IN_MEMORY) this.#inMemory.shift();
    return stretch;
  }

  /**
   * @param {string} path
   * @param {number} length
   * @param {number} start
   * @param {number} end
   * @returns {Stretch}
   */
  #download(path, length, start, end) {
    const first = start - (start % GRAIN_BYTES);
    const last = Math.min(Math.ceil(end / GRAIN_BYTES) * GRAIN_BYTES, length) - 1;
    const range = `bytes=${first}-${last}`;
    const reply = download(path, range);
    if (reply?.status === PARTIAL && reply.bytes.length === last + 1 - first) return { path, start: first, bytes: reply.bytes, range };

    // A host that compresses sends a range of the compressed file, which no browser can decode. The whole one it can.
    const bytes = wholePiece(length, reply?.status === WHOLE ? reply : download(path));
    this.tell(`This host ignores range requests or spoils them, so tables come in whole pieces of up to ${this.pieceBytes >> 20} MiB.`);
    return { path, start: 0, bytes };
  }
}

/**
 * Null if the connection fails, or the reply cannot be decoded. A script is not told which.
 * @param {string} path
 * @param {string} [range]
 */
function download(path, range) {
  const request = new XMLHttpRequest();
  request.open("GET", path, false);
  request.responseType = "arraybuffer";
  request.timeout = TIMEOUT_MS;
  if (range) request.setRequestHeader("Range", range);
  // Otherwise a damaged piece would outlive its repair.
  request.setRequestHeader("Cache-Control", "no-cache");
  try {
    request.send();
  } catch {
    return null;
  }
  return { status: request.status, bytes: new Uint8Array(/** @type {ArrayBuffer} */ (request.response)) };
}

/**
 * @param {number} length
 * @param {ReturnType<typeof download>} reply
 */
function wholePiece(length, reply) {
  if (!reply) throw new Error("the connection failed, and this part of the table is not kept in the browser");
  if (reply.status === MISSING) throw new Error("a part of the table is missing on the host");
  if (reply.status !== WHOLE) throw new Error(`the host answered ${reply.status}`);
  if (reply.bytes.length !== length) throw new Error("the host's copy of a part of the table has the wrong length");
  return reply.bytes;
}
