// TRAWLINE names the binary, and CHROMIUM the browser if it is not `chromium` on the PATH.

import { execFileSync } from "node:child_process";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { defineConfig } from "@playwright/test";

const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();

export default defineConfig({
  outputDir: join(tmpdir(), "trawline-browser-tests"),
  reporter: "list",
  workers: 1,
  // Tests wait for conditions, so these only bound a failure, even on a very slow machine.
  timeout: 240_000,
  expect: { timeout: Number(process.env.PATIENCE_MS ?? 60_000) },
  use: { actionTimeout: Number(process.env.PATIENCE_MS ?? 60_000), launchOptions: { executablePath } },
});
