// Draws the board, and turns clicks and swipes into intentions.

import { byId, element } from "./dom.js";

const SLIDE_MS = 100;
const SWIPE_PIXELS = 24;

export const handlers = {
  /** @type {(cell: number, isAlternative: boolean) => unknown} */
  cell: () => undefined,
  /** @type {(move: import("./api.js").Move) => unknown} */
  swipe: () => undefined,
};

let grid = "";
let columns = 4;
/** @type {(?HTMLElement)[]} */
let tiles = [];

/**
 * @param {string} board
 * @param {number} cell
 * @param {number} exponent
 */
export const withTile = (board, cell, exponent) => board.slice(0, cell) + exponent.toString(36) + board.slice(cell + 1);

/** @param {string} digit */
const labelOf = (digit) => (digit === "x" ? "x" : String(2 ** parseInt(digit, 36)));

/**
 * A small board that is only to be looked at.
 * @param {string} board
 * @param {string} size
 */
export function picture(board, size) {
  const tile = (/** @type {string} */ digit) => element("span", {}, digit === "0" ? "" : labelOf(digit));
  const cells = [...board].map((digit) => element("i", { "data-exponent": parseInt(digit, 36), "--digits": labelOf(digit).length }, tile(digit)));
  return element("span", { class: "picture", role: "img", "aria-label": `The board ${board}`, "data-board": board, "--columns": size.split("x")[1] }, ...cells);
}

/**
 * Only which cells hold a tile.
 * @param {string} board
 * @param {string} size
 */
export function miniature(board, size) {
  const cells = [...board].map((digit) => element("i", { class: digit !== "0" && "on" }));
  return element("span", { class: "mini", "--columns": size.split("x")[1] }, ...cells);
}

/** @param {number} cell */
const position = (cell) => ({ "--x": cell % columns, "--y": Math.floor(cell / columns) });

/**
 * @param {number} cell
 * @param {boolean} isWall
 */
function cellButton(cell, isWall) {
  const button = element("button", { class: "cell", disabled: isWall });
  button.addEventListener("click", (event) => handlers.cell(cell, event.shiftKey));
  button.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    handlers.cell(cell, true);
  });
  return button;
}

/**
 * @param {string} board
 * @param {string} size
 * @param {string} [walls]
 */
export function draw(board, size, walls = "") {
  const root = byId("board");
  // The cells stay while the grid does, and so does the keyboard's focus.
  if (grid !== `${size} ${walls}`) {
    grid = `${size} ${walls}`;
    columns = Number(size.split("x")[1]);
    root.style.setProperty("--columns", String(columns));
    root.style.setProperty("--rows", String(board.length / columns));
    root.replaceChildren(...[...board].map((_, cell) => cellButton(cell, walls[cell] === "1")));
  }
  const before = root.dataset.board ?? "";
  root.dataset.board = board;
  for (const tile of tiles) tile?.remove();
  tiles = [...board].map((digit, cell) => {
    const exponent = parseInt(digit, 36);
    const label = labelOf(digit);
    const name = `Row ${Math.floor(cell / columns) + 1}, column ${(cell % columns) + 1}: ${exponent ? label : "empty"}`;
    root.children[cell].setAttribute("aria-label", name);
    if (!exponent) return null;
    const look = { class: before[cell] === "0" ? "tile new" : "tile", "data-exponent": exponent, "--digits": label.length };
    return root.appendChild(element("div", { ...look, ...position(cell), "aria-hidden": true }, element("span", {}, label)));
  });
}

/** @param {import("./api.js").Slide} slide */
export async function animate({ paths, afterstate }) {
  for (const [from, to] of paths) {
    for (const [name, value] of Object.entries(position(to))) tiles[from]?.style.setProperty(name, String(value));
  }
  byId("board").dataset.board = afterstate;
  await new Promise((resolve) => setTimeout(resolve, SLIDE_MS));
}

byId("board").addEventListener("pointerdown", (start) => {
  /** @param {PointerEvent} end */
  const finish = (end) => {
    const [across, down] = [end.clientX - start.clientX, end.clientY - start.clientY];
    if (Math.max(Math.abs(across), Math.abs(down)) < SWIPE_PIXELS) return;
    if (Math.abs(across) > Math.abs(down)) handlers.swipe(across < 0 ? "left" : "right");
    else handlers.swipe(down < 0 ? "up" : "down");
  };
  const pressed = new AbortController();
  addEventListener("pointerup", finish, { signal: pressed.signal });
  for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => pressed.abort(), { signal: pressed.signal });
});
