/** One program under study: its state, the results derived from it, and what the user points at. */

import { type ReadonlySignal, signal } from "@preact/signals-core";
import type { Input } from "../../../wasm_bindings/src/index.ts";
import { regionChosen } from "./anchor.ts";
import { type Highlight, highlightOf, type Target } from "./highlights.ts";
import { type Ask, Deriver, isCurrent, type Results } from "./results.ts";
import { appendStep, withSteps } from "./script.ts";
import { inputOf, type State } from "./state.ts";
import { Store } from "./store.ts";

export class Session {
  readonly store: Store;
  readonly results: ReadonlySignal<Results>;
  /** For requests of a view's own. They queue behind the session's. */
  readonly ask: Ask;
  /** What was clicked. It is dropped when the picture changes. */
  readonly selection = signal<Target | undefined>(undefined);
  /** The counterparts of what is pointed at, or else of the selection. */
  readonly highlight = signal<Highlight>(highlightOf(undefined, undefined));
  /** Playback's place in the order of execution, if it is under way. */
  readonly playhead = signal<number | undefined>(undefined);
  /** Set to start playback from outside it. Playback clears it. */
  readonly playRequested = signal(false);
  /** Whether the program and the steps are locked. Parameters and views stay free. */
  readonly readOnly = signal(false);
  /** Counts the documents that have been opened. What a view keeps of one must not reach the next. */
  readonly opened = signal(0);
  /** Opens a state as a new document, with a notice. A widget has only one document, and lacks it. */
  openBeside: ((state: State, notice: string) => void) | undefined;
  readonly #deriver: Deriver;
  #hover: Target | undefined;
  #started = false;

  constructor(state: State, ask: Ask) {
    this.store = new Store(state);
    this.ask = ask;
    this.#deriver = new Deriver(this.store, ask);
    this.results = this.#deriver.results;
    this.store.subscribe(() => this.#started && this.#deriver.refresh());
    this.selection.subscribe(() => this.#relink());
    let shown = this.results.value.picture;
    this.results.subscribe(() => {
      if (shown === this.results.value.picture) return;
      shown = this.results.value.picture;
      this.#hover = undefined;
      this.selection.value = undefined;
      this.#relink();
    });
  }

  /** Nothing is asked of the engine before this. It also tries again after a failure. */
  start(): void {
    this.#started = true;
    this.#deriver.retry();
  }

  stop(): void {
    this.#deriver.stop();
  }

  /** Starts on another document. */
  open(state: State): void {
    this.#deriver.forget();
    this.playhead.value = undefined;
    this.opened.value++;
    this.store.reset(state);
    if (this.#started) this.#deriver.refresh();
  }

  /** Call it with no target when the pointer or the keyboard's focus leaves. */
  hover(target?: Target): void {
    if (JSON.stringify(target) === JSON.stringify(this.#hover)) return;
    this.#hover = target;
    this.#relink();
  }

  /** Selecting what is selected lets it go. */
  select(target?: Target): void {
    this.selection.value =
      JSON.stringify(target) === JSON.stringify(this.selection.value) ? undefined : target;
  }

  /** Replaces the script. A drag passes one `gesture` throughout, then calls `store.endGesture()`. */
  setSteps(steps: string, gesture?: string): void {
    if (!this.readOnly.value) this.store.update({ steps }, gesture);
  }

  /** Puts a script of the engine's in place of the steps, and keeps the user's comments. */
  replaceSteps(steps: string): void {
    this.setSteps(withSteps(this.store.value.steps, steps));
  }

  /** `index` is a place among the newest analysis's regions. */
  chooseRegion(index: number): void {
    const { latest } = this.results.value;
    if (!latest) return;
    const survey = { source: latest.input.source, analysis: latest.analysis };
    this.store.update(regionChosen(this.store.value, survey, index));
  }

  /** The state's input, once the engine has confirmed that the steps go to their own region. Else it throws. */
  async confirmedInput(): Promise<Input> {
    while (this.results.value.busy) {
      let unsubscribe = () => {};
      await new Promise<void>((resolve) => {
        unsubscribe = this.results.subscribe(({ busy }) => busy || resolve());
      });
      unsubscribe();
    }
    const { latest, failure } = this.results.value;
    if (!isCurrent(latest?.input, this.store.value)) throw new Error(failure);
    if (latest?.lost) throw new Error(latest.analysis.diagnostics[0]?.message);
    return inputOf(this.store.value);
  }

  addStep(step: string): void {
    this.setSteps(appendStep(this.store.value.steps, step));
  }

  #relink(): void {
    const target = this.#hover ?? this.selection.value;
    if (target || this.highlight.value.target)
      this.highlight.value = highlightOf(target, this.results.value.picture);
  }
}
