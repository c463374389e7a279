// The static site, on a plain file server. `cargo site-code` must have built its code.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { host } from "./host.js";
import { binary, browser, folder, tb2048, watchPersistence } from "./support.js";

const run = (words, input) => execFileSync(binary, words, { cwd: folder, encoding: "utf8", stdio: "pipe", input, maxBuffer: 1 << 28 });
const rows = (words, input) => run([...words, "--json"], input).trim().split("\n").map(JSON.parse);

// The first is larger than a piece.
tb2048("solve", "3x3", "--goal", "256", "-o", "big.tb");
tb2048("solve", "L3", "--goal", "32", "--engine", "lanes", "-o", "lanes.tb");
tb2048("solve", "2x4", "-o", "2x4.tb");
tb2048("thin", "2x4.tb", "--played", "-o", "played.tb");
tb2048("pack", "2x4.tb", "-o", "2x4.tbp");
tb2048("enumerate", "4x4", "--tiles", "2-3", "--depth", "1", "--leaves", "builtin", "-o", "catalog.tb");
const OLD = resolve("tests/fixtures/format-1/score-16.tb");
tb2048("site", "big.tb", "lanes.tb", "played.tb", "catalog.tb", OLD, "--charts", "none", "-o", "site");
tb2048("solve", "2x3", "-o", "small.tb");
tb2048("solve", "2x3", "--four-chance", "0.5", "-o", "fours.tb");
tb2048("site", "small.tb", "fours.tb", "-o", "charted");
tb2048("site", "-o", "bare");
const FOCUSED = resolve("tests/fixtures/format-3/focus.tb");
tb2048("site", FOCUSED, "-o", "focused");

/** Distinct boards, spread over some seeded games. */
function sample(database, count) {
  const games = mkdtempSync(join(folder, "games-"));
  tb2048("play", database, "--player", "weights", "--games", String(Math.ceil(count / 2)), "--replays", games);
  const boards = [...new Set(readdirSync(games).flatMap((name) => readFileSync(join(games, name), "utf8").trim().split("\n")))];
  return Array.from({ length: count }, (_, number) => boards[Math.floor(((number + 0.5) * boards.length) / count)].replaceAll("_", ""));
}

const reads = (page, selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor();
const isShown = (page) => page.waitForSelector("#board[data-board]");

/** The reply, or the error's text. */
const ask = (page, route, all) =>
  page.evaluate(
    async ([route, all]) => {
      const { api } = await import("./api.js");
      return Promise.all(all.map((parameters) => api(route, parameters).catch((error) => error.message)));
    },
    [route, all],
  );

/** A command, a flag, a path inside a table, or the name of a parameter. */
const OPERATORS_WORDS = /tb2048 [a-z]|--[a-z]|\.piece|\.tbl|[a-z]_[a-z]|parameter/;

function visit(name, site, steps) {
  test(name, async (t) => {
    const server = await host(join(folder, site));
    const context = await browser.newContext({ viewport: { width: 375, height: 667 }, reducedMotion: "reduce" });
    t.after(() => context.close().finally(server.close));
    const page = await context.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error));
    page.setDefaultTimeout(60_000);
    const open = async (query = "view=browse&size=4x4") => {
      await page.goto(`${server.url}?${query}`);
      await isShown(page);
    };
    await steps({ page, server, open });
    assert.deepEqual(errors, []);
    assert.doesNotMatch(await page.innerText("body"), OPERATORS_WORDS);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page scrolls sideways");
  });
}

async function assertSameAnswers(page, path, boards, name = path) {
  const expected = rows(["query", path, "--file", "-"], boards.join("\n\n")).map((row) => ({ ...row, database: name }));
  assert.equal(expected.length, boards.length);
  assert.deepEqual(await ask(page, "query", boards.map((board) => ({ board, database: name }))), expected);
}

visit("1,000 boards of every kind of table get the command line's answers", "site", async ({ page, open }) => {
  await open();
  await assertSameAnswers(page, "big.tb", sample("big.tb", 200));
  await assertSameAnswers(page, "lanes.tb", sample("lanes.tb", 200));
  // Most of these are off the played table, and are searched.
  await assertSameAnswers(page, "played.tb", sample("2x4.tb", 200));
  const ranks = Array.from({ length: 200 }, (_, number) => String(3797 * number));
  await assertSameAnswers(page, "catalog.tb", rows(["unrank", ...ranks]).map(({ board }) => board));
  await assertSameAnswers(page, OLD, sample(OLD, 200), "score-16.tb");
});

visit("with no table it ranks, proves, estimates and reviews", "bare", async ({ page, open }) => {
  const board = "0123001500070009";
  await open(`board=${board}`);
  const [identity] = rows(["rank", board]);
  await reads(page, "#id", identity.id);
  await reads(page, "#moves .value", "≈");
  assert.deepEqual(await ask(page, "eval", [{ board, depth: 3 }]), rows(["eval", "--leaves", "builtin", "--depth", "3", board]));
  assert.deepEqual(await ask(page, "eval", [{ board }]), rows(["eval", "--leaves", "builtin", board]));
  const rank = "123456789012345678";
  assert.equal((await ask(page, "unrank", [{ rank }]))[0].board, rows(["unrank", rank])[0].board);
  assert.equal((await ask(page, "protoboards", [{ t: 16 }]))[0].last, 65519);
  // A rank does not fit the 32 bits of WebAssembly's addresses.
  const drawn = await ask(page, "step", Array(60).fill({ board, to: "random" }));
  assert.ok(new Set(drawn.filter(({ t }) => t >= 10 && t < 16).map(({ global_id }) => global_id)).size > 6);

  await page.click("nav [data-view=understand]");
  await reads(page, "#reachability", new RegExp(`^${rows(["reach", board])[0].reachability}$`));
  tb2048("play", "4x4", "--player", "random", "--games", "1", "--replays", "games");
  await page.setInputFiles("#replay", join(folder, "games/game-0-000001.txt"));
  await page.click("nav [data-view=review]");
  await reads(page, "#review", "Only estimated");
});

// 2x4 takes the same path, but minutes in code that is not optimised.
visit("it solves 2x3 in the tab, to the same bytes, and keeps it", "site", async ({ page, open }) => {
  tb2048("solve", "2x3");
  tb2048("pack", "2x3.tb", "-o", "2x3.tbp");
  await open();
  await page.dblclick("#solve-2x3");
  await reads(page, "#game-rules", "2x3");
  await page.waitForSelector("#work", { state: "hidden" });
  assert.equal(await page.evaluate(() => navigation.entries().length), 2, "it was solved twice");
  const solved = await page.evaluate(async () => {
    const { solve } = await import("./engine.js");
    const digest = await crypto.subtle.digest("SHA-256", await (await solve("2x3")).arrayBuffer());
    return [...new Uint8Array(digest)];
  });
  assert.deepEqual(solved, [...new Uint8Array(await crypto.subtle.digest("SHA-256", readFileSync(join(folder, "2x3.tbp"))))]);

  await page.selectOption("#game", "/big.tb");
  await reads(page, "#game-rules", "3x3");
  await page.selectOption("#game", "/2x3, solved here");
  await reads(page, "#game-rules", "2x3");
  await page.reload();
  await reads(page, "#game-rules", "2x3");
  await assertSameAnswers(page, "2x3.tb", sample("2x3.tb", 20), "2x3, solved here");
  await page.locator("#tables .row", { hasText: "2x3" }).locator("button").click();
  await page.waitForFunction(() => !document.getElementById("tables").textContent.includes("2x3"));
  assert.doesNotMatch(await page.textContent("#game"), /2x3, solved here/);
});

visit("a pack opens from the user's disk, and another file is refused", "bare", async ({ page, open }) => {
  await open();
  await page.setInputFiles("#own-table", { name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("2 4") });
  await reads(page, "#error", "does not start like a pack");
  await page.setInputFiles("#own-table", join(folder, "2x4.tbp"));
  await reads(page, "#game-rules", "2x4");
  await assertSameAnswers(page, "2x4.tbp", sample("2x4.tb", 20));
  assert.equal(await page.locator("#tables .row").count(), 1);
});

const FAULTS = { damaged: /is damaged/, missing: /is missing on the host/, dropped: /the connection failed/, "another page": /wrong length/ };

visit("a fault of the host gives a message and no value, until it is mended", "site", async ({ page, server, open }) => {
  await open("database=big.tb");
  const boards = sample("big.tb", 8);
  for (const [fault, message] of Object.entries(FAULTS)) {
    const [board, other] = boards.splice(0, 2);
    server.fault = fault;
    assert.match((await ask(page, "query", [{ board: other, database: "big.tb" }]))[0], message);
    await page.fill("#text", board);
    await page.click("#find button");
    await reads(page, "#error", message);
    assert.doesNotMatch(await page.textContent("#error"), OPERATORS_WORDS);
    server.fault = "";
    await page.click("#retry");
    await page.waitForSelector(`#board[data-board="${board}"]`);
    await assertSameAnswers(page, "big.tb", [board, other]);
  }
});

visit("a table that cannot be opened is named, and can be opened again", "site", async ({ page, server, open }) => {
  server.fault = "missing";
  await open("database=big.tb");
  await reads(page, "#error", FAULTS.missing);
  await reads(page, "#unopened", "big.tb");
  server.fault = "";
  await page.goBack();
  await reads(page, "#game-rules", "3x3");
  await page.waitForSelector("#unopened:empty", { state: "attached" });
  await assertSameAnswers(page, "big.tb", sample("big.tb", 3));
});

visit("only the blocks that are needed are read", "site", async ({ page, server, open }) => {
  await open(`database=big.tb&board=${sample("big.tb", 1)[0]}`);
  await reads(page, "#value-kind", "chance");
  assert.ok(server.sent > 0 && server.sent < 500_000, `${server.sent} bytes`);
  assert.equal(await page.textContent("#host-note"), "");
});

visit("a host that ignores ranges sends whole pieces, and the page says so", "site", async ({ page, server, open }) => {
  server.takesRanges = false;
  await open();
  const boards = sample("big.tb", 50);
  server.fault = "garbled";
  assert.ok((await ask(page, "query", boards.slice(0, 10).map((board) => ({ board, database: "big.tb" })))).some((reply) => FAULTS.damaged.test(reply)));
  server.fault = "";
  await assertSameAnswers(page, "big.tb", boards);
  await reads(page, "#host-note", "ignores range requests");
});

visit("a host that compresses its ranges sends whole pieces too", "site", async ({ page, server, open }) => {
  server.compresses = true;
  await open();
  await assertSameAnswers(page, "big.tb", sample("big.tb", 10));
  await reads(page, "#host-note", "whole pieces");
  // From now on the service worker stands between.
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  await open();
  await assertSameAnswers(page, "lanes.tb", sample("lanes.tb", 10));
});

visit("the browser is asked to keep a table for good", "site", async ({ page, open }) => {
  await watchPersistence(page, true);
  for (const keep of [() => page.setInputFiles("#own-table", join(folder, "2x4.tbp")), () => page.locator("#tables .row", { hasText: "lanes.tb" }).locator("button").click()]) {
    await open();
    assert.equal(await page.evaluate(() => window.timesAsked), 0);
    await keep();
    await page.waitForFunction(() => window.timesAsked === 1);
  }
});

visit("what was read or kept is not downloaded again, and serves whatever ails the host", "site", async ({ page, server, open }) => {
  const [seen, unseen] = sample("big.tb", 2);
  await open(`database=big.tb&board=${seen}`);
  await reads(page, "#value-kind", "chance");
  const lanes = page.locator("#tables .row", { hasText: "lanes.tb" });
  await lanes.locator("button").click();
  await lanes.getByText("Kept offline").waitFor();
  await page.waitForFunction(() => navigator.serviceWorker.controller);

  const boards = sample("lanes.tb", 20);
  for (const trouble of ["", "503", "hang", "down"]) {
    Object.assign(server, { trouble, asked: 0 });
    await open(`database=big.tb&board=${seen}`);
    await assertSameAnswers(page, "big.tb", [seen]);
    await assertSameAnswers(page, "lanes.tb", boards);
    assert.equal(server.asked, 0);
  }
  assert.match((await ask(page, "query", [{ board: unseen, database: "big.tb" }]))[0], FAULTS.dropped);
  await page.click("#solve-2x3");
  await reads(page, "#game-rules", "2x3");
});

visit("a damaged piece is not kept, and a kept one that is damaged is downloaded again", "site", async ({ page, server, open }) => {
  await open();
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  const lanes = page.locator("#tables .row", { hasText: "lanes.tb" });
  server.fault = "damaged";
  await lanes.locator("button").click();
  await reads(page, "#error", "came damaged from the host");
  await lanes.getByText("Keep offline").waitFor();
  server.fault = "";
  await page.click("#retry");
  await lanes.getByText("Kept offline").waitFor();

  await page.evaluate(async () => {
    const cache = await caches.open((await caches.keys()).find((name) => name.includes("pieces")));
    for (const key of await cache.keys()) await cache.put(key, new Response(new Uint8Array((await (await cache.match(key)).blob()).size)));
  });
  await assertSameAnswers(page, "lanes.tb", sample("lanes.tb", 20));
});

visit("the first screen says what it is for, and opens on the usual 4x4", "site", async ({ page, open }) => {
  await open("");
  assert.deepEqual([await page.inputValue("#game"), await page.getAttribute("body", "data-view")], ["4x4", "play"]);
  await reads(page, "#intro", "what each move in 2048 is worth");
  await reads(page, "#hint", "Try it");
  await page.selectOption("#game", "/lanes.tb");
  await reads(page, "#formation", "an endgame in which the 6 largest tiles never merge");
  await open("database=lanes.tb&board=f00f0ff0f00f0011");
  await reads(page, "#value-kind", "is outside L3");
  assert.doesNotMatch(await page.innerText("body"), OPERATORS_WORDS);
  await page.setInputFiles("#replay", { name: "game.txt", mimeType: "text/plain", buffer: Buffer.from("dcba892101320001\ndcba892113201001") });
  await reads(page, "#parts", "A table of 442, goal 256, would cover 1 move");
});

visit("a drill takes few requests, and comes from best play", "site", async ({ page, server, open }) => {
  await open("view=play&database=big.tb");
  await page.waitForSelector(".move.best");
  Object.assign(server, { latency: 100, asked: 0 });
  const before = await page.getAttribute("#board", "data-board");
  await page.fill("#drill-sum", "250");
  await page.keyboard.press("Enter");
  await page.waitForSelector(`#board:not([data-board="${before}"])`);
  await page.waitForSelector(".move.best");
  assert.ok(server.asked <= 10, `${server.asked} requests`);
  const board = await page.getAttribute("#board", "data-board");
  assert.equal([...board].reduce((sum, digit) => sum + (digit === "0" ? 0 : 2 ** digit), 0), 250);
  assert.equal(tb2048("query", "big.tb", board).reachability, "reachable");
  await page.fill("#drill-sum", "5,000");
  await page.keyboard.press("Enter");
  await reads(page, "#error", "tile sums from 4 to");
});

visit("a read that hangs, a search and a solve can each be cancelled", "site", async ({ page, server, open }) => {
  await open("database=big.tb");
  await page.waitForSelector(".move.best");
  await page.click("#search-card summary");
  await page.fill("[name=sum]", "200");
  server.fault = "hang";
  const beginnings = [() => page.fill("#text", sample("big.tb", 1)[0]).then(() => page.keyboard.press("Enter")), () => page.click("#search-go"), () => page.click("#solve-2x4")];
  for (const begin of beginnings) {
    await begin();
    await page.click("#cancel");
    await page.waitForSelector("#work", { state: "hidden" });
  }
  server.fault = "";
  await page.click("[data-step=next]");
  await assertSameAnswers(page, "big.tb", sample("big.tb", 3));
  assert.doesNotMatch(await page.textContent("#tables"), /solved here/);
});

visit("a link to a table that was solved in another tab solves it, and one to a lost table says so", "bare", async ({ page, open }) => {
  await open(`database=${encodeURIComponent("2x3, solved here")}&size=2x3&board=446217`);
  await reads(page, "[data-move=right] .value", "33.376");
  await open("database=mine.tbp&size=2x4&board=11000000");
  await reads(page, "#notice", "the table mine.tbp, which is not here");
  assert.equal(await page.getAttribute("#board", "data-board"), "11000000");
});

visit("it has the charts of analyze, and grades another table's policy", "charted", async ({ page, open }) => {
  await open("view=understand&database=fours.tb");
  await reads(page, "#analysis dd", tb2048("analyze", "fours.tb").value.toFixed(3));
  assert.equal(await page.locator("#analysis img").count(), 6);
  await page.selectOption("#policy", "small.tb");
  await page.click("#grade-begin");
  await reads(page, "#grade dd", tb2048("grade", "fours.tb", "--player", "small.tb").value.toFixed(3));
});

test("the page and its code are under 4 MB compressed", () => {
  const sizes = readdirSync(join(folder, "bare")).map((name) => gzipSync(readFileSync(join(folder, "bare", name))).length);
  assert.ok(sizes.reduce((sum, size) => sum + size) < 4e6);
});

test("a site replaces an earlier one, and nothing else", () => {
  const refusal = (...words) => spawnSync(binary, ["site", ...words], { cwd: folder, encoding: "utf8" }).stderr;
  mkdirSync(join(folder, "mine"));
  writeFileSync(join(folder, "mine/index.html"), "my own");
  assert.match(refusal("-o", "mine"), /holds files, such as index.html, but no site/);
  assert.match(refusal("-o", "new", "--code", "mine/index.html"), /is not the site's code/);
  const code = readFileSync(join(folder, "bare/tb2048.wasm"), "latin1");
  writeFileSync(join(folder, "old.wasm"), code.replaceAll(/(?<=tb2048_answer_)[0-9a-f]{16}/g, "0".repeat(16)), "latin1");
  assert.match(refusal("-o", "new", "--code", "old.wasm"), /was built from other source/);

  tb2048("site", "big.tb", "--charts", "none", "-o", "twice");
  assert.ok(readdirSync(join(folder, "twice/tables")).length > 1);
  writeFileSync(join(folder, "twice/CNAME"), "my own");
  tb2048("site", "2x4.tbp", "--charts", "none", "-o", "twice");
  const [{ pieces, drills }] = JSON.parse(readFileSync(join(folder, "twice/tb2048-site.json"))).tables;
  assert.equal(readdirSync(join(folder, "twice/tables")).length, [...pieces, drills].length);
  const joined = Buffer.concat(pieces.map((path) => readFileSync(join(folder, "twice", path))));
  assert.ok(joined.equals(readFileSync(join(folder, "2x4.tbp"))));
  assert.equal(readFileSync(join(folder, "twice/CNAME"), "utf8"), "my own");
});

visit("a focused table shows its bounds, and grades no finer than they allow", "focused", async ({ page, open }) => {
  const { best, bounds } = tb2048("query", FOCUSED, "110000");
  await open("view=play&database=focus.tb&board=110000");
  await reads(page, `[data-move=${best}]`, /at least 9.*proven strategy.*≈ 9/);
  await reads(page, "#value-kind", "proves only bounds");
  assert.deepEqual((await ask(page, "query", [{ database: "focus.tb", board: "110000" }]))[0].bounds, bounds);
  await page.click(`[data-move=${best}]`);
  await reads(page, "#feedback", `${best} is the move of the proven strategy.`);
  await reads(page, "#mistakes", "None so far.");
});
