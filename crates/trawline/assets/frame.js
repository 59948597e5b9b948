// What every screen shares: keys that lead to the search box, and buttons that copy.

/** @param {KeyboardEvent} event */
function asksForSearch({ key, ctrlKey, metaKey, altKey, shiftKey, target }) {
  if (ctrlKey || metaKey) return key === "k" && !altKey && !shiftKey;
  return key === "/" && !(target instanceof Element && target.matches("input, textarea, select"));
}

document.addEventListener("keydown", (event) => {
  const box = document.querySelector("[role=search] input[name=q]");
  if (!(box instanceof HTMLInputElement && asksForSearch(event))) return;
  event.preventDefault();
  box.focus();
  box.select();
});

// Such a button copies the element before it. Only a secure page may use the clipboard.
for (const button of document.querySelectorAll("button[data-copies]")) {
  button.toggleAttribute("hidden", !isSecureContext);
  button.addEventListener("click", () => {
    navigator.clipboard.writeText(button.previousElementSibling?.textContent ?? "").then(
      () => button.replaceChildren("Copied"),
      () => button.replaceChildren("Not allowed"),
    );
  });
}

// The second click of a double click would send a form again, and so queue a second crawl or upload.
document.addEventListener("click", (event) => {
  const button = event.target instanceof Element ? event.target.closest("form[method=post] button") : null;
  if (button && event.detail > 1) event.preventDefault();
});
