/** Lays out the statement graph: statements on a circle, and one edge for each kind of dependence between two. */

import type { Dependence } from "../../../../wasm_bindings/src/index.ts";
import { addTo, extent } from "../plot/figure.ts";
import type { Position } from "../plot/geometry/tiles.ts";

export const nodeRadius = 26;
const kinds = ["flow", "anti", "output"];

export interface Edge {
  /** Indexes of the dependences that it stands for. */
  dependences: number[];
  kind: Dependence["kind"];
  violated: boolean;
  /** A cubic curve, from the rim of one node to the rim of the other. */
  curve: [Position, Position, Position, Position];
}

const polar = ({ x, y }: Position, angle: number, radius: number): Position => ({
  x: x + radius * Math.cos(angle),
  y: y + radius * Math.sin(angle),
});

export function layOutStatements(names: string[], dependences: Dependence[]) {
  const radius = names.length === 1 ? 0 : Math.max(70, (names.length * 88) / (2 * Math.PI));
  const nodes = names.map((name, k) => {
    const outward = (names.length === 2 ? Math.PI : -Math.PI / 2) + (2 * Math.PI * k) / names.length;
    return { name, outward, ...polar({ x: 0, y: 0 }, outward, radius) };
  });
  const byName = new Map(nodes.map((node) => [node.name, node]));
  const bundles = new Map<string, number[]>();
  for (const [index, { source, sink, kind }] of dependences.entries()) {
    addTo(bundles, JSON.stringify([source, sink, kind]), index);
  }
  const present = (source: string, sink: string) =>
    kinds.filter((kind) => bundles.has(JSON.stringify([source, sink, kind])));
  const edges = [...bundles.values()].flatMap((indexes): Edge[] => {
    const { source, sink, kind } = dependences[indexes[0]];
    const [from, to] = [byName.get(source), byName.get(sink)];
    if (!from || !to) return [];
    const rank = present(source, sink).indexOf(kind);
    const loop = from === to;
    const spread = loop ? 0.36 + 0.27 * rank : 0.2 + 0.3 * rank;
    const heading = Math.atan2(to.y - from.y, to.x - from.x);
    const [leave, enter] = loop
      ? [from.outward - spread, from.outward + spread]
      : [heading - spread, heading + Math.PI + spread];
    const reach =
      nodeRadius + (loop ? 32 + 22 * rank : Math.min(44, Math.hypot(to.x - from.x, to.y - from.y) / 4));
    const curve: Edge["curve"] = [
      polar(from, leave, nodeRadius + 1),
      polar(from, leave, reach),
      polar(to, enter, reach),
      polar(to, enter, nodeRadius + 2),
    ];
    return [
      { dependences: indexes, kind, violated: indexes.some((index) => dependences[index].violated), curve },
    ];
  });
  const rims = nodes.flatMap((node) =>
    [1, 5].map((eighth) => polar(node, (eighth * Math.PI) / 4, nodeRadius * Math.SQRT2)),
  );
  const marks = [
    ...rims,
    ...edges.flatMap(({ curve }) => [0.25, 0.5, 0.75].map((t) => alongCubic(curve, t))),
  ];
  const [[left, right], [top, bottom]] = [extent(marks.map(({ x }) => x)), extent(marks.map(({ y }) => y))];
  return {
    nodes,
    edges,
    box: { x: left - 10, y: top - 10, width: right - left + 20, height: bottom - top + 20 },
  };
}

export function alongCubic(curve: Edge["curve"], t: number): Position {
  const weights = [(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t ** 3];
  const mix = (axis: "x" | "y") => curve.reduce((sum, at, k) => sum + at[axis] * weights[k], 0);
  return { x: mix("x"), y: mix("y") };
}
