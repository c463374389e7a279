import assert from "node:assert/strict";
import { tb2048 } from "./support.js";
import { reads, settles, shows, visit } from "./visit.js";

const witnessShows = (page, board) => page.waitForSelector(`#witness .picture[data-board="${board}"]`);

visit("a witness is stepped through", "view=understand&board=5420000000010000", async (page) => {
  const { witness } = tb2048("reach", "5420000000010000", "--witness");
  await reads(page, "#reachability", /^reachable/);
  await page.click("#witness-back");
  await witnessShows(page, witness.at(-2));
  await page.locator("#witness-step").press("Home");
  await witnessShows(page, witness[0]);
  await shows(page, "5420000000010000");
});

visit("a formation's witness lies as the user's board does", "view=understand&database=L3.tb&board=fff1fff221000000", async (page) => {
  await reads(page, "#reachability", /^reachable/);
  await page.locator("#witness-step").press("Home");
  assert.match(await page.getAttribute("#witness .picture", "data-board"), /^xxx.xxx[^x]{9}$/);
});

visit("the map explains its patches", "view=understand&database=2x3.tb", async (page) => {
  await page.click("#map button >> nth=1");
  await reads(page, "#patch", "1 of 1 shard built");
  await page.click("#patch button");
  await reads(page, "#id", /^3:/);
});

visit("an analysis waits to be asked for, and can be cancelled", "view=understand&size=4x4", async (page) => {
  // A game this small is analysed at once, so one that takes long is mocked.
  const asked = [];
  await page.route("**/api/*analysis?*", (route) => {
    asked.push(route.request().url());
    const isRunning = asked.some((url) => url.includes("peek=false")) && !asked.some((url) => url.includes("cancel"));
    return route.fulfill({ json: { ready: false, charts: [], ...(isRunning && { progress: 0.25 }) } });
  });
  await page.selectOption("#game", "/2x3.tb");
  await page.waitForSelector("#analysis-begin");
  assert.ok(asked.every((url) => url.includes("peek=true")));
  await page.click("#analysis-begin");
  await page.waitForSelector("#work-progress[value='0.25']");
  await page.click("#cancel");
  await page.waitForSelector("#analysis-begin");
  await settles(page);
  assert.ok(asked.at(-1).includes("cancel"));

  await page.unrouteAll();
  await page.click("#analysis-begin");
  await page.waitForSelector("#analysis img");
  assert.equal(await page.locator("#analysis img").count(), 6);
});
