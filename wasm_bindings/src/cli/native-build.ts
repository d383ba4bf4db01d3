/** Compiles a harness with the user's C compiler, and runs it, in a folder that is removed afterwards. */

import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { RunStopped } from "../run/plan.js";
import { nativeMain } from "./native-main.js";
import { causeOf } from "./refusal.js";

export interface Toolchain {
  /** The compiler, and any words that go with its name. No shell reads them. */
  command: string[];
  flags: string[];
  /** For each process, in milliseconds. */
  timeout: number;
}

export interface NativeOutcome {
  /** The memory after one call. */
  results: ArrayBuffer;
  seconds: number[];
}

/** The file's other functions may call what only other files define. */
const dropUnusedCode =
  process.platform === "darwin"
    ? ["-Wl,-dead_strip"]
    : ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"];

const shownLines = 12;

function execute([program, ...args]: string[], what: string, code: string, timeout: number): Promise<void> {
  const options = {
    timeout: Math.min(timeout, 2 ** 31 - 1),
    killSignal: "SIGKILL",
    maxBuffer: 2 ** 28,
  } as const;
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, options, (error, _, complaints) => {
      if (!error) return resolve();
      if (error.killed)
        return reject(
          new RunStopped(4, "time-limit", `${what} passed the time limit of ${timeout / 1000} s.`),
        );
      if (typeof error.code === "string")
        return reject(new RunStopped(1, code, `\`${program}\` cannot be started: ${causeOf(error)}.`));
      const said = complaints.trim().split("\n").slice(0, shownLines).join("\n");
      const end = error.signal ?? `exit code ${error.code}`;
      reject(new RunStopped(1, code, `${what} stopped with ${end}.${said && `\n${said}`}`));
    });
    child.stdin?.end();
  });
}

/** `code` has one byte in each character. Throws RunStopped. */
export async function buildAndRun(
  { command, flags, timeout }: Toolchain,
  code: string,
  data: ArrayBuffer,
  repeats: number,
): Promise<NativeOutcome> {
  const folder = await mkdtemp(join(tmpdir(), "polyplay-"));
  const names = ["kernel.c", "main.c", "program", "data", "results", "times"];
  const [kernel, main, program, input, results, times] = names.map((name) => join(folder, name));
  try {
    await writeFile(kernel, code, "latin1");
    await writeFile(main, nativeMain);
    await writeFile(input, new Uint8Array(data));
    const compile = [...command, kernel, main, ...dropUnusedCode, ...flags, "-w", "-lm", "-o", program];
    await execute(compile, "The C compiler", "compile-failed", timeout);
    await execute([program, input, results, times, String(repeats)], "The kernel", "run-failed", timeout);
    const left = new Uint8Array(await readFile(results));
    const seconds = (await readFile(times, "utf8")).split("\n").filter(Boolean).map(Number);
    if (left.length !== data.byteLength || seconds.length !== repeats)
      throw new RunStopped(1, "run-failed", "The kernel ended the program.");
    return { results: left.buffer, seconds };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
