/** What `analyze` prints of a region that it shows in full. Sets and relations come only with `relations`. */

import type { Assumption, Count, Dependence, Loop, Region, Remark, Statement } from "../protocol.js";
import { loopWord, whyUnchecked, withVerdict } from "../verdicts.js";

import { printable } from "./diagnostics.js";

const indent = (lines: string[]) => lines.map((line) => line && `  ${line}`);

export function section(title: string, lines: string[]): string[] {
  return lines.length > 0 ? ["", title, ...indent(lines)] : [];
}

/** Pads each column to its widest cell. */
export function table(rows: string[][]): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  const pad = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column]));
  return rows.map((row) => pad(row).join("  ").trimEnd());
}

function statementLines(statement: Statement, relations: boolean): string[] {
  const { name, text, boxed, source, domain, reads, writes, mayWrites } = statement;
  const remarks = [source && `line ${source.line}`, boxed && "boxed"].filter(Boolean).join(", ");
  const rows = Object.entries({ domain: [domain], reads, writes, "may write": mayWrites }).flatMap(
    ([label, sets]) => sets.map((set, index) => [index === 0 ? label : "", set]),
  );
  return [
    `${name}${remarks && ` (${remarks})`}: ${text.trim().replace(/\s+/g, " ")}`,
    ...(relations ? indent(table(rows)) : []),
  ];
}

/** A distance where it is constant, and else a direction: `(1, <=)`. */
function vector(distance: (number | null)[], direction: string[]): string {
  return `(${distance.map((value, depth) => value ?? direction[depth]).join(", ")})`;
}

function dependenceLines(
  dependences: Dependence[],
  unchecked: string | undefined,
  relations: boolean,
): string[] {
  const rows = dependences.map(({ kind, array, source, sink, distance, direction, ...after }) => [
    kind,
    array,
    `${source} -> ${sink}`,
    vector(distance, direction),
    after.distanceAfter ? `becomes ${vector(after.distanceAfter, after.directionAfter ?? [])}` : "",
    after.violated ? "VIOLATED" : "",
  ]);
  const lines = table(rows).flatMap((row, index) =>
    relations ? [row, `  ${dependences[index].relation}`] : [row],
  );
  if (unchecked) lines.push(`not checked: ${unchecked}`);
  return lines.length > 0 ? lines : ["none"];
}

function loopLines(loops: Loop[]): string[] {
  const remarks = ({ tile, permutable, marks }: Loop) => [
    ...(tile ? [`tiles of ${tile.size}`] : []),
    ...(permutable > 1 ? [`starts a permutable band of ${permutable}`] : []),
    ...marks.map((mark) => `marked ${mark}`),
  ];
  return table(
    loops.map((loop) => ["  ".repeat(loop.depth) + loop.reference, loopWord(loop), remarks(loop).join(", ")]),
  );
}

function countRows({ statements, operations, arrays }: Region): string[][] {
  const rows = (title: string, count: Count | undefined) => {
    if (!count) return [];
    const cases = count.cases.map(({ value, where }) => (where ? `${value}  if ${where}` : value));
    return (cases.length > 0 ? cases : ["0"]).map((text, k) =>
      k === 0 ? [title, count.value ?? "", text] : ["", "", text],
    );
  };
  return [
    ...statements.flatMap(({ name, count }) => rows(`instances of ${name}`, count)),
    ...rows("floating-point operations", operations),
    ...arrays.flatMap(({ name, footprint }) => rows(`elements of ${name}`, footprint)),
  ];
}

function remarkRow({ source, rule, outcome, message }: Remark): string[] {
  return [source ? `line ${source.line}` : "", rule, outcome, message];
}

const conditionsAsSets = new Set<Assumption["kind"]>(["known", "assumed", "invalid"]);

function regionLines(region: Region, number: number, relations: boolean): string[] {
  const { source, parameters, script, verdict, code, memoryDependences } = region;
  const unchecked = whyUnchecked(region);
  const lines =
    source &&
    (source.line === source.endLine ? `line ${source.line}` : `lines ${source.line}-${source.endLine}`);
  const place = [region.function, lines].filter(Boolean).join(", ");
  // Without their conditions, several may read alike.
  const assumptions = new Map(
    region.assumptions.map(({ kind, reason, condition }) => {
      const text = relations || !conditionsAsSets.has(kind) ? `${reason} ${condition}` : reason;
      return [text, [kind, text]];
    }),
  );
  return [
    `Region ${number}${place && `: ${place}`}`,
    ...(parameters.length > 0 ? [`Parameters: ${parameters.join(", ")}`] : []),
    ...section(
      "Statements",
      region.statements.flatMap((statement) => statementLines(statement, relations)),
    ),
    ...section("Counts", table(countRows(region))),
    ...section("Assumptions", table([...assumptions.values()])),
    ...section("Dependences", dependenceLines(region.dependences, unchecked, relations)),
    ...section(
      "Memory-based dependences",
      memoryDependences ? dependenceLines(memoryDependences, unchecked, relations) : [],
    ),
    ...section(withVerdict("Steps", verdict), script ? script.trim().split("\n") : []),
    ...section("Remarks", table(region.remarks?.map(remarkRow) ?? [])),
    ...section("Loops", loopLines(region.loops)),
    ...section("Schedule", relations ? [region.schedule] : []),
    ...section("Code", code ? code.trimEnd().split(/\r?\n/) : []),
  ];
}

/** `numbers` count from 1. */
export function formatReport(regions: Region[], numbers: number[], relations: boolean): string {
  return printable(
    numbers.map((number) => `${regionLines(regions[number - 1], number, relations).join("\n")}\n`).join("\n"),
  );
}
