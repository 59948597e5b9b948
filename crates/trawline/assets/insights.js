// Fits the cloud to a phone, and picks out the links of the page that is pointed at.

import { show } from "./parts.js";

const url = new URL(location.href);
if (matchMedia("(width < 36rem)").matches !== url.searchParams.has("shape")) {
  if (url.searchParams.has("shape")) url.searchParams.delete("shape");
  else url.searchParams.set("shape", "tall");
  show(url);
}

/** @param {Event} event */
function pickOut({ target }) {
  const links = document.querySelector("#links");
  const place = target instanceof Element && target.closest("[data-place]")?.getAttribute("data-place");
  if (!links || (!place && !links.classList.contains("picking"))) return;
  const near = new Set([place]);
  for (const edge of links.querySelectorAll("[data-ends]")) {
    const ends = edge.getAttribute("data-ends")?.split(" ") ?? [];
    const isPicked = Boolean(place && ends.includes(place));
    edge.classList.toggle("picked", isPicked);
    if (isPicked) for (const end of ends) near.add(end);
  }
  for (const page of links.querySelectorAll("[data-place]")) {
    const own = page.getAttribute("data-place");
    page.classList.toggle("picked", own === place);
    page.classList.toggle("near", near.has(own));
  }
  links.classList.toggle("picking", Boolean(place));
}

document.addEventListener("pointerover", pickOut);
document.addEventListener("focusin", pickOut);
