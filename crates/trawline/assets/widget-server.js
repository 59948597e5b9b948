// Starts the dialog on the server that this script comes from.

import { start } from "../../bundle/assets/widget.js";
import { filtered, link, scriptUrl } from "../../bundle/assets/widget-parts.js";

const TIMEOUT_MS = 15_000;

/**
 * The parameters of each search that the server has logged.
 * @type {WeakMap<object, URLSearchParams>}
 */
const logged = new WeakMap();

start({
  async search(query, parameters, signal) {
    const url = new URL("api/search", scriptUrl);
    for (const [name, values] of Object.entries({ ...parameters, q: [query] })) {
      for (const value of values) url.searchParams.append(name, value);
    }
    const options = { signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]) };
    const reply = await fetch(url, { ...options, credentials: "omit" });
    const body = await reply.json();
    if (body.logged) logged.set(body, url.searchParams);
    if (reply.ok) return body;
    // A server that is busy or restarting is worth another try.
    throw Object.assign(new Error(body.detail), { code: reply.status === 429 || reply.status >= 500 ? "" : "request" });
  },
  link,
  opened(results, { url }) {
    if (!logged.has(results)) return;
    const address = new URL(`api/search/opened?${logged.get(results)}&${new URLSearchParams({ url })}`, scriptUrl);
    fetch(address, { method: "POST", credentials: "omit", keepalive: true }).catch(() => {});
  },
  allResults(query) {
    const url = filtered("./");
    url.searchParams.set("q", query);
    return url.href;
  },
});
