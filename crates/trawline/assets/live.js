// Keeps `#live` as the server would draw it now, for as long as that has `data-busy`.

import { fetchScreen } from "./offline.js";

const PAUSE_MS = 600;
const RETRY_MS = 3000;

/**
 * Makes `shown` like `next`, keeping the nodes that both have, and so the focus and what is unfolded.
 * @param {ChildNode} shown
 * @param {ChildNode} next
 */
function morph(shown, next) {
  if (shown.isEqualNode(next)) return;
  if (
    !(shown instanceof Element && next instanceof Element && shown.tagName === next.tagName && shown.id === next.id)
  ) {
    shown.replaceWith(next);
    return;
  }
  for (const name of new Set([...shown.getAttributeNames(), ...next.getAttributeNames()])) {
    const value = next.getAttribute(name);
    if (name === "open" || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
  const [old, fresh] = [[...shown.childNodes], [...next.childNodes]];
  for (const [place, child] of old.entries()) {
    if (place < fresh.length) morph(child, fresh[place]);
    else child.remove();
  }
  shown.append(...fresh.slice(old.length));
}

/** @param {Element} live */
async function follow(live) {
  let pause = PAUSE_MS;
  while (live.hasAttribute("data-busy")) {
    await new Promise((resume) => setTimeout(resume, pause));
    if (document.hidden) continue;
    const screen = await fetchScreen(location.href);
    const page = screen && screen.status < 500 ? screen.page : undefined;
    pause = page ? PAUSE_MS : RETRY_MS;
    if (!page) continue;
    const next = page.querySelector("#live");
    // The address now shows another screen, as the start page gives way to search.
    if (!next) return location.reload();
    morph(live, next);
  }
}

const live = document.querySelector("#live");
if (live) follow(live);
