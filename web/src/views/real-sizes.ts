/** The sizes at which tiles, footprints and runs are shown: their fields, and the requests that they go into. */

import { html } from "lit";
import type { FocusRequest } from "../../../wasm_bindings/src/index.ts";
import type { Picture } from "../core/results.ts";
import { type State, sliderMaximum, viewOption } from "../core/state.ts";
import type { Store } from "../core/store.ts";
import { asTyped } from "../ui/as-typed.ts";

export const sizeKey = (name: string) => `run.size.${name}`;
const sizeOf = (typed: string) => (typed === "" ? "" : Math.round(Number(typed)));

function namesOf(picture: Picture | undefined): string[] {
  const { parameters = [], tileSizes = [], addresses } = picture?.region ?? {};
  return [...new Set([...parameters, ...tileSizes])].filter((name) => !addresses?.includes(name));
}

/** The plot's tile sizes, and those of its parameters that were typed in past what it can usefully draw. */
export function sizesFromPlot(state: State, picture: Picture | undefined): Record<string, number> {
  const { region, plot } = picture ?? {};
  const reaches = ([name, value]: [string, number]) =>
    region?.tileSizes.includes(name) || (Object.hasOwn(state.parameters, name) && value > sliderMaximum);
  return Object.fromEntries(Object.entries(plot?.parameters ?? {}).filter(reaches));
}

/** Those that the user has chosen. The engine picks the rest. */
export function realSizes(state: State, picture: Picture | undefined): Record<string, number> {
  const plotted = new Map(Object.entries(sizesFromPlot(state, picture)));
  const typed = (name: string) => state.view[sizeKey(name)];
  const given = namesOf(picture).map((name) => [
    name,
    Number.isSafeInteger(typed(name)) ? typed(name) : plotted.get(name),
  ]);
  return Object.fromEntries(given.filter(([, value]) => Number.isSafeInteger(value)));
}

/** An empty field shows the value in `used`. */
export function sizeFields(store: Store, picture: Picture | undefined, used: Record<string, number> = {}) {
  return namesOf(picture).map(
    (
      name,
    ) => html`<label class="size"><code>${name}</code><input type="number" placeholder=${Object.hasOwn(used, name) ? used[name] : "auto"}
      .value=${asTyped(String(store.value.view[sizeKey(name)] ?? ""), (typed) => String(sizeOf(typed)))}
      @input=${(event: Event) => store.setView(sizeKey(name), sizeOf((event.target as HTMLInputElement).value))}></label>`,
  );
}

/** The tiles in the plot and the Memory tab are those around one instance, which a click on a tile moves. */
export function focusRequest(state: State, picture: Picture): FocusRequest {
  const instance = viewOption(state, "focus.instance", "").split(",").filter(Boolean).map(Number);
  return {
    ...picture.input,
    ...(picture.analysis.status === 2 && { steps: "" }),
    parameters: realSizes(state, picture),
    statement: viewOption(state, "focus.statement", ""),
    instance: instance.every(Number.isSafeInteger) ? instance : [],
  };
}

export function statementSelect(store: Store, { region }: Picture, chosen: string) {
  const names = region.statements.filter(({ iterators }) => iterators.length > 0).map(({ name }) => name);
  const choose = (event: Event) =>
    store.setViews([
      ["focus.statement", (event.target as HTMLSelectElement).value],
      ["focus.instance", ""],
    ]);
  return names.length < 2
    ? ""
    : html`<select aria-label="Statement" @change=${choose}>${names.map((name) => html`<option .selected=${name === chosen}>${name}</option>`)}</select>`;
}
