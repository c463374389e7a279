// What the page shows. All of it is in the URL, so every board has one and the back button works.

import { api } from "./api.js";

/**
 * @typedef {{view: string, database: string, size: string, board: string}} Place
 * @typedef {object} Shown
 * @property {Place} place
 * @property {import("./api.js").Identity} identity
 * @property {import("./api.js").Slide[]} slides
 * @property {boolean} won
 * @property {Promise<import("./api.js").Valuation & {note?: string}>} valuation
 */

/** How far to search a board that no database covers. */
const DEPTH = 3;

export const state = {
  /** @type {import("./api.js").Served[]} */
  databases: [],
  /** @type {Place} */
  place: { view: "browse", database: "", size: "4x4", board: "" },
  /** @type {?Shown} */
  shown: null,
};

/** @type {((shown: Shown) => unknown)[]} */
export const renderers = [];
let latest = 0;

export const served = () => state.databases.find(({ name }) => name === state.place.database);

/** The parameters that name the game. */
export const game = () => ({ database: state.place.database, size: state.place.size });

/** @param {{database: string, size: string, board: string}} asked */
async function valuationOf(asked) {
  const search = () => api("eval", { board: asked.board, size: asked.size, depth: DEPTH });
  if (!asked.database) return search();
  return api("query", asked).catch(async (error) => {
    const searched = await search();
    return { ...searched, note: `${searched.note ?? ""} ${error.message}`.trim() };
  });
}

/**
 * Shows another place. If the board is refused, nothing changes.
 * @param {Partial<Place>} changes
 * @param {"push" | "replace"} [history]
 */
export async function go(changes, history = "push") {
  const ticket = ++latest;
  const { view, ...asked } = { ...state.place, ...changes };
  const identity = await api(asked.board ? "rank" : "start", asked);
  const place = { database: asked.database, size: identity.size, board: identity.board };
  const { slides, won } = await api("slides", place).catch(() => ({ slides: [], won: false }));
  if (ticket !== latest) return;
  state.place = { view, ...place };
  const url = `?${new URLSearchParams(Object.entries(state.place).filter(([, value]) => value))}`;
  window.history[history === "push" && url !== location.search ? "pushState" : "replaceState"](null, "", url);
  const shown = { place: state.place, identity, slides, won, valuation: valuationOf(place) };
  shown.valuation.catch(() => {});
  state.shown = shown;
  for (const render of renderers) Promise.resolve(render(shown)).catch(console.error);
}

/**
 * Shows a board of any size, in a database of that size if there is one.
 * @param {{board: string, size: string}} identity
 */
export function goToBoard({ board, size }) {
  const database = size === state.place.size ? state.place.database : state.databases.find((other) => other.size === size)?.name;
  return go({ board, size, database: database ?? "" });
}

export function goToUrl() {
  const query = new URLSearchParams(location.search);
  const isBare = !query.has("board") && !query.has("size");
  const database = query.get("database") ?? (isBare ? state.databases[0]?.name : "") ?? "";
  const view = ["play", "understand"].find((name) => name === query.get("view")) ?? "browse";
  return go({ view, database, size: query.get("size") ?? "", board: query.get("board") ?? "" }, "replace");
}
