/**
 * Measures the engine's candidates, which are loop orders and tile sizes, within a time budget.
 *
 * The search goes from coarse to fine, so that it has a good answer whenever time runs out: every order
 * untiled and with one tile size, and then, best order first, the grid of sizes outward from the best
 * size so far. The winner is then run against the original.
 */

import type { CallOptions, Engine } from "../api.js";
import type { Candidate, MeasureResult, Trial, TuneRequest, TuneResult } from "../protocol.js";

type Sizes = [number, number];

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

  /** Takes the tiling that is nearest to the best so far out of `open`, and measures it. */
  private async attemptNearest({ order, tilings: open }: Candidate) {
    const centre = this.bestTiling(order)?.sizes ?? firstSizes;
    const next = open.sort((a, b) => apart(b.sizes, centre) - apart(a.sizes, centre)).pop();
    if (next) await this.attempt(next.script, order, next.sizes);
  }

  private bestTiling(order: string): Trial | undefined {
    const own = this.trials.filter((trial) => trial.order === order && trial.sizes);
    return own.length > 0 ? cheapest(own) : undefined;
  }

  async explore() {
    if (!this.hasTime()) return;
    const request = { ...this.request, parameters: this.parameters };
    const { candidates } = await this.engine.candidates(request, this.options);
    for (const { script, order } of candidates) await this.attempt(script, order);
    for (const candidate of candidates) await this.attemptNearest(candidate);
    const costOf = ({ order }: Candidate) => this.bestTiling(order)?.cost ?? Number.POSITIVE_INFINITY;
    const ranked = candidates
      .filter((each) => Number.isFinite(costOf(each)))
      .sort((a, b) => costOf(a) - costOf(b));
    for (const candidate of ranked) {
      while (candidate.tilings.length > 0 && this.hasTime()) await this.attemptNearest(candidate);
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
