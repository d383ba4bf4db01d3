/** Tells one of the site's lessons from another of the same title, in drafts and links of any release. */

import type { Goal } from "../../../wasm_bindings/src/index.ts";
import type { Lesson } from "../core/lesson.ts";

/** By title: the goals with which a lesson was released, where today's say better what its prompt asks. */
const releasedGoals: Readonly<Record<string, Goal[]>> = {
  Tiling: [{ goal: "order" }],
  Wavefronts: [{ goal: "parallel", depth: 2 }],
  Distribution: [{ goal: "parallel", depth: 1 }],
};

/** Whether `stored` is the site's lesson `own`, as it is today or was once. */
export function isRevisionOf(own: Lesson, stored: Lesson): boolean {
  const withGoals = (goals: readonly Goal[]) =>
    JSON.stringify({ ...own, exercise: { ...own.exercise, goals } });
  return [own.exercise.goals, releasedGoals[own.title] ?? own.exercise.goals]
    .map(withGoals)
    .includes(JSON.stringify(stored));
}
