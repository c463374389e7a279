import assert from "node:assert/strict";
import { join } from "node:path";
import { folder, tb2048 } from "./support.js";
import { figure, hold, press, reads, serve, shows, upload, visit, visitOnDesktop } from "./visit.js";

tb2048("play", "2x3", "--player", "snake", "--games", "4", "--replays", "games");
const replay = join(folder, "games/game-0-000001.txt");

async function isInView(page, selector) {
  const { y, height } = await page.locator(selector).boundingBox();
  return y >= 0 && y + height <= page.viewportSize().height;
}

visit("a replay is reviewed, played on from, and kept", "view=review&size=4x4", async (page, network) => {
  const { endgames, moments, boards } = tb2048("review", ".", replay);
  network.fails = (name) => name === "review";
  await page.setInputFiles("#replay", replay);
  await reads(page, "#error", "The server did not answer");
  network.fails = () => false;
  await page.click("#retry");
  await reads(page, "#parts", `chance kept ${(100 * endgames[0].chance_kept).toFixed(2)}%`);
  assert.equal(await page.locator("#parts .trace").count(), endgames.length);

  const [{ board, number, database }] = moments;
  await page.click("#moments .mistake button");
  await shows(page, board);
  await reads(page, "#feedback", `Move ${number} of`);
  await reads(page, "#value-kind", `lent by the table ${database}`);
  await page.locator("#parts button").last().scrollIntoViewIfNeeded();
  await page.keyboard.press("ArrowRight");
  await shows(page, boards[number]);
  assert.ok((await isInView(page, "#board")) && (await isInView(page, "#feedback")));

  await page.click("#play-on");
  await figure(page, "Moves", "0");
  await shows(page, boards[number]);
  await page.reload();
  await page.click("nav >> text=Review");
  await page.waitForSelector("#moments .picture");
});

visit("an uncovered stretch says why, and warnings are kept", "view=review&size=4x4", async (page) => {
  await upload(page, ["dcba892101320001", "dcba892113201001"]);
  await reads(page, "#parts", "No table, since the largest tiles are in no table's formation");
  await reads(page, "#parts", "tb2048 solve 442 --goal 256 would cover 1 move");
  await upload(page, ["ba72798101320001", "ba72798113201001"]);
  await reads(page, "#parts .warning", "Two large tiles are 128");
  await reads(page, "#parts .formation", "the 6 largest tiles never merge");
});

visitOnDesktop("a game goes on from a review by the usual rules", "view=review&size=4x4", async (page) => {
  // The two 32s are among the six largest tiles.
  await upload(page, ["ba92855401320001", "ba92864013201001"]);
  await shows(page, "ba92855401320001");
  await page.click("#play-on");
  await figure(page, "Moves", "0");
  await reads(page, "[data-move=left]", "merge +64");
  await press(page, "left");
  await figure(page, "Score", "64");
});

const estimating = await serve("L3.tb", "--leaves", "builtin");

visitOnDesktop("exact and estimated accuracy stand apart, and leaving a formation loses nothing", "view=review&size=4x4", async (page) => {
  await page.goto(`${estimating}?view=review`);
  await upload(page, ["cba1987212000000", "1000cb0098a11272", "000110cb98a11272"]);
  await reads(page, "#feedback", "down leaves the table's game");
  await reads(page, "#parts .endgame", "The game went on without the table: chance kept 100%, 0 mistakes");
  await upload(page, ["dcba892101320001", "dcba892113201001"]);
  await reads(page, "#review dl > div", /^Best moves, estimated≈ /);
  await reads(page, "#parts .uncovered", /≈ \d+% best moves/);
  assert.equal(await page.locator("#review dt", { hasText: /^Best moves$/ }).count(), 0);
});

visit("a folder of games gives the mistakes that recur", "view=review&size=4x4", async (page) => {
  const { habits, games } = tb2048("review", ".", "games");
  await page.setInputFiles("#replays", join(folder, "games"));
  await reads(page, "#recurring .mistake", `${habits[0].count} times in ${habits[0].games} game`);
  assert.equal(await page.locator("#games tbody tr").count(), games.length);
  await page.click("#recurring .mistake button");
  await shows(page, habits[0].worst.board);
  await reads(page, "#review", habits[0].worst.game);
});

visitOnDesktop("a review shows that it is under way, and can be cancelled", "view=review&size=4x4", async (page, network) => {
  const release = hold(network, "review");
  await page.setInputFiles("#replay", replay);
  await reads(page, "#work", "Reviewing");
  await page.click("#cancel");
  await reads(page, "#error", "Cancelled");
  release();
  await page.click("nav >> text=Play");
  await figure(page, "Moves", "0");
  assert.equal(await page.textContent("#review"), "");
});
