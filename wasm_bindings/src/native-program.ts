/** A native build of a module, for sanitizers and benchmarks: a request a line in, a result a line out. */

import { type ChildProcessByStdio, spawn } from "node:child_process";
import { access, constants } from "node:fs/promises";
import type { Socket } from "node:net";
import { resolve as resolvePath } from "node:path";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";

export class NativeProgram {
  private child?: ChildProcessByStdio<Writable, Readable, null>;
  private pending?: { resolve(result: string): void; reject(error: Error): void };

  private constructor(private readonly path: string) {}

  static async at(path: string, setting: string): Promise<NativeProgram> {
    await access(path, constants.X_OK).catch(() => {
      throw new Error(`${setting} names \`${path}\`, which is not a program.`);
    });
    return new NativeProgram(resolvePath(path));
  }

  async call(request: string): Promise<string> {
    this.child ??= this.start();
    const child = this.child;
    const handles = [child, child.stdout as Socket];
    for (const handle of handles) handle.ref();
    const result = await new Promise<string>((resolve, reject) => {
      this.pending = { resolve, reject };
      child.stdin.write(`${request}\n`);
    });
    for (const handle of handles) handle.unref();
    return result;
  }

  end() {
    this.child?.kill("SIGKILL");
    this.child = undefined;
  }

  private start() {
    const child = spawn(this.path, { stdio: ["pipe", "pipe", "inherit"] });
    const fail = (error: Error) => {
      if (this.child !== child) return;
      this.child = undefined;
      this.pending?.reject(error);
    };
    child.on("error", fail).on("close", (code, signal) => fail(new Error(signal ?? `exit code ${code}`)));
    // A broken pipe means that the program has ended, which `close` reports with its cause.
    (child.stdin as Socket).on("error", () => {}).unref();
    createInterface({ input: child.stdout }).on("line", (line) => {
      if (this.child === child) this.pending?.resolve(line);
    });
    return child;
  }
}
