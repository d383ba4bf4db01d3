// The excerpt and its caret.
import assert from "node:assert/strict";
import { test } from "node:test";
import { formatDiagnostic } from "../../wasm_bindings/src/cli/diagnostics.js";

function excerpt(line, marked) {
  const column = [...line.slice(0, line.indexOf(marked))].length + 1;
  const source = { line: 2, column, endLine: 2, endColumn: column + marked.length };
  const diagnostic = { severity: "error", message: "No.", notes: [], source };
  const [heading, ...rest] = formatDiagnostic(diagnostic, { name: "k.c", source: `\r\n${line}\r\n` }).split(
    "\n",
  );
  assert.equal(heading, `k.c:2:${column}: error: No.`);
  return rest.slice(0, 2).map((text) => text.slice("    2 | ".length));
}

test("the caret stays under its text after tabs, accents and wide characters", () => {
  assert.deepEqual(excerpt("\t/* é 行列 */ A[i * j]", "i * j"), [
    "\t/* é 行列 */ A[i * j]",
    `\t${" ".repeat(15)}^~~~~`,
  ]);
});

test("a long line is cut to the part around the caret", () => {
  const [text, caret] = excerpt(`${"a".repeat(5000)}HERE${"b".repeat(5000)}`, "HERE");
  assert.match(text, /^\.\.\.a{50}HEREb{46}\.\.\.$/);
  assert.equal(caret.indexOf("^"), text.indexOf("HERE"));
});

test("a file's escape sequences do not reach the terminal", () => {
  assert.equal(excerpt("\x1b[2J x", "x")[0], "\ufffd[2J x");
});
