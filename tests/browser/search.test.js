// The search page in a real Chromium, serving this project's own manual.
// TRAWLINE names the binary, and CHROMIUM the browser if it is not `chromium` on the PATH.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";

const data = mkdtempSync(join(tmpdir(), "trawline-"));
let server, browser, address;

before(async () => {
  const args = ["--data", data, "--json", "serve", "docs", "--site", "docs", "--listen", "127.0.0.1:0"];
  server = spawn(process.env.TRAWLINE ?? "target/debug/trawline", args, { stdio: ["ignore", "pipe", "inherit"] });
  for await (const line of createInterface(server.stdout)) {
    address = JSON.parse(line).url;
    if (address) break;
  }
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath });
});

after(async () => {
  await browser?.close();
  server?.kill();
  rmSync(data, { recursive: true, force: true });
});

async function visit(t, path, options = {}) {
  const page = await browser.newPage(options);
  const errors = [];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
  t.after(() => assert.deepEqual(errors, []));
  await page.goto(new URL(path, address).href);
  return page;
}

test("without JavaScript, a search leads to its section in the reader view", async (t) => {
  const page = await visit(t, "/", { javaScriptEnabled: false });
  await page.getByRole("combobox").fill("loss gaurd");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { level: 1, name: /for loss guard/ }).waitFor();
  await page.locator("article h2 a").first().click();
  await page.waitForURL(/recrawling\.md#the-loss-guard$/);
  const heading = await page.getByRole("heading", { name: "The loss guard" }).boundingBox();
  assert.ok(heading.y >= 0 && heading.y < 200, `the section is at ${heading.y}`);
});

test("a slash moves to the box, which suggests completions", async (t) => {
  const page = await visit(t, "/?q=crawl");
  await page.keyboard.type("/synony");
  await page.locator("datalist option[value=synonyms]").waitFor({ state: "attached" });
});

test("on a phone, no page scrolls sideways", async (t) => {
  for (const path of ["/", "/?q=sitemap", "/read/docs/crawling.md"]) {
    const page = await visit(t, path, { viewport: { width: 360, height: 700 } });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, path);
  }
});
