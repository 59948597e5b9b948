// A hit opens at its passage, however far that is below the nearest id.

import { expect, test } from "./harness.js";

const filler = (name) =>
  Array.from({ length: 150 }, (_, at) => `<p>Paragraph ${at} of the ${name} says little of note.</p>`).join("");
const MANUAL = `<!doctype html><html lang="en"><title>Kettles</title><main><h1 id="top">Kettles</h1>
  <h2 id="care">Care</h2>${filler("care")}
  <p>Remove <b>limescale</b>, a well-known nuisance, with 2<sup>3</sup> spoons of vinegar.</p>${filler("rest")}
  <dl><dt>whistle_volume</dt><dd>In decibels.</dd></dl>${filler("end")}</main>`;

for (const [query, passage] of [
  ["limescale", "a well-known nuisance"],
  ["whistle_volume", "whistle_volume"],
]) {
  test(`the hit for ${query} opens there, on the site and in the reader`, async ({
    page,
    run,
    serve,
    folder,
    website,
  }) => {
    const site = await website((path) => (path === "/" ? MANUAL : undefined));
    await run("crawl", site.url(), "--site", "web");
    const server = await serve(folder({ "manual.html": MANUAL }), "--site", "files");
    for (const [name, address] of [
      ["web", site.url()],
      ["files", "/read/files/manual.html"],
    ]) {
      await page.goto(server.url(`/?q=${query}&site=${name}`));
      await page.locator(`a[href^="${address}"]`).first().click();
      await expect(page).toHaveTitle(/^Kettles/);
      await expect(page.getByRole("main").getByText(passage).and(page.locator(":not(nav *)"))).toBeInViewport();
    }
  });
}
