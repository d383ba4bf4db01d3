/** What the package exports both in Node and in the browser. */

export type { CallOptions, Operation, RequestOf, ResultOf } from "./api.js";
export { Engine, isCancelled } from "./api.js";
export type { ModuleName, ModuleProgress } from "./backend.js";
export type { ClientOptions, EngineHost, ModuleEvent } from "./host.js";
export type * from "./protocol.js";
export { cachePresets } from "./run/presets.js";
