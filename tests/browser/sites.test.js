// The start page and the Sites screens.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, expectSound, test } from "./harness.js";

const html = (title, ...links) =>
  `<title>${title}</title><main><h1>${title}</h1><p>All about ${title}.</p>${links.map((to) => `<a href="${to}">more</a>`).join(" ")}</main>`;

/** A site of two pages, whose second is not served until `release` is called. */
async function slowSite(website) {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const pages = { "/": () => html("Harbours", "/nets"), "/nets": () => released.then(() => html("Nets")) };
  return { ...(await website((path) => pages[path]?.())), release };
}

const address = (page) => page.getByLabel("Address of a site");
const button = (page, name) => page.getByRole("button", { name, exact: true });

async function crawl(page, typed) {
  await address(page).fill(typed);
  await button(page, "Crawl").click();
}

test("one address, however typed, leads through live progress to search", async ({ page, serve, website }) => {
  const [site, server] = [await slowSite(website), await serve("--allow-host", "127.0.0.1")];
  await page.goto(server.url());
  await expect(address(page)).toBeFocused();
  await expectSound(page);
  await crawl(page, `  ${site.url().replace("http://", "")} `);
  await expect(page.getByText("1 page read")).toBeVisible();
  await expectSound(page);

  site.release();
  await page.getByRole("searchbox").fill("harbours");
  await expect(page.getByRole("link", { name: "Harbours", exact: true })).toHaveAttribute("href", site.url());
  await page.getByRole("link", { name: "Reader view of Harbours" }).click();
  await expect(page.getByRole("link", { name: "Original page" })).toHaveAttribute("href", site.url());
});

test("an address that is refused stays in the field, with the cause and the remedy", async ({
  page,
  serve,
  website,
  faults,
}) => {
  faults.allow(/status of 40[03]/);
  const [site, server] = [await website(() => html("Private")), await serve()];
  await page.goto(server.url());
  await crawl(page, site.url());
  await expect(page.getByRole("alert")).toContainText("--allow-host 127.0.0.1");
  await expect(address(page)).toHaveValue(site.url());
  await expectSound(page);
  await crawl(page, "./docs");
  await expect(page.getByRole("alert")).toContainText("only on the command line");
});

test("a crawl that fails says why, and one that is stopped carries on", async ({ page, serve, website }) => {
  const [empty, site] = [await website(() => undefined), await slowSite(website)];
  const server = await serve("--allow-host", "127.0.0.1");
  await page.goto(server.url());
  await crawl(page, empty.url());
  await expect(page.getByRole("alert")).toContainText(/not found|404/);

  await page.goto(server.url("/sites"));
  await page.getByText("Options").click();
  await page.getByLabel("Name").fill("boats");
  await crawl(page, site.url());
  const card = page.getByRole("article", { name: "boats" });
  await expect(card.getByText("1 page read")).toBeVisible();
  await button(card, "Stop").click();
  await expect(card.getByRole("status")).toHaveText("Stopped");
  await expectSound(page);
  site.release();
  await button(card, "Carry on").click();
  await expect(card.getByRole("status")).toHaveText("Ready");
  await expect(card).toContainText("2 pages");
});

test("a site's screen says what was left out and why, and explains any URL", async ({ page, serve, website }) => {
  const banned = Array.from({ length: 101 }, (_, number) => `/private/${number}`);
  const pages = {
    "/": html("Harbours", "/gone", ...banned),
    "/robots.txt": { headers: { "content-type": "text/plain" }, body: "User-agent: *\nDisallow: /private/" },
  };
  const site = await website((path) => pages[path]);
  const server = await serve(site.url(), "--site", "boats");
  await page.goto(server.url("/sites"));
  await page.getByRole("link", { name: "Details" }).click();
  await expect(page.getByText(`<script src="${server.url("/widget.js")}" data-site="boats" defer>`)).toBeVisible();

  await page.getByLabel("URL or path").fill("/gone");
  await button(page, "Explain").click();
  await expect(page.getByRole("heading", { name: "Search does not find it" })).toBeVisible();
  const gone = page.getByRole("group").filter({ hasText: "not found" });
  await gone.locator("summary").click();
  await expect(gone.getByRole("link", { name: site.url("/gone") })).toBeVisible();
  await expect(gone).toContainText(`Linked from ${site.url()}`);
  await page.getByText("banned by robots.txt").click();
  await expect(page.getByText("allow the user agent Trawline")).toBeVisible();
  await expectSound(page);

  await page.getByRole("link", { name: "All 101 URLs" }).click();
  await expect(page.getByRole("listitem")).toHaveCount(100);
  await page.getByRole("link", { name: "Next" }).click();
  await expect(page.getByRole("listitem")).toHaveCount(1);
  await expectSound(page);
});

test("a recrawl that would lose most of a site is held back until the loss is accepted", async ({
  page,
  serve,
  folder,
}) => {
  const names = [..."abcdefgh"].map((letter) => `${letter}.md`);
  const source = folder(Object.fromEntries(names.map((name) => [name, `# Page ${name}\n\nThe text of ${name}.`])));
  const server = await serve(source, "--site", "docs");
  for (const name of names.slice(1)) rmSync(join(source, name));
  await page.goto(server.url("/sites/docs"));
  await button(page, "Recrawl").click();
  await expect(page.getByRole("alert")).toContainText("It would lose 7 of 8 pages");
  await expect(page.getByRole("definition").first()).toHaveText("8");
  await expectSound(page);
  await button(page, "Recrawl and accept the loss").click();
  await expect(page.getByText("0 added, 0 changed and 7 removed")).toBeVisible();
  await expect(page.getByRole("definition").first()).toHaveText("1");
});

test("a site's tag is copied with a click, and a slash leads on to search", async ({
  page,
  context,
  serve,
  folder,
}) => {
  const server = await serve(folder({ "a.md": "# Keys" }), "--site", 'my "docs"/2');
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto(server.url("/sites"));
  await page.getByRole("link", { name: "Details" }).click();
  await button(page, "Copy").first().click();
  await expect(button(page, "Copied")).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toContain('data-site="my &#34;docs&#34;/2"');
  await page.keyboard.type("/keys\n");
  await page.getByRole("link", { name: "Keys", exact: true }).click();
  await expect(page.getByRole("heading", { level: 1, name: "Keys" })).toBeVisible();
});

test("a site is removed only once that is confirmed", async ({ page, serve, folder }) => {
  const server = await serve(folder({ "a.md": "# Keys" }), "--site", "docs");
  await page.goto(server.url("/sites/docs"));
  await page.getByRole("link", { name: "Remove" }).click();
  await page.getByRole("link", { name: "Keep it" }).click();
  await page.getByRole("link", { name: "Remove" }).click();
  await expect(page.getByRole("heading", { name: "Remove docs?" })).toBeVisible();
  await expectSound(page);
  await button(page, "Remove the site").click();
  await expect(page.getByRole("heading", { name: "No sites yet" })).toBeVisible();
});

test.describe("without JavaScript", () => {
  test.use({ javaScriptEnabled: false });

  test("the first crawl still leads to search", async ({ page, serve, website }) => {
    const [site, server] = [await slowSite(website), await serve("--allow-host", "127.0.0.1")];
    await page.goto(server.url());
    await crawl(page, site.url());
    await expect(page.getByText("1 page read")).toBeVisible();
    site.release();
    await expect(page.getByRole("link", { name: "2 pages" })).toBeVisible();
  });
});
