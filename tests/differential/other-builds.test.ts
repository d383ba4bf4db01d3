/** The output means what the input means in every compilation, and keeps what nobody asked to change. */

import { type Case, describeCases, kernel } from "./cases.js";

const vectors = "int n, int *A, int *B";
const marked = (loops: string) => `\n#pragma scop\n  ${loops}\n#pragma endscop`;
const counting = marked("for (i = 0; i < n; i++) A[i]++;");
const under = (name: string, debug: string, plain = "") =>
  `#ifdef DEBUG\n#define ${name} ${debug}\n#else\n#define ${name} ${plain}\n#endif`;
const debugging = (source: string, more: Partial<Case> = {}): Case => ({
  source,
  steps: "reverse i",
  prelude: "#define DEBUG",
  ...more,
});
const copying = "\n  for (int i = 0; i < n; i++) B[i] = A[i] + 1;";
const overlapping = { overlaps: [{ B: "A + 1" }] };
const undeclared = (definition: string, loops: string, fallsBack = true): Case => ({
  source: kernel(vectors, `\n  int i = 0;\n  ${loops}`),
  prelude: definition,
  steps: "tile i size=4; isolate i",
  fallsBack,
});

describeCases("other builds of a file", {
  "a macro reads its argument after the region": debugging(
    kernel(vectors, `\n  int i = 0;${counting}\n  LOG(i);`, under("LOG(x)", "(B[0] = (x))")),
  ),
  "a macro's body reads a variable, by way of another macro": debugging(
    kernel(vectors, `\n  int i = 0;${counting}\n  DONE;`, `${under("LOG", "B[0] = i")}\n#define DONE LOG`),
  ),
  "a macro takes the place of a function": debugging(
    kernel(
      vectors,
      `\n  int i = 0;${counting}\n  done();`,
      "#ifdef DEBUG\n#define done() (B[0] = i)\n#else\nstatic void done(void) {}\n#endif",
    ),
  ),
  "the other branch of a later region reads a variable": debugging(
    kernel(vectors, `\n  int i = 0;${counting}\n#ifndef DEBUG${counting}\n#else\n  B[0] = i;\n#endif`),
  ),
  "a macro in one of two regions reads an iterator that hides another": debugging(
    kernel(
      vectors,
      `\n  int i = -1;${marked("for (int i = 0; i < n; i++) A[i] += SHOW(i);")}${marked(copying)}\n  B[0] = i;`,
      under("SHOW(x)", "(x)", "1"),
    ),
    { prelude: "", fallsBack: true },
  ),
  ...Object.fromEntries(
    Object.entries({
      "skipped code reads a local": ["int s = 3;", "", "\n#ifdef DEBUG\n  B[i] = s;\n#endif\n"],
      "a macro reads a local": ["int s = 3;", "", "LOG;"],
      "a macro reads a global": ["", "static int s = 3;", "LOG;"],
      "a statement reads an enumerator": ["enum { s = 3 };", "", "A[i] += s;"],
      "a cast names a type": ["typedef char s;", "", "A[i] += (s)(i * 100);"],
      "a macro reads an enumerator": ["", "enum { s = 3 };\n#define STEP s", "A[i] += STEP;"],
    }).map(([title, [local, global, use]]) => [
      `${title} that a later declaration hides`,
      debugging(
        kernel(
          vectors,
          `\n  ${local} {${marked(`for (int i = 0; i < n; i++) { A[i]++; ${use} }\n  int s = A[0];`)}\n  B[1] = s; }`,
          `${global}\n${under("LOG", "B[i] = s")}`,
        ),
        { fallsBack: true },
      ),
    ]),
  ),
  "an initialiser that later code needs keeps its macros": debugging(
    kernel(
      vectors,
      `${marked("for (int i = 0; i < n; i++) A[i]++;\n  int v[2] = {LESS(A[AT], n), 2};")}\n  B[0] = v[0];`,
      `${under("AT", "1", "0")}\n#define LESS(a, b) ((a) - (b))`,
    ),
    { fallsBack: true },
  ),
  "a macro changes a pointer before the region": debugging(
    kernel("int n, int *restrict A, int *B", `\n  AIM(B);${marked(copying)}`, under("AIM(p)", "p = A + 1")),
    { fallsBack: true },
  ),
  "a macro takes restrict away": debugging(
    `${under("ONLY", "", "restrict")}
static void work(int n, int *A, int *ONLY B) {${copying}\n}\nvoid kernel(${vectors}) { work(n, A, A + 1); }`,
    { fallsBack: true },
  ),
  "restrict itself is defined away": debugging(
    kernel("int n, int *restrict A, int *restrict B", copying, "#ifdef DEBUG\n#define restrict\n#endif"),
    overlapping,
  ),
  "a typedef loses restrict": debugging(
    `#ifdef DEBUG\ntypedef int *list;\n#else\ntypedef int *restrict list;\n#endif
static void work(int n, list A, list B) {${copying}\n}\nvoid kernel(${vectors}) { work(n, A, A + 1); }`,
    { fallsBack: true },
  ),
  "an element type grows": debugging(
    `${under("REAL", "double", "float")}
static void work(int n, REAL *A, REAL *B) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) B[i * n + j] = A[i * n + j] + 1;
}
void kernel(int n, double *A) { work(n, (REAL *)A, (REAL *)A + n * n / 2 + 1); }`,
    { fallsBack: true },
  ),
  "a loop round the region that this build lacks": debugging(
    kernel(
      vectors,
      `\n  int i = 0;\n#ifdef DEBUG\n  for (int r = 0; r < 2; r++) {\n#endif${marked("for (; i < n; i++) A[i]++;")}\n#ifdef DEBUG\n  }\n#endif`,
    ),
    { fallsBack: true },
  ),
  "a type from a macro that is gone": {
    source: `#ifndef INDEX\n#define INDEX int\n#endif\ntypedef INDEX count;\n#undef INDEX\n${kernel(vectors, copying.replace("int i", "count i"))}`,
    refusal: "macro",
  },
  "a library function that was first called beside a macro that is gone": {
    source: `#include <math.h>\n#ifndef TINY\n#define TINY 1e-9\n#endif\nstatic double lifted(double x) { return fabs(x) + TINY; }\n#undef TINY\n${kernel(vectors, "for (int i = 0; i < n; i++) A[i] = fabs(A[i]);")}`,
    steps: "reverse i",
  },

  "an undeclared name is a constant": undeclared(
    "#define LEN 11",
    "for (i = 0; i < LEN; i++) A[i]++;",
    false,
  ),
  "an undeclared name is a variable": undeclared(
    "static int LEN = 11;",
    "for (i = 0; i < LEN; i++) A[i]++;",
    false,
  ),
  "an undeclared name is a sum": undeclared("#define LEN 4 + 7", "for (i = 0; i < 2 * LEN; i++) A[i]++;"),
  "an undeclared name is a product": undeclared(
    "#define LEN 4 * 3",
    "for (i = 0; i < 40; i++) if (i < LEN % 5) A[i]++;",
  ),
  "an undeclared name is a fraction": undeclared("#define LEN 8.5", "for (i = 0; i < LEN; i++) A[i]++;"),
  "an undeclared name uses the iterator": undeclared(
    "#define WEIGHT (i * i)",
    "for (i = 0; i < n; i++) A[i] += WEIGHT;",
  ),
  "an undeclared function is a macro": undeclared(
    "#define SKIP(k) k++",
    "for (i = 0; i < n; i++) { A[i]++; SKIP(i); }",
  ),
  "a new loop is named like a header's macro": {
    source: kernel(vectors, copying, "#include <complex.h>\n#include <errno.h>"),
    steps: "tile i size=4 as=I; tile I size=2 as=EDOM",
  },
  "a new loop is named like a compiler's macro": {
    source: kernel(vectors, copying),
    steps: "tile i size=4 as=linux",
  },

  "later lines keep their numbers": {
    source: kernel(
      vectors,
      `${marked(copying)}\n  B[0] = __LINE__;\n#line 500\n${marked(copying)}\n  A[0] = HERE;`,
      "#define HERE __LINE__",
    ),
    steps: "auto tile=2; reverse i",
  },
  "later lines keep their numbers where the region is skipped": debugging(
    kernel(vectors, `\n#ifndef DEBUG${marked(copying)}\n#endif\n  B[0] = __LINE__;`),
  ),
  ...Object.fromEntries(
    ["__LINE__", "__COUNTER__"].map((name) => [
      `a loop with ${name} stays`,
      {
        source: kernel(vectors, copying.replace("+ 1", "+ HERE"), `#define HERE ${name}`),
        steps: "unroll i factor=2",
        refusal: "left-as-it-is",
      },
    ]),
  ),
});

const logarithms = (reader: string, call = "log") =>
  kernel(
    "int n, double A[restrict][40], double *restrict B",
    `\n  for (int i = 0; i < n; i++)\n    for (int j = 0; j < n; j++) { A[i][j] = ${call}(A[i][j]); B[i * n + j] = 1; }`,
    `#include <math.h>\n${reader}`,
  );
const readsErrno = "#include <errno.h>\nstatic int failed(void) { return errno; }";

describeCases("hidden state", {
  "math calls move where nothing reads errno": { source: logarithms(""), steps: "interchange i j" },
  "math calls keep their order where the file does": {
    source: logarithms(readsErrno),
    steps: "interchange i j",
    illegal: true,
  },
  "other statements still move past them": {
    source: logarithms(readsErrno),
    steps: "distribute j; distribute i",
  },
  "also in a helper": {
    source: logarithms(`${readsErrno}\nstatic double half_log(double x) { return log(x) / 2; }`, "half_log"),
    steps: "interchange i j",
    illegal: true,
  },
  "calls that set no errno still move": { source: logarithms(readsErrno, "fabs"), steps: "interchange i j" },
  "arithmetic stays between changes of the rounding mode": {
    source: kernel(
      "int n, double x, double *A",
      "\n  double t = x;\n  for (int i = 0; i < n; i++) { fesetround(FE_UPWARD); t /= 3; fesetround(FE_TONEAREST); }\n  A[0] = t;",
      "int fesetround(int);\nenum { FE_TONEAREST, FE_UPWARD = 0x800 };",
    ),
    steps: "move S2 after=S3",
    illegal: true,
  },
  ...Object.fromEntries(
    ["__attribute__((weak))", "#pragma weak hook\n"].map((weak) => [
      `the body of a function under ${weak.trim()} says nothing`,
      {
        source: kernel(vectors, copying.replace("+ 1", "+ hook(i)"), `${weak} int hook(int i) { return i; }`),
        steps: "reverse i",
        illegal: true,
      },
    ]),
  ),
});

const serial = "\n  for (int i = 1; i < n; i++) {\n    A[i]  /=  A[i * i % n] | 1;  // as it was\n  }";
const columns = "\n  for (int i = 0; i < n; i++)\n    for (int j = 0; j < n; j++) B[j * n + i] += i;";

describeCases("what nobody asked to change", {
  "a nest in which auto takes no step": { source: kernel(vectors, serial), steps: "auto", unchanged: true },
  "another function": {
    source: `${kernel(vectors, columns)}static void other(int n, int *A) {${serial}\n}\n`,
    steps: "interchange i j",
    contains:
      /void other\(int n, int \*A\) \{\n {2}for \(int i = 1; i < n; i\+\+\) \{\n {4}A\[i\] {2}\/= .*as it was\n {2}\}\n\}\n$/,
  },
  "a nest beside one that auto changes": {
    source: kernel("int n, int *restrict A, int *restrict B", serial + columns + serial),
    steps: "auto",
    contains: /(\n {2}for \(int i = 1; i < n; i\+\+\) \{\n {4}A\[i\] {2}\/= .*as it was\n {2}\}[\s\S]*){2}/,
  },
  "a nest that shares its iterator with one that changes": {
    source: kernel(vectors, `\n  int i, j;${(columns + serial).replaceAll("int ", "")}\n  B[0] = i;`),
    steps: "interchange S0.i j",
    fallsBack: true,
    contains: /as it was/,
  },
  "with no script, the loops are generated anew": { source: kernel(vectors, serial), lacks: /i\+\+\) \{/ },
});

describeCases(
  "another target",
  {
    "whose char is unsigned": {
      source: kernel(vectors, "\n  for (int i = 0; i < n; i++) if ((char)(i + 125) > 0) A[i]++;"),
      assume: ["n > 5"],
      values: { n: [9] },
      fallsBack: true,
    },
  },
  [["gcc", "-funsigned-char"]],
);
