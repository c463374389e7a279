import assert from "node:assert/strict";
import { tb2048 } from "./support.js";
import { boardOf, reads, settles, shows, visitOnDesktop } from "./visit.js";

const firstFound = async (page) => {
  await page.click("#search-go");
  return page.getAttribute("#found td button", "data-board");
};

visitOnDesktop("a search takes numbers as the page writes them, and sorts by gap and visits", "database=goal.tb", async (page) => {
  await page.click("#search-card summary");
  await page.fill("[name=min_value]", "93.9%");
  await page.selectOption("[name=best]", "up");
  for (const [measure, column] of [["gap", "Gap"], ["visits", "Visits"]]) {
    await page.selectOption("#search-show", `top ${measure}`);
    assert.equal(await firstFound(page), tb2048("find", "goal.tb", "--min-value", "0.939", "--best", "up", "--top", "1", "--by", measure).board);
    await reads(page, "#found th", column);
  }
});

visitOnDesktop("another table's policy is graded, and the boards where it differs are listed", "view=understand&database=fours.tb", async (page) => {
  const { value, costliest } = tb2048("grade", "fours.tb", "--player", "2x3.tb");
  await page.selectOption("#policy", "2x3.tb");
  await page.click("#grade-begin");
  await reads(page, "#grade dd", value.toFixed(3));
  await page.click("#grade .mistake button");
  await shows(page, costliest[0].board);
  await page.click("#search-card summary");
  await page.selectOption("#differs-from", "2x3.tb");
  assert.equal(await firstFound(page), tb2048("find", "fours.tb", "--differs-from", "2x3.tb", "--limit", "1").board);
  await reads(page, "#found th", "The other plays");
});

visitOnDesktop("Previous, Next and Random stay inside a formation's table", "database=L3.tb", async (page) => {
  const met = [await boardOf(page)];
  for (const to of ["next", "previous", "previous", "random", "reachable"]) {
    await page.click(`[data-step=${to}]`);
    await settles(page);
    met.push(await boardOf(page));
    assert.equal(tb2048("query", "L3.tb", met.at(-1)).reachability, "reachable");
    assert.notEqual(met.at(-1), met.at(-2));
  }
  assert.equal(met[2], met[0]);
});
