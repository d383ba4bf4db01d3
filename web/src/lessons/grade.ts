/**
 * Grades an attempt by what it means, through the engine, and answers a wrong one with a counterexample.
 * It always uses the lesson's own program, whatever the editor now holds.
 */

import type { Layout, Loop, Plot, Region, Result } from "../../../wasm_bindings/src/index.ts";
import { type Goal, type Lesson, sourceOf } from "../core/lesson.ts";
import type { Ask } from "../core/results.ts";
import { appendStep } from "../core/script.ts";

export interface Grade {
  readonly passed: boolean;
  /** Sentences, with `code` in backticks. */
  readonly feedback: string[];
}

/** An order is compared with the solution's for the lesson's parameter values, and for these plus each of these. */
const growths = [0, 3, 7];

function when(parameters: Record<string, number>): string {
  const values = Object.entries(parameters).map(([name, value]) => `${name} = ${value}`);
  return values.length > 0 ? `When ${values.join(" and ")}, ` : "";
}

function errorsOf({ diagnostics }: Result): string[] {
  return diagnostics
    .filter(({ severity }) => severity === "error")
    .flatMap(({ message, notes }) => [message, ...notes.filter((note) => !note.startsWith("Try "))]);
}

async function gradeSet({ exercise }: Lesson, attempt: string, ask: Ask): Promise<string[]> {
  const context = exercise.context || undefined;
  const result = await ask("compare", { attempt, expected: exercise.solution, context });
  if (result.equal) return [];
  if (!result.counterexample) return ["That cannot be compared with the answer.", ...errorsOf(result)];
  const { parameters, point, onlyIn } = result.counterexample;
  const fault = onlyIn === "attempt" ? "is in your answer, but should not be" : "is missing from your answer";
  return [`${when(parameters)}\`${point}\` ${fault}.`];
}

class ScriptGrader {
  readonly #lesson: Lesson;
  readonly #steps: string;
  readonly #ask: Ask;

  constructor(lesson: Lesson, steps: string, ask: Ask) {
    this.#lesson = lesson;
    this.#steps = steps;
    this.#ask = ask;
  }

  async grade(): Promise<string[]> {
    const analysis = await this.#analyze(this.#steps);
    const region = analysis.regions[0];
    if (analysis.status !== 0 || !region) return ["The steps are refused.", ...errorsOf(analysis)];
    for (const goal of this.#lesson.exercise.goals) {
      const faults = await this.#faults(goal, region);
      if (faults.length > 0) return faults;
    }
    return [];
  }

  #analyze(steps: string) {
    return this.#ask("analyze", { source: sourceOf(this.#lesson), steps, code: false });
  }

  async #plot(steps: string, growth = 0): Promise<Plot> {
    const parameters = Object.entries(this.#lesson.parameters).map(([name, value]) => [name, value + growth]);
    const request = { source: sourceOf(this.#lesson), steps, parameters: Object.fromEntries(parameters) };
    const result = await this.#ask("plot", request);
    if (!result.plot) throw new Error(errorsOf(result).join(" "));
    return result.plot;
  }

  async #faults(goal: Goal, region: Region): Promise<string[]> {
    if (goal.goal === "order") return this.#order(region);
    const plot = await this.#plot(this.#steps);
    const loopAround = (point: number, depth: number) =>
      region.loops.find(({ id }) => id === nestOf(plot.after, point)[depth - 1]);
    const name = (point: number) => instanceName(region, plot, point);
    const points = plot.statement.map((_, point) => point);

    const shallow = points.find((point) => !loopAround(point, goal.depth));
    if (shallow !== undefined) return [`${name(shallow)} has no loop at depth ${goal.depth}.`];
    if (goal.goal === "fused") {
      const apart = points.find((point) => loopAround(point, goal.depth) !== loopAround(0, goal.depth));
      return apart === undefined ? [] : [`${name(0)} and ${name(apart)} still run in separate loops.`];
    }
    if (goal.goal === "parallel") {
      const serial = region.loops.find((loop) => loop.depth === goal.depth - 1 && !loop.parallel);
      return serial ? this.#carried(serial) : [];
    }
    for (let depth = 1; depth <= goal.depth; depth++) {
      const untiled = points.find((point) => (loopAround(point, depth)?.tile?.size ?? 1) === 1);
      if (untiled === undefined) continue;
      const loop = loopAround(untiled, depth)?.reference;
      return [
        `At depth ${depth}, ${name(untiled)} is in \`${loop}\`, which takes one iteration at a time, not a tile.`,
      ];
    }
    return [];
  }

  /** The engine's refusal to mark the loop parallel holds the pair that it carries. */
  async #carried({ reference }: Loop): Promise<string[]> {
    const refusal = await this.#analyze(appendStep(this.#steps, `parallel ${reference}`));
    const witness = refusal.diagnostics.find((diagnostic) => diagnostic.witness)?.witness;
    if (!witness) return [`\`${reference}\` is not parallel.`, ...errorsOf(refusal)];
    const { parameters, source, sink, element } = witness;
    return [
      `\`${reference}\` is not parallel.`,
      `${when(parameters)}\`${sink.text}\` must wait for \`${source.text}\`, because both use \`${element.text}\`, ` +
        `and they are in different iterations of \`${reference}\`.`,
    ];
  }

  async #order(region: Region): Promise<string[]> {
    for (const growth of growths) {
      const wanted = (await this.#plot(this.#lesson.exercise.solution, growth)).after.time;
      const plot = await this.#plot(this.#steps, growth);
      const inOrder = wanted.map((_, point) => point).sort((a, b) => (wanted[a] ?? 0) - (wanted[b] ?? 0));
      const time = (place: number) => plot.after.time[inOrder[place] ?? -1] ?? Infinity;
      const place = inOrder.findIndex((_, k) => time(k + 1) < time(k));
      if (place < 0) continue;
      const [first, second] = inOrder
        .slice(place, place + 2)
        .map((point) => instanceName(region, plot, point));
      return [`${when(plot.parameters)}${first} should run just before ${second}, but it runs after it.`];
    }
    return [];
  }
}

function nestOf(layout: Layout, point: number): number[] {
  return layout.nests[layout.nest[point] ?? -1] ?? [];
}

function instanceName(region: Region, plot: Plot, point: number): string {
  return `\`${region.statements[plot.statement[point] ?? -1]?.name}(${plot.iterators[point]?.join(",")})\``;
}

export async function grade(lesson: Lesson, attempt: string, ask: Ask): Promise<Grade> {
  const isSet = lesson.exercise.kind === "set";
  const feedback = await (isSet
    ? gradeSet(lesson, attempt, ask)
    : new ScriptGrader(lesson, attempt, ask).grade());
  return { passed: feedback.length === 0, feedback };
}
