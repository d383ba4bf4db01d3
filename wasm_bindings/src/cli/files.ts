/** Reads inputs and writes outputs. A file is replaced only when its new content is whole. */

import { createReadStream } from "node:fs";
import { access, constants, mkdir, open, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { messageOf } from "../failures.js";
import { type Source, sourceOf } from "./encoding.js";
import { causeOf, Refusal } from "./refusal.js";

/** Well above the engine's limit on a source, in any encoding. It ends the reading of an endless stream. */
const mostBytes = 32_000_000;

/** `-` is standard input. */
export async function readSource(path: string): Promise<Source> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > mostBytes) break;
    }
  } catch (error) {
    throw new Refusal(1, "unreadable", `\`${path}\` cannot be read: ${causeOf(error)}.`);
  }
  if (size > mostBytes) {
    throw new Refusal(4, "limit", `\`${path}\` passes the limit of ${mostBytes / 1e6} MB on a file's size.`);
  }
  try {
    return sourceOf(Buffer.concat(chunks));
  } catch (error) {
    throw new Refusal(1, "encoding", `\`${path}\` cannot be read. ${messageOf(error)}`);
  }
}

/** Undefined unless `path` is an ordinary file. */
export async function readHeader(path: string): Promise<string | undefined> {
  const found = await stat(path).catch(() => undefined);
  return found?.isFile() ? (await readSource(path === "-" ? "./-" : path)).bytes : undefined;
}

export async function isFolder(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isDirectory() === true;
}

/** The first of `others` that is the ordinary file at `path`, under whatever name. */
export async function findSameFile(path: string, others: string[]): Promise<string | undefined> {
  const identity = async (name: string) => {
    const found = await stat(name, { bigint: true }).catch(() => undefined);
    return found?.isFile() ? `${found.dev}:${found.ino}` : undefined;
  };
  const own = await identity(path);
  return own && others[(await Promise.all(others.map(identity))).indexOf(own)];
}

export async function makeFolder(path: string): Promise<void> {
  await mkdir(path, { recursive: true }).catch((error) => {
    throw new Refusal(1, "unwritable", `\`${path}\` cannot be made: ${causeOf(error)}.`);
  });
}

async function replace(path: string, bytes: Buffer) {
  const old = await stat(path).catch(() => undefined);
  // A pipe or a device cannot be replaced.
  if (old && !old.isFile()) return writeFile(path, bytes);
  if (old) await access(path, constants.W_OK);

  const target = old ? await realpath(path) : path;
  const draft = join(dirname(target), `.polyplay-${process.pid}-${Date.now()}.tmp`);
  const file = await open(draft, "wx");
  try {
    try {
      if (old) await file.chmod(old.mode);
      await file.writeFile(bytes);
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(draft, target);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Follows a link, and keeps the old file's permissions. */
export async function writeOutput(path: string, bytes: Buffer): Promise<void> {
  await replace(path, bytes).catch((error) => {
    throw new Refusal(1, "unwritable", `\`${path}\` cannot be written: ${causeOf(error)}.`);
  });
}
