/** All that a user has made, as one immutable value. Undo, autosave, links and the widget come from it. */

import type { Input, InputForm } from "../../../wasm_bindings/src/index.ts";
import type { Lesson } from "./lesson.ts";

export type ViewOption = string | number | boolean;

/** How the program is read. Each has the meaning of the command line's flag of that name. */
export interface Options {
  readonly function: string;
  readonly region: number;
  readonly defines: readonly string[];
  readonly assume: readonly string[];
  readonly pure: readonly string[];
  readonly assumeNoAlias: boolean;
  /** Headers, by name. */
  readonly files: Readonly<Record<string, string>>;
}

/** Finds a region again after the program has changed. See anchor.ts. */
export interface Anchor {
  /** The function of each of the program's regions when this one was last found, and its place among them. */
  readonly functions: readonly string[];
  readonly index: number;
  /** Where its text is in the source. */
  readonly from: number;
  readonly to: number;
}

/** The script of a region that is not on show. */
export interface Parked {
  readonly anchor: Anchor;
  readonly steps: string;
}

export interface State {
  readonly version: 1;
  /** A title or a file name. */
  readonly name: string;
  readonly source: string;
  /** `auto` goes by the content. */
  readonly form: InputForm | "auto";
  readonly steps: string;
  /** The region that the steps were written for. Without it, that is the one that `options.region` numbers. */
  readonly anchor?: Anchor;
  readonly parked?: readonly Parked[];
  /** The values that the user chose. The engine picks the rest. */
  readonly parameters: Readonly<Record<string, number>>;
  readonly options: Options;
  /** Each view's settings, under keys such as `plot.colour`. A key that is absent has its default. */
  readonly view: Readonly<Record<string, ViewOption>>;
  /** The lesson under way, whole, so that a link carries a teacher's own; and the answer typed so far. */
  readonly lesson?: Lesson;
  readonly answer?: string;
}

/** Where a parameter's slider ends, unless a larger value is typed. */
export const sliderMaximum = 24;

export const emptyState: State = {
  version: 1,
  name: "",
  source: "",
  form: "auto",
  steps: "",
  parameters: {},
  options: { function: "", region: 1, defines: [], assume: [], pure: [], assumeNoAlias: false, files: {} },
  view: {},
};

/** What the engine needs of a state. */
export function inputOf({ source, form, steps, options }: State): Input {
  return {
    source,
    steps,
    region: options.region,
    ...(form !== "auto" && { from: form }),
    ...(options.function !== "" && { function: options.function }),
    ...(options.defines.length > 0 && { defines: [...options.defines] }),
    ...(options.assume.length > 0 && { assume: [...options.assume] }),
    ...(options.pure.length > 0 && { pure: [...options.pure] }),
    ...(options.assumeNoAlias && { assumeNoAlias: true }),
    ...(Object.keys(options.files).length > 0 && {
      files: options.files,
      includeDirs: ["."],
      headersByName: true,
    }),
  };
}

/** A view's setting. A link may hold anything, so a value of another type gives the default. */
export function viewOption(state: State, key: string, fallback: string): string;
export function viewOption(state: State, key: string, fallback: number): number;
export function viewOption(state: State, key: string, fallback: boolean): boolean;
export function viewOption(state: State, key: string, fallback: ViewOption): ViewOption {
  const value = state.view[key];
  return value !== undefined && typeof value === typeof fallback ? value : fallback;
}
