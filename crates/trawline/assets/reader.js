// Marks the outline's line for the section that is being read, and unfolds the outline
// where it stands beside the text.

/** A section counts as reached this far below the top of the window. */
const REACH_PX = 96;

/**
 * Scrolls the outline, and never the page, so that one of its lines shows.
 * @param {HTMLElement} outline
 * @param {HTMLElement} link
 */
function keepInView(outline, link) {
  const [frame, line] = [outline, link].map((element) => element.getBoundingClientRect());
  const bottom = Math.min(frame.bottom, innerHeight);
  if (line.top < frame.top || line.bottom > bottom) outline.scrollTop += line.top - (frame.top + bottom) / 2;
}

/** @param {HTMLDetailsElement} outline */
function follow(outline) {
  const lines = [...outline.querySelectorAll("a")].map((link) => ({
    link,
    anchor: document.getElementById(decodeURIComponent(link.hash.slice(1))),
  }));
  const mark = () => {
    const reached = lines.filter(({ anchor }) => anchor && anchor.getBoundingClientRect().top < REACH_PX).at(-1);
    for (const line of lines) line.link.ariaCurrent = line === reached ? "location" : null;
    if (reached) keepInView(outline, reached.link);
  };
  addEventListener("scroll", mark, { passive: true });
  mark();
}

const outline = document.querySelector(".outline details");
if (outline instanceof HTMLDetailsElement) {
  outline.open = getComputedStyle(outline).position === "sticky";
  follow(outline);
}
