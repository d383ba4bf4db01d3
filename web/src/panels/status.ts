/** Floats over the plot and says what the engine is waiting for, with Stop; or why the picture is an old one. */

import { css, html, nothing } from "lit";
import { loading } from "../core/engine.ts";
import { define, View } from "../core/view.ts";
import { prose } from "../ui/prose.ts";

/** Quicker work than this, in milliseconds, is not worth a notice. */
const noticeable = 600;

class Status extends View {
  static override styles = [
    View.styles,
    css`
      :host { position: absolute; inset: 0; display: grid; place-items: center; padding: var(--space-4); pointer-events: none; }
      .pill { display: flex; flex-wrap: wrap; align-items: center; justify-content: center; gap: var(--space-2) var(--space-3); max-width: 460px; padding: var(--space-2) var(--space-4); border: 1px solid var(--line); border-radius: var(--radius-l); background: var(--surface); box-shadow: var(--shadow); font-size: var(--text-s); overflow-wrap: anywhere; pointer-events: auto; }
      progress { width: 120px; accent-color: var(--accent); }
    `,
  ];

  #slow = false;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #timed: unknown;

  protected override watched() {
    return [this.session.results, loading];
  }

  /** The clock starts again with each result, so that a long drag does not count as slow work. */
  protected override willUpdate(): void {
    const results = this.session.results.value;
    if (results === this.#timed) return;
    this.#timed = results;
    this.#slow = false;
    clearTimeout(this.#timer);
    if (!results.busy) return;
    this.#timer = setTimeout(() => {
      this.#slow = true;
      this.requestUpdate();
    }, noticeable);
  }

  #waiting() {
    const stop = html`<button @click=${() => this.session.stop()}>Stop</button>`;
    const event = loading.value;
    if (event?.state === "building") {
      return html`The LLVM module, which reads IR, is still being built. This will go on by itself when it is ready. ${stop}`;
    }
    if (event?.state !== "downloading") return this.#slow ? html`Working… ${stop}` : undefined;
    const what = event.module === "llvm" ? "Loading the LLVM module" : "Loading the engine";
    return html`${what}…
      <progress aria-label=${what} max=${event.total ?? nothing} value=${event.total ? event.loaded : nothing}></progress>`;
  }

  #message() {
    const { busy, failure, stale, picture } = this.session.results.value;
    if (failure)
      return html`<span>${prose(failure)}</span><button @click=${() => this.session.start()}>Try again</button>`;
    const waiting = busy ? this.#waiting() : undefined;
    if (waiting) return waiting;
    return stale && !picture ? this.#refusal() : undefined;
  }

  /** On a phone the program's own list of errors is out of sight. */
  #refusal() {
    const { latest } = this.session.results.value;
    if (latest?.input.source.trim() === "")
      return "Write or paste a loop nest, and its picture will appear here.";
    const { diagnostics = [] } = latest?.analysis ?? {};
    // Under `auto`, loops without a model are only warned of.
    const error = diagnostics.find(({ severity }) => severity === "error") ?? diagnostics[0];
    return html`<p><strong>No picture yet.</strong> ${prose(error?.message ?? "")}</p>`;
  }

  override render() {
    const message = this.#message();
    return html`<div role="status">${message && html`<div class="pill">${message}</div>`}</div>`;
  }
}

define("pp-status", Status);
