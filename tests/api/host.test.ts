// The queue's rules, on a backend that answers only when the test says so.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as settle } from "node:timers/promises";
import { isCancelled } from "../../wasm_bindings/src/api.js";
import { StartFailure } from "../../wasm_bindings/src/backend.js";
import { EngineHost } from "../../wasm_bindings/src/host.js";

const done = { version: 1, status: 0, diagnostics: [] };
const needsLowering = { ...done, status: 1, form: "llvm" };

function scripted({ load = async (_module, _report) => {} } = {}) {
  const calls = [];
  const backend = {
    ends: 0,
    load,
    call: (module, text) =>
      new Promise((resolve, reject) => calls.push({ module, request: JSON.parse(text), resolve, reject })),
    end: () => backend.ends++,
  };
  const answer = async (result = {}) => {
    await settle();
    calls.at(-1).resolve(JSON.stringify({ ...done, ...result }));
    await settle();
  };
  const sources = () => calls.map(({ request }) => request.source);
  return { host: new EngineHost(backend), backend, calls, answer, sources };
}

test("a plain client's requests all run, in order", async () => {
  const { host, answer, sources } = scripted();
  const engine = host.client();
  const results = Promise.all(["a", "b", "c"].map((source) => engine.codegen({ source })));
  for (const code of ["A", "B", "C"]) await answer({ code });
  assert.deepEqual(sources(), ["a", "b", "c"]);
  assert.equal((await results).map(({ code }) => code).join(""), "ABC");
});

test("a newer request replaces only the same client's waiting one for the same operation", async () => {
  const { host, backend, answer, sources } = scripted();
  const [mine, theirs] = [host.client({ replaceWaiting: true }), host.client({ replaceWaiting: true })];
  const kept = [mine.plot({ source: "running" })];
  await settle();
  const replaced = assert.rejects(mine.plot({ source: "old" }), isCancelled);
  kept.push(
    theirs.plot({ source: "theirs" }),
    mine.analyze({ source: "analyze" }),
    mine.plot({ source: "new" }),
  );
  for (const _ of kept) await answer();
  await Promise.all([replaced, ...kept]);
  assert.deepEqual(sources(), ["running", "theirs", "analyze", "new"]);
  assert.equal(backend.ends, 0);
});

test("a time-out is a result that names the limit, and the next request runs", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const { host, backend, answer } = scripted();
  const engine = host.client({ timeout: 2000 });
  const [slow, next] = [engine.analyze({ source: "slow" }), engine.analyze({ source: "next" })];
  await settle();
  t.mock.timers.tick(2000);
  const { status, regions, diagnostics } = await slow;
  assert.deepEqual([status, regions, backend.ends], [4, [], 1]);
  assert.match(diagnostics[0].message, /limit of 2 s/);
  await answer();
  assert.equal((await next).status, 0);
});

test("stop ends the worker only for the client that is running, and a late answer is dropped", async () => {
  const { host, backend, calls, answer } = scripted();
  const [first, second, third] = [host.client(), host.client(), host.client()];
  const stopped = [first, second].map((engine) =>
    assert.rejects(engine.codegen({ source: "" }), isCancelled),
  );
  const kept = third.codegen({ source: "" });
  await settle();
  second.stop();
  assert.equal(backend.ends, 0);
  first.stop();
  assert.equal(backend.ends, 1);
  calls[0].resolve(JSON.stringify({ ...done, code: "late" }));
  await answer({ code: "third" });
  await Promise.all(stopped);
  assert.equal((await kept).code, "third");
});

test("an aborted request rejects at once, and costs the worker only if it runs on", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const { host, backend, answer } = scripted();
  for (const runsOn of [false, true]) {
    const controller = new AbortController();
    const call = host.client().analyze({ source: "" }, { signal: controller.signal });
    await settle();
    controller.abort(new Error("mine"));
    await assert.rejects(call, /mine/);
    if (!runsOn) await answer();
    t.mock.timers.tick(1000);
    assert.equal(backend.ends, Number(runsOn));
  }
  await assert.rejects(host.client().analyze({ source: "" }, { signal: AbortSignal.abort() }), isCancelled);
});

test("a crash is a result, and the instance is replaced", async () => {
  const { host, backend, calls } = scripted();
  const result = host.client().offers({ source: "", loop: 0 });
  await settle();
  calls[0].reject(new Error("memory access out of bounds"));
  const { status, offers, diagnostics } = await result;
  assert.deepEqual([status, offers, diagnostics[0].code, backend.ends], [4, [], "crash", 1]);
});

test("IR waits for the LLVM module while other requests go ahead, and is lowered once", async () => {
  let finishLoading = () => {};
  const { host, calls, answer } = scripted({
    async load(module, report) {
      if (module !== "llvm") return;
      report({ state: "building" });
      await new Promise((resolve) => {
        finishLoading = resolve;
      });
    },
  });
  const events = [];
  host.onModule(({ module, state }) => events.push(`${module} ${state}`));
  const engine = host.client();
  const [ir, c] = [engine.codegen({ source: "ir" }), engine.codegen({ source: "c" })];
  await answer(needsLowering);
  await answer({ code: "from c" });
  assert.equal((await c).code, "from c");

  finishLoading();
  for (const result of [needsLowering, { program: "P" }, { code: "from ir" }]) await answer(result);
  assert.equal((await ir).code, "from ir");
  assert.deepEqual(events, ["engine ready", "llvm building", "llvm ready"]);

  const again = engine.plot({ source: "ir" });
  for (const result of [needsLowering, {}]) await answer(result);
  await again;
  assert.equal(calls.at(-1).request.lowered, "P");
  assert.equal(calls.filter(({ module }) => module === "llvm").length, 1);
});

test("a module that failed to load is tried again by the next request", async () => {
  let tries = 0;
  const { host, answer } = scripted({
    async load() {
      if (tries++ === 0) throw new Error("offline");
    },
  });
  const engine = host.client();
  assert.equal((await engine.analyze({ source: "" })).diagnostics[0].message, "offline");
  const second = engine.analyze({ source: "" });
  await answer();
  assert.equal((await second).status, 0);
});

test("a module that cannot be started is downloaded again, in case the site was updated", async () => {
  let loads = 0;
  const { host, calls, answer } = scripted({ load: async () => void loads++ });
  const engine = host.client();
  const first = engine.analyze({ source: "" });
  await settle();
  calls[0].reject(new StartFailure("an import is missing"));
  assert.equal((await first).diagnostics[0].code, "unavailable");
  const second = engine.analyze({ source: "" });
  await answer();
  assert.deepEqual([(await second).status, loads], [0, 2]);
});
