// Whatever takes long shows that it is under way, and can be cancelled.

import { byId, on } from "./dom.js";
import { Cancelled } from "./failure.js";

/** @typedef {{text: string, share?: number, isOnShow: boolean, ending: AbortController}} Work */

/** Work shows only once it has taken this long. */
const QUIET_MS = 300;

/** The latest last. @type {Set<Work>} */
const underWay = new Set();

function showWork() {
  const onShow = [...underWay].filter(({ isOnShow }) => isOnShow);
  // Work that is made of requests comes before them, and says more.
  const work = onShow.find(({ share }) => share !== undefined) ?? onShow.at(-1);
  byId("work").hidden = !work;
  byId("work-text").textContent = work ? `${work.text}…` : "";
  if (work?.share === undefined) byId("work-progress").removeAttribute("value");
  else byId("work-progress").setAttribute("value", String(work.share));
}

/**
 * Fails at once when the user cancels, or when `interest` ends. `run` is told so by its own signal.
 * @template T
 * @param {string} text
 * @param {?AbortSignal} interest
 * @param {(signal: AbortSignal, progress: (share: number) => void) => Promise<T>} run
 * @returns {Promise<T>}
 */
export async function working(text, interest, run) {
  interest?.throwIfAborted();
  /** @type {Work} */
  const work = { text, isOnShow: false, ending: new AbortController() };
  const { signal } = work.ending;
  const end = () => work.ending.abort(interest?.reason);
  const change = (/** @type {Partial<Work>} */ changes) => {
    Object.assign(work, changes);
    showWork();
  };
  underWay.add(work);
  interest?.addEventListener("abort", end);
  const quiet = setTimeout(() => change({ isOnShow: true }), QUIET_MS);
  try {
    /** @type {Promise<never>} */
    const ended = new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    return await Promise.race([ended, run(signal, (share) => change({ share }))]);
  } finally {
    clearTimeout(quiet);
    interest?.removeEventListener("abort", end);
    underWay.delete(work);
    showWork();
  }
}

on("cancel", "click", () => underWay.forEach(({ ending }) => ending.abort(new Cancelled())));
