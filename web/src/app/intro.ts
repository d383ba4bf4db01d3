/** The card above the program: a welcome for a new user, and an example's description. */

import { html } from "lit";
import { iconButton } from "../ui/icons.ts";

export function welcome(actions: { watch: () => void; learn: () => void; dismiss: () => void }) {
  return html`<section class="card intro" aria-label="Welcome">
    <div class="title">
      <h2 class="spacer">See what a loop does, then reorder it</h2>
      ${iconButton("close", "Close the welcome", actions.dismiss)}
    </div>
    <p class="muted">
      Each dot is one run of a statement, and an arrow joins two runs that must keep their order.
      Tiling visits the dots block by block, to reuse data while it is in the cache.
      Try switching the skew off.
    </p>
    <div class="toolbar">
      <button @click=${actions.watch}>Watch it run</button>
      <button @click=${actions.learn}>Start the lessons</button>
    </div>
  </section>`;
}

export function caption(title: string, text: string) {
  return html`<section class="card intro" aria-label="About this example"><h2>${title}</h2><p class="muted">${text}</p></section>`;
}
