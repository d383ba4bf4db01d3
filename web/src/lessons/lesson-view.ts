/** The lesson under way: its text, its exercise, and the grade of the last attempt. */

import { css, html } from "lit";
import { messageOf } from "../core/diagnostics.ts";
import { type Lesson, sourceOf } from "../core/lesson.ts";
import { viewOption } from "../core/state.ts";
import { define, View } from "../core/view.ts";
import { icon, iconButton } from "../ui/icons.ts";
import { parts } from "../ui/parts.ts";
import { prose } from "../ui/prose.ts";
import { lessons } from "./catalogue.ts";
import { type Grade, grade } from "./grade.ts";
import { markSolved } from "./progress.ts";

class LessonView extends View {
  static override styles = [
    View.styles,
    parts,
    css`
      section { display: grid; grid-template-columns: minmax(0, 1fr); gap: var(--space-2); padding: var(--space-3) var(--space-4); font-size: var(--text-s); line-height: 1.5; }
      .title { display: flex; align-items: center; gap: var(--space-2); margin: -2px -10px -4px 0; }
      h2 { font-size: var(--text-l); letter-spacing: -0.01em; }
      .closed { font-size: var(--text-s); }
      .closed button.quiet { flex: none; color: var(--accent); }
      .task { padding-left: 10px; border-left: 3px solid var(--accent); }
      textarea { width: 100%; border-color: var(--line-strong); font-family: var(--mono); font-variant-ligatures: none; resize: vertical; }
      [role="status"]:empty { display: none; }
      .good svg { color: var(--good); vertical-align: -3px; }
      a { font-weight: 600; }
      pre { margin: 0; white-space: pre-wrap; }
    `,
  ];

  #lesson: Lesson | undefined;
  #graded: { attempt: string; grade: Grade } | undefined;
  /** 1 shows the hint, and 2 the solution too. */
  #help = 0;

  protected override watched() {
    return [this.session.store];
  }

  get #attempt(): string {
    return this.state.lesson?.exercise.kind === "set" ? (this.state.answer ?? "") : this.state.steps;
  }

  protected override willUpdate(): void {
    if (this.state.lesson === this.#lesson) return;
    this.#lesson = this.state.lesson;
    this.#graded = undefined;
    this.#help = 0;
  }

  async #check(lesson: Lesson): Promise<void> {
    const attempt = this.#attempt;
    const result = await grade(lesson, attempt, this.session.ask).catch((error) => ({
      passed: false,
      feedback: [messageOf(error)],
    }));
    if (result.passed) markSolved(lesson);
    if (lesson === this.#lesson) this.#graded = { attempt, grade: result };
    this.requestUpdate();
  }

  #answerBox(lesson: Lesson) {
    const onInput = (event: Event) =>
      this.session.store.update({ answer: (event.target as HTMLTextAreaElement).value }, "answering");
    const onKey = (event: KeyboardEvent) => {
      if (event.key !== "Enter" || event.shiftKey) return;
      event.preventDefault();
      void this.#check(lesson);
    };
    return html`<textarea rows="2" aria-label="Your answer" spellcheck="false" autocapitalize="off"
      .value=${this.#attempt} @input=${onInput} @keydown=${onKey}></textarea>`;
  }

  #feedback({ exercise }: Lesson, next: [string, Lesson] | undefined) {
    if (this.#graded?.attempt !== this.#attempt) return "";
    const { passed, feedback } = this.#graded.grade;
    if (!passed) return html`<p class="note warn"><strong>Not yet.</strong> ${prose(feedback.join(" "))}</p>`;
    return html`<div class="note good">
      <p>${icon("check")} <strong>Right.</strong> ${prose(exercise.moral)}</p>
      ${next && html`<p><a href="#lesson=${next[0]}">Next: ${next[1].title}</a></p>`}
    </div>`;
  }

  override render() {
    const { lesson, source } = this.state;
    if (!lesson) return "";
    const { store } = this.session;
    if (viewOption(this.state, "lesson.closed", false)) {
      return html`<div class="bar closed"><span class="spacer muted">${lesson.title}</span>
        <button class="quiet" @click=${() => store.setView("lesson.closed", false)}>Back to the lesson</button></div>`;
    }
    const { exercise } = lesson;
    const all = [...lessons];
    const place = all.findIndex(([, { title }]) => title === lesson.title);
    const help = exercise.hint === "" ? this.#help || 1 : this.#help;
    const moreHelp = () => {
      this.#help = help === 2 ? 0 : help + 1;
      this.requestUpdate();
    };
    return html`<section aria-label="Lesson">
      <div class="title">
        <h2 class="spacer">${lesson.title}</h2>
        ${place >= 0 ? html`<span class="badge muted">Lesson ${place + 1} of ${all.length}</span>` : ""}
        ${iconButton("close", "Leave the lesson", () => store.setView("lesson.closed", true))}
      </div>
      ${lesson.text.map((paragraph) => html`<p>${prose(paragraph)}</p>`)}
      <p class="task"><strong>Your turn.</strong> ${prose(exercise.prompt)}</p>
      ${exercise.kind === "set" ? this.#answerBox(lesson) : ""}
      ${
        source === sourceOf(lesson)
          ? ""
          : html`<p class="note warn">Your answer is checked against the lesson's own program.
              <button @click=${() => store.update({ source: sourceOf(lesson) })}>Put it back</button></p>`
      }
      <div class="toolbar">
        <button class="primary" @click=${() => this.#check(lesson)}>Check</button>
        <button class="quiet" @click=${moreHelp}>${["Hint", "Show a solution", "Hide the solution"][help]}</button>
      </div>
      ${help > 0 && exercise.hint ? html`<p class="muted">${prose(exercise.hint)}</p>` : ""}
      ${help > 1 ? html`<pre class="note">${exercise.solution}</pre>` : ""}
      <div role="status">${this.#feedback(lesson, place < 0 ? undefined : all[place + 1])}</div>
    </section>`;
  }
}

define("pp-lesson", LessonView);
