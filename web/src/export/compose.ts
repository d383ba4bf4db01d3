/** Takes a picture and the plot's settings, and returns one drawing with a title, the panes and a legend. */

import { withVerdict } from "../../../wasm_bindings/src/index.ts";
import type { Picture } from "../core/results.ts";
import type { State } from "../core/state.ts";
import { draw } from "../views/plot/drawing/draw.ts";
import { legendOf } from "../views/plot/drawing/legend.ts";
import type { Drawing, Label, Pen, Shape } from "../views/plot/drawing/shapes.ts";
import { characterWidth, type Size, sceneOf, shortened, unitOf } from "../views/plot/geometry/scene.ts";
import { slicesOf, spacesOf } from "../views/plot/geometry/space.ts";
import { hasSteps, plotOptionsOf, sidesOf } from "../views/plot/options.ts";
import { spaceWords } from "../views/plot/words.ts";

export interface Sheet extends Drawing, Size {
  title: string;
  /** The figure in words. */
  description: string;
}

const padding = 16;
const lineHeight = 22;

function moved(shape: Shape, dx: number, dy: number): Shape {
  const shifted = (pen: Pen): Pen => ({
    moveTo: (x, y) => pen.moveTo(x + dx, y + dy),
    lineTo: (x, y) => pen.lineTo(x + dx, y + dy),
    quadraticCurveTo: (controlX, controlY, x, y) =>
      pen.quadraticCurveTo(controlX + dx, controlY + dy, x + dx, y + dy),
    closePath: () => pen.closePath(),
    circle: (x, y, radius) => pen.circle(x + dx, y + dy, radius),
  });
  const specks = shape.specks && {
    ...shape.specks,
    centres: shape.specks.centres.map(({ x, y }) => ({ x: x + dx, y: y + dy })),
  };
  return { ...shape, specks, trace: (pen, index) => shape.trace(shifted(pen), index) };
}

/** Figures are for paper and slides, so they take the light colours. Throws if there is no plot. */
export function compose(picture: Picture, state: State): Sheet {
  const { region, plot } = picture;
  if (!plot) throw new Error(picture.plotProblem ?? "There is no plot to export.");
  const figure = { region, plot };
  const options = plotOptionsOf(state, region);
  const stepped = hasSteps(picture);
  const sides = sidesOf(picture, options);
  const spaces = spacesOf(figure, stepped ? ["before", "after"] : ["before"], options).filter(({ side }) =>
    sides.includes(side),
  );
  const room = { width: sides.length > 1 ? 520 : 640, height: 520 };
  const largestUnit = Math.min(40, ...spaces.map((space) => unitOf(space, room)));
  const scenes = spaces.map((space) => sceneOf(space, room, { largestUnit, tight: true }));
  const width = Math.max(
    360,
    scenes.reduce((sum, scene) => sum + scene.width + padding, padding),
  );

  const shapes: Shape[] = [];
  const labels: Label[] = [];
  const write = (x: number, y: number, text: string, style: Partial<Label> = {}) => {
    const fitting = shortened(text.replace(/\s+/g, " "), Math.floor((width - padding - x) / characterWidth));
    if (fitting.trim() !== "")
      labels.push({ x, y, text: fitting, anchor: "start", ink: "muted", size: 12, prose: true, ...style });
  };
  let top = padding + lineHeight / 2;
  if (state.name) {
    write(padding, top, state.name, { ink: "text", size: 14, bold: true });
    top += lineHeight;
  }
  const values = Object.entries(plot.parameters).map(([name, value]) => `${name} = ${value}`);
  const script = stepped ? region.script.trim().split("\n").join("; ") : "";
  for (const line of [values.join(", "), script].filter(Boolean)) {
    write(padding, top, line, { prose: false, size: 11 });
    top += lineHeight * 0.8;
  }

  let left = padding;
  const notes = new Set([plot.omitted]);
  for (const scene of scenes) {
    const name = stepped
      ? [scene.space.side === "before" ? "Before" : withVerdict("After", region.verdict)]
      : [];
    const slices = slicesOf(scene.space).map(({ name, value }) => `${name} = ${value}`);
    write(left, top + 8, [...name, ...slices].join(", "), { ink: "text", bold: true });
    const drawing = draw(scene, { options, theme: "light" });
    const titles = (drawing.axes?.titles ?? []).map(
      ({ x, y, text }): Label => ({ x, y, text, anchor: "middle", ink: "text", size: 13, bold: true }),
    );
    const [dx, dy] = [left, top + lineHeight];
    shapes.push(...drawing.shapes.map((shape) => moved(shape, dx, dy)));
    labels.push(
      ...[...drawing.labels, ...titles].map((label) => ({ ...label, x: label.x + dx, y: label.y + dy })),
    );
    if (drawing.omitted) notes.add("Marks too dense to draw are left out.");
    left += scene.width + padding;
  }
  top += lineHeight * 1.6 + Math.max(...scenes.map(({ height }) => height));

  left = padding;
  for (const entry of legendOf(figure, sides, options, "light")) {
    const [lead, text] = [entry.lead ?? "", shortened(entry.text, entry.statement === undefined ? 70 : 44)];
    const sampleAt = lead.length * characterWidth;
    const entryWidth = sampleAt + entry.width + 5 + text.length * characterWidth;
    if (left > padding && left + entryWidth > width - padding) [left, top] = [padding, top + lineHeight];
    write(left, top, lead);
    shapes.push(...entry.sample({ x: left + sampleAt, y: top }));
    write(left + sampleAt + entry.width + 5, top, text, { prose: entry.statement === undefined });
    left += entryWidth + 14;
  }
  const lineOfWords = new RegExp(
    `\\S.{0,${Math.floor((width - 2 * padding) / characterWidth) - 2}}(?=\\s|$)`,
    "g",
  );
  for (const line of [...notes].filter(Boolean).join(" ").match(lineOfWords) ?? []) {
    top += lineHeight * 0.8;
    write(padding, top, line, { size: 11 });
  }
  const description = spaces.map(spaceWords).join(" ");
  return {
    shapes,
    labels,
    width: Math.ceil(width),
    height: Math.ceil(top + padding + 4),
    title: state.name || "Iteration space",
    description,
  };
}
