/** Runs other programs, with one line of progress, and with their output only if they fail. */

import { type ChildProcess, spawn } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { constants as system } from "node:os";
import { delimiter, join } from "node:path";
import { root } from "./cache.js";

export interface RunOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /** Shown while it runs. */
  label?: string;
  /** Lets the program print for itself. */
  loud?: boolean;
}

const children = new Set<ChildProcess>();

/** No build step may outlive the lock that it runs under. */
export function endChildrenOnSignals(): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.once(signal, () => {
      for (const child of children) child.kill(signal);
      process.exit(128 + system.signals[signal]);
    });
  }
}

/** A terminal gets one line that is rewritten, a log a line every half minute. Quick steps stay silent. */
export async function withProgress<T>(
  label: string,
  detail: () => string,
  work: () => Promise<T>,
): Promise<T> {
  const { isTTY, columns } = process.stderr;
  let seconds = 0;
  const line = () => `${label}: ${[detail(), `${seconds} s`].filter(Boolean).join(", ")}`;
  const timer = setInterval(() => {
    seconds++;
    if (isTTY) process.stderr.write(`\r\x1b[K${line().slice(0, (columns || 80) - 1)}`);
    else if (seconds % 30 === 1) console.error(line());
  }, 1000);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    if (seconds > 0 && (isTTY || seconds > 1)) console.error(`${isTTY ? "\r\x1b[K" : ""}${line()}`);
  }
}

/** Resolves to the end of what the program printed. */
export function run(command: string, args: string[], options: RunOptions = {}): Promise<string> {
  const { cwd = root, env, label, loud } = options;
  let output = "";
  const work = () =>
    new Promise<string>((resolve, reject) => {
      const stdio = loud ? "inherit" : "pipe";
      const child = spawn(command, args, { cwd, env, stdio: ["ignore", stdio, stdio] });
      children.add(child);
      for (const stream of [child.stdout, child.stderr]) {
        stream?.setEncoding("utf8").on("data", (text) => {
          output = (output + text).slice(-20_000);
        });
      }
      child.on("error", (error: NodeJS.ErrnoException) =>
        reject(error.code === "ENOENT" ? new Error(`Install \`${command}\`, which is not on PATH.`) : error),
      );
      child.on("close", (status) => {
        children.delete(child);
        if (status === 0) resolve(output);
        else reject(new Error(`${label ?? `\`${command}\``} failed.${output && `\n${output.trimEnd()}`}`));
      });
    });
  const ninjaCount = () => [...output.matchAll(/^\[(\d+\/\d+)\]/gm)].at(-1)?.[1] ?? "";
  return label && !loud ? withProgress(label, ninjaCount, work) : work();
}

/** Runs a program of node_modules/.bin. */
export function runTool(name: string, args: string[], options?: RunOptions): Promise<string> {
  return run(join(root, "node_modules/.bin", name), args, options);
}

export function findProgram(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(isProgram);
}

export function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
