// Only first tries count, help is marked, and the notebook gives nothing away.

import assert from "node:assert/strict";
import { tb2048 } from "./support.js";
import { boardOf, figure, press, reads, settles, shows, visit, visitOnDesktop } from "./visit.js";

const DAY = 24 * 3600 * 1000;

visit("a move that is taken back still counts, and the second try does not", "view=play&database=2x3.tb&board=446217&test=true", async (page) => {
  await press(page, "left");
  await figure(page, "Best moves", "0%");
  await page.click("#undo");
  await shows(page, "446217");
  await press(page, "right");
  await reads(page, "#feedback", "not the first try");
  for (const step of [() => {}, () => page.reload()]) {
    await step();
    await figure(page, "Best moves", "0%");
    await figure(page, "Streak", "0");
    await figure(page, "Moves", "1");
    await reads(page, "#help", "1 move taken back");
  }
});

visitOnDesktop("autoplay's moves are not the player's", "view=play&database=2x3.tb&board=120000&test=true", async (page) => {
  await page.click("#auto");
  await reads(page, "#help", /[3-9] moves by autoplay/);
  await figure(page, "Best moves", "–");
  await figure(page, "Streak", "0");
});

const PEEKS = {
  "unticking Test": async (page) => {
    await page.uncheck("#practice");
    await page.waitForSelector(".move.best");
    await page.check("#practice");
  },
  "a look in Browse": async (page) => {
    await page.click("nav >> text=Browse");
    await page.waitForSelector(".move.best");
    await page.goBack();
  },
  "a look, and a way round through the notebook,": async (page) => {
    for (const view of ["Browse", "Notebook", "Play"]) await page.click(`nav >> text=${view}`);
    await page.waitForSelector("body[data-view=play][aria-busy=false]");
  },
};

for (const [name, peek] of Object.entries(PEEKS)) {
  visitOnDesktop(`${name} leaves a mark`, "view=play&database=2x3.tb&board=446217&test=true", async (page) => {
    await peek(page);
    await page.waitForSelector(".move.best", { state: "detached" });
    await page.reload();
    await shows(page, "446217");
    await press(page, "right");
    await reads(page, "#help", "1 move with the values on show");
    await figure(page, "Streak", "0");
  });
}

visitOnDesktop("a score game ends with its total loss", "view=play&database=2x3.tb&board=120000", async (page) => {
  let lost = 0;
  while (!(await page.textContent("#outcome"))) {
    const { moves, value } = tb2048("query", "2x3.tb", await boardOf(page));
    const [worst, worth] = Object.entries(moves).filter(([, worth]) => worth !== null).sort((one, other) => one[1] - other[1])[0];
    lost += value - worth;
    await press(page, worst);
    await settles(page);
  }
  const [, figure] = (await page.textContent("#result")).match(/your moves lost ([\d,.]+) points in all/);
  assert.ok(lost > 0 && Math.abs(figure.replace(",", "") - lost) < 0.01, `${figure} and ${lost}`);
});

async function answer(page, isRight) {
  await reads(page, "#run", "Mistake 1 of 1");
  const board = await boardOf(page);
  const { moves, best } = tb2048("query", "2x3.tb", board);
  assert.notEqual(board, "446217");
  await press(page, isRight ? best : Object.keys(moves).find((move) => moves[move] !== null && move !== best));
  await reads(page, "#run", `The run is over: ${Number(isRight)} of 1 right`);
  await page.click("nav >> text=Notebook");
}

visitOnDesktop("a mistake comes back turned, at growing intervals, until it is mastered", "view=play&database=2x3.tb&board=446217&test=true", async (page) => {
  await press(page, "left");
  await figure(page, "Moves", "1");
  await page.click("nav >> text=Notebook");
  await reads(page, "#entries", "Due now");
  assert.doesNotMatch(await page.textContent("#entries"), /left|right was|cost|best/);
  await page.click("#replay-notebook");
  await answer(page, false);
  await reads(page, "#entries", "Due now. Right 0 of 5");

  let now = Date.now();
  for (const standing of ["Due in 10 minutes", "Due in 1 day", "Due in 3 days", "Due in 7 days", "Mastered"]) {
    await page.click("#replay-notebook");
    await answer(page, true);
    await reads(page, "#entries", standing);
    assert.ok(await page.isDisabled("#replay-notebook"));
    await page.clock.setFixedTime((now += 8 * DAY));
    await page.reload();
  }
  await reads(page, "#notebook-count", "1 mistake, 0 due and 1 mastered");
});

visitOnDesktop("a double click removes one entry, which can be put back", "view=play&database=2x3.tb&board=446217&test=true", async (page) => {
  await press(page, "left");
  await figure(page, "Moves", "1");
  await page.goto(page.url().replace(/\?.*/, "?view=play&database=goal.tb&board=233234&test=true"));
  await shows(page, "233234");
  await press(page, "up");
  await figure(page, "Moves", "1");
  await page.click("nav >> text=Notebook");
  await reads(page, "#notebook-count", "2 mistakes");
  await page.dblclick("#entries >> text=Remove", { delay: 60 });
  await settles(page);
  await reads(page, "#notebook-count", "1 mistake,");
  await page.click("#put-back");
  await reads(page, "#notebook-count", "2 mistakes");
});

visitOnDesktop("a move that no table grades does not count as right", "view=play&size=4x4&board=cba1987212000000&test=true", async (page) => {
  const entry = { database: "", size: "4x4", board: "cba1987212000000", played: "left", best: "right", value: [1, 1], loss: [1, 1], kind: "chance" };
  await page.evaluate((entry) => localStorage.setItem("tb2048 notebook", JSON.stringify([entry])), entry);
  await page.reload();
  await page.click("nav >> text=Notebook");
  await page.click("#replay-notebook");
  await reads(page, "#run", "Mistake 1 of 1");
  const board = await boardOf(page);
  const [real, inFormation] = [tb2048("eval", board, "--depth", "1"), tb2048("query", "L3.tb", board)].map(({ moves }) => moves);
  await press(page, Object.keys(real).find((move) => real[move] !== null && inFormation[move] === null));
  await reads(page, "#feedback", "the table cannot grade it");
  await reads(page, "#run", "0 of 1 right");
});
