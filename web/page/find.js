// Searching a database: the filters of `tb2048 find`, and the boards or counts that pass them.

import { acting, dismissError } from "./actions.js";
import { Answer } from "./answer.js";
import { api } from "./api.js";
import { byId, element, empty, field, muted, on, table } from "./dom.js";
import { showOtherTables } from "./games.js";
import { showBoard } from "./places.js";
import { served, state, subscribe } from "./store.js";
import { boundsOf, boundsText, costText } from "./values.js";

/** @typedef {import("./api.js").Identity & import("./api.js").Valuation & {gap: ?number, visits?: number, other_best?: string}} Found */
/** @typedef {{rows: Found[], counts: {key: ?number, count: number}[], notes: string[]}} Findings */

const LISTED = 50;

/** A column that no row fills is left out. @type {Record<string, (row: Found) => Node | string | null | undefined>} */
const COLUMNS = {
  Board: ({ board, id }) => element("button", { click: acting(() => showBoard(board)), "data-board": board }, id ?? board),
  Reachability: ({ reachability }) => reachability,
  Value: ({ value, bounds, value_kind }) => (value === null && !bounds ? null : boundsText(boundsOf(value, bounds), value_kind)),
  Best: ({ best }) => best,
  Gap: ({ gap, value_kind }) => (gap === null ? null : costText([gap, gap], value_kind)),
  Visits: ({ visits }) => (visits === undefined ? null : costText([visits, visits], "chance")),
  "The other plays": ({ other_best }) => other_best,
};

/** @param {Found[]} rows */
function boardTable(rows) {
  const columns = Object.entries(COLUMNS).filter(([, cell]) => rows.some(cell));
  return table(columns.map(([name]) => name), rows.map((row) => columns.map(([, cell]) => cell(row) ?? "–")));
}

/** @param {Findings["counts"]} counts */
function countTable(counts) {
  const name = byId("search-show").querySelector(":checked")?.getAttribute("data-key") ?? "";
  return table([name, "Boards"], counts.map(({ key, count }) => [String(key ?? "none"), count.toLocaleString("en")]));
}

/** @param {Findings} findings */
function draw({ rows, counts, notes }) {
  const found = rows.length ? boardTable(rows) : counts.length ? countTable(counts) : element("p", {}, "No board passes these filters.");
  byId("found").replaceChildren(muted(notes.join(" ")), found);
}

function parameters() {
  const form = new FormData(/** @type {HTMLFormElement} */ (byId("search")));
  const filters = Object.fromEntries([...form].map(([name, value]) => [name, String(value).trim()]));
  const [outcome, key = ""] = field("search-show").value.split(" ");
  return { ...filters, ...(outcome === "count_by" ? { count_by: key } : { [outcome]: LISTED, by: key }), database: state.place.database };
}

const answer = new Answer(() => empty("found"));
const question = () => [served(state.place.database), JSON.stringify(parameters())];

subscribe(({ place }) => {
  byId("search-card").hidden = !place.database;
  showOtherTables("differs-from", "any");
  answer.dropUnlessFor(question());
});
on("search", "input", () => answer.dropUnlessFor(question()));
// A search may take seconds, and changes no state, so it does not hold up the board.
on("search", "submit", () => {
  const asked = parameters();
  dismissError();
  answer.replace(question(), (signal) => api("find", asked, { signal }), draw);
});
