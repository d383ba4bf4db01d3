/**
 * For each C example of the gallery, compiled to IR, three accounts of a run must agree: polyplay's model,
 * Polly's model, and a trace of the IR as it really runs. Each gives the elements read, the elements written,
 * and how often each `store` runs.
 */

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import {
  elementOf,
  evaluate,
  instancesOf,
  type PollyModel,
  readPollyModel,
  type Values,
} from "./polly-model.js";
import { compile, engine, errorOutputOf, irOf, needing, patiently, run, succeeded } from "./support.js";

/** Values for a kernel's integers, in order. */
const runs = [
  [1, 1, 1],
  [2, 5, 3],
  [7, 4, 2],
  [6, 6, 4],
];
const longestLoop = 12;

class Account {
  readonly reads = new Set<string>();
  readonly writes = new Set<string>();
  /** By line of the IR. */
  readonly stores: Record<number, number> = {};

  touch(writes: boolean, array: string, subscripts: number[], rows: number[]) {
    const offset = subscripts.reduce((outer, subscript, k) => outer * rows[k - 1] + subscript);
    (writes ? this.writes : this.reads).add(`${array}[${offset}]`);
  }

  countStore(line: number) {
    this.stores[line] = (this.stores[line] ?? 0) + 1;
  }
}

interface Parameter {
  type: string;
  name: string;
  isArray: boolean;
  rows: string[];
}

function parametersOf(c: string): Parameter[] {
  return (/void kernel\((.*)\)/.exec(c)?.[1] ?? "").split(", ").map((text) => {
    const [, type, star, name, extents] = /(\w+) (\*?)(\w+)(.*)/.exec(text) ?? [];
    const rows = [...extents.matchAll(/\[(.*?)\]/g)].map((match) => match[1]).slice(1);
    return { type, name, isArray: star + extents !== "", rows };
  });
}

/** Builds a program that prints each load and store of the kernel's arrays. It takes the integers. */
function buildTracer(ir: string, parameters: Parameter[]): string {
  const traced = ir.split("\n").map((line, index) => {
    const [, kind, address] = /\b(load|store) .*, ptr (%[\w.]+)/.exec(line) ?? [];
    return kind ? `call void @trace(i32 ${kind === "store" ? index + 1 : 0}, ptr ${address})\n${line}` : line;
  });
  const arrays = parameters.filter(({ isArray }) => isArray);
  let integers = 0;
  const driver = `#include <stdio.h>
#include <stdlib.h>
void kernel();
${arrays.map(({ type, name }) => `static ${type} ${name}_[4096];`).join("\n")}
#define REPORT(name, A) if (p >= (char *)A && p < (char *)(&A + 1)) printf("%d %s %td\\n", line, name, (__typeof__(&*A))p - A - 64);
void trace(int line, char *p) { ${arrays.map(({ name }) => `REPORT("${name}", ${name}_)`).join(" ")} }
int main(int argc, char **argv) {
  for (int k = 0; k < 4096; k++) { ${arrays.map(({ name }) => `${name}_[k] = rand() % 7 - 3;`).join(" ")} }
  kernel(${parameters.map(({ isArray, name }) => (isArray ? `${name}_ + 64` : `atoi(argv[${++integers}])`))});
}`;
  const declaration = "declare void @trace(i32, ptr)";
  return compile("clang-19", "-w", { "traced.ll": [...traced, declaration].join("\n"), "driver.c": driver });
}

function realAccount(tracer: string, values: Values): Account {
  const account = new Account();
  for (const [, line, array, offset] of run(tracer, Object.values(values).map(String)).matchAll(
    /(\d+) (\w+) (\S+)/g,
  )) {
    account.touch(line !== "0", array, [Number(offset)], []);
    if (line !== "0") account.countStore(Number(line));
  }
  return account;
}

function pollyAccount(model: PollyModel, ir: string, values: Values): Account {
  const account = new Account();
  const lines = ir.split("\n").map((line) => line.trim());
  for (const statement of model.statements) {
    for (const point of instancesOf(statement, values, longestLoop)) {
      for (const store of statement.stores) account.countStore(lines.indexOf(store) + 1);
      for (const { writes, relation } of statement.accesses) {
        const { array, subscripts } = elementOf(relation, point, values);
        account.touch(
          writes,
          array,
          subscripts,
          model.rows[array].map((row) => evaluate(row, values)),
        );
      }
    }
  }
  return account;
}

async function ownAccount(source: string, values: Values, rowsOf: (array: string) => string[] | undefined) {
  const { regions } = succeeded(await engine.analyze({ source, code: false }, patiently));
  assert.equal(regions.length, 1);
  const parameters = Object.fromEntries(
    Object.entries(values).filter(([name]) => regions[0].parameters.includes(name)),
  );
  const { plot } = succeeded(await engine.plot({ source, parameters }, patiently));
  assert.ok(plot?.valid && !plot.omitted);
  const account = new Account();
  plot.touches.forEach((touches, point) => {
    for (const [index, writes, ...subscripts] of touches) {
      const { name } = plot.arrays[index];
      const rows = rowsOf(name);
      if (!rows) continue; // A scalar.
      const inner = rows.slice(rows.length + 1 - subscripts.length).map((row) => evaluate(row, values));
      account.touch(writes === 1, name, subscripts, inner);
      if (writes) account.countStore(regions[0].statements[plot.statement[point]].source?.line ?? 0);
    }
  });
  return { account, boxed: regions[0].statements.some(({ boxed }) => boxed) };
}

const gallery = new URL("../../examples/gallery/", import.meta.url);
const pollyFlags =
  "-polly-process-unprofitable -polly-use-llvm-names -polly-print-instructions -disable-output";

for (const file of readdirSync(gallery).filter((name) => name.endsWith(".c"))) {
  const c = readFileSync(new URL(file, gallery), "utf8");
  if (!c.includes("void kernel(")) continue;
  const parameters = parametersOf(c);
  const integers = parameters.filter(({ isArray }) => !isArray);

  for (const level of ["-O0 -Xclang -disable-O0-optnone", "-O1 -fno-builtin"]) {
    test(`${file} at ${level.slice(0, 3)}`, needing("clang-19", "opt-19"), async () => {
      const ir = run(
        "opt-19",
        ["-S", "-passes=mem2reg,loop-simplify"],
        irOf(c, `${level} -fno-discard-value-names`),
      );
      const printed = errorOutputOf(
        "opt-19",
        [...pollyFlags.split(" "), "-passes=polly-prepare,print<polly-function-scops>"],
        ir,
      );
      const polly = readPollyModel(printed);
      const tracer = buildTracer(ir, parameters);
      // A flat array has rows only in the two models.
      const rowsOf = (array: string) => {
        const rows = parameters.find(({ name, isArray }) => isArray && name === array)?.rows;
        return rows?.length === 0 ? (polly.rows[array] ?? []) : rows;
      };

      for (const numbers of runs) {
        const values = Object.fromEntries(integers.map(({ name }, k) => [name, numbers[k]]));
        const own = await ownAccount(ir, values, rowsOf);
        const real = realAccount(tracer, values);
        const at = JSON.stringify(values);
        assert.deepEqual(own.account, real, `against the real run at ${at}`);
        assert.deepEqual(own.account, pollyAccount(polly, ir, values), `against Polly at ${at}`);
      }
    });
  }
}
