// The polyhedral model of one region: a static control part.
//
// Sets and maps use the source's own names, and iterators take the source's own values:
//     for (i = 5; i < n; i += 3) S0: A[i] = 0;      [n] -> { S0[i] : (i - 5) mod 3 = 0 and 5 <= i < n }
// All isl ids come from make_id, so parsing such text gives the same spaces. Names that isl's parser
// reserves (`min`, `floor`, `and`, …) get a trailing underscore there.
//
// The model is right on (context ∩ assumed) \ invalid, when no two arrays in `overlap_tests` overlap,
// and no two rows in `row_sets`.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/accumulation.h"
#include "model/body.h"
#include "model/schedule.h"
#include "program/program.h"
#include "support/isl.h"

namespace polyplay {

/// An integer that is constant while the region runs.
struct Parameter {
  std::string name;  ///< Its isl name; a C identifier that clashes with nothing unless it is `text`.
  /// C that computes it at the region's start: `n`, `n * m`, `size[0]`. It may use earlier parameters'
  /// names. Where it differs from `name`, generated code declares `name` with this value first. So a
  /// variable that the region changes, or whose name a loop reuses, needs a `name` of its own.
  std::string text;
  TypePtr type;
  /// Where `text` may be evaluated (a load that could fault, a division, a product that could overflow),
  /// in terms of earlier parameters. Elsewhere its value does not matter. Absent for everywhere.
  std::optional<isl::set> evaluate_when;
  bool is_address = false;  ///< A pointer's value, on which no guard may put a bound.
  SourceRange range;
};

/// Memory: an array, or a scalar as an array of no dimensions.
struct Array {
  std::string name;                    ///< Its isl name.
  const Variable* variable = nullptr;  ///< Null for the state of unknown calls, and for given models.
  TypePtr element;
  long long element_bytes = 0;  ///< 0 if not known.
  /// The size of each dimension, in the parameters; absent where unknown, as the outermost may be.
  std::vector<std::optional<isl::pw_aff>> extents;
  /// C for the address of element [0]…[0], valid at the region's start. Empty if it has none.
  std::string address;
  bool live_after = true;  ///< Code after the region may read what the region leaves in it.
  /// For a variable declared inside loops of the region: how many. Each of their iterations has its own.
  /// Accesses ignore this (no extra subscripts); the dependence stage makes it private.
  int declared_depth = 0;
  /// Where the region may reach the variable other than by its name: a pointer to it, or a call that can see
  /// it. Then no thread can have a copy of it, and a scalar cannot have cells.
  std::optional<SourceRange> indirect_use;
  /// It may overlap an array that no test tells it from. Its accesses also count as touching all of that one,
  /// which keeps them in order, but nothing would keep a copy of one of its own elements up to date.
  bool has_untested_overlap = false;

  bool is_scalar() const { return extents.empty(); }
  bool can_expand() const { return is_scalar() && !indirect_use; }
};

struct Access {
  enum Kind { kRead, kWrite, kMayWrite };

  Kind kind = kRead;
  int array = 0;      ///< Index in Scop::arrays.
  isl::map relation;  ///< Instance -> elements, within the statement's domain.
  /// False where `relation` only covers what is touched: a non-affine subscript, a call, a box.
  bool exact = true;
  SourceRange range;
  const Expr* expr = nullptr;  ///< What names the memory, if an expression of the statement does.
};

struct Iterator {
  std::string name;
  TypePtr type;  ///< Null for a loop that has no variable, and counts 0, 1, 2, …
  int loop = 0;  ///< Loop::id in the original schedule.
};

/// A loop over blocks whose size is a parameter, as in `for (ib = 0; ib < n; ib += bs)`. No isl set has just
/// the multiples of `bs`, so domains hold every `ib`, and only those instances run whose `offset` is a
/// multiple of `step`. Two that run are then in one block, or at least `step` apart, and that is affine
/// (Darte and Isoard, "Exact and approximated data-reuse optimizations for tiling with parametric sizes",
/// 2015).
struct Stride {
  int loop = 0;        ///< Loop::id in the original schedule.
  isl::pw_aff offset;  ///< Instance -> how far its iterator is from the loop's first value.
  isl::pw_aff step;    ///< Of the parameters, and positive if any instance runs.
};

struct Statement {
  std::string name;
  std::vector<Iterator> iterators;
  isl::set domain;
  std::vector<Stride> strides;   ///< With any, no access is exact but those of temporaries.
  std::vector<Access> accesses;  ///< Reads from left to right, then writes. All reads see older values.
  Body body;
  bool boxed = false;
  bool has_unknown_accesses = false;  ///< A given model leaves them out, so no order can be checked for it.
  std::vector<Accumulation> accumulations;  ///< At most one for each array.
  bool may_stop = false;                    ///< It is a cause of Scop::may_stop_early.
  /// The most that an instance does beyond arithmetic and accesses.
  enum Length {
    kPlain,
    kMathematics,  ///< It calls the library's functions on numbers.
    kHelper,       ///< It calls the author's functions, which have no loops.
    kUnbounded,
  };
  Length length = kPlain;
  SourceRange range;

  const Accumulation* accumulation_into(int array) const {
    for (const Accumulation& own : accumulations) {
      if (own.reduction.array == array) return &own;
    }
    return nullptr;
  }
};

/// One entry of a context, for people to read. Scop holds their combination.
struct Assumption {
  enum Kind { kKnown, kAssumed, kInvalid };

  Kind kind = kAssumed;
  isl::set parameters;
  std::string reason;
  SourceRange range;
};

/// Something that the model takes for granted, and that no guard can test.
struct Trusted {
  std::string claim;
  std::string reason;
  SourceRange range;
};

/// A loop that its author marked `omp parallel for`, `omp for` or `omp simd`.
struct AuthorLoop {
  const Pragma* pragma = nullptr;
  int loop = 0;  ///< Loop::id in the original schedule.
  std::set<int> statements;
  std::vector<Reduction> reductions;  ///< Those that its clauses allow.
  /// After a `nowait`, some threads may still be in an earlier loop, whose iterations were shared out alike.
  bool may_start_early = false;
};

/// An outermost loop whose own text can stand among new loops, for as long as no step touches it.
struct SourceNest {
  std::set<int> statements;
  Body body;
};

/// Two arrays, one of them written, that the model takes to be apart although C does not promise it.
struct OverlapTest {
  int first = 0;
  int second = 0;
  isl::set first_elements;  ///< What the region may touch of each; bounded.
  isl::set second_elements;
};

/// The guard reads these elements of an index array, and so finds two parameters that bound the subscripts
/// made from them. The region reads each of the elements and writes none.
struct IndexScan {
  int array = 0;
  isl::set elements;
  TypePtr type;  ///< As which the region reads them.
  std::string least;
  std::string greatest;
};

/// A party to the test that rows are apart: each row of an array such as `double **A`, or all of a plain
/// array that a row may overlap. No two may share a byte, unless both are only read.
struct RowSet {
  int array = 0;
  isl::set elements;  ///< What the region may touch; bounded.
  bool is_written = false;
  int depth = 0;  ///< How many of its subscripts pick the row. The region reads each of those pointers.
  int table = 0;  ///< With a depth: the array of the outermost pointers.
};

/// How the region sits in Program::c_file. Code generation replaces `range` by
///     declarations  if (guard) { locals; new loops; final values } else { fallback }
struct Placement {
  SourceRange range;
  bool needs_braces = false;  ///< It is the unbraced body of a loop or an `if`.
  /// Declarations, without initialisers, of what the region declares and later code still uses.
  std::vector<std::string> declarations;
  std::string fallback;  ///< The original text, with those declarations turned into assignments.
  /// Variables that the region declares and statements use as memory. Generated code declares them, and
  /// renames one if its name is taken.
  std::vector<const Variable*> locals;
  /// Recomputed variables that later code may read. Each is assigned where its value is defined.
  std::vector<Binding> final_values;
  std::vector<MacroFact> macro_facts;  ///< Those that the model rests on.
  std::vector<SourceNest> nests;
};

/// How the domains were built, for the page to replay.
struct Construction {
  struct Block {
    std::string name;
    std::string text;  ///< Its instructions and its condition, one a line.
    SourceRange range;
    std::vector<std::pair<int, std::string>> successors;  ///< Block index and edge label.
    int loop_depth = 0;
    bool boxed = false;
    bool error = false;
  };
  /// The sets of one block as one pass left them, in isl notation.
  struct Update {
    int block = 0;
    std::string domain;
    std::string invalid;
  };
  struct Pass {
    std::string name;
    std::string explanation;
    std::vector<Update> updates;
  };

  std::vector<Block> blocks;
  std::vector<Pass> passes;
};

/// A schedule given in isl notation, which may say more than a Schedule can. Code generation uses it as
/// it stands when there are no steps.
struct GivenSchedule {
  std::optional<isl::schedule> tree;
  std::optional<isl::union_map> map;
  std::optional<isl::union_map> options;
};

struct Scop {
  std::string function;
  std::vector<Parameter> parameters;
  std::vector<Array> arrays;  ///< In order of declaration.
  std::vector<Statement> statements;
  Schedule original;

  isl::set context;  ///< Known, never tested: the ranges of types and the user's facts.
  isl::set assumed;
  isl::set invalid;
  std::vector<Assumption> assumptions;
  std::vector<OverlapTest> overlap_tests;
  std::vector<IndexScan> index_scans;
  std::vector<RowSet> row_sets;
  std::vector<Trusted> trusted;
  /// A test on data or a call may end the program before the loops have touched all that the model says.
  bool may_stop_early = false;

  std::vector<AuthorLoop> author_loops;
  Pragma enclosing;              ///< The strictest of the author's pragmas that the region lies under.
  std::string thread_local_use;  ///< A thread-local variable that it or a function below it uses, if any.

  Placement placement;
  std::optional<GivenSchedule> given;
  std::optional<Construction> construction;

  /// Whether it is one `omp for` loop. All threads of a team then run the new code, and must share its work.
  bool is_shared_by_team() const { return !author_loops.empty() && author_loops[0].pragma->shares; }

  /// The parameter values for which the model holds.
  isl::set valid() const { return context.intersect(assumed).subtract(invalid); }
};

}  // namespace polyplay
