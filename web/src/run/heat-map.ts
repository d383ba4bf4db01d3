/** What a search tried: for each loop order, its cost untiled and over a grid of tile sizes. */

import { css, html, nothing, unsafeCSS } from "lit";
import type { Trial } from "../../../wasm_bindings/src/index.ts";

const shades = 6;

export const heatStyles = css`
  .maps { display: flex; flex-wrap: wrap; align-items: start; gap: var(--space-3) var(--space-5); }
  .maps table { width: auto; }
  .maps caption { padding-bottom: 2px; font-weight: 600; text-align: left; white-space: nowrap; }
  .maps th, .maps td { padding: 1px; border: 0; text-align: center; }
  .maps th[scope="row"] { padding-right: 4px; text-align: right; }
  .cell { width: 100%; min-width: 36px; padding: 0 4px; border: 0; border-radius: 3px; font-size: var(--text-xs); font-variant-numeric: tabular-nums; }
  button.cell:disabled { opacity: 1; }
  .cell.best { box-shadow: 0 0 0 2px var(--text); }
  .whole .cell { width: auto; padding-inline: 10px; }
  ${unsafeCSS(
    Array.from(
      { length: shades },
      (_, k) =>
        `button.shade-${k} { background: color-mix(in srgb, var(--accent) ${44 - 7 * k}%, var(--surface)); }`,
    ).join(""),
  )}
`;

const ascending = (values: number[]) => [...new Set(values)].sort((a, b) => a - b);

/** A cell shows its cost as a multiple of the least, and is darker the nearer it comes. */
export function heatMaps(
  trials: Trial[],
  shown: (cost: number) => string,
  choose?: (script: string) => void,
) {
  const least = Math.min(...trials.map(({ cost }) => cost));
  const ratioOf = ({ cost }: Trial) => (cost === least ? 1 : cost / least);
  const widest = Math.log(Math.max(1.1, ...trials.map(ratioOf)));
  const cell = (trial: Trial | undefined, name = "") => {
    if (!trial) return nothing;
    const ratio = ratioOf(trial);
    const shade = Math.round((shades - 1) * Math.sqrt(Math.log(ratio) / widest));
    const about = `${trial.script.replaceAll("\n", "; ") || "No steps"}: ${shown(trial.cost)}`;
    return html`<button class="cell shade-${shade} ${trial.cost === least ? "best" : ""}" title=${about} aria-description=${about}
      ?disabled=${!choose} @click=${() => choose?.(trial.script)}>${name} ${ratio.toFixed(ratio < 9.95 ? 1 : 0)}×</button>`;
  };
  const grid = (order: string) => {
    const own = trials.filter((trial) => trial.order === order && trial.sizes);
    const [rows, columns] = [0, 1].map((k) => ascending(own.map(({ sizes }) => sizes?.[k] ?? 0)));
    const at = (outer: number, inner: number) =>
      own.find(({ sizes }) => sizes?.[0] === outer && sizes[1] === inner);
    return html`<table><caption>${order}, tiled</caption>
      <tr><td></td>${columns.map((inner) => html`<th scope="col">${inner}</th>`)}</tr>
      ${rows.map((outer) => html`<tr><th scope="row">${outer}</th>${columns.map((inner) => html`<td>${cell(at(outer, inner))}</td>`)}</tr>`)}
    </table>`;
  };
  const tiledOrders = new Set(
    trials
      .filter(({ sizes }) => sizes)
      .sort((a, b) => a.cost - b.cost)
      .map(({ order }) => order),
  );
  return html`<div class="toolbar whole" role="group" aria-label="Whole scripts">${trials.filter(({ sizes }) => !sizes).map((trial) => cell(trial, trial.order))}</div>
    <div class="maps">${[...tiledOrders].map(grid)}</div>
    <p class="muted">Each cell is a cost as a multiple of the least${choose ? "; choose one to use its steps" : ""}. Rows are the outer loops' tile size, and columns the innermost loop's.</p>`;
}
