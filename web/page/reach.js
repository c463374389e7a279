// A board's reachability, and its witness game to step through.

import { Answer } from "./answer.js";
import { api, inWords } from "./api.js";
import { picture } from "./board.js";
import { badge, byId, empty, field, on, sentence } from "./dom.js";
import { isRefusal } from "./failure.js";
import { state, subscribe } from "./store.js";

/** @typedef {{reachability?: string, reason: string, game?: string, witness?: string[]}} Proof */

/** @type {string[]} */
let witness = [];

/**
 * The witness has a picture of its own, since all that stands around the board speaks of the board.
 * @param {number} step
 */
function showStep(step) {
  field("witness-step").value = String(step);
  const at = field("witness-step").valueAsNumber;
  byId("witness-move").textContent = `Move ${at} of ${witness.length - 1} of a game that reaches the board.`;
  byId("witness-board").replaceChildren(picture(witness[at], state.place.size));
}

/** @param {Proof} proof */
function draw(proof) {
  badge("reachability", proof.reachability);
  byId("reason").textContent = sentence(proof.game ? `in the game ${inWords(proof.game)}: ${proof.reason}` : proof.reason);
  witness = proof.witness ?? [];
  if (witness.length < 2) return;
  byId("witness").hidden = false;
  field("witness-step").max = String(witness.length - 1);
  showStep(witness.length - 1);
}

const answer = new Answer(() => {
  byId("witness").hidden = true;
  badge("reachability", undefined);
  empty("reason");
});

subscribe((shown) => {
  if (state.view !== "understand") return answer.drop();
  const refused = (/** @type {unknown} */ error) => (isRefusal(error) ? { reason: error.message } : Promise.reject(error));
  answer.show([shown], (signal) => api("reach", { ...shown.place, witness: true }, { signal }).catch(refused), draw);
});

on("witness-step", "input", () => showStep(field("witness-step").valueAsNumber));
on("witness-back", "click", () => showStep(field("witness-step").valueAsNumber - 1));
on("witness-on", "click", () => showStep(field("witness-step").valueAsNumber + 1));
