// Suggests the sections that answer what a customer is writing into a support form, and shows
// nothing unless the server is confident. Like the search dialog, it never parses markup.

import {
  element,
  filtered,
  isolated,
  link,
  matchTheme,
  settings,
  snippet,
  trail,
} from "../../bundle/assets/widget-parts.js";

/**
 * @typedef {import("../../bundle/assets/widget-parts.js").Hit} Hit
 */

const HITS = 3;
/** A question is sent when its writer pauses for this long. */
const PAUSE_MS = 500;
/** The first letters of a word are no question yet. */
const MIN_CHARACTERS = 8;
/** What follows is a pasted log, and a visitor's request is limited in size. */
const MAX_CHARACTERS = 8000;

const TEXT = settings.text ?? "form textarea";
const TITLE = settings.title ?? 'input[name*="subject" i], input[name*="title" i], input[name*="summary" i]';

const list = element("ul");
const heading = element("p", { class: "label" }, settings.label ?? "These may answer your question");
const panel = element("div", { class: "panel" }, heading, list);
const region = element("div", { "aria-live": "polite" });
const host = isolated("trawline-suggestions", region);
let latest = new AbortController();

/** @param {Element | null} field */
function written(field) {
  const isControl = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  // biome-ignore lint/performance/useDomNodeTextContent: only this keeps the line breaks of an editor
  const text = isControl ? field.value : field instanceof HTMLElement ? field.innerText : "";
  return text.trim().slice(0, MAX_CHARACTERS);
}

/**
 * The sections that answer a post: none if the server is unsure, or can't be reached.
 * @param {{ title: string, text: string }} post
 * @param {AbortSignal} signal
 * @returns {Promise<Hit[]>}
 */
async function answers(post, signal) {
  if (post.title.length + post.text.length < MIN_CHARACTERS) return [];
  try {
    // In the body, what a customer writes stays out of access logs.
    const request = { method: "POST", body: JSON.stringify(post), signal };
    const reply = await fetch(filtered(`api/recommend?n=${HITS}`), { ...request, credentials: "omit" });
    const { confident, hits } = await reply.json();
    return confident ? hits : [];
  } catch {
    return [];
  }
}

/** @param {Hit} hit */
function item(hit) {
  const above = trail(hit);
  // Another tab keeps what has been written.
  const opens = { href: link(hit, hit), target: "_blank", rel: "noopener", dir: "auto" };
  return element(
    "li",
    {},
    above && element("small", { dir: "auto" }, above),
    element("a", opens, hit.heading),
    snippet(hit),
  );
}

/**
 * Puts the empty region in the page, since a screen reader announces only changes to one.
 * @param {Element} text
 */
function place(text) {
  const slot = settings.target && document.querySelector(settings.target);
  const field = text.closest("label") ?? text;
  if (slot && host.parentNode !== slot) slot.append(host);
  if (!slot && field.nextSibling !== host) field.after(host);
}

/** @param {Event} event */
async function suggest({ target }) {
  if (!(target instanceof Element) || !target.closest(`${TEXT}, ${TITLE}`)) return;
  const form = target.closest("form") ?? document;
  const text = target.closest(TEXT) ?? form.querySelector(TEXT);
  if (!text) return;
  latest.abort();
  latest = new AbortController();
  const { signal } = latest;
  place(text);
  await new Promise((resume) => setTimeout(resume, PAUSE_MS));
  const hits = await answers({ title: written(form.querySelector(TITLE)), text: written(text) }, signal);
  if (signal.aborted) return;
  list.replaceChildren(...hits.map(item));
  region.replaceChildren(...(hits.length > 0 ? [panel] : []));
  matchTheme(panel);
}

// Listening at the document serves forms that appear later too.
document.addEventListener("input", suggest);
document.addEventListener("reset", () => {
  latest.abort();
  region.replaceChildren();
});
