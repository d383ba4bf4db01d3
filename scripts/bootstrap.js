// @ts-check
/** Installs the npm packages if they are missing or out of date, then hands over to main.ts. */

import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { withLock } from "./lock.js";

const root = resolve(fileURLToPath(new URL("..", import.meta.url)));

/** @param {string} message @returns {never} */
function fail(message) {
  console.error(`polyplay: ${message}`);
  process.exit(1);
}

/** @param {string} folder */
function manifest(folder) {
  const path = join(root, folder, "package.json");
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {};
}

/** npm writes its hidden lockfile last, so an interrupted installation lacks it. */
function isInstalled() {
  const pinned = Object.entries(manifest(".").devDependencies);
  return (
    existsSync(join(root, "node_modules/.package-lock.json")) &&
    pinned.every(([name, version]) => manifest(`node_modules/${name}`).version === version)
  );
}

async function install() {
  if (isInstalled()) return;
  console.error("Installing npm packages");
  // The flags of the npm that started this script, such as --global or --dry-run, reach it as variables.
  const flags = [
    "--include=dev",
    "--ignore-scripts",
    "--no-global",
    "--no-dry-run",
    "--no-audit",
    "--no-fund",
  ];
  const npm = spawn("npm", ["ci", "--prefix", root, ...flags], { stdio: ["ignore", 2, 2] });
  const status = await new Promise((done) => npm.on("close", done).on("error", done));
  if (status !== 0) fail("`npm ci` failed.");
}

/** npm runs `prepare` for a tarball and for a git dependency, but also for `npm install` in a checkout. */
function isInstallInCheckout() {
  const { npm_command = "", npm_config_local_prefix, npm_config_global } = process.env;
  return !["pack", "publish"].includes(npm_command) && npm_config_local_prefix === root && !npm_config_global;
}

// Before version 11, `npm pack --ignore-scripts` runs `prepare` all the same.
const isUnwanted = isInstallInCheckout() || process.env.npm_config_ignore_scripts === "true";
if (process.argv[2] === "prepare" && isUnwanted) process.exit(0);

const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  fail(`Install Node 20.19 or later; this is ${process.versions.node}.`);
}
if (process.platform === "win32") fail("Building needs Linux or macOS; on Windows, install WSL.");

process.chdir(root);
await withLock(join(root, "build/locks/npm"), "the npm packages", install);
(await import("tsx/esm/api")).register();
await import("./main.ts");
