// What the browser keeps of the state: the notebook for good, and the rest for as long as its tab is open.

/** @typedef {"notebook" | "review" | "run" | "games"} Saved */

/** @param {Saved} name */
export const keyOf = (name) => `tb2048 ${name}`;

/** @param {Saved} name */
const storageOf = (name) => (name === "notebook" ? localStorage : sessionStorage);

/**
 * Null if there is nothing, or the browser forbids storage.
 * @param {Saved} name
 */
export function saved(name) {
  try {
    return JSON.parse(storageOf(name).getItem(keyOf(name)) ?? "null");
  } catch {
    return null;
  }
}

/**
 * Says whether the browser took it.
 * @param {Saved} name
 * @param {unknown} data
 */
export function save(name, data) {
  try {
    storageOf(name).setItem(keyOf(name), JSON.stringify(data));
    return true;
  } catch {
    return false;
  }
}
