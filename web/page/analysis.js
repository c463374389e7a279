// Work that goes through a whole table: its charts, and the grade of another table's policy in its game. Both take
// much time and memory, so they begin only when asked for.

import { acting } from "./actions.js";
import { Answer } from "./answer.js";
import { api } from "./api.js";
import { picture } from "./board.js";
import { byId, element, empty, field, figureList, muted, on, sentence } from "./dom.js";
import { Cancelled, isRefusal } from "./failure.js";
import { showOtherTables } from "./games.js";
import { commit, served, state, subscribe } from "./store.js";
import { accuracyText, costText, valueText } from "./values.js";
import { working } from "./work.js";

/**
 * @typedef {{board: string, played: string, best: string, chance: number, cost: number}} Costly
 * @typedef {{value: number, optimal: number, exact: boolean, accuracy: number, value_kind: string, costliest: Costly[]}} Grade
 * @typedef {{value: number, value_kind: string, positions: number, top_tile: number, max_score: number, charts: {title: string, svg: string}[]}} Statistics
 * @typedef {Statistics & {ready: boolean, progress?: number, grade?: Grade}} Analysed
 * @typedef {{database: string, policy: string}} Subject
 */

const POLL_MS = 400;

/** @param {Statistics} statistics */
function statisticsOf({ value, value_kind, positions, top_tile, max_score, charts }) {
  const figures = figureList({
    Value: valueText(value, value_kind),
    Positions: positions.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 }),
    "Top tile": String(top_tile),
    "Greatest score": max_score.toLocaleString("en"),
  });
  const figure = (/** @type {Statistics["charts"][0]} */ { title, svg }) =>
    element("figure", {}, element("figcaption", {}, title), element("img", { alt: title, src: `data:image/svg+xml,${encodeURIComponent(svg)}` }));
  return [figures, element("div", { class: "charts" }, ...charts.map(figure))];
}

/** @param {Grade} grade */
function gradeOf({ value, optimal, exact, accuracy, value_kind, costliest }) {
  const figures = figureList({
    "Its value here": `${exact ? "" : "≈ "}${valueText(value, value_kind)}`,
    "Best play's": valueText(optimal, value_kind),
    "Best moves": accuracyText(accuracy, !exact),
  });
  const card = (/** @type {Costly} */ { board, played, best, cost }) => {
    const link = element("button", { click: acting(() => commit({ view: "browse", place: { ...state.place, board } })) }, "Show");
    const words = element("p", {}, `It plays ${played}, and ${best} is best. That costs ${costText([cost, cost], value_kind)} a game.`);
    return element("div", { class: "mistake" }, picture(board, state.place.size), element("div", {}, words, link));
  };
  const heading = muted(costliest.length ? "Where the difference costs most. The search in Browse lists every such board." : "All its moves are best here too.");
  return [figures, heading, element("div", { class: "mistakes" }, ...costliest.map(card))];
}

/**
 * A server works on in the background until it is told to stop, and is asked again and again.
 * @param {Subject} subject
 * @param {boolean} peek Whether only to look, and not to begin.
 * @param {AbortSignal} interest
 * @returns {Promise<Analysed | Error | null>} Null if it has not been begun.
 */
async function follow(subject, peek, interest) {
  /** @type {?Analysed} */
  let analysed = null;
  try {
    await working("Analysing", interest, async (signal, progress) => {
      analysed = await api("analysis", { ...subject, peek }, { signal });
      while (analysed?.progress !== undefined) {
        progress(analysed.progress);
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
        analysed = await api("analysis", { ...subject, peek: true }, { signal });
      }
    });
  } catch (error) {
    if (isRefusal(error)) return error;
    if (!(error instanceof Cancelled)) throw error;
    if (analysed) await api("cancel-analysis", subject, { body: new Blob(), signal: interest });
    return null;
  }
  return /** @type {?Analysed} */ (analysed)?.ready ? analysed : null;
}

/**
 * @param {string} id The element of the results. That of the button which begins the work has `-begin` after it.
 * @param {() => ?Subject} subjectOnShow
 */
function offer(id, subjectOnShow) {
  const answer = new Answer(() => {
    byId(`${id}-begin`).hidden = true;
    empty(id);
  });
  const draw = (/** @type {Analysed | Error | null} */ analysed) => {
    byId(`${id}-begin`).hidden = analysed !== null;
    if (analysed instanceof Error) byId(id).replaceChildren(muted(sentence(analysed.message)));
    else if (analysed) byId(id).replaceChildren(...(analysed.grade ? gradeOf(analysed.grade) : statisticsOf(analysed)));
  };
  const ask = (/** @type {boolean} */ peek) => {
    const subject = state.view === "understand" && subjectOnShow();
    if (!subject || !peek) answer.drop();
    if (subject) answer.show([served(subject.database), served(subject.policy)], (signal) => follow(subject, peek, signal), draw);
  };
  on(`${id}-begin`, "click", () => ask(false));
  return () => ask(true);
}

const isWhole = () => Boolean(served(state.place.database)?.whole);
const showCharts = offer("analysis", () => (isWhole() ? { database: state.place.database, policy: "" } : null));
const showGrade = offer("grade", () => (isWhole() && field("policy").value ? { database: state.place.database, policy: field("policy").value } : null));

subscribe(() => {
  byId("no-analysis").hidden = isWhole();
  byId("grade-card").hidden = !showOtherTables("policy", "choose one") || !isWhole();
  showCharts();
  showGrade();
});
on("policy", "change", showGrade);
