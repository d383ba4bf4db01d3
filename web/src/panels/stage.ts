/** The plot, with the sliders under it and the engine's status over it. story.ts defines the bar above a chapter. */

import { css, html } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { define, View } from "../core/view.ts";
import "./frame.ts";
import { panelNamed } from "./registry.ts";
import "./sliders.ts";
import "./status.ts";

class Stage extends View {
  static override styles = [
    View.styles,
    css`
      :host { display: flex; flex-direction: column; min-height: 0; }
      .plot { position: relative; flex: 1; min-height: 0; }
      pp-frame { position: absolute; inset: 0; }
    `,
  ];

  protected override watched() {
    return [this.session.shown];
  }

  override render() {
    const shown = this.session.shown.value;
    return html`
      ${shown === this.session ? "" : html`<pp-chapter-bar .session=${this.session}></pp-chapter-bar>`}
      ${keyed(
        shown,
        html`<div class="plot">
          <pp-frame dims .session=${shown} .panel=${panelNamed("plot")}></pp-frame>
          <pp-status .session=${shown}></pp-status>
        </div>`,
      )}
      <pp-sliders .session=${this.session}></pp-sliders>`;
  }
}

define("pp-stage", Stage);
