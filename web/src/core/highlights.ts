/** Takes what the user points at in one view, and returns its counterparts in all of them. */

import type { Location, Loop, Plot, Region } from "../../../wasm_bindings/src/index.ts";
import type { Picture } from "./results.ts";

/** Indexes are those of the current picture's region and plot. */
export type Target =
  | { kind: "source"; offset: number }
  | { kind: "range"; source: Location }
  | { kind: "statement"; name: string }
  | { kind: "loop"; id: number }
  | { kind: "point"; index: number }
  | { kind: "arrow"; index: number }
  | { kind: "dependence"; index: number }
  | { kind: "array"; name: string }
  | { kind: "element"; array: number; subscripts: number[] }
  | { kind: "line"; statement?: string; loop?: number };

/** What to light up. All sets are empty when nothing is pointed at. */
export interface Highlight {
  readonly target?: Target;
  readonly statements: Set<string>;
  readonly loops: Set<number>;
  readonly points: Set<number>;
  readonly arrows: Set<number>;
  readonly dependences: Set<number>;
  readonly arrays: Set<string>;
  /** Keys made by `elementKey`. */
  readonly elements: Set<string>;
  readonly ranges: Location[];
}

/** `array` indexes `Plot.arrays`. */
function elementKey(array: number, subscripts: readonly number[]): string {
  return `${array}:${subscripts.join(",")}`;
}

const touchKey = ([array = 0, , ...subscripts]: number[]) => elementKey(array, subscripts);
const allLoops = (region: Region): Loop[] => [...region.loops, ...region.original.loops];

function indexesWhere<T>(items: readonly T[] | undefined, test: (item: T, index: number) => boolean) {
  const found: number[] = [];
  items?.forEach((item, index) => {
    if (test(item, index)) found.push(index);
  });
  return found;
}

class Linker {
  readonly lit: Highlight;
  readonly region: Region;
  readonly plot: Plot | undefined;

  constructor(lit: Highlight, { region, plot }: Picture) {
    this.lit = lit;
    this.region = region;
    this.plot = plot;
  }

  follow(target: Target): void {
    switch (target.kind) {
      case "source":
        this.source(target.offset);
        break;
      case "range":
        this.range(target.source);
        break;
      case "statement":
        this.instances([target.name]);
        this.statement(target.name);
        break;
      case "loop":
        this.loop(target.id);
        break;
      case "point":
        this.point(target.index);
        break;
      case "arrow":
        this.arrow(target.index);
        break;
      case "dependence":
        this.dependence(target.index);
        for (const arrow of indexesWhere(this.plot?.arrows.dependence, (d) => d === target.index)) {
          this.lit.arrows.add(arrow);
        }
        break;
      case "array":
        this.array(target.name);
        break;
      case "element":
        this.element(target.array, target.subscripts);
        break;
      case "line":
        if (target.statement !== undefined) this.follow({ kind: "statement", name: target.statement });
        else if (target.loop !== undefined) this.loop(target.loop);
        break;
    }
  }

  range(source: Location | undefined): void {
    if (source && source.file === undefined && !this.lit.ranges.includes(source))
      this.lit.ranges.push(source);
  }

  /** The statement at `offset`, or else the innermost loop there. */
  source(offset: number): void {
    const holds = ({ source }: { source?: Location }) =>
      source !== undefined &&
      source.file === undefined &&
      source.offset <= offset &&
      offset <= source.endOffset;
    const statement = this.region.statements.find(holds);
    if (statement) {
      this.follow({ kind: "statement", name: statement.name });
      const access = statement.accesses.findLast(holds);
      if (access) this.lit.arrays.add(access.array);
    } else {
      const loop = this.region.original.loops.findLast(holds);
      if (loop) this.loop(loop.id);
    }
  }

  statement(name: string | undefined): void {
    const statement = this.region.statements.find((s) => s.name === name);
    if (!statement) return;
    this.lit.statements.add(statement.name);
    this.range(statement.source);
  }

  instances(names: string[]): void {
    const wanted = this.region.statements.map((s) => names.includes(s.name));
    for (const point of indexesWhere(this.plot?.statement, (s) => wanted[s] === true))
      this.lit.points.add(point);
  }

  loop(id: number): void {
    const loop = allLoops(this.region).find((l) => l.id === id);
    if (!loop) return;
    this.lit.loops.add(id);
    this.range(loop.source ?? allLoops(this.region).find((l) => l.id === loop.tile?.pointLoop)?.source);
    this.instances(loop.statements);
  }

  /** A point alone, with its statement. */
  instance(point: number): void {
    this.lit.points.add(point);
    this.statement(this.region.statements[this.plot?.statement[point] ?? -1]?.name);
  }

  point(point: number): void {
    if (this.plot?.statement[point] === undefined) return;
    const { arrows, touches } = this.plot;
    this.instance(point);
    for (const touch of touches[point] ?? []) this.lit.elements.add(touchKey(touch));
    for (const arrow of indexesWhere(
      arrows.source,
      (from, k) => from === point || arrows.sink[k] === point,
    )) {
      this.lit.arrows.add(arrow);
      this.lit.dependences.add(arrows.dependence[arrow] ?? -1);
    }
  }

  arrow(arrow: number): void {
    const from = this.plot?.arrows.source[arrow];
    const to = this.plot?.arrows.sink[arrow];
    if (!this.plot || from === undefined || to === undefined) return;
    this.lit.arrows.add(arrow);
    this.instance(from);
    this.instance(to);
    this.dependence(this.plot.arrows.dependence[arrow] ?? -1);
    const shared = new Set(this.plot.touches[from]?.map(touchKey));
    for (const key of this.plot.touches[to]?.map(touchKey) ?? [])
      if (shared.has(key)) this.lit.elements.add(key);
  }

  dependence(index: number): void {
    const dependence = this.region.dependences[index];
    if (!dependence) return;
    this.lit.dependences.add(index);
    this.lit.arrays.add(dependence.array);
    this.statement(dependence.source);
    this.statement(dependence.sink);
  }

  array(name: string): void {
    this.lit.arrays.add(name);
    for (const statement of this.region.statements) {
      for (const access of statement.accesses.filter((a) => a.array === name)) {
        this.lit.statements.add(statement.name);
        this.range(access.source);
      }
    }
  }

  element(array: number, subscripts: number[]): void {
    const key = elementKey(array, subscripts);
    const touchesIt = (touches: number[][]) => touches.some((t) => t[0] === array && touchKey(t) === key);
    this.lit.elements.add(key);
    for (const point of indexesWhere(this.plot?.touches, touchesIt)) this.instance(point);
  }
}

export function highlightOf(target: Target | undefined, picture: Picture | undefined): Highlight {
  const lit: Highlight = {
    target,
    statements: new Set(),
    loops: new Set(),
    points: new Set(),
    arrows: new Set(),
    dependences: new Set(),
    arrays: new Set(),
    elements: new Set(),
    ranges: [],
  };
  if (target && picture) new Linker(lit, picture).follow(target);
  return lit;
}
