// Reviewing a replay.

import { api } from "./api.js";
import { costText, isMistake, lossOf } from "./bounds.js";
import { byId, element, field, figureList, on, table } from "./dom.js";
import { go, goToBoard } from "./state.js";

/**
 * Each move's number leads to its board.
 * @param {import("./api.js").Reviewed[]} moves
 * @param {string} size
 */
export function mistakeTable(moves, size) {
  const rows = moves.map((move) => [
    element("button", { "aria-label": `Show the board of move ${move.number}`, click: () => goToBoard({ board: move.board, size }) }, String(move.number)),
    move.played,
    move.best ?? "?",
    costText(lossOf(move), move.value_kind),
  ]);
  return table(["Move", "Played", "Best", "Cost"], rows);
}

/** @param {File} replay */
export async function review(replay) {
  /** @type {{size: string, length: number, moves: import("./api.js").Reviewed[], accuracy: ?number, unsettled: number, estimated: number, cut_short: ?string, illegal: ?string}} */
  const { size, length, moves, accuracy, unsettled, estimated, cut_short, illegal } = await api("review", {}, replay);
  const estimatedLast = (/** @type {import("./api.js").Reviewed} */ move) => Number(move.value_kind === "estimate");
  const mistakes = moves.filter(isMistake).sort((a, b) => estimatedLast(a) - estimatedLast(b) || lossOf(b)[0] - lossOf(a)[0]);
  const figures = { Covered: `${moves.length} of ${length}`, Accuracy: accuracy === null ? "–" : `${(100 * accuracy).toFixed(1)}%`, Mistakes: String(mistakes.length) };
  byId("review").replaceChildren(
    element("p", { class: "muted" }, replay.name),
    figureList({ ...figures, ...(unsettled ? { Unsettled: String(unsettled) } : {}), ...(estimated ? { "Only estimated": String(estimated) } : {}) }),
    element("p", { class: "bad" }, ...[illegal ?? cut_short ?? []].flat()),
    ...(mistakes.length ? [mistakeTable(mistakes, size)] : []),
  );
  await go({ view: "understand" });
}

on("replay", "change", () => Promise.all([...(field("replay").files ?? [])].map(review)));
