// MCP as the official SDK's client speaks it, which checks every reply against the protocol's schema.

import { execFileSync } from "node:child_process";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { BINARY, expect, test } from "./harness.js";

const SITE = { "keys.md": "# Keys\n\n## Rotation\n\nRotate signing keys monthly.\n" };

async function useEveryTool(transport) {
  const [client, errors] = [new Client({ name: "test", version: "1" }), []];
  client.onerror = (error) => errors.push(error);
  const options = { timeout: test.info().timeout };
  await client.connect(transport, options);
  try {
    expect(client.getServerVersion().name).toBe("trawline");
    const { tools } = await client.listTools({}, options);
    expect(tools.map(({ name }) => name)).toEqual(["list_sites", "read", "recommend", "search"]);

    const call = (name, input) => client.callTool({ name, arguments: input }, undefined, options);
    const text = async (name, input) => (await call(name, input)).content[0].text;
    expect(await text("list_sites")).toContain("docs");
    expect(await text("search", { query: "monthly" })).toContain("keys.md#rotation");
    expect(await text("recommend", { text: "How often do I rotate keys?" })).toContain("keys.md#rotation");
    expect(await text("read", { url: "keys.md#rotation" })).toContain("## Rotation");
    expect((await call("read", { url: "none.md" })).isError).toBe(true);
    await expect(call("none", {})).rejects.toMatchObject({ code: -32602 });
    expect(errors).toEqual([]);
  } finally {
    await client.close();
  }
}

test("the SDK's client uses every tool on standard input", async ({ folder }) => {
  const data = ["--data", folder()];
  execFileSync(BINARY, [...data, "crawl", folder(SITE), "--site", "docs"], { stdio: "pipe" });
  await useEveryTool(new StdioClientTransport({ command: BINARY, args: [...data, "mcp"] }));
});

test("the SDK's client uses every tool over HTTP", async ({ serve, folder }) => {
  const server = await serve(folder(SITE), "--site", "docs");
  await useEveryTool(new StreamableHTTPClientTransport(new URL(server.url("/mcp"))));
});
