// Several games that were reviewed together: the mistakes that recur, and a line for each game.

import { acting } from "./actions.js";
import { Answer } from "./answer.js";
import { api } from "./api.js";
import { picture } from "./board.js";
import { byId, counted, element, empty, muted, sentence, table } from "./dom.js";
import { MEASURES, isReviewed, judged } from "./review.js";
import { commit, state, subscribe } from "./store.js";
import { accuracyText, costText, isMistake } from "./values.js";

/**
 * @typedef {import("./store.js").NamedReview} NamedReview
 * @typedef {{game: string, size: string, number: number, board: string, played: string, value_kind: string, database: string}} Lapse
 * @typedef {{words: string, count: number, games: number, loss: number, worst: Lapse}} Recurrence
 */

const games = () => state.reviews.filter(isReviewed);

/**
 * @param {NamedReview | undefined} review
 * @param {number} number
 * @param {string} text
 */
const link = (review, number, text) => element("button", { click: acting(() => commit({ review, reviewAt: number - 1 })) }, text);

/** @param {NamedReview} reviewed */
function lapsesOf({ name, size, moves }) {
  const mistakes = moves.filter((move) => move.habit && isMistake(judged(move), state.settings.tolerance));
  return mistakes.map((move) => {
    const { number, board, position, played, habit, value_kind, database } = move;
    return { game: name, size, number, board, position, played, habit, value_kind, database, loss: judged(move).loss[0] };
  });
}

/** @param {Recurrence} recurrence */
function card({ words, count, games: gameCount, loss, worst }) {
  const mean = costText([loss / count, loss / count], worst.value_kind);
  const lead = element("p", {}, `${counted(count, "time")} in ${counted(gameCount, "game")}, a move ${words}.`);
  const example = link(games().find(({ name }) => name === worst.game), worst.number, `The worst: ${worst.played}, at move ${worst.number}`);
  return element("div", { class: "mistake" }, picture(worst.board, worst.size), element("div", {}, lead, muted(`They cost ${mean} on average, by ${worst.database}.`), example));
}

/**
 * @param {Recurrence[]} recurrences
 * @param {string} title
 */
const sections = (recurrences, title) =>
  Object.entries(MEASURES).flatMap(([kind, measure]) => {
    const cards = recurrences.filter(({ worst }) => worst.value_kind === kind).map(card);
    return cards.length ? [element("h3", {}, `${title}. ${measure}`), element("div", { class: "mistakes" }, ...cards)] : [];
  });

/** @param {{habits: Recurrence[], positions: Recurrence[]}} recurring */
function draw({ habits, positions }) {
  const all = [...sections(habits, "Habits"), ...sections(positions, "Positions")];
  byId("recurring").replaceChildren(...(all.length ? all : [muted("No mistake recurs.")]));
}

/** @param {import("./store.js").State["reviews"][0]} reviewed */
function gameRow(reviewed) {
  if ("error" in reviewed) return [reviewed.name, sentence(reviewed.error), "", ""];
  const { name, length, accuracy, estimated_accuracy } = reviewed;
  const shares = [accuracy, estimated_accuracy].map((share, place) => (share === null ? "–" : accuracyText(share, place > 0)));
  return [link(reviewed, 1, name), String(length), ...shares];
}

const answer = new Answer(() => empty("recurring"));

subscribe(() => {
  const { view, reviews, settings } = state;
  if (view !== "review") return;
  byId("games-card").hidden = reviews.length < 2;
  if (reviews.length < 2) return answer.drop();
  byId("games").replaceChildren(table(["Game", "Moves", "Best moves", "Estimated"], reviews.map(gameRow)));
  const ask = (/** @type {AbortSignal} */ signal) => api("recurring", {}, { body: new Blob([JSON.stringify(games().flatMap(lapsesOf))]), signal });
  answer.show([reviews, settings.tolerance], ask, draw);
});
