// Starts the dialog on the static bundle that this script is part of.

import { start } from "./widget.js";
import { scriptUrl } from "./widget-parts.js";

/** @type {typeof import("./search.js")} */
let bundle;
let failures = 0;

/** Imports the search once it is wanted. A browser remembers a failed import, so a retry has a new address. */
async function load() {
  const url = new URL(failures ? `search.js?${failures}` : "search.js", scriptUrl);
  try {
    const module = bundle ?? (await import(url.href));
    if (!module.search) throw new SyntaxError("search.js has no search");
    bundle = module;
  } catch (error) {
    failures += 1;
    // An import fails in the same way whether the host is down or the file is bad.
    const { status } = await fetch(url, { method: "HEAD" });
    throw Object.assign(new Error(`${error}`), { code: status < 500 && status !== 429 ? "damaged" : "network" });
  }
  return bundle;
}

start({
  // A failure shows once there is a query.
  prepare: () =>
    load()
      .then(({ prepare }) => prepare())
      .catch(() => {}),
  search: async (query, parameters, signal) => (await load()).search(query, { ...parameters, signal }),
  link: (hit, section) => bundle.link(hit, section),
});
