/** Gathers the licence of everything that is built into the site and the package, from each one's own files. */

import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { root, writeWhole } from "./cache.js";
import { islSource } from "./isl.js";
import { emscriptenSetting, toolchain } from "./toolchain.js";

/** The packages of package.json that end up in a bundle. The others only build and test. */
const bundled =
  /^(@(codemirror|lezer|lit|preact)\/.*|workbox-.*|commander|lit|sirv|string-width|three|valibot)$/;

const read = (...path: string[]) => readFile(join(...path), "utf8");

async function npmLicences(): Promise<[string, string][]> {
  const { devDependencies } = JSON.parse(await read(root, "package.json"));
  const names = new Set(Object.keys(devDependencies).filter((name) => bundled.test(name)));
  const licences: [string, string][] = [];
  for (const name of names) {
    const folder = join(root, "node_modules", name);
    const { version, license, dependencies = {} } = JSON.parse(await read(folder, "package.json"));
    for (const needed of Object.keys(dependencies)) if (!needed.startsWith("@types/")) names.add(needed);
    const file = (await readdir(folder)).find((entry) => /^licen[cs]e/i.test(entry));
    licences.push([`${name} ${version}`, file ? await read(folder, file) : license]);
  }
  return licences.sort(([a], [b]) => (a < b ? -1 : 1));
}

async function wasmLicences(): Promise<[string, string][]> {
  const { jsonInclude } = await toolchain();
  const emscripten = await emscriptenSetting("EMSCRIPTEN_ROOT");
  const isl = await islSource();
  const mit = await read(isl, "LICENSE");
  const json = await read(jsonInclude, "nlohmann/json.hpp");
  const imath = await read(isl, "imath/imath.c");
  return [
    ["isl", `${await read(isl, "AUTHORS")}\n${mit}`],
    ["imath", imath.slice(imath.indexOf("  Copyright"), imath.indexOf("*/"))],
    ["nlohmann/json", `Copyright ${/SPDX-FileCopyrightText: (.*)/.exec(json)?.[1]}\n\n${mit}`],
    ["Emscripten", await read(emscripten, "LICENSE")],
    ["musl", await read(emscripten, "system/lib/libc/musl/COPYRIGHT")],
    [
      "LLVM, libc++, libc++abi, libunwind, compiler-rt",
      await read(emscripten, "system/lib/libcxx/LICENSE.TXT"),
    ],
  ];
}

export async function writeLicences(path: string): Promise<void> {
  const all = [
    ["polyplay", await read(root, "LICENSE")],
    ...(await wasmLicences()),
    ...(await npmLicences()),
  ];
  await writeWhole(
    path,
    all.map(([name, text]) => `======== ${name} ========\n\n${text.trimEnd()}\n`).join("\n"),
  );
}
