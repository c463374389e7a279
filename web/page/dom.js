// Building elements. Text only ever goes in as text.

/** @typedef {Record<string, string | number | boolean | (() => unknown)>} Attributes */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {string} selector */
export const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/**
 * A function is a listener, and a name that starts with `--` is a CSS variable.
 * @template {HTMLElement | SVGElement} Made
 * @param {Made} made
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function filled(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name, value);
    else if (name.startsWith("--")) made.style.setProperty(name, String(value));
    else if (value !== false) made.setAttribute(name, String(value));
  }
  made.append(...children);
  return made;
}

/**
 * @param {string} tag
 * @param {Attributes} [attributes]
 * @param {(Node | string)[]} children
 */
export const element = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export const shape = (tag, attributes, ...children) => filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string[]} ids */
export function empty(...ids) {
  for (const id of ids) byId(id).replaceChildren();
}

/** @param {string} text */
export const muted = (text) => element("p", { class: "muted" }, text);

/**
 * @param {string} id
 * @param {string} type
 * @param {() => unknown} listener
 */
export function on(id, type, listener) {
  byId(id).addEventListener(type, (event) => {
    if (type === "submit") event.preventDefault();
    listener();
  });
}

/**
 * Hands on the files that are chosen. The choice is then cleared, so that the same ones can be chosen again.
 * @param {string} id
 * @param {(files: File[]) => unknown} take
 */
export function onFiles(id, take) {
  on(id, "change", () => {
    const files = [...(field(id).files ?? [])];
    if (files.length) take(files);
    field(id).value = "";
  });
}

/**
 * @param {string} id
 * @param {string | undefined} reachability
 */
export function badge(id, reachability) {
  Object.assign(byId(id), { hidden: !reachability, textContent: reachability ?? "", className: `badge ${reachability}` });
}

/** @param {string} text */
export const sentence = (text) => text && `${text[0].toUpperCase()}${text.slice(1)}${/[.?!]$|tb2048 [^`]*$/.test(text) ? "" : "."}`;

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/**
 * @param {string[]} header
 * @param {(Node | string)[][]} rows
 */
export function table(header, rows) {
  const head = element("tr", {}, ...header.map((name) => element("th", {}, name)));
  const body = rows.map((cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell))));
  return element("div", { class: "scroll" }, element("table", {}, element("thead", {}, head), element("tbody", {}, ...body)));
}

/** @param {Record<string, string>} figures */
export function figureList(figures) {
  const pairs = Object.entries(figures).map(([name, figure]) => element("div", {}, element("dt", {}, name), element("dd", {}, figure)));
  return element("dl", { class: "figures" }, ...pairs);
}
