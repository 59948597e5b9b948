// What the search dialog and a support form's suggestions share. It is joined to each.

/**
 * @typedef {{ url: string, anchor: string | null, passage_url: string | null, heading: string, trail: string[],
 *   snippet: string, highlights: [number, number][] }} Section
 * @typedef {Section & { id: string, site: string, title: string, local: boolean, partial: boolean,
 *   version: string | null, sections: Section[] }} Hit
 * @typedef {{ query: string, corrected?: string, total: number, at_least: boolean, hits: Hit[] }} Results
 */

const script = /** @type {HTMLScriptElement} */ (document.currentScript);
export const settings = script.dataset;
/** Read once, as a relative address means another file after a site has changed its page's. */
export const scriptUrl = script.src;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/**
 * An element that holds `content` out of reach of the page's styles.
 * @param {string} tag
 * @param {HTMLElement} content
 */
export function isolated(tag, content) {
  const [host, sheet] = [document.createElement(tag), new CSSStyleSheet()];
  sheet.replaceSync(STYLE);
  const root = host.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [sheet];
  root.append(content);
  return host;
}

/**
 * Makes `part` dark if the page's text is light, which follows any theme switch that the page has.
 * @param {HTMLElement} part
 */
export function matchTheme(part) {
  const ink = getComputedStyle(document.body).color;
  // Mixing gives any kind of colour as `color(srgb r g b)`.
  part.style.outlineColor = `color-mix(in srgb, ${ink}, ${ink})`;
  const [red, green, blue] = (getComputedStyle(part).outlineColor.match(/-?[\d.]+(e-\d+)?/g) ?? []).map(Number);
  part.style.outlineColor = "";
  part.style.colorScheme = settings.theme ?? (0.3 * red + 0.6 * green + 0.1 * blue > 0.55 ? "dark" : "light");
}

/** The values of each filter that the script tag has. */
export function filters() {
  const values = (/** @type {string} */ name) =>
    settings[name]?.split(",").map((value) => value.trim().replaceAll("%2C", ","));
  return Object.fromEntries(["site", "path", "language", "version"].map((name) => [name, values(name) ?? []]));
}

/**
 * An address on the server, within the script tag's filters.
 * @param {string} path
 */
export function filtered(path) {
  const url = new URL(path, scriptUrl);
  for (const [name, values] of Object.entries(filters())) {
    for (const value of values) url.searchParams.append(name, value);
  }
  return url;
}

/**
 * Where a section is: on the web if it has an http(s) address, else in the server's reader view.
 * @param {Hit} hit
 * @param {Section} section
 */
export function link(hit, section) {
  if (!hit.local && /^https?:\/\//i.test(section.url)) return section.passage_url ?? section.url;
  const parts = hit.id.split("/");
  // A browser would resolve such parts away.
  const path = [hit.site, ...(parts.some((part) => /^\.{0,2}$/.test(part)) ? [hit.id] : parts)];
  const url = new URL(`read/${path.map(encodeURIComponent).join("/")}`, scriptUrl);
  url.hash = encodeURIComponent(section.anchor ?? "") + (section.passage_url?.match(/:~:[^:]*$/) ?? "");
  return url.href;
}

/** @param {Section} section */
export function snippet({ snippet, highlights }) {
  // Highlights count characters, and a string's indices do not.
  const characters = [...snippet];
  const edges = [0, ...highlights.flat()];
  const pieces = edges.map((from, place) => {
    const text = characters.slice(from, edges[place + 1]).join("");
    return place % 2 ? element("mark", {}, text) : text;
  });
  return element("p", { dir: "auto" }, ...pieces);
}

/**
 * The headings above a hit's best section, from the page's title down.
 * @param {Hit} hit
 */
export function trail({ title, heading, trail }) {
  // A title tends to be the first heading with the site's name added.
  return (title.includes(trail[0] ?? heading) ? trail : [title, ...trail]).join(" › ");
}
