// Measures a static bundle beside Pagefind's, in Chromium. It prints a Markdown table.
//
//   node tests/browser/bundle-benchmark.js SITE --trawline PATH --pagefind PATH --questions FILE
//
// Each FILE has lines of {query or text, relevant}. Without --look-ups, those are the last words of
// a sample of titles, and without --typos, the look-ups with one edit.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { chromium } from "@playwright/test";
import { staticHost } from "./static-host.js";

const text = (fallback) => ({ type: "string", default: fallback });
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    trawline: text("target/release/trawline"),
    pagefind: text("pagefind"),
    questions: text(),
    "look-ups": text(),
    typos: text(),
    // The builds to time, the searches to weigh, and those to time.
    builds: text("3"),
    weighed: text("30"),
    timed: text("5"),
  },
});
const [site] = positionals;
/** Lighthouse's slow 4G. */
const MOBILE = { offline: false, latency: 150, downloadThroughput: 200_000, uploadThroughput: 93_750 };

const work = mkdtempSync(join(tmpdir(), "trawline-benchmark-"));
const run = (program, ...args) => execFileSync(program, args, { encoding: "utf8", maxBuffer: 1 << 30, stdio: "pipe" });
const lines = (text) => text.trim().split("\n").map(JSON.parse);
const trawline = (...args) => lines(run(options.trawline, "--data", join(work, "data"), "--json", ...args));
const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
const sample = (items, count) => items.filter((_, at) => at % Math.ceil(items.length / count) === 0);
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);

/** Each loads its code, and then gives five hits with all that a dialog shows of them. */
const ENGINES = {
  trawline: {
    build: (out) => trawline("bundle", site, "-o", out),
    prepare: async () => void (await (await import("/trawline/search.js")).prepare()),
    search: async (query) => void (await (await import("/trawline/search.js")).search(query, { n: 5 })),
  },
  pagefind: {
    build: (out) => run(options.pagefind, "--site", site, "--output-path", out),
    prepare: async () => void (await (await import("/pagefind/pagefind.js")).search("")),
    search: async (query) => {
      const { results } = await (await import("/pagefind/pagefind.js")).search(query);
      await Promise.all(results.slice(0, 5).map((result) => result.data()));
    },
  },
};

function build(name) {
  const out = join(work, name);
  const seconds = Array.from({ length: Number(options.builds) }, () => {
    rmSync(out, { recursive: true, force: true });
    const began = performance.now();
    ENGINES[name].build(out);
    return (performance.now() - began) / 1000;
  });
  const files = readdirSync(out, { recursive: true }).map((file) => statSync(join(out, file)));
  const sizes = files.filter((file) => file.isFile()).map((file) => file.size);
  return { seconds: median(seconds), files: sizes.length, megabytes: sizes.reduce((a, b) => a + b) / 1e6 };
}

function querySets() {
  const read = (file) => file && lines(readFileSync(file, "utf8")).map((it) => ({ ...it, query: it.query ?? it.text }));
  const titled = ({ id, title }) => {
    const words = title.split(/ [—(|]/)[0].match(/[a-z]+/gi) ?? [];
    return { query: words.slice(-3).join(" ").toLowerCase(), relevant: [id] };
  };
  const lookUps =
    read(options["look-ups"]) ??
    sample(trawline("pages"), 300)
      .map(titled)
      .filter((it) => it.query);
  const swapped = ({ query, relevant }, at) => {
    const place = at % Math.max(1, query.length - 1);
    return {
      query: query.slice(0, place) + (query[place + 1] ?? "") + query[place] + query.slice(place + 2),
      relevant,
    };
  };
  return {
    "look-ups": lookUps,
    typos: read(options.typos) ?? lookUps.map(swapped),
    questions: read(options.questions),
  };
}

function mrr(judged, rankings) {
  const pages = judged.map(({ relevant }) => relevant.map((url) => url.split("#")[0]));
  const rank = (_, at) => rankings[at].findIndex((id) => pages[at].includes(id)) + 1;
  return (judged.map(rank).reduce((sum, rank) => sum + (rank && 1 / rank), 0) / judged.length).toFixed(3);
}

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? run("which", "chromium").trim() });
const page = await browser.newPage();
const devtools = await page.context().newCDPSession(page);
await devtools.send("Network.enable");
await devtools.send("Network.setCacheDisabled", { cacheDisabled: true });

/** The median cost of loading an engine's code, and of a search after that, each by a new visitor. */
async function cost(name, host, queries) {
  const costs = [];
  for (const { query } of queries) {
    await page.goto(host.url());
    for (const step of ["prepare", "search"]) {
      const began = performance.now();
      host.requests.length = 0;
      await page.evaluate(ENGINES[name][step], query);
      const kB = host.requests.reduce((sum, it) => sum + it.bytes / 1000, 0);
      costs.push({ step, kB, requests: host.requests.length, ms: performance.now() - began });
    }
  }
  const of = (step, unit) => Math.round(median(costs.filter((it) => it.step === step).map((it) => it[unit])));
  return (unit) => ({ first: of("prepare", unit) + of("search", unit), later: of("search", unit) });
}

const [ours, theirs] = Object.keys(ENGINES).map(build);
row(site, "Trawline", "Without ranges", "Pagefind");
row("---", "---", "---", "---");
for (const unit of ["seconds", "files", "megabytes"]) row(unit, +ours[unit].toFixed(2), "", +theirs[unit].toFixed(2));

trawline("crawl", site);
writeFileSync(join(work, "index.html"), '<!doctype html><html lang="en"><title>Benchmark</title>');
const [ranged, plain] = [await staticHost(work), await staticHost(work, { ranges: false })];
const sets = Object.entries(querySets()).filter(([, judged]) => judged);
const compare = async (queries) => [
  await cost("trawline", ranged, queries),
  await cost("trawline", plain, queries),
  await cost("pagefind", plain, queries),
];
for (const [name, judged] of sets) {
  writeFileSync(join(work, "queries.jsonl"), judged.map(({ query }) => JSON.stringify({ query })).join("\n"));
  const served = trawline("search", "--queries", join(work, "queries.jsonl")).map(({ hits }) =>
    hits.map(({ id }) => id),
  );
  await page.goto(ranged.url());
  const bundled = await page.evaluate(async (judged) => {
    const [{ search }, rankings] = [await import("/trawline/search.js"), []];
    for (const { query } of judged) rankings.push((await search(query)).hits.map(({ id }) => id));
    return rankings;
  }, judged);
  row(`${judged.length} ${name}: MRR@10 (the server's)`, `${mrr(judged, bundled)} (${mrr(judged, served)})`, "", "");
  const costs = await compare(sample(judged, Number(options.weighed)));
  row(`${name}: kB of a first search, a later one`, ...costs.map((it) => Object.values(it("kB")).join(", ")));
  row(`${name}: requests of a later search`, ...costs.map((it) => it("requests").later));
}
if (Number(options.timed)) {
  // A worker, which Pagefind prefers, would go round the throttle.
  await page.addInitScript(() => delete window.Worker);
  await devtools.send("Network.emulateNetworkConditions", MOBILE);
  const costs = await compare(sample(sets[0][1], Number(options.timed)));
  row(
    "look-ups on slow 4G: ms of a first search, a later one",
    ...costs.map((it) => Object.values(it("ms")).join(", ")),
  );
}
await browser.close();
for (const host of [ranged, plain]) host.close();
rmSync(work, { recursive: true });
