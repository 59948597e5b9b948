import { join } from "node:path";
import { expect, expectSound, test } from "./harness.js";

const MANUAL = {
  "jams.md": "# Printer\n\n## Paper jams\n\nWhen the printer jams, open the tray and pull the paper out.",
  "api.md": "# API\n\n## `clear_queue()`\n\nEmpties the print queue.",
};
const TICKETS = [
  "id,type,text,code",
  "007,question,Ünï 😀 the printer jams paper in the tray <script>alert(1)</script>,clear_queue()",
  "008,idea,Bake sourdough bread with rye flour,",
].join("\n");

/** @param {import("@playwright/test").Page} page */
async function upload(page, name, text) {
  await page.getByLabel("Sheet of posts").setInputFiles({ name, mimeType: "text/csv", buffer: Buffer.from(text) });
  await page.getByRole("button", { name: "Upload" }).click();
}

test("an uploaded post opens its recommendations, and its keyword a search", async ({ page, serve, folder }) => {
  const server = await serve(folder(MANUAL), "--site", "manual");
  await page.goto(server.url("/posts"));
  await expect(page.getByRole("heading", { name: "Upload a sheet" })).toBeVisible();
  await expectSound(page);
  await upload(page, "<b>may.csv", TICKETS);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("<b>may.csv");

  const post = page.getByRole("article", { name: "Post 007" });
  const keyword = post.locator("pre").getByRole("link", { name: "clear_queue" });
  await expect(keyword).toBeVisible();
  await expect(post).toContainText("<script>alert(1)</script>");
  await expect(post.getByRole("link", { name: "Paper jams" })).toBeHidden();
  await page.waitForLoadState();
  await post.getByText("question").click();
  await expect(post.getByRole("link", { name: "Paper jams" })).toHaveAttribute("href", /jams\.md#paper-jams/);
  await expectSound(page);
  await keyword.click();
  await expect(page).toHaveURL(/\?q=clear_queue/);
});

test("gaps lead to their posts, and a download is a sheet that can be read", async ({ page, serve, folder }) => {
  const posts = join(folder({ "may.csv": TICKETS }), "may.csv");
  const server = await serve(folder(MANUAL), "--site", "manual", "--posts", posts);
  await page.goto(server.url("/posts"));
  await page.getByRole("link", { name: "may.csv", exact: true }).click();
  const saving = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download answers" }).click();
  const saved = await saving;
  expect(saved.suggestedFilename()).toBe("may-answers.xlsx");

  await page.getByRole("link", { name: "Gaps", exact: true }).click();
  const example = page.getByRole("link", { name: "Bake sourdough" });
  await expect(example).toBeVisible();
  await expectSound(page);
  await example.click();
  await expect(page.getByRole("article", { name: "Post 008" })).toContainText("Not answered");

  await page.goto(server.url("/posts"));
  await page.getByRole("link", { name: "Remove may.csv" }).click();
  await expect(page.getByRole("heading", { name: "Remove may.csv?" })).toBeVisible();
  await expectSound(page);
  await page.getByRole("button", { name: "Remove the sheet" }).click();
  await expect(page).toHaveURL(server.url("/posts"));
  await expect(page.getByRole("list", { name: "Sheets" })).toHaveCount(0);
  await page.getByLabel("Sheet of posts").setInputFiles(await saved.path());
  await page.getByRole("button", { name: "Upload" }).click();
  await expect(page.getByRole("article", { name: "Post 007" })).toBeVisible();
});

test("an ambiguous sheet asks for its columns", async ({ page, serve, folder }) => {
  const server = await serve(folder(MANUAL), "--site", "manual");
  await page.goto(server.url("/posts"));
  await upload(page, "two.csv", "body,description\nnot this,The printer jams");
  await expect(page.getByRole("row", { name: "description The printer jams" })).toBeVisible();
  await expectSound(page);
  await page.getByLabel("Text", { exact: true }).selectOption("description");
  await page.getByRole("button", { name: "Read the posts" }).click();
  await expect(page.getByRole("article").locator(".said")).toHaveText("The printer jams");

  await page.goBack();
  await expect(page.getByLabel("Text", { exact: true })).toHaveValue("description");
  await page.getByRole("link", { name: "Cancel" }).click();
  await page.getByRole("link", { name: "Change columns" }).click();
  await page.getByLabel("Text", { exact: true }).selectOption("body");
  await page.getByRole("button", { name: "Read the posts" }).click();
  await expect(page.getByRole("article").locator(".said")).toHaveText("not this");
});

test("code in a post's text keeps its indentation", async ({ page, serve, folder }) => {
  const server = await serve(folder(MANUAL), "--site", "manual");
  await page.goto(server.url("/posts"));
  await upload(page, "code.csv", 'text\n"This fails:\nif jammed:\n    clear_queue()"');
  await expect.poll(() => page.locator(".said").innerText()).toContain("\n    clear_queue()");
});

test.describe("without JavaScript", () => {
  test.use({ javaScriptEnabled: false });

  test("a pasted post is answered", async ({ page, serve, folder }) => {
    const server = await serve(folder(MANUAL), "--site", "manual");
    await page.goto(server.url("/posts"));
    await page.getByLabel("Text", { exact: true }).fill("The printer jams.\n```\nclear_queue()\n```");
    await page.getByRole("button", { name: "Find sections" }).click();
    await expect(page.locator("pre").getByRole("link", { name: "clear_queue" })).toBeVisible();
    await expect(page.getByRole("link", { name: "Paper jams" })).toBeVisible();
  });
});
