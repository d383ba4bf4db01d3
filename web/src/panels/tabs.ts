/** A row of tabs over one panel. Which is open is part of the state. */

import { css, html } from "lit";
import { viewOption } from "../core/state.ts";
import { define, type Panel, View } from "../core/view.ts";
import "./frame.ts";

class Tabs extends View {
  static override properties = { panels: { attribute: false } };
  static override styles = [
    View.styles,
    css`
      :host { display: flex; flex-direction: column; min-height: 0; }
      [role="tablist"] { display: flex; flex: none; flex-wrap: wrap; padding: 0 var(--space-1); box-shadow: inset 0 -1px var(--line); }
      [role="tab"] { flex: none; min-height: 40px; border: 0; border-radius: 0; background: none; color: var(--muted); outline-offset: -4px; }
      [role="tab"]:hover { background: none; color: var(--text); }
      [role="tab"][aria-selected="true"] { color: var(--text); box-shadow: inset 0 -2px var(--accent); }
      [role="tabpanel"] { position: relative; flex: 1 1 auto; min-height: 0; padding: var(--space-3); overflow: auto; outline-offset: -2px; }
      .count { padding: 0 6px; }
      @media (max-width: 1180px) { [role="tab"] { min-height: 36px; padding-inline: 7px; } }
      @media (max-width: 420px) { [role="tab"] { gap: 2px; padding-inline: 5px; font-size: var(--text-xs); } }
    `,
  ];

  declare panels: Panel[];

  protected override watched() {
    return [this.session.store, this.session.results];
  }

  get #open(): Panel | undefined {
    return this.panels.find(({ id }) => id === viewOption(this.state, "tab", "")) ?? this.panels[0];
  }

  #onKey(event: KeyboardEvent): void {
    const at = this.#open ? this.panels.indexOf(this.#open) : 0;
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    const panel = to === undefined ? undefined : this.panels.at(to % this.panels.length);
    if (!panel) return;
    event.preventDefault();
    this.session.store.setView("tab", panel.id);
    this.renderRoot.querySelector<HTMLElement>(`#${panel.id}`)?.focus();
  }

  /** The code holds only under the assumptions, so their number is always in sight. */
  #count(id: string) {
    const count = this.picture?.region.assumptions.filter(({ kind }) => kind !== "known").length;
    return id === "assumptions" && count ? html`<span class="badge count">${count}</span>` : "";
  }

  override render() {
    const open = this.#open;
    if (!open) return "";
    return html`
      <div role="tablist" aria-label="Views" @keydown=${this.#onKey}>
        ${this.panels.map(
          ({
            id,
            title,
          }) => html`<button role="tab" id=${id} aria-selected=${id === open.id} aria-controls="panel"
            tabindex=${id === open.id ? 0 : -1} @click=${() => this.session.store.setView("tab", id)}
            >${title}${this.#count(id)}</button>`,
        )}
      </div>
      <div role="tabpanel" id="panel" aria-labelledby=${open.id} tabindex="0">
        <pp-frame ?dims=${!open.independent} .session=${this.session} .panel=${open}></pp-frame>
      </div>`;
  }
}

define("pp-tabs", Tabs);
