// The Posts and Insights screens on a cluster, and with a model. `.ci/services` sets the variables.

import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "./harness.js";

const { TRAWLINE_TEST_POSTGRES: postgres, TRAWLINE_TEST_OPENSEARCH: opensearch } = process.env;
const MANUAL = {
  "index.md": "# Manual\n\nThe print queue serves the [printer](jams.md) and its [bills](billing.md).",
  "jams.md": "# Printer\n\n## Paper jams\n\nWhen the printer jams, open the tray and pull the paper out.",
  "billing.md": "# Billing\n\n## Refunds\n\nWe refund a payment within thirty days. [Home](index.md)",
};
const TICKETS = "id,text\n1,The printer jams paper in the tray\n2,Bake sourdough bread\n3,Can I get my money back";

async function useScreens({ page, serve, folder }, options, isReady = async () => true) {
  const posts = join(folder({ "may.csv": TICKETS }), "may.csv");
  const server = await serve(folder(MANUAL), "--site", "manual", "--posts", posts, ...options);
  await expect.poll(() => isReady(server)).toBe(true);

  await page.goto(server.url("/insights"));
  await expect(page.getByRole("group", { name: "Word cloud" }).getByRole("link", { name: "tray" })).toBeVisible();
  await expect(page.locator("[data-pending]")).toHaveCount(0);
  await page.goto(server.url("/insights?site=manual&page=jams.md"));
  await expect(page.getByRole("main")).toContainText("Manual");

  await page.goto(server.url("/posts"));
  await page.getByRole("link", { name: "may.csv", exact: true }).click();
  const answers = (id) => page.getByRole("article", { name: `Post ${id}` }).locator("a[href^='/read/']");
  await expect(answers(1).first()).toHaveAttribute("href", /jams\.md/);
  const sheet = page.url();
  await page.getByRole("link", { name: "Gaps", exact: true }).click();
  await expect(page.getByRole("main")).toContainText("sourdough");
  await page.goto(sheet);
  return answers;
}

test.skip(!postgres || !opensearch, "needs TRAWLINE_TEST_POSTGRES and TRAWLINE_TEST_OPENSEARCH, and the model hub");

test("Posts and Insights work on PostgreSQL and OpenSearch", async ({ page, serve, folder }) => {
  const name = `t${randomBytes(8).toString("hex")}`;
  const cluster = ["--store", `${postgres}?schema=${name}`, "--index", `${opensearch}/${name}`];
  await useScreens({ page, serve, folder }, cluster);
});

test("with --semantic, a post finds a section that has none of its words", async ({ page, serve, folder }) => {
  const question = "/api/search?q=where+is+my+money";
  const isEmbedded = async (server) => (await (await fetch(server.url(question))).json()).semantic;
  const answers = await useScreens({ page, serve, folder }, ["--semantic"], isEmbedded);
  await expect(answers(3).first()).toHaveAttribute("href", /billing\.md/);
});
