#!/usr/bin/env node
// The `trawline` command of the npm package. It runs the binary that this platform's package holds.

const { spawn } = require("node:child_process");

const platform = `trawline-${process.platform}-${process.arch}`;
const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

function binary() {
  try {
    return require.resolve(`${platform}/trawline${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    console.error(`error: the package ${platform} is not installed; install it too, without --omit=optional`);
    process.exit(1);
  }
}

const child = spawn(binary(), process.argv.slice(2), { stdio: "inherit" });
for (const signal of ENDING_SIGNALS) {
  // A terminal sends Ctrl-C to the binary as well, which would take a second one as an order to quit at once.
  process.on(signal, () => (signal === "SIGINT" && process.stdin.isTTY) || child.kill(signal));
}
child.on("error", (error) => {
  console.error(`error: the binary of ${platform} can't be run: ${error.message}`);
  process.exit(1);
});
child.on("exit", (status, signal) => {
  for (const signal of ENDING_SIGNALS) process.removeAllListeners(signal);
  if (signal) process.kill(process.pid, signal);
  process.exitCode = status ?? 1;
});
