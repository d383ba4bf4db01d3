/** What a run found: whether the results agree, and misses and times as pairs of bars. */

import { css, html, nothing, svg } from "lit";
import {
  type BeforeAndAfter,
  type CacheCounts,
  type Comparison,
  formatChange,
  formatComparison,
  formatCount,
  formatDuration,
  type RunResult,
  reuseRows,
} from "../../../wasm_bindings/src/index.ts";
import { prose } from "../ui/prose.ts";
import { roofline } from "./roofline.ts";

export const runStyles = css`
  .pair { display: grid; grid-template-columns: 44px minmax(0, 1fr) 88px; align-items: center; gap: 2px var(--space-2); font-size: var(--text-s); }
  .pair h3 { grid-column: 1 / -1; display: flex; gap: var(--space-2); align-items: baseline; }
  .pair svg { width: 100%; height: 12px; }
  .comparison { overflow-wrap: anywhere; }
  .before { fill: var(--muted); opacity: 0.55; }
  .after { fill: var(--accent); }
  .spread { stroke: var(--text); stroke-width: 1.5; }
  .number { text-align: right; font-variant-numeric: tabular-nums; }
  .figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(260px, 100%), 1fr)); gap: var(--space-3) var(--space-5); }
  summary { color: var(--muted); font-size: var(--text-s); cursor: pointer; }
  .histogram svg { display: block; width: 100%; min-width: 60px; height: 14px; }
  .histogram td { padding-block: 2px; white-space: nowrap; }
`;

const orders = ["before", "after"] as const;
const percent = (value: number, most: number) => `${most > 0 ? (100 * value) / most : 0}%`;

function pair(
  title: string,
  values: BeforeAndAfter<number>,
  shown: (value: number) => string,
  samples?: BeforeAndAfter<number[]>,
) {
  const most = Math.max(values.before, values.after, ...(samples?.before ?? []), ...(samples?.after ?? []));
  const spread = (each: number[]) =>
    svg`<line class="spread" x1=${percent(Math.min(...each), most)} x2=${percent(Math.max(...each), most)} y1="6" y2="6"/>`;
  const words = formatChange(values.before, values.after);
  return html`<section class="pair" aria-label=${title}>
    <h3>${title}${words && html`<span class="badge ${values.after < values.before ? "good" : "warn"}">${words}</span>`}</h3>
    ${orders.map(
      (order) => html`<span class="muted">${order}</span>
        <svg role="img" aria-label=${samples ? `from ${shown(Math.min(...samples[order]))} to ${shown(Math.max(...samples[order]))}` : shown(values[order])}>
          <rect class=${order} height="12" rx="2" width=${percent(values[order], most)}/>${samples ? spread(samples[order]) : nothing}
        </svg>
        <span class="number">${shown(values[order])}</span>`,
    )}
  </section>`;
}

function byArray({ before, after }: BeforeAndAfter<CacheCounts>) {
  const missesOf = (counts: CacheCounts, name: string, level: number) =>
    counts.arrays.find((array) => array.name === name)?.misses[level] ?? 0;
  return html`<details open><summary>Misses by array</summary><table>
    <tr><th>Array</th><th class="number">Accesses</th>${after.levels.map((_, level) => orders.map((order) => html`<th class="number">L${level + 1} ${order}</th>`))}</tr>
    ${after.arrays.map(
      ({
        name,
        accesses,
      }) => html`<tr><td><code>${name}</code></td><td class="number">${formatCount(accesses)}</td>
        ${after.levels.map((_, level) => [before, after].map((counts) => html`<td class="number">${formatCount(missesOf(counts, name, level))}</td>`))}</tr>`,
    )}
  </table></details>`;
}

function histogram(cache: BeforeAndAfter<CacheCounts>) {
  const rows = reuseRows(cache);
  if (rows.length === 0) return nothing;
  const most = Math.max(...rows.flatMap(({ before, after }) => [before, after]));
  return html`<details open><summary>Reuse distance: other lines touched between two uses of a line</summary><table class="histogram">
    <tr><th>Lines</th><th>Accesses</th>${orders.map((order) => html`<th class="number">${order}</th>`)}</tr>
    ${rows.map(
      (row) => html`<tr><td>${row.label}</td>
        <td width="50%"><svg aria-hidden="true">${orders.map((order, k) => svg`<rect class=${order} y=${7 * k} height="6" width=${percent(row[order], most)}/>`)}</svg></td>
        ${orders.map((order) => html`<td class="number">${formatCount(row[order])}</td>`)}</tr>`,
    )}
  </table></details>`;
}

const badges: Record<Comparison, [tone: string, title: string]> = {
  same: ["good", "Same result"],
  rounding: ["warn", "Rounding differs"],
  untested: ["warn", "Not tested"],
  different: ["bad", "Different result"],
};

/** How a run, or that of a search's best script, compared with the original. */
export function comparisonReport(
  result: Pick<RunResult, "comparison" | "difference" | "race" | "reordered">,
) {
  const { comparison, race, difference } = result;
  if (!comparison) return nothing;
  const [tone, title] = badges[comparison];
  return html`<p class="comparison"><span class="badge ${tone}">${race && !difference ? "Race" : title}</span> ${prose(formatComparison(comparison, result))}</p>`;
}

export function runReport(result: RunResult, operations?: number) {
  const { cache, seconds, samples, vectorLoops } = result;
  if (!cache) return nothing;
  return html`${comparisonReport(result)}
    <div class="figures">
      ${cache.levels.map((_, level) => pair(`L${level + 1} misses`, { before: cache.before.levels[level] ?? 0, after: cache.after.levels[level] ?? 0 }, formatCount))}
      ${seconds ? pair(vectorLoops ? "Time, with SIMD" : "Time", seconds, formatDuration, samples) : nothing}
    </div>
    ${roofline(result, operations)}${byArray(cache)}${histogram(cache)}`;
}
