/** The story of a script: each step with its reason, and the bar that says which step the views are showing. */

import { css, html, nothing } from "lit";
import type { Remark, TakenStep } from "../../../wasm_bindings/src/index.ts";
import { define, View } from "../core/view.ts";
import { iconButton } from "../ui/icons.ts";
import { parts } from "../ui/parts.ts";
import { prose } from "../ui/prose.ts";

abstract class StoryView extends View {
  protected get story(): TakenStep[] {
    const { picture, stale } = this.session.results.value;
    return (!stale && picture?.region.story) || [];
  }

  /** How many steps the views show, unless they show the whole script. */
  protected get length(): number | undefined {
    return this.session.shownChapter.value?.length;
  }

  protected override watched() {
    return [this.session.results, this.session.shownChapter];
  }
}

class Story extends StoryView {
  static override styles = [
    View.styles,
    parts,
    css`
      :host { flex: none; font-size: var(--text-s); }
      .story { padding: 6px var(--space-3) var(--space-2); border-top: 1px solid var(--line); }
      summary { padding: var(--space-1) 0; font-weight: 600; cursor: pointer; }
      ol, ul { margin: 0; padding: 0; list-style: none; }
      ol { margin-inline: -6px; }
      li button { display: grid; grid-template-columns: 20px minmax(0, 1fr); align-items: start; gap: 0 var(--space-2); width: 100%; padding: 5px 6px; border: 0; font-weight: 400; text-align: left; }
      li button[aria-pressed="true"] { color: inherit; }
      li button > code { overflow: hidden; font-weight: 600; text-overflow: ellipsis; white-space: nowrap; }
      .number { grid-row: span 2; border-radius: 10px; background: var(--accent-soft); color: var(--accent); font-size: 11px; font-weight: 600; line-height: 20px; text-align: center; }
      [aria-pressed="true"] .number { background: var(--accent); color: var(--on-accent); }
      .why, .why code, .declined, .declined code { font-size: var(--text-xs); }
      .why, .declined { color: var(--muted); overflow-wrap: anywhere; }
      .declined summary { font-weight: 500; }
      .declined li { padding: 2px 0 2px 14px; }
      .gain { margin: var(--space-1) 0; }
    `,
  ];

  #step({ step, summary, reason }: TakenStep, index: number) {
    const { session } = this;
    const isShown = this.length === index + 1;
    const toggle = () => (isShown ? session.closeChapter() : session.showChapter(index + 1));
    const first =
      reason === undefined
        ? index
        : this.story.findLastIndex((one, k) => k < index && one.reason !== reason) + 1;
    const why = first < index ? `As step ${first + 1}.` : (reason ?? `${summary}.`);
    return html`<li><button aria-pressed=${isShown} @click=${toggle}>
      <span class="number">${index + 1}</span><code title=${step}>${step}</code>
      <span class="why">${prose(why)}</span>
    </button></li>`;
  }

  #declined(remarks: Remark[], open: boolean) {
    const declined = remarks.filter(({ outcome }) => outcome !== "applied");
    if (declined.length === 0) return nothing;
    return html`<details class="declined" ?open=${open}><summary>What <code>auto</code> left out</summary>
      <ul>${declined.map(({ rule, message }) => html`<li><strong>${rule}:</strong> ${prose(message)}</li>`)}</ul>
    </details>`;
  }

  /** The Run tab measures it. Only the playground is sure to have that tab. */
  #gain() {
    const { session } = this;
    if (!session.openBeside || this.story.length === 0) return nothing;
    const measure = () => {
      session.closeChapter();
      session.store.setView("tab", "run");
      session.runRequested.value = true;
    };
    return html`<button class="gain" @click=${measure}>Measure the gain</button>`;
  }

  override render() {
    const { story } = this;
    const remarks = this.session.results.value.stale ? undefined : this.picture?.region.remarks;
    if (!remarks && story.length < 2) return nothing;
    const title = !remarks
      ? "Step by step"
      : html`${story.length > 0 ? "What" : "Why"} <code>auto</code> ${story.length > 0 ? "did, and why" : "takes no step"}`;
    return html`<details class="story" ?open=${remarks !== undefined}><summary>${title}</summary>
      <ol aria-label="Story of the script">${story.map((step, index) => this.#step(step, index))}</ol>
      ${remarks && html`${this.#gain()}${this.#declined(remarks, story.length === 0)}`}
    </details>`;
  }
}

class ChapterBar extends StoryView {
  static override styles = [
    View.styles,
    css`
      :host { display: flex; flex: none; align-items: center; gap: 2px; padding: 2px 6px 2px var(--space-3); background: var(--accent-soft); font-size: var(--text-s); }
      p { flex: 1; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
      code { margin-left: 6px; }
    `,
  ];

  /** On a phone the plot is above the story, and out of sight. */
  protected override updated(): void {
    this.scrollIntoView({ block: "nearest" });
  }

  override render() {
    const { session, story, length = 0 } = this;
    return html`<p role="status"><strong>After step ${length} of ${story.length}</strong> <code>${story[length - 1]?.step}</code></p>
      ${iconButton("previous", "Previous step", () => session.showChapter(length - 1), length <= 1)}
      ${iconButton("next", "Next step", () => session.showChapter(length + 1), length >= story.length)}
      ${iconButton("close", "Show the whole script", () => session.closeChapter())}`;
  }
}

define("pp-story", Story);
define("pp-chapter-bar", ChapterBar);
