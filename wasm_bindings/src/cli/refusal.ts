/** A failure of the command line itself, such as a file that cannot be read. */

import { getSystemErrorMap } from "node:util";
import { messageOf } from "../failures.js";
import type { Result } from "../protocol.js";

export class Refusal extends Error {
  constructor(
    readonly status: Result["status"],
    readonly code: string,
    message: string,
  ) {
    super(message);
  }

  get result(): Result {
    const { status, code, message } = this;
    return { version: 1, status, diagnostics: [{ severity: "error", code, message, notes: [] }] };
  }
}

/** `no such file or directory`, without the name of the system call. */
export function causeOf(error: unknown): string {
  return getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? messageOf(error);
}
