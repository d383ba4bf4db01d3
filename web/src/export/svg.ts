/** Writes drawings as SVG text. Names stay text: they are escaped, and never reach an attribute. */

import { type Ink, inkIn, type Label, pathData, rounded, type Shape } from "../views/plot/drawing/shapes.ts";
import type { Sheet } from "./compose.ts";

export const typefaces = {
  prose: "system-ui, 'Segoe UI', Helvetica, Arial, sans-serif",
  code: "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace",
};

/** XML has no way to write control characters or half a surrogate pair. */
function escaped(text: string): string {
  return text
    .replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, " ")
    .replace(/[<>&"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

function attributes(values: Record<string, string | number | undefined>): string {
  return Object.entries(values)
    .flatMap(([name, value]) => (value === undefined ? [] : ` ${name}="${value}"`))
    .join("");
}

export function pathElements(shapes: readonly Shape[], colourOf: (ink: Ink) => string): string {
  const path = (shape: Shape) =>
    `<path${attributes({
      class: shape.role,
      fill: shape.fill ? colourOf(shape.fill) : "none",
      stroke: shape.stroke && colourOf(shape.stroke),
      "stroke-width": shape.width,
      "stroke-dasharray": shape.dash?.join(" "),
      opacity: shape.opacity === 1 ? undefined : shape.opacity,
      d: pathData(shape),
    })}/>`;
  return `<g stroke-linecap="round" stroke-linejoin="round">\n${shapes.map(path).join("\n")}\n</g>`;
}

function textElement(label: Label): string {
  const common = {
    x: rounded(label.x),
    y: rounded(label.y + 0.35 * label.size),
    "text-anchor": label.anchor,
    "font-size": label.size,
    "font-weight": label.bold ? "bold" : undefined,
    "font-family": label.prose ? typefaces.prose : undefined,
    fill: inkIn("light", label.ink),
  };
  const halo = {
    stroke: inkIn("light", "surface"),
    "stroke-width": 5,
    "stroke-linejoin": "round",
    "paint-order": "stroke",
  };
  return `<text${attributes(label.halo ? { ...common, ...halo } : common)}>${escaped(label.text)}</text>`;
}

export function sheetSvg({ width, height, title, description, shapes, labels }: Sheet): string {
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">
<title>${escaped(title)}</title>
<desc>${escaped(description)}</desc>
<rect width="${width}" height="${height}" fill="${inkIn("light", "surface")}"/>
${pathElements(shapes, (ink) => inkIn("light", ink))}
<g font-family="${typefaces.code}">
${labels.map(textElement).join("\n")}
</g>
</svg>
`;
}
