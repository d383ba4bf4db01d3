/** The drafts in this browser, to open or delete. */

import { css, html } from "lit";
import { controls } from "../core/controls.ts";
import { define } from "../core/view.ts";
import { iconButton } from "../ui/icons.ts";
import { parts } from "../ui/parts.ts";
import { Chooser } from "./chooser.ts";
import type { Draft } from "./drafts.ts";

class DraftList extends Chooser {
  static override properties = { doomed: { state: true }, persisted: { state: true } };
  static override styles = [
    controls,
    parts,
    css`
      ul { margin: var(--space-3) 0 0; padding: 0; }
      li { display: flex; align-items: center; gap: var(--space-2); padding: var(--space-1) 0; border-top: 1px solid var(--line); }
      .open { display: grid; flex: 1; grid-template-columns: minmax(0, 1fr) auto; gap: 0 var(--space-3); min-width: 0; padding: 6px var(--space-2); border: 0; text-align: left; }
      .open > * { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
      .open code { grid-column: 1 / -1; }
      .muted { font-weight: 400; }
    `,
  ];

  /** The draft whose deletion awaits a second click. */
  declare doomed: string | undefined;

  /** Whether the browser has promised not to clear the drafts by itself. */
  declare persisted: boolean;

  override connectedCallback(): void {
    super.connectedCallback();
    navigator.storage?.persisted().then(
      (persisted) => Object.assign(this, { persisted }),
      () => undefined,
    );
  }

  #row({ id, saved, state }: Draft) {
    const name = state ? state.name || "Untitled" : "A draft that this version cannot read";
    const open = () => {
      this.workspace.openDraft(id);
      this.chosen();
    };
    const remove = () => {
      if (this.doomed === id) this.workspace.removeDraft(id);
      this.doomed = this.doomed === id ? undefined : id;
    };
    const time = new Date(saved).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    return html`<li>
      <button class="open" ?disabled=${!state} @click=${open}>
        <span>${name}</span><span class="muted">${state && time}</span>
        ${[state?.source, state?.answer || state?.steps.trim().replaceAll("\n", "; ")].map(
          (text) => text && html`<code class="muted">${text.slice(0, 200)}</code>`,
        )}
      </button>
      ${this.doomed === id ? html`<span role="status">Again to delete</span>` : ""}
      ${iconButton("trash", `Delete ${name}`, remove)}
    </li>`;
  }

  override render() {
    const drafts = this.workspace.drafts.list();
    return html`<p class="muted">Whatever you edit is kept here, in this browser, until you delete it.
        ${this.persisted ? "" : "A browser may clear its storage, so use File › Save the document for work that must last."}</p>
      ${drafts.length > 0 ? html`<ul>${drafts.map((draft) => this.#row(draft))}</ul>` : html`<p class="empty">Nothing yet.</p>`}`;
  }
}

define("pp-draft-list", DraftList);
