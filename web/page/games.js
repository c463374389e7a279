// How the page presents its tables' games.

import { inWords } from "./api.js";
import { miniature } from "./board.js";
import { element, field } from "./dom.js";
import { served, state } from "./store.js";

/**
 * Nothing for a game that has no large tiles.
 * @param {import("./api.js").Served | undefined} table
 */
export function aboutFormation(table) {
  if (!table?.large) return [];
  const { game, size, large, formation, goal } = table;
  const freedom = formation ? "must hold a shape such as this one" : "may slide anywhere";
  const aim = goal ? `, and the aim is to build a ${goal} from the rest` : "";
  const words = `${inWords(game)} is a formation: an endgame in which the ${large} largest tiles never merge. They ${freedom}${aim}. A 32768 stands for any such tile.`;
  return [element("div", { class: "formation muted" }, ...(formation ? [miniature(formation, size)] : []), element("p", {}, words))];
}

/**
 * Fills a menu with the other tables that could play the game on show. Says whether there are any.
 * @param {string} id
 * @param {string} none The words for choosing none of them.
 */
export function showOtherTables(id, none) {
  const own = served(state.place.database);
  const fitting = state.databases.filter((table) => table !== own && table.solved && table.size === own?.size && table.large === own.large);
  const names = fitting.map(({ name }) => name);
  const menu = field(id);
  // Building the menu again would lose the choice.
  if (menu.dataset.choices !== JSON.stringify(names)) {
    menu.replaceChildren(element("option", { value: "" }, none), ...names.map((name) => element("option", { value: name }, name)));
    menu.dataset.choices = JSON.stringify(names);
  }
  return names.length > 0;
}
