// Ties the views together: the header, the keyboard, pasting and dropping.

// The stage is drawn first, and each view then adds to it.
import "./stage.js";
import { act, actInstead, acting } from "./actions.js";
import "./analysis.js";
import { handlers } from "./board.js";
import { editCell } from "./browse.js";
import { all, byId, element, field, on } from "./dom.js";
import "./explain.js";
import { Failure } from "./failure.js";
import "./find.js";
import "./gallery.js";
import "./map.js";
import { resolved, restore, slidesIfAny } from "./places.js";
import { placeTile, play, startGame, undoOrRedo } from "./play.js";
import "./reach.js";
import { read, readBox } from "./reading.js";
import { isSamePlace, newRecord, placeIn } from "./record.js";
import { review, stepReview } from "./review.js";
import "./reviews.js";
import "./settings.js";
import { commit, state, subscribe } from "./store.js";

/** @typedef {import("./api.js").Move} Move */

const SIZES = ["2x2", "2x3", "2x4", "3x3", "3x4", "4x4"];
/** @type {Record<string, Move>} */
const KEYS = { ArrowLeft: "left", ArrowRight: "right", ArrowUp: "up", ArrowDown: "down" };

/** @param {Event} event */
const isTyping = ({ target }) => target instanceof Element && target.matches("textarea, input:not([type=checkbox], [type=file], [type=range])");

/** @param {File[]} files */
const open = (files) => (files[0].type.startsWith("image/") ? read(files[0]) : review(files));

/** @param {import("./record.js").Place} place */
function showGames({ database, size }) {
  const sizes = [...new Set([...SIZES, size])];
  // Building the menu again would close it.
  const choices = JSON.stringify([state.databases.map(({ name }) => name), sizes]);
  if (byId("game").dataset.choices !== choices) {
    const databases = state.databases.map(({ name }) => element("option", { value: `/${name}` }, name));
    byId("game").replaceChildren(...databases, ...sizes.map((plain) => element("option", { value: plain }, `Usual ${plain}`)));
    byId("game").dataset.choices = choices;
  }
  field("game").value = database ? `/${database}` : size;
}

subscribe(({ place, identity }) => {
  document.title = `${identity.id ?? place.board} · tb2048`;
  document.body.dataset.view = state.view;
  for (const button of all("nav button")) button.ariaCurrent = String(button.dataset.view === state.view);
  for (const panels of all(".panels")) panels.hidden = panels.dataset.for !== state.view;
  showGames(place);
});

/**
 * Play takes the board on show, unless a game is under way.
 * @param {string} view
 */
function showView(view) {
  const { record, place } = state;
  const startsGame = view === "play" && !record.turns.length && !isSamePlace(place, placeIn(record));
  return commit({ view, ...(startsGame && { record: newRecord(place) }) });
}

/** @param {string} choice */
async function chooseGame(choice) {
  const database = state.databases.find(({ name }) => `/${name}` === choice);
  const size = database?.size ?? choice;
  const kept = { database: database?.name ?? "", size, board: state.place.board };
  const slides = size === state.place.size && state.view !== "play" && (await slidesIfAny(kept));
  const place = slides && !slides.outside ? kept : await resolved({ ...kept, board: "" });
  await (state.view === "play" ? startGame(place) : commit({ place, view: state.view === "review" ? "browse" : state.view }));
}

/**
 * What a key does in the view on show, if anything.
 * @param {KeyboardEvent} event
 */
function commandOf({ key, shiftKey, ctrlKey, metaKey }) {
  const move = ctrlKey || metaKey ? undefined : KEYS[key];
  if (state.view === "review" && (move === "left" || move === "right")) return () => stepReview((at) => at + (move === "left" ? -1 : 1));
  if (state.view !== "play") return undefined;
  if (move) return () => play(move);
  const steps = { z: shiftKey ? 1 : -1, y: 1 }[key.toLowerCase()];
  return steps && (() => undoOrRedo(steps));
}

handlers.cell = (cell, isAlternative) => act(() => (state.view === "play" ? placeTile(cell, isAlternative) : state.view === "browse" && editCell(cell, isAlternative)));
handlers.swipe = (move) => state.view === "play" && play(move);
for (const button of all("[data-move]")) button.addEventListener("click", () => play(/** @type {Move} */ (button.dataset.move)));
for (const button of all("nav button")) button.addEventListener("click", acting(() => showView(button.dataset.view ?? "")));

on("game", "change", () => {
  const choice = field("game").value;
  // The menu names the game of the board on show, until the new one has come.
  showGames(state.place);
  act(() => chooseGame(choice));
});

// The second click of a double click would do a thing twice, or fall on whatever has taken the button's place.
addEventListener("click", (event) => {
  const button = event.target instanceof Element && event.target.closest("button");
  if (event.detail < 2 || !button || button.matches(".cell, .move, [data-step], [data-repeats]")) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });

// A menu that still has the focus does not get the arrow keys. Space opens it.
addEventListener("keydown", (event) => {
  const command = !isTyping(event) && !event.altKey && commandOf(event);
  if (!command) return;
  event.preventDefault();
  command();
});

addEventListener("paste", (event) => {
  const [file] = event.clipboardData?.files ?? [];
  const text = event.clipboardData?.getData("text") ?? "";
  if (text ? isTyping(event) : !file) return;
  event.preventDefault();
  if (!text) return open([file]);
  if (/^\s*(REPLAY_v1RPL|replay_|\d+x\d+-)/.test(text)) return review([new File([text], "The pasted replay")]);
  field("text").value = text;
  readBox();
});

addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  const files = [...(event.dataTransfer?.files ?? [])];
  if (!files.length) return;
  event.preventDefault();
  open(files);
});
addEventListener("popstate", () => {
  const { search, hash } = location;
  actInstead(() => restore(search, hash));
});

const { search, hash } = location;
act(() =>
  restore(search, hash).catch(async (error) => {
    if ((error instanceof Failure && error.mayPass) || error.name === "AbortError") throw error;
    // A bad link still leaves a page that works, and Back tries the link again.
    history.pushState(null, "", location.pathname);
    await restore("", "");
    throw error;
  }),
);
