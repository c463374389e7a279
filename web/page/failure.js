// What can go wrong with a request.

export const NO_REPLY = 0;
export const OK = 200;
export const NOT_COVERED = 404;
const PASSING_TROUBLES = [NO_REPLY, 408, 429];

export class Failure extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message);
    this.isNotCovered = status === NOT_COVERED;
    this.mayPass = status >= 500 || PASSING_TROUBLES.includes(status);
  }
}

/** The user has given up waiting. */
export class Cancelled extends Failure {
  constructor() {
    super("Cancelled.", NO_REPLY);
  }
}

/**
 * Whether asking again would get the same answer.
 * @param {unknown} error
 * @returns {error is Failure}
 */
export const isRefusal = (error) => error instanceof Failure && !error.mayPass;
