/** Buffers in generated code: `pack`, `contract`, `expand`, and the copies that threads get. */

import { describeCases, kernel } from "./cases.js";
import { everyBuild } from "./harness.js";

const square = "int n, double A[][40], double B[][40], double C[][40]";
const product = (statement: string) => `
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        ${statement}`;
const matrixProduct = kernel(square, product("C[i][j] += A[i][k] * B[k][j];"));
/** Its sizes have no constant bound, so its buffers are on the heap. */
const flatProduct = (pragma = "") =>
  kernel(
    "int n, double *A, double *B, double *C",
    pragma + product("C[i * n + j] += A[i * n + k] * B[j * n + k];"),
  );
const grid = (body: string, before = "", after = "") => `${before}
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      ${body}
    }
  ${after}`;
const plane = "int n, int m, double A[][40], double B[][40]";
const blocks = "tile i j k size=6,8,5; interchange ti tj; interchange ti tk; pack B at=tk; pack A at=ti";
const panels = `${blocks}; jam i factor=3; jam j factor=4; promote k`;
const values = { n: [0, 1, 3, 4, 7, 12, 13, 25, 37] };

describeCases("pack", {
  "panels have plain subscripts, and their tiles of C stay in variables": {
    source: matrixProduct,
    steps: panels,
    values,
    contains: /A_0 = A_packed\[[^/%(]*\];\s*double B_0 = B_packed\[[^/%(]*\];[\s\S]*C_11 \+= A_2 \* B_3;/,
  },
  "rows that are flat, and arrays that overlap": {
    source: flatProduct(),
    steps: panels,
    values,
    overlaps: [{ B: "C + 1" }],
    contains: /B_packed/,
  },
  "a tile that is read and written": {
    source: kernel(plane, grid("A[i + 1][j + 1] += A[i][j + 1] * A[i + 1][j] / 64;")),
    steps: "tile i j size=4,4; pack A at=tj",
  },
  "one buffer for the region": {
    source: matrixProduct,
    steps: "pack B C; interchange j k",
    contains: /C\[[^;]*\] = C_packed/,
  },
  "at the innermost loop, without loops of its own": {
    source: kernel(plane, grid("A[i][j] = A[i][j + 1] + A[i][j + 2];")),
    steps: "pack A at=j",
    lacks: /for \(int c/,
  },
  "at an unrolled loop, and at one that runs once": {
    source: kernel(plane, `for (int i = 0; i < 3; i++) for (int j = 0; j < m; j++) A[j][i] += B[j][i];`),
    steps: "tile i size=8; pack B at=ti; pack A at=i; unroll i",
  },
  "at coalesced loops": {
    source: matrixProduct,
    steps: "pack B at=j; coalesce i j",
  },
  "downward and by strides": {
    source: kernel(
      plane,
      "for (int i = n; i > 0; i -= 3) for (int j = m; j >= 0; j -= 2) A[j][i] += B[j][i];",
    ),
    steps: "tile i j size=2,3; pack A B at=tj",
  },
  "a skewed tile": {
    source: kernel(plane, grid("A[i + 1][j + 1] = A[i][j + 2] + A[i + 1][j];")),
    steps: "skew j by=i factor=1; tile i j size=3,4; pack A at=tj",
  },
  "one piece of a loop that is cut": {
    source: kernel(plane, grid("A[i][j] += B[j][i];")),
    steps: "cut i at=3 as=a,b; pack B at=b",
  },
  "an element that a test on data leaves alone is not touched": {
    source: kernel(plane, grid("if (B[i][j] > 1e9) A[i][j + 100000000] = 1;")),
    steps: "pack A at=i",
    contains: /if \(A_written\[/,
  },
  "but one that it writes is copied back": {
    source: kernel(plane, grid("if (B[i][j] > B[j][i]) A[i][j] = 1; A[i][j + 20] = A[i][j];")),
    steps: "pack A at=i; promote j",
  },
  "a macro's arguments, and a macro that is one element": {
    source: kernel(
      plane,
      grid("A[i][j] = MOST(B[j][i], AT(i, j));"),
      "#define MOST(a, b) ((a) > (b) ? (a) : (b))\n#define AT(i, j) B[i][j]",
    ),
    steps: "pack B at=i",
    contains: /MOST\(B_packed/,
  },
  "an element in a macro's body stays, with all that depends on it": {
    source: kernel(plane, grid("A[i][j] = HALF;"), "#define HALF A[i][0] / 2"),
    steps: "pack A at=i",
    refusal: "cannot-pack",
  },
  "narrow elements keep their type": {
    source: kernel(
      "int n, int m, unsigned char P[][40], const short Q[][40]",
      grid("P[i][j] += Q[j][i] * 77; P[i][j] /= 3;"),
    ),
    steps: "pack P Q at=i",
  },
  "a buffer that cannot be allocated leaves the work to the original": {
    source: flatProduct(),
    steps: "pack B",
    prelude: "#define __builtin_calloc(count, size) 0",
    fallsBack: true,
    contains: /__builtin_calloc/,
  },
});

const stages = (declaration = "double T[40][40];") => `
  ${declaration}
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) P: T[y][x] = A[y][x] * A[y][x];
  for (int y = 1; y < n - 1; y++)
    for (int x = 0; x < m; x++) Q: B[y][x] = T[y - 1][x] + T[y][x] + T[y + 1][x];`;
const fused = "shift Q.y by=1; fuse P.y Q.y; contract T";

describeCases("contract", {
  "three rows are used in turn": { source: kernel(plane, stages()), steps: fused, contains: /% 3/ },
  "variables stand for cells, and not for elements": {
    source: kernel(plane, stages()),
    steps: `${fused}; fuse P.x Q.x; interchange y x; unroll y factor=4; promote x`,
  },
  "a value that its own iteration reads needs one variable": {
    source: kernel(plane, grid("T[i][j] = A[i][j] + 1; B[i][j] = T[i][j] * T[i][j];", "double T[40][40];")),
    steps: "contract T",
    contains: /double T_cells;/,
  },
  "not if later code reads it": {
    source: kernel(`${plane}, double T[][40]`, stages("")),
    steps: fused,
    illegal: true,
  },
});

describeCases("expand", {
  "blocks made by hand leave no gaps": {
    source: kernel(
      plane,
      "for (int p = 0; p < 32; p += 8) for (int i = p; i < p + 8; i++) { double x = A[0][i]; B[0][i] += x; }",
    ),
    steps: "expand x; distribute i",
    contains: /x_cells\[32\];/,
  },
});

const scratch = (declaration: string) => `${declaration}
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++) row[j] = A[i][j] + 1;
    for (int j = 0; j < m; j++) B[i][j] = row[m - 1 - j];
  }`;
const order = "static void order(double *v) { if (v[0] > v[1]) { double t = v[0]; v[0] = v[1]; v[1] = t; } }";
const ordering = "pair[0] = A[i][j]; pair[1] = B[i][j]; order(pair); B[i][j] = pair[0];";
const threads = { steps: "parallel i", emit: "openmp", contains: /omp parallel for/ } as const;

describeCases(
  "storage under threads",
  {
    "each has its own panels": { ...threads, source: matrixProduct, steps: `${panels}; parallel ti`, values },
    "each has a slice of a large buffer": {
      ...threads,
      source: flatProduct(),
      steps: "pack B C at=i; parallel i",
      contains: /omp_get_thread_num/,
    },
    "also where the author asks for more threads than usual": {
      source: flatProduct("\n#pragma omp parallel for num_threads(7)"),
      steps: "pack B at=i",
      emit: "openmp",
      values,
      contains: /omp_get_thread_num/,
    },
    "they copy back only what they write": {
      ...threads,
      source: kernel(plane, grid("if (B[i][j] > B[j][i]) A[j][i] = 1;")),
      steps: "tile j size=4; pack A at=tj; parallel i",
    },
    "each has its own contracted rows": {
      ...threads,
      source: kernel(plane, stages()),
      steps: `${fused}; fuse P.x Q.x; interchange y x; parallel x`,
    },
    "lanes share no buffer": {
      source: flatProduct(),
      steps: "pack B at=j; vectorize j",
      lacks: /omp simd/,
      emit: "openmp",
    },
    "a small scratch array": {
      ...threads,
      source: kernel(plane, scratch("double row[40];")),
      contains: /private\(row\)/,
    },
    "one that a helper borrows": {
      ...threads,
      source: kernel(plane, grid(ordering, "double pair[2];", ""), order),
      contains: /private\(pair\)/,
    },
    "one that an earlier pointer still shows": {
      source: kernel(
        plane,
        grid(ordering, "double pair[2] = {0}, *seen = pair; tick(0, 0, 0);", "tick(*seen, 0, 0);"),
        order,
      ),
      steps: "parallel i",
      illegal: true,
    },
    "one of a size that is not constant": {
      ...threads,
      source: kernel(plane, scratch("double row[m + 1];")),
    },
    "one that the caller reads afterwards": {
      ...threads,
      source: kernel(`${plane}, double *row`, scratch("")),
    },
    "a scalar that is read after the loop": {
      ...threads,
      source: kernel(plane, grid("x = A[i][j]; B[i][j] = x * x;", "double x = 5;", "A[0][0] = x;")),
    },
    "one that may keep its first value": {
      ...threads,
      source: kernel(
        plane,
        grid("if (m > 4) x = A[i][j]; B[i][j] = x;", "double x = A[0][1];", "A[0][0] = x;"),
      ),
      steps: "parallel i; vectorize j",
    },
    "a sum in lanes, in a scalar that is read after the loop": {
      source: kernel(
        plane,
        "int x = 5; for (int i = 0; i < n; i++) { x = 0; for (int j = 0; j < m; j++) x += A[i][j] > 0; B[i][0] = x; } A[0][0] = x;",
      ),
      steps: "parallel i; vectorize j reduce=sum",
      emit: "openmp",
    },
    "a statement of the last iteration alone sees that iteration's scalar": {
      ...threads,
      source: kernel(
        plane,
        "double x; for (int i = 0; i < n; i++) { x = A[i][0]; A[i][1] = x; if (i == n - 1) B[0][0] = x; }",
      ),
    },
    "not a scalar that a test on data may leave to the next iteration": {
      source: kernel(plane, grid("if (A[i][j] > 0) x = A[i][j]; B[i][j] = x;", "double x = 1;")),
      steps: "parallel i",
      illegal: true,
    },
  },
  everyBuild,
);
