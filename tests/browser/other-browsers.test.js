// What Playwright can't drive: Debian's Firefox, and Chromium with its back/forward cache on.
// FIREFOX names that browser if it is not `firefox-esr` on the PATH.

import { execFileSync } from "node:child_process";
import puppeteer from "puppeteer-core";
import { test as base, expect } from "./harness.js";

const DOCS = { "keys.md": "# Keys\n\nRotate keys monthly.", "logs.md": "# Logs\n\nRotate logs weekly." };

const test = base.extend({
  /** `await open("firefox")` or `open("chrome")` gives a page, whose exceptions fail the test. */
  open: async ({ launchOptions }, use) => {
    const [browsers, errors] = [[], []];
    await use(async (browser) => {
      const firefox = () => process.env.FIREFOX ?? execFileSync("which", ["firefox-esr"], { encoding: "utf8" }).trim();
      const executablePath = browser === "firefox" ? firefox() : launchOptions.executablePath;
      const args = browser === "chrome" && process.getuid?.() === 0 ? ["--no-sandbox"] : [];
      browsers.push(await puppeteer.launch({ browser, executablePath, args }));
      const page = await browsers.at(-1).newPage();
      return page.on("pageerror", (error) => errors.push(error.message));
    });
    await Promise.all(browsers.map((browser) => browser.close()));
    expect(errors).toEqual([]);
  },
});

/** Polls for the texts of the elements that match, inside shadow roots too. */
const texts = (page, selector) =>
  expect.poll(() => page.$$eval(`>>> ${selector}`, (all) => all.map((each) => each.textContent)).catch(() => []));

async function searchAndOpen(page, server) {
  await page.goto(server.url("/"));
  await page.type("input[name=q]", "rotate week");
  await texts(page, ".hits h2").toContain("Logs");
  await page.evaluate(() =>
    addEventListener("pageshow", (event) => Object.assign(window, { cached: event.persisted })),
  );
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await texts(page, "h1").toEqual(["Logs"]);
}

test("in Firefox, the keyboard searches and opens the reader", async ({ open, serve, folder }) => {
  await searchAndOpen(await open("firefox"), await serve(folder(DOCS)));
});

test("in Firefox, the dialog searches from another origin", async ({ open, serve, folder, website }) => {
  const server = await serve(folder(DOCS), "--site", "docs", "--public", "docs");
  const tag = `<script src="${server.url("/widget.js")}" data-site="docs"></script>`;
  const host = await website(() => `<!doctype html><html lang="en"><title>Host</title><body><p>Host</p>${tag}`);
  const page = await open("firefox");
  await page.goto(host.url());
  await page.keyboard.down("Control");
  await page.keyboard.press("k");
  await page.keyboard.up("Control");
  await page.waitForSelector(">>> dialog[open] input");
  await page.keyboard.type("monthly");
  await texts(page, "mark").toEqual(["monthly"]);
  await page.keyboard.press("Enter");
  await texts(page, "h1").toEqual(["Keys"]);
});

test("Back restores the results from the browser's cache, and typing goes on", async ({ open, serve, folder }) => {
  const page = await open("chrome");
  await searchAndOpen(page, await serve(folder(DOCS)));
  await page.goBack();
  expect(await page.evaluate(() => [window.cached, document.querySelector("input").value])).toEqual([
    true,
    "rotate week",
  ]);
  await page.keyboard.type("ly");
  await expect.poll(() => page.url()).toMatch(/q=rotate\+weekly$/);
  await texts(page, ".hits mark").toContain("weekly");
});
