// A server with some small tables, and visits to its page at two widths.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { after, test } from "node:test";
import { binary, browser, folder, tb2048 } from "./support.js";

export const ODD_NAME = "<img src=x>.tb";
tb2048("enumerate", "2x3");
tb2048("solve", "L3", "--goal", "32", "-o", "L3.tb");
tb2048("solve", "2x2", "-o", ODD_NAME);
tb2048("solve", "2x3", "--goal", "64", "-o", "goal.tb");
tb2048("solve", "2x3", "--four-chance", "0.5", "-o", "fours.tb");
tb2048("enumerate", "4x4", "--tiles", "2", "--depth", "1", "-o", "usual.tb");
tb2048("solve", "2x3", "--goal", "128", "--floor", "0.5", "-o", "floor.tb");
tb2048("pack", "floor.tb", "-o", "thin.tbp");

export async function serve(...words) {
  const server = spawn(binary, ["serve", ...words, "--port", "0", "--json"], { cwd: folder });
  after(() => server.kill());
  return JSON.parse((await once(server.stdout, "data"))[0]).url;
}

export const url = await serve(".");

const SLOW_MS = 40;

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

const DESKTOP = [1280, 800];
const PHONE = [375, 667];

/** Holds back the replies of a route until the function that it gives is called. */
export function hold(network, route) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  network.delay = (name) => name === route && released;
  return release;
}

/** On the phone the server is slow. `network.fails` says which requests get no answer, and `delay` what they wait for. */
export function visit(name, query, steps, screens = [DESKTOP, PHONE]) {
  for (const [width, height] of screens) {
    test(`${name}, at ${width}`, async (t) => {
      const context = await browser.newContext({ viewport: { width, height }, reducedMotion: "reduce" });
      t.after(() => context.close());
      const network = { fails: () => false, delay: () => width < 400 && pause(SLOW_MS), routes: [] };
      await context.route("**/api/*", async (route) => {
        const name = new URL(route.request().url()).pathname.split("/").at(-1);
        network.routes.push(name);
        await network.delay(name);
        // The page may have given the request up.
        await (network.fails(name) ? route.abort() : route.continue()).catch(() => {});
      });
      const page = await context.newPage();
      const errors = [];
      page.on("pageerror", (error) => errors.push(error));
      page.setDefaultTimeout(20_000);
      await page.goto(`${url}?${query}`);
      await page.waitForSelector("#board[data-board]");
      await steps(page, network);
      assert.deepEqual(errors, []);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page scrolls sideways");
    });
  }
}

export const visitOnDesktop = (name, query, steps) => visit(name, query, steps, [DESKTOP]);
export const visitOnPhone = (name, query, steps) => visit(name, query, steps, [PHONE]);

export const shows = (page, board) => page.waitForSelector(`#board[data-board="${board}"]`);
export const reads = (page, selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor();
export const settles = (page) => page.waitForSelector("body[aria-busy=false]");
export const boardOf = (page) => page.getAttribute("#board", "data-board");
export const figure = (page, name, text) => reads(page, "#tally dl > div", new RegExp(`^${name}${text}$`));

/** As if pasted with the focus on no field. */
export const paste = (page, text) =>
  page.evaluate((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text", text);
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, text);

export async function press(page, ...moves) {
  for (const move of moves) await page.keyboard.press(`Arrow${move[0].toUpperCase()}${move.slice(1)}`);
}

export const upload = (page, boards) => page.setInputFiles("#replay", { name: "game.txt", mimeType: "text/plain", buffer: Buffer.from(boards.join("\n")) });
