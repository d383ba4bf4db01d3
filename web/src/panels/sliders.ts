/** A slider and a number field for each parameter and run-time tile size of the plot. */

import { css, html } from "lit";
import { live } from "lit/directives/live.js";
import { repeat } from "lit/directives/repeat.js";
import { sliderMaximum } from "../core/state.ts";
import { define, View } from "../core/view.ts";

const thumb = css`appearance: none; box-sizing: border-box; width: 20px; height: 20px; border: 3px solid var(--surface); border-radius: 50%; background: var(--accent);`;

class Sliders extends View {
  static override styles = [
    View.styles,
    css`
      .all { display: flex; flex-wrap: wrap; gap: var(--space-1) var(--space-4); max-height: 132px; padding: 6px var(--space-3); overflow: auto; border-top: 1px solid var(--line); }
      .one { display: flex; flex: 1 1 150px; align-items: center; gap: var(--space-2); max-width: 320px; }
      code { max-width: 40%; overflow: hidden; font-weight: 600; text-overflow: ellipsis; white-space: nowrap; }
      [type="range"] {
        flex: 1;
        width: 0;
        height: 28px;
        margin: 0;
        appearance: none;
        background: linear-gradient(var(--line-strong) 0 0) center / 100% 2px no-repeat;
        cursor: pointer;
      }
      ::-webkit-slider-thumb { ${thumb} }
      ::-moz-range-thumb { ${thumb} }
      .one input[type="number"] { width: 64px; font-family: var(--mono); }
    `,
  ];

  /** A slider's range grows to hold a typed value, and does not shrink until the program changes. */
  readonly #ranges = new Map<string, { min: number; max: number }>();
  #source: string | undefined;

  protected override watched() {
    return [this.session.store, this.session.results];
  }

  #slider(name: string, used: number) {
    const { store } = this.session;
    const value = Object.hasOwn(this.state.parameters, name) ? (this.state.parameters[name] ?? used) : used;
    const known = this.#ranges.get(name) ?? { min: 1, max: sliderMaximum };
    const range = { min: Math.min(known.min, value), max: Math.max(known.max, value) };
    this.#ranges.set(name, range);
    const onInput = (event: Event) => {
      const typed = (event.target as HTMLInputElement).valueAsNumber;
      if (Number.isSafeInteger(typed)) store.setParameter(name, typed);
    };
    return html`<div class="one" @change=${() => store.endGesture()}>
      <code title=${name}>${name}</code>
      <input type="range" aria-label=${name} min=${range.min} max=${range.max} .value=${live(String(value))} @input=${onInput} />
      <input type="number" aria-label="Value of ${name}" .value=${String(value)} @input=${onInput} />
    </div>`;
  }

  override render() {
    const { picture } = this;
    if (!picture) return "";
    if (picture.input.source !== this.#source) this.#ranges.clear();
    this.#source = picture.input.source;
    const names = [...picture.region.parameters, ...picture.region.tileSizes];
    const values = Object.entries(
      picture.plot?.parameters ?? Object.fromEntries(names.map((name) => [name, 1])),
    ).filter(([name]) => !picture.region.addresses?.includes(name));
    if (values.length === 0) return "";
    return html`<div class="all" role="group" aria-label="Parameters">
      ${repeat(
        values,
        ([name]) => name,
        ([name, used]) => this.#slider(name, used),
      )}
    </div>`;
  }
}

define("pp-sliders", Sliders);
