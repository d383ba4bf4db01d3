/** The user's cache folder, and ways to fill it that survive an interruption and two runs at once. */

import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { withLock } from "./lock.js";

export const root = resolve(fileURLToPath(new URL("..", import.meta.url)));

export function inCache(...parts: string[]): string {
  const { POLYPLAY_CACHE, XDG_CACHE_HOME } = process.env;
  return resolve(POLYPLAY_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "polyplay"), ...parts);
}

/**
 * Runs `build` unless it has finished before with the same `recipe`, a text that holds all that the
 * product depends on. `build` must cope with whatever an interrupted run left behind.
 */
export async function once(name: string, recipe: string, build: () => Promise<void>): Promise<void> {
  const stamp = inCache("stamps", name);
  const isDone = async () => (await readFile(stamp, "utf8").catch(() => undefined)) === recipe;
  if (await isDone()) return;
  await withLock(inCache("locks", name), name, async () => {
    if (await isDone()) return;
    await rm(stamp, { force: true });
    await build();
    await writeWhole(stamp, recipe);
  });
}

/** Keeps two runs in this checkout from doing the same work at once. */
export function exclusively<T>(what: string, work: () => Promise<T>): Promise<T> {
  return withLock(join(root, "build/locks", what.replaceAll(" ", "-")), what, work);
}

/** A reader sees the old file or the new one, never a part. */
export async function writeWhole(path: string, content: string | Uint8Array, mode?: number): Promise<void> {
  const draft = `${path}.${process.pid}.tmp`;
  await mkdir(dirname(path), { recursive: true });
  await writeFile(draft, content, { mode });
  await rename(draft, path);
}

export async function replaceFile(from: string, to: string): Promise<void> {
  await writeWhole(to, await readFile(from));
}

export async function emptyFolder(path: string): Promise<string> {
  await rm(path, { recursive: true, force: true });
  await mkdir(path, { recursive: true });
  return path;
}
