// Suggests completions in the search box, and moves there on "/". The pages work without this.

/**
 * The completions of a half-typed query, or none if the request fails or is overtaken.
 * @param {string} query
 * @param {AbortSignal} signal
 * @returns {Promise<string[]>}
 */
async function completions(query, signal) {
  try {
    const reply = await fetch(`/api/complete?${new URLSearchParams({ q: query, n: "6" })}`, { signal });
    return reply.ok ? (await reply.json()).completions : [];
  } catch {
    return [];
  }
}

/**
 * @param {HTMLInputElement} box
 * @param {HTMLDataListElement} list
 * @returns {void}
 */
function enhance(box, list) {
  let latest = new AbortController();
  box.addEventListener("input", async () => {
    latest.abort();
    latest = new AbortController();
    const { signal } = latest;
    const found = await completions(box.value, signal);
    if (!signal.aborted) list.replaceChildren(...found.map((text) => new Option(text, text)));
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || document.activeElement === box) return;
    event.preventDefault();
    box.focus();
    box.select();
  });
}

const box = document.querySelector("input[name=q]");
if (box instanceof HTMLInputElement && box.list) enhance(box, box.list);
