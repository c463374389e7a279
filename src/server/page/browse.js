// Going to a board, and the gallery of protoboards.

import { api } from "./api.js";
import { withTile } from "./board.js";
import { all, attempt, badge, byId, element, field, on } from "./dom.js";
import { game, go, goToBoard, renderers, state } from "./state.js";

const EXPONENTS = 18;
let page = { t: 2, first: 1, last: 1 };
let galleryTicket = 0;

/** @typedef {import("./api.js").Identity | {error: string}} ReadBoard */

/**
 * Goes to the first board of a text or a picture, and lists the others.
 * @param {Blob} source
 */
export async function find(source) {
  const reading = { exponents: field("exponents").checked, notation: field("notation").value, big: field("big").value };
  /** @param {string} size */
  const readAs = async (size) => {
    /** @type {{boards: ReadBoard[], notes: string[]}} */
    const { boards, notes } = await api("boards", { ...reading, size }, source);
    const sound = boards.flatMap((board) => ("error" in board ? [] : board));
    const broken = boards.flatMap((board) => ("error" in board ? board.error : []));
    if (!sound.length) throw new Error(broken[0] ?? "There is no board to read.");
    return { sound, broken, notes };
  };
  // A board that shows another size brings its size along.
  const sized = await readAs(state.place.size).catch((error) => error);
  const read = sized instanceof Error || sized.broken.length ? await readAs("").catch(() => sized) : sized;
  if (read instanceof Error) throw read;
  /** @type {import("./api.js").Identity[]} */
  const sound = read.sound;
  const links = sound.length > 1 ? sound.map((board, index) => element("button", { click: () => goToBoard(board) }, String(index + 1))) : [];
  byId("read-boards").replaceChildren(...links);
  byId("read-notes").textContent = [...read.broken, ...read.notes].join("\n");
  await goToBoard(sound[0]);
}

/**
 * @param {number} cell
 * @param {boolean} isDown
 */
export function editCell(cell, isDown) {
  const exponent = Math.min(parseInt(state.place.board[cell], 36), EXPONENTS - 1);
  return go({ board: withTile(state.place.board, cell, (exponent + (isDown ? EXPONENTS - 1 : 1)) % EXPONENTS) });
}

/** @param {string} board */
function miniature(board) {
  const cells = [...board].map((digit) => element("i", { class: digit !== "0" && "on" }));
  return element("span", { class: "mini", "--columns": state.place.size.split("x")[1] }, ...cells);
}

/**
 * @param {number} t
 * @param {?number} around
 */
async function showGallery(t, around) {
  const ticket = ++galleryTicket;
  /** @type {{first: number, last: number, protoboards: {global_id: number, mask: string}[]}} */
  const { first, last, protoboards } = await api("protoboards", { size: state.place.size, t, around });
  if (ticket !== galleryTicket) return;
  page = { t, first: protoboards[0].global_id, last: protoboards[protoboards.length - 1].global_id };
  const choices = [...state.place.board].slice(1).map((_, index) => element("option", { selected: index + 2 === t }, String(index + 2)));
  byId("gallery-t").replaceChildren(...choices);
  byId("gallery-range").textContent = `GlobalIDs ${page.first} to ${page.last}, of ${first} to ${last} with ${t} tiles`;
  field("gallery-back").disabled = page.first === first;
  field("gallery-on").disabled = page.last === last;
  const hadFocus = byId("gallery").contains(document.activeElement);
  const buttons = protoboards.map(({ global_id, mask }) => {
    const [title, isCurrent] = [`GlobalID ${global_id}`, global_id === state.shown?.identity.global_id];
    return element("button", { title, "aria-label": title, "aria-current": isCurrent, click: () => go({ board: mask }) }, miniature(mask));
  });
  byId("gallery").replaceChildren(...buttons);
  if (hadFocus) buttons.find((button) => button.ariaCurrent)?.focus();
}

renderers.push(async (shown) => {
  if (shown.place.view !== "browse") return;
  const { id, t, global_id, local_id, rank, board } = shown.identity;
  byId("id").textContent = id ?? "This board has no ID";
  for (const [name, value] of Object.entries({ t, "global-id": global_id, "local-id": local_id, rank })) field(name).value = String(value ?? "");
  byId("protoboard").replaceChildren(miniature(board));
  badge("verdict", undefined);
  await showGallery(t ?? 2, global_id);
  const { reachability } = await shown.valuation;
  if (state.shown === shown) badge("verdict", reachability);
});

on("find", "submit", () => find(new Blob([field("text").value])));
on("by-id", "submit", () => go({ board: ["t", "global-id", "local-id"].map((name) => field(name).value).join(":") }));
on("by-rank", "submit", async () => goToBoard(await api("unrank", { ...game(), rank: field("rank").value || " " })));
on("picture", "change", () => Promise.all([...(field("picture").files ?? [])].map(find)));
on("gallery-t", "change", () => showGallery(Number(field("gallery-t").value), null));
on("gallery-back", "click", () => showGallery(page.t, page.first - 1));
on("gallery-on", "click", () => showGallery(page.t, page.last + 1));
byId("text").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  attempt(() => find(new Blob([field("text").value])));
});
for (const button of all("[data-step]")) {
  const step = async () => goToBoard(await api("step", { ...game(), board: state.place.board, to: button.dataset.step ?? "" }));
  button.addEventListener("click", () => attempt(step));
}
