/**
 * Ties a script to the region that it was written for. The engine numbers the regions that it can model, so
 * an edit, or a mistake in another function, gives a number to other code. An anchor follows the region's
 * text through edits, and finds it again in the next analysis, or says that it is gone.
 */

import type { AnalyzeResult, Diagnostic, Region, RegionSteps } from "../../../wasm_bindings/src/index.ts";
import type { Anchor, Parked, State } from "./state.ts";
import { type Span, spanAfter } from "./text-edit.ts";

/** A program's text, and what the engine found in it. */
export interface Survey {
  readonly source: string;
  readonly analysis: Pick<AnalyzeResult, "regions" | "diagnostics" | "parsedSteps">;
}

export const hasScript = ({ steps }: Pick<State, "steps">) => steps.trim() !== "";

export const functionOf = ({ functions, index }: Anchor) => functions[index] ?? "";

/** Undefined for what is not in the program's own text. */
function spanOf({ source }: Region | Diagnostic): Span | undefined {
  return source && source.file === undefined ? { from: source.offset, to: source.endOffset } : undefined;
}

const overlap = (a: Span, b: Span | undefined) => !!b && Math.max(a.from, b.from) < Math.min(a.to, b.to);

/** An anchor in the surveyed region at `index`, for the text `now`, which may have been edited since. */
export function anchorAt({ source, analysis: { regions } }: Survey, index: number, now: string) {
  if (!regions[index]) return undefined;
  const span = spanAfter(spanOf(regions[index]) ?? { from: 0, to: 0 }, source, now);
  return { functions: regions.map((region) => region.function), index, ...span } satisfies Anchor;
}

/** `before` with a change, and with its anchors moved as the source was. A blank script has no anchor. */
export function changed(before: State, change: Partial<State>): State {
  const { anchor, parked = [], ...state } = { ...before, ...change };
  const edited = state.source !== before.source;
  const moved = (old: Anchor) => ({ ...old, ...spanAfter(old, before.source, state.source) });
  return {
    ...state,
    ...(anchor && hasScript(state) && { anchor: edited ? moved(anchor) : anchor }),
    ...(parked.length > 0 && {
      parked: edited ? parked.map((each) => ({ ...each, anchor: moved(each.anchor) })) : parked,
    }),
  };
}

/** The region that has taken the anchored one's place, if only one can have. */
function successor(anchor: Anchor, regions: Region[]): Region | undefined {
  const name = functionOf(anchor);
  const inPlace = regions.filter((region) => overlap(anchor, spanOf(region)));
  const named = regions.filter((region) => region.function === name);
  if (named.length === 0) {
    // The function was renamed, or a program of one region was replaced by another.
    const replaced = anchor.from === anchor.to && anchor.functions.length === 1;
    const [only, ...more] = replaced ? regions : inPlace;
    return only && more.length === 0 && !anchor.functions.includes(only.function) ? only : undefined;
  }
  const both = named.filter((region) => inPlace.includes(region));
  if (both.length === 1) return both[0];
  const countIn = (functions: readonly string[]) => functions.filter((each) => each === name).length;
  if (named.length !== countIn(anchor.functions)) return undefined;
  const inOrder = named[countIn(anchor.functions.slice(0, anchor.index))];
  return inOrder && (named.length === 1 || both.includes(inOrder) || !spanOf(inOrder)) ? inOrder : undefined;
}

/** What the engine says of the anchored text that lies outside `region`. */
function obstacle(anchor: Anchor, region: Region | undefined, { source, analysis }: Survey) {
  const { from, to } = (region && spanOf(region)) ?? { from: anchor.to, to: anchor.to };
  const before = source.slice(anchor.from, Math.min(from, anchor.to));
  if ((before + source.slice(Math.max(to, anchor.from), anchor.to)).trim() === "") return undefined;
  // What is missing at the end is reported at the word that follows.
  const end = source.length - source.slice(anchor.to).trimStart().length;
  return analysis.diagnostics.find((diagnostic) => {
    const span = spanOf(diagnostic);
    return span && anchor.from <= span.to && span.from <= end && (span.from < from || span.to >= to);
  });
}

/** Where the anchored region is now. It is not found if a part of it can no longer be modelled. */
export function locate(anchor: Anchor, survey: Survey): { index?: number; cause?: Diagnostic } {
  const { regions } = survey.analysis;
  const region = successor(anchor, regions);
  const cause = obstacle(anchor, region, survey);
  return region && !cause ? { index: regions.indexOf(region) } : { cause };
}

/** An analysis without steps, made into the refusal of steps whose region was not found. */
export function refusal(anchor: Anchor, source: string, analysis: AnalyzeResult): AnalyzeResult {
  const { cause } = locate(anchor, { source, analysis });
  const name = functionOf(anchor);
  const loops = name === "" ? "loops" : `loops in \`${name}\``;
  const error: Diagnostic = {
    severity: "error",
    code: "region-lost",
    message: `These steps were written for ${loops} that ${cause ? "can no longer be modelled" : "are no longer a region"}.`,
    notes: cause ? [`Line ${cause.source?.line}: ${cause.message}`] : [],
  };
  const others = analysis.diagnostics.map((each) =>
    each === cause ? { ...each, severity: error.severity, notes: [] } : each,
  );
  return { ...analysis, status: 2, diagnostics: [error, ...others] };
}

/** The parked scripts by their regions' numbers. Throws a sentence for the user if one has no region of its own. */
export function parkedSteps(parked: readonly Parked[], survey: Survey, shown: number): RegionSteps[] {
  const taken = new Set([shown]);
  return parked.map(({ anchor, steps }) => {
    const region = (locate(anchor, survey).index ?? shown - 1) + 1;
    if (taken.has(region)) {
      const owner = functionOf(anchor) === "" ? "earlier loops" : `\`${functionOf(anchor)}\``;
      throw new Error(
        `The steps of ${owner} no longer have a region. Move or delete them under “Steps of other regions”.`,
      );
    }
    taken.add(region);
    return { region, steps };
  });
}

/**
 * Goes to the region at `index`. The script on show is parked with its own region, and the new region gets
 * the one that was parked with it. Failing that it keeps the `auto` steps, which apply to every region.
 */
export function regionChosen(state: State, survey: Survey, index: number): Partial<State> {
  const { steps, options, parked = [] } = state;
  const own = parked.find(
    ({ anchor }) =>
      locate({ ...anchor, ...spanAfter(anchor, state.source, survey.source) }, survey).index === index,
  );
  const written = survey.analysis.parsedSteps ?? [];
  const shared = written
    .filter(({ chooses }) => chooses)
    .map(({ source }) => steps.slice(source.offset, source.endOffset));
  const anchor = state.anchor ?? anchorAt(survey, options.region - 1, state.source);
  const chosen = { options: { ...options, region: index + 1 }, anchor: undefined };
  // Such a script belongs to no one region, so it stays on show.
  if (!own && (!anchor || shared.join("\n") === steps.trim())) return chosen;
  const left = hasScript(state)
    ? [{ anchor: anchor ?? { functions: [], index: 0, from: 0, to: 0 }, steps }]
    : [];
  return {
    ...chosen,
    steps: own?.steps ?? shared.join("\n"),
    parked: [...parked.filter((each) => each !== own), ...left],
  };
}
