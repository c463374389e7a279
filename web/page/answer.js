// Every reply that the page draws goes through here, so that none is shown under a question that it does not answer.

import { inBackground } from "./actions.js";

/** Asks each question again that has failed. One fault often fails several. @type {Set<() => void>} */
const retries = new Set();

function retryAll() {
  for (const retry of [...retries]) retry();
}

/** A part of the page that holds the answer to one question, or nothing. */
export class Answer {
  /** @type {?unknown[]} */
  #question = null;
  #interest = new AbortController();
  #clear;

  /** @param {() => unknown} clear Takes the answer off the page. */
  constructor(clear) {
    this.#clear = clear;
  }

  /**
   * Does nothing if that question is already answered, or being asked.
   * @template T
   * @param {unknown[]} question All that the answer depends on. The parts are compared by identity.
   * @param {(signal: AbortSignal) => Promise<T>} ask
   * @param {(reply: T) => unknown} draw
   */
  show(question, ask, draw) {
    if (this.#isFor(question)) return;
    this.drop();
    this.#question = question;
    const { signal } = (this.#interest = new AbortController());
    const retry = () => this.replace(question, ask, draw);
    signal.addEventListener("abort", () => retries.delete(retry));
    const answered = ask(signal).then((reply) => signal.aborted || draw(reply));
    answered.catch(() => {
      if (signal.aborted) return;
      this.#question = null;
      retries.add(retry);
    });
    inBackground(answered, retryAll, signal);
  }

  /**
   * Asks afresh, even if the question is the same.
   * @template T
   * @param {unknown[]} question
   * @param {(signal: AbortSignal) => Promise<T>} ask
   * @param {(reply: T) => unknown} draw
   */
  replace(question, ask, draw) {
    this.drop();
    this.show(question, ask, draw);
  }

  /** @param {unknown[]} question */
  dropUnlessFor(question) {
    if (!this.#isFor(question)) this.drop();
  }

  drop() {
    this.#interest.abort();
    this.#question = null;
    this.#clear();
  }

  /** @param {unknown[]} question */
  #isFor(question) {
    return this.#question?.length === question.length && this.#question.every((part, place) => part === question[place]);
  }
}
