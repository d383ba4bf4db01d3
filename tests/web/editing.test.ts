/** The store's history. */

import assert from "node:assert/strict";
import { test } from "node:test";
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
