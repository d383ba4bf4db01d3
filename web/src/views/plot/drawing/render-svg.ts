/** Renders a drawing as SVG in the page, in the colours of the theme around it. */

import { nothing, svg } from "lit";
import { inkInPage, type Label, pathData, rounded, type Shape } from "./shapes.ts";

export function svgShapes(shapes: readonly Shape[]) {
  return svg`<g stroke-linecap="round" stroke-linejoin="round">${shapes.map(
    (shape) => svg`<path
      data-role=${shape.role} data-count=${shape.count} d=${pathData(shape)}
      fill=${shape.fill ? inkInPage(shape.fill) : "none"}
      stroke=${shape.stroke ? inkInPage(shape.stroke) : nothing} stroke-width=${shape.width ?? nothing}
      stroke-dasharray=${shape.dash?.join(" ") ?? nothing} opacity=${shape.opacity ?? nothing} />`,
  )}</g>`;
}

export function svgLabels(labels: readonly Label[]) {
  return labels.map(
    (label) => svg`<text
      x=${rounded(label.x)} y=${rounded(label.y)} dy="0.35em" text-anchor=${label.anchor}
      fill=${inkInPage(label.ink)} font-size=${label.size} font-weight=${label.bold ? 700 : nothing}
      class=${label.halo ? "halo" : nothing}>${label.text}</text>`,
  );
}
