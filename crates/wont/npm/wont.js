#!/usr/bin/env node
// The `wont` command of the npm package. Hooks start the native binary itself, never this.

import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import process from "node:process";

/**
 * @param {string} platform As in `linux-x64`.
 * @returns {string | undefined} The binary in that platform's package, if npm installed it.
 */
function findBinary(platform) {
  const name = process.platform === "win32" ? "wont.exe" : "wont";
  try {
    return createRequire(import.meta.url).resolve(`wont-${platform}/bin/${name}`);
  } catch {
    return undefined;
  }
}

const platform = `${process.platform}-${process.arch}`;
const binary = findBinary(platform);
if (binary === undefined) {
  console.error(
    `wont: the package wont-${platform} is missing; install again with optional dependencies, or build Wont with Cargo`,
  );
  process.exit(1);
}

// Ctrl-C reaches the binary too, which may have work to finish first.
process.on("SIGINT", () => {});
const { status, error } = spawnSync(binary, process.argv.slice(2), { stdio: "inherit" });
if (error) {
  console.error(`wont: cannot start ${binary}: ${error.message}`);
}
process.exit(status ?? 1);
