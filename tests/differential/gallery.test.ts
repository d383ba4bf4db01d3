/** Each C example of the gallery keeps its result under its own steps, on several threads, and under `auto`. */

import { readFileSync } from "node:fs";
import { type Case, describeCases } from "./cases.js";

const folder = new URL("../../examples/gallery/", import.meta.url);
const read = (name: string) => readFileSync(new URL(name, folder), "utf8");

const cases: Record<string, Case> = {};
for (const { id, file, steps, illegal } of JSON.parse(read("index.json")).examples) {
  const source = read(file);
  if (!file.endsWith(".c") || !source.includes("void kernel(")) continue;
  const values = { T: [1, 3, 4], U: [2, 5] };
  cases[id] = {
    source,
    steps,
    illegal,
    values,
    emit: "openmp",
    tolerance: steps.includes("reduce=") ? 1e-12 : 0,
  };
  cases[`${id}, under auto`] = { source, steps: "auto tile=4", values };
}
describeCases("the gallery", cases);
