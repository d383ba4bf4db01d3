// The loop IR: the statements of generated code, before they have layout.
//
// It starts as isl's AST in terms of the user's loops, with bounds that are mathematical terms and instances
// that are only a statement's number and its iterators. Each pass of lower.cpp makes it more like C.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "codegen/ir/ranges.h"
#include "codegen/ir/value.h"
#include "model/scop.h"

namespace polyplay::codegen {

/// How the iterations of a loop are run. With nothing set, they run one after another.
struct Mapping {
  struct Reduced {
    Value op;  ///< The name of one of OpenMP's operators, or the symbol of a kCombiner.
    Value variable;
  };

  bool threads = false;
  bool is_shared = false;    ///< Those threads are the author's team, which runs the code round the loop too.
  bool lanes = false;        ///< Of vectors that the C compiler makes.
  bool is_hinted = false;    ///< The C compiler is told, without OpenMP, that they are independent.
  std::string team_clauses;  ///< The author's, or a schedule.
  int collapsed = 0;         ///< How many of the loops that are perfectly nested in it run with it.
  bool is_collapsed = false;       ///< It is one of those, and has no directive of its own to print.
  int safe_length = 0;             ///< The most lanes, or 0 for any number.
  std::optional<Value> condition;  ///< Threads start only where this holds.
  std::vector<Value> privates;
  std::vector<Reduced> reductions;

  bool has_directive() const { return threads || lanes || is_collapsed; }
};

/// What takes the place of one of a statement's variables, until the `bind` pass puts it there.
struct Place {
  const Variable* variable = nullptr;
  Value value;
  bool is_memory = false;  ///< It is where the variable is kept. Otherwise it is the variable's value.
};

/// The cell of a buffer that an access uses.
struct CellUse {
  int buffer = 0;   ///< Index in Schedule::buffers.
  int access = -1;  ///< Index in Statement::accesses; -1 for a copy.
  Term position;
  std::vector<Term> coordinates;  ///< Those that `position` is made of. Empty if one is a quotient.
};

struct Code {
  enum Kind {
    /// `symbol` runs from `value` through `last`, by `step`. After the `widths` pass, `values` are the first
    /// value, the step and the test, if there is one.
    kFor,
    kLet,  ///< `symbol` is `value` within `body`. The `widths` pass makes it a kDeclare.
    kIf,   ///< On the one of `values` if it has one, and otherwise on `value`.
    /// Of `statement`, at `iterators`. After the `statements` pass, `values` are the trees of its actions.
    kInstance,
    /// The start of an iteration of the loop for which the buffer in `cells` lasts, and its end. The
    /// `storage`
    /// pass puts the copies there.
    kCopyIn,
    kCopyOut,
    kBlock,      ///< `body`. In every list, declarations come first, and reach to its end.
    kDeclare,    ///< A variable. It starts as the one of `values`, if it has one.
    kAllocate,   ///< An array of `values[0]` elements of `type`.
    kCombiner,   ///< An operator for `reduction` clauses on `type`, which `text` defines.
    kEvaluate,   ///< `values[0]`.
    kDirective,  ///< `text`, followed by its `values`.
    kBuildIf,    ///< `text` is an `#if` or an `#ifdef`. Its branches are no scopes.
    kFallback,   ///< The original code, or a trap.
    kOriginal,   ///< The original code in any case.
    kBarrier,    ///< Each thread of the team waits for the others.
  };
  /// How much a variable's name may differ from `name`.
  enum Naming {
    kExact,
    kLikeSource,  ///< It stands for the source's variable of that name, and takes that name if it can.
    kFresh,       ///< It gets a name that the program does not have.
  };
  /// How a piece of code keeps other threads out.
  enum Exclusion { kNone, kAtomic, kCritical, kMaster };

  Kind kind = kInstance;
  Term value;
  std::vector<Code> body;
  std::vector<Code> otherwise;
  std::vector<Value> values;
  std::string text;  ///< For a kDeclare, what stands before its type.

  int symbol = 0;  ///< 0 for a variable that is used by its exact name.
  std::string name;
  Naming naming = kLikeSource;
  /// Before the `widths` pass, a kFor or a kLet has that of the source's variable, if it stands for one. A
  /// kFor whose variable is declared outside it has none.
  TypePtr type;
  std::optional<Value> type_of;  ///< In place of `type`: an expression that has it.
  bool is_constexpr = false;     ///< For a kIf of C++ that the compiler decides.
  bool is_on_heap = false;       ///< For a kAllocate.

  const Loop* loop = nullptr;  ///< Null for a variable of isl's or of a pass's own making.
  std::optional<Term> last;    ///< Absent for an endless loop.
  Term step;                   ///< Positive.
  bool descending = false;
  bool is_entered = false;   ///< It is known to run at least once.
  Term known = constant(1);  ///< A condition that holds in a kLet's body.
  Mapping mapping;
  bool holds_counters = false;  ///< This kBlock declares the variables of its loops, where a `for` cannot.

  int statement = -1;           ///< -1 for one that only a given schedule tree knows; `text` is its name.
  const Leaf* leaf = nullptr;   ///< Null under a given schedule.
  std::vector<Term> iterators;  ///< Until the `bind` pass.
  /// Until the `storage` pass, the values of loops around it in their printed units: of all of them for a
  /// copy, and for an instance that uses a buffer, of those whose values divide.
  std::vector<Term> times;
  std::vector<CellUse> cells;
  std::vector<Place> places;
  bool is_redirected = false;  ///< Its reduction goes to an accumulator, or excludes other threads.
  size_t hoisted = 0;          ///< So many of its predicates are tested outside the loops round it.
  Exclusion exclusion = kNone;
  std::string label_suffix;  ///< Keeps the labels of this copy apart from those of others.

  std::string note;                   ///< Ours: "Full tiles".
  std::vector<std::string> comments;  ///< The author's, whole.

  bool declares() const { return kind == kDeclare || kind == kAllocate || kind == kCombiner; }
};

struct Nest {
  std::vector<Code> code;
  int next_symbol = kFirstLocalSymbol;
  /// Lists of functions of the parameters. The guard must keep each product below kLargestCount.
  std::vector<std::vector<Term>> counts;
  Ranges ranges;  ///< What is known of the parameters where the code starts.
};

Code block(std::vector<Code> body);
/// Of a variable that is used by its exact name.
Code declaration(std::string name, TypePtr type, std::optional<Value> first = {});
Code evaluation(Value value);
Code branch(Term condition, Code then);
/// From 0 through `count` - 1. Its body is empty.
Code counting_loop(int symbol, std::string name, const Term& count);

/// Makes `code` a block of `before`, itself and `after`. Its note and its comments go to the block.
void surround(Code& code, std::vector<Code> before, std::vector<Code> after = {});
/// Puts it under a test, in the same way.
void put_under(Code& code, Term condition);
/// The same for the body of a loop.
void surround(std::vector<Code>& body, std::vector<Code> before, std::vector<Code> after = {});

/// Where the loop has at least one iteration. It must have a last value.
Term is_entered(const Code& loop);

/// The ranges in the body of a kFor, a kLet or a kIf; those of any other code stay as they are.
Ranges inside(const Code& code, const Ranges& ranges);
Ranges in_else(const Code& code, const Ranges& ranges);

/// Calls `visit` on each part of `code`, parents first.
void for_each_code(const Code& code, const std::function<void(const Code&)>& visit);
/// The same for a list. What `visit` puts in a part's place is not visited.
void rewrite_inside_out(std::vector<Code>& list, const std::function<void(Code&)>& visit);

/// Calls `visit` on each of the expressions that the code itself holds, and not on those of its body.
void for_each_value(Code& code, const std::function<void(Value&)>& visit);
void for_each_value(const Code& code, const std::function<void(const Value&)>& visit);

/// The instances of the scop's statements, in the order of the code.
std::vector<const Code*> instances_in(const Code& code);

}  // namespace polyplay::codegen
