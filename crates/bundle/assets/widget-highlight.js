// Highlights the words that matched, on the page that a hit opens. The browser paints ranges of
// text, so the page's elements stay as its own scripts expect them.

import { settings } from "./widget-parts.js";

const STORAGE_KEY = "trawline-highlight";
const MAX_RANGES = 2000;
/** A letter of a script that is written with spaces, which would make a match part of another word. */
const SPACED_LETTER =
  "[[\\p{L}\\p{N}]--[\\p{scx=Han}\\p{scx=Kana}\\p{scx=Hira}\\p{sc=Hang}\\p{sc=Thai}\\p{sc=Laoo}\\p{sc=Khmr}\\p{sc=Mymr}]]";

/** @type {{ page: string, words: string[] } | undefined} */
let wanted;
/** @type {Range[]} */
let ranges = [];
const highlightStyle = new CSSStyleSheet();
highlightStyle.replaceSync("::highlight(trawline) { background: var(--trawline-highlight, #ffe27a); color: #000 }");

/**
 * What the addresses of one page have in common, whichever a host redirects to.
 * @param {{ origin: string, pathname: string }} address
 */
function pageOf({ origin, pathname }) {
  return origin + pathname.replace(/(\/index)?(\.html)?\/?$/, "");
}

/**
 * Has `words` highlighted on the page at `url`, which is about to be opened.
 * @param {URL} url
 * @param {string[]} words
 */
export function highlightOn(url, words) {
  if (settings.highlight === "off" || url.origin !== location.origin) return;
  [wanted, ranges] = [{ page: pageOf(url), words }, []];
  if (wanted.page === pageOf(location)) paintHighlights();
  try {
    if (url.pathname !== location.pathname) sessionStorage.setItem(STORAGE_KEY, JSON.stringify(wanted));
  } catch {
    // The visitor has turned storage off.
  }
}

/** Takes over what the last page asked for. */
export function resumeHighlights() {
  try {
    wanted = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "null") ?? undefined;
    sessionStorage.removeItem(STORAGE_KEY);
  } catch {
    // As above.
  }
}

export function clearHighlights() {
  wanted = undefined;
  CSS.highlights?.delete("trawline");
}

/** Finds the words, unless their ranges still stand. A page may replace its text at any time. */
export function paintHighlights() {
  if (!wanted?.words.length || !CSS.highlights || wanted.page !== pageOf(location)) return;
  if (ranges.length > 0 && ranges.every((range) => !range.collapsed)) return;
  const words = wanted.words.toSorted((a, b) => b.length - a.length);
  const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  const boundary = `(?:(?<!${SPACED_LETTER})|(?!${SPACED_LETTER}))`;
  const pattern = new RegExp(`${boundary}(${escaped.join("|")})${boundary}`, "giv");
  const texts = document.createTreeWalker(
    document.querySelector("main, [role=main]") ?? document.body,
    NodeFilter.SHOW_TEXT,
  );
  ranges = [];
  while (ranges.length < MAX_RANGES && texts.nextNode()) {
    const text = /** @type {Text} */ (texts.currentNode);
    for (const { index, 0: word } of text.data.matchAll(pattern)) {
      if (text.parentElement?.closest("nav, script, style")) break;
      const range = new Range();
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      ranges.push(range);
    }
  }
  if (!document.adoptedStyleSheets.includes(highlightStyle)) document.adoptedStyleSheets.push(highlightStyle);
  CSS.highlights.set("trawline", new Highlight(...ranges));
}
