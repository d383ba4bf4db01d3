/** The engine's requests and results. Sets and maps are strings in isl notation. */

export type InputForm = "c" | "json" | "isl" | "llvm" | "cpp" | "mlir" | "jscop";

/** A step in its JSON form: `tile i j size=4,8` is `{ verb: "tile", loops: ["i", "j"], size: [4, 8] }`. */
export interface Step {
  verb: string;
  loops?: string[];
  [key: string]: string | number | (string | number)[] | number[][] | undefined;
}

export interface RegionSteps {
  region: number;
  steps: string | Step[];
}

/** A program, and what to do to it. */
export interface Input {
  source: string;
  /** The file's name, for messages, for `#include "…"` and to tell the form. */
  name?: string;
  /** By default the form goes by the name's extension, then by content. */
  from?: InputForm;
  steps?: string | Step[];
  /**
   * The region that views show, and that `steps` apply to in place of any other script, counted from 1. By
   * default it is the first that has the loops which they name. Their `auto` serves each region with no script.
   */
  region?: number;
  /** A script for each of these regions, in place of any `#pragma polyplay`. An empty one keeps `auto` away. */
  regionSteps?: RegionSteps[];
  function?: string;
  /** `NAME` or `NAME=VALUE`. */
  defines?: string[];
  includeDirs?: string[];
  /** Headers, by path. */
  files?: Record<string, string>;
  /** A header that is in no folder is looked for in `files` by its file name alone. */
  headersByName?: boolean;
  /** `source`, `files` and the `code` of `codegen` hold one byte in each character, in any ASCII-based encoding. */
  bytes?: boolean;
  /** Conditions on the parameters, in C syntax, that you vouch for. */
  assume?: string[];
  /** Functions whose value depends on their arguments alone. */
  pure?: string[];
  assumeNoAlias?: boolean;
  /** What `auto` and vector widths are chosen for; `avx2` by default. The output is right on every machine. */
  target?: "sse2" | "avx2" | "avx512" | "neon" | "wasm";
  /** The time that the engine may work, in whole seconds. By default 8, or 45 if there are several regions. */
  workSeconds?: number;
  /** For LLVM IR: the JSON Program that the LLVM module made of `source`. The API fills it in. */
  lowered?: string;
}

/** Lines and columns count from 1, columns in code points. Offsets index the JavaScript string. */
export interface Location {
  /** A header, `"steps"` for the script, or `"steps[2]"` for region 2's `regionSteps`. Absent for the input. */
  file?: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
  offset: number;
  endOffset: number;
}

/** A statement instance or an array element. */
export interface NamedPoint {
  name: string;
  coordinates: number[];
  /** `S(2,0)` or `A[1][1]`. */
  text: string;
}

/** The smallest pair of iterations that would swap. */
export interface Witness {
  parameters: Record<string, number>;
  source: NamedPoint;
  sink: NamedPoint;
  element: NamedPoint;
}

export type DependenceKind = "flow" | "anti" | "output";

export interface Dependence {
  kind: DependenceKind;
  array: string;
  /** Statement names. */
  source: string;
  sink: string;
  relation: string;
  /** Along each loop around both ends in the original order; null where it varies. */
  distance: (number | null)[];
  /** `<`, `<=`, `=`, `>=`, `>` or `*` for the same loops. */
  direction: string[];
  /** The same two in the new order, when there are steps. */
  distanceAfter?: (number | null)[];
  directionAfter?: string[];
  /** Whether the steps break any of its pairs. */
  violated?: boolean;
  /** Each of its distance vectors, in order, where these are a few constants. */
  distances?: number[][];
  /** Where there are several `distances`: the pairs at each. */
  parts?: DependencePart[];
}

export interface DependencePart
  extends Pick<Dependence, "distance" | "direction" | "distanceAfter" | "directionAfter" | "violated"> {
  /** The accesses of the source and of the sink that meet at this distance: `A[i][j]` and `A[i][j - 1]`. */
  accesses: [string, string][];
}

/**
 * What the check says of a script. `rounding` is legal, but `reduce=` lets floating-point results round
 * differently. `unchecked` breaks no known dependence, but some statement's accesses are not given.
 */
export type Verdict = "legal" | "rounding" | "unchecked" | "illegal";

export interface Diagnostic {
  severity: "error" | "warning" | "note";
  code: string;
  /** One sentence. Code is in `backticks`. */
  message: string;
  notes: string[];
  source?: Location;
  /** It only adds to what `nests` says, so a short report leaves it out. */
  detail?: boolean;
  /** For an illegal script: the region (from 1), the step at fault (from 0), and what it breaks. */
  region?: number;
  step?: number;
  violated?: Dependence[];
  witness?: Witness;
  /** Whole scripts that break no dependence, and the verdict on each. The last of `notes` names the first. */
  repairs?: string[];
  repairVerdicts?: Verdict[];
}

export interface Result {
  version: 1;
  /** The command line's exit code: 0 done, 1 bad input, 2 bad step, 3 illegal steps, 4 a limit or a fault. */
  status: 0 | 1 | 2 | 3 | 4;
  form?: InputForm;
  diagnostics: Diagnostic[];
  /** Paths that an `#include` tried and `files` lacks. Add those that exist and ask again. */
  wantedFiles?: string[];
  /** From `read`: into how many parts `codegen` can cut the same request. */
  parts?: number;
}

export interface Access {
  kind: "read" | "write" | "mayWrite";
  array: string;
  relation: string;
  source?: Location;
}

/** A number as a piecewise quasi-polynomial in the parameters. It is exact wherever the model holds. */
export interface Count {
  /** In isl notation: `[n] -> { 1/2 * n^2 + 1/2 * n : n > 0 }`. */
  formula: string;
  /** The same as a person writes it: `(n² + n)/2`. Outside all cases it is 0. */
  cases: { value: string; where?: string }[];
  /** In decimal digits. Present if the request's `parameters` have all that it depends on. */
  value?: string;
}

export interface Statement {
  name: string;
  iterators: string[];
  text: string;
  boxed: boolean;
  domain: string;
  reads: string[];
  writes: string[];
  mayWrites: string[];
  accesses: Access[];
  /** Under `counts`: how many instances it has, and the floating-point `+ - * /` that each does. */
  count?: Count;
  operations?: number;
  source?: Location;
}

/** The one thing that keeps a nest from changing, or a loop from running in parallel. */
export interface Reason {
  code: string;
  message: string;
  /** What would remove it, or else what follows from it. */
  advice?: string;
  source?: Location;
}

/** What became of an outermost loop of a region, or of a loop that is in no model. */
export interface Nest {
  function: string;
  source?: Location;
  region?: number;
  /** The names of its statements in that region. */
  statements?: string[];
  /** `generated` is polyplay's own output, which it leaves alone. */
  outcome: "transformed" | "unchanged" | "refused" | "unmodelled" | "generated";
  summary?: string;
  reason?: Reason;
}

export interface Loop {
  /** A source loop keeps its id through all steps. */
  id: number;
  name: string;
  /** How a step names it: `j`, or `S1.j`. */
  reference: string;
  /** 0 for an outermost loop. */
  depth: number;
  /** The id of the loop around it. */
  parent?: number;
  statements: string[];
  /** Instance -> value of the loop's variable. */
  value: string;
  /** The distinct formulas of that value, such as `⌊(i + j)/4⌋`. */
  formulas: string[];
  descending: boolean;
  /** It is known to carry no dependence. */
  parallel: boolean;
  /** Why it is not, under `explain`. */
  reason?: Reason;
  /** It holds a statement whose accesses are not given, so it is not known to be parallel or permutable. */
  unchecked?: boolean;
  /** How many loops, from this one inward, form a permutable band. */
  permutable: number;
  /** For a tile loop: the size (a name if it is given at run time) and the id of the loop that it tiles. */
  tile?: { size: number | string; pointLoop: number };
  /** For a loop over groups of iterations, as `jam` leaves: the id of the unrolled or vector loop over one group. */
  groups?: number;
  /** A later step has turned this tile loop or its point loop, so that it no longer counts that loop's tiles. */
  oblique?: boolean;
  /** What steps asked for: `parallel`, `vectorize`, `unroll`, `atomic`, `separate`, `isolate`, `coalesce`. */
  marks: string[];
  source?: Location;
}

/** A node of a schedule tree: a loop's id with what it holds, or instances of a statement. */
export type TreeNode =
  { loop: number; children: TreeNode[] } | { statement: string; instances: string; brief: string };

/** One statement's part of a schedule. */
export interface Time {
  statement: string;
  /** Absent under a run-time tile size, which isl's notation cannot hold. */
  relation?: string;
  /** `S[i] -> [0, ⌊i/4⌋, 0, i, 0]`, for each of its places in the tree. Empty if a loop's value has pieces. */
  formulas: string[];
}

export interface Order {
  /** Instance -> time, in 2d+1 form. A loop over tiles of a run-time size has the value 0 in it. */
  schedule: string;
  times: Time[];
  /** Outermost first, in the order of the code. */
  loops: Loop[];
  tree: TreeNode[];
}

export interface Assumption {
  /** Exported code tests all but `known` ones, which need no test, and `trusted` ones, which can have none. */
  kind: "known" | "assumed" | "invalid" | "overlap" | "macro" | "trusted";
  /** Parameter values in isl notation; for `overlap`, `macro` and `trusted`, a condition in words or in C. */
  condition: string;
  /** For a set: its constraints alone, or `always` or `never`. */
  brief?: string;
  reason: string;
  source?: Location;
}

export interface CodeLine {
  text: string;
  statement?: string;
  loop?: number;
}

export interface Remark {
  /** Such as `tile` or `cut-at-pivot`; docs/steps.md lists them. */
  rule: string;
  /** `failed` is a fault in polyplay. The rule's steps are then left out. */
  outcome: "applied" | "declined" | "failed";
  message: string;
  /** The loop that it is about. */
  source?: Location;
}

/** One step of a script, after `auto` has been replaced by the steps that it chose. */
export interface TakenStep {
  step: string;
  /** What steps of its kind do. */
  summary: string;
  /** Why `auto` chose it. */
  reason?: string;
}

/** A region's model. `schedule`, `loops` and `tree` are those after the steps, legal or not. */
export interface Region extends Order {
  function: string;
  source?: Location;
  parameters: string[];
  /** Those of the parameters that are values of pointers, and no sizes. */
  addresses?: string[];
  /** Names of run-time tile sizes. */
  tileSizes: string[];
  context: string;
  assumed: string;
  invalid: string;
  assumptions: Assumption[];
  /** Under `counts`, an array with exact accesses has a `footprint`: how many of its elements are touched. */
  arrays: { name: string; type: string; dimensions: number; footprint?: Count }[];
  /** Under `counts`: the floating-point operations of all statements, if each has a fixed number. */
  operations?: Count;
  statements: Statement[];
  /** Value-based. */
  dependences: Dependence[];
  memoryDependences?: Dependence[];
  original: Order;
  /** The steps are not refused. `verdict` says how much that proves. */
  legal: boolean;
  verdict: Verdict;
  /** The statements whose accesses are not given; or all of them, if `isPastLimit`. */
  unchecked: string[];
  /** Its analysis passed a limit, so it stays as it is. */
  isPastLimit?: boolean;
  /** The script, with `auto` replaced by the steps that it chose. */
  script: string;
  /** The steps of `script`. The first few of them are a script too. Absent without steps. */
  story?: TakenStep[];
  /** Where the script came from. Absent if there is none. */
  stepsFrom?: "steps" | "regionSteps" | "pragma";
  /** The `#pragma polyplay` above it, whether or not another script replaces its steps. */
  pragma?: { steps: string; source?: Location };
  /** The words of `script`, with their ranges in it. Absent without `auto`. */
  parsedScript?: ParsedStep[];
  /** What each rule of `auto` did, or why it declined. Absent without `auto`. */
  remarks?: Remark[];
  /** The bare loop nest. Absent when the steps are illegal, or `code` was false. */
  code?: string;
  codeLines?: CodeLine[];
}

export interface AnalyzeRequest extends Input {
  /** False skips code generation, which takes most of the time. */
  code?: boolean;
  emit?: "c" | "openmp";
  memoryBased?: boolean;
  /** Adds counts of instances, operations and elements, with their values at `parameters`. */
  counts?: boolean;
  parameters?: Record<string, number>;
  /** Adds `nests`, and each serial loop's `reason`. */
  explain?: boolean;
}

/** A malformed step leaves its region in the original order. Under `auto`, `regions` may be empty. */
export interface AnalyzeResult extends Result {
  regions: Region[];
  /** The region that the request names, or else the one that `steps` went to, or else the first. */
  region?: number;
  nests?: Nest[];
  /** The script in its JSON form, and where each step is in its text. */
  steps?: { step: Step; source: Location }[];
  /** The same steps word by word, for editing the script in place. */
  parsedSteps?: ParsedStep[];
}

/** The range of a quoted word leaves out its quotes. */
export interface ParsedWord {
  text: string;
  /** For an option that takes a list: the values between the commas. */
  items?: string[];
  source: Location;
}

export interface ParsedStep {
  verb: ParsedWord;
  operands: ParsedWord[];
  /** Each option's value, by its key. Verbs and keys are in lower case. */
  options: Record<string, ParsedWord>;
  /** It cuts loops into groups or marks them, and keeps their values. A skew or a shift belongs before it. */
  finishes: boolean;
  /** It stands for steps that the engine chooses, as `auto` does. */
  chooses: boolean;
  source: Location;
}

export interface OutlineRequest {
  /** It may be half typed. */
  steps: string;
  /** Asks what may follow at the end of `steps`. */
  complete?: boolean;
}

/** A step with the comment that ends its line, or a comment on a line of its own. */
export interface ScriptEntry {
  /** A comment that reads as steps is `off`. */
  kind: "step" | "off" | "comment";
  text: string;
  /** The part of `text` from `#` on. */
  comment: string;
  /** Its text once it is switched off, or back on. */
  toggled: string;
  source: Location;
}

export interface Completion {
  /** The end of the script, which a word would replace. */
  typed: string;
  /** Verbs, the commonest first; keys; or choices. */
  words: { label: string; detail: string }[];
  /** The region's names of this type may follow too, except those in `used`. */
  names?: ArgumentType;
  used: string[];
}

export interface OutlineResult extends Result {
  /** Empty for a script past the limit on steps. */
  entries: ScriptEntry[];
  /** Absent in a comment, and after an unknown verb. */
  completion?: Completion;
}

/** `size` is a positive integer or a name that is read at run time, and `name` is a new loop's. */
export type ArgumentType =
  | "loop"
  | "statement"
  | "scalar"
  | "array"
  | "integer"
  | "size"
  | "expression"
  | "condition"
  | "matrix"
  | "reduction"
  | "name"
  | "choice"
  | "schedule";

export interface StepOption {
  key: string;
  type: ArgumentType;
  meaning: string;
  required: boolean;
  /** Whether it takes several values, between commas. */
  list: boolean;
  choices?: string[];
}

export interface StepDescription {
  verb: string;
  summary: string;
  example: string;
  operands: { type: ArgumentType; fewest: number; most: number };
  options: StepOption[];
}

export interface StepsResult extends Result {
  /** The commonest first. */
  steps: StepDescription[];
}

export interface CodegenRequest extends Input {
  emit?: "c" | "openmp";
  fallback?: "original" | "trap";
  /** Adds `nests`. */
  explain?: boolean;
  /** Makes a bare nest the body of a function, so that the file compiles. */
  asFunction?: boolean;
  /** A file with no loop is no failure, and comes back as it is. */
  copyIfNoLoop?: boolean;
  /** Adds `dumps`: the name of a pass, or `all`. */
  printAfter?: string;
  /**
   * Takes only one of `count` stretches of the file; see `codegenOnWorkers`. `spent` is the time, in
   * milliseconds, that counts against the limit already.
   */
  part?: { index: number; count: number; spent?: number };
}

export interface CodegenResult extends Result {
  code?: string;
  /** Each region as it stands after a pass. The text is for people, and its form may change. */
  dumps?: { region: number; pass: string; text: string }[];
  nests?: Nest[];
  /** For a `part`: how many regions it has, which it numbers from 1, and the time spent with it. */
  part?: { regions: number; spent: number };
  /** Only in the command line's `--json`, when the code is not UTF-8: its exact bytes. */
  codeBase64?: string;
}

export interface PlotRequest extends Input {
  /** Values of parameters and run-time tile sizes. The engine picks small ones for the rest. */
  parameters?: Record<string, number>;
  maxPoints?: number;
  /** Simulates this cache on the plotted points, for `Layout.misses`. */
  cache?: CacheLevel[];
}

/** Where points lie in one order. */
export interface Layout {
  /** The loops around each leaf of the tree, by id, outermost first. */
  nests: number[][];
  /** By point: its index in `nests`, and the values of those loops' variables. */
  nest: number[];
  values: number[][];
  /** By point: its place in the order of execution. */
  time: number[];
  /** By point: its step when all iterations of each parallel loop run at once. */
  front: number[];
  /** By point, when the request has a `cache`: its misses in the first level. */
  misses?: number[];
}

export type BufferPurpose = "expanded" | "contracted" | "packed" | "private";

/** Points are statement instances, numbered in their original order. */
export interface Plot {
  /** The values used, in the order of the region's parameters and then its tile sizes. */
  parameters: Record<string, number>;
  /** False if the model does not hold for them, so that the original code would run. */
  valid: boolean;
  /** By point: its index in the region's statements, and its iterators. */
  statement: number[];
  iterators: number[][];
  before: Layout;
  after: Layout;
  /** Value-based pairs and violated ones, as parallel arrays. `dependence` is -1 for a pair not in the table. */
  arrows: { source: number[]; sink: number[]; dependence: number[]; violated: boolean[] };
  /** The points of an illegal script's witness, or failing that of the first violated pair drawn. */
  witness?: { source: number; sink: number };
  /** The box of the elements touched in each of the region's arrays. */
  arrays: { name: string; lower: number[]; upper: number[] }[];
  /** By point: [array index, 0 to read or 1 to write, subscripts…] for each exact access. */
  touches: number[][][];
  /** Where the steps keep arrays in buffers: the box of each one's cells, and their touches in the same form. */
  buffers?: { array: number; purpose: BufferPurpose; lower: number[]; upper: number[] }[];
  cells?: number[][][];
  /** Instances of each statement; null where there are too many to count. */
  counts: (number | null)[];
  /** What was left out, in words. */
  omitted?: string;
}

export interface PlotResult extends Result {
  plot?: Plot;
}

/** Picks one instance at real sizes, and with it one iteration of each loop around it. */
export interface FocusRequest extends Input {
  /** The engine picks values for the rest at which each loop has a few tiles. */
  parameters?: Record<string, number>;
  /** By default, the statement that runs most often. */
  statement?: string;
  /** Its iterators. The nearest instance is taken, by default one in the middle of the domain. */
  instance?: number[];
}

export interface Focus {
  parameters: Record<string, number>;
  /** False if the model does not hold for them. */
  valid: boolean;
  statement: string;
  instance: number[];
  /** The ids of the loops around it, outermost first. */
  loops: number[];
}

/** A convex polygon: the points where `a * x + b * y + c >= 0` for each `[a, b, c]`. */
export type Polygon = number[][];

export interface BlocksRequest extends FocusRequest {
  /** An index in `levels`; 0 by default. */
  level?: number;
  /** The names of the statement's iterators to draw across and down. */
  axes?: string[];
}

/** The blocks of one level that lie in the focus's block of the level before, on a plane through the focus. */
export interface Blocks extends Focus {
  /**
   * From the largest tiles to single points. A block is one iteration of the `depth` outermost loops. `spans`
   * and `instances` are those of the focus's block, along each of the statement's iterators and in all.
   */
  levels: { kind: "tile" | "registerTile" | "point"; depth: number; spans: number[]; instances?: number }[];
  level: number;
  /** Indexes of the statement's iterators, for x and y. */
  across: number;
  down?: number;
  /** The window that is drawn, along each iterator, and whether it leaves out a part of the enclosing block. */
  lower: number[];
  upper: number[];
  cut: boolean;
  /** In the order in which they run, each with one of its instances. */
  blocks: { instance: number[]; parts: Polygon[]; focus: boolean }[];
}

export interface BlocksResult extends Result {
  blocks?: Blocks;
}

export interface MemoryRequest extends FocusRequest {
  /** The bytes in a cache line; 64 by default. */
  line?: number;
}

/** What is touched of one array, or of a buffer in its place. The figures are absent where it has no bound. */
export interface Footprint {
  array: string;
  buffer?: BufferPurpose;
  /** False where a subscript is not affine, so that the figures are upper bounds. */
  exact: boolean;
  elements?: number;
  bytes?: number;
  /** The bytes of the cache lines that hold them, if each row of an array starts a line. */
  lineBytes?: number;
  /** The box around them. */
  lower?: number[];
  upper?: number[];
  /** Their shadow on the last subscript (x) and the one before it (y), with the holes of strides filled. */
  parts?: Polygon[];
}

export interface Memory extends Focus {
  /** For the whole region, and then for the focus's iteration of each of `loops`. */
  footprints: Footprint[][];
}

export interface MemoryResult extends Result {
  memory?: Memory;
}

/** One conjunction: each row is coefficients for `columns`, then a constant, and is = 0 or >= 0. */
export interface Polyhedron {
  columns: string[];
  rows: { equality: boolean; coefficients: number[] }[];
  /** The same constraints as a person writes them, such as `0 ≤ i < n`, then what each integer division stands for. */
  inequalities: string[];
}

export interface DescribeRequest {
  /** Sets or maps. */
  objects: string[];
}

export interface DescribeResult extends Result {
  /** For each object, the parts of its union. A function in one piece has a formula: `S[i] -> A[i - 1]`. */
  objects: { tuple: string; parts: Polyhedron[]; formula?: string }[][];
}

export interface CompareRequest {
  /** Two sets or two maps. Tuple names are ignored where `attempt` has none. */
  attempt: string;
  expected: string;
  /** Compare only for these parameter values. */
  context?: string;
}

export interface CompareResult extends Result {
  equal?: boolean;
  /** The smallest point that is in only one of them. */
  counterexample?: { parameters: Record<string, number>; point: string; onlyIn: "attempt" | "expected" };
}

/** What a script must achieve, besides being legal. docs/lessons.md defines each. Depth 1 is the outermost loop. */
export type Goal =
  | { goal: "parallel" | "fused"; depth: number }
  | { goal: "tiled"; depth: number; sizes?: readonly number[] }
  | { goal: "vectors"; rows?: number }
  | { goal: "packed" | "contracted"; array: string }
  | { goal: "innermost-parallel" | "all-parallel" | "order" | "concurrent-start" | "threads" };

/** An exercise on the first region of a program. */
export interface ExerciseRequest extends Input {
  /** The answer is a set or a map in isl notation, or a script. */
  kind: "set" | "steps";
  solution: string;
  /** The answer that the student starts from. */
  start?: string;
  /** The parameter values for which sets are compared. */
  context?: string;
  goals?: readonly Goal[];
  /** The values at which the student sees the program. */
  parameters?: Record<string, number>;
}

export interface GradeRequest extends ExerciseRequest {
  attempt: string;
}

/** A wrong answer has status 0. Any other status is a fault of the exercise. */
export interface GradeResult extends Result {
  passed?: boolean;
  /** Why it does not pass, in sentences. */
  feedback?: string[];
  /** The place in `attempt` that cannot be read or is refused. */
  source?: Location;
}

export interface CheckExerciseResult extends Result {
  /** Why answers would be graded wrongly, in sentences. Empty for a sound exercise. */
  faults?: string[];
}

export interface OffersRequest extends Input {
  /** The id of a loop after the steps. */
  loop: number;
}

export interface Offer {
  step: string;
  /** What steps of its kind do. */
  summary: string;
  legal: boolean;
  reason?: string;
}

export interface SuggestionsResult extends Result {
  /** One for each of the commonest kinds of step that applies. */
  offers: Offer[];
}

export interface OffersResult extends Result {
  offers: Offer[];
  /** The verdict on the script with any one of the `legal` offers. */
  verdict?: Verdict;
}

export interface ProgramResult extends Result {
  /** The JSON Program, as text. */
  program?: string;
}

export interface FlowGraph {
  blocks: {
    name: string;
    text: string;
    successors: { block: number; label: string }[];
    loopDepth: number;
    boxed: boolean;
    error: boolean;
    source?: Location;
  }[];
  /** Each pass lists the blocks whose sets it changed. */
  passes: {
    name: string;
    explanation: string;
    /** The brief forms have the constraints alone, or are `always` or `never`. */
    updates: { block: number; domain: string; invalid: string; briefDomain: string; briefInvalid: string }[];
  }[];
}

export interface FlowGraphResult extends Result {
  graph?: FlowGraph;
}

/** One level of an LRU, write-allocate cache. 0 ways is fully associative. */
export interface CacheLevel {
  bytes: number;
  line: number;
  ways: number;
}

export interface RunRequest extends Input {
  /** Values of parameters and run-time tile sizes. The engine picks moderate ones for the rest. */
  parameters?: Record<string, number>;
  /** One to three levels. The default is 32 KiB in 8 ways of 64-byte lines. */
  cache?: CacheLevel[];
  /** Adds the histogram of reuse distances, which takes several times as long. */
  reuse?: boolean;
  /** Timed runs of each order, after warming up. The default is 5, and 0 skips timing. */
  repeats?: number;
  seed?: number;
}

export interface CacheCounts {
  accesses: number;
  /** In the first level. */
  misses: number;
  /** Misses in each level. */
  levels: number[];
  arrays: { name: string; accesses: number; misses: number[] }[];
  /** Accesses by how many other lines were touched since theirs: 0, 1, 2 to 3, 4 to 7, and so on. */
  reuse?: { counts: number[]; firstUses: number };
}

export interface BeforeAndAfter<T> {
  before: T;
  after: T;
}

/**
 * `rounding`: only the order of a floating-point reduction under `reduce=` made a difference. `untested`: no
 * instance ran, or the fallback did.
 */
export type Comparison = "same" | "rounding" | "different" | "untested";

/** Illegal steps are run too, and the status is 3. Legal ones that change the result give status 4. */
export interface RunResult extends Result {
  /** The values used. */
  parameters?: Record<string, number>;
  /** Whether both orders leave the same bits, without a race. `comparison` says what that means. */
  same?: boolean;
  comparison?: Comparison;
  /** The findings are those of a further run, with the parallel and vector loops backward. */
  reordered?: boolean;
  /** The first element that two iterations of such a loop touch, one of them writing. */
  race?: { element: string; loop: string };
  /** The first element that differs, its two values as text, and how many elements differ. */
  difference?: BeforeAndAfter<string> & { element: string; count: number };
  cache?: BeforeAndAfter<CacheCounts> & { levels: CacheLevel[] };
  /** Medians. */
  seconds?: BeforeAndAfter<number>;
  /** Each timed run, in seconds. */
  samples?: BeforeAndAfter<number[]>;
  /** How many loops of the new code use SIMD. */
  vectorLoops?: number;
}

export type NumberType = "bool" | "f32" | "f64" | `${"i" | "u"}${8 | 16 | 32 | 64}`;

/** One input of a run, and where it lies in memory. */
export interface Datum {
  name: string;
  type: NumberType;
  start: number;
  /** The first subscript and the extent of each dimension; empty for a scalar. */
  lower: number[];
  shape: number[];
  /** Of an integer scalar. */
  value: number;
  isResult: boolean;
}

/** The region's function before and after the steps, as C files that engine/run/harness.h describes. */
export interface Harness {
  before: string;
  after: string;
  parameters: Record<string, number>;
  data: Datum[];
  /** The bytes of memory that the data take. */
  end: number;
  /** The address of a word whose bit 0 says that the region's fallback ran, and bit 1 that another's did. */
  fallback: number;
  /** False if the parameters' values contradict what is known or vouched for. */
  keepsContext: boolean;
  /** The steps let a floating-point reduction run in any order. */
  mayRound: boolean;
}

export interface HarnessResult extends Result {
  harness?: Harness;
}

export type Objective = "misses" | "time";

export interface MeasureRequest extends RunRequest {
  objective: Objective;
}

export interface MeasureResult extends Result {
  parameters?: Record<string, number>;
  /** Seconds, or misses. With several levels, a miss in each counts 4 times one in the level before. */
  cost?: number;
}

export interface TuneRequest extends RunRequest {
  /** The default is `misses`. */
  objective?: Objective;
  /** In seconds; the default is 10. */
  budget?: number;
}

export interface CandidatesRequest extends Input {
  /** Tile sizes far past all of these are left out. */
  parameters?: Record<string, number>;
}

/** A legal order of loops that a search may try, as it is and tiled at each pair of sizes. */
export interface Candidate {
  order: string;
  script: string;
  tilings: { sizes: [number, number]; script: string }[];
}

export interface CandidatesResult extends Result {
  candidates: Candidate[];
}

/** One script that the search measured. */
export interface Trial {
  script: string;
  cost: number;
  /** What the trial's row of heat maps is called, such as the loop order `i k j`. */
  order: string;
  /** For a tiled trial: the size of the outer loops' tiles, then that of the innermost loop's. */
  sizes?: [number, number];
}

export interface TuneResult extends Result {
  parameters?: Record<string, number>;
  objective?: Objective;
  /** The best script, which is empty if nothing beats the original order. */
  script?: string;
  cost?: BeforeAndAfter<number>;
  /** How a run of that script compared with the original. One that differs is withheld, with status 4. */
  comparison?: Comparison;
  trials: Trial[];
  /** False if the budget ran out before the search did. */
  complete?: boolean;
}

/** Where a long run or search has got to. */
export type Progress =
  | { stage: "simulating"; order: "before" | "after"; accesses: number; total?: number }
  | { stage: "timing"; done: number; total: number }
  | { stage: "tuning"; trials: Trial[]; spent: number; budget: number };

/** Each operation's request and result. The engine takes `{ op, ...request }`. */
export interface Operations {
  analyze: [AnalyzeRequest, AnalyzeResult];
  codegen: [CodegenRequest, CodegenResult];
  plot: [PlotRequest, PlotResult];
  blocks: [BlocksRequest, BlocksResult];
  memory: [MemoryRequest, MemoryResult];
  offers: [OffersRequest, OffersResult];
  suggestions: [Input, SuggestionsResult];
  candidates: [CandidatesRequest, CandidatesResult];
  outline: [OutlineRequest, OutlineResult];
  grade: [GradeRequest, GradeResult];
  checkExercise: [ExerciseRequest, CheckExerciseResult];
  steps: [Record<string, never>, StepsResult];
  read: [Input, Result];
  program: [Input, ProgramResult];
  flowGraph: [Input, FlowGraphResult];
  describe: [DescribeRequest, DescribeResult];
  compare: [CompareRequest, CompareResult];
  run: [RunRequest, RunResult];
  measure: [MeasureRequest, MeasureResult];
  harness: [RunRequest, HarnessResult];
}
