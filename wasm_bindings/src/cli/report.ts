/** The text that `analyze` prints without `--json`. */

import type { Dependence, Loop, Region, Remark, Statement } from "../protocol.js";
import { loopWord, withVerdict } from "../verdicts.js";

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

function statementLines({
  name,
  text,
  boxed,
  source,
  domain,
  reads,
  writes,
  mayWrites,
}: Statement): string[] {
  const remarks = [source && `line ${source.line}`, boxed && "boxed"].filter(Boolean).join(", ");
  const rows = Object.entries({ domain: [domain], reads, writes, "may write": mayWrites }).flatMap(
    ([label, sets]) => sets.map((set, index) => [index === 0 ? label : "", set]),
  );
  return [
    `${name}${remarks && ` (${remarks})`}: ${text.trim().replace(/\s+/g, " ")}`,
    ...indent(table(rows)),
  ];
}

/** A distance where it is constant, and else a direction: `(1, <=)`. */
function vector(distance: (number | null)[], direction: string[]): string {
  return `(${distance.map((value, depth) => value ?? direction[depth]).join(", ")})`;
}

function dependenceLines(dependences: Dependence[], unchecked: string[]): string[] {
  const rows = dependences.map(({ kind, array, source, sink, distance, direction, ...after }) => [
    kind,
    array,
    `${source} -> ${sink}`,
    vector(distance, direction),
    after.distanceAfter ? `becomes ${vector(after.distanceAfter, after.directionAfter ?? [])}` : "",
    after.violated ? "VIOLATED" : "",
  ]);
  const lines = table(rows).flatMap((row, index) => [row, `  ${dependences[index].relation}`]);
  if (unchecked.length > 0) lines.push(`not checked: no accesses are given for ${unchecked.join(", ")}`);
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

function remarkRow({ source, rule, outcome, message }: Remark): string[] {
  return [source ? `line ${source.line}` : "", rule, outcome, message];
}

function regionLines(region: Region, index: number): string[] {
  const { source, parameters, script, verdict, unchecked, code, memoryDependences } = region;
  const lines =
    source &&
    (source.line === source.endLine ? `line ${source.line}` : `lines ${source.line}-${source.endLine}`);
  const place = [region.function, lines].filter(Boolean).join(", ");
  const assumptions = region.assumptions.map(({ kind, reason, condition }) => [
    kind,
    `${reason} ${condition}`,
  ]);
  return [
    `Region ${index + 1}${place && `: ${place}`}`,
    ...(parameters.length > 0 ? [`Parameters: ${parameters.join(", ")}`] : []),
    ...section("Statements", region.statements.flatMap(statementLines)),
    ...section("Assumptions", table(assumptions)),
    ...section("Dependences", dependenceLines(region.dependences, unchecked)),
    ...section(
      "Memory-based dependences",
      memoryDependences ? dependenceLines(memoryDependences, unchecked) : [],
    ),
    ...section(withVerdict("Steps", verdict), script ? script.trim().split("\n") : []),
    ...section("Remarks", table(region.remarks?.map(remarkRow) ?? [])),
    ...section("Loops", loopLines(region.loops)),
    ...section("Schedule", [region.schedule]),
    ...section("Code", code ? code.trimEnd().split(/\r?\n/) : []),
  ];
}

export function formatReport(regions: Region[]): string {
  return printable(regions.map((region, index) => `${regionLines(region, index).join("\n")}\n`).join("\n"));
}
