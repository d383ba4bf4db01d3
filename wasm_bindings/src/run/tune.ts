/**
 * Searches loop orders and tile sizes within a time budget.
 *
 * The search goes from coarse to fine, so that it has a good answer whenever time runs out: every order
 * untiled and with one tile size, and then, best order first, the grid of sizes outward from the best
 * size so far. The winner is then run against the original.
 */

import type { CallOptions, Engine } from "../api.js";
import type { MeasureResult, Trial, TuneRequest, TuneResult } from "../protocol.js";
import { type Ordering, orderings, tiled } from "./candidates.js";

type Sizes = [number, number];

const sizes = [4, 8, 16, 32, 64, 128, 256];
const firstSizes: Sizes = [32, 32];
/** A measured time has to be this much better than the original's to count. */
const noise = 0.97;

const cheapest = (trials: Trial[]) => trials.reduce((best, trial) => (trial.cost < best.cost ? trial : best));
const apart = (a: Sizes, b: Sizes) => Math.abs(Math.log2(a[0] / b[0])) + Math.abs(Math.log2(a[1] / b[1]));

class Search {
  readonly trials: Trial[] = [];
  parameters?: Record<string, number>;
  outOfTime = false;
  private readonly tried = new Set<string>();
  private readonly start = performance.now();

  constructor(
    private readonly engine: Engine,
    private readonly request: TuneRequest,
    private readonly options: CallOptions,
    private readonly budget: number,
  ) {}

  private get spent() {
    return (performance.now() - this.start) / 1000;
  }

  private hasTime(): boolean {
    this.outOfTime ||= this.spent >= this.budget;
    return !this.outOfTime;
  }

  async measure(script: string, order: string, tileSizes?: Sizes): Promise<MeasureResult> {
    const { objective = "misses" } = this.request;
    this.tried.add(script);
    const result = await this.engine.measure(
      { ...this.request, steps: script, objective },
      { ...this.options, onProgress: undefined },
    );
    this.parameters ??= result.parameters;
    if (result.status === 0 && result.cost !== undefined)
      this.trials.push({ script, cost: result.cost, order, sizes: tileSizes });
    this.options.onProgress?.({
      stage: "tuning",
      trials: [...this.trials],
      spent: this.spent,
      budget: this.budget,
    });
    return result;
  }

  private async attempt(script: string, order: string, tileSizes?: Sizes) {
    if (!this.tried.has(script) && this.hasTime()) await this.measure(script, order, tileSizes);
  }

  /** The user's own script counts as a start, if it is legal and has no tiles yet. */
  private async startingOrders(): Promise<Ordering[]> {
    const found: Ordering[] = [];
    const seen = new Set<string>();
    const own = typeof this.request.steps === "string" ? this.request.steps.trim() : "";
    for (const [script, title] of [
      ["", ""],
      [own, "script:"],
      ["auto tile=0", "auto:"],
    ]) {
      if (!this.hasTime()) break;
      const { status, regions } = await this.engine.analyze(
        { ...this.request, steps: script, code: false },
        this.options,
      );
      const region = regions[(this.request.region ?? 1) - 1];
      if (status !== 0 || seen.has(region.schedule) || region.loops.some(({ tile }) => tile)) continue;
      seen.add(region.schedule);
      found.push(...orderings(region, script, title));
    }
    return found;
  }

  async explore() {
    await this.attempt("auto", "auto");
    const orders = await this.startingOrders();
    const tileable = orders.filter(({ bands }) => bands.length > 0);
    for (const order of orders) await this.attempt(order.script, order.label || "original");
    for (const order of tileable) await this.attempt(tiled(order, firstSizes), order.label, firstSizes);

    const tiledTrials = (order: Ordering) =>
      this.trials.filter((trial) => trial.order === order.label && trial.sizes);
    const ranked = tileable.filter((order) => tiledTrials(order).length > 0);
    ranked.sort((a, b) => cheapest(tiledTrials(a)).cost - cheapest(tiledTrials(b)).cost);
    const largest = Math.max(firstSizes[0], ...Object.values(this.parameters ?? {}));
    const useful = sizes.filter(
      (size) => size < 2 * largest || Object.keys(this.parameters ?? {}).length === 0,
    );
    for (const order of ranked) {
      const open = useful.flatMap((outer) => useful.map((inner): Sizes => [outer, inner]));
      while (open.length > 0 && this.hasTime()) {
        const centre = cheapest(tiledTrials(order)).sizes ?? firstSizes;
        const next = open.sort((a, b) => apart(b, centre) - apart(a, centre)).pop() as Sizes;
        await this.attempt(tiled(order, next), order.label, next);
      }
    }
  }
}

export async function tune(
  engine: Engine,
  request: TuneRequest,
  options: CallOptions = {},
): Promise<TuneResult> {
  const { budget = 10, objective = "misses" } = request;
  const search = new Search(engine, request, options, budget);
  // Timed kernels are not checked, so one simulation has to show first that accesses stay in bounds.
  const checked =
    objective === "time"
      ? await engine.measure({ ...request, steps: "", objective: "misses" }, options)
      : undefined;
  const { cost: before, ...original } =
    checked && checked.status !== 0 ? checked : await search.measure("", "original");
  if (original.status !== 0 || before === undefined) return { ...original, trials: [] };

  await search.explore();
  const { trials } = search;
  const best = cheapest(trials);
  const { script, cost } = best.cost < before * (objective === "time" ? noise : 1) ? best : trials[0];
  const searched = { ...original, objective, trials, complete: !search.outOfTime };
  if (script === "") return { ...searched, script, cost: { before, after: cost } };

  const { status, diagnostics, comparison } = await engine.run(
    { ...request, steps: script, repeats: 0, reuse: false },
    { ...options, onProgress: undefined },
  );
  // A place in the winning script would be shown against the user's own.
  const findings = diagnostics.map((each) =>
    each.source?.file === "steps" ? { ...each, source: undefined } : each,
  );
  if (status === 0)
    return { ...searched, diagnostics: findings, script, cost: { before, after: cost }, comparison };
  findings[0].notes.push(`The script is the search's best: \`${script.trim().replaceAll("\n", "; ")}\`.`);
  return { ...searched, status, diagnostics: findings, comparison };
}
