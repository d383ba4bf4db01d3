/** Prints diagnostics as compilers do: `file:line:column: error: …`, an excerpt, a caret, then notes. */

import stringWidth from "string-width";
import type { Diagnostic, Input, Location } from "../protocol.js";
import { displayed } from "../text.js";
import { verdictTitle } from "../verdicts.js";

const excerptWidth = 100;

/** Keeps a file's control characters from acting on the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}

/** `fill`, once for each terminal cell that the characters take. Tabs stay tabs. */
function underneath(characters: string[], fill: string): string {
  return characters.join("").replace(/[^\t]+/g, (text) => fill.repeat(stringWidth(text)));
}

function excerpt(text: string, { line, column, endLine, endColumn }: Location): string[] {
  const whole = text.split(/\r\n|\n|\r/, line)[line - 1];
  if (!whole?.trim()) return [];
  const characters = [...printable(whole)];
  const first = Math.max(0, Math.min(column - 1 - excerptWidth / 2, characters.length - excerptWidth));
  const last = first + excerptWidth;
  const before = [...(first > 0 ? "..." : ""), ...characters.slice(first, column - 1)];
  const marked = characters.slice(column - 1, Math.min(endLine === line ? endColumn - 1 : last, last));
  const shown = [...before, ...characters.slice(column - 1, last), last < characters.length ? "..." : ""];
  const gutter = String(line).padStart(5);
  return [
    `${gutter} | ${shown.join("")}`,
    `${" ".repeat(gutter.length)} | ${underneath(before, " ")}^${underneath(marked, "~").slice(1)}`,
  ];
}

function textOf({ file }: Location, input: Input): string {
  if (file === "steps" && typeof input.steps === "string") return input.steps;
  const content = file === undefined ? input.source : (input.files?.[file] ?? "");
  return input.bytes ? displayed(content) : content;
}

/** `stepsName` is what to call the script. */
export function formatDiagnostic(diagnostic: Diagnostic, input?: Input, stepsName = "steps"): string {
  const { severity, message, source, notes, repairs = [], repairVerdicts = [] } = diagnostic;
  const file = source?.file === "steps" ? stepsName : (source?.file ?? input?.name ?? "polyplay");
  const place = source ? `${file}:${source.line}:${source.column}` : file;
  // A note may already suggest a repair, but not with its caveat.
  const unsaid = repairs
    .map((repair, k) => ({ repair, verdict: repairVerdicts[k] }))
    .filter(({ repair, verdict }) => verdict !== "legal" || !notes.some((note) => note.includes(repair)));
  const lines = [
    `${place}: ${severity}: ${message}`,
    ...(source && input ? excerpt(textOf(source, input), source) : []),
    ...notes.map((note) => `  ${note}`),
    ...unsaid.map(
      ({ repair, verdict }) => `  ${verdictTitle(verdict)}: \`${repair.trim().replaceAll("\n", "; ")}\``,
    ),
  ];
  return printable(`${lines.join("\n")}\n`);
}
