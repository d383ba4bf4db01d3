/** The lesson under way: its text, its exercise, and the grade of the last attempt. */

import { css, html } from "lit";
import type { GradeResult, Location } from "../../../wasm_bindings/src/index.ts";
import { messageOf } from "../core/diagnostics.ts";
import { exerciseOf, type Lesson, sourceOf } from "../core/lesson.ts";
import { viewOption } from "../core/state.ts";
import { define, View } from "../core/view.ts";
import { icon, iconButton } from "../ui/icons.ts";
import { parts } from "../ui/parts.ts";
import { prose } from "../ui/prose.ts";
import { Query, required } from "../ui/query.ts";
import { builtIn, lessons } from "./catalogue.ts";
import { markSolved } from "./progress.ts";

type Grade = Pick<GradeResult, "passed" | "feedback" | "source">;

/** A mistake is shown with this many characters on each side. */
const excerptReach = 32;

function excerpt(text: string, { offset, endOffset }: Location) {
  const [from, to] = [Math.max(0, offset - excerptReach), endOffset + excerptReach];
  return html`<pre>${from > 0 ? "…" : ""}${text.slice(from, offset)}<mark>${text.slice(offset, endOffset)}</mark>${text.slice(endOffset, to)}${to < text.length ? "…" : ""}</pre>`;
}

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
      mark { background: none; color: var(--bad); font-weight: 600; text-decoration: underline wavy; text-underline-offset: 3px; }
    `,
  ];

  #lesson: Lesson | undefined;
  /** The site's own lesson, if it is one of those. */
  #builtIn: Lesson | undefined;
  readonly #faults = new Query<string[]>(this);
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
    this.#builtIn = this.#lesson && builtIn(this.#lesson);
    this.#graded = undefined;
    this.#help = 0;
  }

  /** The tests check the site's own lessons. A teacher's is checked when it opens. */
  #faultsOf(lesson: Lesson): string[] {
    if (this.#builtIn) return [];
    const ask = async (signal: AbortSignal) => {
      const result = await this.session.ask("checkExercise", exerciseOf(lesson), signal);
      return result.faults ?? result.diagnostics.map(({ message }) => message);
    };
    return this.#faults.answer(lesson, ask).value ?? [];
  }

  async #check(lesson: Lesson): Promise<void> {
    const [attempt, own] = [this.#attempt, this.#builtIn];
    const grade: Grade = await this.session
      .ask("grade", { ...exerciseOf(own ?? lesson), attempt })
      .then((result) => ({ ...result, passed: required(result, result.passed) }))
      .catch((error) => ({ passed: false, feedback: [messageOf(error)] }));
    if (grade.passed && own) markSolved(own);
    if (lesson === this.#lesson) this.#graded = { attempt, grade };
    if (grade.source && attempt === this.#attempt) {
      this.renderRoot
        .querySelector("textarea")
        ?.setSelectionRange(grade.source.offset, grade.source.endOffset);
    }
    this.requestUpdate();
  }

  #answerBox(lesson: Lesson) {
    const onInput = (event: Event) =>
      this.session.store.update({ answer: (event.target as HTMLTextAreaElement).value }, "answering");
    const onKey = (event: KeyboardEvent) => {
      if (event.key !== "Enter" || event.shiftKey) return;
      event.preventDefault();
      if (this.#faultsOf(lesson).length === 0) void this.#check(lesson);
    };
    return html`<textarea rows="2" aria-label="Your answer" spellcheck="false" autocapitalize="off"
      .value=${this.#attempt} @input=${onInput} @keydown=${onKey}></textarea>`;
  }

  #feedback({ exercise }: Lesson, next: [string, Lesson] | undefined) {
    if (this.#graded?.attempt !== this.#attempt) return "";
    const { passed, feedback = [], source } = this.#graded.grade;
    if (!passed) {
      return html`<div class="note warn"><p><strong>Not yet.</strong> ${prose(feedback.join(" "))}</p>
        ${source && exercise.kind === "set" ? excerpt(this.#attempt, source) : ""}</div>`;
    }
    return html`<div class="note good">
      <p>${icon("check")} <strong>Right.</strong> ${prose(exercise.moral)}</p>
      ${next && this.session.openBeside && html`<p><a href="#lesson=${next[0]}">Next: ${next[1].title}</a></p>`}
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
    const place = all.findIndex(([, each]) => each === this.#builtIn);
    const faults = this.#faultsOf(lesson);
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
      ${faults.length > 0 ? html`<p class="note bad" role="alert"><strong>This lesson cannot grade answers.</strong> ${prose(faults.join(" "))}</p>` : ""}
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
        <button class="primary" ?disabled=${faults.length > 0} @click=${() => this.#check(lesson)}>Check</button>
        <button class="quiet" @click=${moreHelp}>${["Hint", "Show a solution", "Hide the solution"][help]}</button>
      </div>
      ${help > 0 && exercise.hint ? html`<p class="muted">${prose(exercise.hint)}</p>` : ""}
      ${help > 1 ? html`<pre class="note">${exercise.solution}</pre>` : ""}
      <div role="status">${this.#feedback(lesson, place < 0 ? undefined : all[place + 1])}</div>
    </section>`;
  }
}

define("pp-lesson", LessonView);
