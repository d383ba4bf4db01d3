/** The link to a state, and the code that embeds it, as a widget or as an iframe. */

import { css, html, LitElement, type PropertyValues } from "lit";
import { controls } from "../core/controls.ts";
import { siteUrl } from "../core/engine.ts";
import { fragmentOf } from "../core/share-link.ts";
import { type State, viewOption } from "../core/state.ts";
import { stateOfLesson } from "../core/stored.ts";
import { define } from "../core/view.ts";
import "../ui/copy-button.ts";
import { messageOf } from "../core/diagnostics.ts";
import { allPanels } from "../panels/registry.ts";
import { parts } from "../ui/parts.ts";
import { defaultPanelsOf } from "../widget/attributes.ts";
import { iframeCode, widgetCode } from "../widget/embed-code.ts";

const listedHeaders = 8;

class Share extends LitElement {
  static override properties = {
    state: { attribute: false },
    lost: { type: Boolean },
    fragment: { state: true },
    problem: { state: true },
    panels: { state: true },
    readOnly: { state: true },
    withAnswer: { state: true },
  };
  static override styles = [
    controls,
    parts,
    css`
      :host { display: grid; grid-template-columns: minmax(0, 1fr); gap: var(--space-4); font-size: var(--text-s); }
      .head { display: flex; align-items: end; gap: var(--space-3); margin-bottom: 6px; }
      textarea { display: block; width: 100%; background: var(--sunken); font: var(--text-xs) / 1.5 var(--mono); font-variant-ligatures: none; word-break: break-all; resize: none; scrollbar-width: thin; }
      fieldset { min-width: 0; margin: 0; padding: var(--space-4) 0 0; border: 0; border-top: 1px solid var(--line); }
      legend { float: left; width: 100%; padding: 0; font-weight: 600; }
      fieldset.toolbar { gap: var(--space-1) var(--space-3); }
      fieldset.toolbar label { gap: 2px; min-height: 24px; color: var(--text); }
      .answer { display: flex; align-items: center; gap: 2px; margin-top: calc(-1 * var(--space-2)); }
      .lock { flex-basis: 100%; margin-top: var(--space-1); }
      .lock span { margin-left: 2px; }
    `,
  ];

  declare state: State;
  /** Whether the steps' region is gone. A link can say so, and a widget's attributes cannot. */
  declare lost: boolean;
  declare fragment: string | undefined;
  declare problem: string | undefined;
  declare panels: readonly string[];
  declare readOnly: boolean;
  /** Whether a lesson goes with the work done on it, or as it starts. */
  declare withAnswer: boolean;

  get #shared(): State {
    const { lesson } = this.state;
    return lesson && !this.withAnswer ? stateOfLesson(lesson) : this.state;
  }

  protected override willUpdate(changed: PropertyValues): void {
    this.panels ??= defaultPanelsOf(this.state);
    // Once the lesson is folded away, what is on show is the user's own work.
    this.withAnswer ??= viewOption(this.state, "lesson.closed", false);
    if (!changed.has("state") && !changed.has("withAnswer")) return;
    const { state, withAnswer } = this;
    const publish = (change: Partial<Share>) =>
      state === this.state && withAnswer === this.withAnswer && Object.assign(this, change);
    fragmentOf(this.#shared).then(
      (fragment) => publish({ fragment }),
      (error) => publish({ problem: messageOf(error) }),
    );
  }

  #offer(title: string, help: string, button: string, text: string, rows: number) {
    return html`<section>
      <div class="head">
        <div class="spacer"><h3>${title}</h3><p class="muted">${help}</p></div>
        <pp-copy look=${title === "Link" ? "primary" : ""} label=${button} .text=${text}></pp-copy>
      </div>
      <textarea readonly rows=${rows} aria-label=${title} .value=${text}
        @focus=${(event: Event) => (event.target as HTMLTextAreaElement).select()}></textarea>
    </section>`;
  }

  /** Headers are out of sight on the page, and may not be the user's to publish. */
  #headers() {
    const names = Object.keys(this.#shared.options.files);
    if (names.length === 0) return "";
    const listed = names
      .slice(0, listedHeaders)
      .map((name, index) => html`${index > 0 ? ", " : ""}<code>${name}</code>`);
    const more = names.length > listedHeaders ? ` and ${names.length - listedHeaders} more` : "";
    return html`<p class="note warn">The link and the embed code also hold the whole text of the
      ${names.length === 1 ? "header" : "headers"} that you opened: ${listed}${more}. You can remove headers under Options.</p>`;
  }

  #choices() {
    const toggle = (id: string) => {
      this.panels = allPanels
        .map((panel) => panel.id)
        .filter((each) => this.panels.includes(each) !== (each === id));
    };
    return html`<fieldset class="toolbar">
      <legend>Embed it in your own page, showing</legend>
      ${allPanels.map(
        ({ id, title }) =>
          html`<label><input type="checkbox" .checked=${this.panels.includes(id)} ?disabled=${this.panels.join() === id} @change=${() => toggle(id)} />${title}</label>`,
      )}
      <label class="lock"><input type="checkbox" @change=${() => Object.assign(this, { readOnly: !this.readOnly })} />Read-only
        <span class="muted">(locks the program and the steps)</span></label>
    </fieldset>`;
  }

  override render() {
    if (this.problem) return html`<p class="note warn" role="alert">${this.problem}</p>`;
    if (!this.fragment) return "";
    const { fragment, panels, readOnly = false, withAnswer } = this;
    const state = this.#shared;
    const held = !state.lesson
      ? "the program, the steps and the view"
      : withAnswer
        ? "the lesson, with your answer and your view"
        : "the lesson as it starts, without your answer";
    const embedding = { site: siteUrl, panels, readOnly };
    return html`
      ${this.#headers()}
      ${this.#offer("Link", `It holds ${held}. Nothing is uploaded.`, "Copy link", `${siteUrl}#${fragment}`, 2)}
      ${state.lesson && html`<label class="answer"><input type="checkbox" .checked=${withAnswer} @change=${() => Object.assign(this, { withAnswer: !withAnswer })} />Include my answer</label>`}
      ${this.#choices()}
      ${this.lost && state === this.state ? html`<p class="note">There is no widget code while the steps have no region.</p>` : this.#offer("Widget", "For a page that allows scripts.", "Copy embed code", widgetCode(state, embedding), 4)}
      ${this.#offer("Iframe", "For a course platform that strips scripts.", "Copy iframe code", iframeCode(state, fragment, embedding), 2)}`;
  }
}

define("pp-share", Share);
