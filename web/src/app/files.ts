/** Opening files, and exporting the program, its code and its picture. Each throws a sentence for the user. */

import { type Result, textOf } from "../../../wasm_bindings/src/index.ts";
import { isModelOnly, messageOf, noProgram } from "../core/diagnostics.ts";
import { readLesson, unknownKeys } from "../core/lesson.ts";
import type { Session } from "../core/session.ts";
import { emptyState, type State, viewOption } from "../core/state.ts";
import { stateOfLesson } from "../core/stored.ts";
import { documentEnding, documentText, isDocument, readDocument } from "./document-file.ts";
import type { Workspace } from "./workspace.ts";

/** The engine's own limit on a source. */
const fileBytes = 4_000_000;
/** A document holds a source and its headers. */
const documentBytes = 100_000_000;

async function sourceOf(file: File): Promise<string> {
  const limit = isDocument(file.name, await file.slice(0, 100).text()) ? documentBytes : fileBytes;
  if (file.size > limit) throw new Error(`“${file.name}” is past the limit of ${limit / 1_000_000} MB.`);
  const text = await textOf(file).catch((error) => {
    throw new Error(`“${file.name}” cannot be read. ${messageOf(error)}`);
  });
  return text.replace(/\r\n?/g, "\n");
}

/** A notice lists this many of the keys that a lesson should not have. */
const listedKeys = 5;

function lessonOfFile(name: string, source: string): Opened {
  const written: unknown = JSON.parse(source);
  const lesson = readLesson(written, "lesson");
  const unknown = unknownKeys(written, lesson, "lesson").map((place) => `\`${place.slice(0, 200)}\``);
  const notice = `A lesson has no ${unknown.slice(0, listedKeys).join(" or ")}, so that part of “${name}” is ignored. Check its spelling.`;
  return { state: stateOfLesson(lesson), notice: unknown.length > 0 ? notice : undefined };
}

interface Opened {
  state: State;
  notice?: string;
}

function opened(name: string, source: string): Opened {
  if (isDocument(name, source)) {
    try {
      return { state: readDocument(source) };
    } catch (error) {
      throw new Error(`“${name}” cannot be opened. ${messageOf(error)}`);
    }
  }
  if (!name.endsWith(".json") || !/"exercise"\s*:/.test(source))
    return { state: { ...emptyState, name, source } };
  try {
    return lessonOfFile(name, source);
  } catch (error) {
    throw new Error(`“${name}” is not a lesson. ${messageOf(error)}`);
  }
}

/** Headers go with the programs that are opened beside them, or else with the one on show. */
export async function openFiles(workspace: Workspace, chosen: File[]): Promise<void> {
  const read = await Promise.all(chosen.map(async (file) => [file.name, await sourceOf(file)] as const));
  const isHeader = ([name]: readonly [string, string]) => name.endsWith(".h");
  const withHeaders = ({ options }: State) => ({
    options: { ...options, files: { ...options.files, ...Object.fromEntries(read.filter(isHeader)) } },
  });
  const programs = read.filter((file) => !isHeader(file)).map(([name, source]) => opened(name, source));
  const { store } = workspace.session;
  if (programs.length === 0 && read.length > 0) store.update(withHeaders(store.value));
  for (const { state, notice } of programs) workspace.openNew({ ...state, ...withHeaders(state) }, notice);
}

export type Format = "document" | "source" | "c" | "json" | "svg" | "png" | "tex";

function required(text: string | undefined, { diagnostics }: Result): string {
  if (text !== undefined) return text;
  throw new Error(
    `There is nothing to export. ${diagnostics.find((d) => d.severity === "error")?.message ?? ""}`,
  );
}

async function contentOf(session: Session, format: Format): Promise<string | Blob> {
  if (format === "document") return documentText(session.store.value);
  if (format === "source") return session.store.value.source;
  const input = await session.confirmedInput().catch((error) => {
    throw new Error(`There is nothing to export. ${messageOf(error)}`);
  });
  const state = session.store.value;
  if (format === "c") {
    const emit = viewOption(state, "code.openmp", false) ? "openmp" : "c";
    const result = await session.ask("codegen", { ...session.withAllRegions(input), emit, asFunction: true });
    return required(result.code, result);
  }
  if (format === "json") {
    const result = await session.ask("program", { ...input, steps: "" });
    if (isModelOnly(result.form)) throw new Error(noProgram);
    return required(result.program, result);
  }
  const shown = session.shown.value;
  const { picture, stale } = shown.results.value;
  if (!picture?.plot || stale) throw new Error("There is no picture to export until the errors are mended.");
  const { figureSvg, figurePng, figureTikz } = await import("../export/index.ts");
  return { svg: figureSvg, png: figurePng, tex: figureTikz }[format](picture, state, shown.screen.value);
}

export async function exportAs(session: Session, format: Format): Promise<void> {
  const content = await contentOf(session, format);
  const words = session.store.value.name.replace(/\.\w+$/, "").match(/[\p{L}\p{N}_]+/gu);
  const form = session.results.value.latest?.analysis.form ?? "c";
  const source = form === "llvm" ? "ll" : form;
  const code = `out.${["cpp", "mlir", "jscop"].includes(form) ? form : "c"}`;
  const ending = { document: documentEnding, source, c: code }[format as string] ?? format;
  const link = document.createElement("a");
  link.download = `${words?.join("-").toLowerCase().slice(0, 80) ?? "polyplay"}.${ending}`;
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
