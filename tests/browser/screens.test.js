// Screens that must not mislead: keys during a slow reply, hidden filters, and a server that is down.

import { expect, expectSound, test } from "./harness.js";

const MANUAL = {
  "sql/role.md": "# Roles\n\nCreate a role for each user.",
  "sql/table.md": "# Tables\n\nCreate a table with columns.",
  "api/paths.md": "# Paths\n\nCreate nothing below the root.",
};

const box = (page) => page.getByRole("searchbox", { name: "Search" });
const hit = (page, name) => page.getByRole("article").getByRole("link", { name, exact: true });

test("a space or a slash that is typed on a hit goes on in the box", async ({ page, serve, folder }) => {
  const server = await serve(folder(MANUAL));
  for (const more of [" role", "/table"]) {
    await page.goto(server.url());
    await box(page).pressSequentially("create");
    await page.keyboard.press("ArrowDown");
    await expect(page.getByRole("article").getByRole("link").first()).toBeFocused();
    await page.keyboard.type(more);
    await expect(box(page)).toHaveValue(`create${more}`);
  }
});

test("during a slow reply the page waits visibly, and keys act on the new hits", async ({ page, serve, folder }) => {
  const server = await serve(folder(MANUAL), "--site", "docs");
  await page.goto(server.url("/?q=role"));
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await page.route(/q=columns$/, (route) => released.then(() => route.continue()));
  await box(page).fill("columns");
  await expect(page.locator("#outcome")).toHaveCSS("opacity", "0.4");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  release();
  await expect(page).toHaveURL(/read\/docs\/sql\/table\.md/);
});

test("at a shared address and after Back, arrows and typing work at once", async ({ page, serve, folder }) => {
  const server = await serve(folder(MANUAL), "--site", "docs");
  await page.goto(server.url("/?q=role"));
  await page.keyboard.press("ArrowDown");
  await expect(hit(page, "Roles")).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/role\.md/);
  await page.goBack();
  await page.keyboard.type(" user");
  await expect(page).toHaveURL(server.url("/?q=role+user"));
});

test("text that is being composed is searched for, and its keys are left to it", async ({ page, serve, folder }) => {
  const server = await serve(folder({ "a.md": "# 設定\n\n日本語の設定です。" }));
  await page.goto(server.url());
  await box(page).focus();
  const keyboard = await page.context().newCDPSession(page);
  await keyboard.send("Input.imeSetComposition", { text: "せってい", selectionStart: 4, selectionEnd: 4 });
  await page.keyboard.press("ArrowDown");
  await keyboard.send("Input.insertText", { text: "設定" });
  await expect(hit(page, "設定")).toBeVisible();
  await expect(box(page)).toBeFocused();
});

test("a filter shows beneath an empty box, and Escape takes it off", async ({ page, serve, folder }) => {
  const server = await serve(folder(MANUAL));
  await page.goto(server.url("/?q=create&path=api/"));
  await box(page).fill("");
  await expect(page.getByRole("link", { name: "Only api/" })).toBeVisible();
  await box(page).fill("create");
  await box(page).press("Escape");
  await page.keyboard.type("create");
  await expect(page.getByRole("status")).toHaveText("3 pages");
});

test("every folder can be chosen, and a page past the end says so", async ({ page, serve, folder }) => {
  const pages = [..."abcdefghijkl"].map((name) => [`${name}-part/page.md`, `# Part ${name}\n\nCreate ${name}.`]);
  const server = await serve(folder(Object.fromEntries(pages)));
  await page.setViewportSize({ width: 700, height: 800 });
  await page.goto(server.url("/?q=create&offset=50"));
  await expect(page.getByRole("heading", { name: "The results end before this page" })).toBeVisible();
  await page.getByText("4 more").click();
  const last = page.getByRole("link", { name: /^l-part/ });
  await expect(last).toBeInViewport({ ratio: 1 });
  await expectSound(page);
  await last.click();
  await expect(hit(page, "Part l")).toBeVisible();
});

test("the reader keeps links within the page, and its outline follows", async ({ page, serve, website }) => {
  const parts = Array.from({ length: 55 }, (_, n) => `<h2 id="s${n}">Part ${n}</h2>${`<p>Text ${n}.`.repeat(30)}`);
  const html = `<main><h1>Long</h1><p>See <a href="#s54">the last part</a> for more.</p>${parts.join("")}</main>`;
  const site = await website((path) => (path === "/" ? html : undefined));
  const server = await serve(site.url(), "--site", "docs");
  await page.goto(server.url("/?q=long"));
  await page.getByRole("link", { name: /^Reader view/ }).click();
  await page.getByRole("link", { name: "the last part" }).click();
  await expect(page).toHaveURL(/\/read\/docs\/.*#s54$/);
  await expect(page.getByRole("navigation", { name: "On this page" }).getByText("Part 54")).toBeInViewport();
});

test("code on an Arabic page runs from left to right", async ({ page, serve, folder }) => {
  const server = await serve(folder({ "a.md": "# الإعدادات\n\nاكتب `-x`:\n\n```\nrun(1);\n```\n" }), "--site", "docs");
  await page.goto(server.url("/read/docs/a.md"));
  await expect(page.getByRole("article")).toHaveCSS("direction", "rtl");
  for (const code of ["pre", "p code"]) await expect(page.locator(code)).toHaveCSS("direction", "ltr");
});

test("a visitor is not told to run commands", async ({ page, serve, folder, faults }) => {
  faults.allow(/status of 404/);
  const server = await serve(folder(MANUAL), "--site", "docs", "--public", "docs");
  for (const path of ["/read/docs/gone.md", "/read/other/a.md", "/?q=a&site=other"]) {
    await page.goto(server.url(path));
    await expect(page.getByRole("main")).toContainText(/no (stored page|site)/i);
    await expect(page.getByRole("main")).not.toContainText(/trawline|--/);
  }
});

test("Insights says so when the server is down", async ({ page, serve, folder, faults }) => {
  faults.allow(/ERR_/);
  const server = await serve(folder(MANUAL));
  await page.goto(server.url("/insights?wait"));
  await server.stop();
  await page.getByRole("link", { name: "1 word" }).click();
  await expect(page.getByRole("alert")).toContainText("can’t be reached");
  await expectSound(page);
});

test("Sites says so when the server goes down during a crawl", async ({ page, serve, website, faults }) => {
  faults.allow(/ERR_/);
  const [site, server] = [await website(() => new Promise(() => {})), await serve("--allow-host", "127.0.0.1")];
  await page.request.post(server.url("/api/jobs"), { data: { url: site.url() } });
  await page.goto(server.url("/sites"));
  await server.stop();
  await expect(page.getByRole("alert")).toContainText("can’t be reached");
});

test("the reader shows no section that has only a chance word in common", async ({ page, serve, folder }) => {
  const server = await serve(
    folder({
      "bread.md": "# Sourdough\n\nMix flour and water, keep the starter warm, bake the loaf and cut it with a knife.",
      "rye.md": "# Rye sourdough\n\nRye flour makes a lively starter, and a dense loaf to bake.",
      "logs.md": "# Logs\n\nLong lines are cut, and old files are rotated by the daemon every night.",
    }),
    "--site",
    "docs",
  );
  await page.goto(server.url("/read/docs/bread.md"));
  await expect(page.getByRole("complementary").getByRole("link")).toHaveText([/Rye sourdough/]);
});
