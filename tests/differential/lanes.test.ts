/** `vectorize` takes dependences that lanes keep, and prints `omp simd` only where GCC and Clang keep them too. */

import { type Case, describeCases, kernel } from "./cases.js";
import type { Build } from "./harness.js";

/** The sanitizers that the harness asks for would keep a loop from being vectorised. */
const vectorising = ["gcc", "clang-19"].map((name): Build => [name, "-O3", "-fopenmp", "-fno-sanitize=all"]);

function inLanes(body: string, more: Partial<Case>, steps = "vectorize i"): Case {
  return {
    steps,
    source: kernel(
      "int n, int m, float *A, float *restrict B, float *restrict C",
      `\n  for (int i = 0; i < n; i++) {\n    ${body}\n  }`,
    ),
    emit: "openmp",
    assume: ["m > 0"],
    values: { n: [0, 1, 9, 100], m: [1, 2] },
    names: [],
    ...more,
  };
}
const marked = { contains: /omp simd safelen\(8\)/ };
const unmarked = { lacks: /pragma/ };

describeCases(
  "lanes",
  {
    "a load ahead of its store": inLanes("A[i] = A[i + 1] * B[i];", marked),
    "at a distance that is not known": inLanes("A[i] = A[i + m] * B[i];", marked),
    "with a stride": inLanes("A[2 * i] = A[2 * i + 2 * m] + A[2 * i + 1];", marked),
    "a store ahead of a later statement's load": inLanes("A[i + m] = B[i]; C[i] = 2 * A[i];", marked),
    "two stores in order": inLanes("A[i + 1] = B[i]; A[i] = C[i];", marked),
    "through a temporary": inLanes("float t = A[i + 1]; A[i] = t * t;", marked),
    "strided stores, which compilers move together": inLanes(
      "A[2 * i + 2 * m] = B[i]; C[i] = 2 * A[2 * i]; A[2 * i + 2 * m + 1] = B[i] + 1;",
      unmarked,
    ),
    "strided loads": inLanes("C[i] = A[2 * i + 1]; A[2 * i + 2 * m] = B[i]; B[i] = 2 * A[2 * i];", unmarked),
    "a branch": inLanes("A[i + 1] = B[i]; if (B[i] > 0) C[i] = A[i];", unmarked),
    "an element that a variable carries to the next iteration": inLanes(
      "A[i + 1] = B[i]; C[i] = 2 * A[i];",
      {},
      "vectorize i; promote i",
    ),
    "a recurrence beyond the safe length": inLanes(
      "A[i + 4] = A[i] + B[i];",
      { contains: /omp simd safelen\(4\)/ },
      "vectorize i safelen=4",
    ),
    "a safe length counts iterations that run": inLanes(
      "if (i % 2 == 0) A[i + 4] = A[i] + B[i];",
      { lacks: /safelen\(4\)/ },
      "vectorize i safelen=4",
    ),

    "a load behind a store, split through a temporary": inLanes(
      "A[i] = B[i]; C[i] = A[i] * A[i + 1];",
      marked,
      "pack A at=i; vectorize i",
    ),

    "a recurrence within it": inLanes("A[i + 3] = A[i] + B[i];", { illegal: true }, "vectorize i safelen=4"),
    "a recurrence": inLanes("A[i + 1] = A[i] * B[i];", { illegal: true }),
    "a load behind an earlier statement's store": inLanes("A[i] = B[i]; C[i] = A[i + 1];", { illegal: true }),
    "a load behind a store in one statement": inLanes("C[i] = (A[i] = B[i], A[i + 1]);", { illegal: true }),
    "threads keep no such order": inLanes(
      "A[i] = A[i + 1] * B[i];",
      { illegal: true },
      "vectorize i; parallel i",
    ),
    "nor do the lanes of an outer loop": inLanes("for (int j = 0; j < 2; j++) A[i] = A[i + 1] * B[j];", {
      illegal: true,
    }),
  },
  vectorising,
);
