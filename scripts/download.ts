/** Gets source archives into the cache. A file is used only if its SHA-256 is the pinned one. */

import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { mkdir, open, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { emptyFolder, inCache } from "./cache.js";
import { withLock } from "./lock.js";
import { findProgram, run, withProgress } from "./run.js";

/** `file` is its name in the cache. */
export type Archive = { file: string; sha256: string } & ({ url: string } | { debianSource: string });

/** The Debian release whose source packages have the pinned versions. */
const debianSuite = "trixie";

async function hasHash(path: string, sha256: string): Promise<boolean> {
  if (!existsSync(path)) return false;
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest("hex") === sha256;
}

/** The address of the Debian mirror that this machine is set up to use. */
async function debianMirror(): Promise<string | undefined> {
  const parts = await readdir("/etc/apt/sources.list.d").catch(() => []);
  const lists = parts
    .filter((name) => /\.(list|sources)$/.test(name))
    .map((name) => `sources.list.d/${name}`);
  for (const list of ["sources.list", ...lists]) {
    const text = await readFile(join("/etc/apt", list), "utf8").catch(() => "");
    const mirror = /^(?:URIs:|deb(?: +\[.*\])?) +(\S+(?:\/debian\/?|\/debian\.list))(?:\s|$)/m.exec(
      text,
    )?.[1];
    if (mirror) return mirror;
  }
  return undefined;
}

/** Uses apt with a private state, so that it needs no root and changes nothing on the system. */
async function fromDebian(source: string, folder: string) {
  const keyring = "/usr/share/keyrings/debian-archive-keyring.gpg";
  const mirror = findProgram("apt-get") && existsSync(keyring) && (await debianMirror());
  if (!mirror) throw new Error("this is not a Debian system.");
  const state = join(folder, "apt");
  await mkdir(join(state, "lists/partial"), { recursive: true });
  await writeFile(
    join(state, "debian.list"),
    `deb-src [signed-by=${keyring}] ${mirror} ${debianSuite} main\n`,
  );
  const settings = [
    "-oDir::Etc::SourceList=/dev/null",
    `-oDir::Etc::SourceParts=${state}`,
    `-oDir::State::Lists=${state}/lists`,
    `-oDir::Cache=${state}`,
  ];
  const options = { cwd: folder, label: `Downloading Debian's source package ${source}` };
  await run("apt-get", [...settings, "update"], options);
  await run("apt-get", [...settings, "source", "--download-only", source], options);
  await rm(state, { recursive: true });
}

async function fromUrl(url: string, path: string) {
  let bytes = 0;
  const megabytes = () => `${Math.round(bytes / 1e6)} MB`;
  await withProgress(`Downloading ${url}`, megabytes, async () => {
    const response = await fetch(url);
    if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}.`);
    const file = await open(path, "w");
    try {
      for await (const chunk of response.body as unknown as AsyncIterable<Uint8Array>) {
        await file.appendFile(chunk);
        bytes += chunk.length;
      }
    } finally {
      await file.close();
    }
  });
}

async function fetchInto(archive: Archive, path: string) {
  const folder = await emptyFolder(`${path}.partial`);
  try {
    if ("url" in archive) await fromUrl(archive.url, join(folder, archive.file));
    else await fromDebian(archive.debianSource, folder);
    for (const name of await readdir(folder)) {
      if (await hasHash(join(folder, name), archive.sha256)) return await rename(join(folder, name), path);
    }
    throw new Error(`its SHA-256 is not ${archive.sha256}.`);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** The path of the first of the alternatives that is in the cache, or else of the first that can be had. */
export function download(...alternatives: Archive[]): Promise<string> {
  const pathOf = ({ file }: Archive) => inCache("downloads", file);
  const { file } = alternatives[0];
  return withLock(inCache("locks", file), file, async () => {
    for (const archive of alternatives)
      if (await hasHash(pathOf(archive), archive.sha256)) return pathOf(archive);
    let reasons = "";
    for (const archive of alternatives) {
      try {
        await fetchInto(archive, pathOf(archive));
        return pathOf(archive);
      } catch (error) {
        reasons += `\n  ${"url" in archive ? archive.url : "Debian"}: ${(error as Error).message}`;
      }
    }
    const last = pathOf(alternatives[alternatives.length - 1]);
    throw new Error(`A download failed. Check the network, or put the file at ${last}.${reasons}`);
  });
}

/** The archive's one top folder becomes `folder`. CMake unpacks it, since not every `tar` reads xz. */
export async function unpack(archive: string, folder: string, env: NodeJS.ProcessEnv): Promise<void> {
  const cwd = await emptyFolder(`${folder}.partial`);
  await run("cmake", ["-E", "tar", "xf", archive], { cwd, env });
  await rm(folder, { recursive: true, force: true });
  await rename(join(cwd, (await readdir(cwd))[0]), folder);
  await rm(cwd, { recursive: true });
}
