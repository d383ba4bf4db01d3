/** The cache that the state's `run.cache` setting names: a preset, or levels as `BYTES,LINE,WAYS;…`. */

import { type CacheLevel, parseCache } from "../../../wasm_bindings/src/index.ts";
import { type State, viewOption } from "../core/state.ts";

export const cacheSetting = (state: State) => viewOption(state, "run.cache", "l1");

/** Undefined if the setting is malformed. */
export function cacheOf(state: State): CacheLevel[] | undefined {
  return parseCache(cacheSetting(state));
}
