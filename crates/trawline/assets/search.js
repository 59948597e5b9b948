// Results as one types, and the keys that move through them. The page works without this.

/** Keys that follow each other faster than this cause one request. */
const PAUSE_MS = 40;

const form = /** @type {HTMLFormElement} */ (document.querySelector("form.box"));
const box = /** @type {HTMLInputElement} */ (form.querySelector("input[name=q]"));
const outcome = /** @type {HTMLElement} */ (document.querySelector("#outcome"));
const announcement = /** @type {HTMLElement} */ (document.querySelector("#announcement"));

let latest = new AbortController();
/** Whether the present entry of the history is a query still being typed, which the next replaces. */
let isDraft = false;

/** The address of the results for what is in the form. */
function address() {
  const fields = [...new FormData(form)].filter(([, value]) => value !== "");
  const query = String(new URLSearchParams(/** @type {string[][]} */ (fields)));
  return query ? `/?${query}` : "/";
}

/**
 * The title of the page at `url`, and what it has beneath its box.
 * @param {string} url
 * @param {AbortSignal} signal
 * @returns {Promise<{ title: string, nodes: Node[] }>}
 */
async function load(url, signal) {
  let trouble = "the server can’t be reached; check that it is running, and type again";
  try {
    const reply = await fetch(url, { signal });
    if (reply.headers.get("content-type") === "application/problem+json") {
      trouble = (await reply.json()).detail;
    } else {
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      const fresh = page.querySelector("#outcome");
      if (fresh) return { title: page.title, nodes: [...fresh.childNodes] };
      trouble = `the server answered ${reply.status} without results; reload the page`;
    }
  } catch {
    // Either `trouble` says it, or the request was overtaken and nothing is shown.
  }
  const notice = Object.assign(document.createElement("p"), { id: "summary", className: "notice bad sentence" });
  notice.append(`${trouble}.`);
  return { title: document.title, nodes: [notice] };
}

/**
 * Shows the results at `url`, unless others are asked for first.
 * @param {string} url
 * @param {number} pause
 */
async function show(url, pause) {
  latest.abort();
  latest = new AbortController();
  const { signal } = latest;
  outcome.ariaBusy = "true";
  await new Promise((resume) => setTimeout(resume, pause));
  const { title, nodes } = await load(url, signal);
  if (signal.aborted) return;
  const hadFocus = outcome.contains(document.activeElement);
  outcome.replaceChildren(...nodes);
  outcome.ariaBusy = null;
  if (hadFocus) stops()[0].focus();
  document.title = title;
  announcement.textContent = outcome.querySelector("#summary")?.textContent ?? "";
}

/** @param {{ isFinal: boolean }} options */
function search({ isFinal }) {
  const url = address();
  if (url !== location.pathname + location.search) history[isDraft ? "replaceState" : "pushState"](null, "", url);
  isDraft = !isFinal;
  show(url, isFinal ? 0 : PAUSE_MS);
}

/** What the arrow keys visit: each section's link or, with none, the box. */
function stops() {
  const links = /** @type {HTMLElement[]} */ ([...outcome.querySelectorAll(".stop :is(h2, h3) a")]);
  return links.length > 0 ? links : [box];
}

/** @param {1 | -1} step */
function move(step) {
  const all = [...new Set([box, ...stops()])];
  const next = all[all.indexOf(/** @type {HTMLElement} */ (document.activeElement)) + step];
  next?.focus({ preventScroll: true });
  next?.closest(".stop, form")?.scrollIntoView({ block: "nearest" });
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { key, target } = event;
  const isInBox = target === box;
  const isOnHit = target instanceof Element && target.closest(".stop") !== null;
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  if ((key === "ArrowDown" || key === "ArrowUp") && (isInBox || isOnHit)) {
    event.preventDefault();
    move(key === "ArrowDown" ? 1 : -1);
  } else if (key === "Escape") {
    event.preventDefault();
    if (isInBox && box.value) {
      [box.value, isDraft] = ["", false];
      search({ isFinal: false });
    }
    box.focus();
  } else if (isOnHit && !event.defaultPrevented && (key === "Backspace" || /^\S$/u.test(key))) {
    // The key then lands in the box, so that one can type on.
    box.focus();
    box.setSelectionRange(box.value.length, box.value.length);
  }
}

box.addEventListener("input", () => search({ isFinal: false }));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  search({ isFinal: true });
  // On a phone, this puts the keyboard away from the results.
  if (matchMedia("(pointer: coarse)").matches) box.blur();
});
document.addEventListener("keydown", onKey);
addEventListener("popstate", () => {
  isDraft = false;
  box.value = new URLSearchParams(location.search).get("q") ?? "";
  show(location.href, 0);
});
// A query that led to a page is worth coming back to.
addEventListener("pagehide", () => {
  isDraft = false;
});
// Someone quick has typed before this script arrived.
if (box.value !== box.defaultValue) search({ isFinal: false });
