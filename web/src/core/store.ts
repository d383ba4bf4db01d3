/** Holds the state and its history. Typing, sliders, gestures and undo all go through `update`. */

import { Cell } from "./cell.ts";
import type { State, ViewOption } from "./state.ts";

const historyLimit = 200;

export class Store {
  readonly #state: Cell<State>;
  #past: State[] = [];
  #future: State[] = [];
  #gesture: string | undefined;

  constructor(state: State) {
    this.#state = new Cell(state);
  }

  get value(): State {
    return this.#state.value;
  }

  subscribe(listener: () => void): () => void {
    return this.#state.subscribe(listener);
  }

  /**
   * Successive updates that name the same `gesture` (one drag, one run of typing) are undone together.
   * A change of the view alone is not undone.
   */
  update(change: Partial<State>, gesture?: string): void {
    const before = this.value;
    const changed = (Object.keys(change) as (keyof State)[]).filter((key) => change[key] !== before[key]);
    if (changed.length === 0) return;
    if (changed.some((key) => key !== "view")) {
      if (gesture === undefined || gesture !== this.#gesture) {
        this.#past = [...this.#past.slice(1 - historyLimit), before];
      }
      this.#future = [];
      this.#gesture = gesture;
    }
    this.#state.set({ ...before, ...change });
  }

  /** Makes the next update a new entry of the history, whatever gesture it names. */
  endGesture(): void {
    this.#gesture = undefined;
  }

  setParameter(name: string, value: number): void {
    this.update({ parameters: { ...this.value.parameters, [name]: value } }, `parameter ${name}`);
  }

  setView(key: string, value: ViewOption): void {
    if (this.value.view[key] !== value) this.update({ view: { ...this.value.view, [key]: value } });
  }

  /** Starts on another document, with no history. */
  reset(state: State): void {
    this.#past = [];
    this.#future = [];
    this.endGesture();
    this.#state.set(state);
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
    this.#state.set({ ...state, view: this.value.view });
  }
}
