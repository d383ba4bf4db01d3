/** The functions' bodies in a wasm file, and Binaryen's tools for all else. */

import { join } from "node:path";
import { run } from "./run.js";
import { emscriptenSetting } from "./toolchain.js";

const codeSection = 10;
const features = [
  "exception-handling",
  "bulk-memory",
  "nontrapping-float-to-int",
  "sign-ext",
  "mutable-globals",
];

export const leb128 = (value: number): number[] =>
  value < 128 ? [value] : [128 | (value & 127), ...leb128(value >> 7)];

/** The bodies, and where the section that holds them begins and ends. */
function codeOf(wasm: Buffer) {
  let at = 8;
  const number = () => {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      value |= (wasm[at] & 127) << shift;
      if (wasm[at++] < 128) return value;
    }
  };
  const sized = () => {
    const size = number();
    at += size;
    return wasm.subarray(at - size, at);
  };
  while (at < wasm.length && wasm[at++] !== codeSection) sized();
  const begin = at;
  number();
  return { begin, bodies: Array.from({ length: number() }, sized), end: at };
}

export const functionBodies = (wasm: Buffer) => codeOf(wasm).bodies;

export function withBodies(wasm: Buffer, bodies: Buffer[]): Buffer {
  const { begin, end } = codeOf(wasm);
  const sized = (bytes: Buffer) => [Buffer.from(leb128(bytes.length)), bytes];
  const code = Buffer.concat([Buffer.from(leb128(bodies.length)), ...bodies.flatMap(sized)]);
  return Buffer.concat([wasm.subarray(0, begin), ...sized(code), wasm.subarray(end)]);
}

export async function binaryen(tool: string, from: string, to: string, flags: string[]): Promise<void> {
  const program = join(await emscriptenSetting("BINARYEN_ROOT"), "bin", tool);
  await run(program, [from, "-o", to, ...features.map((feature) => `--enable-${feature}`), ...flags]);
}
