/** The plot as text: every point in its order of execution, with its accesses and dependences, a page at a time. */

import { css, html, nothing } from "lit";
import type { Target } from "../../core/highlights.ts";
import { define, View } from "../../core/view.ts";
import { iconButton } from "../../ui/icons.ts";
import { isSelected, linked } from "../linked.ts";
import { remembered } from "../remembered.ts";
import { neighboursOf } from "./drawing/emphasis.ts";
import { clamp, pointName } from "./figure.ts";
import { tileLevelsOf } from "./geometry/tiles.ts";
import { hasSteps, plotOptionsOf, sidesOf } from "./options.ts";
import { accessWords } from "./words.ts";

const pageLength = 100;

class PointTable extends View {
  static override styles = [
    View.styles,
    css`
      :host { display: flex; flex-direction: column; min-height: 0; }
      .toolbar { flex-wrap: nowrap; padding: 2px var(--space-3); font-size: var(--text-s); }
      .rows { flex: 1 1 0; overflow: auto; padding: 0 var(--space-1); outline-offset: -2px; }
      thead th { position: sticky; top: 0; background: var(--surface); }
      tbody th { color: var(--text); }
      td, tbody th { padding-block: 3px; white-space: nowrap; }
      tbody tr { cursor: pointer; }
      tbody tr:has([aria-pressed="true"]) { box-shadow: inset 3px 0 var(--accent); }
      tbody button { min-height: 24px; margin-left: -4px; padding: 0 4px; border: 0; background: none; font: inherit; }
    `,
  ];

  #page = 0;
  readonly #sequence = remembered<number[]>();
  /** The selection that the table has turned to. */
  #followed: Target | undefined;

  protected override watched() {
    return [...super.watched(), this.session.selection];
  }

  /** Scrolls the table alone to the selected row. `scrollIntoView` would move the page too. */
  protected override updated(): void {
    if (this.#followed === this.session.selection.value) return;
    this.#followed = this.session.selection.value;
    const rows = this.renderRoot.querySelector(".rows");
    const row = rows?.querySelector('[aria-pressed="true"]')?.getBoundingClientRect();
    if (!rows || !row) return;
    const { top, bottom, height } = rows.getBoundingClientRect();
    if (row.top < top + row.height || row.bottom > bottom) rows.scrollTop += row.top - top - height / 2;
  }

  protected override render() {
    const { picture } = this;
    if (!picture?.plot) return nothing;
    const { plot, region } = picture;
    const figure = { region, plot };
    const side = sidesOf(picture, plotOptionsOf(this.state)).at(-1) ?? "before";
    const { time } = plot[side];
    const sequence = this.#sequence([time], () => [...time.keys()].sort((a, b) => time[a] - time[b]));
    const lastPage = Math.ceil(sequence.length / pageLength) - 1;
    const selection = this.session.selection.value;
    if (selection !== this.#followed && selection?.kind === "point")
      this.#page = Math.floor(time[selection.index] / pageLength);
    const turn = (to: number) => {
      this.#page = to;
      this.requestUpdate();
    };
    const page = clamp(this.#page, 0, lastPage);
    const points = sequence.slice(page * pageLength, (page + 1) * pageLength);
    const stepped = hasSteps(picture);
    const level = tileLevelsOf(figure).at(-1);
    const sources = (point: number) => {
      const named = (arrow: number) =>
        pointName(figure, plot.arrows.source[arrow]) + (plot.arrows.violated[arrow] ? " (violated)" : "");
      return [...new Set(neighboursOf(plot).incoming.get(point)?.map(named))].join(", ");
    };
    const row = (point: number) => html`
      <tr class=${this.highlight.points.has(point) ? "lit" : ""} ${linked(this.session, { kind: "point", index: point })}
        @click=${() => this.session.select({ kind: "point", index: point })}>
        <th scope="row" class="mono"><button aria-pressed=${isSelected(this.session, { kind: "point", index: point })}>${pointName(figure, point)}</button></th>
        <td>${plot.before.time[point] + 1}</td>
        ${stepped ? html`<td>${plot.after.time[point] + 1}</td>` : nothing}
        ${level ? html`<td class="mono">${level.coordinates[level.tileOf[point]]?.join(",")}</td>` : nothing}
        <td class="mono">${accessWords(figure, point)}</td>
        <td class="mono">${sources(point)}</td>
      </tr>`;
    return html`<div class="toolbar">
        ${iconButton("previous", "Earlier points", () => turn(page - 1), page === 0)}
        <span role="status">Points ${page * pageLength + 1} to ${page * pageLength + points.length} of ${sequence.length},
          in order${stepped ? ` ${side} the steps` : ""}</span>
        ${iconButton("next", "Later points", () => turn(page + 1), page === lastPage)}
      </div>
      <div class="rows" tabindex="0" role="group" aria-label="Points in order of execution"><table>
        <thead><tr>
          <th>Instance</th><th>${stepped ? "Turn before" : "Turn"}</th>${stepped ? html`<th>Turn after</th>` : nothing}
          ${level ? html`<th>Tile</th>` : nothing}<th>Accesses</th><th>Depends on</th>
        </tr></thead>
        <tbody>${points.map(row)}</tbody>
      </table></div>`;
  }
}

define("pp-point-table", PointTable);
