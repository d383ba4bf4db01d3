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
const longestLoop = 8;

type Kind = "reads" | "writes" | "mayWrites";

class Account {
  readonly reads = new Set<string>();
  readonly writes = new Set<string>();
  readonly mayWrites = new Set<string>();
  /** By line of the IR. */
  readonly stores: Record<number, number> = {};

  touch(kind: Kind, array: string, subscripts: number[], rows: number[]) {
    const offset = subscripts.reduce((outer, subscript, k) => outer * rows[k - 1] + subscript);
    this[kind].add(`${array}[${offset}]`);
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
    // The gallery's flat arrays have rows of n, which only the models show.
    return { type, name, isArray: star + extents !== "", rows: star ? ["n"] : rows };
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
    account.touch(line === "0" ? "reads" : "writes", array, [Number(offset)], []);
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
      for (const { writes, certain, relation } of statement.accesses) {
        const { array, subscripts } = elementOf(relation, point, values);
        account.touch(
          !writes ? "reads" : certain ? "writes" : "mayWrites",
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
  const used = Object.entries(values).filter(([name]) => regions[0].parameters.includes(name));
  const { plot } = succeeded(await engine.plot({ source, parameters: Object.fromEntries(used) }, patiently));
  assert.ok(plot?.valid && !plot.omitted);

  const account = new Account();
  const touch = (kind: Kind, array: string, subscripts: number[]) => {
    const rows = rowsOf(array);
    if (!rows) return false; // A scalar.
    const inner = rows.slice(rows.length + 1 - subscripts.length).map((row) => evaluate(row, values));
    account.touch(kind, array, subscripts, inner);
    return true;
  };
  plot.touches.forEach((touches, point) => {
    const statement = regions[0].statements[plot.statement[point]];
    for (const [index, writes, ...subscripts] of touches) {
      if (touch(writes ? "writes" : "reads", plot.arrays[index].name, subscripts) && writes)
        account.countStore(statement.source?.line ?? 0);
    }
    for (const relation of statement.mayWrites) {
      const { array, subscripts } = elementOf(
        /\{ (.*) \}/.exec(relation)?.[1] ?? "",
        plot.iterators[point],
        values,
      );
      touch("mayWrites", array, subscripts);
    }
  });
  return account;
}

/** A real run makes some of the may-writes, and nothing says how often their stores run. */
function assertExplains(model: Account, real: Account, at: string) {
  if (model.mayWrites.size === 0) return assert.deepEqual(model, real, at);
  assert.deepEqual(model.reads, real.reads, at);
  const unexplained = [...real.writes].filter((element) => !model.mayWrites.has(element));
  assert.deepEqual(new Set(unexplained), model.writes, at);
}

async function compare(c: string, level: string, withPolly: boolean) {
  const parameters = parametersOf(c);
  const flags = `${level} -Xclang -disable-O0-optnone -fno-builtin-memset -fno-builtin-memcpy -fno-math-errno`;
  const ir = run(
    "opt-19",
    ["-S", "-passes=mem2reg,loop-simplify"],
    irOf(c, `${flags} -fno-discard-value-names`),
  );
  const pollyFlags = [
    ...["-polly-process-unprofitable", "-polly-use-llvm-names", "-polly-print-instructions"],
    ...["-disable-output", "-passes=polly-prepare,print<polly-function-scops>"],
  ];
  const polly = withPolly && readPollyModel(errorOutputOf("opt-19", pollyFlags, ir));
  const tracer = buildTracer(ir, parameters);
  const rowsOf = (array: string) => parameters.find(({ name, isArray }) => isArray && name === array)?.rows;

  for (const numbers of runs) {
    const integers = parameters.filter(({ isArray }) => !isArray);
    const values = Object.fromEntries(integers.map(({ name }, k) => [name, numbers[k]]));
    const own = await ownAccount(ir, values, rowsOf);
    // Where optimised IR keeps a stored value in a register, polyplay reads it from its cell.
    const reloaded = level === "-O0" ? [] : [...own.reads].filter((element) => own.writes.has(element));
    const withReloads = (account: Account) => {
      for (const element of reloaded) account.reads.add(element);
      return account;
    };
    const at = JSON.stringify(values);
    assertExplains(own, withReloads(realAccount(tracer, values)), `against the real run at ${at}`);
    if (polly) assert.deepEqual(own, withReloads(pollyAccount(polly, ir, values)), `against Polly at ${at}`);
  }
}

/** Where Polly 19 does not model the whole kernel, so that only the real run can judge. */
const beyondPolly: Record<string, string> = {
  "break-and-continue.c at -O0": "a loop has two exits",
  "dot-product.c": "its region ends before the last store",
  "flat-array.c at -O0": "it does not split a 32-bit subscript",
  "heat-3d.c": "it does not split a subscript with a remainder",
};
/** Polly fails to delinearise these, so it gets them with rows of a fixed length. */
const needFixedRows = ["cholesky.c", "lu.c"];

const gallery = new URL("../../examples/gallery/", import.meta.url);
for (const file of readdirSync(gallery).filter((name) => name.endsWith(".c"))) {
  const c = readFileSync(new URL(file, gallery), "utf8");
  // The tracer can name only the arrays that it passes in.
  if (!c.includes("void kernel(") || c.includes("malloc(")) continue;
  for (const level of ["-O0", "-O1"]) {
    const name = `${file} at ${level}`;
    const options = needing("clang-19", "opt-19");
    const reason = beyondPolly[file] ?? beyondPolly[name];
    const fixRows = needFixedRows.includes(file);
    test(reason ? `${name}, without Polly: ${reason}` : name, options, async () => {
      await compare(c, level, !reason && !fixRows);
      if (fixRows)
        await compare(
          c.replace(/void kernel.*/, (head) => head.replaceAll("[n]", "[8]")),
          level,
          true,
        );
    });
  }
}
