// Screenshots of a page in the original game's design, read back by the binary.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { browser, folder, tb2048 } from "./support.js";

const BACKGROUNDS = "cdc1b4 eee4da ede0c8 f2b179 f59563 f67c5f f65e3b edcf72 edcc61 edc850 edc53f edc22e".split(" ");

function cell(digit, theme) {
  const exponent = parseInt(digit, 36);
  const glow = exponent > 6 && exponent < 12 && !theme.isDark ? (exponent - 4) * 0.0794 : 0;
  const background = theme.isDark ? `hsl(${47 * exponent},${exponent ? 60 : 0}%,30%)` : `#${BACKGROUNDS[exponent] ?? "3c3a32"}`;
  const number = theme.hidesNumbers || !exponent ? "" : 2 ** exponent;
  return `<div style="display:grid;place-items:center;border-radius:3px;background:${background};
    color:${exponent < 3 && !theme.isDark ? "#776e65" : "#f9f6f2"};font:bold ${exponent < 7 ? 55 : exponent < 14 ? 32 : 25}px sans-serif;
    box-shadow:0 0 30px 10px rgba(243,215,116,${glow})">${number}</div>`;
}

async function shoot(board, zoom, name, theme = {}) {
  const page = await browser.newPage({ deviceScaleFactor: zoom, viewport: { width: 900, height: 800 } });
  const grid = `<div style="display:grid;grid-template:repeat(4,1fr)/repeat(4,1fr);gap:15px;padding:15px;width:470px;
    height:470px;border-radius:6px;position:relative;background:${theme.isDark ? "#111" : "#bbada0"}">
    ${[...board].map((digit) => cell(digit, theme)).join("")}${theme.cover ?? ""}</div>`;
  await page.setContent(`<body style="margin:30px 170px;background:#faf8ef;color:#776e65;font-family:sans-serif">
    <div style="float:right;margin-right:60px;padding:15px 25px;background:#bbada0;color:white">SCORE<br>1234</div>
    <h1 style="font-size:80px;margin:0 0 40px">2048</h1>${board ? grid : ""}<p>How to play</p>`);
  await page.screenshot({ path: join(folder, name) });
  await page.close();
  return name;
}

test("a board is read at any zoom, as PNG or JPEG", async () => {
  for (const zoom of [0.33, 0.5, 0.67, 1, 1.25, 2, 3]) {
    for (const [board, name] of [["0123456789ab0010", "a.png"], ["ba98789ab7a91020", "b.png"], ["0123456789ab0010", "c.jpg"]]) {
      assert.equal(tb2048("rank", await shoot(board, zoom, name)).board, board, `${name} at ${zoom}`);
    }
  }
});

test("digits are read, in any theme", async () => {
  for (const theme of [{}, { isDark: true }]) {
    for (const name of ["a.png", "b.jpg"]) {
      assert.equal(tb2048("rank", await shoot("123456789abcdefg", 1, name, theme)).board, "123456789abcdefg");
    }
  }
});

test("a finished game is read through its veil, and a covered one is refused", async () => {
  const veil = `<div style="position:absolute;inset:0;display:grid;place-items:center;background:#eee4da80;font:bold 60px sans-serif">Game over!</div>`;
  assert.equal(tb2048("rank", await shoot("123456789ab12345", 1, "over.png", { cover: veil })).board, "123456789ab12345");
  const dialog = `<div style="position:absolute;inset:420px -20px -20px;background:white"></div>`;
  const name = await shoot("123456789ab12345", 1, "covered.png", { cover: dialog });
  assert.throws(() => tb2048("rank", name), /picture shows no/);
});

test("tiles above 2048 with no digits are named, and taken from --big", async () => {
  const name = await shoot("e00d000000010000", 1, "big.png", { hidesNumbers: true });
  assert.throws(() => tb2048("rank", name), /row 1, column 1; row 1, column 4/);
  assert.equal(tb2048("rank", "--file", name, "--big", "16384,8192").board, "e00d000000010000");
});

test("a picture with no board says so", async () => {
  const name = await shoot("", 1, "none.png");
  assert.throws(() => tb2048("rank", name), /shows no board/);
  writeFileSync(join(folder, "broken.png"), Buffer.from("\x89PNG\r\n", "latin1"));
  assert.throws(() => tb2048("rank", "broken.png"), /no PNG or JPEG that can be read/);
});
