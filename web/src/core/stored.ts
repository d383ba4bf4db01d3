/** Turns data from a link, from storage or from a script into a state, or throws and says what is wrong. */

import { type Lesson, readLesson, sourceOf } from "./lesson.ts";
import {
  fieldsOf,
  flag,
  integer,
  listOf,
  oneOf,
  type Reader,
  recordOf,
  scalar,
  text,
  version1,
} from "./shape.ts";
import { type Anchor, emptyState, type Options, type Parked, type State } from "./state.ts";

export const readForm = oneOf("auto", "c", "json", "isl", "llvm");

export const readOptions: Reader<Options> = (value, path) => {
  const field = fieldsOf(value, path);
  return {
    function: field("function", text, ""),
    region: Math.max(1, field("region", integer, 1)),
    defines: field("defines", listOf(text), []),
    assume: field("assume", listOf(text), []),
    pure: field("pure", listOf(text), []),
    assumeNoAlias: field("assumeNoAlias", flag, false),
    files: field("files", recordOf(text), {}),
  };
};

const readAnchor: Reader<Anchor> = (value, path) => {
  const field = fieldsOf(value, path);
  const [index, from, to] = ["index", "from", "to"].map((key) => Math.max(0, field(key, integer)));
  return { functions: field("functions", listOf(text)), index, from, to };
};

const readParked: Reader<Parked> = (value, path) => {
  const field = fieldsOf(value, path);
  return { anchor: field("anchor", readAnchor), steps: field("steps", text) };
};

export function readState(value: unknown): State {
  const field = fieldsOf(value, "state");
  const version = field("version", version1);
  const lesson = field<Lesson | undefined>("lesson", readLesson, undefined);
  const anchor = field<Anchor | undefined>("anchor", readAnchor, undefined);
  const parked = field("parked", listOf(readParked), []);
  return {
    version,
    name: field("name", text, ""),
    source: field("source", text),
    form: field("form", readForm, "auto"),
    steps: field("steps", text, ""),
    parameters: field("parameters", recordOf(integer), {}),
    options: field("options", readOptions, emptyState.options),
    view: field("view", recordOf(scalar), {}),
    ...(anchor && { anchor }),
    ...(parked.length > 0 && { parked }),
    ...(lesson && { lesson, answer: field("answer", text, "") }),
  };
}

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
