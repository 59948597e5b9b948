// The search dialog, in a page of another origin.

import { gzipSync } from "node:zlib";
import { expect, expectSound, test } from "./harness.js";

const MARKUP = "<img src=x onerror=alert(1)>";
/** Rules that would wreck anything that they reached. */
const LOUD = `html { font-size: 40px } body { margin: 0; letter-spacing: 9px; text-transform: uppercase; font-style: italic }
  body > :not(main) { display: none !important; font-family: serif !important; word-spacing: 30px !important }
  dialog, input, a, strong { visibility: hidden !important } .dark { background: #111; color: oklch(0.95 0 0) }`;

/** Serves three documents, and a page under a strict policy whose script tag has `attributes`. */
async function embed({ page, serve, folder, website }, attributes = "", ...options) {
  let server;
  const host = await website((path) => {
    if (path === "/loud.css") return { headers: { "content-type": "text/css" }, body: LOUD };
    const origin = server.url().slice(0, -1);
    const policy = `default-src 'none'; style-src 'self'; img-src 'self'; script-src ${origin}; connect-src ${origin}; require-trusted-types-for 'script'`;
    const body = `<!doctype html><html lang="en"><title>Host</title><link rel="stylesheet" href="/loud.css">
      <main><h1>Host</h1><button id="own">Find</button></main>
      <script src="${origin}/widget.js" data-site="docs" ${attributes} defer></script>`;
    return { headers: { "content-security-policy": policy }, body };
  });
  const documents = [
    { id: "keys", title: "Keys", text: "🔑 Rotate keys monthly.", url: host.url("/keys") },
    { id: "logs", title: "Logs", text: "Rotate logs weekly, when the disks have room.", url: host.url("/logs") },
    { id: "odd", title: `Odd ${MARKUP}`, text: `Markup stays text: ${MARKUP}`, url: "javascript:alert(1)" },
  ];
  const source = folder({ "all.jsonl": documents.map((each) => JSON.stringify(each)).join("\n") });
  server = await serve(`${source}/all.jsonl`, "--site", "docs", "--public", "docs", ...options);
  await page.goto(host.url());
  return { server, host, dialog: page.getByRole("dialog", { name: "Search" }), box: page.getByRole("combobox") };
}

test("Ctrl-K opens a dialog in which the keyboard searches, chooses and opens", async ({
  page,
  serve,
  folder,
  website,
}) => {
  const { dialog, box, host } = await embed({ page, serve, folder, website });
  await page.keyboard.press("Control+k");
  await expect(box).toBeFocused();
  await page.keyboard.type("rotate");
  await expect(dialog.locator("mark")).toHaveText(["Rotate", "Rotate"]);
  await expect(page.getByRole("link", { name: "All results" })).toHaveAttribute("href", /\/\?site=docs&q=rotate$/);
  await expectSound(page);

  await page.keyboard.press("Escape");
  await expect(dialog).toBeHidden();
  await page.keyboard.press("Meta+k");
  await page.keyboard.press("ArrowDown");
  await expect(page.getByRole("option", { selected: true })).toContainText("Logs");
  await expect(box).toHaveAttribute("aria-activedescendant", "hit-1-0");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(host.url("/logs"));
});

test("the page's styles do not reach it, yet it follows the page's theme", async ({ page, serve, folder, website }) => {
  const { dialog, box } = await embed({ page, serve, folder, website });
  const opener = page.getByRole("button", { name: "Search" });
  await opener.click();
  await box.fill("monthly");
  const heading = dialog.locator("strong");
  await expect(heading).toBeVisible();
  const expected = {
    "font-size": "15px",
    "font-style": "normal",
    "letter-spacing": "normal",
    "text-transform": "none",
    "word-spacing": "0px",
  };
  for (const [name, value] of Object.entries(expected)) await expect(heading).toHaveCSS(name, value);
  await expect(dialog).toHaveCSS("color-scheme", "light");
  await page.getByRole("button", { name: "Close" }).click();
  await expect(opener).toBeFocused();

  await page.evaluate(() => document.body.classList.add("dark"));
  await expect(opener).toHaveCSS("color-scheme", "dark");
  await opener.click();
  await expect(dialog).toHaveCSS("color-scheme", "dark");
  await expectSound(page);
});

test("a hit is text, and leads only to the web or to the reader view", async ({ page, serve, folder, website }) => {
  const { dialog, box, server } = await embed({ page, serve, folder, website }, 'data-trigger="#own"');
  await expect(page.getByRole("button")).toHaveText(["Find"]);
  await page.getByRole("button", { name: "Find" }).click();
  await box.fill("markup");
  await expect(page.getByRole("option")).toContainText(`Odd ${MARKUP}`);
  await expect(dialog.locator("img")).toHaveCount(0);
  await page.getByRole("option").click();
  await expect(page).toHaveURL(server.url("/read/docs/odd"));
  await expect(page.getByRole("heading", { name: `Odd ${MARKUP}` })).toBeVisible();
});

test("on a phone it fills the screen, and says when nothing matches or answers", async ({
  page,
  serve,
  folder,
  website,
  faults,
}) => {
  await page.setViewportSize({ width: 360, height: 740 });
  const { dialog, box } = await embed({ page, serve, folder, website }, 'data-button="inline"');
  await page.getByRole("button", { name: "Search" }).click();
  await expect(dialog).toHaveCSS("width", "360px");
  await box.fill("zeppelin");
  await expect(dialog.getByRole("status")).toHaveText("Nothing matches “zeppelin”.");
  faults.allow(/ERR_FAILED/);
  await page.route(/api\/search/, (route) => route.abort());
  await box.fill("keys");
  await expect(dialog.getByRole("status")).toHaveText("Search can’t be reached just now.");
});

test("it is under 15 kB gzipped", async ({ serve }) => {
  const reply = await fetch((await serve()).url("/widget.js"));
  expect(reply.status).toBe(200);
  expect(gzipSync(await reply.arrayBuffer()).length).toBeLessThan(15_000);
});

test("a server that counts searches is told which hit is opened", async ({ page, serve, folder, website }) => {
  const { server, host } = await embed({ page, serve, folder, website }, "", "--log-searches");
  await page.keyboard.press("Control+k");
  await page.keyboard.type("weekly");
  await page.getByRole("option", { name: /Logs/ }).click();
  const headers = { authorization: `Bearer ${server.token}` };
  const opened = async () => (await (await fetch(server.url("/api/audit/searches"), { headers })).json()).opened;
  await expect.poll(opened, { timeout: 15_000 }).toMatchObject([{ query: "weekly", url: host.url("/logs") }]);
});
