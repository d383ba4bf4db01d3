/**
 * Adds to a built site the hashed files of the builds that were published before it. A tab or a widget that was
 * opened earlier loads its parts on first use, and must still find them.
 *
 *     node --import tsx scripts/keep-published.ts URL [FOLDER]
 */

import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { isHashed } from "../web/src/hashed.js";
import { root } from "./cache.js";

/** builds.json: the files of each build that the site holds, the newest first. */
interface Builds {
  version: 1;
  builds: string[][];
}

const keptBuilds = 10;

const [address, folder = join(root, "dist/site")] = process.argv.slice(2);
if (!address) throw new Error("Give the address of the published site.");

/** Undefined for a file that the site lacks, as all are before the first publication. */
async function published(path: string): Promise<Response | undefined> {
  const response = await fetch(new URL(path, address.replace(/\/?$/, "/")));
  if (response.status === 404) return undefined;
  if (!response.ok) throw new Error(`The published site answered ${response.status} for ${path}.`);
  return response;
}

const own: Builds = JSON.parse(await readFile(join(folder, "builds.json"), "utf8"));
const earlier: Builds | undefined = await (await published("builds.json"))?.json();
const kept = (earlier?.builds ?? [])
  .filter((files) => `${files}` !== `${own.builds[0]}`)
  .slice(0, keptBuilds - 1);
for (const path of kept.flat().filter(isHashed)) {
  const file = join(folder, path);
  const response = existsSync(file) ? undefined : await published(path);
  if (!response) continue;
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, Buffer.from(await response.arrayBuffer()));
}
await writeFile(join(folder, "builds.json"), JSON.stringify({ ...own, builds: [own.builds[0], ...kept] }));
console.log(`Kept the files of ${kept.length} earlier ${kept.length === 1 ? "build" : "builds"}.`);
