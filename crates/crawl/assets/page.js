// Runs in every page before its own scripts. It tells when the page has settled, and what it shows.
(() => {
  /** A timer that waits longer is a reminder or a refresh, not a step in loading. */
  const LONGEST_WAIT_MS = 3000;
  /** A longer chain of timers, each set by the one before, is a poll or an animation. */
  const LONGEST_CHAIN = 3;
  const VOID = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
  const UNSHOWN = /^(script|style|noscript|template)$/;

  const { setTimeout: set, clearTimeout: clear } = window;
  const timers = new Set();
  let chain = 0;
  Object.assign(window, {
    /** @type {(handler: TimerHandler, wait?: number, ...rest: unknown[]) => number} */
    setTimeout: (handler, wait, ...rest) => {
      if (typeof handler !== "function") return set(handler, wait);
      const link = chain + 1;
      const id = set(() => {
        timers.delete(id);
        chain = link;
        try {
          handler.apply(window, rest);
        } finally {
          chain = 0;
        }
      }, wait);
      if (link <= LONGEST_CHAIN && !(Number(wait) > LONGEST_WAIT_MS)) timers.add(id);
      return id;
    },
    /** @type {(id?: number) => void} */
    clearTimeout: (id) => {
      timers.delete(id);
      clear(id);
    },
  });

  // Trawline knows when it has answered a request, but not when the answer has reached the script.
  const asked = new Set();
  let open = 0;
  /** @type {(url: unknown, arrival: () => Promise<unknown>) => void} */
  const watch = (url, arrival) => {
    if (asked.size === asked.add(String(url)).size) return;
    open++;
    const close = () => open--;
    arrival().then(close, close);
  };
  const { fetch } = window;
  window.fetch = (input, init) => {
    const answer = fetch(input, init);
    const url = input instanceof Request ? input.url : input;
    watch(url, () => answer.then((response) => response.clone().arrayBuffer()));
    return answer;
  };
  const urls = new WeakMap();
  const { open: prepare, send } = XMLHttpRequest.prototype;
  Object.assign(XMLHttpRequest.prototype, {
    /** @type {(this: XMLHttpRequest, ...rest: Parameters<typeof prepare>) => void} */
    open(...rest) {
      urls.set(this, rest[1]);
      prepare.apply(this, rest);
    },
    /** @type {(this: XMLHttpRequest, ...rest: Parameters<typeof send>) => void} */
    send(...rest) {
      send.apply(this, rest);
      if (this.readyState === XMLHttpRequest.DONE) return;
      watch(urls.get(this), () => new Promise((end) => this.addEventListener("loadend", end)));
    },
  });

  let error = "";
  addEventListener("error", (event) => {
    error ||= event.message ?? "";
  });
  addEventListener("unhandledrejection", (event) => {
    error ||= String(event.reason);
  });

  /** @type {(text: string) => string} */
  const escaped = (text) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

  /**
   * The children that a reader sees: those of a shadow root, with its slots filled.
   * @type {(element: Element) => Node[]}
   */
  const children = (element) => {
    if (UNSHOWN.test(element.localName)) return [];
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    return assigned.length > 0 ? assigned : [...(element.shadowRoot ?? element).childNodes];
  };

  /** @type {(node: Node) => string} */
  const text = (node) => {
    if (node instanceof Element) return children(node).map(text).join("");
    return node instanceof Text ? node.data : "";
  };

  /** @type {(node: Node) => string} */
  const html = (node) => {
    if (!(node instanceof Element)) return escaped(text(node));
    const name = node.localName;
    const attributes = [...node.attributes].map((it) => ` ${it.name}="${escaped(it.value)}"`);
    const start = `<${name}${attributes.join("")}>`;
    return VOID.test(name) ? start : `${start}${children(node).map(html).join("")}</${name}>`;
  };

  const texts = new Set();
  const probe = () => {
    // Neither a clock nor a slide show is news.
    const shown = document.body ? text(document.body).replace(/[\s\d]+/g, "") : "";
    let hash = 0;
    for (let at = 0; at < shown.length; at++) hash = (hash * 31 + shown.charCodeAt(at)) | 0;
    const isNew = texts.size < texts.add(hash).size;
    const isBusy = isNew || open > 0 || timers.size > 0 || document.readyState !== "complete";
    return { isBusy, letters: shown.length };
  };

  /** @type {(opened: string, most: number) => object} */
  const snapshot = (opened, most) => {
    // A router may have changed the address that relative links start from.
    const hasMoved = location.href.split("#")[0] !== opened;
    const base = hasMoved ? `<base href="${escaped(document.baseURI)}">` : "";
    const page = `<!doctype html>${base}${html(document.documentElement)}`.toWellFormed();
    const cause = error.slice(0, 200).toWellFormed();
    return { html: page.length > most ? null : page, route: location.hash.slice(1), error: cause };
  };

  Object.defineProperty(window, "__trawline", { value: { probe, snapshot } });
})();
