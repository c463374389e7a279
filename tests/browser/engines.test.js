// The main paths of the static site, which has all the page's code, in Firefox and in WebKit.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { host } from "./host.js";
import { folder, onPath, tb2048 } from "./support.js";

tb2048("solve", "2x3");
tb2048("site", "2x3.tb", "-o", "site");

const pause = () => new Promise((resolve) => setTimeout(resolve, 100));

async function until(what, isSo) {
  for (const end = Date.now() + 90_000; !(await isSo().catch(() => false)); await pause()) assert.ok(Date.now() < end, `${what} never came`);
}

/** Playwright needs its own build of Firefox, and Puppeteer drives any. */
async function openFirefox(t) {
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX ?? onPath("firefox-esr", "firefox") });
  t.after(() => browser.close());
  const page = await browser.newPage();
  return { go: (url) => page.goto(url), click: (selector) => page.locator(selector).click(), run: (code) => page.evaluate(code) };
}

/** WebKitGTK has only a classic WebDriver, and needs a display. */
async function openWebKit(t) {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const driver = spawn("xvfb-run", ["-a", "WebKitWebDriver", `--port=${port}`], { detached: true, stdio: "ignore" });
  t.after(() => process.kill(-driver.pid));
  const send = async (path, body) => {
    const response = await fetch(`http://127.0.0.1:${port}/${path}`, { method: body ? "POST" : "GET", body: JSON.stringify(body) });
    const { value } = await response.json();
    assert.ok(response.ok, value?.message);
    return value;
  };
  await until("the driver", async () => (await send("status")).ready);
  const { sessionId } = await send("session", { capabilities: {} });
  const inSession = (path, body) => send(`session/${sessionId}/${path}`, body);
  const click = async (selector) => inSession(`element/${Object.values(await inSession("element", { using: "css selector", value: selector }))[0]}/click`, {});
  return { go: (url) => inSession("url", { url }), click, run: (code) => inSession("execute/sync", { script: `return ${code}`, args: [] }) };
}

for (const [name, open] of Object.entries({ Firefox: openFirefox, WebKit: openWebKit })) {
  test(`${name} plays, tests, drills, searches, proves, reviews and solves`, async (t) => {
    const server = await host(join(folder, "site"));
    t.after(server.close);
    const { go, click, run } = await open(t);
    const reads = (selector, text) => until(`${text} in ${selector}`, async () => (await run(`document.querySelector("${selector}").innerText`)).includes(text));
    const paste = (text) => run(`document.body.dispatchEvent(Object.assign(new Event("paste", {bubbles: true}), {clipboardData: {files: [], getData: () => ${JSON.stringify(text)}}}))`);

    await go(server.url);
    await reads("#moves", "≈");
    await click(".move.best");
    await reads("#feedback", "seems best");
    await paste("4x4-1_00k00Q00S02O00O");
    await reads("#review", "Only estimated");

    await go(`${server.url}?view=play&database=2x3.tb&board=446217&test=true`);
    await reads("#value-kind", "Exact");
    await click("[data-move=left]");
    await reads("#feedback", "left cost 1.376");
    await click("nav [data-view=notebook]");
    await reads("#entries", "Due now");
    await run("history.back()");
    await reads("#feedback", "left cost 1.376");
    await run(`document.getElementById("drill-sum").value = 40`);
    await click("#drill button");
    await reads("#hint", "Try it");

    await click("nav [data-view=understand]");
    await reads("#reachability", "reachable");
    await reads("#analysis", "Greatest score");
    await click("nav [data-view=browse]");
    await reads("#search-card", "Search");
    await click("#search-card summary");
    await click("#search-go");
    await reads("#found", "Gap");
    await click("#solve-2x3");
    await reads("#notice", "solved here is open");
  });
}
