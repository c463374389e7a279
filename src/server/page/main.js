// Ties the views together: the header, the keyboard, pasting and dropping.

import { api } from "./api.js";
import { draw, handlers } from "./board.js";
import { editCell, find } from "./browse.js";
import { all, attempt, byId, element, field, on } from "./dom.js";
import "./explain.js";
import "./find.js";
import "./insight.js";
import { placeTile, play, undo } from "./play.js";
import "./reach.js";
import { review } from "./review.js";
import { go, goToUrl, renderers, served, state } from "./state.js";

const SIZES = ["2x2", "2x3", "2x4", "3x3", "3x4", "4x4"];
/** @type {Record<string, import("./api.js").Move>} */
const KEYS = { ArrowLeft: "left", ArrowRight: "right", ArrowUp: "up", ArrowDown: "down" };

const isPlaying = () => state.place.view === "play";

/** @param {Event} event */
const isTyping = ({ target }) => target instanceof Element && target.matches("textarea, select, input:not([type=checkbox], [type=radio])");

/** @param {File} file */
const open = (file) => (file.type.startsWith("image/") ? find(file) : review(file));

renderers.unshift(({ place, identity }) => {
  document.title = `${identity.id ?? place.board} · tb2048`;
  document.body.dataset.view = place.view;
  for (const button of all("nav button")) button.ariaCurrent = String(button.dataset.view === place.view);
  for (const panels of all(".panels")) panels.hidden = panels.dataset.for !== place.view;
  const databases = state.databases.map(({ name, game }) => element("option", { value: `/${name}`, title: game }, name));
  const sizes = [...new Set([...SIZES, place.size])].map((size) => element("option", { value: size }, `${size}, no database`));
  if (byId("game").children.length !== databases.length + sizes.length || !SIZES.includes(place.size)) byId("game").replaceChildren(...databases, ...sizes);
  field("game").value = place.database ? `/${place.database}` : place.size;
  draw(place.board, place.size, served()?.walls);
});

handlers.cell = (cell, isAlternative) => (isPlaying() ? placeTile : editCell)(cell, isAlternative);
handlers.swipe = (move) => isPlaying() && play(move);

for (const button of all("nav button")) button.addEventListener("click", () => attempt(() => go({ view: button.dataset.view })));

on("game", "change", () => {
  const database = state.databases.find(({ name }) => `/${name}` === field("game").value);
  const size = database?.size ?? field("game").value;
  const keepsBoard = size === state.place.size && !isPlaying() && !database?.walls.includes("1");
  return go({ database: database?.name ?? "", size, board: keepsBoard ? state.place.board : "" });
});

addEventListener("keydown", (event) => {
  if (!isPlaying() || isTyping(event) || event.altKey) return;
  const isInRadios = event.target instanceof Element && event.target.matches("[type=radio]:focus-visible");
  if (event.key.toLowerCase() === "z") undo();
  else if (event.key in KEYS && !event.ctrlKey && !event.metaKey && !isInRadios) play(KEYS[event.key]);
  else return;
  event.preventDefault();
});

// After a click on a radio button, the arrow keys should go on playing.
for (const label of all("fieldset label")) {
  label.addEventListener("click", (event) => event.detail > 0 && setTimeout(() => all("[type=radio]:focus")[0]?.blur()));
}

addEventListener("paste", (event) => {
  const [file] = event.clipboardData?.files ?? [];
  const text = event.clipboardData?.getData("text") ?? "";
  if (!text && file) attempt(() => open(file));
  else if (event.target === byId("text") || !isTyping(event)) attempt(() => find(new Blob([(field("text").value = text)])));
  else return;
  event.preventDefault();
});

addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  const [file] = event.dataTransfer?.files ?? [];
  if (!file) return;
  event.preventDefault();
  attempt(() => open(file));
});
addEventListener("popstate", () => attempt(goToUrl));

attempt(async () => {
  state.databases = await api("databases", {});
  // A bad link still leaves a page that works.
  await goToUrl().catch(async (error) => {
    await go({}, "replace");
    throw error;
  });
});
