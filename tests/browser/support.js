import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after } from "node:test";
import { chromium } from "playwright-core";

export const binary = process.env.TB2048 ?? resolve("target/debug/tb2048");
export const folder = mkdtempSync(join(tmpdir(), "tb2048-"));

export const tb2048 = (...words) =>
  JSON.parse(execFileSync(binary, [...words, "--json"], { cwd: folder, encoding: "utf8", stdio: "pipe" }));

/** From the next load on, `window.timesAsked` counts the page's requests to persist its storage. */
export const watchPersistence = (page, isGranted) =>
  page.addInitScript((isGranted) => {
    window.timesAsked = 0;
    navigator.storage.persist = async () => {
      window.timesAsked += 1;
      return isGranted;
    };
  }, isGranted);

/** The first of these programs that is installed. */
export const onPath = (...names) => names.flatMap((name) => process.env.PATH.split(delimiter).map((place) => join(place, name))).find(existsSync);

export const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath("chromium") });

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});
