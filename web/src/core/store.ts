/** Holds the state and its history. Typing, sliders, gestures and undo all go through `update`. */

import { type Signal, signal } from "@preact/signals-core";
import { changed } from "./anchor.ts";
import type { State, ViewOption } from "./state.ts";

const historyLimit = 200;

/** What made a state: the user, a fact that the engine found, or the opening of a document. */
type Cause = "edit" | "amendment" | "reset";

export class Store {
  readonly #state: Signal<State>;
  #past: State[] = [];
  #future: State[] = [];
  #gesture: string | undefined;
  #cause: Cause = "reset";

  constructor(state: State) {
    this.#state = signal(state);
  }

  get value(): State {
    return this.#state.value;
  }

  get cause(): Cause {
    return this.#cause;
  }

  #set(state: State, cause: Cause): void {
    this.#cause = cause;
    this.#state.value = state;
  }

  /** Calls `listener` now, and after each change. */
  subscribe(listener: () => void): () => void {
    return this.#state.subscribe(listener);
  }

  /**
   * Successive updates that name the same `gesture` (one drag, one run of typing) are undone together.
   * A change of the view alone is not undone.
   */
  update(change: Partial<State>, gesture?: string): void {
    const before = this.value;
    const keys = (Object.keys(change) as (keyof State)[]).filter((key) => change[key] !== before[key]);
    if (keys.length === 0) return;
    if (keys.some((key) => key !== "view")) {
      if (gesture === undefined || gesture !== this.#gesture) {
        this.#past = [...this.#past.slice(1 - historyLimit), before];
      }
      this.#future = [];
      this.#gesture = gesture;
    }
    this.#set(changed(before, change), "edit");
  }

  /** Records what the engine found. It is no edit, so it is neither undone nor a reason to save. */
  amend(change: Partial<State>): void {
    this.#set({ ...this.value, ...change }, "amendment");
  }

  /** Makes the next update a new entry of the history, whatever gesture it names. */
  endGesture(): void {
    this.#gesture = undefined;
  }

  setParameter(name: string, value: number): void {
    this.update({ parameters: { ...this.value.parameters, [name]: value } }, `parameter ${name}`);
  }

  setView(key: string, value: ViewOption): void {
    this.setViews([[key, value]]);
  }

  setViews(settings: [string, ViewOption][]): void {
    const { view } = this.value;
    if (settings.some(([key, value]) => view[key] !== value))
      this.update({ view: { ...view, ...Object.fromEntries(settings) } });
  }

  /** Starts on another document, with no history. */
  reset(state: State): void {
    this.#past = [];
    this.#future = [];
    this.endGesture();
    this.#set(state, "reset");
  }

  get canUndo(): boolean {
    return this.#past.length > 0;
  }

  get canRedo(): boolean {
    return this.#future.length > 0;
  }

  undo(): void {
    this.#travel(this.#past, this.#future);
  }

  redo(): void {
    this.#travel(this.#future, this.#past);
  }

  #travel(from: State[], to: State[]): void {
    const state = from.pop();
    if (!state) return;
    to.push(this.value);
    this.endGesture();
    this.#set({ ...state, view: this.value.view }, "edit");
  }
}
