// From pasted text, a log, a table or a screenshot to a board of the game on show.

import { act, acting } from "./actions.js";
import { api } from "./api.js";
import { byId, element, field, on, onFiles, sentence } from "./dom.js";
import { Failure } from "./failure.js";
import { inGameOnShow } from "./places.js";
import { startGame } from "./play.js";
import { commit, state, subscribe } from "./store.js";

/** @typedef {import("./api.js").Identity} Identity */

/** What was read last, so that it can be read again in another way. @type {?Blob} */
let lastSource = null;

/**
 * In Play a game starts from it.
 * @param {Identity} identity
 * @param {import("./store.js").State["reading"]} reading
 */
async function show(identity, reading) {
  const { place, notice } = await inGameOnShow(identity);
  if (state.view === "play") return startGame(place, { reading, notice });
  await commit({ view: state.view === "understand" ? state.view : "browse", place, reading, notice });
}

/**
 * @param {Blob} body
 * @param {string} size
 */
async function readAs(body, size) {
  const reading = { exponents: field("exponents").checked, notation: field("notation").value, big: field("big").value, size };
  /** @type {{boards: (Identity | {error: string})[], notes: string[]}} */
  const { boards, notes } = await api("boards", reading, { body });
  const sound = boards.flatMap((board) => ("error" in board ? [] : board));
  const broken = boards.flatMap((board) => ("error" in board ? board.error : []));
  if (!sound.length) throw new Error(broken[0]?.replace(/^line 1: /, "") ?? "There is no board to read.");
  return { sound, remarks: [...broken, ...notes], isWhole: !broken.length };
}

/**
 * A board that shows another size brings its size along. But under the size on show, a 4x4 grid could be several boards.
 * @param {Blob} source
 */
async function readAnySize(source) {
  const attempt = (/** @type {string} */ size) =>
    readAs(source, size).catch((/** @type {Error} */ error) => ((error instanceof Failure && error.mayPass) || error.name === "AbortError" ? Promise.reject(error) : error));
  const sized = await attempt(state.place.size);
  if (!(sized instanceof Error) && sized.isWhole && sized.sound.length === 1) return sized;
  const free = await attempt("");
  const better = free instanceof Error || (!free.isWhole && !(sized instanceof Error)) ? sized : free;
  if (better instanceof Error) throw better;
  return better;
}

/**
 * Goes to the first board, and lists the others.
 * @param {Blob} source
 */
export function read(source) {
  lastSource = source;
  byId("read-again").hidden = false;
  act(async () => {
    const { sound, remarks } = await readAnySize(source);
    await show(sound[0], { boards: sound, notes: remarks });
  });
}

subscribe(({ place }) => {
  const { reading } = state;
  const isOnShow = (/** @type {Identity} */ { board, size }) => board === place.board && size === place.size;
  const { boards, notes } = reading?.boards.some(isOnShow) ? reading : { boards: [], notes: [] };
  const link = (/** @type {Identity} */ board, /** @type {number} */ index) =>
    element("button", { click: acting(() => show(board, reading)), "aria-current": isOnShow(board) }, String(index + 1));
  byId("read-boards").replaceChildren(...(boards.length > 1 ? boards.map(link) : []));
  byId("read-notes").textContent = notes.map(sentence).join("\n");
});

export const readBox = () => read(new Blob([field("text").value]));

on("find", "submit", readBox);
onFiles("picture", ([file]) => read(file));
on("read-again", "click", () => lastSource && read(lastSource));
byId("text").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  readBox();
});
// A paste edits the box as usual. One that fills it is read at once.
byId("text").addEventListener("paste", ({ clipboardData }) => {
  const { value, selectionStart, selectionEnd } = field("text");
  if (clipboardData?.getData("text") && (selectionEnd ?? 0) - (selectionStart ?? 0) === value.length) setTimeout(readBox);
});
