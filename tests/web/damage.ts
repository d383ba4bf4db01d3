/** Generators of states, and of what becomes of them: damaged text, damaged bytes, wrong values, and bombs. */

import { readFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import fc from "fast-check";
import { linkBytes } from "../../web/src/core/share-link.ts";

const read = (path) => JSON.parse(readFileSync(new URL(path, import.meta.url), "utf8"));
const plain = read("fixtures/draft-v1.json").state;
const inLesson = { ...plain, lesson: read("../../examples/lessons/07-tiling.json"), answer: "" };
const anchored = read("fixtures/document-v1.polyplay.json").state;

const words = ["", "__proto__", "constructor", "toString", "length", "version", "\r\n", "\ud83d", "\0"];
const markup = ["</poly-play><b>", "'\"&amp;", "\\input{x}$%", '# a; b\n"c', "i,j", "k,k,i", "32k,64,8"];
const choices = ["before", "after", "both", "statement", "tile", "time", "wavefront", "misses", "toy"];
const settings = "axes.before axes.after slice.i slice.k show dimensions colour arrows tiles order text"
  .split(" ")
  .map((name) => `plot.${name}`);

/** JSON that `JSON.stringify` cannot write. Each stands in for a marker of the form `@0@`. */
const literals = ["1e999", "-1e999", "-0", "9007199254740993", `${"[".repeat(50_000)}${"]".repeat(50_000)}`];
const jsonOf = (value) => JSON.stringify(value).replace(/"@([0-4])@"/g, (_, index) => literals[index]);

const scalar = fc.oneof(
  fc.constantFrom(...words, ...markup, ...choices, ...literals.map((_, index) => `@${index}@`)),
  fc.string({ unit: "binary" }),
  fc.integer({ min: -3, max: 8 }),
  fc.maxSafeInteger(),
  fc.double(),
  fc.boolean(),
);
const anyValue = fc.oneof(scalar, fc.constant(undefined), fc.jsonValue({ maxDepth: 2 }));

/** Follows `turns` into `value`, and puts `other` there, or beside it under `key`. */
function withValue(value, [turn, ...turns], key, other) {
  const keys = typeof value === "object" && value !== null ? Object.keys(value) : [];
  if (turn === undefined || keys.length === 0) return key === null ? other : { ...value, [key]: other };
  const next = keys[turn % keys.length];
  const inner = withValue(value[next], turns, key, other);
  return Array.isArray(value) ? value.with(Number(next), inner) : { ...value, [next]: inner };
}

const change = fc.tuple(
  fc.array(fc.nat(50), { minLength: 1, maxLength: 5 }),
  fc.option(fc.constantFrom(...words), { freq: 2 }),
  anyValue,
);

function misshapen(original) {
  return fc
    .tuple(original, fc.array(change, { maxLength: 3 }))
    .map(([value, changes]) => jsonOf(changes.reduce((sofar, each) => withValue(sofar, ...each), value)));
}

/** Cuts the end off a list, or takes out and puts in a few items. */
function edited(items, item) {
  const edit = fc.tuple(fc.nat(), fc.constantFrom(0, 1, 2, 40, Infinity), fc.array(item, { maxLength: 3 }));
  return fc
    .tuple(items, fc.array(edit, { minLength: 1, maxLength: 3 }))
    .map(([list, edits]) =>
      edits.reduce(
        (sofar, [at, count, put]) => sofar.toSpliced(at % (sofar.length + 1), count, ...put),
        [...list],
      ),
    );
}

const character = fc.oneof(
  fc.constantFrom(...'{}[]":,\\-_=&#%+/ .)09Az'),
  fc.string({ unit: "binary", maxLength: 1 }),
);
const editedText = (text) => edited(text, character).map((list) => list.join(""));
const linkTo = (bytes) => `#v1=${Buffer.from(bytes).toString("base64url")}`;

const view = fc.dictionary(fc.constantFrom(...settings), scalar, { maxKeys: 4 });
const state = fc
  .tuple(fc.constantFrom(plain, inLesson, anchored), view)
  .map(([base, view]) => ({ ...base, view }));
const stateJson = misshapen(state);

/** Links whose packing is sound, whatever they hold. */
export const soundLinks = fc
  .oneof(stateJson, stateJson, editedText(stateJson))
  .map((json) => linkTo(deflateSync(json)));

const packed = deflateSync(JSON.stringify(plain));

/** The fixture's link, after an accident to its text or its bytes. */
export const damagedLinks = fc.oneof(
  editedText(fc.constant(linkTo(packed))),
  edited(fc.constant(packed), fc.nat(255)).map(linkTo),
);

/** Links that unpack to more than the limit, by a byte or many times over. Some are cut short as well. */
export const bombs = fc
  .tuple(fc.constantFrom(" ", "[", "é", '{"a":'), fc.constantFrom(1, 1000, 4 * linkBytes), fc.nat(3))
  .map(([fill, excess, lost]) => {
    const link = linkTo(deflateSync(Buffer.alloc(linkBytes + excess, fill), { level: 1 }));
    return excess > linkBytes ? link.slice(0, link.length - 4 * lost) : link;
  });

const draftJson = misshapen(state.map((state) => ({ version: 1, saved: 1_790_000_000_000, state })));
export const draftTexts = fc.oneof(draftJson, draftJson, editedText(draftJson));

export { plain as fixtureState };
