/** Fits a space into a rectangle: takes places on axes, and returns pixels. A third axis is drawn obliquely. */

import { addTo, clamp, extent, statementName } from "../figure.ts";
import { valueAt } from "./axis.ts";
import type { Facet, Place, Space } from "./space.ts";
import { convexHull, type Position, tileLevelsOf } from "./tiles.ts";

export interface Size {
  width: number;
  height: number;
}

/** A facet's rectangle, and the pixels in one unit of each of its axes. */
export interface Frame extends Position, Size {
  facet: Facet;
  unitX: number;
  unitY: number;
}

export interface Dot extends Position {
  point: number;
  place: Place;
  frame: Frame;
}

export interface Outline {
  level: number;
  tile: number;
  /** The points at its corners. */
  corners: number[];
}

/** Where a place of a solid facet is drawn. */
export type Project = (facet: Facet, place: Omit<Place, "point">) => Position;

export interface Scene extends Size {
  /** Set for a solid that is seen from an angle. */
  project?: Project;
  space: Space;
  /** The pixels between neighbouring points. */
  unit: number;
  frames: Frame[];
  /** The points on show, by number. */
  dots: Map<number, Dot>;
  outlines: Outline[];
}

export interface Fit {
  /** The most pixels between neighbouring points. */
  largestUnit?: number;
  /** Leaves no room for labels. */
  bare?: boolean;
  /** Shrinks the scene to what it holds, where it would otherwise be centred in the rectangle. */
  tight?: boolean;
}

/** Where one unit of depth leads. No small multiple of it is a whole step, so layers do not coincide. */
const oblique = { x: 0.43, y: -0.29 };
export const characterWidth = 7;

export function shortened(text: string, length: number): string {
  const characters = [...text];
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : text;
}

export const axisTitle = (label: string, arrow: string) => `${shortened(label, 10)} ${arrow}`;
export const titleWidth = (title: string) => 14 + 7.6 * title.length;

function boxOf(space: Space, facet: Facet, bare: boolean) {
  const { across, down, deep } = facet;
  const depth = deep?.length ?? 0;
  const size = { wide: across.length + oblique.x * depth, high: down.length - oblique.y * depth };
  if (bare) return { facet, ...size, left: 4, right: 4, top: 4, bottom: 4 };
  const labels = [
    ...[0, down.count - 1].map((index) => `${valueAt(down, index)}`),
    ...down.lanes.map(({ statement }) => shortened(statementName(space.figure, statement), 8)),
  ];
  const title = down.dimension ? titleWidth(axisTitle(down.dimension.label, "↓")) / 2 + 8 : 0;
  return {
    facet,
    ...size,
    left: Math.max(
      title,
      across.dimension ? 8 + titleWidth(axisTitle(across.dimension.label, "→")) : 0,
      18 + characterWidth * extent(labels.map((label) => label.length))[1],
    ),
    right: 14,
    top: across.dimension ? 30 : 8,
    bottom: down.dimension ? 38 : 10,
  };
}

type Box = ReturnType<typeof boxOf>;

/** The columns or rows of a grid: each has margins in pixels around a length in units. */
function tracksOf(boxes: Box[], trackOf: (index: number) => number, horizontal: boolean) {
  const tracks: { lead: number; units: number; trail: number }[] = [];
  for (const [index, box] of boxes.entries()) {
    const track = tracks[trackOf(index)] ?? { lead: 0, units: 0, trail: 0 };
    tracks[trackOf(index)] = {
      lead: Math.max(track.lead, horizontal ? box.left : box.top),
      units: Math.max(track.units, horizontal ? box.wide : box.high),
      trail: Math.max(track.trail, horizontal ? box.right : box.bottom),
    };
  }
  const margins = tracks.reduce((sum, track) => sum + track.lead + track.trail, 0);
  const units = tracks.reduce((sum, track) => sum + track.units, 0);
  return {
    unitIn: (room: number) => Math.max(room - margins, room / 8, 1) / units,
    lengthAt: (unit: number) => margins + units * unit,
    originOf: (index: number, room: number, unit: number) =>
      tracks
        .slice(0, trackOf(index))
        .reduce(
          (at, track) => at + track.lead + track.units * unit + track.trail,
          Math.max(0, room - margins - units * unit) / 2 + (tracks[trackOf(index)]?.lead ?? 0),
        ),
  };
}

/** The grid of facets in which points are furthest apart. */
function gridOf(space: Space, { width, height }: Size, { largestUnit = 52, bare = false }: Fit) {
  const boxes = space.facets.map((facet) => boxOf(space, facet, bare));
  const withColumns = (count: number) => {
    const columns = tracksOf(boxes, (index) => index % count, true);
    const rows = tracksOf(boxes, (index) => Math.floor(index / count), false);
    return { columns, rows, unit: Math.min(columns.unitIn(width), rows.unitIn(height), largestUnit) };
  };
  let best = withColumns(1);
  for (let count = 2; count <= Math.min(boxes.length, 12); count++) {
    const grid = withColumns(count);
    if (grid.unit > best.unit * 1.05) best = grid;
  }
  return { boxes, ...best };
}

/** The unit that `sceneOf` would choose, so that two scenes can agree on one. */
export function unitOf(space: Space, size: Size, fit: Fit = {}): number {
  return gridOf(space, size, fit).unit;
}

export function outlinesOf(space: Space, dots: Map<number, Dot>): Outline[] {
  return tileLevelsOf(space.figure).flatMap(({ tileOf }, level) =>
    space.facets.flatMap(({ places }) => {
      const members = new Map<number, Dot[]>();
      for (const { point } of places) {
        const dot = dots.get(point);
        if (dot && tileOf[point] !== -1) addTo(members, tileOf[point] ?? 0, dot);
      }
      return [...members].map(([tile, own]) => ({
        level,
        tile,
        corners: convexHull(own).map((d) => d.point),
      }));
    }),
  );
}

export function sceneOf(space: Space, room: Size, fit: Fit = {}): Scene {
  const { boxes, columns, rows, unit } = gridOf(space, room, fit);
  // Where points are crowded, a long thin space is stretched along its short side.
  const stretched = (most: number) =>
    most > 4 * unit
      ? clamp(most / 2, unit, Math.max(unit, 24))
      : most > 1.4 * unit && unit > 6 && unit < 17
        ? 1.4 * unit
        : unit;
  const [unitX, unitY] = [stretched(columns.unitIn(room.width)), stretched(rows.unitIn(room.height))];
  const size = fit.tight ? { width: columns.lengthAt(unitX), height: rows.lengthAt(unitY) } : room;
  const dots = new Map<number, Dot>();
  const frames = boxes.map(({ facet }, index) => {
    const frame: Frame = {
      facet,
      x: columns.originOf(index, size.width, unitX),
      y: rows.originOf(index, size.height, unitY) - oblique.y * (facet.deep?.length ?? 0) * unitY,
      width: facet.across.length * unitX,
      height: facet.down.length * unitY,
      unitX,
      unitY,
    };
    for (const place of facet.places) {
      const x = frame.x + (place.across + oblique.x * place.deep) * unitX;
      const y = frame.y + (place.down + oblique.y * place.deep) * unitY;
      dots.set(place.point, { point: place.point, x, y, place, frame });
    }
    return frame;
  });
  return { ...size, space, unit, frames, dots, outlines: outlinesOf(space, dots) };
}

/** A solid seen from the angles at which the screen shows it, with its facets side by side and room for labels. */
export function turnedScene(space: Space, room: Size, { yaw, pitch }: { yaw: number; pitch: number }): Scene {
  const [margin, gap] = [48, 3];
  const starts = new Map<Facet, number>();
  let start = 0;
  for (const facet of space.facets) {
    starts.set(facet, start);
    start += facet.across.length + gap;
  }
  const seen: Project = (facet, { across, down, deep }) => {
    const x = (starts.get(facet) ?? 0) + across;
    const [y, z] = [down - facet.down.length / 2, deep - (facet.deep?.length ?? 0) / 2];
    return {
      x: x * Math.cos(yaw) + z * Math.sin(yaw),
      y: y * Math.cos(pitch) + (x * Math.sin(yaw) - z * Math.cos(yaw)) * Math.sin(pitch),
    };
  };
  const corners = space.facets.flatMap((facet) =>
    [0, facet.across.length].flatMap((across) =>
      [0, facet.down.length].flatMap((down) =>
        [0, facet.deep?.length ?? 0].map((deep) => seen(facet, { across, down, deep })),
      ),
    ),
  );
  const [[left, right], [top, bottom]] = [
    extent(corners.map(({ x }) => x)),
    extent(corners.map(({ y }) => y)),
  ];
  const unit = Math.min(
    (room.width - 2 * margin) / (right - left),
    (room.height - 2 * margin) / (bottom - top),
    48,
  );
  const project: Project = (facet, place) => {
    const { x, y } = seen(facet, place);
    return { x: margin + (x - left) * unit, y: margin + (y - top) * unit };
  };
  const flat = sceneOf(space, room, { largestUnit: unit });
  const dots = new Map(
    [...flat.dots].map(([point, dot]) => [point, { ...dot, ...project(dot.frame.facet, dot.place) }]),
  );
  const size = { width: 2 * margin + (right - left) * unit, height: 2 * margin + (bottom - top) * unit };
  return { ...flat, ...size, unit, project, dots, outlines: outlinesOf(space, dots) };
}

/** The scene with its points a `share` of the way from where they were. New points are already in place. */
export function morphed(scene: Scene, from: ReadonlyMap<number, Position>, share: number): Scene {
  const dots = new Map<number, Dot>();
  for (const dot of scene.dots.values()) {
    const { x, y } = from.get(dot.point) ?? dot;
    const { point, place, frame } = dot;
    dots.set(point, { point, x: x + (dot.x - x) * share, y: y + (dot.y - y) * share, place, frame });
  }
  return { ...scene, dots };
}
