// Just past each limit the answer has status 4 and names it, and the same engine takes the next request.
import assert from "node:assert/strict";
import { test } from "node:test";
import { crashed } from "../../wasm_bindings/src/failures.js";
import { createEngine } from "../../wasm_bindings/src/node.js";
import { limitInputs } from "./limit-inputs.js";

test("the limit on the engine's time", async () => {
  const engine = createEngine();
  const { status, diagnostics } = await engine.codegen({
    ...limitInputs.statements.make(500),
    workSeconds: 0,
  });
  assert.equal(status, 4);
  assert.match(diagnostics[0].message, /limit of 0 s\./);
  assert.equal((await engine.codegen(limitInputs.statements.make(2))).status, 0);
});

test("an engine that traps at its deadline is reported as past the limit on time", () => {
  const [{ code, message }] = crashed(new Error("time limit 8")).diagnostics;
  assert.equal(code, "time-limit");
  assert.match(message, /limit of 8 s\./);
});

for (const [name, { limit, make }] of Object.entries(limitInputs)) {
  test(`the limit on ${name}`, async () => {
    const engine = createEngine();
    const { status, diagnostics } = await engine.codegen(make(limit + 1));
    assert.equal(status, 4);
    assert.match(diagnostics[0].message, new RegExp(`\\b${limit}\\b`));
    const next = await engine.codegen({ source: "for (i = 0; i < n; i++) A[i] = 0;", steps: "reverse i" });
    assert.match(next.code ?? "", /i--/);
  });
}
