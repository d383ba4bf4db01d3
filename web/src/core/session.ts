/** One program under study: its state, the results derived from it, and what the user points at. */

import { Cell, type Readable } from "./cell.ts";
import { type Highlight, link, type Target } from "./links.ts";
import { type Ask, Deriver, type Results } from "./results.ts";
import { appendStep } from "./script.ts";
import type { State } from "./state.ts";
import { Store } from "./store.ts";

export class Session {
  readonly store: Store;
  readonly results: Readable<Results>;
  /** For requests of a view's own. They queue behind the session's. */
  readonly ask: Ask;
  /** What was clicked. It is dropped when the picture changes. */
  readonly selection = new Cell<Target | undefined>(undefined);
  /** The counterparts of what is pointed at, or else of the selection. */
  readonly highlight = new Cell<Highlight>(link(undefined, undefined));
  /** Playback's place in the order of execution, if it is under way. */
  readonly playhead = new Cell<number | undefined>(undefined);
  /** Set to start playback from outside it. Playback clears it. */
  readonly playRequested = new Cell(false);
  /** Whether the program and the steps are locked. Parameters and views stay free. */
  readonly readOnly = new Cell(false);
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
      this.selection.set(undefined);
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
    this.playhead.set(undefined);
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
    this.selection.set(JSON.stringify(target) === JSON.stringify(this.selection.value) ? undefined : target);
  }

  /** Replaces the script. A drag passes one `gesture` throughout, then calls `store.endGesture()`. */
  setSteps(steps: string, gesture?: string): void {
    if (!this.readOnly.value) this.store.update({ steps }, gesture);
  }

  addStep(step: string): void {
    this.setSteps(appendStep(this.store.value.steps, step));
  }

  #relink(): void {
    const target = this.#hover ?? this.selection.value;
    if (target || this.highlight.value.target) this.highlight.set(link(target, this.results.value.picture));
  }
}
