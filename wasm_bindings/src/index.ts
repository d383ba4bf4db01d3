/** What the package exports both in Node and in the browser. */

export type { CallOptions, Operation, RequestOf, ResultOf } from "./api.js";
export { Engine, isCancelled } from "./api.js";
export type { ModuleName, ModuleProgress } from "./backend.js";
export { createHostAt } from "./browser-backend.js";
export type { ClientOptions, EngineHost, ModuleEvent } from "./host.js";
export type * from "./protocol.js";
export {
  change as formatChange,
  comparisonText as formatComparison,
  count as formatCount,
  duration as formatDuration,
  progressText as formatProgress,
  reuseRows,
} from "./run/figures.js";
export { cachePresets, parseCache } from "./run/presets.js";
export { textOf } from "./text.js";
export { loopWord, verdictTitle, verdictTones, verdictWords, whyUnchecked, withVerdict } from "./verdicts.js";
export { codegenOnWorkers } from "./workers.js";
