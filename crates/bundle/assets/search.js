// Searches a static bundle. This file only fetches and inflates: all of the search itself is
// Trawline's Rust, as WebAssembly. `trawline bundle` puts the constant BUILD before it.

/**
 * @typedef {import("./widget-parts.js").Results} Results
 * @typedef {{ block: number, file: string, start: number, end: number }} Location
 * @typedef {Uint8Array<ArrayBuffer>} Bytes
 * @typedef {Record<string, string | number | boolean | string[] | undefined | null>} Options
 */

const TIMEOUT_MS = 30_000;
/** Blocks that are further apart than this are worth a request each. */
const MAX_GAP_BYTES = 1500;
const [encoder, decoder] = [new TextEncoder(), new TextDecoder("utf-8", { ignoreBOM: true })];

/** Changes whenever the bundle does. */
export const build = BUILD.manifest + BUILD.module;

/** Its `code` is `request` for a query past a limit, `network`, `damaged` or `blocked`. */
class SearchError extends Error {
  /**
   * @param {string} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @param {string} file */
function damaged(file) {
  return new SearchError("damaged", `${file} is missing or damaged; run trawline bundle, and upload all its files`);
}

/** @type {Map<string, Bytes>} What a host that ignores ranges has sent. */
const wholeFiles = new Map();
let hasRanges = false;

/**
 * The zlib streams at some places of a file, which are in order. Each has its own checksum.
 * @param {string} file
 * @param {{ start: number, end?: number }[]} places
 * @returns {Promise<Bytes[]>}
 */
async function read(file, places, isRetry = false) {
  const [first, end] = [places[0].start, places[places.length - 1].end];
  try {
    let [bytes, offset] = [wholeFiles.get(file), 0];
    if (!bytes) {
      // A second try asks for the whole file, past any cache.
      /** @type {RequestInit} */
      const options = isRetry ? { cache: "reload" } : { headers: { range: `bytes=${first}-${end ? end - 1 : ""}` } };
      const reply = await fetch(new URL(file, import.meta.url), {
        ...options,
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      if (!reply.ok) throw reply.status === 429 || reply.status >= 500 ? new Error() : damaged(file);
      bytes = new Uint8Array(await reply.arrayBuffer());
      if (reply.status === 206) [hasRanges, offset] = [true, first];
      else if (end) wholeFiles.set(file, bytes);
    }
    const parts = places.map(({ start, end }) => bytes.subarray(start - offset, end && end - offset));
    return await Promise.all(parts.map(inflate)).catch(() => Promise.reject(damaged(file)));
  } catch (error) {
    wholeFiles.delete(file);
    if (!isRetry) return read(file, places, true);
    throw error instanceof SearchError ? error : new SearchError("network", `${file} can't be fetched; try again`);
  }
}

/** @param {Bytes} bytes */
async function inflate(bytes) {
  const inflated = new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(inflated).arrayBuffer());
}

/** @param {string} file */
async function readWhole(file) {
  return (await read(file, [{ start: 0 }]))[0];
}

/**
 * Puts together a module whose opcodes and operands were compressed apart, by `cargo xtask wasm`.
 * @param {Bytes} split A table from opcodes to the streams of their operands, the ends of seven streams, and those.
 */
function joinStreams(split) {
  const [streams, next] = [split.subarray(284), [0, ...new Uint32Array(split.buffer, 256, 7)]];
  const module = streams.slice();
  for (let at = 0, pending = 0; at < next[7]; at++) {
    const byte = streams[next[pending && (pending & 15) - 1]++];
    module[at] = byte;
    if (!pending) pending = split[byte];
    else if (byte < 128) pending >>= 4;
  }
  return module;
}

/** A WebAssembly module, whose functions take bytes and reply with text. */
class Module {
  /** @type {any} */
  exports;
  reply = "";

  /**
   * @param {string} file
   * @param {Record<string, Function>} host
   */
  async load(file, host = {}) {
    /** @type {(at: number, length: number) => void} */
    const reply = (at, length) => {
      this.reply = this.text(at, length);
    };
    const { instance } = await WebAssembly.instantiate(joinStreams(await readWhole(file)), {
      host: { ...host, reply },
    }).catch((error) => {
      console.warn(error);
      throw new SearchError("blocked", "script-src needs 'wasm-unsafe-eval'");
    });
    this.exports = instance.exports;
    return this;
  }

  /** @type {(at: number, length: number) => string} */
  text = (at, length) => decoder.decode(new Uint8Array(this.exports.memory.buffer, at, length));

  /**
   * Writes the input of the next call, and returns the functions.
   * @param {string | Bytes} input
   */
  with(input) {
    const bytes = typeof input === "string" ? encoder.encode(input) : input;
    const at = this.exports.input(bytes.length);
    new Uint8Array(this.exports.memory.buffer, at).set(bytes);
    return this.exports;
  }
}

/** Loads the code and the manifest. The analyser takes Unicode's tables from the browser. */
async function open() {
  const main = new Module();
  /** @type {Record<string, Module>} */
  const stemmers = {};
  /** @type {(change: (text: string) => string) => (at: number, length: number) => void} */
  const changing = (change) => (at, length) => main.with(change(main.text(at, length)));
  const host = {
    /** @param {number} point */
    category(point) {
      const has = (/** @type {RegExp} */ property) => Number(property.test(String.fromCodePoint(point)));
      return has(/[\p{L}\p{Nd}\p{Nl}]/u) + 2 * has(/\p{M}/u) + 4 * has(/\p{DI}/u);
    },
    normalise: changing((text) => Array.from(text.normalize("NFKC"), (letter) => letter.toLowerCase()).join("")),
    decompose: changing((text) => text.normalize("NFD")),
    /** @type {(name: number, nameLength: number, at: number, length: number) => void} */
    stem(name, nameLength, at, length) {
      const [stemmer, word] = [stemmers[main.text(name, nameLength)], main.text(at, length)];
      stemmer?.with(word).stem();
      main.with(stemmer?.reply ?? word);
    },
  };
  const [manifest] = await Promise.all([
    readWhole(BUILD.manifest),
    main.load(BUILD.module, host),
    ...Object.entries(BUILD.stemmers).map(async ([name, file]) => {
      stemmers[name] = await new Module().load(file);
    }),
  ]);
  if (!main.with(manifest).open()) throw damaged(BUILD.manifest);
  return main;
}

/** @type {Promise<Module> | undefined} */
let opened;

/** Loads what every search needs, ahead of the first. */
export function prepare() {
  opened ??= open().catch((error) => {
    opened = undefined;
    throw error;
  });
  return opened;
}

/** @type {Map<number, Promise<void>>} The blocks that are on their way, which searches share. */
const loading = new Map();

/**
 * @param {Module} main
 * @param {Location[]} needs In the order of files and of bytes.
 */
function loadBlocks(main, needs) {
  /** @type {Location[][]} */
  const requests = [];
  for (const need of needs.filter(({ block }) => !loading.has(block))) {
    const last = requests.at(-1)?.at(-1);
    if (last?.file === need.file && (!hasRanges || need.start - last.end <= MAX_GAP_BYTES)) requests.at(-1)?.push(need);
    else requests.push([need]);
  }
  for (const blocks of requests) {
    const loaded = read(blocks[0].file, blocks)
      .then((contents) => {
        if (!blocks.every(({ block }, at) => main.with(contents[at]).load(block))) throw damaged(blocks[0].file);
      })
      .finally(() => blocks.map(({ block }) => loading.delete(block)));
    for (const { block } of blocks) loading.set(block, loaded);
  }
  return Promise.all(needs.map(({ block }) => loading.get(block)));
}

/** @type {{ build: string, search: typeof search } | undefined} A later bundle, which has replaced this one's files. */
let successor;

/**
 * Resolves to what the server's `/api/search` returns. `options` has its other parameters, and may
 * have a `signal` that ends the search early.
 * @param {string} query
 * @param {Options | { signal?: AbortSignal }} options
 * @returns {Promise<Results>}
 */
export async function search(query, options = {}) {
  if (successor) return successor.search(query, options);
  const { signal, ...rest } = /** @type {Options & { signal?: AbortSignal }} */ (options);
  if (rest.category?.toString()) throw new SearchError("request", "a bundle has no categories; filter by path");
  // As the server does, this takes a page's path as it stands in a URL.
  rest.from &&= new URLSearchParams(`_=${String(rest.from).replace(/[+&]/g, encodeURIComponent)}`).get("_");
  const pairs = Object.entries({ ...rest, q: query }).flatMap(([name, values]) =>
    [values ?? []].flat().flatMap((value) => [name, String(value).replaceAll("\0", " ")]),
  );
  try {
    const main = await prepare();
    for (;;) {
      signal?.throwIfAborted();
      if (!main.with(pairs.join("\0")).search()) throw new SearchError("request", main.reply);
      const { results, needs } = JSON.parse(main.reply);
      if (results) return results;
      await loadBlocks(main, needs);
    }
  } catch (error) {
    if (!(error instanceof SearchError) || error.code !== "damaged") throw error;
    // This script may have come from a cache, and name files that a later bundle has removed.
    const latest = await import(new URL(`?${Date.now()}`, import.meta.url).href).catch(() => ({ build }));
    if (latest.build === build) throw error;
    successor = latest;
    return search(query, options);
  }
}

/**
 * The address of a hit, or of one of its sections.
 * @param {import("./widget-parts.js").Hit} hit
 * @param {import("./widget-parts.js").Section} section
 */
export function link(hit, section = hit) {
  if (!hit.local && /^https?:\/\//i.test(section.url)) return section.passage_url ?? section.url;
  const root = Object.hasOwn(BUILD.roots, hit.site) ? BUILD.roots[hit.site] : "../";
  const path = hit.id
    .replace(/(^|\/)index\.html$/, "$1")
    .split("/")
    .map(encodeURIComponent)
    .join("/");
  const url = new URL(`./${root}${path.replace(/^\/+/, "")}`, import.meta.url);
  url.hash = (section.anchor?.replaceAll("%", "%25") ?? "") + (section.passage_url?.match(/:~:[^:]*$/) ?? "");
  return url.href;
}
