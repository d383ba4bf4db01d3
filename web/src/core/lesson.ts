/** A lesson's file, which docs/lessons.md describes. */

import * as v from "valibot";
import type { ExerciseRequest, Goal } from "../../../wasm_bindings/src/index.ts";
import { fields, integer, listOf, oneOf, read, recordOf, scalar, text, version1 } from "./validation.ts";

export interface Exercise {
  /** The answer is a set or a map in isl notation, or the script. */
  readonly kind: "set" | "steps";
  readonly prompt: string;
  readonly hint: string;
  readonly start: string;
  readonly solution: string;
  /** The parameter values for which sets are compared. */
  readonly context: string;
  readonly goals: readonly Goal[];
  /** Shown after a right answer. */
  readonly moral: string;
}

export interface Lesson {
  readonly version: 1;
  readonly title: string;
  readonly summary: string;
  /** Paragraphs, with `code` and **emphasis**. */
  readonly text: readonly string[];
  /** Lines. */
  readonly program: readonly string[];
  readonly parameters: Readonly<Record<string, number>>;
  readonly view: Readonly<Record<string, string | number | boolean>>;
  readonly exercise: Exercise;
}

const positive = v.pipe(integer, v.minValue(1, "should be 1 or more"));

const goalSchema: v.GenericSchema<unknown, Goal> = v.variant(
  "goal",
  [
    v.object({ goal: oneOf("order", "innermost-parallel", "all-parallel", "concurrent-start", "threads") }),
    v.object({ goal: oneOf("vectors"), rows: v.optional(positive) }),
    v.object({ goal: oneOf("packed", "contracted"), array: v.string("should be text") }, "is missing"),
    v.object({ goal: oneOf("parallel", "fused"), depth: positive }, "is missing"),
    v.object({ goal: oneOf("tiled"), depth: positive, sizes: v.optional(listOf(positive)) }, "is missing"),
  ],
  ({ path }) =>
    path
      ? "should be one of parallel, innermost-parallel, all-parallel, tiled, fused, order, concurrent-start, threads, vectors, packed, contracted"
      : "should be an object",
);

const exerciseSchema = fields({
  kind: oneOf("set", "steps"),
  prompt: text,
  hint: v.optional(text, ""),
  start: v.optional(text, ""),
  solution: text,
  context: v.optional(text, ""),
  goals: v.optional(listOf(goalSchema), []),
  moral: v.optional(text, ""),
});

/** All of a lesson is drawn at once, so one as large as a link allows would freeze the page. */
const lessonLength = 50_000;

export const lessonSchema: v.GenericSchema<unknown, Lesson> = v.pipe(
  fields({
    version: version1,
    title: text,
    summary: v.optional(text, ""),
    text: listOf(text),
    program: listOf(text),
    parameters: v.optional(recordOf(integer), {}),
    view: v.optional(recordOf(scalar), {}),
    exercise: exerciseSchema,
  }),
  v.check(
    (lesson) => JSON.stringify(lesson).length <= lessonLength,
    `is past the limit of ${lessonLength.toLocaleString("en")} characters`,
  ),
);

export const readLesson = (value: unknown, name: string) => read(lessonSchema, value, name);

export function sourceOf(lesson: Lesson): string {
  return `${lesson.program.join("\n")}\n`;
}

/** What the engine needs of a lesson. An answer is graded on the lesson's own program, whatever the editor holds. */
export function exerciseOf(lesson: Lesson): ExerciseRequest {
  const { kind, start, solution, context, goals } = lesson.exercise;
  return { source: sourceOf(lesson), parameters: lesson.parameters, kind, start, solution, context, goals };
}

/** The places of the keys that a file has and that reading it dropped, such as `lesson.exercise.hnit`. */
export function unknownKeys(written: unknown, kept: unknown, place: string): string[] {
  if (typeof written !== "object" || written === null) return [];
  return Object.entries(written).flatMap(([key, value]) => {
    const inner = Array.isArray(written) ? `${place}[${key}]` : `${place}.${key}`;
    return Object.hasOwn(kept as object, key)
      ? unknownKeys(value, Reflect.get(kept as object, key), inner)
      : inner;
  });
}
