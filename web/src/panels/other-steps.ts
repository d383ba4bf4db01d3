/** Scripts that are not on show: the one whose region is gone, and those parked with other regions. */

import { css, html } from "lit";
import { functionOf, locate } from "../core/anchor.ts";
import { appendStep } from "../core/script.ts";
import type { Parked } from "../core/state.ts";
import { define, View } from "../core/view.ts";
import { iconButton } from "../ui/icons.ts";
import { parts } from "../ui/parts.ts";
import { regionTitle } from "./region-title.ts";

/** More regions than this are reached through the menu of regions. */
const offeredRegions = 3;
const listedScripts = 100;

class OtherSteps extends View {
  static override styles = [
    View.styles,
    parts,
    css`
      section { padding: 0 var(--space-3) var(--space-3); font-size: var(--text-s); }
      section.parked { padding-top: 10px; border-top: 1px solid var(--line); }
      section > p { font-size: var(--text-xs); }
      .toolbar > span { flex-basis: 100%; }
      .toolbar button { overflow-wrap: anywhere; }
      .row { display: flex; align-items: center; gap: 2px; margin: 6px -6px 0 0; }
      .row .spacer { display: grid; min-width: 0; }
      .row .spacer > * { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
    `,
  ];

  protected override watched() {
    return [this.session.store, this.session.results, this.session.readOnly];
  }

  #moves() {
    const { latest } = this.session.results.value;
    const { anchor, options } = this.state;
    if (!latest?.lost || !anchor) return "";
    const regions = [...latest.analysis.regions.entries()];
    const named = regions.filter(([, region]) => region.function === functionOf(anchor));
    const move = (index: number) =>
      this.session.store.update({ options: { ...options, region: index + 1 }, anchor: undefined });
    return html`<section class="toolbar" role="group" aria-label="Move the steps">
      <span class="muted">Mend the program, or move the steps to</span>
      ${(named.length > 0 ? named : regions)
        .slice(0, offeredRegions)
        .map(
          ([index, region]) =>
            html`<button @click=${() => move(index)}>${regionTitle(region, index)}</button>`,
        )}
    </section>`;
  }

  #row(script: Parked) {
    const { store, results } = this.session;
    const { input, analysis, lost } = results.value.latest ?? {};
    const index = input && analysis && locate(script.anchor, { source: input.source, analysis }).index;
    const region = analysis?.regions[index ?? -1];
    const title = region ? regionTitle(region, index ?? 0) : functionOf(script.anchor) || "Earlier loops";
    const parked = this.state.parked?.filter((each) => each !== script);
    const move = () => store.update({ parked, steps: appendStep(this.state.steps, script.steps) });
    return html`<div class="row" role="group" aria-label="Steps of ${title}">
      <span class="spacer"><span>${title}</span>
        <code class="muted" title=${script.steps}>${script.steps.trim().replaceAll("\n", "; ")}</code></span>
      <button class="quiet" ?disabled=${lost} @click=${move}>Move here</button>
      ${iconButton("trash", `Delete the steps of ${title}`, () => store.update({ parked }))}
    </div>`;
  }

  override render() {
    if (this.session.readOnly.value) return "";
    const { parked } = this.state;
    return html`${this.#moves()}${
      parked &&
      html`<section class="parked">
        <h3>Steps of other regions</h3>
        <p class="muted">The whole file and the export have them too.</p>
        ${parked.slice(0, listedScripts).map((script) => this.#row(script))}
      </section>`
    }`;
  }
}

define("pp-other-steps", OtherSteps);
