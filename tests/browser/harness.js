// What every browser test stands on: a real server, and a page that may do nothing wrong.
//
//   test("a search finds its page", async ({ page, serve, folder }) => {
//     const server = await serve(folder({ "a.md": "# Keys" }), "--site", "docs");
//     await page.goto(server.url("/?q=keys"));
//     await expect(page.getByRole("link", { name: "Keys" })).toBeVisible();
//     await expectSound(page);
//   });
//
// Read a page only through `await expect(…)`, which waits for it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { test as base, expect } from "@playwright/test";
import axe from "axe-core";

export { expect };

export const BINARY = process.env.TRAWLINE ?? fileURLToPath(new URL("../../target/debug/trawline", import.meta.url));
const PHONE = { width: 360, height: 740 };

export const test = base.extend({
  /** `folder({ "path": "text" })` writes those files to a new folder, and gives its path. */
  folder: async ({ playwright: _ }, use) => {
    const root = mkdtempSync(join(tmpdir(), "trawline-"));
    await use((files = {}) => {
      const folder = mkdtempSync(join(root, "folder-"));
      for (const [path, text] of Object.entries(files)) {
        mkdirSync(dirname(join(folder, path)), { recursive: true });
        writeFileSync(join(folder, path), text);
      }
      return folder;
    });
    rmSync(root, { recursive: true, force: true });
  },

  /** `trawline(...args)` starts the binary on this test's data folder. It ends with the test. */
  trawline: async ({ folder }, use) => {
    const [data, running] = [folder(), []];
    await use((...args) => {
      const child = spawn(BINARY, ["--data", data, "--json", ...args], { stdio: ["ignore", "pipe", "pipe"] });
      const errors = [];
      child.stderr.on("data", (text) => errors.push(text));
      const ended = once(child, "close").then(([status]) => ({ status, stderr: errors.join("") }));
      running.push({ child, ended });
      return { stdout: child.stdout, ended, stop: () => child.kill("SIGKILL") && ended };
    });
    for (const { child } of running) child.kill("SIGKILL");
    await Promise.all(running.map(({ ended }) => ended));
  },

  /** `await run(...args)` runs a command, which must succeed. */
  run: async ({ trawline }, use) => {
    await use(async (...args) => {
      const { stdout, ended } = trawline(...args);
      stdout.resume();
      const { status, stderr } = await ended;
      expect(status, stderr).toBe(0);
    });
  },

  /**
   * `await serve(...args)` runs `trawline serve`, and gives `{ url(path), token, stop() }` once it is
   * ready. The browser is signed in as the operator, unless `args` has `--token` or `--public`.
   */
  serve: async ({ trawline, context }, use) => {
    await use(async (...args) => {
      const { stdout, ended, stop } = trawline("serve", ...args, "--listen", "127.0.0.1:0");
      for await (const line of createInterface(stdout)) {
        const { url, token_file: file } = JSON.parse(line);
        if (!url) continue;
        setImmediate(() => stdout.resume());
        const token = file ? readFileSync(file, "utf8").trim() : undefined;
        if (token && !args.includes("--public")) {
          await context.request.get(`${url}login/token?token=${token}`, { maxRedirects: 0 });
        }
        return { url: (path = "/") => new URL(path, url).href, token, stop };
      }
      throw new Error(`the server ended: ${(await ended).stderr}`);
    });
  },

  /**
   * `await website(answer)` serves another origin on loopback, and gives `{ url(path) }`.
   * `answer(path)` gives HTML, `{ status, headers, body }` or nothing for a 404, and may be async.
   */
  website: async ({ playwright: _ }, use) => {
    const servers = [];
    await use(async (answer) => {
      const server = createServer(async (request, response) => {
        const reply = (await answer(request.url)) ?? { status: request.url === "/favicon.ico" ? 204 : 404 };
        const { status = 200, headers, body } = typeof reply === "string" ? { body: reply } : reply;
        response.writeHead(status, { "content-type": "text/html; charset=utf-8", ...headers }).end(body);
      });
      servers.push(server);
      await once(server.listen(0, "127.0.0.1"), "listening");
      return { url: (path = "/") => `http://127.0.0.1:${server.address().port}${path}` };
    });
    for (const server of servers) server.close().closeAllConnections();
  },

  /**
   * Fails the test on any console error (which a breach of the content security policy is too),
   * exception or outside request. `faults.allow(/status of 404/)` lets an expected one pass.
   */
  faults: [
    // Naming the servers makes them outlive the page, which would report their end as an error.
    async ({ context, trawline: _server, website: _other }, use) => {
      const [faults, allowed] = [[], []];
      context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
      context.on("weberror", (error) => faults.push(error.error().message));
      await context.route(
        (url) => url.hostname !== "127.0.0.1",
        (route) => {
          faults.push(`an outside request: ${route.request().url()}`);
          return route.abort();
        },
      );
      await use({ allow: (pattern) => allowed.push(pattern) });
      await Promise.all(context.pages().map((page) => page.close()));
      expect(faults.filter((fault) => !allowed.some((pattern) => pattern.test(fault)))).toEqual([]);
    },
    { auto: true },
  ],
});

/**
 * Checks the page as it stands: axe-core finds nothing serious in light on a desktop or in dark on a
 * phone, where it does not scroll sideways. First wait for something on it. Needs JavaScript.
 * @param {import("@playwright/test").Page} page
 */
export async function expectSound(page) {
  await page.waitForLoadState();
  await page.evaluate(axe.source);
  const desktop = page.viewportSize();
  expect(await violations(page), "in light, on a desktop").toEqual([]);

  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize(PHONE);
  const overflow = () => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  await expect.poll(overflow, { message: "sideways scroll on a phone" }).toBeLessThanOrEqual(0);
  expect(await violations(page), "in dark, on a phone").toEqual([]);

  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize(desktop);
}

function violations(page) {
  return page.evaluate(async () => {
    // Colours are judged once they have stopped changing.
    const finite = document.getAnimations().filter((each) => each.effect.getComputedTiming().endTime < Infinity);
    await Promise.allSettled(finite.map((each) => each.finished));
    // To preload, axe would fetch the style sheets itself, which a page's policy may forbid.
    const { violations } = await window.axe.run({ preload: false, resultTypes: ["violations"] });
    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`));
  });
}
