/** Steps stay with the region that they were written for, through edits to a program of several. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { Session } from "../../web/src/core/session.ts";
import { fragmentOf, stateOfFragment } from "../../web/src/core/share-link.ts";
import { emptyState } from "../../web/src/core/state.ts";
import { engine } from "../views/support.ts";

const nest = (array) => `  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      ${array}[i][j] = 1;
`;
const scop = (array) => `#pragma scop\n${nest(array)}#pragma endscop\n`;
const fn = (name, body) =>
  `void ${name}(int n, double A[n][n], double B[n][n], double C[n][n]) {\n${body}}\n`;
const [f, g, h] = [fn("f", nest("A")), fn("g", nest("B")), fn("h", nest("C"))];
const broken = (text) => text.replace("= 1;", "= 1");

function start(state) {
  const session = new Session(state, (op, request, signal) => engine.request(op, request, { signal }));
  session.start();
  return session;
}

const open = (source, region, steps = "interchange i j") =>
  start({ ...emptyState, source, steps, options: { ...emptyState.options, region } });

/** The function and the arrays that the steps were applied to, or `lost`. */
async function target(session) {
  const confirmed = await session.confirmedInput().catch(() => undefined);
  const { latest, picture, stale } = session.results.value;
  if (!confirmed) {
    assert.ok(stale && latest.lost && latest.analysis.status === 2);
    return "lost";
  }
  assert.equal(stale, false, JSON.stringify(latest.analysis.diagnostics));
  assert.deepEqual(picture.input, confirmed);
  return `${picture.region.function} ${picture.region.arrays.map(({ name }) => name).join("")}`;
}

const twin = fn("twin", nest("A"));
const two = (first, second) => fn("f", first + second) + fn("g", scop("C"));
const cases = {
  "a semicolon goes from their function": [f + g, 1, broken(f) + g, "lost"],
  "it goes from the middle one of three": [f + g + h, 2, f + broken(g) + h, "lost"],
  "it goes from the last": [f + g, 2, f + broken(g), "lost"],
  "it goes from an earlier function": [f + g + h, 2, broken(f) + g + h, "g B"],
  "it goes from a function that has a twin": [f + twin, 1, broken(f) + twin, "lost"],
  "their function's head is spoilt": [f + g, 1, f.replace("(int n,", "(int n") + g, "lost"],
  "a function is put above": [f + g, 1, h + f + g, "f A"],
  "a function above is deleted": [f + g + h, 2, g + h, "g B"],
  "their function is deleted": [f + g, 1, g, "lost"],
  "their function is deleted, after its twin": [f + twin, 2, f, "lost"],
  "their function is renamed": [f + g, 1, f.replace("void f", "void first") + g, "first A"],
  "the functions change places": [f + g, 1, g + f, "f A"],
  "text changes on both sides": [f + g, 2, `// top\n${h}${f}${g}// end\n`, "g B"],
  "their loop is edited": [f + g, 2, f + g.replace("B[i][j] = 1", "C[i][j] = 2"), "g C"],
  "one program is pasted over another": [f, 1, nest("X"), " X"],
  "a region is put above in the same function": [two(scop("B"), ""), 1, two(scop("A"), scop("B")), "f B"],
  "the region above is deleted": [two(scop("A"), scop("B")), 2, two("", scop("B")), "f B"],
  "their region is deleted, before another": [two(scop("A"), scop("B")), 1, two("", scop("B")), "lost"],
};

for (const [name, [source, region, edited, expected]] of Object.entries(cases)) {
  test(`steps, when ${name}`, async () => {
    const session = open(source, region);
    const before = await target(session);
    session.store.update({ source: edited });
    const saved = await stateOfFragment(await fragmentOf(session.store.value));
    // The last is edited before the engine has answered at all.
    const hasty = open(source, region);
    hasty.store.update({ source: edited });
    for (const each of [session, start(saved), hasty]) {
      assert.equal(await target(each), expected);
    }
    session.store.undo();
    assert.equal(await target(session), before);
  });
}

test("steps do not go to what is left of their region", async () => {
  const source = fn("f", nest("A") + nest("B")) + h;
  for (const spoilt of ["A[i][j] = 1", "B[i][j] = 1"]) {
    const session = open(source, 1, "interchange S0.i S0.j");
    assert.equal(await target(session), "f AB");
    session.store.update({ source: source.replace(`${spoilt};`, spoilt) });
    assert.equal(await target(session), "lost");
    session.store.update({ source });
    assert.equal(await target(session), "f AB");
  }
});

test("no character can be deleted so that the steps go to another function", async () => {
  const session = open(f + g + h, 2);
  await target(session);
  for (let at = 0; at < (f + g).length; at++) {
    const source = f + g + h;
    if (!/[;(){}[\]]/.test(source[at])) continue;
    session.store.update({ source: source.slice(0, at) + source.slice(at + 1) });
    await session.confirmedInput().catch(() => undefined);
    const { picture, stale } = session.results.value;
    assert.ok(stale || picture.region.function === "g", session.store.value.source);
    session.store.update({ source });
    assert.equal(await target(session), "g B");
  }
});

test("each region keeps its own script, and `auto` is for all", async () => {
  const session = open(f + g, 1, "# mine\ninterchange i j");
  await target(session);
  session.chooseRegion(1);
  assert.deepEqual([await target(session), session.store.value.steps], ["g B", ""]);
  session.setSteps("auto");
  session.store.update({ source: h + f + g });
  assert.equal(await target(session), "g B");
  session.chooseRegion(0);
  assert.deepEqual([await target(session), session.store.value.steps], ["h C", "auto"]);
  session.chooseRegion(1);
  assert.deepEqual([await target(session), session.store.value.steps], ["f A", "# mine\ninterchange i j"]);
});

test("the whole file has the steps of every region, also from a link", async () => {
  const session = open(f + g, 1);
  await target(session);
  session.chooseRegion(1);
  session.setSteps("reverse j");
  session.store.update({ source: h + f + g });
  await session.confirmedInput();
  for (const each of [session, start(await stateOfFragment(await fragmentOf(session.store.value)))]) {
    const { code } = await engine.codegen(each.withAllRegions(await each.confirmedInput()));
    const [inH, inF, inG] = code.split("void ").slice(1);
    assert.equal(`void ${inH}`, h);
    assert.match(inF, /for \(int j.*?for \(int i/s);
    assert.match(inG, /j--/);
  }
});

test("no file is made while the steps of another region have lost it", async () => {
  const session = open(f + g + h, 1);
  await target(session);
  session.chooseRegion(2);
  await target(session);
  session.store.update({ source: g + h });
  const input = await session.confirmedInput();
  assert.throws(() => session.withAllRegions(input), /steps of `f` no longer have a region/);
});

test("a program of one region can be pasted while the second is chosen", async () => {
  for (const steps of ["", "interchange i j"]) {
    const session = open(f + g, 2, steps);
    await target(session);
    session.store.update({ source: nest("X") });
    assert.equal(await target(session), " X");
  }
});

test("a mistake in the chosen region does not move the choice", async () => {
  const session = open(f + g, 2, "");
  await target(session);
  session.store.update({ source: f + broken(g) });
  await session.confirmedInput();
  session.store.update({ source: f + g });
  assert.equal(await target(session), "g B");
});

test("a step that is added follows those of the region's pragma", async () => {
  const session = open(fn("f", `#pragma polyplay reverse i\n${nest("A")}`), 1, "");
  await target(session);
  session.addStep("reverse j");
  assert.equal(session.store.value.steps, "reverse i\nreverse j");
});
