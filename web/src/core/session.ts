/** One program under study: its state, the results derived from it, and what the user points at. */

import { computed, type ReadonlySignal, signal } from "@preact/signals-core";
import type { Input, ScriptEntry } from "../../../wasm_bindings/src/index.ts";
import { parkedSteps, regionChosen } from "./anchor.ts";
import { type Highlight, highlightOf, type Target } from "./highlights.ts";
import { type Ask, Deriver, isCurrent, outlineOf, type Results } from "./results.ts";
import { firstScreen } from "./screen.ts";
import { appendStep, withSteps } from "./script.ts";
import { inputOf, type State } from "./state.ts";
import { Store } from "./store.ts";

/** A place in the story of a script: the order after its first `length` steps. */
export interface Chapter {
  readonly length: number;
  /** The script as far as the step before. */
  readonly previous: string;
}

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
  /** The same for a run. */
  readonly runRequested = signal(false);
  readonly screen = signal(firstScreen);
  /** Whether the program and the steps are locked. Parameters and views stay free. */
  readonly readOnly = signal(false);
  /** Counts the documents that have been opened. What a view keeps of one must not reach the next. */
  readonly opened = signal(0);
  /** Opens a state as a new document, with a notice. A widget has only one document, and lacks it. */
  openBeside: ((state: State, notice: string) => void) | undefined;
  /** The session whose results are on show: this one, or one that has only the first steps of its script. */
  readonly shown = signal<Session>(this);
  /** Set in a session of that second kind. */
  readonly chapter = signal<Chapter | undefined>(undefined);
  readonly shownChapter: ReadonlySignal<Chapter | undefined> = computed(() => this.shown.value.chapter.value);
  readonly #deriver: Deriver;
  /** That session, and the input of this one whose story it tells. */
  #preview: { session: Session; of: Input } | undefined;
  /** Counts the chapters that were asked for, so that a slow one gives way to a later one. */
  #turn = 0;
  #hover: Target | undefined;
  #started = false;

  constructor(state: State, ask: Ask) {
    this.store = new Store(state);
    this.ask = ask;
    this.#deriver = new Deriver(this.store, ask);
    this.results = this.#deriver.results;
    this.store.subscribe(() => this.#started && this.#deriver.refresh());
    this.selection.subscribe(() => this.#relink());
    this.store.subscribe(() => this.#leadPreview());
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

  /** Shows the order after the first `length` steps of the region's story, until the input changes. */
  async showChapter(length: number): Promise<void> {
    const { picture } = this.results.value;
    if (!picture) return;
    const upTo = (end: number) =>
      (picture.region.story ?? [])
        .slice(0, end)
        .map(({ step }) => step)
        .join("\n");
    const turn = ++this.#turn;
    const { anchor, parked, lesson, ...state } = this.store.value;
    this.#preview ??= { session: this.#newPreview(), of: picture.input };
    const { session } = this.#preview;
    session.store.reset({ ...state, steps: upTo(length) });
    session.chapter.value = { length, previous: upTo(length - 1) };
    session.start();
    // It goes on show once it has a picture, so that the plot is never blank.
    await session.#until(({ picture, busy }) => picture !== undefined || !busy);
    if (turn === this.#turn) this.shown.value = session;
  }

  closeChapter(): void {
    this.#turn++;
    this.#preview?.session.stop();
    this.#preview = undefined;
    this.shown.value = this;
  }

  /** Parameters and view settings are one for both sessions, whichever of them they are changed in. */
  #newPreview(): Session {
    const session = new Session(this.store.value, this.ask);
    session.readOnly.value = true;
    session.store.subscribe(() => {
      const { view, parameters } = session.store.value;
      if (session.store.cause === "edit") this.store.update({ view, parameters }, "chapter");
    });
    return session;
  }

  #leadPreview(): void {
    if (!this.#preview) return;
    const { session, of } = this.#preview;
    const { view, parameters } = this.store.value;
    if (isCurrent(of, this.store.value)) session.store.amend({ view, parameters });
    else this.closeChapter();
  }

  async #until(holds: (results: Results) => boolean): Promise<void> {
    while (!holds(this.results.value)) {
      let unsubscribe = () => {};
      await new Promise<void>((resolve) => {
        unsubscribe = this.results.subscribe((results) => holds(results) && resolve());
      });
      unsubscribe();
    }
  }

  /** Starts on another document. */
  open(state: State): void {
    this.closeChapter();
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

  /** Calls `edit` with the entries of the steps as they then are: at once, if the engine has read them. */
  async editSteps(edit: (entries: readonly ScriptEntry[]) => void): Promise<void> {
    const opened = this.opened.value;
    let { outline } = this.results.value;
    while (outline?.steps !== this.store.value.steps) {
      // The status over the plot says so if the engine cannot be reached.
      outline = await outlineOf(this.store.value.steps, this.ask).catch(() => undefined);
      if (!outline || opened !== this.opened.value) return;
    }
    edit(outline.entries);
  }

  /** Puts a script of the engine's in place of the steps, and keeps the user's comments. */
  replaceSteps(steps: string): Promise<void> {
    return this.editSteps((entries) => this.setSteps(withSteps(entries, steps)));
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
    await this.#until(({ busy }) => !busy);
    const { latest, failure } = this.results.value;
    if (!isCurrent(latest?.input, this.store.value)) throw new Error(failure);
    if (latest?.lost) throw new Error(latest.analysis.diagnostics[0]?.message);
    return inputOf(this.store.value);
  }

  /** `input`, which is of the newest analysis, with the steps of the other regions. It throws if one has lost its own. */
  withAllRegions(input: Input): Input {
    const { latest } = this.results.value;
    const { parked, options } = this.store.value;
    if (!parked || !latest) return input;
    const survey = { source: latest.input.source, analysis: latest.analysis };
    return { ...input, regionSteps: parkedSteps(parked, survey, options.region) };
  }

  /** The script that a new step follows: the user's, or else that of the region's `#pragma polyplay`. */
  get script(): string {
    const { steps } = this.store.value;
    const region = this.results.value.picture?.region;
    return region?.stepsFrom === "pragma" ? appendStep(steps, region.pragma?.steps ?? "") : steps;
  }

  addStep(step: string): void {
    this.setSteps(appendStep(this.script, step));
  }

  #relink(): void {
    const target = this.#hover ?? this.selection.value;
    if (target || this.highlight.value.target)
      this.highlight.value = highlightOf(target, this.results.value.picture);
  }
}
