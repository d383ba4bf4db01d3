/** Turns the engine's polygons, which are lists of half-planes, into corners. */

import type { Polygon } from "../../../../../wasm_bindings/src/index.ts";
import { rectangle } from "../drawing/shapes.ts";
import type { Position } from "./tiles.ts";

/**
 * The corners of the part of a polygon that lies in a box of integer points. Each point counts as the unit square
 * around it, so polygons that share out the points meet without gaps.
 */
export function cornersOf(polygon: Polygon, lower: Position, upper: Position): Position[] {
  const box = rectangle(lower.x - 0.5, lower.y - 0.5, upper.x - lower.x + 1, upper.y - lower.y + 1);
  return polygon.reduce((corners, [a, b, c]) => {
    const height = ({ x, y }: Position) => a * x + b * y + c + 0.5;
    return corners.flatMap((from, k) => {
      const to = corners[(k + 1) % corners.length];
      const share = height(from) / (height(from) - height(to));
      const crossing = { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
      return [...(height(from) >= 0 ? [from] : []), ...(height(from) * height(to) < 0 ? [crossing] : [])];
    });
  }, box);
}

export function holds(polygon: Polygon, { x, y }: Position): boolean {
  return polygon.every(([a, b, c]) => a * x + b * y + c + 0.5 >= 0);
}

export function areaOf(corners: readonly Position[]): number {
  const twice = corners.reduce((sum, from, k) => {
    const to = corners[(k + 1) % corners.length];
    return sum + from.x * to.y - to.x * from.y;
  }, 0);
  return Math.abs(twice) / 2;
}
