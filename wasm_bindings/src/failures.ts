/** Results for requests that the engine itself could not answer. */

import type { Operation, ResultOf } from "./api.js";
import type { Result } from "./protocol.js";

const emptyLists: Partial<Record<Operation, string>> = {
  analyze: "regions",
  offers: "offers",
  suggestions: "offers",
  candidates: "candidates",
  outline: "entries",
  steps: "steps",
  describe: "objects",
};

/** Adds the lists that every result of this operation has. */
export function asResultOf<K extends Operation>(operation: K, result: Result): ResultOf<K> {
  const list = emptyLists[operation];
  return { ...(list && { [list]: [] }), ...result } as ResultOf<K>;
}

function failure(status: Result["status"], code: string, message: string, ...notes: string[]): Result {
  return { version: 1, status, diagnostics: [{ severity: "error", code, message, notes }] };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function timedOut(milliseconds: number): Result {
  return failure(
    4,
    "time-limit",
    `The work passed the time limit of ${milliseconds / 1000} s.`,
    "Try fewer steps, or a smaller region.",
    "On the command line, `--timeout` allows more time.",
  );
}

export function tooManyMembers(limit: number): Result {
  return failure(4, "size-limit", `There are more headers or parameter values than the limit of ${limit}.`);
}

export function crashed(error: unknown): Result {
  const cause = messageOf(error);
  const seconds = /^time limit (\d+)$/.exec(cause)?.[1];
  if (seconds) return timedOut(1000 * Number(seconds));
  if (/call stack|stack overflow|too much recursion/i.test(cause)) {
    return failure(4, "stack-limit", "The program is nested too deeply for the engine's stack.");
  }
  if (/OOM|out of memory|enlarge memory|bad_alloc/i.test(cause)) {
    return failure(4, "memory-limit", "The work passed the limit of 768 MiB on the engine's memory.");
  }
  return failure(
    4,
    "crash",
    `The engine stopped: ${cause}`,
    "This is a fault in polyplay. Please report it.",
  );
}

export function unavailable(error: unknown): Result {
  return failure(1, "unavailable", messageOf(error));
}
