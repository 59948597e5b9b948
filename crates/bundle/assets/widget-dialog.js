// The search dialog, for a server and for a static bundle alike. It builds elements and never parses
// markup, so nothing in a hit can become any, and the strictest policy of a host page lets it run.

import { highlightOn } from "./widget-highlight.js";
import { fill } from "./widget-messages.js";
import { element, filters, isolated, matchTheme, settings, snippet, trail } from "./widget-parts.js";

/**
 * @typedef {import("./widget-parts.js").Hit} Hit
 * @typedef {import("./widget-parts.js").Section} Section
 * @typedef {import("./widget-parts.js").Results} Results
 * @typedef {import("./widget-messages.js").Messages} Messages
 *
 * @typedef {object} Backend Where the dialog gets its results.
 * @property {(query: string, parameters: Record<string, string[]>, signal: AbortSignal) => Promise<Results>} search
 *   It fails with an error whose `code` is `request`, `blocked` or `damaged`; any other is the network's.
 * @property {(hit: Hit, section: Section) => string} link
 * @property {() => void} [prepare] Is called when a search is likely.
 * @property {(results: Results, section: Section) => void} [opened] Is called when a hit is opened.
 * @property {(query: string) => string} [allResults] The address of a page with all the results.
 */

/** The hits that are asked for at a time. More follow as the list is scrolled. */
const HITS = 5;
const MAX_HITS = 100;
/** Keys that follow each other faster than this cause one search. */
const PAUSE_MS = 60;
/** A search that takes longer than this says that it is under way. */
const SLOW_MS = 250;
const RETRY_MS = 700;

export function lens() {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 20 20");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", "M13 13A5.7 5.7 0 1 0 5 5a5.7 5.7 0 0 0 8 8l4.3 4.3");
  svg.append(path);
  return svg;
}

/** @param {number} milliseconds */
function pause(milliseconds) {
  return new Promise((resume) => setTimeout(resume, milliseconds));
}

/**
 * The words to highlight on a hit's page: those of its snippets, and the typed ones of its headings.
 * @param {Hit} hit
 * @param {string} query
 */
function matchedWords(hit, query) {
  const sections = [hit, ...hit.sections];
  const marked = sections.flatMap(({ snippet, highlights }) =>
    highlights.map(([from, to]) => [...snippet].slice(from, to).join("")),
  );
  const headings = sections.map(({ heading }) => heading.toLowerCase()).join(" ");
  const typed = query.toLowerCase().split(/[\s"]+/);
  return [...new Set([...marked, ...typed.filter((word) => word.length > 3 && headings.includes(word))])];
}

/** A box that keeps the focus, over a list of sections of which one is chosen. */
export class Dialog {
  latest = new AbortController();
  /** Settles when the results of what was last typed are shown. */
  shown = Promise.resolve();
  chosen = 0;
  /** Whether further hits can be asked for now. */
  hasMore = false;

  /**
   * @param {Backend} backend
   * @param {Messages} messages
   */
  constructor(backend, messages) {
    this.backend = backend;
    this.messages = messages;
    const label = settings.label ?? messages.search;
    this.box = element("input", {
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
    this.closer = element("button", { type: "button" }, messages.close);
    this.form = element("form", { role: "search" }, lens(), this.box, this.closer);
    this.status = element("div", { role: "status" }, messages.prompt);
    this.list = element("div", { role: "listbox", id: "hits", "aria-label": messages.results, tabindex: "-1" });
    this.retry = element("button", { type: "button", class: "retry", hidden: "" }, messages.retry);
    this.more = element("a", { href: backend.allResults?.("") ?? "" }, messages.all);
    /** @type {(names: string[], does: string) => HTMLElement} */
    const keys = (names, does) =>
      element("span", {}, ...names.flatMap((name) => [element("kbd", {}, name), " "]), does);
    const hints = [keys(["↑", "↓"], messages.choose), keys(["Enter"], messages.open), keys(["Esc"], messages.leave)];
    const foot = element("div", { class: "foot" }, ...hints, backend.allResults ? this.more : "");
    const attributes = { "aria-label": label, lang: messages.language };
    this.dialog = element("dialog", attributes, this.form, this.status, this.list, this.retry, foot);
    this.host = isolated("trawline-search", this.dialog);
    this.listen();
  }

  listen() {
    const { dialog, box, list } = this;
    box.addEventListener("input", () => this.search());
    box.addEventListener("keydown", (event) => this.onKey(event));
    this.retry.addEventListener("click", () => {
      box.focus();
      this.search();
    });
    this.form.addEventListener("submit", async (event) => {
      event.preventDefault();
      if (!this.retry.hidden) return this.search();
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
    for (const type of ["scroll", "wheel", "touchmove"]) {
      const isNearEnd = () => list.scrollHeight - list.scrollTop < 1.5 * list.clientHeight;
      list.addEventListener(type, () => isNearEnd() && this.searchMore(), { passive: true });
    }
    this.closer.addEventListener("click", () => dialog.close());
    dialog.addEventListener("mousedown", ({ target }) => target === dialog && dialog.close());
    // The page can't see that these are typed in a field, and would take them for its shortcuts.
    for (const type of ["keydown", "keypress", "keyup"])
      dialog.addEventListener(type, (event) => event.stopPropagation());
  }

  get isOpen() {
    return this.dialog.open && this.host.isConnected;
  }

  /** @param {string} [query] What has been typed into the page's own box. */
  open(query) {
    this.backend.prepare?.();
    this.dialog.close();
    document.body.append(this.host);
    matchTheme(this.dialog);
    this.dialog.showModal();
    if (!query) return this.box.select();
    this.box.value = query;
    this.search();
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
    if (this.chosen >= this.options().length - 3) this.searchMore();
  }

  search() {
    this.latest.abort();
    this.latest = new AbortController();
    this.shown = this.show(0);
  }

  searchMore() {
    if (this.hasMore) this.show(this.list.children.length);
  }

  /**
   * Asks for hits, and once more if the network fails.
   * @param {string} query
   * @param {number} offset
   * @param {AbortSignal} signal
   */
  find(query, offset, signal) {
    /** @type {Record<string, string[]>} */
    const parameters = { ...filters(), n: [`${HITS}`], offset: offset ? [`${offset}`] : [] };
    // The search keeps to this page's version and language, unless the tag names others.
    if (settings.variants !== "all") parameters.from = [location.pathname];
    return this.backend.search(query, parameters, signal).catch(async (error) => {
      if (signal.aborted || ["request", "blocked", "damaged"].includes(error.code)) throw error;
      await pause(RETRY_MS);
      return this.backend.search(query, parameters, signal);
    });
  }

  /**
   * Shows the hits from `offset` on, or why there are none.
   * @param {number} offset
   */
  async show(offset) {
    const [{ signal }, query, { messages, list, status }] = [this.latest, this.box.value, this];
    this.hasMore = false;
    if (offset === 0) await pause(PAUSE_MS);
    if (signal.aborted) return;
    const slow = setTimeout(() => {
      if (signal.aborted) return;
      this.dialog.classList.add("waiting");
      if (offset === 0) [status.textContent, this.retry.hidden] = [messages.waiting, true];
    }, SLOW_MS);
    const [found, error] = query.trim()
      ? await this.find(query, offset, signal).then(
          (results) => [results],
          (error) => [undefined, error],
        )
      : [];
    clearTimeout(slow);
    if (signal.aborted) return;
    this.dialog.classList.remove("waiting");
    this.retry.hidden = !error || error.code === "request";
    status.textContent = found ? this.summary(found) : error ? this.failure(error) : messages.prompt;
    if (offset === 0) list.replaceChildren();
    for (const hit of found?.hits ?? []) list.append(this.group(hit, found));
    this.hasMore = found?.hits.length === HITS && list.children.length < Math.min(found.total, MAX_HITS);
    this.more.href = this.backend.allResults?.(query) ?? "";
    this.choose(offset && this.chosen);
  }

  /** @param {Results} results */
  summary({ query, corrected, total, at_least }) {
    const { messages } = this;
    if (total === 0) return fill(messages.nothing, query);
    const count = fill(total === 1 ? messages.page : messages.pages, "", total.toLocaleString(messages.language));
    const pages = at_least ? fill(messages.atLeast, count) : count;
    return corrected ? fill(messages.corrected, corrected, pages) : pages;
  }

  /** @param {Error & { code?: string }} error */
  failure({ code, message }) {
    if (code === "request" || code === "blocked") return fill(this.messages.failed, message);
    return code === "damaged" ? this.messages.damaged : this.messages.network;
  }

  /**
   * A page's best section under the page's title, then its further ones.
   * @param {Hit} hit
   * @param {Results} results
   */
  group(hit, results) {
    const query = results.corrected ?? results.query;
    const notes = [trail(hit), hit.version, hit.partial && this.messages.partial].filter(Boolean).join(" · ");
    const options = [hit, ...hit.sections].map((section, place) => {
      const id = `hit-${this.list.children.length}-${place}`;
      const option = element(
        "a",
        { role: "option", id, href: this.backend.link(hit, section), tabindex: "-1" },
        place === 0 && notes ? element("small", { dir: "auto" }, notes) : "",
        element("strong", { dir: "auto" }, section.heading),
        snippet(section),
      );
      option.addEventListener("click", () => highlightOn(new URL(option.href), matchedWords(hit, query)));
      const report = (/** @type {MouseEvent} */ { button }) => button < 2 && this.backend.opened?.(results, section);
      for (const type of /** @type {const} */ (["click", "auxclick"])) option.addEventListener(type, report);
      return option;
    });
    return element("div", { role: "group", "aria-label": hit.title }, ...options);
  }
}
