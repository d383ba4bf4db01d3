/** What `<poly-play>` shows: the chosen panels, whatever is wrong, and a link to the playground. */

import { css, html } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { sourceDiagnostics, stepDiagnostics } from "../core/diagnostics.ts";
import { siteUrl } from "../core/engine.ts";
import { fragmentOf } from "../core/share-link.ts";
import { define, type Panel, View } from "../core/view.ts";
import { isTab, lessonPanel } from "../panels/registry.ts";
import { icon, iconButton } from "../ui/icons.ts";
import { parts } from "../ui/parts.ts";
import { prose } from "../ui/prose.ts";
import "../panels/stage.ts";
import "../panels/status.ts";
import "../panels/tabs.ts";
import "../panels/verdict.ts";
import { Query } from "../ui/query.ts";

class WidgetBody extends View {
  static override properties = { panels: { attribute: false }, problems: { attribute: false } };
  static override styles = [
    View.styles,
    parts,
    css`
      :host { display: flex; flex-direction: column; container-type: inline-size; --editor-height: 260px; }
      .inputs { display: flex; flex: none; flex-direction: column; }
      .lesson { flex: none; }
      .lesson, .inputs pp-frame, pp-stage, pp-tabs { border-bottom: 1px solid var(--line); }
      pp-stage { flex: 1 1 auto; height: var(--poly-play-plot-height, 560px); min-height: 300px; }
      pp-tabs { flex: 0 1 auto; min-height: 120px; max-height: 340px; }
      pp-status { position: static; }
      .note, pp-verdict { flex: none; margin: var(--space-2) var(--space-2) 0; }
      .footer { display: flex; flex: none; align-items: center; gap: var(--space-1); min-height: 36px; padding: var(--space-1) var(--space-3); font-size: var(--text-xs); }
      .footer code { min-width: 0; font-size: inherit; overflow-wrap: anywhere; }
      a { display: flex; flex: none; align-items: center; gap: 6px; min-height: 24px; margin-left: var(--space-2); font-weight: 500; text-decoration: none; }
      @container (min-width: 620px) {
        .inputs { flex-direction: row; }
        .inputs pp-frame { flex: 1 1 0; }
        .inputs pp-frame + pp-frame { border-left: 1px solid var(--line); }
        pp-stage { height: var(--poly-play-plot-height, 420px); }
      }
    `,
  ];

  declare panels: Panel[];
  /** What is wrong with the element's attributes. */
  declare problems: string[];
  readonly #query = new Query<string>(this);
  #fragment: string | undefined;

  protected override watched() {
    return [this.session.store, this.session.results, this.session.readOnly, this.session.shown];
  }

  protected override willUpdate(): void {
    const { value, problem } = this.#query.answer(this.state, () => fragmentOf(this.state));
    this.#fragment = problem ? undefined : (value ?? this.#fragment);
  }

  #has(id: string): boolean {
    return this.panels.some((panel) => panel.id === id);
  }

  /** The editors list their own errors. */
  #errors() {
    const { latest } = this.session.results.value;
    const errors = this.#has("source") ? [] : sourceDiagnostics(latest).filter((d) => d.severity === "error");
    const texts = errors.map(({ source, message }) => (source ? `Line ${source.line}: ${message}` : message));
    const needsVerdict =
      !this.#has("steps") &&
      ((latest?.analysis.status ?? 0) >= 2 || stepDiagnostics(latest?.analysis).length > 0);
    return html`${[...this.problems, ...texts].map((text) => html`<p class="note bad" role="alert">${prose(text)}</p>`)}
      ${needsVerdict ? html`<pp-verdict brief .session=${this.session}></pp-verdict>` : ""}`;
  }

  #footer() {
    const { store, results } = this.session;
    const entries = this.#has("steps") ? [] : (results.value.outline?.entries ?? []);
    const steps = entries.filter(({ kind }) => kind === "step");
    const history = html`${iconButton("undo", "Undo", () => store.undo(), !store.canUndo)}
      ${iconButton("redo", "Redo", () => store.redo(), !store.canRedo)}`;
    return html`<div class="footer">
      <code class="muted spacer">${steps.map(({ text, comment }) => text.slice(0, text.length - comment.length).trim()).join("; ")}</code>
      ${!this.session.readOnly.value && (store.canUndo || store.canRedo) ? history : ""}
      <a href="${siteUrl}#${this.#fragment}" target="_blank" rel="noopener" ?hidden=${!this.#fragment}
        >Open in polyplay${icon("external")}</a>
    </div>`;
  }

  override render() {
    const { session, panels } = this;
    const inputs = panels.filter(({ id }) => id === "source" || id === "steps");
    const shown = session.shown.value;
    const tabs = panels.filter(isTab);
    const { picture, failure } = session.results.value;
    const status = !picture || failure ? html`<pp-status .session=${session}></pp-status>` : "";
    return html`
      ${this.state.lesson && html`<pp-frame class="lesson" .session=${session} .panel=${lessonPanel}></pp-frame>`}
      <div class="inputs">${inputs.map((panel) => html`<pp-frame .session=${session} .panel=${panel}></pp-frame>`)}</div>
      ${this.#has("plot") ? html`<pp-stage .session=${session}></pp-stage>` : status}
      ${tabs.length > 0 ? keyed(shown, html`<pp-tabs .session=${shown} .panels=${tabs}></pp-tabs>`) : ""}
      ${this.#errors()}${this.#footer()}`;
  }
}

define("pp-widget-body", WidgetBody);
