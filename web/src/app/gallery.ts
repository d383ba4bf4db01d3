/** The examples, in groups, with the thumbnails that the build drew. */

import thumbnails from "virtual:thumbnails";
import { css, html } from "lit";
import { unsafeHTML } from "lit/directives/unsafe-html.js";
import type { Example } from "../../../examples/gallery.ts";
import { controls } from "../core/controls.ts";
import { define } from "../core/view.ts";
import { logo } from "../ui/icons.ts";
import { Chooser } from "./chooser.ts";
import { examples } from "./examples.ts";

class Gallery extends Chooser {
  static override properties = { query: { state: true } };
  static override styles = [
    controls,
    css`
      :host { min-height: 100dvh; }
      input { width: min(100%, 380px); margin-top: 3px; }
      h3 { margin: var(--space-5) 0 var(--space-2); color: var(--muted); }
      .cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 310px), 1fr)); gap: var(--space-2); }
      a { display: flex; gap: var(--space-3); padding: var(--space-2); border: 1px solid var(--line); border-radius: var(--radius-l); color: inherit; text-decoration: none; }
      a:hover { border-color: var(--accent); }
      .thumbnail { display: grid; flex: none; place-items: center; width: 108px; height: 92px; overflow: hidden; border-radius: var(--radius); background: var(--sunken); color: var(--muted); font: 600 var(--text-l) var(--mono); }
      .thumbnail svg { width: 100px; height: 84px; }
      .thumbnail svg[width] { align-self: end; width: 36px; height: 36px; }
      strong { display: block; margin: 2px 0; font-size: var(--text-s); font-weight: 600; }
      p { font-size: var(--text-xs); }
    `,
  ];

  declare query: string | undefined;

  #card({ id, title, description, file }: Example) {
    const thumbnail = thumbnails[id];
    return html`<a href="#example=${id}" @click=${this.follow}>
      <div class="thumbnail" aria-hidden="true">${thumbnail ? unsafeHTML(thumbnail) : html`${logo}${file.slice(file.lastIndexOf("."))}`}</div>
      <div><strong>${title}</strong><p class="muted">${description}</p></div>
    </a>`;
  }

  override render() {
    const words = this.query?.toLowerCase().split(/\s+/) ?? [];
    const found = examples.filter(({ title, description, tags, steps }) => {
      const text = [title, description, ...tags, steps].join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    });
    const onInput = (event: Event) => {
      this.query = (event.target as HTMLInputElement).value;
    };
    return html`
      <input type="search" aria-label="Search the examples" placeholder="Search by name, step or language" @input=${onInput} />
      ${[...new Set(found.map(({ tags }) => tags[0]))].map(
        (group) => html`<h3>${group}</h3>
          <div class="cards">${found.filter(({ tags }) => tags[0] === group).map((example) => this.#card(example))}</div>`,
      )}
      ${found.length === 0 ? html`<div class="empty" role="status">No example matches.</div>` : ""}`;
  }
}

define("pp-gallery", Gallery);
