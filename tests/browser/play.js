import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { tb2048, watchPersistence } from "./support.js";
import { boardOf, figure, press, reads, settles, shows, visit } from "./visit.js";

visit("a game is played to its end, which is shown plainly", "view=play&size=2x2", async (page) => {
  while (!(await page.textContent("#outcome"))) {
    await press(page, "left", "down", "right", "up");
    await settles(page);
  }
  assert.equal(await page.textContent("#outcome"), "Lost: no move is left.");
  assert.equal(tb2048("eval", await boardOf(page), "--depth", "1").best, null);
});

visit("a win is shown, and so is a move that leaves the formation", "view=play&database=L3.tb&board=fed1abc244200000", async (page) => {
  await reads(page, "[data-move=down]", "leaves the formation");
  await press(page, "down");
  await reads(page, "#notice", "Not played: down leaves the formation");
  await press(page, "left");
  await reads(page, "#outcome", "Won");
});

visit("best play runs by itself, a swipe moves, and tabs still work", "view=play&database=2x3.tb&board=120000", async (page) => {
  const { x, y } = await page.locator("#board").boundingBox();
  await page.mouse.move(x + 30, y + 50);
  await page.mouse.down();
  await page.mouse.move(x + 150, y + 55);
  await page.mouse.up();
  await reads(page, "#feedback", /^right/);
  await page.click("#new-game");
  await figure(page, "Moves", "0");
  await page.click("#auto");
  await figure(page, "Moves", "[4-9]");
  await page.click("nav >> text=Browse");
  await settles(page);
  assert.deepEqual([await page.getAttribute("body", "data-view"), await page.getAttribute("#auto", "aria-pressed")], ["browse", "false"]);
});

visit("a test hides the values; a tile is placed by hand, undone and redone", "view=play&database=2x3.tb&board=446217", async (page) => {
  await page.check("#practice");
  await page.selectOption("#spawn", "hand");
  await settles(page);
  await reads(page, "[data-move=left] .value", "?");
  assert.equal(await page.locator(".move.best").count(), 0);
  await page.click("[data-move=left]");
  await reads(page, "#feedback", /left cost 1.376; right was best. ←\s32.000 · →\s33.376/);
  await page.selectOption("#hand-tile", "4");
  await page.locator(".cell").nth(2).click();
  await shows(page, "562217");
  await page.click("#undo");
  await shows(page, "446217");
  await figure(page, "Score", "0");
  await page.keyboard.press("y");
  await shows(page, "562217");
  await figure(page, "Score", "32");
});

visit("the chance kept, the streak and the notebook", "view=play&database=goal.tb&board=233234&test=true", async (page) => {
  const { moves, value } = tb2048("query", "goal.tb", "233234");
  await press(page, "up");
  await figure(page, "Chance kept", `${((100 * moves.up) / value).toFixed(2)}%`);
  await figure(page, "Streak", "0");
  await page.click("#mistakes td button");
  await shows(page, "233234");
  await page.click("nav >> text=Play");
  await figure(page, "Moves", "1");

  await page.goto(page.url().replace(/\?.*/, "?view=notebook"));
  await page.waitForSelector("#entries .picture");
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#export-notebook")]);
  assert.match(readFileSync(await download.path(), "utf8"), /^board,.*\n233_234,"goal.tb",up,down,chance,/);
});

visit("the browser is asked to keep the notebook, and its refusal is shown", "view=play&database=goal.tb&board=233234&test=true", async (page) => {
  await watchPersistence(page, false);
  await page.reload();
  await shows(page, "233234");
  assert.equal(await page.evaluate(() => window.timesAsked), 0);
  await press(page, "up");
  await figure(page, "Moves", "1");
  await page.click("nav >> text=Notebook");
  await page.waitForSelector("#entries .picture");
  assert.equal(await page.evaluate(() => window.timesAsked), 1);
  await reads(page, "#notebook-count", "may clear");
});

visit("a loss under the tolerance is no mistake", "view=play&database=2x3.tb&board=446217&tolerance=5", async (page) => {
  await press(page, "left");
  await reads(page, "#feedback", "as good as right");
  await reads(page, "#mistakes", "None so far");
});

visit("new tiles can be the kindest or the cruellest", "view=play&database=2x3.tb&board=345120", async (page) => {
  const values = tb2048("query", "2x3.tb", "345120", "--explain").spawns.down.map(({ value }) => value);
  for (const [luck, extreme] of [["kindest", Math.max], ["cruellest", Math.min]]) {
    await page.selectOption("#spawn", luck);
    await page.focus("#spawn");
    await press(page, "down");
    await figure(page, "Moves", "1");
    assert.equal(tb2048("query", "2x3.tb", await boardOf(page)).value, extreme(...values));
    assert.equal(await page.inputValue("#spawn"), luck, "the arrow key changed the menu");
    await page.keyboard.press("z");
    await figure(page, "Moves", "0");
  }
});

visit("the cruellest tile goes by the values that a table lends", "view=play&size=4x4&board=cba1987212000000&spawn=cruellest", async (page) => {
  const values = tb2048("query", "L3.tb", "cba1987212000000", "--explain").spawns.right.map(({ value }) => value);
  await press(page, "right");
  await figure(page, "Moves", "1");
  assert.equal(tb2048("query", "L3.tb", await boardOf(page)).value, Math.min(...values));
});

visit("a drill starts where best play goes, any way up", "view=play&database=L3.tb", async (page) => {
  const corners = new Set();
  for (let drill = 0; drill < 30 && corners.size < 2; drill++) {
    await page.fill("#drill-sum", "24");
    await page.keyboard.press("Enter");
    await settles(page);
    const board = await boardOf(page);
    assert.equal([...board].reduce((sum, digit) => sum + ("0f".includes(digit) ? 0 : 2 ** Number(digit)), 0), 24);
    assert.equal(tb2048("query", "L3.tb", board).reachability, "reachable");
    corners.add(board.indexOf("f"));
  }
  assert.equal(corners.size, 2);
  await page.fill("#drill-sum", "4000");
  await page.keyboard.press("Enter");
  await reads(page, "#error", "The tile sums of this table run from 8");
});

visit("quick keys are all played, and reload, Back and a link keep the game", "view=play&size=4x4&board=1000000000000002&spawn=off", async (page) => {
  await press(page, ...Array(5).fill(["left", "right"]).flat());
  await page.check("#practice");
  await settles(page);
  await figure(page, "Moves", "10");
  const isKept = async (tab) => {
    await figure(tab, "Moves", "10");
    assert.deepEqual([await boardOf(tab), await tab.inputValue("#spawn"), await tab.isChecked("#practice")], ["0001000000000002", "off", true]);
  };
  await page.reload();
  await isKept(page);
  const other = await page.context().newPage();
  await other.goto(page.url());
  await isKept(other);
  await other.close();
  await page.click("#new-game");
  await figure(page, "Moves", "0");
  await page.goBack();
  await isKept(page);
  await page.goto(`${page.url().replace("*", "")}x`.replace("?", "?tile=4&"));
  await reads(page, "#error", "link is damaged");
});

for (const route of ["spawn", "slides"]) {
  visit(`a move whose ${route} request fails changes nothing, and is tried again`, "view=play&size=4x4&board=0110000000000000", async (page, network) => {
    network.fails = (name) => name === route;
    await press(page, "left");
    await reads(page, "#error", "The server did not answer");
    await shows(page, "0110000000000000");
    await figure(page, "Moves", "0");
    assert.equal(await page.textContent("#outcome"), "");
    network.fails = () => false;
    await page.click("#retry");
    await figure(page, "Moves", "1");
    await figure(page, "Score", "4");
  });
}

visit("values that fail to come are not replaced by depth values", "view=play&database=2x3.tb&board=120000", async (page, network) => {
  await page.waitForSelector(".move.best");
  network.fails = (name) => name === "query";
  await press(page, "down");
  await reads(page, "#error", "The server did not answer");
  network.fails = () => false;
  await page.click("#retry");
  await page.waitForSelector(".move.best");
  assert.ok(!network.routes.includes("eval"));
});

visit("a move that a thin table leaves out has a bound, and can be played", "view=play&database=thin.tbp&board=120000", async (page) => {
  await reads(page, "[data-move=down] .value", "at most 50");
  await reads(page, "[data-move=down]", "left out");
  await reads(page, "[data-move=up]", "moves no tile");
  assert.equal(await page.locator(".move.best").count(), 0);
  await page.click("[data-move=down]");
  await reads(page, "#feedback", "the table does not say which move was best");
  await figure(page, "Best moves", "–");
});
