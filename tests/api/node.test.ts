// The API in Node, on the built wasm.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createEngine, createHost, isCancelled } from "../../wasm_bindings/src/node.js";

const source = "for (i = 1; i < n; i++) for (j = 0; j < n - 1; j++) A[i][j] = A[i - 1][j + 1];";
const engine = createEngine();

test("analyze finds the domain and the distance", async () => {
  const [{ statements, dependences }] = (await engine.analyze({ source })).regions;
  const expected = "[n] -> { S0[i, j] : 1 <= i < n and 0 <= j < n - 1 }";
  assert.equal((await engine.compare({ attempt: statements[0].domain, expected })).equal, true);
  assert.deepEqual(dependences.find(({ kind }) => kind === "flow").distance, [1, -1]);
});

test("steps in their JSON form give the same code as their text", async () => {
  const text = await engine.codegen({ source, steps: "skew j by=i; tile i j size=4,8" });
  const steps = [
    { verb: "skew", loops: ["j"], by: "i" },
    { verb: "tile", loops: ["i", "j"], size: [4, 8] },
  ];
  assert.equal(text.status, 0);
  assert.equal((await engine.codegen({ source, steps })).code, text.code);
});

test("illegal steps are a result, whose repairs are legal", async () => {
  const { status, diagnostics } = await engine.codegen({ source, steps: "interchange i j" });
  assert.equal(status, 3);
  assert.deepEqual(diagnostics[0].witness.element.coordinates, [1, 1]);
  assert.notEqual(diagnostics[0].repairs.length, 0);
  for (const steps of diagnostics[0].repairs)
    assert.equal((await engine.codegen({ source, steps })).status, 0);
});

test("offsets index the JavaScript string, also after an emoji or half of one", async () => {
  const text = `/* 😀 \ud83d é */ ${source}`;
  const { offset } = (await engine.analyze({ source: text })).regions[0].statements[0].source;
  assert.equal(offset, text.indexOf("A[i][j]"));
});

test("the engine works again after stop and after close", async () => {
  const host = createHost();
  const own = host.client();
  const { code } = await own.codegen({ source });
  for (const end of [() => own.stop(), () => host.close()]) {
    const call = own.codegen({ source, steps: "auto" });
    end();
    await assert.rejects(call, isCancelled);
    assert.equal((await own.codegen({ source })).code, code);
  }
});

test("input past a limit leaves the engine usable", async () => {
  const deep = 100_000;
  const inputs = [
    `for (i = 0; i < n; i++) A[i] = ${"(".repeat(deep)}1${")".repeat(deep)};`,
    `for (i = 0; i < n; i++) ${"{".repeat(deep)}A[i] = 1;${"}".repeat(deep)}`,
    `{"version": 1, "body": ${"[".repeat(deep)}${"]".repeat(deep)}}`,
    `${source}${" ".repeat(5_000_000)}`,
  ];
  for (const input of inputs) {
    const { status, diagnostics } = await engine.analyze({ source: input });
    assert.equal(status, 4);
    assert.notEqual(diagnostics[0].code, "crash");
    assert.equal((await engine.analyze({ source })).status, 0);
  }
});

test("the example in the manual runs", async (t) => {
  const manual = readFileSync(new URL("../../docs/api.md", import.meta.url), "utf8");
  const entry = new URL("../../dist/node/index.js", import.meta.url).href;
  const script = /```js\n(.*?)```/s.exec(manual)[1].replace('"polyplay"', JSON.stringify(entry));
  const log = t.mock.method(console, "log", () => {});
  await import(`data:text/javascript,${encodeURIComponent(script)}`);
  assert.deepEqual(log.mock.calls[0].arguments, [[1, -1]]);
  assert.match(log.mock.calls[1].arguments[0], /for \(/);
});
