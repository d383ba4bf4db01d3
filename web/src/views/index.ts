/** The views, in the order of their tabs. Each is downloaded when it is first shown. */

import type { Panel } from "../core/view.ts";

export const panels: Panel[] = [
  { id: "plot", title: "Iteration space", tag: "pp-plot", load: () => import("./plot-view.ts") },
  { id: "playback", title: "Playback", tag: "pp-playback", load: () => import("./playback-view.ts") },
  {
    id: "dependences",
    title: "Dependences",
    tag: "pp-dependences",
    load: () => import("./dependences-view.ts"),
  },
  {
    id: "tree",
    title: "Schedule tree",
    tag: "pp-schedule-tree",
    load: () => import("./schedule-tree-view.ts"),
  },
  { id: "math", title: "Mathematics", tag: "pp-mathematics", load: () => import("./mathematics-view.ts") },
  { id: "flow", title: "Control flow", tag: "pp-flow-graph", load: () => import("./flow-graph-view.ts") },
  {
    id: "assumptions",
    title: "Assumptions",
    tag: "pp-assumptions",
    load: () => import("./assumptions-view.ts"),
  },
];
