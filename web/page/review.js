// The Review view: the moments that decided a game, its parts, and any of its moves.

import { act, acting } from "./actions.js";
import { api, connection, foreground, inWords } from "./api.js";
import { picture } from "./board.js";
import { byId, counted, element, field, figureList, muted, on, onFiles, sentence, shape } from "./dom.js";
import { isRefusal } from "./failure.js";
import { aboutFormation } from "./games.js";
import { startGame } from "./play.js";
import { commit, served, state, subscribe } from "./store.js";
import { accuracyText, boundsOf, boundsText, isExact, isGood, isMistake, shareText, verdictText } from "./values.js";
import { working } from "./work.js";

/** @typedef {import("./api.js").Review} Review */
/** @typedef {import("./values.js").Judged & {number: number}} Numbered */

const CHART = { width: 300, height: 60 };

/** Mistakes are ranked only among those of one kind of value. @type {Record<string, string>} */
export const MEASURES = {
  chance: "By the chance lost",
  score: "By the points lost",
  estimate: "By a network's estimate of the points lost",
  depth: "By the points lost over the next few moves",
};

/** @type {Record<string, string>} */
const OUTCOMES = { made: "The goal was made", lost: "No move was left", left: "The game went on without the table", open: "The replay stops here" };

/** What the panel was last built from, since stepping changes neither. @type {unknown[]} */
let built = [];

/**
 * @param {import("./store.js").State["reviews"][0]} game
 * @returns {game is import("./store.js").NamedReview}
 */
export const isReviewed = (game) => "moves" in game;

/**
 * Of several files, one that is no replay keeps its place.
 * @param {File[]} files
 * @param {AbortSignal} signal
 * @param {(share: number) => void} progress
 */
async function reviewAll(files, signal, progress) {
  /** @type {import("./store.js").State["reviews"]} */
  const reviews = [];
  for (const file of files) {
    if (files.length > 1) progress(reviews.length / files.length);
    const refused = (/** @type {unknown} */ error) => (isRefusal(error) && files.length > 1 ? { error: error.message } : Promise.reject(error));
    const reviewed = await api("review", { exponents: field("exponents").checked }, { body: file, signal }).catch(refused);
    reviews.push({ ...reviewed, name: file.webkitRelativePath || file.name });
  }
  return reviews;
}

/** @param {File[]} files */
export function review(files) {
  const visible = files.filter(({ name }) => files.length === 1 || !/^\.|^(Thumbs\.db|desktop\.ini)$/.test(name));
  visible.sort((one, other) => one.name.localeCompare(other.name));
  act(async () => {
    const reviews = await working("Reviewing", foreground.interest.signal, (signal, progress) => reviewAll(visible, signal, progress));
    const first = reviews.find(isReviewed);
    if (!first) throw new Error("None of these files is a replay that can be reviewed.");
    await commit({ view: "review", reviews, review: first, reviewAt: 0 });
  });
}

/** @param {(at: number) => number} move */
export function stepReview(move) {
  act(() => commit({ reviewAt: Math.min(Math.max(move(state.reviewAt), 0), state.review?.length ?? 0) }, "replace"));
}

/**
 * @param {import("./api.js").Reviewed} reviewed
 * @returns {Numbered}
 */
export function judged({ number, board, played, best, proven, value, bounds, loss, loss_bounds, loss_estimate, leaves_table, value_kind }) {
  return { number, board, played, best, proven, lossEstimate: loss_estimate, leavesTable: leaves_table, kind: value_kind, value: boundsOf(value, bounds), loss: boundsOf(loss, loss_bounds) };
}

/** @param {{first: number, last: number}} part */
function movesButton({ first, last }) {
  return element("button", { click: () => stepReview(() => first - 1) }, first === last ? `Move ${first}` : `Moves ${first}–${last}`);
}

/**
 * The best move's value at every move, with a mark at each mistake.
 * @param {Numbered[]} moves
 */
function chart(moves) {
  const { kind } = moves[0];
  const top = kind === "chance" ? 1 : moves.reduce((most, { value }) => Math.max(most, value[0]), 1e-9);
  const points = moves.map(({ value }, index) => [(CHART.width * (index + 0.5)) / moves.length, CHART.height * (1 - value[0] / top)]);
  const marks = points.filter((_, index) => isMistake(moves[index], state.settings.tolerance)).map(([cx, cy]) => shape("circle", { cx, cy, r: 2.5 }));
  const [first, last] = [moves[0], moves[moves.length - 1]].map(({ value }) => boundsText(value, kind));
  const caption = `With best play from each move on: ${first} at first, and ${last} at last. Dots are mistakes.`;
  const line = shape("polyline", { points: points.join(" ") });
  const drawing = shape("svg", { viewBox: `-3 -3 ${CHART.width + 6} ${CHART.height + 6}`, role: "img", "aria-label": caption }, line, ...marks);
  return element("figure", { class: "trace" }, drawing, element("figcaption", { class: "muted" }, caption));
}

/**
 * @param {import("./api.js").Endgame} endgame
 * @param {Numbered[]} all
 */
function endgamePart(endgame, all) {
  const { first, last, database, value_kind, outcome, accuracy, chance_kept, chance_kept_bounds, loss, warnings } = endgame;
  const moves = all.filter(({ number }) => number >= first && number <= last);
  const mistakes = counted(moves.filter((move) => isMistake(move, state.settings.tolerance)).length, "mistake");
  const kept = value_kind === "chance" ? `chance kept ${shareText(boundsOf(chance_kept, chance_kept_bounds))}` : `score lost ${boundsText(loss, value_kind)}`;
  const figures = [accuracy !== null && `${accuracyText(accuracy, false)} best moves`, kept, mistakes].filter(Boolean).join(", ");
  const heading = element("div", { class: "row part" }, movesButton(endgame), element("strong", {}, database), `${OUTCOMES[outcome]}: ${figures}.`);
  return element("div", { class: "endgame" }, heading, chart(moves), ...warnings.map((warning) => element("p", { class: "warning" }, sentence(warning))));
}

/** @param {import("./api.js").Stretch} stretch */
function uncoveredPart(stretch) {
  const suggestion = (/** @type {import("./api.js").Stretch["would_cover"][0]} */ { game, command, moves }) =>
    element("p", { class: "muted" }, connection.isSite ? `A table of ${inWords(game)},` : element("code", {}, command), ` would cover ${counted(moves, "move")}.`);
  const accuracy = stretch.estimated_accuracy === null ? "" : `${accuracyText(stretch.estimated_accuracy, true)} best moves. `;
  const heading = element("div", { class: "row part" }, movesButton(stretch), `${accuracy}No table, since ${stretch.reason}.`);
  return element("div", { class: "uncovered" }, heading, ...stretch.would_cover.map(suggestion));
}

/**
 * @param {Numbered} mistake
 * @param {string} size
 */
function mistakeCard(mistake, size) {
  const link = movesButton({ first: mistake.number, last: mistake.number });
  return element("div", { class: "mistake" }, picture(mistake.board, size), element("div", {}, element("p", {}, verdictText(mistake, 0)), link));
}

/** @param {Review} reviewed */
function momentSections({ moments, size }) {
  const mistakes = moments.map(judged).filter((moment) => isMistake(moment, state.settings.tolerance));
  const sections = Object.entries(MEASURES).flatMap(([kind, measure]) => {
    const cards = mistakes.filter((mistake) => mistake.kind === kind).map((mistake) => mistakeCard(mistake, size));
    return cards.length ? [element("h3", {}, measure), element("div", { class: "mistakes" }, ...cards)] : [];
  });
  return sections.length ? sections : [muted("No mistake decided this game.")];
}

/** @param {import("./store.js").NamedReview} reviewed */
function build(reviewed) {
  const { name, length, moves, endgames, uncovered, accuracy, estimated_accuracy, unsettled, cut_short, illegal, note } = reviewed;
  const all = moves.map(judged);
  const exact = all.filter(({ kind }) => isExact(kind));
  const figures = {
    "Graded by tables": `${exact.length} of ${length}`,
    ...(accuracy !== null && { "Best moves": accuracyText(accuracy, false), Mistakes: String(exact.filter((move) => isMistake(move, state.settings.tolerance)).length) }),
    ...(unsettled > 0 && { Unsettled: String(unsettled) }),
    ...(estimated_accuracy !== null && { "Only estimated": String(all.length - exact.length), "Best moves, estimated": accuracyText(estimated_accuracy, true) }),
  };
  byId("review").replaceChildren(muted(name), figureList(figures), element("p", { class: "bad" }, sentence(illegal ?? cut_short ?? "")), muted(sentence(note ?? "")));
  byId("moments").replaceChildren(...momentSections(reviewed));
  const formations = [...new Set(endgames.map(({ database }) => database))].flatMap((table) => aboutFormation(served(table)));
  const parts = [...endgames, ...uncovered].sort((one, other) => one.first - other.first);
  byId("parts").replaceChildren(...formations, ...parts.map((part) => ("reason" in part ? uncoveredPart(part) : endgamePart(part, all))));
}

/** @param {Review} reviewed */
function showStep({ length, moves, uncovered }) {
  const number = state.reviewAt + 1;
  const reviewed = moves.find((move) => move.number === number);
  const reason = uncovered.find(({ first, last }) => first <= number && number <= last)?.reason;
  const move = reviewed && judged(reviewed);
  const verdict = move ? verdictText(move, state.settings.tolerance) : `no table, since ${reason}.`;
  byId("feedback").textContent = number > length ? "The replay ends here." : `Move ${number} of ${length}: ${verdict}`;
  byId("feedback").className = !move ? "" : isMistake(move, state.settings.tolerance) ? "bad" : isGood(move, state.settings.tolerance) ? "good" : "";
  Object.assign(field("review-step"), { max: length, value: state.reviewAt });
}

subscribe(() => {
  if (state.view !== "review") return;
  for (const id of ["review-steps", "parts-card", "moments-card"]) byId(id).hidden = !state.review;
  if (!state.review) return;
  const sources = [state.review, state.settings.tolerance];
  if (sources.some((source, index) => source !== built[index])) build(state.review);
  built = sources;
  showStep(state.review);
});

onFiles("replay", review);
onFiles("replays", review);
on("review-back", "click", () => stepReview((at) => at - 1));
on("review-on", "click", () => stepReview((at) => at + 1));
on("review-step", "change", () => {
  const chosen = field("review-step").valueAsNumber;
  stepReview(() => chosen);
});
on("play-on", "click", acting(() => startGame(state.place)));
