// The API may grow, but each line of public-types.txt must still hold: programs were written against it.
// To take new types in, run this test with UPDATE_SNAPSHOT=1.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import ts from "typescript";

const snapshot = new URL("public-types.txt", import.meta.url);
const entries = ["node", "browser"].map((name) =>
  fileURLToPath(new URL(`../../dist/types/${name}.d.ts`, import.meta.url)),
);
const program = ts.createProgram(entries, {
  strict: true,
  types: [],
  target: ts.ScriptTarget.ES2022,
  module: ts.ModuleKind.NodeNext,
});
const checker = program.getTypeChecker();
const printer = ts.createPrinter({ removeComments: true });
const print = (node) =>
  printer.printNode(ts.EmitHint.Unspecified, node, node.getSourceFile()).replace(/\s+/g, " ");

/** One line for each export, and for each public member of a class or an interface. */
function lines(entry) {
  return checker
    .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)))
    .flatMap((symbol) => {
      const [node] = (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol)
        .declarations;
      if (!node.members) return [print(node)];
      const members = [...(node.heritageClauses ?? []), ...node.members].map((member) =>
        print(member).trim(),
      );
      return members
        .filter((text) => !/^(private|constructor)/.test(text))
        .map((text) => `${symbol.name}: ${text}`);
    });
}

test("the published types compile, and are the same in Node and in the browser", () => {
  const errors = entries.flatMap((entry) => ts.getPreEmitDiagnostics(program, program.getSourceFile(entry)));
  assert.deepEqual(
    errors.map(({ messageText }) => messageText),
    [],
  );
  assert.deepEqual(lines(entries[0]).sort(), lines(entries[1]).sort());
});

test("no public type was changed or removed, and each new one is recorded", () => {
  const now = lines(entries[0]).sort();
  const recorded = readFileSync(snapshot, "utf8").trimEnd().split("\n");
  const lost = recorded.filter((line) => !now.includes(line));
  assert.deepEqual(lost, []);
  if (process.env.UPDATE_SNAPSHOT) writeFileSync(snapshot, `${now.join("\n")}\n`);
  else assert.deepEqual(now, recorded, "Record the new types with UPDATE_SNAPSHOT=1.");
});
