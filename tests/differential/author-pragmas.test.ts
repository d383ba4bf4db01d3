/** The author's OpenMP and OpenACC directives keep their loops, their threads and their meaning. */

import { type Case, describeCases, kernel } from "./cases.js";
import { everyBuild } from "./harness.js";

const matrix = "int n, long A[restrict][40], long *restrict B";
const rows = (body = "A[i][j] += A[i][j - 1];", i = "int i", j = "int j") => `
  for (${i} = 0; i < n; i++)
    for (${j} = 1; j < n; j++)
      ${body}`;
const pragma = (words: string) => `\n#pragma ${words}`;
const threads = pragma("omp parallel for");
const byMacro = (condition: string, words: string) =>
  `#if ${condition}\n#define AHEAD _Pragma("${words}")\n#else\n#define AHEAD\n#endif`;
const sizes = { n: [0, 1, 2, 37] };

function taking(steps: string, body: string, more: Partial<Case> = {}, preamble = ""): Case {
  return { steps, source: kernel(matrix, body, preamble), values: sizes, names: [], ...more };
}
const staying = (body: string, preamble = "") =>
  taking("auto", body, { unchanged: true, emit: "openmp" }, preamble);
const leftAlone = { refusal: "left-as-it-is" };
const innerLoop = `
  for (int i = 0; i < n; i++) {
#pragma scop
    for (int j = 0; j < n; j++) A[i][j] += j;
#pragma endscop
  }`;

describeCases(
  "the author's pragmas",
  {
    "threads follow their loop inwards": taking("interchange i j", threads + rows(), {
      contains: /for \(int j.*\n\s*#pragma omp parallel for\n\s*for \(int i/,
    }),
    "threads go to the tiles, with their clauses": taking(
      "tile i j size=4,4",
      pragma("omp parallel for schedule(dynamic, 2) num_threads(2) if (n > 3) default(none) shared(n, A)") +
        rows(),
      {
        contains: /parallel for schedule\(dynamic, 2\) num_threads\(2\) if \(n > 3\)\n\s*for \(long long ti/,
      },
    ),
    "threads stay without a script": taking("", threads + rows(), { contains: /omp parallel for/ }),
    "threads stay under a test for OpenMP": taking(
      "reverse i",
      `\n#ifdef _OPENMP${threads}\n#endif${rows()}`,
      {
        contains: /omp parallel for\n\s*for \(.* i = n - 1/,
      },
    ),
    "a reduction stays": taking(
      "tile i size=4",
      `\n  long s = 0;${pragma("omp parallel for reduction(+: s)")}${rows("s += A[i][j];")}\n  B[0] = s;`,
      { contains: /parallel for reduction\(\+:s\w*\)\n\s*for \(long long ti/ },
    ),
    "private variables that nothing reads later": taking(
      "tile i size=4",
      `\n  int i, j; long t;${pragma("omp parallel for private(j, t)")}${rows("{ t = A[i][j]; A[i][j] = t * t; }", "i", "j")}`,
      { contains: /omp parallel for private/ },
    ),
    "simd stays on its loop": taking(
      "reverse i",
      `\n  for (int i = 0; i < n; i++) {${pragma("omp simd")}\n    for (int j = 0; j < n; j++) A[i][j]++;\n  }`,
      { contains: /omp simd\n\s*for \(int j/ },
    ),
    "steps that leave no parallel loop": taking(
      "fuse S0.i S1.i",
      `${threads}\n  for (int i = 0; i < n; i++) A[0][i] = i;\n  for (int i = 0; i < n; i++) B[i + 1] = B[i];`,
      { refusal: "loses-threads" },
    ),
    "steps on a loop that only the author knows to be parallel": taking(
      "tile i size=4",
      `${threads}\n  for (int i = 0; i < n; i++) A[0][B[i]] = i;`,
      { refusal: "loses-threads" },
    ),
    "auto on such a loop": staying(threads + rows("A[B[i]][j] += A[B[i]][j - 1];")),
    "such a loop beside one that auto changes": taking(
      "auto",
      `${pragma("omp parallel for schedule(guided)")}
  for (int i = 0; i < n; i++) B[i * i] = i;${rows("A[j][i] += j;")}`,
      { contains: /schedule\(guided\)\n\s*for \(int i = 0; i < n; i\+\+\) B\[i \* i\] = i;/ },
    ),

    "a private iterator that is read later": taking(
      "reverse i",
      `\n  int i = -1;${threads}\n  for (i = 0; i < n; i++) B[i]++;\n  A[0][0] = i;`,
      leftAlone,
    ),
    "a private scalar that is read later": taking(
      "reverse i",
      `\n  long t = 7;${pragma("omp parallel for private(t)")}\n  for (int i = 0; i < n; i++) B[i] = t = i;\n  A[0][0] = t;`,
      leftAlone,
    ),
    "a first value that each thread changes": taking(
      "tile i size=2",
      `\n  long t = 7;${pragma("omp parallel for firstprivate(t)")}\n  for (int i = 0; i < n; i++) B[i] = t++;`,
      leftAlone,
    ),
    "a variable of each thread": taking(
      "reverse i",
      `${threads}\n  for (int i = 0; i < n; i++) B[i] = own;`,
      leftAlone,
      `static long own;${pragma("omp threadprivate(own)")}`,
    ),
    "clauses behind a macro": taking(
      "reverse i",
      pragma("omp parallel for OWN") + rows(),
      leftAlone,
      "#define OWN private(n)",
    ),
    "an iterator's value outlives a later private copy": taking(
      "reverse i",
      `\n  int i;\n#pragma scop\n  for (i = 0; i < n; i++) B[i]++;\n#pragma endscop${threads}\n  for (i = 0; i < 3; i++) A[1][i]++;\n  A[0][0] = i;`,
    ),
    "a value that only a later clause reads": taking(
      "reverse i",
      `\n  int k = 0;\n#pragma scop\n  for (int i = 0; i < n; i++) { B[i]++; k++; }\n#pragma endscop${pragma("omp parallel num_threads(k % 2 + 1)")}\n  {${pragma("omp atomic")}\n    A[0][0]++;\n  }`,
    ),

    "a pragma above a conditional": taking(
      "interchange i j",
      `${threads}\n#if 1${rows()}\n#endif`,
      leftAlone,
    ),
    "a hint above a conditional": taking(
      "interchange i j",
      `${pragma("GCC ivdep")}\n#if 1${rows()}\n#endif`,
      leftAlone,
    ),
    "a pragma under another condition": taking(
      "interchange i j",
      `\n#ifdef FAST${threads}\n#endif${rows()}`,
      leftAlone,
    ),
    "a pragma at the end of skipped code": taking(
      "interchange i j",
      `\n#ifdef FAST\n  B[0] = 0;${threads}\n#endif${rows()}`,
      leftAlone,
    ),
    "a skipped loop header": taking(
      "interchange i j",
      `\n#ifdef TWICE\n  for (int r = 0; r < 2; r++)\n#endif${rows()}`,
      leftAlone,
    ),
    "a pragma in a macro that is empty here": taking(
      "interchange i j",
      `\n  AHEAD${rows()}`,
      { fallsBack: true, contains: /#endif\s*\{\s*\/\/ Fallback.*\s*AHEAD\s*for \(int i/ },
      byMacro("defined(_OPENMP)", "omp parallel for"),
    ),
    "a pragma in a macro, read as OpenMP reads it": taking(
      "interchange i j",
      `\n  AHEAD${rows()}`,
      { emit: "openmp", fallsBack: true, contains: /#if defined\(_OPENMP\)\n.*Guard.*\n.*\n\s*for \(int j/ },
      byMacro("defined(_OPENMP)", "omp parallel for"),
    ),

    OpenACC: staying(pragma("acc parallel loop") + rows("{ for (int k = 0; k < n; k++) A[k][i] += j; }")),
    "a block for a device": staying(`${pragma("acc kernels")}\n  {${rows("A[j][i]++;")}\n  }`),
    "a target region": staying(`${pragma("omp target")}\n  {${rows("A[j][i]++;")}\n  }`),
    "no fork inside a team": taking(
      "auto",
      `${pragma("omp parallel")}\n  {${pragma("omp for")}${innerLoop}\n  }`,
      { emit: "openmp", lacks: /parallel for/, contains: /omp simd/ },
    ),
    "no fork inside lanes": taking("parallel j", pragma("omp simd") + innerLoop, {
      refusal: "inside-construct",
    }),
    "no fork inside a function for lanes": taking("parallel i", rows(), {
      source: `#pragma omp declare simd\nvoid kernel(${matrix}) {${rows()}\n}`,
      refusal: "inside-construct",
    }),
    "no fork inside lanes that another build has": taking(
      "parallel j",
      `\n  AHEAD${innerLoop}`,
      { emit: "openmp", prelude: "#define LANES", fallsBack: true, names: undefined },
      byMacro("defined(LANES)", "omp simd"),
    ),
    "collapsed loops stay together": taking(
      "reverse j",
      pragma("omp parallel for collapse(2)") + innerLoop,
      leftAlone,
    ),
    "the guard names only what default(none) lists": {
      source: kernel(
        "int n, int m, long A[][m]",
        `${pragma("omp parallel for default(none) shared(n, A)")}${innerLoop.replace("+= j", "+= A[i][j + 1]")}`,
      ),
      steps: "tile j size=2",
      values: { n: [0, 5], m: [9] },
      names: [],
    },
    "no threads for a variable of each thread": taking(
      "parallel i",
      rows("A[i][j] += scaled(j);"),
      { refusal: "thread-local" },
      "static _Thread_local long scale;\n__attribute__((const)) static long scaled(long x) { return scale * x; }",
    ),
  },
  everyBuild,
);
