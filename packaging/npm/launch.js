#!/usr/bin/env node
// Starts the binary, where link.js has not put the binary in this file's place.
"use strict";
const { spawn } = require("node:child_process");
const { signals } = require("node:os").constants;
const binary = require("./binary.js");

function fail(error) {
  console.error(`tacit: ${error.message}`);
  process.exit(1);
}

try {
  const child = spawn(binary(), process.argv.slice(2), { stdio: "inherit" });
  // A terminal sends Ctrl-C to both, and the binary decides when to end.
  process.on("SIGINT", () => {});
  for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
  child.on("error", fail);
  child.on("exit", (code, signal) => process.exit(code ?? 128 + signals[signal]));
} catch (error) {
  fail(error);
}
