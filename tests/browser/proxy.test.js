// The server as docs/server.md deploys it: behind nginx, which ends TLS.

import { execFileSync, spawn } from "node:child_process";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { test as base, expect } from "./harness.js";

const TOKEN = "a-token-that-is-long-enough-to-sign-cookies";
const KEYS = { "keys.md": "# Keys\n\nRotate keys monthly." };

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

const test = base.extend({
  /** `await nginx(origin)` puts nginx with the manual's settings before a server, and gives `{ url(path), ca }`. */
  nginx: async ({ folder, request }, use) => {
    const running = [];
    await use(async (origin) => {
      const [home, port] = [folder(), await freePort()];
      const openssl = (words) => execFileSync("openssl", words.split(" "), { cwd: home, stdio: "ignore" });
      const issue = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
      openssl(`${issue} -subj /CN=Authority -keyout ca.key -out ca.pem`);
      const extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
      openssl(`${issue} -subj /CN=Site -CA ca.pem -CAkey ca.key ${extensions} -keyout site.key -out site.pem`);

      const manual = readFileSync(new URL("../../docs/server.md", import.meta.url), "utf8");
      const location = manual.match(/```nginx\n([^`]+)```/)[1].replace("http://127.0.0.1:7878", origin.slice(0, -1));
      const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
      writeFileSync(
        join(home, "nginx.conf"),
        `daemon off; master_process off; pid pid; events {}
         http { access_log off; ${paths.join(" ")}
           server { listen 127.0.0.1:${port} ssl; ssl_certificate site.pem; ssl_certificate_key site.key; ${location} } }`,
      );
      running.push(spawn("nginx", ["-p", home, "-c", "nginx.conf", "-e", "stderr"], { stdio: "inherit" }));
      const url = (path = "/") => `https://127.0.0.1:${port}${path}`;
      await expect(() => request.get(url("/api/health"))).toPass();
      return { url, ca: join(home, "ca.pem") };
    });
    for (const child of running) child.kill();
  },
});

test.use({ ignoreHTTPSErrors: true });

test("behind TLS the cookie is secure, forms work, and the tag has the outer address", async ({
  page,
  serve,
  folder,
  nginx,
}) => {
  const options = ["--site", "docs", "--public", "docs", "--token", TOKEN, "--trusted-proxy", "127.0.0.1"];
  const outer = await nginx((await serve(folder(KEYS), ...options)).url());
  await page.goto(outer.url("/sites/docs"));
  await page.getByLabel("Token").fill(TOKEN);
  await page.getByRole("button", { name: "Sign in" }).click();
  await expect(page.getByRole("main")).toContainText(`src="${outer.url("/widget.js")}"`);
  expect(await page.context().cookies()).toMatchObject([{ secure: true, httpOnly: true, sameSite: "Lax" }]);
  await page.goto(outer.url("/sites"));
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page.getByRole("link", { name: "Sign in" })).toBeVisible();
});

test("a trusted proxy's visitors have a rate each, which none can dodge with a header", async ({
  serve,
  folder,
  nginx,
}) => {
  const options = ["--site", "docs", "--public", "docs", "--trusted-proxy", "127.0.0.1", "--rate-limit", "1"];
  const outer = await nginx((await serve(folder(KEYS), ...options)).url());
  const curl = ["--silent", "--output", "/dev/null", "--write-out", "%{http_code}", "--cacert", outer.ca];
  const status = (from, claimed) => {
    const visitor = ["--interface", from, "--header", `X-Forwarded-For: ${claimed}`];
    return execFileSync("curl", [...curl, ...visitor, outer.url("/api/search?q=keys")], { encoding: "utf8" });
  };
  let tries = 0;
  await expect.poll(() => status("127.0.0.2", `198.51.100.${tries++ % 250}`), { intervals: [0] }).toBe("429");
  expect(status("127.0.0.3", "127.0.0.2")).toBe("200");
});

test("a site is crawled over https once its authority is named", async ({ website, nginx, trawline, run }) => {
  const pages = { "/": '<title>Home</title><a href="/keys">Keys</a>', "/keys": "<h1>Keys</h1><p>Rotate monthly." };
  const outer = await nginx((await website((path) => pages[path])).url());
  const refused = await trawline("crawl", outer.url()).ended;
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining("--ca-cert") });

  await run("crawl", outer.url(), "--ca-cert", outer.ca);
  const { hits } = JSON.parse((await trawline("search", "monthly").stdout.toArray()).join(""));
  expect(hits[0].url).toContain(outer.url("/keys"));
});

test("a session ends after a week", async ({ page, context, serve, folder }) => {
  const server = await serve(folder(KEYS), "--token", TOKEN);
  await page.goto(server.url(`/login/token?token=${TOKEN}`));
  const [cookie] = await context.cookies();
  const [expiry, id] = cookie.value.split(".");
  expect((expiry - Date.now() / 1000) / 86_400).toBeCloseTo(7, 1);

  // The cookie that this session would have if it had begun so much earlier.
  const visitAfter = async (days) => {
    const until = expiry - days * 86_400;
    const signature = createHmac("sha256", TOKEN).update(`trawline session ${id} until ${until}`).digest("hex");
    await context.addCookies([{ ...cookie, value: `${until}.${id}.${signature}` }]);
    await page.goto(server.url("/sites"));
    return page.getByRole("heading", { level: 1 });
  };
  await expect(await visitAfter(6)).toHaveText("Sites");
  await expect(await visitAfter(7)).toHaveText("Sign in");
});
