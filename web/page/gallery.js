// The protoboards of one t, a page at a time.

import { acting, dismissError } from "./actions.js";
import { Answer } from "./answer.js";
import { api } from "./api.js";
import { miniature } from "./board.js";
import { all, byId, element, empty, field, on } from "./dom.js";
import { showBoard } from "./places.js";
import { shown, state, subscribe } from "./store.js";

/** @typedef {{t: number, first: number, last: number, protoboards: {global_id: number, mask: string}[]}} Page */

/** The page on show. */
let range = { size: "", first: 1, last: 1 };

function markCurrent() {
  for (const button of all("#gallery button")) {
    if (Number(button.dataset.id) === shown?.identity.global_id) button.ariaCurrent = "true";
    else button.removeAttribute("aria-current");
  }
}

/** @param {Page["protoboards"][0]} protoboard */
function button({ global_id, mask }) {
  const look = { "aria-label": `GlobalID ${global_id}`, "data-id": global_id };
  return element("button", { ...look, click: acting(() => showBoard(mask)) }, miniature(mask, state.place.size), String(global_id));
}

/** @param {Page} page */
function draw({ t, first, last, protoboards }) {
  range = { size: state.place.size, first: protoboards[0].global_id, last: protoboards[protoboards.length - 1].global_id };
  const choices = [...state.place.board].slice(1).map((_, index) => element("option", { selected: index + 2 === t }, String(index + 2)));
  byId("gallery-t").replaceChildren(...choices);
  byId("gallery-range").textContent = `GlobalIDs ${range.first} to ${range.last}, of ${first} to ${last} with ${t} tiles`;
  field("gallery-back").disabled = range.first === 1;
  field("gallery-on").disabled = t === state.place.board.length;
  const hadFocus = byId("gallery").contains(document.activeElement);
  byId("gallery").replaceChildren(...protoboards.map(button));
  markCurrent();
  if (hadFocus) all("#gallery [aria-current]")[0]?.focus();
}

// A page says what it holds, so it may stay until the next has come, as long as it is of this size.
const answer = new Answer(() => range.size === state.place.size || empty("gallery", "gallery-range", "gallery-t"));

/** @param {{t?: string, around?: string | number}} wanted */
const pageOf = (wanted) => (/** @type {AbortSignal} */ signal) => api("protoboards", { size: state.place.size, ...wanted }, { signal });

/** @param {{t?: string, around?: string | number}} wanted */
function turnTo(wanted) {
  dismissError();
  answer.replace([shown], pageOf(wanted), draw);
}

subscribe((now) => {
  if (state.view !== "browse") return answer.dropUnlessFor([now]);
  markCurrent();
  answer.show([now], pageOf({ around: now.identity.global_id ?? 1 }), draw);
});

on("gallery-back", "click", () => turnTo({ around: range.first - 1 }));
on("gallery-on", "click", () => turnTo({ around: range.last + 1 }));
on("gallery-t", "change", () => turnTo({ t: field("gallery-t").value }));
on("gallery-jump", "submit", () => turnTo({ around: field("gallery-id").value.trim() || " " }));
