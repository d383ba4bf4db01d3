/** A lesson's file, which docs/lessons.md describes. */

import * as v from "valibot";
import { fields, integer, listOf, oneOf, read, recordOf, scalar, text, version1 } from "./validation.ts";

/** What a script must achieve, besides being legal. Depths count from 1, the outermost loop. */
export type Goal =
  { readonly goal: "parallel" | "tiled" | "fused"; readonly depth: number } | { readonly goal: "order" };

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

const goalSchema: v.GenericSchema<unknown, Goal> = v.variant(
  "goal",
  [
    v.object({ goal: oneOf("order") }),
    v.object(
      {
        goal: oneOf("parallel", "tiled", "fused"),
        depth: v.pipe(integer, v.minValue(1, "should be 1 or more")),
      },
      "is missing",
    ),
  ],
  ({ path }) => (path ? "should be one of parallel, tiled, fused, order" : "should be an object"),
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
