/** The Run tab: runs both orders at a realistic size, or searches for a better script. */

import { css, html, nothing } from "lit";
import {
  formatChange,
  formatCount,
  formatDuration,
  formatProgress,
  type Objective,
  type Result,
  type RunRequest,
  type Trial,
} from "../../../wasm_bindings/src/index.ts";
import { withSteps } from "../core/script.ts";
import { inputOf, viewOption } from "../core/state.ts";
import { define, View } from "../core/view.ts";
import { prose, valuesText } from "../ui/prose.ts";
import { realSizes, sizeFields, sizeKey, sizesFromPlot } from "../views/real-sizes.ts";
import { cacheOf, cacheSelect } from "./cache.ts";
import { heatMaps, heatStyles } from "./heat-map.ts";
import { rooflineStyles } from "./roofline.ts";
import { comparisonReport, runReport, runStyles } from "./run-report.ts";
import { type Measurements, Runner } from "./runner.ts";

/** The codes of what a run says about how much it tested. */
const runRemarks = ["fallback-runs", "no-instance", "region-only"];
const controlOf = (event: Event) => event.target as HTMLInputElement;

/** The fields of a search's request that may change, and leave its scripts written for the region on show. */
const searchSettings = ["steps", "objective", "budget", "parameters", "cache"];

/** What a stopped search has found. Its first trial is the original order. */
function bestOf(trials: Trial[]) {
  const [best] = trials.toSorted((a, b) => a.cost - b.cost);
  return best && { script: best.script, cost: { before: trials[0].cost, after: best.cost } };
}

class RunView extends View {
  static override styles = [
    View.styles,
    runStyles,
    rooflineStyles,
    heatStyles,
    css`
      :host, .results { display: grid; grid-template-columns: minmax(0, 1fr); gap: var(--space-3); font-size: var(--text-s); }
      input[type="number"] { width: 84px; }
      details { overflow-x: auto; }
      progress { width: 120px; accent-color: var(--accent); }
      pre { margin: 0; padding: var(--space-2); border-radius: var(--radius); background: var(--sunken); white-space: pre-wrap; overflow-wrap: anywhere; }
      .problem { color: var(--bad); overflow-wrap: anywhere; }
      .rule { width: 1px; height: 20px; background: var(--line); }
    `,
  ];

  get #runner(): Runner {
    return Runner.of(this.session);
  }

  protected override watched() {
    const { store, results, readOnly, runRequested } = this.session;
    return [store, results, readOnly, runRequested, this.#runner.measurements];
  }

  protected override updated(): void {
    const { runRequested } = this.session;
    if (!runRequested.value) return;
    runRequested.value = false;
    this.scrollIntoView({ block: "nearest" });
    if (!this.#runner.measurements.value.progress && cacheOf(this.state)) this.#run();
  }

  /** If the input cannot be confirmed, the steps box or the plot says why. */
  #start(work: () => unknown): void {
    this.session.confirmedInput().then(work, () => undefined);
  }

  #run(): void {
    this.#start(() =>
      this.#runner.run({ ...this.#request, reuse: viewOption(this.state, "run.reuse", false) }),
    );
  }

  get #request(): RunRequest {
    const { state, picture } = this;
    return { ...inputOf(state), parameters: realSizes(state, picture), cache: cacheOf(state) ?? [] };
  }

  get #objective(): Objective {
    return viewOption(this.state, "run.by", "") === "time" ? "time" : "misses";
  }

  #settings({ run, tune }: Measurements) {
    const { store } = this.session;
    const used = {
      ...(run?.result.parameters ?? tune?.result?.parameters),
      ...sizesFromPlot(this.state, this.picture),
    };
    const plotted = Object.entries(this.picture?.plot?.parameters ?? {});
    const asked = new Map(Object.entries(this.#request.parameters ?? {}));
    const usePlot = () => store.setViews(plotted.map(([name, value]) => [sizeKey(name), value]));
    return html`<div class="toolbar">
      ${sizeFields(store, this.picture, used)}
      ${plotted.some(([name, value]) => asked.get(name) !== value) ? html`<button class="quiet" title=${valuesText(Object.fromEntries(plotted))} @click=${usePlot}>Use the plot's sizes</button>` : nothing}
      ${cacheSelect(store)}
      <label><input type="checkbox" .checked=${viewOption(this.state, "run.reuse", false)} @change=${(event: Event) => store.setView("run.reuse", controlOf(event).checked)}>Reuse distances</label>
    </div>
    ${cacheOf(this.state) ? nothing : html`<p class="problem" role="alert">${prose("Write each level of the cache as `BYTES,LINE,WAYS`, with `;` between levels: `16k,64,4; 256k,64,8`.")}</p>`}`;
  }

  #actions({ progress, stopped }: Measurements) {
    const { store } = this.session;
    const budget = viewOption(this.state, "run.budget", 10);
    const fraction =
      progress?.stage === "timing"
        ? progress.done / progress.total
        : progress?.stage === "tuning"
          ? progress.spent / progress.budget
          : progress?.stage === "simulating" && progress.total
            ? progress.accesses / progress.total
            : undefined;
    const ready = this.picture && !this.session.results.value.stale && cacheOf(this.state) !== undefined;
    const tune = () =>
      this.#start(() => this.#runner.tune({ ...this.#request, objective: this.#objective, budget }));
    return html`<div class="toolbar">
      <button class="primary" ?disabled=${!progress && !ready} @click=${() => (progress ? this.#runner.stop() : this.#run())}>${progress ? "Stop" : "Run"}</button>
      <span class="rule"></span>
      <button ?disabled=${progress !== undefined || !ready} @click=${tune}>Tune</button>
      <label>by <select aria-label="Tune by" @change=${(event: Event) => store.setView("run.by", controlOf(event).value)}>
        ${["misses", "time"].map((by) => html`<option .selected=${by === this.#objective}>${by}</option>`)}
      </select></label>
      <label>for <select aria-label="Tune for" @change=${(event: Event) => store.setView("run.budget", Number(controlOf(event).value))}>
        ${[3, 10, 30, 120].map((seconds) => html`<option value=${seconds} .selected=${seconds === budget}>${seconds} s</option>`)}
      </select></label>
      ${progress ? html`<progress aria-label="Progress" value=${fraction ?? nothing}></progress><span class="muted">${progress.stage === "compiling" ? "Compiling" : formatProgress(progress)}</span>` : nothing}
      <span role="status" class="muted">${stopped ? "Stopped." : ""}</span>
    </div>`;
  }

  /** The steps box already shows why steps are illegal, and the editor the model's warnings. */
  #problems({ diagnostics }: Result) {
    const own = diagnostics.filter(
      ({ severity, code, witness }) => (severity === "error" && !witness) || runRemarks.includes(code),
    );
    return own.map(
      ({ severity, message, notes, source }) =>
        html`<p class=${severity === "error" ? "problem" : "muted"} role="alert">${source && !source.file ? `Line ${source.line}: ` : ""}${prose([message, ...notes].join(" "))}</p>`,
    );
  }

  #isCurrent(request: RunRequest, ignored: string[]): boolean {
    const text = (each: RunRequest) =>
      JSON.stringify(Object.entries(each).filter(([key]) => !ignored.includes(key)));
    return text(request) === text(this.#request);
  }

  #outOfDate(request: RunRequest, ignored: string[]) {
    return this.#isCurrent(request, ignored)
      ? nothing
      : html`<p><span class="badge warn">Out of date</span> The program or the settings have changed since.</p>`;
  }

  #sizes(parameters: Record<string, number> = {}) {
    return Object.keys(parameters).length > 0
      ? html`<p class="muted">Measured at ${valuesText(parameters)}.</p>`
      : nothing;
  }

  #search({ request, result, trials }: NonNullable<Measurements["tune"]>, stopped: boolean) {
    const weighted = request.objective !== "time" && (request.cache?.length ?? 1) > 1;
    const unit = weighted ? "weighted misses" : "misses";
    const shown =
      request.objective === "time" ? formatDuration : (cost: number) => `${formatCount(cost)} ${unit}`;
    const usable = !this.session.readOnly.value && this.#isCurrent(request, searchSettings);
    const use = (script: string) => this.session.replaceSteps(script);
    const { script, cost } = result ?? (stopped ? bestOf(trials) : undefined) ?? {};
    const inUse =
      withSteps(this.session.results.value.outline?.entries ?? [], script ?? "") === this.state.steps;
    const best =
      script && cost
        ? html`<p><span class="badge good">${formatChange(cost.before, cost.after)}</span> The best of ${trials.length} scripts${result ? "" : " so far"} takes ${shown(cost.after)}, against ${shown(cost.before)}.</p>
        <pre>${script}</pre>${result && comparisonReport(result)}
        <p><button ?disabled=${!usable || inUse} @click=${() => use(script)}>Use these steps</button></p>`
        : cost &&
          html`<p>None of ${trials.length} scripts beats the original order.${result?.complete === false ? " The time ran out: try a longer search." : ""}</p>`;
    return html`${this.#outOfDate(request, ["steps", "objective", "budget"])}${result && this.#problems(result)}${best}
      ${this.#sizes(result?.parameters)}${trials.length > 0 ? heatMaps(trials, shown, usable ? use : undefined) : nothing}
      ${weighted ? html`<p class="muted">In weighted misses, a miss in each level counts 4 times one in the level before.</p>` : nothing}`;
  }

  protected override render() {
    const measurements = this.#runner.measurements.value;
    const { run, tune, progress } = measurements;
    const introduction = html`<p class="muted">Run compiles both orders to WebAssembly, checks that they give the same result, and measures cache misses and time. Tune searches loop orders and tile sizes.</p>`;
    return html`${this.#settings(measurements)}${this.#actions(measurements)}
      <div class="results">${
        run
          ? html`${this.#outOfDate(run.request, ["reuse"])}${this.#problems(run.result)}${this.#sizes(run.result.parameters)}${runReport(run.result, run.operations)}`
          : tune
            ? this.#search(tune, measurements.stopped === true)
            : progress
              ? nothing
              : introduction
      }</div>`;
  }
}

define("pp-run", RunView);
