/** The widget's attributes: reading them into a state, and writing a state as them. */

import { readLesson } from "../core/lesson.ts";
import { emptyState, type State } from "../core/state.ts";
import { formSchema, optionsSchema, stateOfLesson } from "../core/stored.ts";
import { read, recordOf, scalar, text } from "../core/validation.ts";

const defaultPanels: readonly string[] = ["plot", "code"];

/** A lesson speaks of its program, and its answer may be a script. */
export function defaultPanelsOf({ lesson }: State): readonly string[] {
  if (!lesson) return defaultPanels;
  return lesson.exercise.kind === "steps" ? ["source", "steps", "plot"] : ["source", "plot"];
}

export const wordsOf = (list: string) => list.split(/[\s,;]+/).filter(Boolean);

/** A link may hold values for names that no program can have. They are not written. */
const parameterPattern = /^([^\s,;=]+)=(-?\d{1,15})$/;

function readParameters(list: string): State["parameters"] {
  const pairs = wordsOf(list.replace(/\s*=\s*/g, "=")).map((pair) => {
    const [, name, value] = parameterPattern.exec(pair) ?? [];
    if (name === undefined)
      throw new Error(`\`${pair}\` should be a name and a whole number, such as \`n=8\`.`);
    return [name, Number(value)];
  });
  return Object.fromEntries(pairs);
}

/** What each attribute sets. `null` is an attribute that is absent. */
const readers: Record<string, (value: string | null) => Partial<State>> = {
  name: (value) => ({ name: value ?? "" }),
  steps: (value) => ({ steps: read(text, value ?? "", "steps") }),
  params: (value) => ({ parameters: readParameters(value ?? "") }),
  from: (value) => ({ form: read(formSchema, value ?? "auto", "from") }),
  options: (value) => ({ options: read(optionsSchema, JSON.parse(value ?? "{}"), "options") }),
  view: (value) => ({ view: read(recordOf(scalar), JSON.parse(value ?? "{}"), "view") }),
  lesson: (value) => {
    const lesson = value === null ? undefined : readLesson(JSON.parse(value), "lesson");
    return { lesson, answer: lesson && stateOfLesson(lesson).answer };
  },
};

export const stateAttributes = Object.keys(readers);

/** Throws a sentence for the page's author. */
export function readAttribute(name: string, value: string | null): Partial<State> {
  try {
    return readers[name]?.(value) ?? {};
  } catch (error) {
    throw new Error(`The attribute \`${name}\` cannot be read. ${(error as Error).message}`);
  }
}

function changed(value: object, defaults: object): string {
  const entries = Object.entries(value).filter(
    ([key, each]) => JSON.stringify(each) !== JSON.stringify((defaults as Record<string, unknown>)[key]),
  );
  return entries.length > 0 ? JSON.stringify(Object.fromEntries(entries)) : "";
}

/** An empty string stands for an attribute that can be left out. */
export function attributesOf(state: State): Record<string, string> {
  const view = Object.entries(state.view).filter(([key]) => !key.startsWith("layout."));
  return {
    name: state.name,
    steps: state.steps,
    params: Object.entries(state.parameters)
      .map(([name, value]) => `${name}=${value}`)
      .filter((pair) => parameterPattern.test(pair))
      .join(" "),
    from: state.form === "auto" ? "" : state.form,
    options: changed(state.options, emptyState.options),
    view: changed(Object.fromEntries(view), {}),
    lesson: state.lesson ? JSON.stringify(state.lesson) : "",
  };
}

/** Takes away the blank lines around an element's text, and the indentation that all its lines share. */
export function dedent(content: string): string {
  const lines = content
    .replace(/^\s*\n/, "")
    .trimEnd()
    .split("\n");
  const indents = lines.filter((line) => line.trim() !== "").map((line) => line.search(/\S/));
  const shared = indents.reduce((least, indent) => Math.min(least, indent), Infinity);
  return indents.length === 0 ? "" : `${lines.map((line) => line.slice(shared)).join("\n")}\n`;
}
