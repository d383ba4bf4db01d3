/** Each step of a script has its reason, and can be shown by itself. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { Session } from "../../web/src/core/session.ts";
import { emptyState } from "../../web/src/core/state.ts";
import { newLines } from "../../web/src/core/text-edit.ts";
import { engine, gallery, product, square } from "../views/support.ts";

const regionOf = async (source, steps) => (await engine.analyze({ source, steps, code: false })).regions[0];

test("each step that `auto` takes has the reason of the rule that took it", async () => {
  const sources = ["lu", "jacobi-1d", "floyd-warshall", "cholesky"].map(
    (id) => gallery.find((each) => each.id === id).source,
  );
  for (const source of [product, ...sources]) {
    for (const steps of ["auto", "auto tile=4"]) {
      const { story, script, remarks } = await regionOf(source, steps);
      assert.equal(story.map(({ step }) => step).join("\n"), script);
      for (const { step, reason } of story) {
        const rule = remarks.find(({ message }) => message === reason)?.rule;
        assert.ok(rule, `${step} in\n${source}`);
        if (["tile", "parallel", "jam", "distribute", "interchange", "wavefront"].includes(rule))
          assert.ok(step.startsWith(rule) || rule === "distribute", `${step}: ${reason}`);
      }
    }
  }
});

test("a step of the user's own has only its summary, although `auto` takes one like it", async () => {
  const { story } = await regionOf(square, "parallel i; auto");
  assert.deepEqual(story[0], { step: "parallel i", summary: "Run a loop's iterations at once" });
});

test("a chapter shows the order after its step, shares the view, and ends at an edit", async () => {
  const state = { ...emptyState, source: square, steps: "interchange i j; tile j i size=2" };
  const session = new Session(state, (op, request, signal) => engine.request(op, request, { signal }));
  session.start();
  await session.confirmedInput();
  await session.showChapter(1);
  const chapter = session.shown.value;
  const loopsOf = (each) => each.results.value.picture.region.loops.map(({ name }) => name).join(" ");
  assert.deepEqual([loopsOf(chapter), loopsOf(session)], ["j i", "tj ti j i"]);

  chapter.store.setView("plot.colour", "time");
  session.store.setParameter("n", 3);
  await chapter.confirmedInput();
  assert.deepEqual(chapter.results.value.picture.plot.parameters, { n: 3 });
  assert.deepEqual(
    [session.store.value.view, session.store.value.steps],
    [{ "plot.colour": "time" }, state.steps],
  );

  session.setSteps("reverse i");
  assert.equal(session.shown.value, session);
});

test("the changed lines are the fewest that explain the new text", () => {
  assert.deepEqual([...newLines([..."abc"], [..."xabyc"])], [0, 3]);
  assert.equal(newLines([..."abc"], [..."bac"]).size, 1);
  assert.equal(newLines([..."abc"], [..."ac"]).size, 0);
});
