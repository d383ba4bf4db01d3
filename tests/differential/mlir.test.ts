/** MLIR as people write it and as mlir-opt prints it comes back as MLIR that verifies and gives the same results. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { type Comparison, rewrite } from "./harness.js";
import { compareAllInMlir, hasMlir, printedByMlirOpt, tickDeclaration } from "./mlir-harness.js";

interface Case extends Omit<Comparison, "before" | "after"> {
  source: string;
  steps: string;
  has?: RegExp;
  lacks?: RegExp;
  /** The new loops must run at all the values, and not the fallback. */
  alwaysNew?: boolean;
}

const M = "memref<48x48xf64>";
const V = "memref<480xf64>";
const kernel = (body: string, more = "") =>
  `func.func @kernel(%n: index, %m: index, %A: ${M}, %B: ${M}, %X: ${V}${more}) {\n${body}\nreturn\n}\n`;
const square = (body: string) => `affine.for %i = 0 to %n {\naffine.for %j = 0 to %m {\n${body}\n}\n}`;
const transposition = `%a = affine.load %A[%j, %i] : ${M}\naffine.store %a, %B[%i, %j] : ${M}`;
const ticking = `%a = arith.index_cast %i : index to i32
  %b = arith.index_cast %j : index to i32
  %t = func.call @tick(%a, %b, %a) : (i32, i32, i32) -> f64
  affine.store %t, %A[%i, %j] : ${M}`;
const product = kernel(`%zero = arith.constant 0.0 : f64
  ${square(`%sum = affine.for %k = 0 to %n iter_args(%s = %zero) -> f64 {
      %a = affine.load %A[%i, %k] : ${M}
      %x = affine.load %X[%k * 20 + %j] : ${V}
      %p = arith.mulf %a, %x fastmath<nnan> : f64
      %next = arith.addf %s, %p : f64
      affine.yield %next : f64
    }
    affine.store %sum, %B[%i, %j] : ${M}`)}`);
const overlaps = [{ B: "A" }, { B: "A + 1" }];

const cases: Record<string, Case> = {
  "tiles of a run-time size stay affine": {
    source: tickDeclaration + kernel(square(ticking), ", %T: index"),
    steps: "tile i j size=T,3",
    values: { T: [2, 5] },
    order: "a / T, b / 3, a, b",
    lacks: /scf\.for/,
  },
  "any integer above the loops can be a tile size": {
    source: tickDeclaration + kernel(`%two = arith.constant 2 : index\n${square(ticking)}`),
    steps: "tile j size=two; interchange i tj",
    order: "b / 2, a, b",
  },
  "a reversed loop counts up": {
    source: tickDeclaration + kernel(square(ticking)),
    steps: "reverse j; skew j by=i",
    lacks: /scf\.for|memref\.store/,
  },
  "overlapping memrefs take the fallback": {
    source: kernel(square(transposition)),
    steps: "interchange i j",
    overlaps,
  },
  "a parallel loop is affine.parallel": {
    source: kernel(square(transposition)),
    steps: "tile i j size=4,4; parallel ti; parallel j",
    has: /affine\.parallel \(%ti\).*affine\.parallel \(%j\)/s,
    alwaysNew: true,
  },
  "the author's parallel loops stay so": {
    source: kernel(
      `affine.parallel (%i, %j) = (0, max(0, symbol(%n) - 5)) to (symbol(%n), min(symbol(%m), 9)) step (1, 2) {\n${transposition}\n}`,
    ),
    steps: "interchange i j",
    has: /affine\.parallel \(%j\)/,
  },
  "a parallel reduction keeps its order": {
    source: kernel(`affine.for %i = 0 to %n {
      %r:2 = affine.parallel (%j) = (0) to (symbol(%m)) reduce ("addf", "maximumf") -> (f64, f64) {
        %a = affine.load %A[%i, %j] : ${M}
        affine.yield %a, %a : f64, f64
      }
      %d = arith.subf %r#0, %r#1 : f64
      affine.store %d, %X[%i] : ${V}
    }`),
    steps: "reverse i",
  },
  "auto packs and jams a product": {
    source: product,
    steps: "auto",
    values: { n: [0, 7, 19], m: [3, 17] },
    has: /_packed/,
    alwaysNew: true,
  },
  "an expanded iter_arg lets the loops change places": {
    source: product,
    steps: "expand s; distribute j; interchange S1.j k",
    has: /arith\.mulf \S+ \S+ fastmath<nnan>.*Fallback/s,
    overlaps,
  },
  "promote makes an iter_arg": {
    source: kernel(
      square(`%a = affine.load %A[%i, %j] : ${M}
      %x = affine.load %X[%i] : ${V}
      %y = arith.addf %x, %a : f64
      affine.store %y, %X[%i] : ${V}`),
    ),
    steps: "promote j",
    has: /iter_args/,
  },
  "later code gets a sum, and the constants from between the loops": {
    source: kernel(`%zero = arith.constant 0.0 : f64
      %r:2 = affine.for %i = 0 to %n iter_args(%p = %zero, %q = %zero) -> (f64, f64) {
        %x = affine.load %X[%i] : ${V}
        %next = arith.addf %q, %x : f64
        affine.store %p, %A[0, %i] : ${M}
        affine.yield %next, %p : f64, f64
      }
      %c9 = arith.constant 9 : index
      %twice = arith.muli %m, %c9 : index
      affine.for %i = 0 to %twice { affine.store %r#1, %X[%i] : ${V} }
      %v = vector.broadcast %r#0 : f64 to vector<2xf64>
      vector.store %v, %B[%c9, %c9] : ${M}, vector<2xf64>`),
    steps: "tile S2.i size=4",
    has: /vector\.store %v, %B\[%c9, %c9\]/,
    overlaps: [{ X: "A + 1" }],
  },
  "a size that is loaded stays a symbol": {
    source: kernel(
      `${square(transposition)}
      %size = affine.load %I[0] : memref<8xi32>
      %len = arith.index_cast %size : i32 to index
      affine.for %p = 0 to %len { affine.for %q = 0 to %len {
        %a = affine.load %B[%q, %p] : ${M}
        affine.store %a, %A[%p, %q] : ${M} } }`,
      ", %I: memref<8xi32>",
    ),
    steps: "auto tile=2",
    overlaps,
  },
  "dynamic shapes, scf.for and a step that is read at run time": {
    source: kernel(`%c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %T = memref.alloc(%n, %m) : memref<?x?xf64>
      %rows = memref.dim %T, %c0 : memref<?x?xf64>
      %columns = memref.dim %T, %c1 : memref<?x?xf64>
      %step = arith.addi %m, %c1 : index
      scf.for %i = %c0 to %rows step %c1 {
        %one = arith.constant 1.0 : f64
        memref.store %one, %X[%i] : ${V}
        scf.for %j = %c0 to %columns step %c1 {
          %a = memref.load %A[%j, %i] : ${M}
          memref.store %a, %T[%i, %j] : memref<?x?xf64>
        }
      }
      scf.for %p = %c0 to %rows step %step {
        scf.for %q = %c0 to %columns step %c1 {
          %t = memref.load %T[%p, %q] : memref<?x?xf64>
          memref.store %t, %B[%p, %q] : ${M}
        }
      }
      memref.dealloc %T : memref<?x?xf64>`),
    steps: "distribute i; interchange S1.i j; interchange p q",
  },
  "views of one buffer are tested for overlap": {
    source: `!low = memref<20x20xf64, strided<[48, 1]>>\n!high = memref<?x?xf64, strided<[48, 1], offset: ?>>\n${kernel(
      `%P = memref.subview %A[0, 0] [20, 20] [1, 1] : ${M} to !low
      %Q = memref.subview %A[%m, 1] [%n, %n] [1, 1] : ${M} to !high
      affine.for %i = 0 to %n { affine.for %j = 0 to %n {
        %a = affine.load %P[%j, %i] : !low
        affine.store %a, %Q[%i, %j] : !high } }`,
    )}`,
    steps: "interchange i j; pack P at=j",
  },
  "integers wrap round, and have no sign of their own": {
    source: kernel(
      `%big = arith.constant 0x7FFFFFFD : i32
      %hash = arith.constant -7046029254386353131 : i64
      %c7 = arith.constant 7 : i64
      %three = arith.constant 3 : i8
      ${square(`%k = arith.index_cast %j : index to i32
        %sum = arith.addi %k, %big : i32
        %wrapped = arith.cmpi slt, %sum, %k : i32
        %wide = arith.index_cast %i : index to i64
        %mixed = arith.muli %wide, %hash : i64
        %rest = arith.remsi %mixed, %c7 : i64
        %small = arith.trunci %rest : i64 to i8
        %third = arith.divui %small, %three : i8
        %sign = arith.extsi %wrapped : i1 to i8
        %both = arith.subi %third, %sign : i8
        affine.store %both, %C[%i, %j] : memref<48x48xi8>
        scf.if %wrapped { affine.store %sum, %I[%i, %j] : memref<48x48xi32> }`)}`,
      ", %I: memref<48x48xi32>, %C: memref<48x48xi8>",
    ),
    steps: "interchange i j",
  },
  "math, infinities and vectors keep their operations": {
    source: kernel(
      `%low = arith.constant 0xFF800000 : f32
      %ones = arith.constant dense<1.5> : vector<4xf32>
      ${square(`%f = affine.load %F[%i, %j] : memref<48x48xf32>
        %g = arith.maxnumf %f, %low : f32
        %e = math.exp %g : f32
        %r = math.rsqrt %e : f32
        %h = math.fma %r, %f, %e : f32
        %d = arith.extf %h : f32 to f64
        affine.store %d, %A[%i, %j] : ${M}
        %v = affine.load %W[%i, %j] : memref<16x16xvector<4xf32>>
        %w = arith.mulf %v, %ones : vector<4xf32>
        affine.store %w, %W[%i, %j] : memref<16x16xvector<4xf32>>`)}`,
      ", %F: memref<48x48xf32>, %W: memref<16x16xvector<4xf32>>",
    ),
    steps: "tile i j size=2,3",
    has: /math\.rsqrt/,
    alwaysNew: true,
  },
  "branches and loops on data move as a whole": {
    source: kernel(
      `%zero = arith.constant 0.0 : f64
      %c1 = arith.constant 1 : index
      affine.for %i = 0 to %n {
        %from = affine.load %I[%i] : memref<48xi32>
        %to = affine.load %I[%i + 1] : memref<48xi32>
        %first = arith.index_cast %from : i32 to index
        %last = arith.index_cast %to : i32 to index
        %sum = scf.for %k = %first to %last step %c1 iter_args(%s = %zero) -> (f64) {
          %x = memref.load %X[%k] : ${V}
          %positive = arith.cmpf ogt, %x, %zero : f64
          %next = scf.if %positive -> (f64) {
            %more = arith.addf %s, %x : f64
            scf.yield %more : f64
          } else {
            scf.yield %s : f64
          }
          scf.yield %next : f64
        }
        affine.store %sum, %X[%i + 100] : ${V}
      }`,
      ", %I: memref<48xi32>",
    ),
    steps: "tile i size=4",
  },
  "an index array is scanned for the guard": {
    source: kernel(
      `affine.for %i = 0 to %n {
        %own = affine.load %I[%i] : memref<48xi32>
        %k = arith.index_cast %own : i32 to index
        %x = memref.load %X[%k] : ${V}
        affine.store %x, %A[0, %i] : ${M}
      }`,
      ", %I: memref<48xi32>",
    ),
    steps: "reverse i",
    overlaps: [{ X: "A" }],
  },
  "an unknown operation in a loop leaves the loops beside it": {
    source: kernel(`affine.for %t = 0 to 2 {
      ${square(transposition)}
      memref.copy %B, %A
        : ${M} to ${M}
    }`),
    steps: "interchange i j",
    has: /memref\.copy %B, %A\n/,
  },
  "each parallel iteration has its own scratch memref": {
    source: kernel(`affine.for %i = 0 to %n {
      %T = memref.alloc() : memref<16xf64>
      affine.for %j = 0 to 9 { %a = affine.load %A[%i, %j] : ${M}
        affine.store %a, %T[%j] : memref<16xf64> }
      affine.for %k = 0 to 9 { %t = affine.load %T[8 - %k] : memref<16xf64>
        affine.store %t, %A[%i, %k] : ${M} }
      memref.dealloc %T : memref<16xf64>
    }`),
    steps: "parallel i",
    has: /affine\.parallel[^\n]*\n\s*%T\w* = memref\.alloc\(/,
  },
  "coalesced and unrolled loops": {
    source: kernel(square(transposition)),
    steps: "tile j size=3; unroll j; coalesce i tj",
  },
  "bounds near the end of the index type": {
    source: kernel(`affine.for %i = affine_map<()[s0] -> (s0 - 5)>()[%n] to %n {
      %one = arith.constant 1.0 : f64
      affine.store %one, %X[symbol(%n) - %i] : ${V}
    }`),
    steps: "tile i size=8",
    values: { n: ["9223372036854775807", "-9223372036854775800", 9] },
  },
};

test("MLIR keeps its results", { skip: !hasMlir }, async (context) => {
  const entries = Object.entries(cases);
  const comparisons: Comparison[] = [];
  const complaints = new Map<string, unknown>();
  for (const [title, own] of entries) {
    const fallback = own.alwaysNew ? "trap" : "original";
    const after = await rewrite({ source: own.source, steps: own.steps, fallback }).catch((error) => {
      complaints.set(title, error);
      return own.source;
    });
    comparisons.push({ ...own, before: own.source, after });
  }
  const faults = compareAllInMlir(comparisons);
  for (const [k, [title, { has, lacks }]] of entries.entries()) {
    await context.test(title, () => {
      const { after } = comparisons[k];
      assert.ifError(complaints.get(title));
      assert.equal(faults[k], "", `${faults[k]}\n${after}`);
      if (has) assert.match(after, has);
      if (lacks) assert.doesNotMatch(after, lacks);
    });
  }
});

test("what mlir-opt prints is read, with locations and after its own passes", {
  skip: !hasMlir,
}, async () => {
  const flags = [
    ["--mlir-print-debuginfo"],
    ["--affine-loop-tile=tile-size=4"],
    ["--lower-affine"],
    ["--affine-parallelize"],
  ];
  const comparisons: Comparison[] = [];
  for (const own of flags) {
    const before = printedByMlirOpt(product, ...own);
    const after = await rewrite({ source: before, steps: "" });
    assert.notEqual(after, before);
    comparisons.push({ before, after });
  }
  assert.deepEqual(compareAllInMlir(comparisons), ["", "", "", ""]);
});
