// The notice that a screen is out of date, because the server does not answer.

const CHECK_MS = 10_000;

/**
 * Fetches a screen. If the server is down, this shows the notice and gives nothing.
 * @param {URL | string} url
 * @param {AbortSignal} [signal]
 * @returns {Promise<{ status: number, page: Document } | undefined>}
 */
export async function fetchScreen(url, signal) {
  let screen;
  try {
    const reply = await fetch(url, { signal, headers: { accept: "text/html" } });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    // A page without our masthead is a proxy's, which has found no server behind it.
    if (page.querySelector(".masthead")) screen = { status: reply.status, page };
  } catch {
    if (signal?.aborted) return undefined;
  }
  showNotice(!screen);
  return screen;
}

/** @param {boolean} isDown */
function showNotice(isDown) {
  const shown = document.querySelector("#offline");
  if (!isDown) shown?.remove();
  if (!isDown || shown) return;
  const notice = Object.assign(document.createElement("p"), { id: "offline", className: "notice bad", role: "alert" });
  notice.append("The server can’t be reached, so this page may be out of date. Trying again…");
  document.querySelector(".masthead")?.after(notice);
}

// A screen that asks for nothing would never find out. A proxy answers 502 or 504 for a server that is down.
setInterval(async () => {
  if (document.hidden) return;
  const reply = await fetch("/api/health").catch(() => undefined);
  showNotice(!reply || [502, 504].includes(reply.status));
}, CHECK_MS);
