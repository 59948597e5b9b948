// The search dialog that one script tag gives any site. It builds elements and never parses markup,
// so nothing in a hit can become any, and the strictest policy of a host page lets it run.

import { element, filtered, isolated, link, matchTheme, script, settings, snippet, trail } from "./widget-parts.js";

/**
 * @typedef {import("./widget-parts.js").Hit} Hit
 * @typedef {{ query: string, corrected?: string, total: number, at_least: boolean, hits: Hit[] }} Results
 */

const HITS = 8;
/** Keys that follow each other faster than this cause one request. */
const PAUSE_MS = 60;
const PROMPT = "Type to search.";

const label = settings.label ?? "Search";

function lens() {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 20 20");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", "M13 13A5.7 5.7 0 1 0 5 5a5.7 5.7 0 0 0 8 8l4.3 4.3");
  svg.append(path);
  return svg;
}

/**
 * An address on the server for `query`, within the script tag's filters.
 * @param {string} path
 * @param {string} query
 */
function address(path, query) {
  const url = filtered(path);
  url.searchParams.set("q", query);
  return url;
}

/**
 * @param {string} query
 * @param {AbortSignal} signal
 * @returns {Promise<Results | string>} The results, or why there are none.
 */
async function find(query, signal) {
  const url = address(`api/search?n=${HITS}`, query);
  // The server keeps to this page's version and language, unless the tag names others.
  if (settings.variants !== "all") url.searchParams.set("from", location.pathname);
  try {
    const reply = await fetch(url, { signal, credentials: "omit" });
    const body = await reply.json();
    return reply.ok ? body : `Search failed: ${body.detail}.`;
  } catch {
    return "Search can’t be reached just now.";
  }
}

/**
 * A page's best section under the page's title, then its further ones.
 * @param {Hit} hit
 * @param {number} rank
 */
function group(hit, rank) {
  const options = [hit, ...hit.sections].map((section, place) => {
    const note =
      place === 0 ? [trail(hit), hit.version, hit.partial && "Partial match"].filter(Boolean).join(" · ") : "";
    return element(
      "a",
      { role: "option", id: `hit-${rank}-${place}`, href: link(hit, section), tabindex: "-1" },
      note && element("small", { dir: "auto" }, note),
      element("strong", { dir: "auto" }, section.heading),
      snippet(section),
    );
  });
  return element("div", { role: "group", "aria-label": hit.title }, ...options);
}

/** @param {Results} results */
function summary({ query, corrected, total, at_least }) {
  if (total === 0) return `Nothing matches “${query}”.`;
  const pages = `${at_least ? "At least " : ""}${total.toLocaleString("en")} page${total === 1 ? "" : "s"}`;
  return corrected ? `${pages} for “${corrected}”` : pages;
}

/** A box that keeps the focus, over a list of sections of which one is chosen. */
class Dialog {
  box = element("input", {
    role: "combobox",
    placeholder: label,
    "aria-label": label,
    "aria-controls": "hits",
    "aria-expanded": "false",
    "aria-autocomplete": "list",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    enterkeyhint: "go",
    dir: "auto",
  });
  closer = element("button", { type: "button" }, "Close");
  form = element("form", { role: "search" }, lens(), this.box, this.closer);
  status = element("div", { role: "status" }, PROMPT);
  list = element("div", { role: "listbox", id: "hits", "aria-label": "Results", tabindex: "-1" });
  more = element("a", { href: address("./", "").href }, "All results");
  keys = [
    element("span", {}, element("kbd", {}, "↑"), " ", element("kbd", {}, "↓"), " to choose"),
    element("span", {}, element("kbd", {}, "Enter"), " to open"),
    element("span", {}, element("kbd", {}, "Esc"), " to close"),
  ];
  foot = element("div", { class: "foot" }, ...this.keys, this.more);
  dialog = element("dialog", { "aria-label": label, lang: "en" }, this.form, this.status, this.list, this.foot);
  host = isolated("trawline-search", this.dialog);
  latest = new AbortController();
  /** Settles when the results of what was last typed are shown. */
  shown = Promise.resolve();
  chosen = 0;

  constructor() {
    const { dialog, box, list } = this;
    box.addEventListener("input", () => {
      this.shown = this.search();
    });
    box.addEventListener("keydown", (event) => this.onKey(event));
    this.form.addEventListener("submit", async (event) => {
      event.preventDefault();
      await this.shown;
      if (dialog.open) this.options()[this.chosen]?.click();
    });
    list.addEventListener("pointermove", (event) => {
      const place = this.options().findIndex((option) => event.composedPath().includes(option));
      if (place >= 0) this.choose(place);
    });
    // A hit on this very page loads nothing, so the dialog would stay in front of it.
    list.addEventListener(
      "click",
      ({ target, ctrlKey, metaKey }) => target === list || ctrlKey || metaKey || dialog.close(),
    );
    this.closer.addEventListener("click", () => dialog.close());
    dialog.addEventListener("mousedown", ({ target }) => target === dialog && dialog.close());
    // The page can't see that these are typed in a field, and would take them for its shortcuts.
    for (const type of ["keydown", "keypress", "keyup"])
      dialog.addEventListener(type, (event) => event.stopPropagation());
  }

  toggle() {
    if (this.dialog.open && this.host.isConnected) return this.dialog.close();
    // Some sites replace their body as one moves about.
    this.dialog.close();
    document.body.append(this.host);
    matchTheme(this.dialog);
    this.dialog.showModal();
    this.box.select();
  }

  options() {
    return [...this.list.querySelectorAll("a")];
  }

  /** @param {number} place */
  choose(place) {
    const options = this.options();
    this.chosen = (place + options.length) % options.length || 0;
    for (const [at, option] of options.entries()) option.ariaSelected = String(at === this.chosen);
    this.box.setAttribute("aria-activedescendant", options[this.chosen]?.id ?? "");
    this.box.ariaExpanded = String(options.length > 0);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.isComposing || !["ArrowDown", "ArrowUp"].includes(event.key)) return;
    event.preventDefault();
    this.choose(this.chosen + (event.key === "ArrowDown" ? 1 : -1));
    this.options()[this.chosen]?.scrollIntoView({ block: "nearest" });
  }

  async search() {
    this.latest.abort();
    this.latest = new AbortController();
    const [{ signal }, query] = [this.latest, this.box.value];
    await new Promise((resume) => setTimeout(resume, PAUSE_MS));
    const found = query.trim() ? await find(query, signal) : PROMPT;
    if (signal.aborted) return;
    this.status.textContent = typeof found === "string" ? found : summary(found);
    this.list.replaceChildren(...(typeof found === "string" ? [] : found.hits.map(group)));
    this.list.scrollTop = 0;
    this.more.href = address("./", query).href;
    this.choose(0);
  }
}

/**
 * @param {Dialog} dialog
 * @param {boolean} isFloating
 */
function addButton(dialog, isFloating) {
  const keys = element("kbd", { "aria-hidden": "true" }, /Mac|iP/.test(navigator.platform) ? "⌘ K" : "Ctrl K");
  const attributes = { type: "button", "aria-haspopup": "dialog", "aria-keyshortcuts": "Control+K Meta+K" };
  const button = element(
    "button",
    { ...attributes, class: isFloating ? "opener floating" : "opener" },
    lens(),
    label,
    keys,
  );
  button.addEventListener("click", () => dialog.toggle());
  if (!isFloating && document.body.contains(script)) script.after(isolated("trawline-search", button));
  else document.body.append(isolated("trawline-search", button));

  const follow = () => matchTheme(button);
  follow();
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", follow);
  const switches = new MutationObserver(follow);
  for (const node of [document.documentElement, document.body]) switches.observe(node, { attributes: true });
}

function install() {
  // The tag may be in a page twice.
  if (document.querySelector("trawline-search")) return;
  const dialog = new Dialog();
  document.body.append(dialog.host);
  /** @param {Event} event */
  const toggle = (event) => {
    event.preventDefault();
    dialog.toggle();
  };
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    const { ctrlKey, metaKey, altKey, shiftKey, key, defaultPrevented } = event;
    if ((ctrlKey || metaKey) && !altKey && !shiftKey && key?.toLowerCase() === "k" && !defaultPrevented) toggle(event);
  };
  document.addEventListener("keydown", onKey);
  dialog.dialog.addEventListener("keydown", onKey);
  const { trigger, button = trigger ? "none" : "floating" } = settings;
  if (trigger) {
    document.addEventListener(
      "click",
      (event) => event.target instanceof Element && event.target.closest(trigger) && toggle(event),
    );
  }
  if (button !== "none") addButton(dialog, button !== "inline");
}

if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", install);
else install();
