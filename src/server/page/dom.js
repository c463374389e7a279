// Building elements. Text only ever goes in as text.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {string} selector */
export const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/**
 * A function is a listener, and a name that starts with `--` is a CSS variable.
 * @param {string} tag
 * @param {Record<string, string | number | boolean | (() => unknown)>} [attributes]
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name, () => attempt(value));
    else if (name.startsWith("--")) made.style.setProperty(name, String(value));
    else if (value !== false) made.setAttribute(name, String(value));
  }
  made.append(...children);
  return made;
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Runs what the user asked for, and shows why if it fails.
 * @param {() => unknown} action
 */
export async function attempt(action) {
  byId("error").hidden = true;
  try {
    await action();
  } catch (error) {
    byId("error").textContent = messageOf(error);
    byId("error").hidden = false;
    byId("error").scrollIntoView({ block: "nearest" });
  }
}

/**
 * @param {string} id
 * @param {string} type
 * @param {() => unknown} action
 */
export function on(id, type, action) {
  byId(id).addEventListener(type, (event) => {
    if (type === "submit") event.preventDefault();
    attempt(action);
  });
}

/**
 * @param {string} id
 * @param {string | undefined} reachability
 */
export function badge(id, reachability) {
  Object.assign(byId(id), { hidden: !reachability, textContent: reachability, className: `badge ${reachability}` });
}

/**
 * Only a certainty shows as 0% or 100%.
 * @param {number} value
 * @param {string} kind
 */
export function valueText(value, kind) {
  if (kind === "estimate") return `≈ ${value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 1 : 0 })}`;
  if (kind !== "chance") return value.toLocaleString("en", { minimumFractionDigits: 3, maximumFractionDigits: 3 });
  if (value === 0 || value === 1) return `${100 * value}%`;
  return `${Math.min(Math.max(100 * value, 1e-5), 100 - 1e-5).toFixed(5)}%`;
}

/**
 * A loss too small for `valueText` still shows its size.
 * @param {number} loss
 * @param {string} kind
 */
export function lossText(loss, kind) {
  if (kind === "chance") return loss < 1e-7 ? `${(100 * loss).toExponential(1)}%` : valueText(loss, kind);
  return loss < 1e-3 ? loss.toExponential(1) : valueText(loss, kind);
}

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
