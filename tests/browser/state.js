// What is shown is always for the game, the board and the filters that are shown.

import assert from "node:assert/strict";
import { tb2048 } from "./support.js";
import { boardOf, figure, hold, paste, pause, press, reads, settles, shows, visit, visitOnDesktop, visitOnPhone } from "./visit.js";

visitOnDesktop("a table lends its values, and leaves the game, the rules and the verdict", "database=usual.tb", async (page) => {
  // Both lie in the formation L3, whose game has no move for the first.
  for (const [text, caption] of [["8:39185:1567289A", "over the next"], ["cba1987212000000", "lent by the table L3.tb"]]) {
    const { board } = tb2048("rank", text);
    await paste(page, text);
    await shows(page, board);
    await reads(page, "#value-kind", caption);
    assert.equal(await page.inputValue("#game"), "/usual.tb");
    assert.deepEqual([await page.isHidden("#verdict"), await page.textContent("#outcome")], [true, ""]);
    const { moves } = tb2048("eval", board, "--depth", "1");
    for (const [move, value] of Object.entries(moves)) assert.equal(await page.getAttribute(`[data-move=${move}]`, "aria-disabled"), String(value === null));
  }
  await reads(page, "#lender", "is a formation");
  await reads(page, "[data-move=down]", "leaves the table");
  await paste(page, "8:39185:1567289A");
  await page.click("nav >> text=Understand");
  await reads(page, "#reachability", /^reachable$/);
});

visitOnDesktop("a formation says where real play differs, and a board of another size says so", "database=L3.tb", async (page) => {
  await paste(page, "ba92855401320001");
  await reads(page, "#notice", "Real play would differ here");
  assert.equal(await page.inputValue("#game"), "/L3.tb");
  await page.click("#to-usual");
  await reads(page, "[data-move=left]", "merge +64");
  await paste(page, "2 4 8 / . . 2");
  await reads(page, "#notice", "the game is now 2x3.tb");
});

for (const [name, change] of [["database", (page) => page.selectOption("#game", "/goal.tb")], ["“Show”", (page) => page.selectOption("#search-show", "count_by sum")]]) {
  visitOnDesktop(`the rows of a search do not arrive under another ${name}`, "database=2x3.tb", async (page, network) => {
    await page.click("#search-card summary");
    const release = hold(network, "find");
    await page.click("#search-go");
    await reads(page, "#work", "Searching");
    await change(page);
    await settles(page);
    release();
    await page.waitForSelector("#work", { state: "hidden" });
    await pause(300);
    assert.equal(await page.textContent("#found"), "");
    await page.click("#search-go");
    await page.waitForSelector("#found td");
    await page.fill("[name=sum]", "8");
    assert.equal(await page.textContent("#found"), "");
  });
}

visitOnDesktop("captions, an outcome and notes go with their board", "database=2x3.tb", async (page, network) => {
  await paste(page, "a game\n2 4 2\n4 2 4\n\n2 4 2\n4 2 8\n");
  await reads(page, "#outcome", "Lost");
  await reads(page, "#value-kind", "Exact");
  await page.waitForSelector("#read-boards button");
  const release = hold(network, "query");
  await page.click("#clear");
  await shows(page, "000000");
  await page.locator(".cell").first().click();
  await shows(page, "100000");
  for (const selector of ["#outcome", "#value-kind", "#read-notes", "#read-boards", "#verdict"]) assert.equal(await page.textContent(selector), "", selector);
  release();
});

visitOnDesktop("the outcome of a board does not stand over its witness", "view=understand&database=2x3.tb&board=123234", async (page) => {
  await reads(page, "#outcome", "Lost");
  await page.locator("#witness-step").press("Home");
  assert.equal(await boardOf(page), "123234");
});

visit("Back leaves Test on, and the game where it was, also after a reload", "view=play&database=2x3.tb&board=110000&spawn=off", async (page) => {
  await page.click("nav >> text=Browse");
  await page.click("nav >> text=Play");
  await page.check("#practice");
  await press(page, "down", "up");
  await figure(page, "Moves", "2");
  await page.click("nav >> text=Browse");
  await page.click("nav >> text=Play");
  await settles(page);
  await press(page, "left");
  await figure(page, "Moves", "3");
  await page.reload();
  await figure(page, "Moves", "3");
  for (const view of ["browse", "play", "browse", "play"]) {
    await page.goBack();
    await page.waitForSelector(`body[data-view=${view}][aria-busy=false]`);
    assert.ok(await page.isChecked("#practice"));
    if (view === "play") await figure(page, "Moves", "3");
  }
});

visitOnDesktop("Back drops a wish that is still under way", "size=4x4&board=1100000000000000", async (page, network) => {
  await page.click("[data-step=next]");
  await shows(page, "1200000000000000");
  const release = hold(network, "step");
  await page.click("[data-step=random]");
  await page.goBack();
  await shows(page, "1100000000000000");
  release();
  await pause(300);
  assert.equal(await boardOf(page), "1100000000000000");
});

visit("a board that is pasted in Play is played", "view=play&size=4x4", async (page) => {
  await paste(page, "1200000000000034");
  await shows(page, "1200000000000034");
  await press(page, "right");
  await figure(page, "Moves", "1");
});

visitOnPhone("the board is large in play, every target takes a finger, and hints speak of touch", "view=play&database=2x3.tb", async (page) => {
  const smallTargets = () => {
    for (const details of document.querySelectorAll("details")) details.open = true;
    const targets = [...document.querySelectorAll("button, select, textarea, summary, input")].map((control) => (control.type === "checkbox" ? control.parentElement : control));
    const sized = targets.map((target) => [target.id || target.outerHTML.slice(0, 60), target.getBoundingClientRect()]);
    return sized.filter(([, { width, height }]) => width > 0 && Math.min(width, height) < 44).map(([name]) => name);
  };
  for (const game of ["/2x3.tb", "4x4"]) {
    await page.selectOption("#game", game);
    for (const view of ["play", "review", "notebook", "browse", "understand"]) {
      await page.click(`nav [data-view=${view}]`);
      await page.waitForSelector(`body[data-view=${view}][aria-busy=false]`);
      if (view === "play") assert.ok((await page.locator("#board").boundingBox()).width >= 300);
      if (view === "browse") await page.waitForSelector("#gallery button");
      if (view === "understand" && game !== "4x4") await page.waitForSelector("#map button");
      assert.deepEqual(await page.evaluate(smallTargets), [], view);
      assert.doesNotMatch(await page.textContent("#hint"), /click|key/i);
    }
  }
  await page.click("nav [data-view=play]");
  await reads(page, "#hint", "swipe");
});
