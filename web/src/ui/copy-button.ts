/** A button that copies its `text`, and says whether it did. */

import { css, html, LitElement } from "lit";
import { controls } from "../core/controls.ts";
import { define } from "../core/view.ts";
import { icon } from "./icons.ts";

class CopyButton extends LitElement {
  static override properties = { text: {}, label: {}, look: {}, outcome: { state: true } };
  static override styles = [
    controls,
    css`
      :host { flex: none; }
      button { white-space: nowrap; }
      @media (max-width: 420px) { .quiet .label { position: absolute; clip-path: inset(50%); width: 1px; overflow: hidden; } }
    `,
  ];

  declare text: string;
  declare label: string;
  declare look: string | undefined;
  declare outcome: string | undefined;

  async #copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(this.text);
      this.outcome = "Copied";
    } catch {
      this.outcome = "Select it to copy";
    }
    setTimeout(() => {
      this.outcome = undefined;
    }, 2500);
  }

  override render() {
    return html`<button class=${this.look ?? "quiet"} ?disabled=${!this.text} @click=${this.#copy}>
      ${icon(this.outcome === "Copied" ? "check" : "copy")}<span class=${this.outcome ? "" : "label"} aria-live="polite">${this.outcome ?? this.label}</span>
    </button>`;
  }
}

define("pp-copy", CopyButton);
