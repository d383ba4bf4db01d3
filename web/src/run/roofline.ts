/** Both orders on a roofline: the speed that their operations for each fetched byte allow. */

import { css, html, nothing, svg } from "lit";
import { formatCount, type RunResult } from "../../../wasm_bindings/src/index.ts";

/** A nominal core, in 10⁹ operations and bytes a second. The page cannot measure the real one's. */
const peak = 32;
const bandwidth = 8;
const ridge = peak / bandwidth;
const plot = { left: 34, right: 330, top: 26, bottom: 150 };

export const rooflineStyles = css`
  .roofline svg { display: block; width: 100%; max-width: 440px; font-size: 10px; }
  .roofline text { fill: var(--muted); }
  .roofline .name { fill: var(--text); font-weight: 600; }
  .roofline line { stroke: var(--line); }
  .roofline path { fill: none; stroke: var(--text); stroke-width: 1.5; }
  .roofline circle { opacity: 1; }
`;

const allowed = (intensity: number) => Math.min(peak, bandwidth * intensity);
const rounded = (value: number) => String(Number(value.toPrecision(3)));
const label = (power: number) => (power < 0 ? `1/${2 ** -power}` : `${2 ** power}`);

/** `operations` is the region's count at the run's sizes. */
export function roofline({ cache }: RunResult, operations = 0) {
  const line = cache?.levels.at(-1)?.line;
  if (!cache || !line || operations === 0) return nothing;
  const points = (["before", "after"] as const).map((order) => ({
    order,
    intensity: operations / ((cache[order].levels.at(-1) ?? 0) * line),
  }));
  if (points.some(({ intensity }) => !Number.isFinite(intensity))) return nothing;

  // Both axes are in powers of two, and hold the ridge and both points.
  const powers = [ridge, ...points.map(({ intensity }) => intensity)].map(Math.log2);
  const [low, high] = [Math.floor(Math.min(...powers)) - 2, Math.ceil(Math.max(...powers)) + 2];
  const x = (intensity: number) =>
    plot.left + ((plot.right - plot.left) * (Math.log2(intensity) - low)) / (high - low);
  const y = (intensity: number) =>
    plot.top + ((plot.bottom - plot.top) * Math.log2(peak / allowed(intensity))) / (Math.log2(ridge) - low);
  const step = Math.ceil((high - low) / 7);
  const ticks = Array.from({ length: Math.floor((high - low) / step) + 1 }, (_, k) => low + k * step);
  const roof = [2 ** low, ridge, 2 ** high].map((intensity) => `${x(intensity)},${y(intensity)}`);
  const sentences = points.map(
    ({ order, intensity }) =>
      `${order === "before" ? "Before" : "After"}: ${rounded(intensity)} operations a byte, ${intensity < ridge ? `so memory allows ${rounded(allowed(intensity))} GFLOP/s` : "so arithmetic is the limit"}.`,
  );
  return html`<section class="roofline" aria-label="Roofline">
    <h3>Roofline</h3>
    <svg viewBox="0 0 345 182" aria-hidden="true">
      ${ticks.map(
        (power) => svg`<line x1=${x(2 ** power)} x2=${x(2 ** power)} y1=${plot.top} y2=${plot.bottom}/>
          <text x=${x(2 ** power)} y=${plot.bottom + 13} text-anchor="middle">${label(power)}</text>`,
      )}
      ${[2 ** low, ridge].map((at) => svg`<text x=${plot.left - 5} y=${y(at) + 3} text-anchor="end">${label(Math.log2(allowed(at)))}</text>`)}
      <text y="10">GFLOP/s</text>
      <text x=${plot.right} y="179" text-anchor="end">operations for each byte fetched</text>
      <path d="M${roof.join("L")}"/>
      ${points.map(
        ({
          order,
          intensity,
        }) => svg`<circle class=${order} cx=${x(intensity)} cy=${y(intensity)} r=${order === "before" ? 6 : 4.5}/>
          <text class="name" x=${x(intensity)} y=${y(intensity) + (order === "before" ? 19 : -10)} text-anchor=${order === "before" ? "start" : "end"}>${order}</text>`,
      )}
    </svg>
    <p>${sentences.join(" ")}</p>
    <p class="muted">The region's ${formatCount(operations)} floating-point operations, over the bytes that missed L${cache.levels.length} in this run. The roof is a bound, not a measurement: a core of ${peak} GFLOP/s that fetches ${bandwidth} GB/s.</p>
  </section>`;
}
