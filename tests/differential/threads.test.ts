/** Where `auto` puts threads, and what becomes of a loop that the author's team shares. */

import { type Case, describeCases, kernel } from "./cases.js";
import { everyBuild } from "./harness.js";

const arrays =
  "int n, int m, long A[restrict][40], long *restrict B, long C[restrict][m], long D[restrict][m]";

function taking(steps: string, body: string, more: Partial<Case> = {}, preamble = ""): Case {
  return {
    steps,
    source: kernel(arrays, body, preamble),
    emit: "openmp",
    values: { n: [0, 1, 2, 37], m: [0, 3, 40] },
    names: [],
    ...more,
  };
}
const loop = (name: string, end: string | number, start = 0) =>
  `\n  for (int ${name} = ${start}; ${name} < ${end}; ${name}++)`;
const pragma = (words: string) => `\n#pragma omp ${words}`;
const rows = (body = "A[i][j] += B[j];") => `${loop("i", "n")}${loop("j", "m", 1)} ${body}`;

describeCases(
  "threads where they pay",
  {
    "none for three iterations": taking("auto", `${loop("i", 3)} B[i] = -A[0][i];`, {
      lacks: /omp parallel/,
    }),
    "but for three long calls": taking("auto", `${loop("i", 3)} B[i] = tick(i, 0, 0);`, {
      contains: /omp parallel for\n/,
    }),
    "and for three loops over data": taking("auto", `${loop("i", 3)} while (B[i] > 0) B[i]--;`, {
      contains: /omp parallel for\n/,
    }),
    "with a test where the size is not known": taking("auto", rows("A[i][j]++;"), {
      contains: /parallel for if \(.*n \* \(m - 1(LL)?\) >= 32768\)/,
    }),
    "a test that passes": taking("parallel i work=9", rows(), { contains: />= 9\)/ }),
    "without one where it is known to be large": taking(
      "auto",
      `${loop("i", 9000)} B[i - 4500] = sin(B[i - 4500]) * 99;`,
      {
        contains: /parallel for simd\n/,
      },
      "#include <math.h>",
    ),
    "none for as many plain statements": taking("auto", `${loop("i", 9000)} B[i - 4500]++;`, {
      lacks: /omp parallel/,
    }),
    "a helper without loops counts as little work": taking(
      "auto",
      `${loop("i", "n")} B[i] = twice(B[i]);`,
      {
        contains: /parallel.* if .*n >= 32768/,
        names: ["twice"],
      },
      "static long twice(long x) { return x < 0 ? 0 : 2 * x; }",
    ),
    "no lanes are forced on a stride": taking("auto", `${loop("i", "n")} A[i][0]++;`, { lacks: /simd/ }),
    "the test counts one run of an inner loop": taking(
      "auto tile=0",
      `${loop("i", "n")} { A[0][0] = (A[0][0] + B[0]) % 9;${loop("j", "m")} B[j] += A[0][0]; }`,
      { contains: /if \(parallel: m >= 32768\)/ },
    ),
    "a short outer loop is collapsed": taking(
      "auto",
      `${loop("c", 3)}${loop("i", "n")} { A[3 * i + c][0] = 1;${loop("j", "m", 1)} A[3 * i + c][j] += A[3 * i + c][j - 1] % 5; }`,
      {
        contains: /parallel for collapse\(2\)/,
      },
    ),
    "none where the arrays' lengths leave little work": taking("auto", `${loop("j", "m")} A[0][j]++;`, {
      lacks: /omp parallel/,
    }),
    "three times four long calls are collapsed": taking(
      "auto",
      `${loop("c", 3)}${loop("j", 4)} A[c][j] = tick(c, j, 0);`,
      {
        contains: /collapse\(2\)/,
      },
    ),
    "and so are tiles": taking("auto", `${loop("i", "m")}${loop("j", "m")} C[i][j] += D[j][i];`, {
      contains: /collapse\(2\).*\n.* ti = .*\n.* tj = /,
    }),
    "but not a triangle": taking("parallel i j", `${loop("i", "m")}${loop("j", "i")} A[i][j]++;`, {
      lacks: /collapse/,
    }),
    "collapsed loops have their temporaries and sums": taking(
      "parallel i j reduce=s",
      `\n  long s = 0, t;${rows("{ t = A[i][j]; s += t * t; }")}\n  B[0] = s;`,
      { contains: /collapse\(2\) private\(t\) reduction/ },
    ),

    "the author's threads get no test": taking("auto", `${pragma("parallel for")}${loop("i", 3)} B[i]++;`, {
      contains: /parallel for( simd)?\n/,
    }),
    "the author's reduction stays outermost": taking(
      "auto",
      `\n  long s = 0;${pragma("parallel for reduction(+: s)")}${rows("{ A[i][j]++; s += B[j]; }")}\n  B[0] = s;`,
      {
        contains: /parallel for reduction.*\n\s*for \(.* t?i = /,
        lacks: /parallel for.*\n\s*for \(.* t?j = /,
      },
    ),
    "the author's threads do not move inside a serial loop": taking(
      "auto",
      `${pragma("parallel for")}${loop("j", "m")}${loop("i", "n", 1)} A[i][j] += A[i - 1][j];`,
      { lacks: /for \(.*\n\s*#pragma omp parallel/ },
    ),
    "the author's collapse follows the tiles": taking(
      "tile i j size=4",
      pragma("parallel for collapse(2)") + rows(),
      { contains: /collapse\(2\)\n.* ti = .*\n.* tj = / },
    ),
    "and its outer loop is not tiled": taking(
      "auto",
      `${pragma("parallel for collapse(2)")}${loop("b", "n")}${loop("t", "m")}${loop("k", "m")} A[b][t] += A[b + 50][k] * A[t + 100][k];`,
      { contains: /collapse\(2\)\n.* b = 0; b < n; b\+\+/ },
    ),
  },
  everyBuild,
);

const team = (body: string, clauses = "") => `${pragma(`parallel ${clauses}`)}\n  {${body}\n  }`;
const shared = (clauses = "") => pragma(`for ${clauses}`);
const staysShared = { contains: /omp for.*\n\s*for \([\w ]*ti = /, lacks: /parallel for/ };
/** Its inner loop is a region of its own, so a step on the shared loop finds no such loop. */
const leftAlone = { refusal: "unknown-loop" };
const withThreadNumber = "#ifdef _OPENMP\n#include <omp.h>\n#else\n#define omp_get_thread_num() 0\n#endif";

describeCases(
  "a loop that a team shares",
  {
    "is tiled, with its clauses": taking("tile i j size=4", team(shared("schedule(dynamic)") + rows()), {
      ...staysShared,
      contains: /omp for schedule\(dynamic\)\n.* ti = /,
    }),
    "also without `--emit openmp`": taking("tile i j size=4", team(shared() + rows()), {
      ...staysShared,
      emit: "c",
    }),
    "moves inward": taking("interchange i j", team(shared() + rows("A[i][j] += A[i][j - 1];")), {
      contains: /int j.*\n\s*#pragma omp for\n/,
    }),
    "under auto": taking("auto", team(shared() + rows("A[j][i] += i;")), {
      contains: /omp for/,
      lacks: /parallel for| if \(.*32768/,
    }),
    "leaves its single iterations to one thread": taking(
      "peel i first=1; unroll i factor=2",
      team(shared() + rows()),
      { contains: /omp master/ },
    ),
    "keeps its reduction": taking(
      "tile i size=4",
      `\n  long s = 0;${team(shared("reduction(+: s)") + rows("s += A[i][j];"))}\n  B[0] = s;`,
      { contains: /omp for reduction\(\+:s\)/ },
    ),
    "in each step of time, between other work": taking(
      "tile i j size=4",
      `\n  int t, i, j;${team(
        `\n  for (t = 0; t < 3; t++) {${shared("nowait")}\n    for (i = 0; i < n; i++) for (j = 0; j < m; j++) A[i][j] += t * B[0];${pragma("barrier")}${pragma("single")}\n    B[0]++;\n  }`,
        "private(t, j)",
      )}`,
      staysShared,
    ),
    "waits for a loop before it that does not wait": taking(
      "reverse i",
      team(
        `${shared("schedule(static) nowait")}${loop("k", "n")} B[k] = k;\n#pragma scop${shared("schedule(static)")}${loop("i", "n")} A[i][0] = B[i];\n#pragma endscop`,
      ),
      { contains: /omp barrier.*i = n - 1/s },
    ),
    "ends in a barrier even if it has no iterations": taking(
      "interchange i j",
      team(
        `${pragma("master")}\n  B[1] = 9;${shared()}${rows("A[i][j] += A[i][j - 1];")}${pragma("single")}\n  B[2] = B[1];`,
      ),
      { contains: /omp barrier/ },
    ),
    "stays as it is if its threads differ": taking(
      "reverse i",
      team(`\n  int own = omp_get_thread_num() / 99;${shared()}${rows("A[i][j] += own;")}`),
      leftAlone,
      withThreadNumber,
    ),
    "or if one of them changes a variable": taking(
      "reverse i",
      team(`\n  int own = 0;${pragma("single")}\n  own = 1;${shared()}${rows("A[i][j] += own;")}`),
      leftAlone,
    ),
    "or if each adds up a part of its own": taking(
      "reverse i",
      team(`\n  unsigned own = 0;${shared()}${rows("own += A[i][j];")}${pragma("atomic")}\n  B[0] += own;`),
      leftAlone,
    ),
    "or if its team is in another function": taking("reverse i", shared() + rows(), leftAlone),
    "has no storage that its threads share": taking(
      "expand t; distribute i",
      team(`${shared()}${loop("i", "n")} { long t = B[i]; A[i][0] = t * t; }`),
      { refusal: "loses-threads" },
    ),
  },
  everyBuild,
);
