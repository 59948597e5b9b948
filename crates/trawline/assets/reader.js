// Marks the outline's line for the section that is being read, and unfolds the outline
// where it stands beside the text.

/** A section counts as reached this far below the top of the window. */
const REACH_PX = 96;

/** @param {HTMLDetailsElement} outline */
function follow(outline) {
  const lines = [...outline.querySelectorAll("a")].map((link) => ({
    link,
    anchor: document.getElementById(decodeURIComponent(link.hash.slice(1))),
  }));
  const mark = () => {
    const reached = lines.filter(({ anchor }) => anchor && anchor.getBoundingClientRect().top < REACH_PX).at(-1);
    for (const line of lines) line.link.ariaCurrent = line === reached ? "location" : null;
  };
  addEventListener("scroll", mark, { passive: true });
  mark();
}

const outline = document.querySelector(".outline details");
if (outline instanceof HTMLDetailsElement) {
  outline.open = getComputedStyle(outline).position === "sticky";
  follow(outline);
}
