/** Valibot schemas for JSON that came from outside. Each message ends a sentence that starts with the place. */

import * as v from "valibot";

/** Line ends become `\n`, as the editor has them, so that offsets agree. */
export const text = v.pipe(
  v.string("should be a string"),
  v.transform((value) => value.replace(/\r\n?/g, "\n")),
);

/** JSON would write −0 as 0, so that a state would not come back as it was saved. */
const withoutNegativeZero = v.transform((value: number) => value + 0);

const notWhole = "should be a whole number";
export const integer = v.pipe(v.number(notWhole), v.safeInteger(notWhole), withoutNegativeZero);

export const flag = v.boolean("should be true or false");

/** JSON would write `1e999` as `null`, which would spoil the draft. */
export const scalar = v.union(
  [v.string(), v.boolean(), v.pipe(v.number(), v.finite("should be a finite number"), withoutNegativeZero)],
  "should be a string, a number, true or false",
);

export const oneOf = <const T extends string[]>(...choices: T) =>
  v.picklist(choices, `should be one of ${choices.join(", ")}`);

export const listOf = <T extends v.GenericSchema>(item: T) => v.array(item, "should be a list");

const object = v.custom<Record<string, unknown>>(
  (value) => typeof value === "object" && value !== null && !Array.isArray(value),
  "should be an object",
);

export const fields = <T extends v.ObjectEntries>(entries: T) =>
  v.pipe(object as v.GenericSchema, v.object(entries, "is missing"));

/** It goes through a Map, because `v.record` drops keys such as `prototype`, which a parameter may be called. */
export const recordOf = <T>(item: v.GenericSchema<unknown, T>) =>
  v.pipe(
    object,
    v.transform((value) => new Map(Object.entries(value))),
    v.map(v.string(), item),
    v.transform((entries) => Object.fromEntries(entries)),
  );

export class NewerVersion extends Error {}

export const version1 = v.literal(1, "should be 1");

/** Throws a sentence that names the place at fault, starting from `name`. */
export function read<T>(schema: v.GenericSchema<unknown, T>, value: unknown, name: string): T {
  const result = v.safeParse(schema, value, { abortEarly: true });
  if (result.success) return result.output;
  const [{ type, input, path = [], message }] = result.issues;
  if (type === "literal" && typeof input === "number" && input > 1) {
    throw new NewerVersion("It was made by a newer version of polyplay.");
  }
  const place = name + path.map(({ type, key }) => (type === "array" ? `[${key}]` : `.${key}`)).join("");
  throw new Error(`\`${place.slice(0, 200)}\` ${message}.`);
}
