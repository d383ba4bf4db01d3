/** Links, drafts and documents. The fixtures are of the first format, and every later version must still open them. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { beforeEach, test } from "node:test";
import { deflateSync } from "node:zlib";
import fc from "fast-check";
import { documentText, readDocument } from "../../web/src/app/document-file.ts";
import { Drafts } from "../../web/src/app/drafts.ts";
import { fragmentOf, linkBytes, stateOfFragment } from "../../web/src/core/share-link.ts";
import { emptyState } from "../../web/src/core/state.ts";
import { installStorage } from "./storage.ts";

const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8").trim();
const saved = JSON.parse(fixture("draft-v1.json")).state;
const linkTo = (data) => `#v1=${deflateSync(JSON.stringify(data)).toString("base64url")}`;

let storage = installStorage();
beforeEach(() => {
  storage = installStorage();
});

test("a link of version 1 opens", async () => {
  assert.deepEqual(await stateOfFragment(fixture("link-v1.txt")), saved);
});

test("a link gives back any text", async () => {
  const text = fc.string({ unit: "binary" }).map((each) => each.replaceAll("\r", ""));
  const property = fc.asyncProperty(text, text, async (source, name) => {
    const state = { ...emptyState, source, name, parameters: { [`p${name}`]: -3 } };
    assert.deepEqual(await stateOfFragment(await fragmentOf(state)), state);
  });
  await fc.assert(property, { seed: 5, numRuns: 50 });
});

test("a link keeps names that JavaScript's objects also have", async () => {
  const parameters = JSON.parse('{"__proto__": 1, "prototype": 2, "constructor": 3}');
  assert.deepEqual(
    (await stateOfFragment(linkTo({ version: 1, source: "", parameters }))).parameters,
    parameters,
  );
});

test("a link that is cut short anywhere is damaged", async () => {
  const link = fixture("link-v1.txt");
  for (let length = "#v1=".length; length < link.length; length += 7) {
    await assert.rejects(stateOfFragment(link.slice(0, length)), /damaged/);
  }
});

test("a link says which of its fields is wrong", async () => {
  const link = linkTo({ version: 1, source: "", parameters: { n: "8" } });
  await assert.rejects(stateOfFragment(link), /damaged.*parameters\.n.*whole number/);
});

test("a link of a later version says so", async () => {
  await assert.rejects(stateOfFragment("#v2=abc"), /newer version/);
});

test("a link past the limit is neither made nor unpacked", async () => {
  const state = { ...emptyState, source: " ".repeat(linkBytes) };
  await assert.rejects(fragmentOf(state), /more than 2 MB/);
  await assert.rejects(stateOfFragment(linkTo(state)), /more than 2 MB/);
});

test("a lesson that is too long to draw names the limit", async () => {
  const exercise = { kind: "steps", prompt: "", solution: "" };
  const lesson = { version: 1, title: "", text: Array(200_000).fill("a"), program: [], exercise };
  await assert.rejects(stateOfFragment(linkTo({ ...saved, lesson })), /limit of 50,000 characters/);
});

test("a draft of version 1 opens", () => {
  localStorage.setItem("polyplay.draft.old", fixture("draft-v1.json"));
  assert.deepEqual(new Drafts().list(), [{ id: "old", saved: 1790000000000, state: saved }]);
});

test("a document of version 1 opens, and is written as it was read", () => {
  const text = fixture("document-v1.polyplay.json");
  assert.deepEqual(readDocument(text), JSON.parse(text).state);
  assert.deepEqual(JSON.parse(documentText(readDocument(text))), JSON.parse(text));
});

test("a draft that cannot be read is listed and left alone", () => {
  localStorage.setItem("polyplay.draft.bad", '{"version": 2');
  const drafts = new Drafts();
  drafts.save(undefined, saved);
  assert.deepEqual(
    drafts.list().map(({ state }) => state),
    [saved, undefined],
  );
  assert.equal(localStorage.getItem("polyplay.draft.bad"), '{"version": 2');
});

test("two tabs that edit one draft both keep their work", () => {
  const [one, other] = [new Drafts(), new Drafts()];
  const id = one.save(undefined, saved);
  other.load(id);
  assert.equal(one.save(id, { ...saved, steps: "one" }), id);
  assert.notEqual(other.save(id, { ...saved, steps: "other" }), id);
  assert.deepEqual(
    one
      .list()
      .map(({ state }) => state.steps)
      .sort(),
    ["one", "other"],
  );
});

test("what full storage refuses stays in memory, and is written once there is room", () => {
  const drafts = new Drafts();
  const old = drafts.save(undefined, emptyState);
  storage.full = true;
  const id = drafts.save(undefined, saved);
  assert.equal(drafts.atRisk, true);
  assert.deepEqual(drafts.load(id).state, saved);
  storage.full = false;
  drafts.remove(old);
  assert.equal(drafts.atRisk, false);
  assert.deepEqual(new Drafts().load(id).state, saved);
});
