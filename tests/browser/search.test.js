import { expect, expectSound, test } from "./harness.js";

test("a search finds its page", async ({ page, serve, folder }) => {
  const server = await serve(folder({ "a.md": "# Keys" }), "--site", "docs");
  await page.goto(server.url("/?q=keys"));
  await expect(page.getByRole("link", { name: "Keys" })).toBeVisible();
  await expectSound(page);
});
