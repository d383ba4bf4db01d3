/** A lesson's file, which docs/lessons.md describes. */

import { fieldsOf, integer, listOf, oneOf, type Reader, recordOf, scalar, text, version1 } from "./shape.ts";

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

const readGoal: Reader<Goal> = (value, path) => {
  const field = fieldsOf(value, path);
  const goal = field("goal", oneOf("parallel", "tiled", "fused", "order"));
  if (goal === "order") return { goal };
  const depth = field("depth", integer);
  if (depth < 1) throw new Error(`\`${path}.depth\` should be 1 or more.`);
  return { goal, depth };
};

const readExercise: Reader<Exercise> = (value, path) => {
  const field = fieldsOf(value, path);
  return {
    kind: field("kind", oneOf("set", "steps")),
    prompt: field("prompt", text),
    hint: field("hint", text, ""),
    start: field("start", text, ""),
    solution: field("solution", text),
    context: field("context", text, ""),
    goals: field("goals", listOf(readGoal), []),
    moral: field("moral", text, ""),
  };
};

/** All of a lesson is drawn at once, so one as large as a link allows would freeze the page. */
const lessonLength = 50_000;

export const readLesson: Reader<Lesson> = (value, path) => {
  const field = fieldsOf(value, path);
  const lesson = {
    version: field("version", version1),
    title: field("title", text),
    summary: field("summary", text, ""),
    text: field("text", listOf(text)),
    program: field("program", listOf(text)),
    parameters: field("parameters", recordOf(integer), {}),
    view: field("view", recordOf(scalar), {}),
    exercise: field("exercise", readExercise),
  };
  if (JSON.stringify(lesson).length <= lessonLength) return lesson;
  throw new Error(`\`${path}\` is past the limit of ${lessonLength.toLocaleString("en")} characters.`);
};

export function sourceOf(lesson: Lesson): string {
  return `${lesson.program.join("\n")}\n`;
}
