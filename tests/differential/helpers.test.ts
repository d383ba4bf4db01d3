/** A call of a function in the same file touches just what that function's body does. */

import { type Case, describeCases, kernel } from "./cases.js";

const matrix = "int n, int m, double A[n][m]";
const vectors = "int n, double *A, double *B";
const rows = (body: string, first = 0) => `\n  for (int i = ${first}; i < n; i++) ${body}`;
const onRows = (helper: string, call: string, rest: Partial<Case> = {}): Case => ({
  source: kernel(matrix, rows(call, 1), helper),
  steps: "reverse i",
  values: { n: [1, 2, 7], m: [1, 2, 9] },
  ...rest,
});
/** A helper with a loop has a region too, and the steps are not for that one. */
const inKernel = (title: string, cases: Record<string, Case>) =>
  describeCases(
    title,
    Object.fromEntries(Object.entries(cases).map(([name, one]) => [name, { ...one, function: "kernel" }])),
  );
const marked = (body: string) => `\n#pragma scop${body}\n#pragma endscop\n`;

inKernel("helpers with loops", {
  "a loop over one row leaves the rows independent": onRows(
    "static void scale(double *row, int m) { for (int j = 0; j < m; j++) row[j] = 2 * row[j] + j; }",
    "scale(A[i], m);",
    { steps: "reverse i; parallel i", emit: "openmp" },
  ),
  "one more element reaches the next row": onRows(
    "static void shift(double *row, int m) { for (int j = 0; j < m; j++) row[j] = row[j + 1]; }",
    "shift(A[i], m);",
    { illegal: true },
  ),
  "so does a loop that tests last": onRows(
    "static void clear(double *row, int m) { int j = 0; do row[j] = row[j] * 2 + m; while (j++ < m); }",
    "clear(A[i], m);",
    { illegal: true },
  ),
  "a stepping pointer, counting down": onRows(
    "static void scale(double *p, int m) { while (m-- > 0) *p++ *= 3; }",
    "scale(A[i], m);",
  ),
  "an unsigned count": onRows(
    "static void scale(double *p, unsigned long m) { for (unsigned long j = 0; j < m; j++) p[j] *= 3; }",
    "scale(A[i], m);",
  ),
  "a search that ends early stays within its bound": onRows(
    "static int find(const double *p, int m) { for (int j = 0; j < m; j++) if (p[j] > 0) return j; return -1; }",
    "A[i][0] += find(A[i], m);",
  ),
  "a search with no bound may read any row": onRows(
    "static int find(const double *p) { int j = 0; while (p[j] < 0) j++; return j; }",
    "A[i][0] += find(A[i]);",
    { illegal: true },
  ),
  "the iterator after its loop is one past the last": onRows(
    "static void close_row(double *p, int m) { int j; for (j = 0; j < m; j++) p[j] *= 2; p[j] += 1; }",
    "close_row(A[i], m);",
    { illegal: true },
  ),
  "even and odd elements are apart": {
    source: kernel(
      "int n, double *A",
      rows("every_other(A + 1, n);") + rows("every_other(A, n);"),
      "static void every_other(double *p, int n) { for (int j = 0; j < n; j += 2) p[j] = p[j] / 2 + n; }",
    ),
    steps: "fuse i@1 i@2",
  },
  "a helper calls a helper": onRows(
    `static void add(double *x, double y) { *x += y; }
     static void ramp(double *row, int m) { for (int j = 0; j < m; j++) add(&row[j], j); }`,
    "ramp(A[i], m);",
  ),
  "a recursive function has no summary": onRows(
    "static void fill(double *p, int m) { if (m > 0) { *p += 1; fill(p + 1, m - 1); } }",
    "fill(A[i], m + 1);",
    { illegal: true },
  ),
  "the overlap test covers what the helper touches": {
    source: kernel(
      vectors,
      rows("copy(A + 4 * i, B + 4 * i);"),
      "static void copy(double *to, const double *from) { for (int j = 0; j < 4; j++) to[j] = from[j] + 1; }",
    ),
    steps: "reverse i",
    overlaps: [{ B: "A + 7" }, { B: "A - 7" }, { B: "A + 4 * n - 1" }],
  },
  "an element that only a helper names stays in memory": onRows(
    "static void scale(double *row, int m) { for (int j = 0; j < m; j++) row[j] *= 2; }",
    "scale(A[i], m);",
    { steps: "promote i" },
  ),
});

const image = `#include <assert.h>
typedef struct { int w, h; double *data; } Image;
static double get(Image im, int x, int y) { assert(x < im.w && y < im.h); return im.data[y * im.w + x]; }
static double get_or_zero(Image im, int x, int y) {
  if (x < 0 || x >= im.w || y < 0 || y >= im.h) return 0;
  return get(im, x, y);
}
static void put(Image im, int x, int y, double v) {
  if (x < 0 || y < 0 || x >= im.w || y >= im.h) return;
  im.data[y * im.w + x] = v;
}`;
const onImages = (statement: string, rest: Partial<Case> = {}): Case => ({
  source: kernel(
    "int w, int h, double *A, double *B",
    `\n  Image a = {w, h, A}, b = {w, h, B};${marked(`\n  for (int x = 0; x < a.w; x++) for (int y = 0; y < a.h; y++) ${statement}`)}`,
    image,
  ),
  steps: "interchange x y",
  ...rest,
});
const table = `typedef struct { int w; int *v; } Table;
static int at(const Table *t, int i, int j) { return t->v[i * t->w + j]; }
static void set(Table *t, int i, int j, int x) { t->v[i * t->w + j] = x; }`;

inKernel("accessors", {
  "of a structure that is passed by value, with an assertion": onImages("put(a, x, y, 2 * get(b, x, y));"),
  "at coordinates that are data, which the helper tests": onImages(
    "put(a, x, y, get_or_zero(b, (int)(0.7 * x - y), (int)(0.3 * y * x)));",
    { overlaps: [{ B: "A + 1" }] },
  ),
  "a neighbour in the same image forbids the swap": onImages("put(a, x, y, get_or_zero(a, x - 1, y + 1));", {
    illegal: true,
  }),
  "an assertion on data keeps its order": onImages("put(a, x, y, get(b, (int)B[x], y));", { illegal: true }),
  "the guard excludes the runs in which an assertion fails": {
    source: kernel(
      vectors,
      `\n  if (setjmp(back)) return;${marked(rows("A[i] = checked(B, i);"))}`,
      `#include <setjmp.h>
       static jmp_buf back;
       __attribute__((noreturn)) static void give_up(void) { longjmp(back, 1); }
       static double checked(const double *p, int k) { if (k >= 200) give_up(); return p[k]; }`,
    ),
    steps: "reverse i",
    values: { n: [0, 5, 200, 201, 300] },
    fallsBack: true,
  },
  "a store that may reach the structure is tested": {
    source: kernel(
      "int n, int *A",
      `\n  Table own = {n, A}, *t = &own;${marked("\n  for (int j = 0; j < t->w; j++) for (int i = 0; i < n; i++) set(t, i, j, at(t, i, j) + i);")}`,
      table,
    ),
    steps: "interchange j i",
    contains: /= t->w/,
  },
  "a field that the helper changes is not a parameter": {
    source: kernel(
      "int n, double *A",
      `\n  Stack own = {0, A}, *s = &own;${marked(rows("push(s, i);"))}`,
      "typedef struct { int top; double *v; } Stack;\nstatic void push(Stack *s, double x) { s->v[s->top++] = x; }",
    ),
    steps: "reverse i",
    illegal: true,
  },
  "two loads with a store between them differ": {
    source: kernel(
      "int n, double *restrict A, int *restrict K",
      rows("A[i + moved(K + i, K + i)] = i;"),
      "static int moved(int *p, int *q) { int before = *p; *q = 0; return before - *p; }",
    ),
    steps: "reverse i",
    illegal: true,
  },
  "an index from a helper with locals is affine": {
    source: kernel(
      "int n, int m, double *A",
      rows("for (int j = 0; j < m; j++) A[place(i, j, m)] += i - j;"),
      "static int place(int i, int j, int m) { int row = i * m; row += j; return row; }",
    ),
    steps: "interchange i j; reverse i",
  },
});

const gain = "static double gain = 2;\nstatic double boost(double v) { return gain * v; }";

inKernel("helpers that use globals", {
  "one that is only read": {
    source: kernel("int n, double *A", rows("A[i] = boost(A[i]);"), gain),
    steps: "reverse i",
  },
  "one that the loop writes": {
    source: kernel("int n, double *A", rows("{ A[i] = boost(A[i]); gain = i; }"), gain),
    steps: "reverse i",
    illegal: true,
  },
  "one that a local hides": {
    source: kernel("int n, double gain, double *A", rows("A[i] = boost(A[i]) + gain;"), gain),
    steps: "reverse i",
    illegal: true,
  },
  "an iterator that the helper reads": {
    source: kernel(
      "int n, double *A",
      "\n  for (k = 0; k < 9; k++) for (int i = 0; i < n; i++) A[i] = A[i] / 2 + where();",
      "static int k;\nstatic int where(void) { return k; }",
    ),
    steps: "reverse i",
  },
  "a static variable of the helper": {
    source: kernel(
      "int n, double *A",
      rows("A[i] = ticket();"),
      "static int ticket(void) { static int next; return next++; }",
    ),
    steps: "reverse i",
    illegal: true,
  },
  "a length that another build defines differently": {
    source: kernel(
      "int n, double *A",
      rows("bump(A + 4 * i, i);"),
      "#ifndef LENGTH\n#define LENGTH 4\n#endif\nstatic void bump(double *p, int x) { for (int j = 0; j < LENGTH; j++) p[j] = x; }",
    ),
    steps: "reverse i",
    prelude: "#define LENGTH 6",
    fallsBack: true,
  },
  "the same, where the macro is gone before the call": {
    source: kernel(
      "int n, double *A",
      rows("bump(A + 4 * i, i);"),
      "#ifndef LENGTH\n#define LENGTH 4\n#endif\nstatic void bump(double *p, int x) { for (int j = 0; j < LENGTH; j++) p[j] = x; }\n#undef LENGTH",
    ),
    steps: "reverse i",
    illegal: true,
  },
});
