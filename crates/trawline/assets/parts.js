// Fills in a screen's pending parts, and lets its controls change parts in place.
//
// A part has `data-part` and an id, and a placeholder in it has `data-pending`. A link or form with
// `data-swap` leads to the same screen with other parameters.

import { fetchScreen } from "./offline.js";

const RETRY_MS = 2000;
const TYPING_MS = 120;

let latest = new AbortController();

/**
 * Replaces the parts that the screen at `url` has otherwise, and keeps the focus.
 * @param {URL} url
 * @param {AbortSignal} signal
 */
async function swap(url, signal) {
  let screen = await fetchScreen(url, signal);
  // The server is down or busy, or the work outlasted one request and goes on.
  while (!signal.aborted && (!screen || screen.status === 503)) {
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
    screen = await fetchScreen(url, signal);
  }
  if (!screen || signal.aborted) return;
  const parts = screen.page.querySelectorAll("[data-part]");
  // Another screen came, such as a problem or the sign-in page.
  if (parts.length === 0) return location.assign(url);
  const focused = document.activeElement?.id;
  for (const part of parts) {
    const shown = document.getElementById(part.id);
    if (!shown?.isEqualNode(part)) shown?.replaceWith(part);
  }
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/**
 * Shows the screen at `url`: at once as far as it is known, and then whole.
 * @param {URL} url
 * @param {boolean} isShown whether only its pending parts are missing
 */
export async function show(url, isShown = false) {
  latest.abort();
  latest = new AbortController();
  const { signal } = latest;
  url.hash = "";
  url.searchParams.delete("wait");
  const waiting = new URL(url);
  waiting.searchParams.set("wait", "1");
  if (!isShown) {
    history.replaceState(null, "", url);
    await swap(url, signal);
  }
  if (document.querySelector("[data-pending]")) await swap(waiting, signal);
}

/** @param {HTMLFormElement} form */
function submit(form) {
  const url = new URL(location.href);
  for (const [name, value] of new FormData(form)) {
    if (value) url.searchParams.set(name, String(value));
    else url.searchParams.delete(name);
  }
  show(url);
}

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a[data-swap]");
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  show(new URL(link.href));
});

document.addEventListener("submit", (event) => {
  if (!(event.target instanceof HTMLFormElement && event.target.hasAttribute("data-swap"))) return;
  event.preventDefault();
  submit(event.target);
});

let typing = 0;
document.addEventListener("input", ({ target }) => {
  const form = target instanceof HTMLInputElement ? target.form : null;
  if (!form?.hasAttribute("data-as-typed")) return;
  clearTimeout(typing);
  typing = setTimeout(() => submit(form), TYPING_MS);
});

show(new URL(location.href), true);
