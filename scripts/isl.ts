/** Builds isl into the cache, for wasm or natively, with its own integers in place of GMP. */

import { readFile, rm, writeFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { emptyFolder, inCache, once } from "./cache.js";
import { download, unpack } from "./download.js";
import { run } from "./run.js";
import { nativeToolchain, toolchain } from "./toolchain.js";

const name = "isl-0.27";
const archive = {
  file: `${name}.tar.xz`,
  sha256: "6d8babb59e7b672e8cb7870e874f3f7b813b6e00e6af3f8b04f7579965643d5c",
};

/** The script insists on a compiler for the building machine, which may have none. The library never uses it. */
const buildCompiler = ["CC_FOR_BUILD=emcc", "CPP_FOR_BUILD=emcc -E", "CFLAGS_FOR_BUILD=-O0"];
/** isl's messages name its files, and the download should not tell where it was built. */
const shortPaths = `CPPFLAGS=-ffile-prefix-map=${inCache("sources")}/=`;
const targetOptions = {
  wasm: ["--host=wasm32-unknown-emscripten", "CFLAGS=-Oz -w", shortPaths, ...buildCompiler],
  native: ["CFLAGS=-O2 -w -fPIE"],
};

/** In wasm, these files take most of the engine's time and are built for speed. The rest is built for size. */
const hotFiles = "affine_hull blk ctx dim_map int_sioimath map_simplify seq space tab vec".split(" ");

/**
 * isl 0.27 can take `x >= 0` and `x <= 3 floor(n / 3) + 2` for a pair of constant bounds, because its search
 * for such pairs expects sorted constraints and is given others. A lexicographic optimum then comes out wrong,
 * or fails with "affine expression involves some of the domain dimensions".
 * This line makes the search pass over a constraint that has further variables.
 */
const repair = {
  file: "isl_map.c",
  after: /^static isl_size find_earlier_constraint_in_pair\([\s\S]*?for \(.*\{\n/m,
  line: "if (isl_seq_any_non_zero(bmap->ineq[j] + last + 2, isl_basic_map_dim(bmap, isl_dim_all) - last - 1)) continue;\n",
};
const sourceKey = archive.sha256 + repair.line;

async function applyRepair(folder: string) {
  const path = join(folder, repair.file);
  const text = await readFile(path, "utf8");
  if (!repair.after.test(text)) throw new Error(`${path} has no place for its repair.`);
  await writeFile(path, text.replace(repair.after, `$&${repair.line}`));
}

export async function islSource(): Promise<string> {
  const folder = inCache("sources", name);
  await once("isl-source", sourceKey, async () => {
    const upstream = `https://libisl.sourceforge.io/${archive.file}`;
    const file = await download({ ...archive, debianSource: "isl" }, { ...archive, url: upstream });
    await unpack(file, folder, (await toolchain()).env);
    await applyRepair(folder);
  });
  return folder;
}

/** Resolves to the folder that it is installed in. */
export async function buildIsl(target: "wasm" | "native"): Promise<string> {
  const { env } = await (target === "wasm" ? toolchain() : nativeToolchain());
  const prefix = inCache(`${name}-${target}`);
  const options = [`--prefix=${prefix}`, "--with-int=imath-32", "--disable-shared", ...targetOptions[target]];
  const compiler = await run(target === "wasm" ? "emcc" : (env.CC ?? "cc"), ["-dumpversion"], { env });
  const version = /^\d[\d.]*/m.exec(compiler)?.[0];
  const hot = target === "wasm" ? ["CFLAGS=-O3 -w", ...hotFiles.map((file) => `isl_${file}.lo`)] : [];
  const jobs = `-j${availableParallelism()}`;

  await once(`isl-${target}`, [sourceKey, version, ...options, ...hot].join("\n"), async () => {
    const configure = join(await islSource(), "configure");
    const work = await emptyFolder(inCache("build", `isl-${target}`));
    await emptyFolder(prefix);

    const how = { cwd: work, env, label: `Building isl (${target})` };
    if (target === "wasm") await run("emconfigure", [configure, ...options], how);
    else await run(configure, options, how);
    await run("make", [jobs, "gitversion.h", ...hot], how);
    const install = ["libLTLIBRARIES", "pkgincludeHEADERS", "nodist_pkgincludeHEADERS"];
    await run("make", [jobs, ...install.map((part) => `install-${part}`)], how);
    await rm(work, { recursive: true });
  });
  return prefix;
}
