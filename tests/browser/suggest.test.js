// Suggestions under a support form, in a page of another origin.

import { expect, expectSound, test } from "./harness.js";

test("a form suggests what answers a question, and is silent when nothing does", async ({
  page,
  serve,
  folder,
  website,
}) => {
  let server;
  const host = await website(() => {
    const origin = server.url().slice(0, -1);
    const policy = `default-src 'none'; img-src 'self'; script-src ${origin}; connect-src ${origin}; require-trusted-types-for 'script'`;
    const body = `<!doctype html><html lang="en"><title>Contact</title><main><h1>Contact</h1><form>
      <p><label>Subject <input name="subject"></label></p>
      <p><label>Message <textarea name="message"></textarea></label></p></form></main>
      <script src="${origin}/suggest.js" data-site="docs" defer></script>`;
    return { headers: { "content-security-policy": policy }, body };
  });
  const documents = [
    { id: "domain", title: "Connecting a domain", text: "Connect your domain in Settings <img src=x>." },
    { id: "refund", title: "Refunds", text: "Open Payments and refund the order." },
    { id: "mail", title: "Deleting mail", text: "Select the message and delete it." },
  ];
  const lines = documents.map((each) => JSON.stringify({ ...each, url: host.url(`/${each.id}`) }));
  server = await serve(`${folder({ "all.jsonl": lines.join("\n") })}/all.jsonl`, "--site", "docs", "--public", "docs");
  await page.goto(host.url());

  await page.getByLabel("Message").fill("Hi,\n\nHow do I connect my domain?\n\nRegards,\nFirstname");
  const suggestion = page.getByRole("link", { name: "Connecting a domain" });
  await expect(suggestion).toHaveAttribute("href", host.url("/domain"));
  await expect(suggestion).toHaveAttribute("target", "_blank");
  await expect(page.getByRole("listitem").first()).toContainText("<img src=x>");
  await expectSound(page);

  await page.getByLabel("Message").fill("Can I host a podcast, and be paid in Bitcoin?");
  await expect(page.getByRole("link")).toHaveCount(0);

  await page.getByLabel("Message").fill("");
  await page.getByLabel("Subject").fill("Refund an order");
  await expect(page.getByRole("link", { name: "Refunds" })).toBeVisible();
});
