/** Each set and map of the model, as inequalities, as a constraint matrix, or in isl notation. */

import { css, html, nothing, type PropertyDeclarations } from "lit";
import type { DescribeResult, Polyhedron } from "../../../wasm_bindings/src/index.ts";
import type { Picture } from "../core/results.ts";
import { define, View } from "../core/view.ts";
import { prose, valuesText } from "../ui/prose.ts";
import { Query, required } from "../ui/query.ts";
import { capitalised, segmented } from "../ui/segmented.ts";
import { linked } from "./linked.ts";
import { typeset } from "./notation.ts";
import {
  type Counted,
  countsOf,
  explanations,
  type MathObject,
  objectsOf,
  type Topic,
  topics,
} from "./structure/objects.ts";

type Description = DescribeResult["objects"][number];

const forms: [string, string][] = [
  ["inequalities", "Inequalities"],
  ["matrix", "Matrix"],
  ["isl", "isl"],
];
const countForms: [string, string][] = [
  ["inequalities", "Formula"],
  ["isl", "isl"],
];
const batch = 48;

function inequalities({ inequalities }: Polyhedron) {
  if (inequalities.length === 0) return html`<p class="muted">no constraint</p>`;
  return html`<ul class="system">${inequalities.map((row) => html`<li>${typeset(row)}</li>`)}</ul>`;
}

function matrix({ columns, rows }: Polyhedron) {
  if (rows.length === 0) return html`<p class="muted">no constraint</p>`;
  // Equalities come first, in the order of the columns that they define, so that a schedule reads as a staircase.
  const rank = ({ equality, coefficients }: Polyhedron["rows"][number]) =>
    equality ? coefficients.slice(0, -1).findLastIndex((value) => value !== 0) : columns.length;
  const cell = (value: number) => html`<td class=${value === 0 ? "muted" : ""}>${typeset(`${value}`)}</td>`;
  return html`<div class="scroll" tabindex="0" role="group" aria-label="Constraint matrix"><table class="matrix">
    <thead><tr>${[...columns, "1"].map((column) => html`<th scope="col">${column}</th>`)}<td></td></tr></thead>
    <tbody>${rows.toSorted((a, b) => rank(a) - rank(b)).map(({ coefficients, equality }) => html`<tr>${coefficients.map(cell)}<td>${equality ? "=" : "≥"} 0</td></tr>`)}</tbody>
  </table></div>`;
}

class MathematicsView extends View {
  static override properties: PropertyDeclarations = { limit: { state: true } };

  static override styles = [
    View.styles,
    css`
      .toolbar { justify-content: space-between; }
      .segmented { flex-wrap: wrap; }
      .segmented button { padding-inline: 8px; }
      .about { margin: var(--space-2) 0; color: var(--muted); font-size: var(--text-s); }
      .cards { display: flex; flex-wrap: wrap; gap: var(--space-2); }
      .card { flex: 1 1 auto; min-width: min(220px, 100%); max-width: 100%; padding: var(--space-2) var(--space-3); border: 1px solid var(--line); border-radius: var(--radius-l); overflow-wrap: anywhere; }
      .card h3 span { margin-left: 4px; color: var(--muted); font: var(--text-xs) var(--font); }
      .tuple { margin: 2px 0 4px; }
      .parts { display: flex; flex-wrap: wrap; align-items: center; gap: var(--space-2) var(--space-3); }
      .system { margin: 0; padding: 0 0 0 var(--space-2); border-left: 1.5px solid var(--line-strong); border-radius: 5px; list-style: none; font: var(--text-s) / 1.5 var(--mono); font-variant-ligatures: none; }
      pre { max-width: 70ch; margin: 4px 0 0; white-space: pre-wrap; user-select: all; -webkit-user-select: all; }
      .scroll { max-width: 100%; overflow-x: auto; }
      .matrix { width: auto; font: var(--text-xs) var(--mono); }
      .matrix :is(td, th) { min-width: 26px; padding: 2px 6px; border: 0; text-align: right; white-space: nowrap; }
      .matrix tbody td:first-child { border-left: 1.5px solid var(--line-strong); }
      .matrix tbody td:nth-last-child(2) { border-right: 1.5px solid var(--line-strong); }
      summary { padding-block: 3px; color: var(--muted); font-size: var(--text-xs); cursor: pointer; }
      .small { font-size: var(--text-xs); }
      .more { margin-top: var(--space-2); }
    `,
  ];

  declare limit: number | undefined;
  readonly #descriptions = new Query<Description[]>(this);
  readonly #counts = new Query<Counted[]>(this);

  #isLit({ target }: Pick<MathObject, "target">): boolean {
    if (target?.kind === "statement") return this.highlight.statements.has(target.name);
    return target?.kind === "dependence" && this.highlight.dependences.has(target.index);
  }

  #body({ text }: MathObject, form: string, description: Description | undefined) {
    if (form === "isl") return html`<pre>${text}</pre>`;
    if (!description) return html`<p class="muted">…</p>`;
    if (description.every(({ parts }) => parts.length === 0)) return html`<p class="muted">empty</p>`;
    const part = (polyhedron: Polyhedron, k: number) =>
      html`${k > 0 ? html`<span class="muted">or</span>` : nothing}${form === "matrix" ? matrix(polyhedron) : inequalities(polyhedron)}`;
    return description.map(
      ({ tuple, parts }) =>
        html`<p class="tuple mono">${typeset(tuple)}</p><div class="parts">${parts.map(part)}</div>`,
    );
  }

  #card(object: Counted | MathObject, content: unknown) {
    return html`<section class="card ${this.#isLit(object) ? "lit" : ""}" ${object.target ? linked(this.session, object.target) : nothing}>
      <h3 class="mono">${object.title} <span>${object.remark}</span></h3>
      ${content}
    </section>`;
  }

  #countCards({ input, region, plot }: Picture, form: string) {
    const parameters = Object.fromEntries(
      Object.entries(plot?.parameters ?? {}).filter(([name]) => region.parameters.includes(name)),
    );
    const request = { ...input, steps: "", code: false, counts: true, parameters };
    const { value, problem } = this.#counts.answer(JSON.stringify(request), async (signal) => {
      const result = await this.session.ask("analyze", request, signal);
      return countsOf(required(result, result.regions[(input.region ?? 1) - 1]));
    });
    const content = ({ count }: Counted) => {
      if (!count) return html`<p class="muted">It has no bound, or takes too much work to count.</p>`;
      const cases = count.cases.map(
        ({ value, where }) =>
          html`<p class="tuple mono">${typeset(value)} ${where && html`<span class="muted">if ${typeset(where)}</span>`}</p>`,
      );
      const at = valuesText(parameters);
      return html`${form === "isl" ? html`<pre>${count.formula}</pre>` : cases}
        ${count.value && html`<p class="muted small">${BigInt(count.value).toLocaleString("en")}${at && ` at ${at}`}</p>`}`;
    };
    return html`<p class="about">${explanations.counts}</p>
      ${value ? html`<div class="cards">${value.map((each) => this.#card(each, content(each)))}</div>` : html`<p class="empty">${prose(problem ?? "Working…")}</p>`}`;
  }

  #objectCards(picture: Picture, topic: Exclude<Topic, "counts">, form: string) {
    const { session } = this;
    const all = objectsOf(picture, topic);
    const shown = all.slice(0, this.limit ?? batch);
    const objects = shown.map(({ text = "{ }" }) => text);
    const { value, problem } = this.#descriptions.answer(objects.join("\n"), async (signal) => {
      const result = await session.ask("describe", { objects }, signal);
      return required(result, result.status === 0 ? result.objects : undefined);
    });
    const content = (object: MathObject, k: number) => {
      const formulas =
        object.formulas ?? (topic === "accesses" ? value?.[k].flatMap(({ formula }) => formula ?? []) : []);
      const lines = (formulas ?? []).map((formula) => html`<p class="tuple mono">${typeset(formula)}</p>`);
      if (object.text === undefined)
        return html`${lines}<p class="muted small">With a run-time tile size it is not affine, so it has no constraints.</p>`;
      const body = this.#body(object, problem ? "isl" : form, value?.[k]);
      return form === "inequalities" && lines.length > 0
        ? html`${lines}<details><summary>Constraints</summary>${body}</details>`
        : body;
    };
    return html`<p class="about">${problem ? prose(problem) : explanations[topic]}</p>
      ${shown.length > 0 ? html`<div class="cards">${shown.map((object, k) => this.#card(object, content(object, k)))}</div>` : html`<p class="empty">There are none.</p>`}
      ${shown.length < all.length ? html`<button class="more" @click=${() => (this.limit = shown.length + batch)}>Show more (${all.length - shown.length} left)</button>` : nothing}`;
  }

  protected override render() {
    const { picture, session } = this;
    if (!picture) return nothing;
    const { view } = this.state;
    const topic = topics.find((known) => known === view["math.topic"]) ?? "domains";
    const offered = topic === "counts" ? countForms : forms;
    const [form] = offered.find(([known]) => known === view["math.form"]) ?? offered[0];
    return html`<div class="toolbar">
        ${segmented(
          "Topic",
          topics.map((each): [string, string] => [each, capitalised(each)]),
          topic,
          (choice) => session.store.setView("math.topic", choice),
        )}
        ${segmented("Notation", offered, form, (choice) => session.store.setView("math.form", choice))}
      </div>
      ${topic === "counts" ? this.#countCards(picture, form) : this.#objectCards(picture, topic, form)}`;
  }
}

define("pp-mathematics", MathematicsView);
