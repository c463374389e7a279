// The Browse view: a board's names, editing it, and the boards next to it.

import { act, acting } from "./actions.js";
import { Answer } from "./answer.js";
import { api } from "./api.js";
import { withTile } from "./board.js";
import { all, badge, byId, field, on, sentence } from "./dom.js";
import { showBoard } from "./places.js";
import { startGame } from "./play.js";
import { state, subscribe } from "./store.js";

const EXPONENTS = 18;

/**
 * @param {number} cell
 * @param {boolean} isDown
 */
export function editCell(cell, isDown) {
  const { board } = state.place;
  const exponent = Math.min(parseInt(board[cell], 36), EXPONENTS - 1);
  const step = isDown || field("lower").checked ? EXPONENTS - 1 : 1;
  return showBoard(withTile(board, cell, (exponent + step) % EXPONENTS));
}

/** The board whose names are in the fields. Drawing it again must not undo the user's typing. @type {?import("./store.js").Shown} */
let named = null;
const verdict = new Answer(() => badge("verdict", undefined));

subscribe((shown) => {
  if (state.view !== "browse") return;
  if (named !== shown) {
    const { id, t, global_id, local_id, rank, no_rank } = shown.identity;
    byId("id").textContent = id ?? "This board has no ID";
    for (const [name, value] of Object.entries({ t, "global-id": global_id, "local-id": local_id, rank })) field(name).value = String(value ?? "");
    byId("no-rank").textContent = no_rank ? sentence(`No rank: ${no_rank}`) : "";
  }
  named = shown;
  verdict.show([shown], shown.valuation, ({ reachability }) => badge("verdict", reachability));
});

on("by-id", "submit", () => {
  const id = ["t", "global-id", "local-id"].map((name) => field(name).value).join(":");
  act(() => showBoard(id));
});
on("by-rank", "submit", () => {
  const rank = field("rank").value || " ";
  act(async () => showBoard((await api("unrank", { database: state.place.database, size: state.place.size, rank })).board));
});
on("clear", "click", acting(() => showBoard("0".repeat(state.place.board.length))));
on("play-here", "click", acting(() => startGame(state.place)));
for (const button of all("[data-step]")) {
  button.addEventListener("click", acting(async () => showBoard((await api("step", { ...state.place, to: button.dataset.step ?? "" })).board)));
}
