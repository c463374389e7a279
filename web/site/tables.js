// The card that lists a site's tables, and adds those that the user opens or solves.

import { act, acting, inBackground } from "./actions.js";
import { api, connection, foreground } from "./api.js";
import { all, byId, element, field, onFiles, sentence } from "./dom.js";
import { fetchPiece, problems, reopen, site, solve } from "./engine.js";
import { Failure, NO_REPLY } from "./failure.js";
import { forgetTable, keepTable, pathsOf, tidyPieces } from "./kept.js";
import { persist } from "./persistence.js";
import { resolved } from "./places.js";
import { newRecord } from "./record.js";
import { commit, served, state, subscribe } from "./store.js";
import { working } from "./work.js";

/** The pieces that the browser keeps whole. @type {?Promise<Set<string>>} */
let keptPieces = null;
/** The tables that are being downloaded. @type {Set<string>} */
const downloading = new Set();

/** @param {string} size */
const solvedName = (size) => `${size}, solved here`;

/** @param {number} bytes */
const sizeText = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toLocaleString("en", { maximumFractionDigits: 1 })} MB`);

/** Opens the tables again, and gives those that answer. */
async function databases() {
  await reopen();
  return api("databases", {});
}

/**
 * @param {string} wanted
 * @param {Blob} file
 */
async function add(wanted, file) {
  const tables = await site();
  const name = tables.hosted.some((table) => table.name === wanted) ? `${wanted} (yours)` : wanted;
  const before = tables.own;
  tables.own = [...before.filter((table) => table.name !== name), { name, bytes: file.size, file }];
  const opened = await databases();
  const problem = problems.get(name);
  if (problem) {
    tables.own = before;
    await databases();
    throw new Error(problem);
  }
  persist();
  return { name, opened, isKept: await keepTable(name, file) };
}

/**
 * The game changes only in Browse, since the user may have gone on to something else meanwhile.
 * @param {string} wanted
 * @param {Blob} file
 */
async function addAndShow(wanted, file) {
  const { name, opened, isKept } = await add(wanted, file);
  const place = state.view === "browse" ? await resolved({ database: name, size: "", board: "" }) : state.place;
  await commit({ databases: opened, place, notice: `${name} is open${isKept ? "" : ", until the page is closed"}.` });
}

/** @param {string} name */
async function close(name) {
  const tables = await site();
  tables.own = tables.own.filter((table) => table.name !== name);
  await forgetTable(name);
  const opened = await databases();
  const isOnShow = state.place.database === name;
  const place = isOnShow ? await resolved({ database: "", size: state.place.size, board: "" }) : state.place;
  const record = state.record.database === name ? newRecord(place) : state.record;
  await commit({ databases: opened, place, record, notice: isOnShow ? `${name} is closed, so the game is now the usual ${place.size}.` : "" }, "replace");
}

/** @param {import("./kept.js").Hosted} table */
async function keepOffline(table) {
  const paths = pathsOf(table);
  persist();
  downloading.add(table.name);
  try {
    await draw();
    await working(`Downloading ${table.name}`, null, async (signal, progress) => {
      for (const [number, path] of paths.entries()) {
        if (!(await fetchPiece(path, signal)).isKept) throw new Failure(`The browser has no room for ${table.name}.`, NO_REPLY);
        (await keptPieces)?.add(path);
        progress((number + 1) / paths.length);
      }
    });
  } finally {
    downloading.delete(table.name);
    await draw();
  }
}

/**
 * @param {import("./kept.js").Table} table
 * @param {Set<string>} kept
 */
function control(table, kept) {
  if ("file" in table) return element("button", { click: acting(() => close(table.name)) }, "Close");
  if (problems.has(table.name)) return element("button", { click: acting(async () => commit({ databases: await databases() }, "replace")) }, "Open again");
  const isKept = pathsOf(table).every((path) => kept.has(path));
  const download = () => inBackground(keepOffline(table), download);
  return element("button", { click: acting(download), disabled: isKept || downloading.has(table.name) }, isKept ? "Kept offline" : "Keep offline");
}

async function draw() {
  const { hosted, own } = await site();
  const kept = await (keptPieces ??= tidyPieces(hosted.flatMap(pathsOf)));
  const row = (/** @type {import("./kept.js").Table} */ table) => {
    const problem = element("p", { class: "warning" }, sentence(problems.get(table.name) ?? ""));
    const text = element("div", { class: "grow" }, `${table.name}, ${sizeText(table.bytes)}`, problem);
    return element("div", { class: "row part" }, text, control(table, kept));
  };
  byId("tables").replaceChildren(...[...hosted, ...own].map(row));
  // The other views must not pass over a table in silence.
  byId("unopened").textContent = problems.size ? `Not open: ${[...problems.keys()].join(", ")}. “Tables”, in Browse, says why.` : "";
}

/**
 * @param {string} size
 * @param {?AbortSignal} interest
 */
const solved = (size, interest) => working(`Solving ${size}`, interest, (signal, progress) => solve(size, { signal, progress }));

/** @param {string} size */
async function solveAndShow(size) {
  const button = field(`solve-${size}`);
  if (served(solvedName(size))) return act(async () => commit({ place: await resolved({ database: solvedName(size), size, board: "" }) }));
  button.disabled = true;
  const pack = await solved(size, null).finally(() => (button.disabled = false));
  act(() => addAndShow(solvedName(size), pack));
}

const SIZES = all("[data-solve]").map((button) => button.dataset.solve ?? "");

// A table that was solved in another browser is solved again in this one.
connection.provide = async (name) => {
  const size = SIZES.find((size) => solvedName(size) === name);
  await (size ? add(name, await solved(size, foreground.interest.signal)) : databases());
  const problem = problems.get(name);
  if (problem) throw new Error(problem);
};

byId("tables-card").hidden = false;
subscribe(() => inBackground(draw()));
onFiles("own-table", ([file]) => act(() => addAndShow(file.name, file)));

for (const size of SIZES) {
  const begin = () => inBackground(solveAndShow(size), begin);
  byId(`solve-${size}`).addEventListener("click", begin);
}
