// A seeded walk of clicks, keys, Back, reloads and slow replies. After each step, and without waiting for it, whatever
// the page shows is compared with what the server says of the game, the board and the filters on show.

import assert from "node:assert/strict";
import { paste, pause, url, visitOnDesktop } from "./visit.js";

const STEPS = Number(process.env.TB2048_WALK_STEPS ?? 150);
const SEED = Number(process.env.TB2048_WALK_SEED ?? 30);
const GAMES = ["/2x3.tb", "/goal.tb", "/fours.tb", "/L3.tb", "/usual.tb", "2x3", "4x4"];
const BOARDS = ["2 4 2 / 4 2 4", "2 4 8 / . . 2", "16 16 64 / 4 2 128", "8:39185:1567289A", "cba1987212000000", "1100000000000000"];

function seeded(seed) {
  const below = (count) => (seed = (seed * 48271) % 2147483647) % count;
  return (choices) => choices[below(choices.length)];
}

/** Null for a refusal. */
async function ask(route, parameters) {
  const response = await fetch(`${url}api/${route}?${new URLSearchParams(Object.entries(parameters).filter(([, value]) => value))}`);
  return response.ok ? response.json() : null;
}

/** All in one go, so that it is one moment's page. */
function snapshot() {
  const visible = (selector) => [...document.querySelectorAll(selector)].filter((node) => node.checkVisibility());
  const text = (selector) => visible(selector)[0]?.textContent ?? "";
  const game = document.getElementById("game").value;
  const cells = [...document.querySelectorAll(".cell")].map((cell) => Math.log2(cell.ariaLabel.split(": ")[1]) || 0);
  const columns = document.getElementById("board").style.getPropertyValue("--columns");
  return {
    place: { database: game.startsWith("/") ? game.slice(1) : "", size: `${cells.length / columns}x${columns}`, board: cells.map((cell) => cell.toString(36)).join("") },
    isTest: document.body.dataset.view === "play" && document.getElementById("practice").checked && document.body.ariaBusy === "false",
    values: Object.fromEntries(visible(".move").map((move) => [move.dataset.move, move.querySelector(".value").textContent])),
    texts: Object.fromEntries(["id", "verdict", "reachability", "outcome", "value-kind"].map((id) => [id, text(`#${id}`)])),
    search: { sum: document.querySelector("[name=sum]").value, [document.getElementById("search-show").value]: "50" },
    found: visible("#found td button").map((button) => button.dataset.board),
  };
}

/** Gives the kinds of answer that were on show. */
async function check({ place, isTest, values, texts, search, found }) {
  const checked = [];
  const compare = async (kind, isShown, isRight) => {
    if (!isShown) return;
    assert.ok(await isRight(), `${kind} of ${JSON.stringify({ place, values, texts, search })}`);
    checked.push(kind);
  };
  const lender = texts["value-kind"].match(/lent by the table (\S+),/)?.[1];
  const stored = (lender || place.database) && (await ask("query", { ...place, database: lender ?? place.database }));
  const valuation = stored || (await ask("eval", { ...place, database: "", depth: "3" }));
  const figures = Object.entries(values).filter(([, text]) => /^[\d,.]+%?$/.test(text));
  const isNear = ([move, text]) => Math.abs(parseFloat(text.replaceAll(",", "")) / (text.endsWith("%") ? 100 : 1) - valuation.moves[move]) < 1e-3;
  await compare("values", figures.length, () => !isTest && figures.every(isNear));
  await compare("caption", texts["value-kind"], () => texts["value-kind"].includes({ chance: "chance of", score: "still to come", depth: "over the next" }[valuation.value_kind]));
  await compare("lender", lender, async () => lender === (await ask("cover", { ...place, database: "" })).database);
  await compare("ID", texts.id.includes(":"), async () => texts.id === (await ask("rank", place)).id);
  await compare("verdict", texts.verdict && place.database, async () => texts.verdict === (await ask("query", place)).reachability);
  await compare("proof", texts.reachability, async () => [texts.reachability, "open"].includes((await ask("reach", place)).reachability) || texts.reachability === "open");
  await compare("outcome", texts.outcome, async () => (await ask("slides", place)).slides.length === 0);
  await compare("rows", found.length, async () => String(found) === String((await ask("find", { ...search, database: place.database })).rows.map(({ board }) => board)));
  return checked;
}

visitOnDesktop("a random walk finds no answer under another state", "database=2x3.tb", async (page, network) => {
  const pick = seeded(SEED);
  const slowness = seeded(SEED + 1);
  network.delay = () => pause(slowness([0, 0, 0, 0, 30, 150, 400]));
  const click = (selector) => page.evaluate((selector) => [...document.querySelectorAll(selector)].find((node) => node.checkVisibility())?.click(), selector);
  const type = (selector, value) =>
    page.evaluate(([selector, value]) => {
      const control = Object.assign(document.querySelector(selector), { value });
      for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
    }, [selector, value]);
  const search = async () => {
    await page.evaluate(() => (document.querySelector("#search-card details").open = true));
    await click("#search-go");
  };
  const steps = [
    () => click(`nav [data-view=${pick(["browse", "browse", "browse", "play", "play", "understand", "notebook"])}]`),
    () => click(pick(["[data-step=next]", "[data-step=previous]", ".cell", "#found td button", "#undo", "#redo", "#new-game", "#practice", "#cancel", "#retry"])),
    () => page.keyboard.press(pick(["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"])),
    () => type("#game", pick(GAMES)),
    () => paste(page, pick(BOARDS)),
    () => (pick([true, false]) ? type("[name=sum]", pick(["8", "12", "20"])) : type("#search-show", pick(["limit", "top", "bottom"]))),
    search,
    search,
    () => page.evaluate((way) => navigation[way === "back" ? "canGoBack" : "canGoForward"] && history[way](), pick(["back", "back", "forward"])),
    () => pick([true, false, false]) && page.reload(),
  ];
  await type("[name=sum]", "8");
  const checked = new Set();
  for (let step = 0; step < STEPS; step++) {
    // A reload makes the history's other entries load afresh, and a step or a look may fall into that.
    const isLoading = (error) => /navigat|context was destroyed/i.test(error.message) || Promise.reject(error);
    await Promise.resolve(pick(steps)()).catch(isLoading);
    await pause(pick([0, 20, 100, 300]));
    await page.waitForSelector("#board[data-board]");
    const shown = await page.evaluate(snapshot).catch(isLoading);
    if (shown.place?.board) for (const kind of await check(shown)) checked.add(kind);
  }
  for (const kind of ["values", "caption", "lender", "ID", "verdict", "rows"]) assert.ok(checked.has(kind), `the walk met no ${kind}`);
});
