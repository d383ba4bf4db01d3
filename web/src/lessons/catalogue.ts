/** The lessons in examples/lessons, in the order of their files. `03-tiling.json` has the id `tiling`. */

import { type Lesson, readLesson } from "../core/lesson.ts";
import { isRevisionOf } from "./revisions.ts";

const files = import.meta.glob("../../../examples/lessons/*.json", { import: "default", eager: true });

export const lessons: ReadonlyMap<string, Lesson> = new Map(
  Object.keys(files)
    .sort()
    .map((path) => [path.replace(/^.*\/(\d+-)?|\.json$/g, ""), readLesson(files[path], path)]),
);

/** The site's lesson that this one is, if it is not a teacher's own. */
export function builtIn(lesson: Lesson): Lesson | undefined {
  return [...lessons.values()].find((own) => isRevisionOf(own, lesson));
}
