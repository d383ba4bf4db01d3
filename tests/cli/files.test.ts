// Encodings, and the way an output file is replaced.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, lstatSync, statSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { cli, kernel, workspace } from "./polyplay.js";

const text = `/* Größe */\n${kernel}`;
const encodings = {
  "UTF-8 with a mark": (source) => Buffer.from(`\ufeff${source}`),
  "UTF-16LE": (source) => Buffer.from(`\ufeff${source}`, "utf16le"),
  "UTF-16BE": (source) => Buffer.from(`\ufeff${source}`, "utf16le").swap16(),
  "Latin-1": (source) => Buffer.from(source, "latin1"),
  CRLF: (source) => Buffer.from(source.replaceAll("\n", "\r\n")),
};

for (const [name, bytesOf] of Object.entries(encodings)) {
  test(`${name} is read, and written back the same way`, (t) => {
    const { run, read } = workspace(t, { "plain.c": text, "my file.c": bytesOf(text) });
    const expected = run(["codegen", "plain.c", "-t", "reverse j"]).stdout;
    assert.match(expected, /Größe[\s\S]*j--/);
    assert.equal(run(["codegen", "my file.c", "-t", "reverse j", "-o", "my file.c"]).status, 0);
    assert.deepEqual(read("my file.c"), bytesOf(expected));
  });
}

test("the output keeps its permissions, and a link stays a link", (t) => {
  const { run, path, read, list } = workspace(t);
  chmodSync(path("k.c"), 0o640);
  symlinkSync("k.c", path("link.c"));
  assert.equal(run(["codegen", "link.c", "-t", "reverse j", "-o", "link.c"]).status, 0);
  assert.match(read("k.c").toString(), /j--/);
  assert.ok(lstatSync(path("link.c")).isSymbolicLink());
  assert.deepEqual([statSync(path("k.c")).mode & 0o777, list()], [0o640, ["k.c", "link.c"]]);
});

test("a write that fails part of the way leaves the old file whole", (t) => {
  const long = `/*${" ".repeat(10_000)}*/\n${kernel}`;
  const { path, read, list } = workspace(t, { "k.c": long });
  const command = [process.execPath, cli, "codegen", "k.c", "-t", "reverse j", "-o", "k.c"];
  const limited = spawnSync("sh", ["-c", 'ulimit -f 4; exec "$@"', "sh", ...command], { cwd: path(".") });
  assert.equal(limited.status, 1);
  assert.match(limited.stderr.toString(), /`k.c` cannot be written/);
  assert.deepEqual([read("k.c").toString(), list()], [long, ["k.c"]]);
});

test("an endless input meets the limit on size", (t) => {
  const { status, stderr } = workspace(t).run(["analyze", "/dev/zero"]);
  assert.equal(status, 4);
  assert.match(stderr, /limit of 32 MB/);
});
