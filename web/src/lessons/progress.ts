/** Which of the site's lessons this browser has solved, by title. */

import type { Lesson } from "../core/lesson.ts";
import { store, stored } from "../core/storage.ts";

const keyOf = ({ title }: Lesson) => `polyplay.solved.${title}`;

export function isSolved(lesson: Lesson): boolean {
  return stored(keyOf(lesson)) !== null;
}

export function markSolved(lesson: Lesson): void {
  store(keyOf(lesson), "1");
}
