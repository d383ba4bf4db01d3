/** Takes a picture and the plot's settings, and returns one drawing with a title, the panes and a legend. */

import { withVerdict } from "../../../wasm_bindings/src/index.ts";
import type { Picture } from "../core/results.ts";
import type { Screen } from "../core/screen.ts";
import type { State } from "../core/state.ts";
import { draw } from "../views/plot/drawing/draw.ts";
import { blockWords, drawBlocks } from "../views/plot/drawing/draw-blocks.ts";
import { legendOf } from "../views/plot/drawing/legend.ts";
import type { Drawing, Label, Pen, Shape } from "../views/plot/drawing/shapes.ts";
import {
  characterWidth,
  type Size,
  sceneOf,
  shortened,
  turnedScene,
  unitOf,
} from "../views/plot/geometry/scene.ts";
import { slicesOf, spacesOf } from "../views/plot/geometry/space.ts";
import { besideBlocks, hasSteps, plotOptionsOf, sidesOf } from "../views/plot/options.ts";
import { noticeOf, spaceWords } from "../views/plot/words.ts";

export interface Sheet extends Drawing, Size {
  title: string;
  /** The figure in words. */
  description: string;
}

const padding = 16;
const lineHeight = 22;
/** A name or a script can be as long as a link allows, so a paragraph ends somewhere. */
const mostLines = 40;

/** Breaks at spaces, and within a word that is longer than a line. */
function wrapped(text: string, length: number): string[] {
  const line = new RegExp(`\\S.{0,${length - 1}}(?= |$)|\\S{${length}}`, "gu");
  return shortened(text.replace(/\s+/g, " "), mostLines * length).match(line) ?? [];
}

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
export function compose(picture: Picture, state: State, screen: Screen): Sheet {
  const { region, plot } = picture;
  if (!plot) throw new Error(picture.plotProblem ?? "There is no plot to export.");
  const figure = { region, plot };
  const { blocks } = screen;
  const options = blocks ? besideBlocks(state) : plotOptionsOf(state, region);
  const stepped = hasSteps(picture);
  const shown = sidesOf(picture, options, screen.narrow);
  const sides = shown.filter((side) => side === "before" || !blocks);
  const spaces = spacesOf(figure, stepped ? ["before", "after"] : ["before"], options).filter(({ side }) =>
    sides.includes(side),
  );
  const room = { width: shown.length > 1 ? 520 : 640, height: 520 };
  const largestUnit = Math.min(40, ...spaces.map((space) => unitOf(space, room)));
  const solid = spaces.some(({ facets }) => facets.some(({ deep }) => deep));
  const scenes = spaces.map((space) =>
    solid ? turnedScene(space, room, screen) : sceneOf(space, room, { largestUnit, tight: true }),
  );
  const tiles = blocks && drawBlocks(region, blocks, { width: room.width, height: 420 });
  const panes = [...scenes, ...(tiles ? [tiles] : [])];
  const width = Math.max(
    360,
    panes.reduce((sum, scene) => sum + scene.width + padding, padding),
  );

  const shapes: Shape[] = [];
  const labels: Label[] = [];
  const write = (x: number, y: number, text: string, style: Partial<Label> = {}) => {
    const fitting = shortened(text.replace(/\s+/g, " "), Math.floor((width - padding - x) / characterWidth));
    if (fitting.trim() !== "")
      labels.push({ x, y, text: fitting, anchor: "start", ink: "muted", size: 12, prose: true, ...style });
  };
  let top = padding + lineHeight / 2;
  /** Writes as many lines as the text needs, from `top` down. */
  const paragraph = (text: string, pitch: number, style: Partial<Label>) => {
    const widest = characterWidth * (style.bold ? 1.25 : 1);
    for (const line of wrapped(text, Math.floor((width - 2 * padding) / widest))) {
      write(padding, top, line, style);
      top += pitch;
    }
  };
  paragraph(state.name, lineHeight, { ink: "text", size: 14, bold: true });
  const values = Object.entries(plot.parameters).map(([name, value]) => `${name} = ${value}`);
  const script = stepped ? region.script.trim().replaceAll("\n", "; ") : "";
  for (const line of [sides.length > 0 ? values.join(", ") : "", script])
    paragraph(line, lineHeight * 0.8, { prose: false, size: 11 });

  let left = padding;
  const notes = new Set([sides.length > 0 ? noticeOf(figure) : ""]);
  /** Puts a drawing under its heading, to the right of the last. */
  const place = (heading: string[], drawing: Drawing, size: Size) => {
    write(left, top + 8, heading.join(", "), { ink: "text", bold: true });
    const [dx, dy] = [left, top + lineHeight];
    shapes.push(...drawing.shapes.map((shape) => moved(shape, dx, dy)));
    labels.push(...drawing.labels.map((label) => ({ ...label, x: label.x + dx, y: label.y + dy })));
    left += size.width + padding;
  };
  for (const scene of scenes) {
    const name = stepped
      ? [scene.space.side === "before" ? "Before" : withVerdict("After", region.verdict)]
      : [];
    const slices = slicesOf(scene.space).map(({ name, value }) => `${name} = ${value}`);
    const drawing = draw(scene, { options, theme: "light" });
    const titles = (drawing.axes?.titles ?? []).map(
      ({ x, y, text }): Label => ({ x, y, text, anchor: "middle", ink: "text", size: 13, bold: true }),
    );
    place([...name, ...slices], { shapes: drawing.shapes, labels: [...drawing.labels, ...titles] }, scene);
    if (drawing.omitted) notes.add("Marks too dense to draw are left out.");
  }
  if (blocks && tiles) {
    const sizes = Object.entries(blocks.parameters).map(([name, value]) => `${name} = ${value}`);
    place([withVerdict("After", region.verdict), ...sizes], tiles, tiles);
    notes.add(blockWords(region, blocks));
  }
  top += lineHeight * 1.6 + Math.max(...panes.map(({ height }) => height));

  left = padding;
  for (const entry of sides.length > 0 ? legendOf(figure, sides, options, "light") : []) {
    const [lead, text] = [entry.lead ?? "", shortened(entry.text, entry.statement === undefined ? 70 : 44)];
    const sampleAt = lead.length * characterWidth;
    const entryWidth = sampleAt + entry.width + 5 + text.length * characterWidth;
    if (left > padding && left + entryWidth > width - padding) [left, top] = [padding, top + lineHeight];
    write(left, top, lead);
    shapes.push(...entry.sample({ x: left + sampleAt, y: top }));
    write(left + sampleAt + entry.width + 5, top, text, { prose: entry.statement === undefined });
    left += entryWidth + 14;
  }
  top += lineHeight * 0.8;
  paragraph([...notes].join(" "), lineHeight * 0.8, { size: 11 });
  const description = [...spaces.map(spaceWords), ...(blocks ? [blockWords(region, blocks)] : [])].join(" ");
  return {
    shapes,
    labels,
    width: Math.ceil(width),
    height: Math.ceil(top + 4),
    title: state.name || "Iteration space",
    description,
  };
}
