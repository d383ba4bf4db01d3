/** What a `codegen` costs past each limit and at ten times the usual size, in a Node process of its own. */

import { execFileSync } from "node:child_process";
import { limitInputs, sizedInputs } from "../tests/api/limit-inputs.js";
import type { CodegenRequest } from "../wasm_bindings/src/protocol.js";
import { type Finding, printTable } from "./report.js";

export interface Cost {
  status: number;
  /** Of the processor. */
  seconds: number;
  megabytes: number;
}

const child = `
  import { readFileSync } from "node:fs";
  import { createEngine } from "${new URL("../dist/node/index.js", import.meta.url)}";
  const { status } = await createEngine().codegen(JSON.parse(readFileSync(0, "utf8")));
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  console.log(JSON.stringify({ status, seconds: (userCPUTime + systemCPUTime) / 1e6, megabytes: maxRSS / 1e3 }));`;

export function costOf(input: CodegenRequest): Cost {
  const flags = ["--input-type=module", "--eval", child];
  return JSON.parse(
    execFileSync(process.execPath, flags, { input: JSON.stringify(input), encoding: "utf8" }),
  );
}

export const shown = ({ status, seconds, megabytes }: Cost) =>
  `${seconds.toFixed(1)} s, ${Math.round(megabytes)} MB${status === 0 ? "" : `, exit ${status}`}`;

export async function limits(): Promise<Finding[]> {
  const past = Object.entries(limitInputs).map(([name, { limit, make }]) => ({
    name,
    costs: [costOf(make(limit + 1)), costOf(make(4 * limit))],
  }));
  const sized = Object.entries(sizedInputs).map(([name, { usual, make }]) => ({
    name: `${usual} ${name}`,
    costs: [costOf(make(usual)), costOf(make(10 * usual))],
  }));
  const rows = (list: typeof past) => list.map(({ name, costs }) => [name, ...costs.map(shown)]);
  printTable("Past a limit", ["Limit on", "Just past it", "Four times it"], rows(past));
  printTable("Growth", ["Usual input", "Takes", "Ten times that"], rows(sized));

  const refusals = [
    ...past.flatMap(({ costs }) => costs),
    ...sized.flatMap(({ costs }) => costs.filter(({ status }) => status !== 0)),
  ];
  const seconds = Math.max(...refusals.map((cost) => cost.seconds));
  const megabytes = Math.max(...refusals.map((cost) => cost.megabytes));
  return [
    {
      measure: "the costliest answer past a limit",
      goal: "exit 4 within 10 s and 1 GB",
      found: shown({ status: 4, seconds, megabytes }),
      holds: refusals.every(({ status }) => status === 4) && seconds <= 10 && megabytes <= 1000,
    },
  ];
}
