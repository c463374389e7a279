import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { after, test } from "node:test";
import { binary, browser, folder, tb2048 } from "./support.js";

const ODD_NAME = "<img src=x>.tb";
tb2048("enumerate", "2x3");
tb2048("solve", "L3", "--goal", "32", "-o", "L3.tb");
tb2048("solve", "2x2", "-o", ODD_NAME);
tb2048("solve", "2x3", "--goal", "128", "--floor", "0.5", "-o", "floor.tb");
tb2048("pack", "floor.tb", "-o", "thin.tbp");
const server = spawn(binary, ["serve", ".", "--port", "0", "--json"], { cwd: folder });
const { url } = JSON.parse((await once(server.stdout, "data"))[0]);
after(() => server.kill());

function visit(name, query, steps) {
  test(name, async () => {
    const page = await browser.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error));
    page.setDefaultTimeout(20_000);
    await page.goto(`${url}?${query}`);
    await page.waitForSelector("#board[data-board]");
    await steps(page);
    assert.deepEqual(errors, []);
    await page.close();
  });
}

const shows = (page, board) => page.waitForSelector(`#board[data-board="${board}"]`);
const reads = (page, selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor();

async function paste(page, text) {
  await page.locator("#text").evaluate((box, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text", text);
    box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, text);
}

visit("an ID is looked up by keyboard, and the back button works", "size=4x4", async (page) => {
  await page.fill("#text", "2:119:AA");
  await page.keyboard.press("Enter");
  await shows(page, "0000000000000a0a");
  assert.equal(await page.inputValue("#rank"), "14386");
  await page.click("[data-step=next]");
  await reads(page, "#id", "2:119:AB");
  await page.goBack();
  await reads(page, "#id", "2:119:AA");
  await page.locator(".cell").first().press("Enter");
  await shows(page, "1000000000000a0a");
  await reads(page, "#gallery-range", "with 3 tiles");
  await page.click("#gallery [aria-current]");
  await shows(page, "1000000000000101");
});

visit("the last rank keeps every digit", "size=4x4", async (page) => {
  await page.fill("#rank", "184884258895036238");
  await page.keyboard.press("Enter");
  await shows(page, "b".repeat(16));
  await page.reload();
  await reads(page, "#id", "16:65519:BBBBBBBBBBBBBBBB");
  assert.equal(await page.inputValue("#rank"), "184884258895036238");
});

visit("a bad board and an odd name appear as text", `database=${encodeURIComponent(ODD_NAME)}`, async (page) => {
  await paste(page, "<b>bold</b>");
  await reads(page, "#error", "<b>bold</b>");
  await reads(page, "#game", ODD_NAME);
  assert.equal(await page.locator("#error b, #game img").count(), 0);
});

visit("a 2x3 game is played to its end", "view=play&database=2x3.tb", async (page) => {
  const hint = page.locator("#hint");
  for (let turn = 1; !(await hint.textContent()).includes("No move is left"); turn++) {
    const move = await page.locator(".move:enabled").last().getAttribute("data-move");
    await page.keyboard.press(`Arrow${move[0].toUpperCase()}${move.slice(1)}`);
    await reads(page, "#turns", new RegExp(`^${turn}$`));
  }
  assert.equal(tb2048("query", "2x3.tb", await page.getAttribute("#board", "data-board")).best, null);
});

visit("perfect play runs by itself, and a swipe moves", "view=play&database=2x3.tb&board=120000", async (page) => {
  const { x, y } = await page.locator("#board").boundingBox();
  await page.mouse.move(x + 50, y + 50);
  await page.mouse.down();
  await page.mouse.move(x + 200, y + 55);
  await page.mouse.up();
  await reads(page, "#feedback", /^right/);
  await page.click("#new-game");
  await reads(page, "#turns", /^0$/);
  await page.click("#auto");
  await reads(page, "#turns", /^1\d$/);
  assert.equal(await page.textContent("#accuracy"), "100%");
});

visit("a real board in L3 shows the chances of query", "database=L3.tb", async (page) => {
  const board = "32768 16384 8192 2 / 1024 2048 4096 4 / 8 . 4 8 / 2 4 2 .";
  const { moves, board: digits } = tb2048("query", "L3.tb", board);
  await paste(page, board);
  await shows(page, digits);
  await page.waitForSelector(".move.best");
  for (const [move, chance] of Object.entries(moves)) {
    const shown = await page.textContent(`[data-move=${move}] .value`);
    assert.ok(chance === null ? shown === "–" : Math.abs(parseFloat(shown) - 100 * chance) < 2e-5, `${move}: ${shown}`);
  }
});

visit("practice hides the values; a tile is placed by hand and undone", "view=play&database=2x3.tb&board=446217", async (page) => {
  await page.check("#practice");
  await page.check("[value=hand]");
  await reads(page, "[data-move=left] .value", "?");
  assert.equal(await page.locator(".move.best").count(), 0);
  await page.click("[data-move=left]");
  await reads(page, "#feedback", "left cost 1.376; right was best. ← 32.000 · → 33.376");
  await page.selectOption("#hand-tile", "4");
  await page.locator(".cell").nth(2).click();
  await shows(page, "562217");
  await page.click("#undo");
  await shows(page, "446217");
  assert.equal(await page.textContent("#score"), "0");
});

visit("a move that a thin table leaves out has a bound, and can be played", "view=play&database=thin.tbp&board=120000", async (page) => {
  await reads(page, "[data-move=down] .value", "at most 50");
  await reads(page, "[data-move=down]", "left out");
  await reads(page, "[data-move=up]", "illegal");
  assert.equal(await page.locator(".move.best").count(), 0);
  await page.click("[data-move=down]");
  await reads(page, "#feedback", "the table does not say which move was best");
  assert.equal(await page.textContent("#accuracy"), "–");
});

visit("a witness is stepped through", "view=understand&board=5420000000010000", async (page) => {
  const { witness } = tb2048("reach", "5420000000010000", "--witness");
  await reads(page, "#reachability", /^reachable/);
  await page.click("#witness-back");
  await shows(page, witness.at(-2));
  await page.locator("#witness-step").press("Home");
  await shows(page, witness[0]);
});

visit("a replay is reviewed, beside the charts and the map", "view=understand&database=2x3.tb", async (page) => {
  tb2048("play", "2x3", "--player", "snake", "--games", "1", "--replays", "games");
  const replay = join(folder, "games/game-0-000001.txt");
  const { accuracy, worst } = tb2048("review", "2x3.tb", replay);
  await page.setInputFiles("#replay", replay);
  await reads(page, "#review", `${(100 * accuracy).toFixed(1)}%`);
  await page.locator("#review td button").first().click();
  await shows(page, worst[0].board);
  await page.waitForSelector("#analysis img");
  assert.deepEqual([await page.locator("#analysis img").count(), await page.locator("#map button").count()], [6, 5]);
});

visit("a network's values are marked as estimates", "view=play&size=4x4&board=1200000000000021", async (page) => {
  const estimating = spawn(binary, ["serve", "--leaves", "builtin", "--port", "0", "--json"], { cwd: folder });
  after(() => estimating.kill());
  await page.goto(`${JSON.parse((await once(estimating.stdout, "data"))[0]).url}?view=play&board=1200000000000021`);
  const { moves } = tb2048("eval", "1200000000000021", "--depth", "3", "--leaves", "builtin");
  await reads(page, "[data-move=left] .value", `≈ ${Math.round(moves.left).toLocaleString("en")}`);
  await reads(page, "#value-kind", /^Estimate.*averaged/);
});

visit("a move is explained, and a new tile leads to its board", "database=2x3.tb&board=446217", async (page) => {
  const { reasons, spawns } = tb2048("query", "2x3.tb", "446217", "--explain");
  await page.click("#why > summary");
  await reads(page, "#explanation", "up moves no tile");
  await reads(page, "#explanation summary", reasons.left.worst.value.toFixed(3));
  await page.click("#explanation summary");
  await page.click("#explanation td button");
  await shows(page, spawns.left[0].board);
});

visit("the database is searched and counted", "database=2x3.tb", async (page) => {
  const best = tb2048("find", "2x3.tb", "--pattern", "16 ? ? / ? ? .", "--top", "1");
  await page.click("#search-card summary");
  await page.fill("[name=pattern]", "16 ? ? / ? ? .");
  await page.selectOption("#search-show", "top");
  await page.click("#search-go");
  await page.click("#found td button");
  await shows(page, best.board);
  await page.fill("[name=pattern]", "");
  await page.selectOption("[name=reachability]", "reachable");
  await page.selectOption("#search-show", "count_by t");
  await page.click("#search-go");
  await reads(page, "#found", "972");
});
