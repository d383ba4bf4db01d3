/** The plot as text: every point in its order of execution, with its accesses and dependences, a page at a time. */

import { css, html, nothing, type PropertyDeclarations } from "lit";
import { define, View } from "../../core/view.ts";
import { iconButton } from "../../ui/icons.ts";
import { linked } from "../linked.ts";
import { remembered } from "../remembered.ts";
import { neighboursOf } from "./drawing/emphasis.ts";
import { clamp, pointName } from "./figure.ts";
import { tileLevelsOf } from "./geometry/tiles.ts";
import { hasSteps, plotOptionsOf, sidesOf } from "./options.ts";
import { accessWords } from "./words.ts";

const pageLength = 100;

class PointTable extends View {
  static override properties: PropertyDeclarations = { page: { state: true } };

  static override styles = [
    View.styles,
    css`
      :host { display: flex; flex-direction: column; min-height: 0; }
      .toolbar { padding: 2px var(--space-3); font-size: var(--text-s); }
      .rows { flex: 1 1 0; overflow: auto; padding: 0 var(--space-1); outline-offset: -2px; }
      thead th { position: sticky; top: 0; background: var(--surface); }
      tbody th { color: var(--text); }
      td { padding-block: 3px; }
    `,
  ];

  declare page: number | undefined;
  readonly #sequence = remembered<number[]>();

  protected override render() {
    const { picture } = this;
    if (!picture?.plot) return nothing;
    const { plot, region } = picture;
    const figure = { region, plot };
    const side = sidesOf(picture, plotOptionsOf(this.state)).at(-1) ?? "before";
    const { time } = plot[side];
    const sequence = this.#sequence([time], () => [...time.keys()].sort((a, b) => time[a] - time[b]));
    const lastPage = Math.ceil(sequence.length / pageLength) - 1;
    const page = clamp(this.page ?? 0, 0, lastPage);
    const points = sequence.slice(page * pageLength, (page + 1) * pageLength);
    const stepped = hasSteps(picture);
    const level = tileLevelsOf(figure).at(-1);
    const sources = (point: number) => {
      const named = (arrow: number) =>
        pointName(figure, plot.arrows.source[arrow]) + (plot.arrows.violated[arrow] ? " (violated)" : "");
      return [...new Set(neighboursOf(plot).incoming.get(point)?.map(named))].join(", ");
    };
    const row = (point: number) => html`
      <tr class=${this.highlight.points.has(point) ? "lit" : ""} ${linked(this.session, { kind: "point", index: point })}>
        <th scope="row" class="mono">${pointName(figure, point)}</th>
        <td>${plot.before.time[point] + 1}</td>
        ${stepped ? html`<td>${plot.after.time[point] + 1}</td>` : nothing}
        ${level ? html`<td class="mono">${level.coordinates[level.tileOf[point]]?.join(",")}</td>` : nothing}
        <td class="mono">${accessWords(figure, point)}</td>
        <td class="mono">${sources(point)}</td>
      </tr>`;
    return html`<div class="toolbar">
        ${iconButton("previous", "Earlier points", () => (this.page = page - 1), page === 0)}
        <span role="status">Points ${page * pageLength + 1} to ${page * pageLength + points.length} of ${sequence.length},
          in order${stepped ? ` ${side} the steps` : ""}</span>
        ${iconButton("next", "Later points", () => (this.page = page + 1), page === lastPage)}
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
