/**
 * Writes a sheet as a LaTeX document that needs only the `tikz` package and TeX's own fonts. It is ASCII, so any
 * engine compiles it, and no name can start a command.
 */

import { type Ink, inkIn, type Label, type Pen, rounded, type Shape } from "../views/plot/drawing/shapes.ts";
import type { Sheet } from "./compose.ts";

/** A CSS pixel, in TeX's big points. */
const pixel = 0.75;
/** TeX keeps a whole path in its small memory, and takes time quadratic in a path's length. */
const marksInPath = 12;

const symbols: Record<string, string> = {
  "→": "\\rightarrow",
  "↓": "\\downarrow",
  "↗": "\\nearrow",
  "−": "-",
  "–": "-",
  "—": "-",
  "×": "\\times",
  "·": "\\cdot",
  "…": "\\ldots",
  "′": "'",
  "≤": "\\leq",
  "≥": "\\geq",
};

const accents: Record<string, string> = {
  "\u0300": "`",
  "\u0301": "'",
  "\u0302": "^",
  "\u0303": "~",
  "\u0308": '"',
};

/** The typewriter font has every ASCII sign in its own place. What TeX's fonts lack is shown by its code. */
function texText(text: string): string {
  const written = (found: string) => {
    const [character, mark] = [...found];
    if (mark) return `\\${accents[mark]}{${character}}`;
    const code = character.codePointAt(0) ?? 0;
    if (symbols[character]) return `$${symbols[character]}$`;
    if (code < 32 || code === 127) return " ";
    return code < 127
      ? `{\\ttfamily\\char${code}}`
      : `[U+${code.toString(16).toUpperCase().padStart(4, "0")}]`;
  };
  return text
    .normalize("NFD")
    .replace(/[A-Za-z][\u0300-\u0303\u0308]|[^A-Za-z0-9 ().,:;=+*/[\]!?'-]/gu, written);
}

const pair = (x: number, y: number) => `(${rounded(x)},${rounded(y)})`;
const length = (pixels: number) => `${rounded(pixels * pixel * 10) / 10}bp`;

/** Thousands of tiny points are round dabs of the pen, in PGF's own commands, which TeX reads ten times faster. */
function dabs({ centres, radius }: NonNullable<Shape["specks"]>, colour: string): string[] {
  const lines = [
    `\\begin{scope}[draw=${colour}, line width=${length(2 * radius)}]`,
    "\\def\\dab#1#2{\\pgfpathmoveto{\\pgfqpointxy{#1}{#2}}\\pgfpathlineto{\\pgfqpointxy{#1}{#2}}}",
  ];
  for (let first = 0; first < centres.length; first += marksInPath) {
    const some = centres
      .slice(first, first + marksInPath)
      .map(({ x, y }) => `\\dab{${rounded(x)}}{${rounded(y)}}`);
    lines.push(`${some.join("")}\\pgfusepathqstroke`);
  }
  return [...lines, "\\end{scope}"];
}

function paths(shape: Shape, colourOf: (ink: Ink) => string): string[] {
  if (shape.specks && shape.fill) return dabs(shape.specks, colourOf(shape.fill));
  const [on, off] = shape.dash ?? [];
  const style = [
    shape.fill && `fill=${colourOf(shape.fill)}`,
    shape.stroke && `draw=${colourOf(shape.stroke)}, line width=${length(shape.width ?? 1)}`,
    shape.dash && `dash pattern=on ${length(on)} off ${length(off)}`,
    (shape.opacity ?? 1) < 1 && `opacity=${shape.opacity}`,
  ].filter(Boolean);
  let parts: string[] = [];
  let at = { x: 0, y: 0 };
  const reach = (x: number, y: number, how: string) => {
    parts.push(how + pair(x, y));
    at = { x, y };
  };
  const pen: Pen = {
    moveTo: (x, y) => reach(x, y, ""),
    lineTo: (x, y) => reach(x, y, "-- "),
    quadraticCurveTo: (controlX, controlY, x, y) => {
      const control = (endX: number, endY: number) =>
        pair((endX + 2 * controlX) / 3, (endY + 2 * controlY) / 3);
      reach(x, y, `.. controls ${control(at.x, at.y)} and ${control(x, y)} .. `);
    },
    closePath: () => parts.push("-- cycle"),
    circle: (x, y, radius) => parts.push(`${pair(x, y)} circle (${length(radius)})`),
  };
  const lines = [`% ${shape.role}`];
  for (let index = 0; index < shape.count; index++) {
    shape.trace(pen, index);
    if ((index + 1) % marksInPath !== 0 && index + 1 < shape.count) continue;
    lines.push(`\\path[${style.join(", ")}] ${parts.join(" ")};`);
    parts = [];
  }
  return lines;
}

function node(
  { x, y, text, anchor, ink, size, bold, prose, halo }: Label,
  colourOf: (ink: Ink) => string,
): string {
  const font = `${size > 13 ? "\\normalsize" : size > 11 ? "\\small" : "\\footnotesize"}${prose ? "\\sffamily" : "\\ttfamily"}`;
  const style = [
    `anchor=${{ start: "mid west", middle: "mid", end: "mid east" }[anchor]}`,
    `text=${colourOf(ink)}`,
    `font=${font}${bold && prose && /^[\w ,=().-]*$/.test(text) && !text.includes("_") ? "\\bfseries" : ""}`,
    ...(halo ? ["fill=white", "inner sep=1pt"] : []),
  ];
  return `\\node[${style.join(", ")}] at ${pair(x, y)} {${texText(text)}};`;
}

export function sheetTikz({ width, height, shapes, labels }: Sheet): string {
  const colours = new Map<Ink, string>();
  const colourOf = (ink: Ink) => {
    colours.set(ink, `pp-${ink.replace("#", "")}`);
    return colours.get(ink) as string;
  };
  const body = [
    ...shapes.flatMap((shape) => paths(shape, colourOf)),
    "% labels",
    ...labels.map((label) => node(label, colourOf)),
  ];
  const definitions = [...colours].map(
    ([ink, name]) => `\\definecolor{${name}}{HTML}{${inkIn("light", ink).slice(1).toUpperCase()}}`,
  );
  return `% Drawn by polyplay. To use the figure in a document of your own, load tikz and copy the tikzpicture.
\\documentclass{article}
\\usepackage[papersize={${length(width + 2)},${length(height + 2)}},margin=0pt]{geometry}
\\usepackage{tikz}
\\pagestyle{empty}
\\begin{document}
\\noindent
\\begin{tikzpicture}[x=${pixel}bp, y=-${pixel}bp, line cap=round, line join=round, inner sep=0pt]
${definitions.join("\n")}
\\useasboundingbox (0,0) rectangle ${pair(width, height)};
${body.join("\n")}
\\end{tikzpicture}
\\end{document}
`;
}
