// The search page and the reader view.

import { expect, expectSound, test } from "./harness.js";

const FILLER = "Nothing in this paragraph matters.\n\n".repeat(30);
const MANUAL = {
  "guide/keys.md": `# Keys\n\n## Storage\n\n${FILLER}## Rotation\n\nRotate keys monthly.\n\n\`\`\`\n${"wide ".repeat(60)}\n\`\`\`\n\n${FILLER}`,
  "guide/logs.md": "# Logs\n\n## Archiving\n\nRotate logs weekly, and archive them with their keys.",
  "api/client.md": "# Client\n\n## Retries\n\nRotate through the servers. `<img src=x onerror=alert(1)>` is text.",
};

const box = (page) => page.getByRole("searchbox", { name: "Search" });
const link = (page, name) => page.getByRole("link", { name, exact: true });

test("results appear as one types, at an address that can be shared, and Back undoes a search", async ({
  page,
  serve,
  folder,
}) => {
  const server = await serve(folder(MANUAL), "--site", "docs");
  await page.goto(server.url());
  await expect(page.getByRole("link", { name: "docs 3 pages" })).toBeVisible();
  await expectSound(page);

  await box(page).pressSequentially("rotate");
  await expect(page).toHaveTitle("rotate · Trawline");
  await expect(page.getByRole("status")).toHaveText("3 pages");
  await expect(page.getByText("<img src=x onerror=alert(1)>")).toBeVisible();
  await expectSound(page);
  await box(page).press("Enter");
  await box(page).pressSequentially(" logs");
  await expect(page).toHaveURL(server.url("/?q=rotate+logs"));
  await expect(page.getByRole("article")).toHaveCount(1);

  await page.goBack();
  await expect(box(page)).toHaveValue("rotate");
  await expect(page.getByRole("article")).toHaveCount(3);
  await page.goBack();
  await expect(page.getByRole("link", { name: "docs 3 pages" })).toBeVisible();
});

test("a request that is overtaken is given up, and a lost server is told of", async ({
  page,
  serve,
  folder,
  faults,
}) => {
  const server = await serve(folder(MANUAL));
  await page.goto(server.url());
  await page.route(/q=logs$/, () => {});
  const [asked, givenUp] = [page.waitForRequest(/q=logs$/), page.waitForEvent("requestfailed")];
  await box(page).fill("logs");
  await asked;
  await box(page).fill("retries");
  await expect(link(page, "Retries")).toBeVisible();
  expect((await givenUp).url()).toMatch(/q=logs$/);

  faults.allow(/ERR_FAILED/);
  await page.route(/q=keys$/, (route) => route.abort());
  await box(page).fill("keys");
  await expect(page.getByRole("status")).toContainText("can’t be reached");
});

test("the keyboard alone searches, chooses, types on, clears and opens", async ({ page, serve, folder }) => {
  const server = await serve(folder(MANUAL), "--site", "docs");
  await page.goto(server.url("/?q=rotate"));
  const hits = page.getByRole("article").getByRole("link");
  await page.keyboard.press("/");
  await expect(box(page)).toBeFocused();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  await expect(hits.nth(1)).toBeFocused();
  await page.keyboard.press("ArrowUp");
  await expect(hits.first()).toBeFocused();
  await page.keyboard.press("s");
  await expect(page).toHaveTitle("rotates · Trawline");

  await page.keyboard.press("Escape");
  await expect(page).toHaveURL(server.url());
  await page.keyboard.type("weekly");
  await expect(page).toHaveTitle("weekly · Trawline");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(server.url("/read/docs/guide/logs.md#archiving"));
});

test("a filter stays while one types, and partial matches and no matches say so", async ({ page, serve, folder }) => {
  const server = await serve(folder(MANUAL));
  await page.goto(server.url("/?q=rotate"));
  await page.getByRole("link", { name: /^guide\/? 2$/ }).click();
  await page.waitForURL(/path=guide/);
  await box(page).fill("monthly weekly");
  await expect(page.getByText("Partial match")).toHaveCount(2);
  await expectSound(page);
  await box(page).fill("servers");
  await expect(page.getByRole("heading", { name: "Nothing matches “servers”" })).toBeVisible();
  await link(page, "Search without filters").click();
  await expect(link(page, "Retries")).toBeVisible();
});

test("the reader view has an outline, related sections and the way to the page's insights", async ({
  page,
  serve,
  folder,
}) => {
  const spare = "# Spare keys\n\nKeep spare keys in storage, and rotate them monthly. Their rotation matters.";
  const server = await serve(folder({ ...MANUAL, "guide/spare.md": spare }), "--site", "docs");
  await page.goto(server.url("/read/docs/guide/keys.md"));
  const insights = link(page, "Insights for this page");
  await expect(insights).toHaveAttribute("href", "/insights?site=docs&page=guide%2Fkeys.md");
  await expectSound(page);
  const line = page.getByRole("navigation", { name: "On this page" }).getByRole("link", { name: "Rotation" });
  await line.click();
  await expect(page.getByRole("heading", { name: "Rotation" })).toBeInViewport();
  await expect(line).toHaveAttribute("aria-current", "location");
  await page
    .getByRole("complementary")
    .getByRole("link", { name: /^Spare keys/ })
    .click();
  await expect(page).toHaveURL(/read\/docs\/guide\/spare\.md/);
});

test("an address that has nothing is a page that leads on", async ({ page, serve, folder, faults }) => {
  faults.allow(/status of 404/);
  const server = await serve(folder(MANUAL), "--site", "docs");
  for (const path of ["/read/docs/gone.md", "/nowhere"]) {
    await page.goto(server.url(path));
    await expect(page.getByRole("heading", { name: "Nothing is here" })).toBeVisible();
    await expect(link(page, "Sites")).toBeVisible();
  }
  await expectSound(page);
});

test.describe("without JavaScript", () => {
  test.use({ javaScriptEnabled: false });

  test("a slip is corrected, and its hit leads to the section in the reader view", async ({ page, serve, folder }) => {
    const server = await serve(folder(MANUAL), "--site", "docs");
    await page.goto(server.url());
    await box(page).fill("montlhy");
    await box(page).press("Enter");
    await expect(page.getByText("1 page for monthly")).toBeVisible();
    await link(page, "Rotation").click();
    await expect(page).toHaveURL(server.url("/read/docs/guide/keys.md#rotation"));
    await expect(page.getByRole("heading", { name: "Rotation" })).toBeInViewport();
  });

  test("completions and further pages of results are links", async ({ page, serve, folder }) => {
    const server = await serve(folder(MANUAL));
    await page.goto(server.url("/?q=rota&n=2"));
    await page.getByRole("navigation", { name: "Completions" }).getByRole("link", { name: "rotate" }).click();
    await expect(box(page)).toHaveValue("rotate");
    await link(page, "Next").click();
    await expect(page.getByText("3–3 of 3")).toBeVisible();
    await link(page, "Previous").click();
    await expect(page.getByRole("article")).toHaveCount(2);
  });
});
