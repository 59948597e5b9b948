import { readFileSync } from "node:fs";
import { expect, expectSound, test } from "./harness.js";

const link = (address, text = "this") => `<p>See <a href="${address}">${text}</a>.</p>`;

/** Eight pages that share one broken link, and a start page with thirty more. */
function faultySite() {
  const names = Array.from({ length: 8 }, (_, at) => `page-${at}.html`);
  const gone = link("gone.html", "&lt;img src=x onerror=alert(1)&gt;");
  const lost = Array.from({ length: 30 }, (_, at) => `lost-${at + 10}-${"long".repeat(30)}.html`);
  return {
    ...Object.fromEntries(names.map((name) => [name, `<h1>About ${name}</h1>${gone}`])),
    "index.html": [...names, ...lost].map((address) => link(address)).join(""),
    "alone.html": "<h1>Alone</h1><p>Nothing links here.</p>",
  };
}

test("faults are listed by kind, with the pages that hold them", async ({ page, serve, folder }) => {
  const server = await serve(folder(faultySite()), "--site", "docs & more");
  await page.goto(server.url("/audit"));
  const first = page.getByRole("listitem").first();
  await expect(first.getByRole("heading")).toHaveText("gone.html");
  await expect(first).toContainText("<img src=x onerror=alert(1)>");
  await expect(first.getByRole("link")).toHaveCount(3);
  await first.getByText("5 more").click();
  await expect(first.getByRole("link")).toHaveCount(8);
  await expectSound(page);

  await page.getByRole("link", { name: "Next" }).click();
  await expect(page.getByText("26–31 of 31")).toBeVisible();
  await page.getByRole("link", { name: "Orphans 1" }).click();
  await page.getByRole("link", { name: "alone.html" }).click();
  await expect(page.getByText("Nothing links here.")).toBeVisible();
});

test("the download has a row for each page to mend", async ({ page, serve, folder }) => {
  await page.goto((await serve(folder(faultySite()))).url("/audit"));
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download CSV" }).click();
  const rows = readFileSync(await (await download).path(), "utf8");
  expect(rows.match(/^broken_link,gone\.html,/gm)).toHaveLength(8);
});

test("a sound site says so", async ({ page, serve, folder }) => {
  const server = await serve(folder({ "index.md": "# Keys" }));
  await page.goto(server.url("/audit"));
  await expect(page.getByRole("heading", { name: "No faults found" })).toBeVisible();
  await expectSound(page);
});

test("searches are counted once, and can be read and cleared", async ({ page, serve, folder }) => {
  const server = await serve(
    folder({ "index.md": "# Keys\n\nSee [more](b.md).", "b.md": "# Spares\n\nFor lost keys." }),
    "--log-searches",
  );
  await page.goto(server.url("/"));
  await page.getByRole("searchbox").fill("keys");
  await expect(page.getByRole("link", { name: "Keys", exact: true })).toBeVisible();
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "Keys", exact: true }).click();
  await page.waitForURL(/read/);
  await page.goBack();
  await page.getByRole("link", { name: "PageRank" }).click();
  await expect(page).toHaveURL(/order=rank$/);
  for (let number = 0; number < 60; number++) await fetch(server.url(`/api/search?q=zebra+${number + 100}`));
  const log = async () => (await page.request.get(server.url("/api/audit/searches"))).json();
  await expect.poll(async () => (await log()).fruitless, { timeout: 15_000 }).toHaveLength(60);
  expect((await log()).days[0]).toMatchObject({ searches: 61, fruitless: 60, opened: 1 });

  await page.goto(server.url("/audit"));
  await page.getByRole("link", { name: "Searches" }).click();
  await expectSound(page);
  await page.getByRole("link", { name: "Found nothing 60" }).click();
  await page.getByRole("link", { name: "Next" }).click();
  await expect(page.getByRole("cell", { name: "zebra 159" })).toBeVisible();
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download CSV" }).click();
  expect(readFileSync(await (await download).path(), "utf8").match(/^zebra/gm)).toHaveLength(60);
  await page.getByText("Clear the log").click();
  await expectSound(page);
  await page.getByRole("button", { name: "Forget them all" }).click();
  await expect(page.getByText("None so far.")).toBeVisible();
});

test("with nothing stored, the screen says how to begin", async ({ page, serve }) => {
  await page.goto((await serve()).url("/audit"));
  await expect(page.getByRole("link", { name: "Add a site" })).toBeVisible();
  await expectSound(page);
});
