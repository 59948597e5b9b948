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
/** Settles when the results of what was last typed are shown, or are no longer wanted. */
let shown = Promise.resolve();
/** The signal of the search whose results a key is waiting for. */
let waitingFor = /** @type {AbortSignal | undefined} */ (undefined);

/**
 * The address of the first results for what is in the box, within the present filters.
 * @param {boolean} keepsFilters if not, only the choice of a site is kept
 */
function address(keepsFilters) {
  /** @param {string} name */
  const isKept = (name) => (keepsFilters ? !["q", "offset", "all", "again"].includes(name) : name === "site");
  const fields = [["q", box.value], ...[...new URLSearchParams(location.search)].filter(([name]) => isKept(name))];
  const query = String(new URLSearchParams(fields.filter(([, value]) => value !== "")));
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
    const reply = await fetch(url, { signal, headers: { accept: "text/html" } });
    // The session has ended, and the server leads to the sign-in page.
    if (reply.redirected) location.assign(reply.url);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const fresh = page.querySelector("#outcome");
    if (fresh) return { title: page.title, nodes: [...fresh.childNodes] };
    const detail = page.querySelector("#detail")?.textContent?.replace(/\.$/, "");
    trouble = detail ?? `the server answered ${reply.status} without results; reload the page`;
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

/** @param {{ isFinal: boolean, keepsFilters?: boolean }} options */
function search({ isFinal, keepsFilters = true }) {
  const url = address(keepsFilters);
  const isNew = url !== location.pathname + location.search;
  // Enter after results as one types is no second search, unless the first failed.
  const isRepeated = !isNew && isDraft && isFinal && !outcome.querySelector(".notice.bad");
  if (isNew) history[isDraft ? "replaceState" : "pushState"](null, "", url);
  isDraft = !isFinal;
  if (!isRepeated) shown = show(url, isFinal ? 0 : PAUSE_MS);
}

/** What the arrow keys visit: each section's link or, with none, the box. */
function stops() {
  const links = /** @type {HTMLElement[]} */ ([...outcome.querySelectorAll(".stop :is(h2, h3) a")]);
  return links.length > 0 ? links : [box];
}

/** @param {1 | -1} step */
function move(step) {
  const all = [...new Set([box, ...stops()])];
  const place = Math.max(0, all.indexOf(/** @type {HTMLElement} */ (document.activeElement)));
  const next = all[place + step] ?? all[place];
  next.focus({ preventScroll: true });
  next.closest(".stop, form")?.scrollIntoView({ block: "nearest" });
}

/** Opens the chosen hit. */
function open() {
  const chosen = document.activeElement;
  if (chosen instanceof HTMLAnchorElement && chosen.closest(".stop")) chosen.click();
}

/**
 * Does what a key asks for once the results that it is meant for are shown. More typing cancels it.
 * @param {() => void} action
 */
function whenShown(action) {
  if (!outcome.ariaBusy) return action();
  const { signal } = latest;
  waitingFor = signal;
  shown.then(() => signal.aborted || action());
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { key, target } = event;
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const isInBox = target === box;
  const isOnHit = target instanceof Element && target.closest(".stop") !== null;
  // Nothing has the focus after Back, or at an address that was shared.
  const isUnfocused = target === document.body;
  if ((key === "ArrowDown" || key === "ArrowUp") && (isInBox || isOnHit || isUnfocused)) {
    event.preventDefault();
    whenShown(() => move(key === "ArrowDown" ? 1 : -1));
  } else if (key === "Enter" && outcome.ariaBusy && (isOnHit || waitingFor === latest.signal)) {
    event.preventDefault();
    whenShown(open);
  } else if (key === "Escape") {
    event.preventDefault();
    if (isInBox && (box.value || address(true) !== address(false))) {
      [box.value, isDraft] = ["", false];
      search({ isFinal: false, keepsFilters: false });
    }
    box.focus();
  } else if ((isOnHit || (isUnfocused && key !== "/")) && (key === "Backspace" || /^.$/u.test(key))) {
    // The key then lands at the end of the box. It is text, so no shortcut may see it.
    event.stopPropagation();
    box.focus();
    box.setSelectionRange(box.value.length, box.value.length);
  }
}

/**
 * The address of results, marked so that their search is not counted again.
 * @param {string} url
 */
const again = (url) => (url.includes("?") ? `${url}&again` : url);

/**
 * Tells a server that counts searches which hit is being opened. Neither Back from that hit, nor
 * another order or filter, is a new search.
 * @param {MouseEvent} event
 */
function report({ target, button }) {
  const link = target instanceof Element && button < 2 ? target.closest("a") : null;
  const search = outcome.querySelector("[data-logged]")?.getAttribute("data-logged");
  if (!link || !search) return;
  const url = link.closest("[data-url]")?.getAttribute("data-url");
  if (url) navigator.sendBeacon(`/api/search/opened?${search}&${new URLSearchParams({ url })}`);
  else if (link.pathname === "/" && new URLSearchParams(link.search).get("q") === box.value)
    link.href = again(link.href);
  history.replaceState(null, "", again(location.href.replace(/&again$/, "")));
}

outcome.addEventListener("click", report);
outcome.addEventListener("auxclick", report);
addEventListener("pageshow", () => history.replaceState(null, "", location.href.replace(/&again$/, "")));
box.addEventListener("input", () => search({ isFinal: false }));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  search({ isFinal: true });
  // On a phone, this puts the keyboard away from the results.
  if (matchMedia("(pointer: coarse)").matches) box.blur();
});
document.addEventListener("keydown", onKey, { capture: true });
addEventListener("popstate", () => {
  isDraft = false;
  box.value = new URLSearchParams(location.search).get("q") ?? "";
  shown = show(outcome.querySelector("[data-logged]") ? again(location.href) : location.href, 0);
});
// A query that led to a page is worth coming back to.
addEventListener("pagehide", () => {
  isDraft = false;
});
// Someone quick has typed before this script arrived.
if (box.value !== box.defaultValue) search({ isFinal: false });
