import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { tb2048 } from "./support.js";
import { ODD_NAME, paste, reads, serve, settles, shows, visit } from "./visit.js";

const INPUTS = "tests/data/inputs";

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

visit("a table lends a pasted board the chances of query", "size=4x4", async (page) => {
  const board = "32768 16384 8192 2 / 1024 2048 4096 4 / 8 . 4 8 / 2 4 2 .";
  const { moves, board: digits } = tb2048("query", "L3.tb", board);
  await paste(page, board);
  await shows(page, digits);
  await page.waitForSelector(".move.best");
  assert.equal(await page.inputValue("#game"), "4x4");
  await reads(page, "#value-kind", "lent by the table L3.tb");
  for (const [move, chance] of Object.entries(moves)) {
    const shown = await page.textContent(`[data-move=${move}] .value`);
    assert.ok(chance === null ? !shown.includes("%") : Math.abs(parseFloat(shown) - 100 * chance) < 2e-5, `${move}: ${shown}`);
  }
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

const estimating = await serve("--leaves", "builtin");

visit("a network's values are marked as estimates", "view=play&size=4x4&board=1200000000000021", async (page) => {
  await page.goto(`${estimating}?view=play&board=1200000000000021`);
  const { moves } = tb2048("eval", "1200000000000021", "--leaves", "builtin");
  await reads(page, "[data-move=left] .value", `≈ ${Math.round(moves.left).toLocaleString("en")}`);
  await reads(page, "#value-kind", /^Estimate.*averaged/);
  await page.goto(`${estimating}?view=play&board=ee21123421010000`);
  await reads(page, "#next-tile", /^The chance of 32768: ← 100% exactly, → 100% exactly, .*↓ ≈ [\d.]+%\.$/);
});

visit("quick clicks all count, and the board can be cleared", "size=4x4&board=1100000000000000", async (page) => {
  await page.locator(".cell").last().evaluate((cell) => [...Array(9)].forEach(() => cell.click()));
  await shows(page, "1100000000000009");
  await page.check("#lower");
  await page.locator(".cell").last().click();
  await shows(page, "1100000000000008");
  await page.click("#clear");
  await reads(page, "#no-rank", "needs two tiles");
  await paste(page, "d100000000000000");
  await reads(page, "#no-rank", "tiles up to 2048, and this board has 8192");
  await page.click("[data-step=reachable]");
  await reads(page, "#error", "since the ranks");
});

visit("a paste edits the box, and the order of 0x is for 0x alone", "size=4x4", async (page) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate(() => navigator.clipboard.writeText("0023"));
  await page.fill("#text", "0x000010000000");
  await page.keyboard.press("ControlOrMeta+V");
  assert.equal(await page.inputValue("#text"), "0x0000100000000023");
  await page.keyboard.press("Enter");
  await reads(page, "#error", "choose under “How to read it”");
  await page.click("summary >> text=How to read it");
  await page.selectOption("#notation", "bitboard");
  await page.click("#read-again");
  await shows(page, "3200000000010000");
  await paste(page, "1200000000000034");
  await shows(page, "1200000000000034");
});

visit("a screenshot can be read again, and a log gives all its boards", "database=2x3.tb", async (page, network) => {
  await page.click("summary >> text=How to read it");
  network.fails = () => true;
  await page.setInputFiles("#picture", `${INPUTS}/big-tiles.png`);
  await reads(page, "#error", "The server did not answer");
  network.fails = () => false;
  await page.click("#read-again");
  await shows(page, "1234005600c710ed");
  await paste(page, readFileSync(`${INPUTS}/log.txt`, "utf8"));
  await reads(page, "#read-notes", "passed over 4 lines");
  await page.click("#read-boards button >> nth=1");
  await shows(page, "1234560070011a00");
});

visit("the gallery jumps to a t or a GlobalID", "size=4x4", async (page) => {
  await reads(page, "#gallery-range", "with 2 tiles");
  await page.selectOption("#gallery-t", "5");
  await reads(page, "#gallery-range", "with 5 tiles");
  await page.fill("#gallery-id", "65519");
  await page.keyboard.press("Enter");
  await reads(page, "#gallery button", "65519");
  await page.fill("#gallery-id", "65520");
  await page.keyboard.press("Enter");
  await reads(page, "#error", "run from 1 to 65519");
});

visit("the next reachable board lies past the last stored one", "size=4x4&board=00000000000000bb", async (page) => {
  await page.click("[data-step=reachable]");
  await reads(page, "#id", /^3:/);
});

visit("messages are in the page's words", "database=L3.tb&board=f00f0ff0f00f0011", async (page) => {
  await reads(page, "#notice", "outside the table's formation");
  await reads(page, "#value-kind", "outside L3, goal 32");
  await paste(page, "3 2 / 0 1");
  await reads(page, "#error", "tick “Numbers are exponents”");
  await settles(page);
  const { error } = await page.evaluate(async () => (await fetch("api/rank")).json());
  assert.equal(error, "the request is not right: missing parameter `board`");
});
