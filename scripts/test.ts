/** Runs every suite on a finished build, each even if an earlier one failed. */

import { readdir } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { root } from "./cache.js";
import { buildNativeEngine } from "./engine.js";
import { findProgram, run, runTool } from "./run.js";
import { nativeToolchain } from "./toolchain.js";

type Env = NodeJS.ProcessEnv;

/** The setting, then PATH, and only then Playwright's own download. */
async function chromiumSetting(): Promise<Env> {
  const path = process.env.POLYPLAY_CHROMIUM || findProgram("chromium", "chromium-browser", "google-chrome");
  if (path) return { POLYPLAY_CHROMIUM: path };
  await runTool("playwright", ["install", "chromium"], { label: "Downloading Chromium" }).catch(() => {
    throw new Error(
      "Install Chromium, or set POLYPLAY_CHROMIUM to its path; Playwright could not download it.",
    );
  });
  return {};
}

async function nodeSuite(folders: string[], env: Env) {
  const all = await readdir(join(root, "tests"), { recursive: true });
  const files = all.filter((file) => file.endsWith(".test.ts") && folders.includes(file.split("/")[0]));
  const flags = ["--test", "--test-reporter=spec", `--test-concurrency=${availableParallelism()}`];
  const paths = files.sort().map((file) => join("tests", file));
  await run(process.execPath, ["--import", "tsx", ...flags, ...paths], { env, loud: true });
}

async function engineSuite(env: Env) {
  const flags = ["--output-on-failure", "--no-tests=error", `-j${availableParallelism()}`];
  await run("ctest", flags, { cwd: await buildNativeEngine(), env, loud: true });
}

/** A suite is named by its folder in tests/. */
export async function chooseSuites(names: string[]): Promise<string[]> {
  const entries = await readdir(join(root, "tests"), { recursive: true });
  const withTests = entries.filter((file) => /\.(test\.ts|spec\.ts|cpp)$/.test(file));
  const suites = [...new Set(withTests.map((file) => file.split("/")[0]))].sort();
  const unknown = names.find((name) => !suites.includes(name));
  if (unknown) throw new Error(`There is no suite \`${unknown}\`; there are ${suites.join(", ")}.`);
  return names.length > 0 ? names : suites;
}

export async function runSuites(suites: string[]): Promise<void> {
  const env = { ...(await nativeToolchain()).env, ...(await chromiumSetting()) };
  const nodeFolders = suites.filter((name) => name !== "engine" && name !== "browser");
  const runners: [string, boolean, () => Promise<unknown>][] = [
    ["engine", suites.includes("engine"), () => engineSuite(env)],
    ["Node", nodeFolders.length > 0, () => nodeSuite(nodeFolders, env)],
    ["browser", suites.includes("browser"), () => runTool("playwright", ["test"], { env, loud: true })],
  ];
  const failed: string[] = [];
  for (const [name, chosen, runner] of runners) {
    if (!chosen) continue;
    await runner().catch((error: Error) => {
      console.error(error.message);
      failed.push(name);
    });
  }
  if (failed.length > 0) throw new Error(`The ${failed.join(" and ")} tests failed.`);
}
