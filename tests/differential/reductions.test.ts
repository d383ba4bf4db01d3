/** Reductions under tests, with positions, into flags and into arrays, and those that need no permission. */

import { type Case, describeCases, kernel } from "./cases.js";
import { everyBuild } from "./harness.js";

const integers = "int n, int A[restrict][40], int *restrict Y";
const reals = "int n, double A[restrict][40], double *restrict Y";
const along = (statement: string) => `\n  for (int i = 0; i < n; i++)\n    ${statement}`;
const across = (statement: string) => along(`for (int j = 0; j < n; j++)\n      ${statement}`);
/** Loops between a declaration and a store of each of its variables. */
const into = (declaration: string, loops: string) =>
  `\n  ${declaration};${loops}${[...declaration.matchAll(/(\w+) =/g)].map(([, name], k) => `\n  Y[${k}] = ${name};`).join("")}`;

function taking(
  steps: string,
  body: string,
  more: Partial<Case> = {},
  parameters = integers,
  preamble = "",
): Case {
  return {
    steps,
    source: kernel(parameters, body, preamble),
    emit: "openmp",
    values: { n: [0, 1, 2, 9, 37] },
    names: [],
    ...more,
  };
}
const illegal = { illegal: true };
const noReduction = { refusal: "unknown-reduction" };
const byClause = { contains: /omp parallel for.* reduction/, lacks: /atomic|critical/ };
const byCopies = { contains: /omp parallel/, lacks: /atomic|critical/ };
const both = "parallel i reduce=s; vectorize i";

describeCases(
  "reductions under a test",
  {
    "a sum": taking(both, into("int s = 1", along("if (A[i][0] > 2) s += A[i][1] - 3;")), byClause),
    "a sum on both arms, beside a count and a store": taking(
      both,
      into("int s = 1, c = 0", along("if (A[i][0] > 2) { s += i; c++; A[i][1] = 0; } else s -= A[i][2];")),
      byClause,
    ),
    "a sum in a loop whose bounds are data": taking(
      "parallel i reduce=s",
      into("int s = 0", along("for (int k = 0; k < A[i][0]; k++) s += A[i][k];")),
      byClause,
    ),
    "a sum as a choice": taking(
      both,
      into("int s = 1", along("s = A[i][0] > 2 ? s + A[i][1] : s;")),
      byClause,
    ),
    "a sum whose parts would overflow": taking(
      both,
      into("int s = -2000000000", along("if (A[i][0] < 9 && i < 4) s += 1000000000;")),
      byClause,
    ),
    "a sum that never runs keeps a negative zero": taking(
      both,
      into("double s = -0.0", along("if (A[i][0] > 5) s += 1;")),
      byClause,
      reals,
    ),
    "an element that exists only if the test passes": taking(
      "parallel i reduce=P",
      `\n  int *P = n > 99 ? Y : 0;\n#pragma scop${along("if (A[i][0] > 9) *P += 1;")}\n#pragma endscop`,
      { fallsBack: true },
    ),
    "a maximum": taking(
      "parallel i reduce=max",
      into("double s = -1", along("if (A[i][0] > s) s = A[i][0];")),
      byClause,
      reals,
    ),
    "a minimum behind another test": taking(
      "parallel i",
      into("int s = 99", along("if (A[i][1] > 1 && s >= A[i][0]) s = A[i][0];")),
      byClause,
    ),
    "a maximum behind `continue`": taking(
      "parallel i",
      into("int s = 0", along("{ if (A[i][0] <= s) continue; s = A[i][0]; }")),
      byClause,
    ),
    "a test that reads the sum": taking(
      both,
      into("int s = 0", along("if (s < 9) s += A[i][0];")),
      noReduction,
    ),
    "a maximum that is seen on the way": taking(
      "parallel i",
      into("int s = 0", along("if (A[i][0] > s) { s = A[i][0]; A[i][1]++; }")),
      illegal,
    ),
    "a maximum with another arm": taking(
      "parallel i",
      into("int s = 0, t = 9", along("if (A[i][0] > s) s = A[i][0]; else if (A[i][0] < t) t = A[i][0];")),
      illegal,
    ),
    "a maximum that a NaN restarts": taking(
      both,
      into("double s = 0", along("{ if (A[i][0] <= s) continue; s = A[i][0]; }")),
      noReduction,
      reals,
    ),
    "two operators": taking(
      both,
      into("int s = 0", along("if (A[i][0] > 2) s += 2; else s *= 2;")),
      noReduction,
    ),
  },
  everyBuild,
);

const position = (test: string, start = 2) =>
  into(`int top = ${start}, at = 5`, along(`if (${test}) { top = A[i][0]; at = i; }`));

describeCases(
  "positions",
  {
    "the first maximum": taking("parallel i reduce=top,at", position("A[i][0] > top"), byCopies),
    "the last maximum": taking("parallel i reduce=max", position("top <= A[i][0]"), byCopies),
    "the last minimum, where none is below the start": taking(
      "parallel i reduce=min",
      position("A[i][0] <= top", 0),
      byCopies,
    ),
    "no maximum at all": taking("parallel i reduce=top", position("A[i][0] >= top", 99), byCopies),
    "a row and a column, counting down": taking(
      "parallel i reduce=top",
      into(
        "double top = 0.5, row = -1, column = -1",
        "\n  for (int i = n - 1; i >= 0; i--)\n    for (int j = 0; j < n; j++)\n      if (A[i][j] < top) { row = i; column = j; top = A[i][j]; }",
      ),
      byCopies,
      reals,
    ),
    "for each row": taking(
      "parallel j reduce=top",
      along(
        "{ int top = -1, at = 0; for (int j = 0; j < n; j++) if (A[i][j] > top) top = A[i][j], at = j; Y[i] = 9 * top + at; }",
      ),
      byCopies,
    ),
    "under the author's dynamic schedule": taking(
      "parallel i reduce=top",
      `\n  int top = 0, at = 0;\n#pragma omp parallel for schedule(dynamic) num_threads(1)${along("if (A[i][0] > top) { top = A[i][0]; at = i; }")}\n  Y[0] = at;`,
      { lacks: /dynamic\)\n.*\n.*top_/ },
    ),
    "the last iteration that passes a test": taking(
      "parallel i reduce=last",
      into("int last = -1", along("if (A[i][0] > 5) last = i;")),
      byCopies,
    ),
    "another order would find another position": taking(
      "reverse i; parallel i reduce=top",
      position("A[i][0] > top"),
      illegal,
    ),
    "a position that each iteration reads": taking(
      "parallel i reduce=top",
      into(
        "int top = 0",
        along("{ int at = 0; if (A[i][0] > top) { top = A[i][0]; at = A[i][1]; } A[i][2] = at; }"),
      ),
      illegal,
    ),
    "a value that would fault in an iteration that the original passes over": taking(
      "parallel i reduce=top",
      into("int top = 0, at = 0", along("if (A[i][0] > top) { top = A[i][0]; at = 9 / A[i][1]; }")),
      noReduction,
    ),
    "a maximum that is rounded": taking(
      "parallel i reduce=top",
      into("float top = 0, at = 0", along("if (A[i][0] > top) { top = A[i][0]; at = i; }")),
      noReduction,
      reals,
    ),
  },
  everyBuild,
);

describeCases(
  "flags",
  {
    "set under a test": taking(
      "parallel i; vectorize i",
      into("int s = 7", along("if (A[i][0] > 5) s = 1;")),
      byClause,
    ),
    "beside a minimum of each element": taking(
      "parallel i",
      into("int s = 0", along("if (A[i][1] < A[i][0]) { A[i][0] = A[i][1]; s = 1; }")),
      byClause,
    ),
    "cleared, in another order": taking(
      "interchange i j; parallel j",
      into("_Bool s = 1", across("if (A[i][j] > 6) s = 0;")),
      byClause,
    ),
    "with `|=`": taking("parallel i", into("_Bool s = 0", along("s |= A[i][0] > 5;")), byClause),
    "with `||` last": taking(
      "parallel i",
      into("int s = 7", along("if (i > 5) s = A[i][0] > 5 || s;")),
      byClause,
    ),
    "with `&&`": taking(both, into("int s = 7", along("s = s && A[i][0] < 7;")), byClause),
    "with `&&` that holds": taking(both, into("int s = 7", along("s = s && A[i][0] < 9;")), byClause),
    "`&&` may keep a loop from reading on": taking(
      "parallel i",
      into("int s = 1", along("s = s && A[i][0] < 7;")),
      illegal,
    ),
    "two values": taking(
      "parallel i",
      into("int s = 7", along("if (A[i][0] > 5) s = 1; else if (A[i][1]) s = 2;")),
      illegal,
    ),
  },
  everyBuild,
);

const masks = (update: string) => into("unsigned s = 5", along("s |= A[i][0];") + along(update));

describeCases("an order that cannot change the result needs no permission", {
  "an unsigned sum": taking("interchange i j", into("unsigned s = 1", across("s += A[i][j] * 999999937u;"))),
  "an unsigned product, in tiles": taking(
    "tile i j size=4",
    into("unsigned s = 1", across("s = s * (2 * A[i][j] + 1);")),
  ),
  "a maximum": taking(
    "reverse i; interchange i j",
    into("int s = 1", across("s = A[i][j] > s ? A[i][j] : s;")),
  ),
  "a count": taking(
    "interchange i j; parallel j",
    into("int s = 0", across("if (A[i][j] > 3) s++;")),
    byClause,
  ),
  "two passes into one mask": taking("fuse i@1 i@2", masks("s |= A[i][1] << 4;")),
  "under auto": taking("auto", into("unsigned s = 1", across("s ^= A[i][j] << j % 9;")), {
    emit: "openmp",
    contains: /reduction\(\^:s\)/,
  }),
  "a sum for each row, which stays apart from the others": taking(
    "reverse j",
    along("{ unsigned s = i; for (int j = 0; j < n; j++) s += A[i][j]; Y[i] = s; }"),
  ),
  "not two operators": taking("fuse i@1 i@2", masks("s ^= A[i][1];"), illegal),
  "not past a read": taking(
    "reverse i",
    into("unsigned s = 1", along("{ s += A[i][0]; A[i][1] = s; }")),
    illegal,
  ),
  "not a signed sum, which could overflow on the way": taking(
    "interchange i j",
    into("int s = 1", across("s += A[i][j];")),
    illegal,
  ),
  "not a count that goes both ways": taking(
    "reverse i",
    into("int s = 1", along("if (A[i][0]) s++; else s--;")),
    illegal,
  ),
  "not a type that another build makes floating": taking(
    "reverse i",
    into("NUMBER s = 1", along("s += A[i][0];")),
    illegal,
    integers,
    "#ifndef NUMBER\n#define NUMBER unsigned\n#endif",
  ),
});

describeCases(
  "reductions into an array",
  {
    "sums of columns": taking("parallel i reduce=Y", across("Y[j] += A[i][j] - 3;"), byCopies),
    "of reals, at an offset": taking(
      "parallel i reduce=Y",
      across("{ Y[j - 3] += A[i][j]; Y[2 * j] -= 1; }"),
      { ...byCopies, tolerance: 1e-12 },
      reals,
    ),
    "a histogram": taking(
      "parallel i",
      `\n  int H[8] = {0};${across("H[A[i][j]]++;")}\n  for (int k = 0; k < 8; k++) Y[k] = H[k];`,
      byCopies,
    ),
    "maxima of columns": taking(
      "parallel i",
      across("if (A[i][j] * i > Y[j]) Y[j] = A[i][j] * i;"),
      byCopies,
    ),
    products: taking("parallel i reduce=Y", across("Y[j] *= (i > 0) * 100000;"), byCopies),
    "one row at a time": taking(
      "parallel j reduce=A",
      across("for (int k = 0; k < n; k++) A[i][k] += Y[j] * k;"),
      byCopies,
    ),
    "several rows": taking(
      "parallel i reduce=A",
      across("for (int k = 1; k < 3; k++) A[j][k] ^= Y[i];"),
      byCopies,
    ),
    "with lanes inside": taking("parallel i reduce=Y; vectorize j", across("Y[j] += A[i][j];"), {
      ...byCopies,
      contains: /omp parallel.*omp simd/s,
    }),
    "an array whose extent is not known": taking("parallel i", across("Y[A[i][j]]++;"), {
      contains: /omp atomic/,
    }),
    "the same under a test": taking("parallel i", across("if (A[i][j] > 1) Y[A[i][j]] |= i;"), {
      contains: /omp (atomic|critical)/,
    }),
    "flags in it": taking("parallel i", across("Y[A[i][j]] = 9;"), { contains: /omp (atomic|critical)/ }),
  },
  everyBuild,
);
