import { readFileSync } from "node:fs";
import { expect, expectSound, test } from "./harness.js";

const GARDEN = {
  "index.md": "# Garden\n\nThe compost heap feeds [roses](roses.md) and [soil](soil.md).",
  "roses.md": "# Roses\n\nThe pruning shears cut thorns. Dig the [soil](soil.md) first.",
  "soil.md": "# Soil `<img src=x>`\n\nA compost heap warms. Turn the compost heap. [Home](index.md)",
};

test("a word of the cloud leads to its search, by keyboard too", async ({ page, serve, folder }) => {
  const server = await serve(folder(GARDEN), "--site", "garden");
  await page.goto(server.url("/insights"));
  const word = page.getByRole("group", { name: "Word cloud" }).getByRole("link", { name: "thorns" });
  await expect(word).toBeVisible();
  await expect(page.locator("[data-pending]")).toHaveCount(0);
  await expectSound(page);
  await word.focus();
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/site=garden&q=thorns/);
});

test("topic, order and download follow the controls in place", async ({ page, serve, folder }) => {
  const server = await serve(folder(GARDEN), "--site", "garden");
  await page.goto(server.url("/insights?wait"));
  const [cloud, phrases] = [page.locator("#cloud"), page.getByRole("table", { name: "Phrases" })];
  await phrases.getByRole("link", { name: "Density" }).click();
  await expect(phrases.locator("[aria-sort=descending]")).toHaveText("Density");
  await expect(phrases.getByRole("rowheader").first()).toHaveText("compost heap");
  await expect(phrases.getByRole("link", { name: "Density" })).toBeFocused();

  await page.getByLabel("Topic", { exact: true }).fill("thorns");
  await page.keyboard.press("Enter");
  await expect(cloud.getByRole("link", { name: /compost/ })).toHaveCount(0);
  await expect(cloud.getByRole("link", { name: "thorns" })).toBeVisible();
  await expect(page).toHaveURL(/sort=density.*topic=thorns/);

  await expect(page.getByRole("link", { name: "Download PNG" })).toHaveAttribute("href", /topic=thorns/);
  const saved = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download PNG" }).click();
  expect((await saved).suggestedFilename()).toBe("garden-cloud.png");
  expect(readFileSync(await (await saved).path()).toString("latin1", 1, 4)).toBe("PNG");
});

test("a page is found as it is typed, and leads on to its neighbours", async ({ page, serve, folder }) => {
  const server = await serve(folder(GARDEN), "--site", "garden");
  await page.goto(server.url("/insights"));
  await page.getByLabel("Find a page").fill("shears");
  await page.locator("#found").getByRole("link", { name: "Roses" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Roses");
  const picture = page.getByRole("group", { name: "Picture of the links" });
  await expect(picture.getByRole("link")).toHaveCount(2);
  await expectSound(page);
  await picture.getByRole("link", { name: "Soil" }).locator(".place").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Soil <img src=x>");
});

test("no two labels of the picture meet, however long", async ({ page, serve, folder }) => {
  const pages = Array.from({ length: 20 }, (_, n) => [
    `${n}.md`,
    `# ${n} ${"Wide title ".repeat(9)}\n\n[Next](${(n + 1) % 20}.md) and [first](0.md), of part ${n}.`,
  ]);
  const server = await serve(folder(Object.fromEntries(pages)), "--site", "long");
  await page.goto(server.url("/insights?wait"));
  await expect(page.locator(".node")).toHaveCount(16);
  const meetings = await page.locator(".node").evaluateAll((nodes) => {
    const boxes = nodes.map((node) => node.getBoundingClientRect());
    const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    return boxes.filter((box) => boxes.some((other) => meet(box, other))).length;
  });
  expect(meetings).toBe(0);
});

test.describe("without JavaScript", () => {
  test.use({ javaScriptEnabled: false });

  test("a pending cloud fills in, and the table sorts", async ({ page, serve, folder }) => {
    const server = await serve(folder(GARDEN), "--site", "garden");
    // No cloud of a topic is worked out before it is asked for.
    await page.goto(server.url("/insights?topic=thorns"), { waitUntil: "commit" });
    await expect(page.locator("#cloud").getByRole("link", { name: "thorns" })).toBeVisible();
    await page.getByRole("link", { name: "Count" }).click();
    await expect(page.locator("[aria-sort=descending]")).toHaveText("Count");
  });
});
