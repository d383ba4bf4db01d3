/** What an editor learns of a script: its entries, the words that may follow, and steps to add. */

import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { createEngine } from "../../wasm_bindings/src/node.ts";

const engine = createEngine();
const entriesOf = async (steps) => (await engine.outline({ steps })).entries;
const kinds = async (steps) => (await entriesOf(steps)).map(({ kind, text }) => [kind, text]);

test("a script is cut where the engine's own reader cuts it, and a comment stays with its step", async () => {
  const schedule = "schedule '{ S[i] -> [i];\n T[i] -> [i] } # '";
  assert.deepEqual(
    await kinds(`skew j by=i ; tile i j # why; not\n\n${schedule}\nmatrix i j m=[[0,1];\n[1,0]]`),
    [
      ["step", "skew j by=i"],
      ["step", "tile i j # why; not"],
      ["step", schedule],
      ["step", "matrix i j m=[[0,1];\n[1,0]]"],
    ],
  );
});

test("a comment is a step that is off only if it reads as one", async () => {
  const lines = ["# reverse i # why", "# tile the loops", "# skew it, as the book does", "# é"];
  assert.deepEqual(
    (await entriesOf(lines.join("\n"))).map(({ kind }) => kind),
    ["off", "comment", "comment", "comment"],
  );
});

test("a step comes back as it was, and one of several lines leaves nothing on", async () => {
  const toggled = async (steps) => (await entriesOf(steps)).map((entry) => entry.toggled).join("\n");
  assert.equal(await toggled("reverse i # tile i size=2"), "# reverse i # tile i size=2");
  assert.equal(await toggled("# reverse i # tile i size=2"), "reverse i # tile i size=2");
  assert.equal(
    await toggled('schedule "{ S[i] -> [i];\n  T[i] -> [i] }"'),
    '# schedule "{ S[i] -> [i]; T[i] -> [i] }"',
  );
});

test("a line that cannot be read is one entry, and spoils no other", async () => {
  assert.deepEqual(await kinds('reverse i\n  tile i size=\n4 "\nparallel j'), [
    ["step", "reverse i"],
    ["step", "tile i size="],
    ["step", '4 "'],
    ["step", "parallel j"],
  ]);
});

test("the entries of any text lie in order, and leave out only blanks and semicolons", async () => {
  const piece = fc.constantFrom(..."#;\n \"'[]=,é😀\r", "tile", "i", "size=", "4");
  const check = async (pieces) => {
    const steps = pieces.join("");
    let [end, rest] = [0, ""];
    for (const { text, source } of await entriesOf(steps)) {
      assert.ok(source.offset >= end);
      assert.equal(steps.slice(source.offset, source.endOffset), text);
      rest += steps.slice(end, source.offset);
      end = source.endOffset;
    }
    assert.match(rest + steps.slice(end), /^[\s;,]*$/);
  };
  await fc.assert(fc.asyncProperty(fc.array(piece, { maxLength: 14 }), check), { numRuns: 500, seed: 1 });
});

test("completion knows a verb, an operand, a key and a value apart", async () => {
  const after = async (steps) => {
    const { completion } = await engine.outline({ steps, complete: true });
    return (
      completion && [
        completion.typed,
        completion.names,
        completion.used,
        completion.words.map(({ label }) => label).slice(0, 2),
      ]
    );
  };
  assert.deepEqual(await after("reverse i; ti"), ["ti", undefined, [], ["tile", "interchange"]]);
  assert.deepEqual(await after("tile i "), ["", "loop", ["i"], ["size=", "origin="]]);
  assert.deepEqual(await after("tile i size=4 or"), ["or", undefined, [], ["origin=", "as="]]);
  assert.deepEqual(await after("tile i origin = s"), ["s", "choice", [], ["start", "zero"]]);
  assert.equal(await after("tile i # si"), undefined);
  assert.equal(await after("tlie i "), undefined);
});

const leaning = "for (int r = 1; r < n; r++) for (int c = 0; c < n - 1; c++) A[r][c] = A[r - 1][c + 1];";

test("each suggestion is in the region's own names, and is judged as the check judges it", async () => {
  const { offers } = await engine.suggestions({ source: leaning });
  const verdicts = Object.fromEntries(offers.map(({ step, legal }) => [step, legal]));
  assert.equal(verdicts["tile r c size=4,4"], false);
  assert.equal(verdicts["interchange r c"], false);
  assert.equal(verdicts["parallel c"], true);
  for (const { step, legal } of offers) {
    const { status } = await engine.analyze({ source: leaning, steps: step, code: false });
    assert.equal(status, legal ? 0 : 3, step);
  }
});

test("the tuner's candidates are legal, and hold each order of a band", async () => {
  const request = { source: leaning, steps: "skew c by=r", parameters: { n: 20 } };
  const { candidates } = await engine.candidates(request);
  const own = candidates.filter(({ order }) => order.startsWith("script:"));
  assert.deepEqual(
    own.map(({ script }) => script),
    ["skew c by=r", "skew c by=r\ninterchange r c"],
  );
  assert.deepEqual(own[1].tilings.at(1), { sizes: [4, 8], script: `${own[1].script}\ntile c r size=4,8` });
  assert.deepEqual(own[1].tilings.at(-1).sizes, [32, 32]);
  for (const { script, tilings } of candidates) {
    const { status } = await engine.analyze({
      source: leaning,
      steps: tilings.at(-1)?.script ?? script,
      code: false,
    });
    assert.equal(status, 0, script);
  }
});
