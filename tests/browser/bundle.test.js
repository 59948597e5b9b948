// A static bundle on a host that runs nothing: its module against the server, and its dialog.

import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, expectSound, test } from "./harness.js";
import { staticHost } from "./static-host.js";

const POLICY =
  "default-src 'none'; img-src 'self'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self'; require-trusted-types-for 'script'";

const html = (language, title, body) =>
  `<!doctype html><html lang="${language}"><head><meta charset="utf-8"><title>${title}</title></head>
  <body><main><h1>${title}</h1>${body}</main></body></html>`;

const PAGES = {
  "index.html": html("en", "Home", '<p>See <a href="guide/keys/">key rotation</a>.'),
  "guide/keys/index.html": html(
    "en",
    "Keys",
    '<p>Sign in first.<h2 id="rotate">Rotating keys</h2><p>Rotate the signing keys monthly, and not the monkeys.',
  ),
  "guide/c# logs.html": html("en", "Logs", "<p>The logs rotate weekly. 🔑 Call os.path.join from the café."),
  "haus.html": html("de", "Häuser", "<p>Die Datenbankreplikation hält jedes Haus aktuell."),
  "cles.html": html("fr", "Clés", "<p>Les clés de chiffrement sont renouvelées chaque année."),
  "sura.html": html("ru", "Ключи", "<p>Ключи шифрования меняются каждый месяц."),
  "tokyo.html": html("ja", "設定", "<p>データベースサーバーの暗号化設定を変更します。東京都庁に連絡。"),
  "thai.html": html("th", "กุญแจ", "<p>เปลี่ยนรหัสผ่านของคุณทุกเดือน"),
};

/** Bundles a site and serves it under a sub-path, with a strict policy. */
const it = test.extend({
  publish: async ({ folder, run, faults: _ }, use) => {
    const hosts = [];
    await use(async (pages = PAGES, { options = [], ...hosting } = {}) => {
      const root = folder(pages);
      const bundle = () => run("bundle", root, "-o", join(root, "trawline"), "--inject", "--site", "docs", ...options);
      await bundle();
      const host = await staticHost(root, {
        base: "/project/",
        headers: { "content-security-policy": POLICY },
        ...hosting,
      });
      hosts.push(host);
      const files = readdirSync(join(root, "trawline")).map((name) => join(root, "trawline", name));
      return { root, host, bundle, files: files.filter((file) => file.endsWith(".bin")) };
    });
    for (const host of hosts) host.close();
  },
});

const search = (page, query, options) =>
  page.evaluate(
    async ([query, options]) => (await import("/project/trawline/search.js")).search(query, options),
    [query, options],
  );
const withoutScores = (results) => JSON.parse(JSON.stringify(results, (name, value) => (name === "score" ? 0 : value)));

async function expectSame(page, server, query, options = {}) {
  const reply = await fetch(server.url(`/api/search?${new URLSearchParams({ q: query, ...options })}`));
  const expected = await reply.json();
  expect(expected.total, query).toBeGreaterThan(0);
  expect(withoutScores(await search(page, query, options)), query).toEqual(withoutScores(expected));
}

async function type(page, query) {
  await page.keyboard.press("Control+k");
  await page.getByRole("combobox").fill(query);
}

for (const ranges of [true, false]) {
  it(`its module answers as the server does, ${ranges ? "with" : "without"} ranges`, async ({
    page,
    publish,
    serve,
    folder,
  }) => {
    const options = [
      "--synonyms",
      join(folder({ "all.txt": "log in, sign in" }), "all.txt"),
      "--boost",
      "guide/c*=0.2",
    ];
    const { root, host } = await publish(PAGES, { ranges, options });
    const server = await serve(root, "--site", "docs", ...options);
    await page.goto(host.url());
    const queries = `rotate keys|rot|rotaet|"signing keys"|log in|os.path.join|CAFE|ｗｅｅｋｌｙ|sig\u00adning|häusern|replikation
      |renouveler les cles|ключей|暗号化|設定を変更|サーバ|รหัสผ่าน|How do I rotate my keys?`;
    for (const query of queries.split(/\s*\|/)) await expectSame(page, server, query);
    // A match across two words is found too, though its highlight may run to the end of the second.
    expect((await search(page, "京都")).hits).toMatchObject([{ id: "tokyo.html" }]);
    await expectSame(page, server, "rotate", { path: "guide/k" });
    await expectSame(page, server, "rotate", { n: 1, offset: 1, order: "rank", all: true });
    await expectSame(page, server, "clés", { language: "fr" });
    await expect(search(page, "keys", { n: 0 })).rejects.toThrow("ask for 1 to 1000");
  });
}

it("it keeps to the version of the page that it is on", async ({ page, publish, serve }) => {
  const version = (name, unit) =>
    ["keys", "logs", "disks"].map((it) => [`${name}/${it}.html`, html("en", it, `<p>Rotate the ${it} every ${unit}.`)]);
  const { root, host } = await publish(Object.fromEntries([...version("1.0", "year"), ...version("2.0", "month")]));
  const server = await serve(root, "--site", "docs");
  await page.goto(host.url("1.0/logs.html"));
  await expectSame(page, server, "keys");
  await expectSame(page, server, "keys", { version: "1.0" });
  await type(page, "keys");
  await expect(page.getByRole("option")).toHaveAttribute("href", host.url("1.0/keys.html"));
});

it("the dialog opens a hit, whose page has the words highlighted", async ({ page, publish }) => {
  const { host } = await publish();
  await page.goto(host.url("guide/c%23%20logs.html"));
  await expect(page.getByRole("button", { name: "Search" })).toBeVisible();
  expect(host.requests.filter(({ path }) => path.includes("trawline/")).length).toBe(1);
  await type(page, "weekly");
  await expect(page.getByRole("option")).toHaveAttribute("href", host.url("guide/c%23%20logs.html"));
  await page.getByRole("combobox").fill("mothly keys");
  await expect(page.getByRole("status")).toHaveText("1 page for “monthly keys”");
  await expectSound(page);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(host.url("guide/keys/#rotate"));
  const highlighted = () => page.evaluate(() => [...(CSS.highlights.get("trawline") ?? [])].map(String));
  await expect.poll(highlighted).toEqual(["Keys", "keys", "keys", "monthly"]);
  await page.keyboard.press("Escape");
  await expect.poll(highlighted).toEqual([]);
});

it("further hits follow as one moves down the list", async ({ page, publish }) => {
  const pages = Array.from({ length: 8 }, (_, at) => [
    `p${at}.html`,
    html("en", `Page ${at}`, `<p>Widget number ${at}.`),
  ]);
  await page.goto((await publish(Object.fromEntries(pages))).host.url("p0.html"));
  await type(page, "widget");
  await expect(page.getByRole("option")).toHaveCount(5);
  for (let step = 0; step < 3; step++) await page.keyboard.press("ArrowDown");
  await expect(page.getByRole("option")).toHaveCount(8);
  await expect(page.getByRole("combobox")).toHaveAttribute("aria-activedescendant", "hit-3-0");
});

it("it takes over a theme's box, and outlives the body in another language", async ({ page, publish }) => {
  const form = '<form class="search" action="search.html"><input name="q" aria-label="Theme"></form>';
  const script = '<script src="theme.js"></script>';
  const { host } = await publish({
    ...PAGES,
    "index.html": html("en", "Home", `<p>Welcome.${form}${script}`),
    "theme.js":
      'for (const type of ["focus", "click"]) document.addEventListener(type, ({ target }) => target.name === "q" && console.error("the theme saw it"), true);',
  });
  await page.goto(host.url());
  await page.getByLabel("Theme").click();
  await expect(page.getByRole("combobox")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("button")).toHaveCount(0);
  await page.getByLabel("Theme").focus();
  await page.keyboard.type("monthly");
  await expect(page.getByRole("combobox")).toHaveValue("monthly");
  await expect(page.getByRole("option")).toContainText("Rotating keys");

  await page.evaluate(() => {
    history.pushState(null, "", "de/tief/seite.html");
    document.documentElement.lang = "de-AT";
    document.body.replaceWith(document.createElement("body"));
  });
  await page.getByRole("button", { name: "Suchen" }).click();
  await page.keyboard.type("haus");
  await expect(page.getByRole("status")).toHaveText("1 Seite");
  await expect(page.getByRole("option")).toHaveAttribute("href", host.url("haus.html"));
});

it("it says when it waits, and tries again when the network fails", async ({ page, publish, faults }) => {
  faults.allow(/ERR_FAILED/);
  await page.goto((await publish()).host.url());
  const held = {};
  held.promise = new Promise((resolve) => Object.assign(held, { resolve }));
  await page.route(/\.bin$/, (route) => held.promise.then(() => route.abort()));
  await type(page, "monthly");
  await expect(page.getByRole("status")).toHaveText("Searching…");
  held.resolve();
  await expect(page.getByRole("status")).toHaveText("Search can’t be reached just now.");
  await expectSound(page);
  await page.unroute(/\.bin$/);
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(page.getByRole("option")).toContainText("Rotating keys");
});

it("a missing or damaged file gives a message, and the next bundle mends it", async ({ page, publish, faults }) => {
  faults.allow(/status of 404/);
  const { host, files, bundle, root } = await publish();
  const damages = [
    () =>
      files.map((file) =>
        writeFileSync(
          file,
          readFileSync(file).map((byte, at) => (at % 50 === 20 ? ~byte : byte)),
        ),
      ),
    () => files.map((file) => writeFileSync(file, "<!doctype html><title>A host's page for any address</title>")),
    () => files.map((file) => rmSync(file)),
    () => rmSync(join(root, "trawline/search.js")),
  ];
  for (const damage of damages) {
    damage();
    await page.goto(host.url());
    await type(page, "monthly");
    await expect(page.getByRole("status")).toHaveText("A file of this site’s search is missing or damaged.");
    await bundle();
    await page.getByRole("button", { name: "Try again" }).click();
    await expect(page.getByRole("option")).toContainText("Rotating keys");
  }
});

it("a visitor with an old manifest gets the new bundle", async ({ page, publish, faults }) => {
  faults.allow(/status of 404/);
  const { host, root, bundle, files } = await publish();
  await page.goto(host.url());
  await page.evaluate(async () => void (await (await import("/project/trawline/search.js")).prepare()));
  writeFileSync(join(root, "new.html"), html("en", "New", "<p>A walrus has moved in."));
  await bundle();
  expect(files.every(existsSync)).toBe(false);
  expect((await search(page, "walrus")).hits.map(({ id }) => id)).toEqual(["new.html"]);
});

it("a policy that forbids WebAssembly is named", async ({ page, publish, faults }) => {
  faults.allow(/WebAssembly/);
  await page.goto((await publish(PAGES, { headers: { "content-security-policy": "default-src 'self'" } })).host.url());
  await type(page, "keys");
  await expect(page.getByRole("status")).toContainText("wasm-unsafe-eval");
});
