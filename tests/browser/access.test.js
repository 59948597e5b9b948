// What a visitor of a public server sees, and how the operator signs in.

import { expect, expectSound, test } from "./harness.js";

const TOKEN = "a-token-that-is-long-enough";

async function publicServer({ run, serve, folder }) {
  await run("crawl", folder({ "plan.md": "# Secret plan\n\nRotate keys on rotisseries." }), "--site", "secret");
  const docs = folder({ "keys.md": "# Keys\n\nRotate keys monthly.", "logs.md": "# Logs\n\nRotate logs and keys." });
  return serve(docs, "--site", "docs", "--public", "docs", "--token", TOKEN);
}

test("a visitor sees the public site, and no sign of another", async ({ page, run, serve, folder }) => {
  const server = await publicServer({ run, serve, folder });
  const seen = { "/": "docs 2 pages", "/?q=rot": "Rotate keys monthly", "/read/docs/keys.md": "Related sections" };
  for (const [path, text] of Object.entries(seen)) {
    await page.goto(server.url(path));
    await expect(page.getByRole("main")).toContainText(text);
    await expect(page.locator("body")).not.toContainText(/secret|rotisseries|Sites|Insights/i);
  }
  expect(await (await fetch(server.url("/suggest?q=rot"))).json()).toEqual(["rot", ["rotate"]]);
});

test("the operator signs in, arrives where they were going, and signs out", async ({ page, run, serve, folder }) => {
  const server = await publicServer({ run, serve, folder });
  await page.goto(server.url("/sites"));
  const signIn = async (token) => {
    await page.getByLabel("Token").fill(token);
    await page.getByRole("button", { name: "Sign in" }).click();
  };
  await signIn("mistyped");
  await expect(page.getByRole("alert")).toContainText("That is not the token");
  await expectSound(page);
  await signIn(TOKEN);
  await expect(page.getByRole("article", { name: "secret" })).toBeVisible();
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page).toHaveURL(server.url());
  await expect(page.getByRole("link", { name: "Sites" })).toHaveCount(0);
  await page.goBack();
  await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
});

test("on loopback, search needs no token and the printed address signs in", async ({ page, serve, folder }) => {
  const server = await serve(folder({ "keys.md": "# Keys\n\nRotate keys monthly." }), "--site", "docs");
  await page.context().clearCookies();
  await page.goto(server.url("/?q=keys"));
  await expect(page.getByRole("main")).toContainText("Rotate keys monthly");
  await page.getByRole("link", { name: "Sites" }).click();
  await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
  await page.goto(server.url(`/login/token?token=${server.token}`));
  await expect(page).toHaveURL(server.url());
  await page.getByRole("link", { name: "Sites" }).click();
  await expect(page.getByRole("article", { name: "docs" })).toBeVisible();
});

test("a form that is sent after the session has ended leads to sign-in and back", async ({ page, serve, folder }) => {
  const server = await serve(folder({ "keys.md": "# Keys\n\nRotate keys monthly." }), "--site", "docs");
  await page.goto(server.url("/sites/docs"));
  await page.request.post(server.url("/logout"));
  await page.getByRole("button", { name: "Recrawl" }).click();
  await page.getByLabel("Token").fill(server.token);
  await page.getByRole("button", { name: "Sign in" }).click();
  await expect(page).toHaveURL(server.url("/sites/docs"));
});
