/** The lessons in order, with those that are solved ticked. */

import { css, html } from "lit";
import { controls } from "../core/controls.ts";
import { define } from "../core/view.ts";
import { lessons } from "../lessons/catalogue.ts";
import { isSolved } from "../lessons/progress.ts";
import { icon } from "../ui/icons.ts";
import { Chooser } from "./chooser.ts";

class LessonList extends Chooser {
  static override styles = [
    controls,
    css`
      ol { margin: var(--space-3) calc(-1 * var(--space-2)) 0; padding: 0; list-style: none; }
      a { display: flex; align-items: center; gap: var(--space-3); padding: var(--space-2); border-radius: var(--radius-l); color: inherit; font-size: var(--text-s); text-decoration: none; }
      a:hover { background: var(--sunken); }
      strong { display: block; font-weight: 600; }
      .number { display: grid; flex: none; place-items: center; width: 30px; height: 30px; border-radius: 50%; background: var(--accent-soft); color: var(--accent); font-weight: 600; }
      .solved { background: var(--good-soft); color: var(--good); }
    `,
  ];

  override render() {
    const tick = html`<span class="number solved" role="img" aria-label="Solved">${icon("check")}</span>`;
    return html`<p class="muted">A few minutes each. Every exercise is checked by what your answer means, not by how you write it.</p>
      <ol>
        ${[...lessons].map(
          ([id, lesson], index) => html`<li><a href="#lesson=${id}" @click=${this.follow}>
            ${isSolved(lesson) ? tick : html`<span class="number">${index + 1}</span>`}
            <span><strong>${lesson.title}</strong><span class="muted">${lesson.summary}</span></span>
          </a></li>`,
        )}
      </ol>`;
  }
}

define("pp-lesson-list", LessonList);
