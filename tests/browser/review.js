import assert from "node:assert/strict";
import { join } from "node:path";
import { folder, tb2048 } from "./support.js";
import { figure, reads, shows, visit } from "./visit.js";

tb2048("play", "2x3", "--player", "snake", "--games", "1", "--replays", "games");
const replay = join(folder, "games/game-0-000001.txt");

const upload = (page, boards) => page.setInputFiles("#replay", { name: "game.txt", mimeType: "text/plain", buffer: Buffer.from(boards.join("\n")) });

async function isInView(page, selector) {
  const { y, height } = await page.locator(selector).boundingBox();
  return y >= 0 && y + height <= page.viewportSize().height;
}

visit("a replay is reviewed, played on from, and kept", "view=review&size=4x4", async (page, network) => {
  const { endgames, worst, boards } = tb2048("review", ".", replay);
  network.fails = (name) => name === "review";
  await page.setInputFiles("#replay", replay);
  await reads(page, "#error", "The server did not answer");
  network.fails = () => false;
  await page.click("#retry");
  await reads(page, "#parts", `chance kept ${(100 * endgames[0].chance_kept).toFixed(2)}%`);
  assert.equal(await page.locator("#parts .trace").count(), endgames.length);

  const [{ board, number, database }] = worst;
  await page.click("#worst .mistake button");
  await shows(page, board);
  await reads(page, "#feedback", `Move ${number} of`);
  assert.equal(await page.inputValue("#game"), `/${database}`);
  await page.locator("#parts button").last().scrollIntoViewIfNeeded();
  await page.keyboard.press("ArrowRight");
  await shows(page, boards[number]);
  assert.ok((await isInView(page, "#board")) && (await isInView(page, "#feedback")));

  await page.click("#play-on");
  await figure(page, "Moves", "0");
  await shows(page, boards[number]);
  await page.reload();
  await page.click("nav >> text=Review");
  await page.waitForSelector("#worst .picture");
});

visit("an uncovered stretch says why, and warnings are kept", "view=review&size=4x4", async (page) => {
  await upload(page, ["dcba892101320001", "dcba892113201001"]);
  await reads(page, "#parts", "No table, since the largest tiles are in no table's formation");
  await reads(page, "#parts", "tb2048 solve 442 --goal 256 would cover 1 move");
  await upload(page, ["ba72798101320001", "ba72798113201001"]);
  await reads(page, "#parts .warning", "Two large tiles are 128");
});
