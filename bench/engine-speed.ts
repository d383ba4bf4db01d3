/** The engine's own time and memory. */

import { existsSync } from "node:fs";
import { mkdir, rm, symlink } from "node:fs/promises";
import { join } from "node:path";
import { root } from "../scripts/cache.js";
import { buildIsl } from "../scripts/isl.js";
import { run } from "../scripts/run.js";
import { nativeToolchain, toolchain } from "../scripts/toolchain.js";
import { NativeProgram } from "../wasm_bindings/src/native-program.js";
import { median } from "../wasm_bindings/src/run/timing.js";
import { loadEngine, succeeded, unseen } from "./engine.js";
import { kernels } from "./kernels.js";
import { type Finding, geometricMean, least, milliseconds, printTable, timed, times } from "./report.js";

/** The engine at -O2 on the system's isl, which computes with GMP. Its headers are the pinned ones. */
async function buildNativePeer(): Promise<NativeProgram> {
  const { env, cmakeArgs } = await nativeToolchain();
  const library = (await run(env.CC ?? "cc", ["-print-file-name=libisl.a"], { env })).trim();
  if (!existsSync(library)) throw new Error("Install libisl-dev, which the native baseline uses.");
  const folder = join(root, "build/bench/native");
  const prefix = join(folder, "isl");
  await rm(prefix, { recursive: true, force: true });
  await mkdir(join(prefix, "lib"), { recursive: true });
  await symlink(library, join(prefix, "lib/libisl.a"));
  await symlink(join(await buildIsl("native"), "include"), join(prefix, "include"));
  const settings = [
    `-DISL_PREFIX=${prefix}`,
    `-DJSON_INCLUDE_DIR=${(await toolchain()).jsonInclude}`,
    "-DCMAKE_CXX_FLAGS=-O2",
    "-DCMAKE_UNITY_BUILD=ON",
    "-DCMAKE_CXX_STANDARD_LIBRARIES=-lgmp",
  ];
  await run("cmake", ["-S", root, "-B", folder, "-G", "Ninja", ...settings, ...cmakeArgs], { env });
  await run("ninja", ["-C", folder, "polyplay-engine"], { env, label: "Compiling the native baseline" });
  return NativeProgram.at(join(folder, "polyplay-engine"), "the native baseline");
}

export async function againstNative(): Promise<Finding[]> {
  const native = await buildNativePeer();
  const engine = await loadEngine();
  const request = (source: string) => ({ source: unseen(source), steps: "auto" });
  for (const { source } of kernels) engine.request("codegen", request(source));
  const rows = [];
  for (const { name, source } of kernels) {
    const natively = async () =>
      succeeded(JSON.parse(await native.call(JSON.stringify({ op: "codegen", ...request(source) }))));
    rows.push({
      name,
      peer: await least(3, () => timed(natively)),
      own: await least(3, () => timed(() => engine.request("codegen", request(source)))),
    });
  }
  native.end();
  printTable(
    "`codegen -t auto`, in ms",
    ["Kernel", "Native, GMP", "wasm", "Ratio"],
    rows.map(({ name, peer, own }) => [name, milliseconds(peer), milliseconds(own), times(own / peer)]),
  );
  const ratios = rows.map(({ peer, own }) => own / peer);
  const [mean, worst] = [geometricMean(ratios), Math.max(...ratios)];
  return [
    {
      measure: "engine in wasm over native, geometric mean and worst",
      goal: "≤ 1.0×, ≤ 2×",
      found: `${times(mean)}, ${times(worst)}`,
      holds: mean <= 1 && worst <= 2,
    },
  ];
}

export async function changedTileSize(): Promise<Finding[]> {
  const engine = await loadEngine();
  for (const { source } of kernels) engine.request("analyze", { source, steps: "auto" });
  const rows: { row: string[]; ratios: number[] }[] = [];
  for (const { name, source } of kernels) {
    const row = [name];
    const ratios = [];
    for (const code of [false, true]) {
      const text = unseen(source);
      const ask = (size: number) =>
        timed(() => engine.request("analyze", { source: text, steps: `auto tile=${size}`, code }));
      const first = await ask(32);
      const changed = median([await ask(24), await ask(40), await ask(48)]);
      row.push(milliseconds(first), milliseconds(changed), times(changed / first));
      ratios.push(changed / first);
    }
    rows.push({ row, ratios });
  }
  printTable(
    "`auto` with another tile size, in ms",
    ["Kernel", "First", "Changed", "Ratio", "First, with code", "Changed", "Ratio"],
    rows.map(({ row }) => row),
  );
  return ["without", "with"].map((word, k) => {
    const mean = geometricMean(rows.map(({ ratios }) => ratios[k]));
    return {
      measure: `a changed tile size over the first request, ${word} code`,
      goal: "≤ 0.5×",
      found: times(mean),
      holds: mean <= 0.5,
    };
  });
}

export async function memoryAfterEdits(): Promise<Finding[]> {
  const engine = await loadEngine();
  const start = engine.heapEnd();
  const grown: number[] = [];
  for (let edit = 1; edit <= 10_000; edit++) {
    const source = unseen(
      `for (i = ${edit % 7}; i < n; i++) A${edit}[i + ${edit % 5}] += A${edit}[i] * ${edit};`,
    );
    const input = { source, steps: `tile i size=${2 + (edit % 9)}` };
    engine.request("analyze", input);
    engine.request("plot", input);
    if (edit === 100 || edit === 10_000) grown.push(engine.heapEnd() - start);
  }
  const ratio = grown[1] / grown[0];
  const found = `${times(ratio)} (${grown.map((bytes) => `${Math.round(bytes / 1024)} KiB`).join(", then ")})`;
  return [{ measure: "heap after 10,000 edits over 100", goal: "≤ 1.1×", found, holds: ratio <= 1.1 }];
}

export async function manyNests(): Promise<Finding[]> {
  const engine = await loadEngine();
  const nest = (k: number) =>
    `for (i = 1; i < n; i++) for (j = 1; j < n; j++) A${k}[j][i] = A${k}[j - 1][i] + A${k}[j][i - 1];`;
  const timeFor = (length: number) => {
    const source = Array.from({ length }, (_, k) => nest(k)).join("\n");
    // The nests make one region, and a hundred take longer than its default limit.
    const request = { steps: "auto", assumeNoAlias: true, workSeconds: 120 };
    return least(3, () => timed(() => engine.request("codegen", { source: unseen(source), ...request })));
  };
  const hundred = await timeFor(100);
  const ten = await timeFor(10);
  const found = `${times(hundred / ten)} (${milliseconds(ten)}, then ${milliseconds(hundred)} ms)`;
  return [{ measure: "100 independent nests over 10", goal: "≤ 12×", found, holds: hundred <= 12 * ten }];
}
