/** The store's history, and the script as text. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { entriesOf, scriptOf } from "../../web/src/core/script.ts";
import { emptyState } from "../../web/src/core/state.ts";
import { Store } from "../../web/src/core/store.ts";

test("one gesture is one undo", () => {
  const store = new Store(emptyState);
  for (const steps of ["a", "ab", "abc"]) store.update({ steps }, "typing");
  store.endGesture();
  store.update({ steps: "abcd" }, "typing");
  store.undo();
  assert.equal(store.value.steps, "abc");
  store.undo();
  assert.deepEqual([store.value.steps, store.canUndo], ["", false]);
  store.redo();
  assert.equal(store.value.steps, "abc");
});

test("undo leaves the view as it is, and an edit drops what could be redone", () => {
  const store = new Store(emptyState);
  store.update({ steps: "a" });
  store.setView("tab", "math");
  store.undo();
  assert.deepEqual([store.value.steps, store.value.view], ["", { tab: "math" }]);
  store.update({ steps: "b" });
  assert.equal(store.canRedo, false);
});

test("a script splits at semicolons, line ends and comments, but not inside quotes", () => {
  const script = 'skew j by=i ; tile i j # why; not\n\nschedule "{ S[i] -> [i];\n T[i] -> [i] } # "';
  const entries = entriesOf(script);
  assert.deepEqual(
    entries.map(({ text, on }) => [text, on]),
    [
      ["skew j by=i", true],
      ["tile i j", true],
      ["why; not", false],
      ['schedule "{ S[i] -> [i];\n T[i] -> [i] } # "', true],
    ],
  );
  assert.equal(script.slice(entries[1].from, entries[1].to), "tile i j");
});

test("a step of several lines that is switched off leaves nothing on", () => {
  const off = scriptOf([{ text: 'schedule "{ S[i] -> [i];\n  T[i] -> [i] }"', on: false }]);
  assert.equal(off, '# schedule "{ S[i] -> [i]; T[i] -> [i] }"');
});
