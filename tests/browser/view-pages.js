// Prints what Chromium shows of some pages of a built site, as one line of JSON for each.
// Usage: node view-pages.js FOLDER MAIN_SELECTOR PAGE...
// biome-ignore-all lint/performance/useDomNodeTextContent: the text is wanted as it is laid out

import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "@playwright/test";

const ORIGIN = "http://site.test";
/** What generators show amid the content and is no part of it: buttons, line numbers and links to the source. */
const CONTROLS = "button:not(:has(div, span)), .lineno, .linenos, .line-numbers-wrapper, span.lang, a.src";

/**
 * Runs in the page.
 * @param {[string, string]} selectors Those of the main content, and of the controls.
 */
function view([selector, controls]) {
  for (const control of document.querySelectorAll(controls)) control.textContent = "";
  for (const fold of document.querySelectorAll("details")) {
    fold.removeAttribute("name");
    fold.open = true;
  }
  // Text that only screen readers get is laid out in a box of one pixel.
  for (const element of document.body.querySelectorAll("span, a, h1, h2, div")) {
    const { width, height } = element.getBoundingClientRect();
    if (width === 1 && height === 1) element.textContent = "";
  }
  /** @param {Element} element */
  const isShown = (element) =>
    element.checkVisibility({ visibilityProperty: true }) ||
    (getComputedStyle(element).display === "contents" && isShown(element.parentElement));

  // The letters that are shown, and how many of them come before each element that a fragment can name.
  const letters = [];
  const [ids, names] = [new Map(), new Map()];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  for (let node = walker.currentNode; node; node = walker.nextNode()) {
    if (node instanceof Element) {
      const place = node.checkVisibility() || isShown(node) ? letters.length : null;
      const name = node.localName === "a" && node.getAttribute("name");
      if (node.id && !ids.has(node.id)) ids.set(node.id, place);
      if (name && !names.has(name)) names.set(name, place);
    } else if (isShown(node.parentElement)) {
      for (const letter of node.textContent.toLowerCase().match(/[\p{Alphabetic}\p{N}]/gu) ?? []) letters.push(letter);
    }
  }
  const main = [...document.querySelectorAll(selector)].filter((it) => !it.parentElement?.closest(selector));
  /** @param {string} inner */
  const textsOf = (inner) =>
    main.flatMap((it) => [...it.querySelectorAll(inner)].filter(isShown)).map((it) => it.innerText);
  return {
    letters: letters.join(""),
    targets: Object.fromEntries([...names, ...ids]),
    main: main.map((it) => it.innerText).join("\n"),
    headings: textsOf("h1, h2, h3, h4, h5, h6"),
    code: textsOf("pre"),
  };
}

const [folder, selector, ...pages] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
const tab = await browser.newPage({ viewport: { width: 1400, height: 900 } });
await tab.route("**/*", (route) => {
  const url = new URL(route.request().url());
  const path = join(folder, decodeURIComponent(url.pathname));
  const file = [path, `${path}.html`, join(path, "index.html")].find((it) => existsSync(it) && statSync(it).isFile());
  const isNeeded = ["document", "stylesheet", "script"].includes(route.request().resourceType());
  return url.origin === ORIGIN && file && isNeeded ? route.fulfill({ path: file }) : route.abort();
});
for (const page of pages) {
  // A generator's script may take `a/index.html` for an unknown page.
  const path = page.replace(/(^|\/)index\.html$/, "$1").split("/");
  try {
    const response = await tab.goto(`${ORIGIN}/${path.map(encodeURIComponent).join("/")}`);
    if (/<meta[^>]*http-equiv="?refresh/i.test(await response.text())) continue;
    console.log(JSON.stringify({ page, ...(await tab.evaluate(view, [selector, CONTROLS])) }));
  } catch (error) {
    console.error(`${page} can't be viewed, as when it redirects: ${error}`);
  }
}
await browser.close();
