// Runs the built command line in a folder of its own.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const cli = fileURLToPath(new URL("../../dist/node/cli.js", import.meta.url));

export const kernel = `void kernel(int n, double A[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n - 1; j++)
      A[i][j] = A[i - 1][j + 1];
}
`;

export function workspace(t, files = { "k.c": kernel }) {
  const folder = mkdtempSync(join(tmpdir(), "polyplay-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const path = (name) => join(folder, name);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  }
  const run = (args, options = {}) =>
    spawnSync(process.execPath, [cli, ...args], { cwd: folder, encoding: "utf8", ...options });
  return { path, run, read: (name) => readFileSync(path(name)), list: () => readdirSync(folder).sort() };
}
