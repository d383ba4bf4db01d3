/** Reads JSON that came from outside. Each reader returns a typed value, or throws and names the place. */

export type Reader<T> = (value: unknown, path: string) => T;

function expect(holds: boolean, path: string, what: string): asserts holds {
  if (!holds) throw new Error(`\`${path.slice(0, 200)}\` should be ${what}.`);
}

/** Line ends become `\n`, as the editor has them, so that offsets agree. */
export const text: Reader<string> = (value, path) => {
  expect(typeof value === "string", path, "a string");
  return value.replace(/\r\n?/g, "\n");
};

/** Only what JSON can write again: `1e999` would be saved as `null`, which would spoil the draft, and −0 as 0. */
const number: Reader<number> = (value, path) => {
  expect(Number.isFinite(value), path, "a finite number");
  return (value as number) + 0;
};

export const integer: Reader<number> = (value, path) => {
  expect(Number.isSafeInteger(value), path, "a whole number");
  return number(value, path);
};

export const flag: Reader<boolean> = (value, path) => {
  expect(typeof value === "boolean", path, "true or false");
  return value;
};

export const scalar: Reader<string | number | boolean> = (value, path) => {
  if (typeof value === "number") return number(value, path);
  expect(typeof value === "string" || typeof value === "boolean", path, "a string, a number, true or false");
  return value;
};

export function oneOf<const T extends string>(...choices: T[]): Reader<T> {
  return (value, path) => {
    expect(choices.includes(value as T), path, `one of ${choices.join(", ")}`);
    return value as T;
  };
}

export function listOf<T>(item: Reader<T>): Reader<T[]> {
  return (value, path) => {
    expect(Array.isArray(value), path, "a list");
    return value.map((each, index) => item(each, `${path}[${index}]`));
  };
}

/** Gives a function that reads the object's fields. A field with no `fallback` must be there. */
export function fieldsOf(value: unknown, path: string) {
  expect(typeof value === "object" && value !== null && !Array.isArray(value), path, "an object");
  return <T>(key: string, read: Reader<T>, ...fallback: [T] | []): T => {
    const field = (value as Record<string, unknown>)[key];
    return field === undefined && fallback.length === 1 ? fallback[0] : read(field, `${path}.${key}`);
  };
}

export function recordOf<T>(item: Reader<T>): Reader<Record<string, T>> {
  return (value, path) => {
    const field = fieldsOf(value, path);
    return Object.fromEntries(Object.keys(value as object).map((key) => [key, field(key, item)]));
  };
}

export class NewerVersion extends Error {}

export const version1: Reader<1> = (value, path) => {
  if (typeof value === "number" && value > 1)
    throw new NewerVersion("It was made by a newer version of polyplay.");
  expect(value === 1, path, "1");
  return value;
};
