// Reviewing a replay.

import { api } from "./api.js";
import { byId, element, field, figureList, lossText, on, table } from "./dom.js";
import { go, goToBoard } from "./state.js";

/**
 * Each move's number leads to its board.
 * @param {import("./api.js").Reviewed[]} moves
 * @param {string} size
 */
export function mistakeTable(moves, size) {
  const rows = moves.map(({ number, board, played, best, loss, value_kind }) => [
    element("button", { "aria-label": `Show the board of move ${number}`, click: () => goToBoard({ board, size }) }, String(number)),
    played,
    best,
    lossText(loss, value_kind),
  ]);
  return table(["Move", "Played", "Best", "Cost"], rows);
}

/** @param {File} replay */
export async function review(replay) {
  /** @type {{size: string, length: number, moves: import("./api.js").Reviewed[], accuracy: ?number, cut_short: ?string, illegal: ?string}} */
  const { size, length, moves, accuracy, cut_short, illegal } = await api("review", {}, replay);
  const mistakes = moves.filter(({ played, best }) => played !== best).sort((a, b) => b.loss - a.loss);
  const figures = { Covered: `${moves.length} of ${length}`, Accuracy: accuracy === null ? "–" : `${(100 * accuracy).toFixed(1)}%`, Mistakes: String(mistakes.length) };
  byId("review").replaceChildren(
    element("p", { class: "muted" }, replay.name),
    figureList(figures),
    element("p", { class: "bad" }, ...[illegal ?? cut_short ?? []].flat()),
    ...(mistakes.length ? [mistakeTable(mistakes, size)] : []),
  );
  await go({ view: "understand" });
}

on("replay", "change", () => Promise.all([...(field("replay").files ?? [])].map(review)));
