// A site's options in the app, and what the Sites screens say of a site.

import { expect, expectSound, test } from "./harness.js";

const LINKS = {
  "/docs/": ["a", "b", "old/c"],
  "/docs/a": [],
  "/docs/b": ["deep"],
  "/docs/old/c": [],
  "/docs/deep": [],
};

/** A site below /docs/. */
function manual(path) {
  const links = LINKS[path]?.map((to) => `<a href="/docs/${to}">${to}</a>`);
  return links && `<h1>Page ${path}</h1><p>All about ${path}.</p>${links.join(" ")}`;
}

const pages = (page) => page.locator("dl.figures div", { hasText: /^Pages/ }).locator("dd");

test("options for a stored address apply, and can be seen and changed", async ({ page, serve, website }) => {
  const site = await website(manual);
  const server = await serve(site.url("/docs/"), "--site", "docs", "--max-depth", "5");
  await page.goto(server.url("/sites"));
  await page.getByLabel("Address of a site").fill(site.url("/docs/"));
  await page.getByText("Options").click();
  await page.getByLabel("Paths to leave out").fill(site.url("/docs/old/"));
  await page.getByRole("button", { name: "Crawl", exact: true }).click();
  await expect(page.getByRole("article", { name: "docs" })).toContainText("4 pages");

  await page.getByRole("link", { name: "Details" }).click();
  await expect(page.getByLabel("Paths to leave out")).toHaveValue("old/");
  await expect(page.getByRole("row", { name: "max depth 5" })).toBeVisible();
  await expectSound(page);
  await page.getByLabel("Paths to leave out").fill("");
  await page.getByRole("button", { name: "Save and crawl" }).click();
  await expect(pages(page)).toHaveText("5");
});

test("a page is explained without its scheme, and behind the page limit", async ({ page, serve, website }) => {
  const site = await website(manual);
  const server = await serve(site.url("/docs/"), "--site", "docs", "--max-pages", "1");
  const answers = { "/docs/": "Search finds it", "/docs/deep": "--max-pages" };
  for (const [path, answer] of Object.entries(answers)) {
    await page.goto(server.url("/sites/docs"));
    await page.getByLabel("URL or path").fill(site.url(path).replace("http://", ""));
    await page.getByRole("button", { name: "Explain" }).click();
    await expect(page.locator("#explain .notice")).toContainText(answer);
    await expect(page.locator("#explain .notice")).not.toContainText("never linked");
  }
});

test("a double click queues one crawl, and a removal says what it waits for", async ({
  page,
  serve,
  folder,
  website,
}) => {
  const slow = await website(() => new Promise(() => {}));
  const server = await serve(folder({ "a.md": "# A\n\nText." }), "--site", "docs", "--allow-host", "127.0.0.1");
  await page.goto(server.url("/sites"));
  await page.getByLabel("Address of a site").fill(slow.url());
  await page.getByRole("button", { name: "Crawl", exact: true }).dblclick();
  await expect(page.getByRole("button", { name: "Stop" })).toBeVisible();
  const jobs = await (await page.request.get(server.url("/api/jobs"))).json();
  expect(jobs.filter(({ source }) => source === slow.url())).toHaveLength(1);

  await page.goto(server.url("/sites/docs/remove"));
  await page.getByRole("button", { name: "Remove the site" }).click();
  await expect(page.getByRole("article", { name: "docs" })).toContainText(/when the job of .*127\.0\.0\.1/);
});

test("a public site is marked, and its tag works though its name has a comma", async ({
  page,
  serve,
  folder,
  website,
}) => {
  const name = "Acme, Inc.";
  const server = await serve(folder({ "a.md": "# Keys\n\nRotate them." }), "--site", name, "--public", name);
  await page.goto(server.url(`/login/token?token=${server.token}&next=/sites`));
  await expect(page.getByRole("article", { name })).toContainText("Public");
  await page.getByRole("link", { name: "Details" }).click();
  const tag = await page.locator(".snippet code").first().textContent();
  const host = await website((path) => (path === "/" ? `<title>Host</title>${tag}` : undefined));
  await page.goto(host.url());
  await page.getByRole("button", { name: "Search" }).click();
  await page.keyboard.type("rotate");
  await expect(page.getByRole("option")).toContainText("Keys");
});

test("Insights gives scores as the command does, and PageRank within the site", async ({
  page,
  run,
  serve,
  folder,
}) => {
  await run("crawl", folder({ "b.md": "# Other\n\nText.", "c.md": "# More\n\nText." }), "--site", "other");
  const text = "# Lobster pots\n\nLobster pots need bait. Mend lobster pots in winter.";
  const server = await serve(folder({ "a.md": text }), "--site", "docs");
  await page.goto(server.url("/insights?site=docs&wait"));
  await expect(page.locator("#phrases tbody tr").first().locator("td").last()).toHaveText("100");
  await expect(page.locator("#links tbody tr")).toContainText("100.0%");
});

test("when every page gives 500, the notice begins with that", async ({ page, serve, website }) => {
  let isDown = false;
  const site = await website((path) => (isDown && path.startsWith("/docs/") ? { status: 500 } : manual(path)));
  const server = await serve(site.url("/docs/"), "--site", "docs");
  isDown = true;
  await page.goto(server.url("/sites"));
  await page.getByRole("button", { name: "Recrawl" }).click();
  await expect(page.getByRole("alert").locator("p").first()).toContainText("Pages failed: answered with an error");
});
