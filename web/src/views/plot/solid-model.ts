/** Takes a space with three axes, and returns three.js objects for its points, arrows and tiles. */

import {
  BufferGeometry,
  Color,
  ConeGeometry,
  CylinderGeometry,
  EdgesGeometry,
  Float32BufferAttribute,
  Group,
  InstancedMesh,
  LineBasicMaterial,
  LineSegments,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  type Object3D,
  Points,
  PointsMaterial,
  Quaternion,
  SphereGeometry,
  Vector3,
} from "three";
import { ConvexGeometry } from "three/addons/geometries/ConvexGeometry.js";
import type { Theme } from "../../core/palette.ts";
import { colouringOf, tileInk } from "./drawing/colouring.ts";
import type { Emphasis } from "./drawing/draw.ts";
import { type Ink, inkIn } from "./drawing/shapes.ts";
import { addTo } from "./figure.ts";
import { arrowPaints, chosenPairs } from "./geometry/arrows.ts";
import { sceneOf } from "./geometry/scene.ts";
import type { Facet, Space } from "./geometry/space.ts";
import { tileLevelsOf } from "./geometry/tiles.ts";
import type { PlotOptions } from "./options.ts";

/** More points than this are flat specks, and more tiles than this have no outline. */
const sphereLimit = 3000;
const tileLimit = 600;
const pointRadius = 0.15;
const facetGap = 3;

/** Across is x, down is -y and deep is -z, with the origin in the middle of all facets. */
export interface Solid {
  space: Space;
  /** Each facet's corner at the start of its three axes. */
  corners: Map<Facet, Vector3>;
  positions: Map<number, Vector3>;
  size: Vector3;
}

export function solidOf(space: Space): Solid {
  const size = new Vector3(-facetGap, 0, 0);
  for (const { across, down, deep } of space.facets) {
    size.set(
      size.x + across.length + facetGap,
      Math.max(size.y, down.length),
      Math.max(size.z, deep?.length ?? 0),
    );
  }
  const corners = new Map<Facet, Vector3>();
  const positions = new Map<number, Vector3>();
  let left = -size.x / 2;
  for (const facet of space.facets) {
    const corner = new Vector3(left, facet.down.length / 2, (facet.deep?.length ?? 0) / 2);
    corners.set(facet, corner);
    for (const { point, across, down, deep } of facet.places) {
      positions.set(point, new Vector3(across, -down, -deep).add(corner));
    }
    left += facet.across.length + facetGap;
  }
  return { space, corners, positions, size };
}

function geometryOf(attributes: Record<string, number[]>): BufferGeometry {
  const geometry = new BufferGeometry();
  for (const [name, values] of Object.entries(attributes))
    geometry.setAttribute(name, new Float32BufferAttribute(values, 3));
  return geometry;
}

interface Rod {
  from: Vector3;
  to: Vector3;
  colour: Color;
  width: number;
}

function arrowObjects(rods: Rod[]): Object3D[] {
  const [shafts, heads] = [new CylinderGeometry(1, 1, 1, 5, 1, true), new ConeGeometry(1, 1, 7)].map(
    (geometry) => new InstancedMesh(geometry, new MeshBasicMaterial(), rods.length),
  );
  for (const [k, { from, to, colour, width }] of rods.entries()) {
    const direction = to.clone().sub(from).normalize();
    const turn = new Quaternion().setFromUnitVectors(new Vector3(0, 1, 0), direction);
    const head = 0.14 + 3 * width;
    const length = Math.max(0.01, from.distanceTo(to) - 2 * pointRadius - head);
    const place = (mesh: InstancedMesh, start: number, long: number, radius: number) => {
      const middle = from.clone().addScaledVector(direction, start + long / 2);
      mesh.setMatrixAt(k, new Matrix4().compose(middle, turn, new Vector3(radius, long, radius)));
      mesh.setColorAt(k, colour);
    };
    place(shafts, pointRadius, length, width);
    place(heads, pointRadius + length, head, head * 0.32);
  }
  return [shafts, heads];
}

/** The points, in the order of `positions`, and the arrows. `thinned` says whether arrows were left out. */
export function markObjects(
  space: Space,
  positions: Map<number, Vector3>,
  options: PlotOptions,
  theme: Theme,
  emphasis: Emphasis | undefined,
) {
  const { figure, side } = space;
  const background = new Color(inkIn(theme, "surface"));
  const colours = new Map<string, Color>();
  const colourOf = (ink: Ink, strength = 1) => {
    const colour =
      colours.get(ink + strength) ??
      new Color(inkIn(theme, ink))
        .convertLinearToSRGB()
        .lerp(background.clone().convertLinearToSRGB(), 1 - strength)
        .convertSRGBToLinear();
    colours.set(ink + strength, colour);
    return colour;
  };
  const inkOf = colouringOf(figure, side, options.colour, theme);
  const faded = emphasis?.faded ?? (() => false);
  const group = new Group();

  if (positions.size <= sphereLimit) {
    const spheres = new InstancedMesh(
      new SphereGeometry(pointRadius, 12, 8),
      new MeshLambertMaterial(),
      positions.size,
    );
    for (const [k, [point, at]] of [...positions].entries()) {
      const scale = faded(point) ? 0.5 : 1;
      spheres.setMatrixAt(k, new Matrix4().makeScale(scale, scale, scale).setPosition(at));
      spheres.setColorAt(k, colourOf(inkOf(point), faded(point) ? 0.4 : 1));
    }
    group.add(spheres);
  } else {
    // A faded speck would still hide those behind it, so only a sample of them is kept.
    const kept = [...positions].filter(([point]) => !faded(point) || point % 7 === 0);
    const position = kept.flatMap(([, at]) => at.toArray());
    const color = kept.flatMap(([point]) => colourOf(inkOf(point), faded(point) ? 0.25 : 1).toArray());
    group.add(
      new Points(geometryOf({ position, color }), new PointsMaterial({ size: 2.5, vertexColors: true })),
    );
  }

  const rods: Rod[] = [];
  const addRod = (source: number, sink: number, colour: Color, width: number) => {
    const [from, to] = [positions.get(source), positions.get(sink)];
    if (from && to) rods.push({ from, to, colour, width });
  };
  const { pairs, thinned } = chosenPairs(obliqueSceneOf(space), !options.arrows);
  for (const { source, sink, kind } of pairs.filter(({ source, sink }) => !faded(source) && !faded(sink))) {
    const red = kind === "violated";
    addRod(source, sink, colourOf(arrowPaints[kind].stroke ?? "muted", red ? 1 : 0.65), red ? 0.032 : 0.014);
  }
  const { arrows, witness } = figure.plot;
  for (const arrow of emphasis?.arrows.slice(0, 2000) ?? []) {
    const ink = arrows.violated[arrow]
      ? "bad"
      : arrows.sink[arrow] === emphasis?.centre
        ? "accent"
        : "lit-strong";
    addRod(arrows.source[arrow], arrows.sink[arrow], colourOf(ink), 0.036);
  }
  if (witness) addRod(witness.source, witness.sink, colourOf("bad"), 0.06);
  if (rods.length > 0) group.add(...arrowObjects(rods));

  if (options.order) {
    const { time } = figure.plot[side];
    const path = [...positions].sort(([a], [b]) => time[a] - time[b]).map(([, at]) => at.toArray());
    const position = path.slice(1).flatMap((to, k) => [...path[k], ...to]);
    group.add(
      new LineSegments(geometryOf({ position }), new LineBasicMaterial({ color: colourOf("keyword", 0.55) })),
    );
  }
  return { group, thinned };
}

const obliqueScenes = new WeakMap<Space, ReturnType<typeof sceneOf>>();

/** Arrows are thinned by how they would look drawn flat. */
function obliqueSceneOf(space: Space) {
  const scene = obliqueScenes.get(space) ?? sceneOf(space, { width: 600, height: 600 });
  obliqueScenes.set(space, scene);
  return scene;
}

/** The hull of a small cube around each point. Only the two ends of each row can be corners of it. */
function hullOf(members: Vector3[], margin: number): BufferGeometry {
  const rows = new Map<string, Vector3[]>();
  for (const at of members) addTo(rows, `${at.y},${at.z}`, at);
  const corners = [...rows.values()].flatMap((row) => {
    const [first, last] = [
      row.reduce((a, b) => (b.x < a.x ? b : a)),
      row.reduce((a, b) => (b.x > a.x ? b : a)),
    ];
    return [first.x - margin, last.x + margin].flatMap((x) =>
      [-margin, margin].flatMap((dy) =>
        [-margin, margin].map((dz) => new Vector3(x, first.y + dy, first.z + dz)),
      ),
    );
  });
  return new ConvexGeometry(corners);
}

/** The smallest tiles, as glass boxes. `hidden` says that there were too many. */
export function tileObjects({ space, positions }: Solid, options: PlotOptions, theme: Theme) {
  const group = new Group();
  const level = options.tiles ? tileLevelsOf(space.figure).at(-1) : undefined;
  if (!level || level.coordinates.length > tileLimit) return { group, hidden: level !== undefined };
  const byInk = new Map<Ink, BufferGeometry[]>();
  for (const { places } of space.facets) {
    const members = new Map<number, Vector3[]>();
    for (const { point } of places) addTo(members, level.tileOf[point], positions.get(point) as Vector3);
    members.delete(-1);
    for (const [tile, own] of members) {
      const ink = options.colour === "tile" ? tileInk(level.coordinates[tile]) : "accent";
      addTo(byInk, ink, hullOf(own, space.side === "after" ? 0.36 : 0.26));
    }
  }
  const joined = (parts: BufferGeometry[]) =>
    geometryOf({ position: parts.flatMap((part) => [...part.attributes.position.array]) });
  for (const [ink, hulls] of byInk) {
    const glass = { color: inkIn(theme, ink), transparent: true, depthWrite: false };
    group.add(
      new Mesh(joined(hulls), new MeshBasicMaterial({ ...glass, opacity: 0.06 })),
      new LineSegments(
        joined(hulls.map((hull) => new EdgesGeometry(hull, 20))),
        new LineBasicMaterial({ ...glass, opacity: 0.5 }),
      ),
    );
  }
  return { group, hidden: false };
}

/** Frees what a group holds on the graphics card. */
export function dispose(group: Group): void {
  group.removeFromParent();
  for (const child of group.children) {
    const { geometry, material } = child as Mesh<BufferGeometry, MeshBasicMaterial>;
    geometry.dispose();
    material.dispose();
    if (child instanceof InstancedMesh) child.dispose();
  }
}
