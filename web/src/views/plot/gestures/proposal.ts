/** A gesture under way: the step that it would write, and the engine's verdict on the script with that step. */

import { html, nothing } from "lit";
import { verdictTones, verdictWords } from "../../../../../wasm_bindings/src/index.ts";
import { withSteps } from "../../../core/script.ts";
import type { View } from "../../../core/view.ts";
import type { Figure } from "../figure.ts";
import type { Scene } from "../geometry/scene.ts";
import { editOf, type Gesture } from "./gestures.ts";
import type { Edit, Script } from "./script-edits.ts";

export class Proposal {
  gesture: Gesture | undefined;
  /** For a tile gesture, once the engine has answered: the same points under the script with the step. */
  outcome: Figure | undefined;
  readonly #view: View;
  #edit: Edit | undefined;
  #verdict: { tone: string; word: string } | undefined;
  #asking: AbortController | undefined;
  #dragging = false;
  /** Escape was pressed in a drag, whose remaining moves mean nothing. */
  #abandoned = false;

  constructor(view: View) {
    this.#view = view;
  }

  /** The script to edit. `auto` is spelt out, so that a gesture can change the steps that it chose. */
  get script(): Script {
    const { script: text, results } = this.#view.session;
    const { latest, outline } = results.value;
    if (latest?.input.steps !== text || outline?.steps !== text) return { text, steps: [] };
    const { regions, parsedSteps = [] } = latest.analysis;
    // With several regions, `auto` also serves the others, so it stays.
    if (regions.length !== 1 || !regions[0].parsedScript) return { text, steps: parsedSteps };
    const spelt = withSteps(outline.entries, regions[0].script);
    return { text: spelt, steps: regions[0].parsedScript, base: spelt.length - regions[0].script.length };
  }

  set(scene: Scene, gesture: Gesture, dragging: boolean): void {
    if (this.#abandoned) return;
    this.gesture = gesture;
    this.#dragging = dragging;
    const edit = editOf(scene, gesture, this.script);
    const changed = edit?.script !== this.#edit?.script || edit?.step !== this.#edit?.step;
    this.#edit = edit;
    if (changed) void this.#judge(edit);
    this.#view.requestUpdate();
  }

  async #judge(edit: Edit | undefined): Promise<void> {
    const { session } = this.#view;
    const { input, plot: shown } = session.results.value.picture ?? {};
    this.#asking?.abort();
    this.#verdict = undefined;
    this.outcome = undefined;
    if (!edit || !input) return;
    this.#asking = new AbortController();
    const { signal } = this.#asking;
    const request = { ...input, steps: edit.script, code: false };
    const result = await session.ask("analyze", request, signal).catch(() => undefined);
    if (!result || signal.aborted) return;
    const region = [0, 3].includes(result.status) ? result.regions[(input.region ?? 1) - 1] : undefined;
    const verdict = result.status === 3 ? "illegal" : region?.verdict;
    this.#verdict = verdict
      ? { tone: verdictTones[verdict], word: verdictWords[verdict] }
      : { tone: "bad", word: "does not apply" };
    this.#view.requestUpdate();
    if (!region || this.gesture?.tool !== "tile") return;
    const parameters = { ...shown?.parameters, ...edit.parameters };
    const plot = (await session.ask("plot", { ...request, parameters }, signal).catch(() => undefined))?.plot;
    // A plot that leaves points out may keep others under the new script, and then numbers them differently.
    if (!plot || signal.aborted || `${plot.iterators[0]}` !== `${shown?.iterators[0]}`) return;
    this.outcome = { region, plot };
    this.#view.requestUpdate();
  }

  /** Writes the step, if `wanted`. The preview stays until the engine has answered. */
  end(wanted: boolean): void {
    const { session } = this.#view;
    const edit = wanted && !session.readOnly.value ? this.#edit : undefined;
    this.#abandoned = false;
    this.#edit = undefined;
    this.#asking?.abort();
    if (edit) {
      const { parameters } = session.store.value;
      const sizes = Object.keys(edit.parameters ?? {}).length > 0 && {
        parameters: { ...parameters, ...edit.parameters },
      };
      session.store.update({ steps: edit.script, ...sizes });
    }
    if (!edit || !session.results.value.busy) {
      this.clear();
      return;
    }
    const { gesture } = this;
    const { latest } = session.results.value;
    const unsubscribe = session.results.subscribe(() => {
      if (session.results.value.busy && session.results.value.latest === latest) return;
      unsubscribe();
      if (this.gesture === gesture) this.clear();
    });
  }

  abandon(): void {
    this.#abandoned = this.#dragging;
    this.clear();
  }

  clear(): void {
    this.#asking?.abort();
    if (this.gesture) this.#view.requestUpdate();
    this.gesture = undefined;
    this.outcome = undefined;
    this.#edit = undefined;
    this.#verdict = undefined;
  }

  words() {
    const verdict = this.#verdict;
    if (!this.#edit) return "…";
    return html`<code>${this.#edit.step}</code>${
      verdict ? html` <span class="badge ${verdict.tone}">${verdict.word}</span>` : nothing
    }`;
  }
}
