/** Which lessons this browser has solved, by title. */

import { store, stored } from "../app/drafts.ts";
import type { Lesson } from "../core/lesson.ts";

const keyOf = ({ title }: Lesson) => `polyplay.solved.${title}`;

export function isSolved(lesson: Lesson): boolean {
  return stored(keyOf(lesson)) !== null;
}

export function markSolved(lesson: Lesson): void {
  store(keyOf(lesson), "1");
}
