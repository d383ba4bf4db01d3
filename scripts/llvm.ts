/** Builds the LLVM module, engine/llvm, to dist/wasm/llvm.js and llvm.wasm. */

import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { emptyFolder, exclusively, replaceFile, root } from "./cache.js";
import { buildLlvmObjects } from "./llvm-objects.js";
import { run } from "./run.js";
import { toolchain } from "./toolchain.js";

export async function buildLlvm(): Promise<void> {
  const { env } = await toolchain();
  const llvm = await buildLlvmObjects();
  const folder = join(root, "build/llvm");
  const args = [
    ...["cmake", "-S", join(root, "engine/llvm"), "-B", folder, "-G", "Ninja"],
    "-DCMAKE_BUILD_TYPE=MinSizeRel",
    `-DLLVM_SOURCE=${llvm.source}`,
    `-DLLVM_BUILD=${llvm.build}`,
    `-DLLVM_OBJECTS=${llvm.objects.join(";")}`,
  ];
  const stamp = join(folder, "recipe");
  const recipe = [llvm.recipe, ...args].join("\n");
  await exclusively("the LLVM module", async () => {
    if ((await readFile(stamp, "utf8").catch(() => undefined)) !== recipe) {
      await emptyFolder(folder);
      await run("emcmake", args, { env, label: "Configuring the LLVM module" });
      await writeFile(stamp, recipe);
    }
    const output = await run("ninja", ["-C", folder], { env, label: "Compiling the LLVM module" });
    if (/\bwarning:/.test(output)) console.error(output);
    // The page takes llvm.wasm as the sign that the module is there, so it comes last.
    for (const file of ["llvm.js", "llvm.wasm"]) {
      await replaceFile(join(folder, file), join(root, "dist/wasm", file));
    }
  });
}
