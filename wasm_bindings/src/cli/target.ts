/** The names that `--target` takes, and what `native` stands for on this machine. */

import { existsSync, readFileSync } from "node:fs";
import type { Input } from "../protocol.js";

export const targetNames = ["sse2", "avx2", "avx512", "neon", "wasm", "native"] as const;
export type TargetName = (typeof targetNames)[number];

/** `features` is the text of Linux's /proc/cpuinfo. Other systems have none, and get their processor's usual target. */
export function targetOfMachine(architecture: string, features?: string): Input["target"] {
  if (architecture.startsWith("arm")) return "neon";
  if (features === undefined) return "avx2";
  return /\bavx512f\b/.test(features) ? "avx512" : /\bavx2\b/.test(features) ? "avx2" : "sse2";
}

export function resolveTarget(name?: TargetName): Input["target"] {
  if (name !== "native") return name;
  const path = "/proc/cpuinfo";
  return targetOfMachine(process.arch, existsSync(path) ? readFileSync(path, "utf8") : undefined);
}
