/** The selected point: what it touches, what it depends on and what depends on it. */

import { css, html } from "lit";
import type { Session } from "../../core/session.ts";
import { iconButton } from "../../ui/icons.ts";
import { coneOf, neighboursOf } from "./drawing/emphasis.ts";
import { type Figure, pointName } from "./figure.ts";
import { accessWords, arrowWords, ordinal } from "./words.ts";

const listedLimit = 6;

export const pointCardStyles = css`
  .card {
    position: relative; display: flex; flex: none; flex-wrap: wrap; align-items: center;
    gap: 2px var(--space-4); max-height: 30%; overflow: auto; padding: 4px 40px 4px var(--space-3);
    border-top: 1px solid var(--line); background: var(--surface); font-size: var(--text-s);
  }
  .card > p:first-child { flex-basis: 100%; }
  .card > .icon { position: absolute; top: 4px; right: 6px; }
  .card p button { min-height: 24px; margin: 1px; padding: 0 6px; font: var(--text-xs) var(--mono); }
  .card .incoming b { color: var(--accent); }
  .card .further { white-space: nowrap; }
  @container (max-width: 560px) {
    .card { display: block; font-size: var(--text-xs); }
    .card > p { overflow-x: auto; white-space: nowrap; scrollbar-width: none; }
  }
  .card .violated { border-color: var(--bad); color: var(--bad); }
`;

export function pointCard(
  session: Session,
  figure: Figure,
  point: number,
  stepped: boolean,
  goTo: (point: number) => void,
) {
  const { plot } = figure;
  const list = (direction: "incoming" | "outgoing", title: string) => {
    const ends = direction === "incoming" ? plot.arrows.source : plot.arrows.sink;
    const byPoint = new Map<number, number>();
    for (const arrow of neighboursOf(plot)[direction].get(point) ?? []) {
      if (!byPoint.has(ends[arrow]) || plot.arrows.violated[arrow]) byPoint.set(ends[arrow], arrow);
    }
    const further = coneOf(plot, point, direction).size - byPoint.size;
    const chip = ([other, arrow]: [number, number]) => html`<button
      class=${plot.arrows.violated[arrow] ? "violated" : ""} title=${arrowWords(figure, arrow)} @click=${() => goTo(other)}
      @pointerenter=${() => session.hover({ kind: "arrow", index: arrow })} @pointerleave=${() => session.hover()}
      >${plot.arrows.violated[arrow] ? "✕ " : ""}${pointName(figure, other)}</button>`;
    return html`<p class=${direction}><b>${title}</b> ${byPoint.size === 0 ? "nothing" : [...byPoint].slice(0, listedLimit).map(chip)}
      <span class="muted">${byPoint.size > listedLimit ? `and ${byPoint.size - listedLimit} more; ` : ""}<span class="further">${further > 0 ? `+${further} indirectly` : ""}</span></span></p>`;
  };
  const turn = (side: "before" | "after") => ordinal(plot[side].time[point] + 1);
  return html`<div class="card" role="group" aria-label="Selected point" aria-live="polite">
    <p><b class="mono">${pointName(figure, point)}</b> runs ${stepped ? `${turn("before")} before and ${turn("after")} after` : turn("before")}
      <span class="muted">· ${accessWords(figure, point)}</span></p>
    ${list("incoming", "Depends on")} ${list("outgoing", "Needed by")}
    ${iconButton("close", "Let go of the point", () => session.select(undefined))}
  </div>`;
}
