/** The cache that the state's `run.cache` setting names: a preset, or levels as `BYTES,LINE,WAYS;…`. */

import { html, nothing } from "lit";
import { type CacheLevel, cachePresets, parseCache } from "../../../wasm_bindings/src/index.ts";
import { type State, viewOption } from "../core/state.ts";
import type { Store } from "../core/store.ts";

/** A run simulates one level unless it is asked for more, since each level takes time. */
const presetForRuns = "l1";

/** Undefined if the setting is malformed. */
export function cacheOf(state: State, preset = presetForRuns): CacheLevel[] | undefined {
  return parseCache(viewOption(state, "run.cache", preset));
}

export function cacheSelect(store: Store, preset = presetForRuns) {
  const setting = viewOption(store.value, "run.cache", preset);
  const isPreset = cachePresets.some(({ name }) => name === setting);
  const choose = (event: Event) => store.setView("run.cache", (event.target as HTMLInputElement).value);
  return html`<label>Cache <select @change=${choose}>
      ${cachePresets.map(({ name, title }) => html`<option value=${name} .selected=${name === setting}>${title}</option>`)}
      <option value="16k,64,4; 256k,64,8" .selected=${!isPreset}>Your own…</option>
    </select></label>
    ${isPreset ? nothing : html`<label>Bytes, line, ways <input .value=${setting} aria-invalid=${!cacheOf(store.value)} @input=${choose}></label>`}`;
}
