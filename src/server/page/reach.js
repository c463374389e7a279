// A board's reachability, and its witness game to step through.

import { api } from "./api.js";
import { draw } from "./board.js";
import { badge, byId, field, messageOf, on } from "./dom.js";
import { game, renderers, served, state } from "./state.js";

/** @type {string[]} */
let witness = [];

/** @param {number} step */
function showStep(step) {
  field("witness-step").value = String(step);
  const at = field("witness-step").valueAsNumber;
  byId("witness-label").textContent = `move ${at} of ${witness.length - 1}`;
  // The moves on show belong to the last board.
  byId("moves").hidden = at < witness.length - 1;
  draw(at < witness.length - 1 ? witness[at] : state.place.board, state.place.size, served()?.walls);
}

renderers.push(async (shown) => {
  byId("moves").hidden = false;
  if (shown.place.view !== "understand") return;
  byId("witness").hidden = true;
  byId("reason").textContent = "Searching…";
  badge("reachability", undefined);
  const proof = await api("reach", { ...game(), board: shown.place.board, witness: true }).catch((error) => ({ reason: messageOf(error) }));
  if (state.shown !== shown) return;
  badge("reachability", proof.reachability);
  byId("reason").textContent = `${proof.reason[0].toUpperCase()}${proof.reason.slice(1)}.`;
  witness = proof.witness ?? [];
  if (witness.length < 2) return;
  byId("witness").hidden = false;
  field("witness-step").max = String(witness.length - 1);
  showStep(witness.length - 1);
});

on("witness-step", "input", () => showStep(field("witness-step").valueAsNumber));
on("witness-back", "click", () => showStep(field("witness-step").valueAsNumber - 1));
on("witness-on", "click", () => showStep(field("witness-step").valueAsNumber + 1));
