/**
 * Whatever a link or a stored draft holds, it opens as a state that can be shown, saved and shared again,
 * or it is refused with a sentence. POLYPLAY_SEED picks the cases, and POLYPLAY_SECONDS lengthens each test.
 */

import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { Drafts } from "../../web/src/app/drafts.ts";
import { fragmentOf, stateOfFragment } from "../../web/src/core/share-link.ts";
import { figureSvg } from "../../web/src/export/index.ts";
import { attributesOf, readAttribute } from "../../web/src/widget/attributes.ts";
import { widgetCode } from "../../web/src/widget/embed-code.ts";
import { pictureOf, product } from "../views/support.ts";
import { bombs, damagedLinks, draftTexts, fixtureState, soundLinks } from "./damage.ts";
import { installStorage } from "./storage.ts";

const picture = await pictureOf(product, "tile i k size=2,2", { n: 3 });

/** Checks `holds` on batches of cases. It returns each case's outcome, and all of `outcomes` must be met. */
function fuzz(name, cases, batch, outcomes, holds) {
  test(name, async (t) => {
    const deadline = Date.now() + 1000 * Number(process.env.POLYPLAY_SECONDS ?? 0);
    const counts = {};
    const property = fc.asyncProperty(cases, async (each) => {
      const outcome = await holds(each);
      counts[outcome] = (counts[outcome] ?? 0) + 1;
    });
    let seed = Number(process.env.POLYPLAY_SEED ?? 1);
    do await fc.assert(property, { seed: seed++, numRuns: batch });
    while (Date.now() < deadline);
    t.diagnostic(JSON.stringify(counts));
    for (const outcome of outcomes) assert.ok(counts[outcome], `No case was ${outcome}.`);
  });
}

async function assertUsable(state) {
  installStorage();
  assert.deepEqual(new Drafts().load(new Drafts().save(undefined, state)).state, state);
  assert.deepEqual(await stateOfFragment(await fragmentOf(state)), state);
  assert.doesNotMatch(figureSvg(picture, { ...state, name: "" }), /NaN|Infinity|undefined/);

  const code = widgetCode(state, { site: new URL("https://polyplay.example/"), panels: [], readOnly: false });
  assert.deepEqual(code.match(/<\/?[\w-]*/g), ["<script", "</script", "<poly-play", "</poly-play"]);
  for (const [name, value] of Object.entries(attributesOf(state))) readAttribute(name, value || null);
}

/** The state, or undefined if the link is refused in the words meant for a user. */
function open(link) {
  return stateOfFragment(link).catch(({ message }) => {
    assert.match(message, /^This link (is damaged\. (Part of it|`state)|was made by a newer version)/);
    assert.ok(message.length < 500);
  });
}

fuzz(
  "a link that holds anything opens or is refused",
  soundLinks,
  400,
  ["opened", "refused"],
  async (link) => {
    const state = await open(link);
    if (state) await assertUsable(state);
    return state ? "opened" : "refused";
  },
);

fuzz("a damaged link never opens as something else", damagedLinks, 400, ["refused"], async (link) => {
  const state = await open(link);
  if (state) assert.deepEqual(state, fixtureState);
  return state ? "unharmed" : "refused";
});

fuzz("a link that unpacks past the limit names the limit", bombs, 10, ["refused"], async (link) => {
  await assert.rejects(stateOfFragment(link), /more than 2 MB, which is past the limit/);
  return "refused";
});

fuzz("a damaged draft harms no other, and stays", draftTexts, 400, ["opened", "unreadable"], async (text) => {
  installStorage();
  localStorage.setItem("polyplay.draft.damaged", text);
  const drafts = new Drafts();
  const id = drafts.save(undefined, fixtureState);
  const listed = new Map(drafts.list().map((draft) => [draft.id, draft]));
  assert.deepEqual(listed.get(id).state, fixtureState);
  assert.equal(localStorage.getItem("polyplay.draft.damaged"), text);
  const { state, saved } = listed.get("damaged");
  assert.ok(Number.isFinite(new Date(saved).getTime()));
  if (state) await assertUsable(state);
  return state ? "opened" : "unreadable";
});
