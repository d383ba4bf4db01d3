/** Loads one panel and holds it. If the panel fails to load or to draw, the frame says so in its place. */

import { css, html, type PropertyValues } from "lit";
import { messageOf } from "../core/diagnostics.ts";
import { define, type Panel, View } from "../core/view.ts";
import { parts } from "../ui/parts.ts";

class Frame extends View {
  static override properties = { panel: { attribute: false }, dims: { type: Boolean } };
  static override styles = [
    View.styles,
    parts,
    css`:host { min-height: 0; } .content { height: 100%; } .note { margin: var(--space-3); }`,
  ];

  declare panel: Panel;
  /** Whether the panel shows results, which are dimmed while they are of an earlier input. */
  declare dims: boolean;
  #view: View | undefined;
  #problem: { text: string; picture: unknown; loaded: boolean } | undefined;

  protected override watched() {
    return [this.session.results];
  }

  protected override willUpdate(changed: PropertyValues): void {
    const worthAnotherTry = this.#problem?.loaded && this.#problem.picture !== this.picture;
    if (changed.has("panel") || worthAnotherTry) void this.#load();
  }

  async #load(): Promise<void> {
    const { panel } = this;
    this.#view = undefined;
    this.#problem = undefined;
    try {
      await panel.load();
      if (panel !== this.panel) return;
      this.#view = Object.assign(document.createElement(panel.tag) as View, { session: this.session });
    } catch {
      if (panel === this.panel) this.#fail("could not be downloaded. Connect, then reload the page.", false);
    }
    this.requestUpdate();
  }

  #fail(what: string, loaded: boolean): void {
    this.#problem = { text: `The panel “${this.panel.title}” ${what}`, picture: this.picture, loaded };
    this.requestUpdate();
  }

  #onError(event: CustomEvent): void {
    event.stopPropagation();
    this.#fail(`could not be drawn: ${messageOf(event.detail)}`, true);
  }

  override render() {
    if (this.#problem) return html`<p class="note warn" role="alert">${this.#problem.text}</p>`;
    const dimmed = this.dims && this.session.results.value.stale;
    return html`<div class="content ${dimmed ? "dimmed" : ""}" ?inert=${dimmed} @view-error=${this.#onError}>${this.#view}</div>`;
  }
}

define("pp-frame", Frame);
