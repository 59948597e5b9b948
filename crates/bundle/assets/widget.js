// Puts the search dialog into somebody else's page: its button, its keys, and the theme's own search box.

import { Dialog, lens } from "./widget-dialog.js";
import { clearHighlights, paintHighlights, resumeHighlights } from "./widget-highlight.js";
import { messagesFor } from "./widget-messages.js";
import { element, isolated, matchTheme, scriptUrl, settings } from "./widget-parts.js";

/** @typedef {import("./widget-dialog.js").Backend} Backend */

/** The search buttons and boxes of common themes. */
const THEME_SEARCH = [
  // MkDocs: Material, its own theme, and Read the Docs
  '.md-search__form, label[for="__search"], [data-bs-target="#mkdocs_search_modal"], [data-target="#mkdocs_search_modal"]',
  // Sphinx: most themes, PyData and Book
  'form[action$="search.html"], form.search:has([name="q"]), .sidebar-search-container, .search-button__button, form.bd-search',
  // Docusaurus and VitePress
  ".DocSearch-Button, .navbar__search, .VPNavBarSearchButton",
  // Hugo: Docsy, Book, Hextra and Relearn
  ".td-search__input, #book-search-input, .hextra-search-input, #R-search-by",
  // Starlight, mdBook, Just the Docs and Javadoc
  "site-search [data-open-modal], #search-toggle, #mdbook-search-toggle, .search-input-wrap, .nav-list-search",
].join();
/** What opens the dialog. An empty `data-trigger` names nothing. */
const TRIGGER = (settings.trigger ?? THEME_SEARCH) || ":not(*)";
/** A page that changes is looked at again after this long. */
const SETTLE_MS = 100;

/** The dialog and its button on one page, whose body and language may be replaced. */
class Widget {
  /** @type {Dialog | undefined} */
  dialog;
  /** @type {{ button: HTMLElement, host: HTMLElement, language: string } | undefined} */
  opener;

  /** @param {Backend} backend */
  constructor(backend) {
    this.backend = backend;
  }

  get messages() {
    return messagesFor(settings.lang ?? document.documentElement.lang);
  }

  /** @param {string} [query] */
  open(query) {
    if (this.dialog?.messages.language !== this.messages.language) {
      this.dialog?.host.remove();
      this.dialog = new Dialog(this.backend, this.messages);
    }
    this.dialog?.open(query);
  }

  /** Brings the button and the highlights in line with the page as it is now. */
  refresh() {
    if (!document.body) return;
    paintHighlights();
    const place = settings.button ?? (settings.trigger || document.querySelector(TRIGGER) ? "none" : "floating");
    if (place === "none" || this.opener?.language !== this.messages.language) {
      this.opener?.host.remove();
      this.opener = place === "none" ? undefined : this.makeOpener(place !== "inline");
    }
    if (!this.opener) return;
    if (!this.opener.host.isConnected) {
      const tag =
        place === "inline" && [...document.body.querySelectorAll("script")].find(({ src }) => src === scriptUrl);
      if (tag) tag.after(this.opener.host);
      else document.body.append(this.opener.host);
    }
    matchTheme(this.opener.button);
  }

  /** @param {boolean} isFloating */
  makeOpener(isFloating) {
    const { language, search } = this.messages;
    const keys = element("kbd", { "aria-hidden": "true" }, /Mac|iP/.test(navigator.platform) ? "⌘ K" : "Ctrl K");
    const attributes = {
      type: "button",
      lang: language,
      "aria-haspopup": "dialog",
      "aria-keyshortcuts": "Control+K Meta+K",
    };
    const kind = isFloating ? "opener floating" : "opener";
    const button = element("button", { ...attributes, class: kind }, lens(), settings.label ?? search, keys);
    button.addEventListener("click", () => this.open());
    button.addEventListener("pointerenter", () => this.backend.prepare?.());
    return { button, host: isolated("trawline-search", button), language };
  }

  /**
   * Takes an event in a trigger before the theme's own script can. The focus may pass through a
   * theme's box; a click or a letter opens the dialog.
   * @param {Event} event
   */
  onTrigger(event) {
    const { target, type } = event;
    if (!(target instanceof Element && target.closest(TRIGGER))) return;
    if (type === "pointerover" || type === "focus") this.backend.prepare?.();
    if (type === "pointerover") return;
    event.stopImmediatePropagation();
    if (type.startsWith("focus")) return;
    event.preventDefault();
    if (type !== "mousedown") this.open((event instanceof InputEvent && !event.isComposing && event.data) || undefined);
  }

  /**
   * A theme with a search of its own has these keys too, so they are taken before it sees them.
   * Any other page may keep Ctrl-K for itself.
   * @param {KeyboardEvent} event
   * @param {boolean} isEarly
   */
  onKey(event, isEarly) {
    const { ctrlKey, metaKey, altKey, shiftKey, key, defaultPrevented } = event;
    const [isOpen, field] = [this.dialog?.isOpen, event.composedPath()[0]];
    if (key === "Escape" && isEarly && !isOpen) clearHighlights();
    const isTyping =
      field instanceof HTMLElement && (field.isContentEditable || field.matches("input, textarea, select"));
    const isShortcut = (ctrlKey || metaKey) && !altKey && !shiftKey && key?.toLowerCase() === "k";
    const isSlash = key === "/" && !ctrlKey && !metaKey && !isTyping;
    if (defaultPrevented || !(isShortcut || isSlash)) return;
    const replacesTheme = settings.trigger === undefined && document.querySelector(TRIGGER);
    if (!(replacesTheme || (isShortcut && (!isEarly || event.target === this.dialog?.host || isOpen)))) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (isOpen) this.dialog?.dialog.close();
    else this.open();
  }

  install() {
    for (const type of ["click", "mousedown", "beforeinput", "submit", "focus", "focusin", "pointerover"]) {
      addEventListener(type, (event) => this.onTrigger(event), true);
    }
    for (const isEarly of [true, false]) addEventListener("keydown", (event) => this.onKey(event, isEarly), isEarly);
    let isDue = false;
    const refreshSoon = () => {
      if (isDue) return;
      isDue = true;
      setTimeout(() => {
        isDue = false;
        this.refresh();
      }, SETTLE_MS);
    };
    // A theme switch sets an attribute of the root or of the body.
    const matters = (/** @type {MutationRecord} */ { type, target }) =>
      type === "childList" || target === document.documentElement || target === document.body;
    const changes = new MutationObserver((records) => records.some(matters) && refreshSoon());
    changes.observe(document, { childList: true, attributes: true, subtree: true });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", refreshSoon);
    resumeHighlights();
    this.refresh();
  }
}

/** @param {Backend} backend */
export function start(backend) {
  // The tag may be in a page twice, or be run again with each new body.
  const mark = Symbol.for("trawline-search");
  if (mark in window) return;
  Object.assign(window, { [mark]: true });
  const install = () => new Widget(backend).install();
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", install);
  else install();
}
