/** The plot's controls: tools, which orders to show, colours, and behind one button the rest. */

import { css, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import type { Store } from "../../core/store.ts";
import { icon } from "../../ui/icons.ts";
import { capitalised } from "../../ui/segmented.ts";
import { axesOf, type Space } from "./geometry/space.ts";
import type { Tool } from "./gestures/gestures.ts";
import { axesKey, colourChoices, type PlotOptions } from "./options.ts";

export const toolHints: Record<Tool, string> = {
  explore: "Click a point to see its dependences, or a loop's name for its steps.",
  skew: "Drag a row sideways, or a column up or down. Or use the arrow keys, then Enter.",
  shift: "Drag a statement's points along a loop. Or use the arrow keys, then Enter.",
  tile: "Drag a box of the size that tiles should have. Or use the arrow keys, then Enter.",
};

export const toolbarStyles = css`
  .toolbar { position: relative; padding: 6px var(--space-2); border-bottom: 1px solid var(--line); }
  .toolbar .gap { flex: 1; }
  .segmented button { padding-inline: 8px; }
  .sheet {
    position: absolute; top: calc(100% - 2px); right: var(--space-2); z-index: 2; display: grid; gap: var(--space-2);
    max-width: calc(100% - 16px); max-height: 260px; overflow: auto; padding: var(--space-3);
    border: 1px solid var(--line); border-radius: var(--radius-l); background: var(--surface); box-shadow: var(--shadow);
  }
  .toolbar .sheet label { color: var(--text); }
  .sheet fieldset { display: flex; flex-wrap: wrap; gap: var(--space-2); margin: 0; padding: 0; border: 0; }
  .sheet legend { padding: 0 0 2px; color: var(--muted); font-size: var(--text-xs); }
  .sheet input { width: 16px; height: 16px; margin: 4px 0; }
  @container (max-width: 760px) { .wide-only { display: none !important; } }
  @container (min-width: 761px) { .narrow-only { display: none !important; } }
  @container (max-width: 560px) {
    .toolbar { gap: 4px; justify-content: flex-end; }
    .tools button:not([aria-pressed="true"]) span { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
  }
`;

export function toolButtons(tools: Tool[], chosen: Tool, choose: (tool: Tool) => void) {
  return html`<div class="segmented tools" role="group" aria-label="What dragging does">${tools.map(
    (
      tool,
    ) => html`<button aria-pressed=${tool === chosen} title=${toolHints[tool]} @click=${() => choose(tool)}>
      ${icon(tool)}<span>${capitalised(tool)}</span></button>`,
  )}</div>`;
}

function select(choices: readonly string[], chosen: string, choose: (choice: string) => void) {
  return html`<select @change=${(event: Event) => choose((event.target as HTMLSelectElement).value)}>${choices.map(
    (choice) => html`<option value=${choice} .selected=${live(choice === chosen)}>${choice}</option>`,
  )}</select>`;
}

export function colourSelect(store: Store, { colour }: PlotOptions, where: "wide-only" | "narrow-only") {
  return html`<label class=${where}>Colour by ${select(colourChoices, colour, (choice) => store.setView("plot.colour", choice))}</label>`;
}

/** Choosing a loop that is on another axis swaps the two. */
function axisSelects(store: Store, space: Space, legend: string) {
  const deepest = space.facets.reduce((a, b) =>
    b.group.dimensions.length > a.group.dimensions.length ? b : a,
  );
  const shown = axesOf(deepest).flatMap((axis) => axis.dimension?.name ?? []);
  const names = [...new Set(space.facets.flatMap(({ group }) => group.dimensions.map(({ name }) => name)))];
  if (shown.length < 2) return nothing;
  const choose = (place: number, name: string) => {
    const axes = shown.map((old, k) => (k === place ? name : old === name ? shown[place] : old));
    store.setView(axesKey(space.side), axes.join());
  };
  return html`<fieldset><legend>${legend}</legend>${shown.map(
    (name, place) =>
      html`<label>${["Across", "Down", "Deep"][place]} ${select(names, name, (choice) => choose(place, choice))}</label>`,
  )}</fieldset>`;
}

export function optionsSheet(store: Store, options: PlotOptions, spaces: Space[]) {
  const check = (key: "arrows" | "tiles" | "order" | "text", text: string) => html`<label>
    <input type="checkbox" .checked=${live(options[key])} @change=${() => store.setView(`plot.${key}`, !options[key])}>${text}</label>`;
  return html`
    ${colourSelect(store, options, "narrow-only")}
    ${check("arrows", "Dependence arrows")} ${check("tiles", "Tile outlines")} ${check("order", "Path of execution")}
    ${check("text", "Show as a table")}
    ${spaces.map((space) => (space.facets.length > 0 ? axisSelects(store, space, spaces.length > 1 ? `Axes ${space.side}` : "Axes") : nothing))}`;
}
