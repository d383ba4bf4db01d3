/** Every panel, by the name that the widget's `panels` attribute gives it. */

import type { Panel } from "../core/view.ts";
import { panels as views } from "../views/index.ts";

const own: Panel[] = [
  { id: "source", title: "Program", tag: "pp-source", load: () => import("./source-panel.ts") },
  { id: "steps", title: "Steps", tag: "pp-steps", load: () => import("./steps-panel.ts") },
  { id: "code", title: "Code", tag: "pp-code", load: () => import("./code-view.ts") },
];
const memory: Panel = {
  id: "memory",
  title: "Memory",
  tag: "pp-memory",
  load: () => import("../run/memory-view.ts"),
};
const run: Panel = {
  id: "run",
  title: "Run",
  tag: "pp-run",
  independent: true,
  load: () => import("../run/run-view.ts"),
};
const json: Panel = { id: "json", title: "JSON", tag: "pp-json", load: () => import("./json-view.ts") };

/** It is on show wherever the state has a lesson, so no list of panels names it. */
export const lessonPanel: Panel = {
  id: "lesson",
  title: "Lesson",
  tag: "pp-lesson",
  load: () => import("../lessons/lesson-view.ts"),
};

export const allPanels: Panel[] = [...own, ...views, memory, run, json];

/** All but these three are tabs. */
export const isTab = ({ id }: Panel) => !["source", "steps", "plot"].includes(id);

export function panelNamed(id: string): Panel | undefined {
  return allPanels.find((panel) => panel.id === id);
}
