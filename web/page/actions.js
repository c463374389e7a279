// What the user asks for, one thing at a time and in order. Keys and clicks can come faster than answers.
//
// An action that fails holds back those behind it, since they count on it. "Try again" runs them all.

import { foreground } from "./api.js";
import { byId, on, sentence } from "./dom.js";
import { Failure } from "./failure.js";
import { refresh } from "./store.js";

/** @typedef {() => unknown} Action */

/** @type {Action[]} */
let waiting = [];
/** @type {Action[]} */
let failed = [];
let isRunning = false;
/** The error on show. @type {unknown} */
let reported = null;

export const isHurried = () => waiting.length > 0;

/**
 * @param {unknown} error
 * @param {Action[]} again
 */
function report(error, again) {
  reported = error;
  failed = error instanceof Failure && error.mayPass ? again : [];
  byId("error-text").textContent = sentence(error instanceof Error ? error.message : String(error));
  byId("retry").hidden = !failed.length;
  byId("error").hidden = false;
}

export function dismissError() {
  byId("error").hidden = true;
}

async function run() {
  isRunning = true;
  document.body.ariaBusy = "true";
  for (let action = waiting.shift(); action; action = waiting.shift()) {
    const { signal } = (foreground.interest = new AbortController());
    dismissError();
    try {
      await action();
    } catch (error) {
      const held = signal.aborted ? [] : waiting.splice(0);
      if (!signal.aborted) report(error, [action, ...held]);
      // A move may have been drawn halfway.
      refresh();
    }
  }
  document.body.ariaBusy = "false";
  isRunning = false;
}

/** @param {Action} action */
export function act(action) {
  waiting.push(action);
  if (!isRunning) run();
}

/**
 * Drops every wish that is not yet fulfilled, since they were meant for a state that the user has left.
 * @param {Action} action
 */
export function actInstead(action) {
  waiting = [];
  foreground.interest.abort();
  act(action);
}

/**
 * A listener that queues an action.
 * @param {Action} action
 */
export const acting = (action) => () => act(action);

/**
 * For work that only fills in what is on show. By default, drawing the page again tries it again.
 * @param {Promise<unknown>} work
 * @param {Action} [again]
 * @param {AbortSignal} [interest] A failure is shown only for as long as this lasts.
 */
export function inBackground(work, again = refresh, interest) {
  work.catch((error) => {
    if (interest?.aborted || error?.name === "AbortError" || !byId("error").hidden) return;
    report(error, [again]);
    interest?.addEventListener("abort", () => reported === error && dismissError());
  });
}

on("retry", "click", () => failed.splice(0).forEach(act));
