/** Turns data from a link, from storage or from a script into a state, or throws and says what is wrong. */

import * as v from "valibot";
import { type Lesson, lessonSchema, sourceOf } from "./lesson.ts";
import { emptyState, type State } from "./state.ts";
import {
  fields,
  flag,
  integer,
  listOf,
  oneOf,
  read,
  recordOf,
  scalar,
  text,
  version1,
} from "./validation.ts";

const atLeast = (least: number) => v.pipe(integer, v.toMinValue(least));

export const formSchema = oneOf("auto", "c", "json", "isl", "llvm", "cpp", "mlir", "jscop");

export const optionsSchema = fields({
  function: v.optional(text, ""),
  region: v.optional(atLeast(1), 1),
  defines: v.optional(listOf(text), []),
  assume: v.optional(listOf(text), []),
  pure: v.optional(listOf(text), []),
  assumeNoAlias: v.optional(flag, false),
  files: v.optional(recordOf(text), {}),
});

const anchorSchema = fields({ functions: listOf(text), index: atLeast(0), from: atLeast(0), to: atLeast(0) });

export const stateSchema: v.GenericSchema<unknown, State> = v.pipe(
  fields({
    version: version1,
    name: v.optional(text, ""),
    source: text,
    form: v.optional(formSchema, "auto"),
    steps: v.optional(text, ""),
    parameters: v.optional(recordOf(integer), {}),
    options: v.optional(optionsSchema, {}),
    view: v.optional(recordOf(scalar), {}),
    anchor: v.optional(anchorSchema),
    parked: v.optional(listOf(fields({ anchor: anchorSchema, steps: text })), []),
    lesson: v.optional(lessonSchema),
    answer: v.optional(text, ""),
  }),
  v.transform(({ anchor, parked, lesson, answer, ...state }) => ({
    ...state,
    ...(anchor && { anchor }),
    ...(parked.length > 0 && { parked }),
    ...(lesson && { lesson, answer }),
  })),
);

export const readState = (value: unknown) => read(stateSchema, value, "state");

/** A state without its defaults, which `readState` puts back. */
export function storedForm(state: State): Partial<State> {
  const differs = ([key, value]: [string, unknown]) =>
    key === "version" ||
    key === "source" ||
    JSON.stringify(value) !== JSON.stringify(emptyState[key as keyof State]);
  return Object.fromEntries(Object.entries(state).filter(differs));
}

export function stateOfLesson(lesson: Lesson): State {
  const { kind, start } = lesson.exercise;
  return {
    ...emptyState,
    name: lesson.title,
    source: sourceOf(lesson),
    steps: kind === "steps" ? start : "",
    parameters: lesson.parameters,
    view: lesson.view,
    lesson,
    answer: kind === "set" ? start : "",
  };
}
