/** Finds what is at a position, or next to a point. It is geometry, so it serves SVG and canvas alike. */

import { type Arc, alongArc } from "../geometry/arrows.ts";
import type { Dot, Scene } from "../geometry/scene.ts";
import type { Position } from "../geometry/tiles.ts";

/** The item that costs least, if any costs less than `limit`. */
export function cheapest<T>(items: Iterable<T>, cost: (item: T) => number, limit = Infinity): T | undefined {
  let best: T | undefined;
  for (const item of items) {
    const own = cost(item);
    if (own < limit) [best, limit] = [item, own];
  }
  return best;
}

export function dotNear({ dots }: Scene, at: Position, reach = Infinity): Dot | undefined {
  return cheapest(dots.values(), ({ x, y }) => (x - at.x) ** 2 + (y - at.y) ** 2, reach ** 2);
}

function distanceToSegment(at: Position, from: Position, to: Position): number {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const share = Math.max(
    0,
    Math.min(1, ((at.x - from.x) * dx + (at.y - from.y) * dy) / (dx * dx + dy * dy || 1)),
  );
  return Math.hypot(from.x + dx * share - at.x, from.y + dy * share - at.y);
}

export function arcNear(arcs: readonly Arc[], at: Position, reach: number): Arc | undefined {
  const pieces = [0, 1, 2, 3, 4, 5];
  const distance = (arc: Arc) =>
    Math.min(...pieces.map((k) => distanceToSegment(at, alongArc(arc, k / 6), alongArc(arc, (k + 1) / 6))));
  return cheapest(arcs, distance, reach);
}

/** The nearest point in a direction, favouring those straight ahead. */
export function dotBeyond({ dots }: Scene, from: Dot, direction: Position): Dot | undefined {
  return cheapest(dots.values(), ({ x, y }) => {
    const ahead = (x - from.x) * direction.x + (y - from.y) * direction.y;
    const aside = Math.abs((x - from.x) * direction.y - (y - from.y) * direction.x);
    return ahead > 1e-6 ? ahead + 3 * aside : Infinity;
  });
}

/** The point among `points` that runs next after (or before) `from`; without `from`, the first (or last). */
export function pointInTurn(
  points: Iterable<number>,
  time: number[],
  from: number | undefined,
  sense: 1 | -1,
) {
  const now = from === undefined ? -Infinity : time[from] * sense;
  return cheapest(points, (point) => (time[point] * sense > now ? time[point] * sense : Infinity));
}
