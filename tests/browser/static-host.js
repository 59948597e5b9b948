// A static host on loopback, which counts what it sends.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { gzipSync } from "node:zlib";

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".json": "application/json",
  ".svg": "image/svg+xml",
};

/**
 * Serves the folder `root` at the path `base`, with `headers`. It gzips scripts, and answers range
 * requests if `ranges` is set. `requests` gets the path and the bytes of each reply.
 */
export async function staticHost(root, { base = "/", ranges = true, headers = {} } = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const path = decodeURIComponent(new URL(request.url, "http://host").pathname).replace(/\/$/, "/index.html");
    let body = path.startsWith(base) && (await readFile(join(root, path.slice(base.length))).catch(() => false));
    if (!body) return response.writeHead(path === "/favicon.ico" ? 204 : 404).end();
    const own = { ...headers, "content-type": TYPES[extname(path)] ?? "application/octet-stream" };
    const [range, first, last] = (ranges && request.headers.range?.match(/^bytes=(\d+)-(\d*)$/)) || [];
    if (range) {
      const end = Math.min(body.length, last ? Number(last) + 1 : Infinity);
      own["content-range"] = `bytes ${first}-${end - 1}/${body.length}`;
      body = body.subarray(Number(first), end);
    } else if ([".js", ".json"].includes(extname(path))) {
      [body, own["content-encoding"]] = [gzipSync(body), "gzip"];
    }
    requests.push({ path, bytes: body.length });
    response.writeHead(range ? 206 : 200, { ...own, "content-length": body.length }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    requests,
    url: (path = "") => `http://127.0.0.1:${server.address().port}${base}${path}`,
    close: () => server.close().closeAllConnections(),
  };
}
