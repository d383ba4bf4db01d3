// What a statement does: typed expression trees of the Program, and how they are put together.
//
// An Access points at the node that loads or stores. Code generation replaces nodes, and `to_c` prints the
// rest in the author's words, with its macros and comments.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "program/program.h"
#include "support/isl.h"

namespace polyplay {

/// A variable that generated code does not keep up to date, because it is a function of the iterators:
/// an iterator itself, a derived counter, a stepping pointer.
struct Binding {
  const Variable* variable = nullptr;
  isl::pw_aff value;  ///< On the statement's domain, or on the parameters for a value after the region.
  /// For a pointer: C for addresses, valid all through the region; `value` is then bytes past one of them.
  std::vector<std::string> bases;
  /// With several bases, as for buffers that are swapped after each sweep: the index of the one in use.
  std::optional<isl::pw_aff> choice;
  /// Added to `value`: the product of each list. This is how `k = i * m + j` and `row = A + i * m` are bound.
  std::vector<std::vector<isl::pw_aff>> products;
};

/// One part of a body. A plain statement is one action, and so is a box that has a text of its own. A box
/// that is only a part of the flow graph is a list of actions with jumps among them. Predicates come before
/// either.
struct Action {
  enum Kind {
    kEvaluate,    ///< Its one tree.
    kInitialise,  ///< Its one tree, `x = init`, is a declarator's. The declaration itself has moved.
    kConstructs,  ///< Whole statements of the source. The trees are all that they evaluate.
    kOnlyIf,      ///< A predicate: the actions after it run only if its one tree is true.
    kOnlyUnless,
    kLabel,   ///< `labels[0]` stands here.
    kGoto,    ///< To `labels[0]`.
    kGotoIf,  ///< To `labels[0]`, if its one tree is true.
    kGotoUnless,
    kSwitch,  ///< On its one tree: to `labels[k]` for `cases[k]`, and else on.
  };

  Kind kind = kEvaluate;
  std::vector<const Expr*> trees;
  /// The author's words for it; for kInitialise, those of the value. Unknown where it is printed anew, with
  /// its macros expanded.
  SourceRange text;
  std::span<const Construct> constructs;
  bool ends_early = false;  ///< The constructs hold a `break` or a `continue` that leaves them.
  std::vector<int> labels;
  std::vector<long long> cases;

  bool is_predicate() const { return kind == kOnlyIf || kind == kOnlyUnless; }
};

struct Body {
  std::vector<Action> actions;
  bool is_simple = true;         ///< It is one kEvaluate or kInitialise, and neither a box nor predicated.
  const Expr* effect = nullptr;  ///< The tree of a simple statement, unless a given model supplies it.
  ExprPtr made;                  ///< Owns a tree that no Program does.

  std::vector<const Variable*> variables;  ///< Those that it uses and does not declare, but for functions.
  /// Those of them with a use that cannot be replaced, such as one in a macro's body, and bound variables
  /// that it changes. These must be in scope under their own names.
  std::vector<const Variable*> hidden;
  /// The identifiers that its text has whatever takes the place of the other variables.
  std::set<std::string> names;
  std::vector<Binding> bindings;  ///< Values before the statement, for those of `variables` that have one.

  size_t count_predicates() const;
  bool has_jumps() const;
  bool uses(const Variable* variable) const;
  bool hides(const Variable* variable) const;
  const Binding* binding_of(const Variable* variable) const;
};

/// One or more complete C statements. Lines after the first are indented relative to it. The author's labels
/// are left out, since a copy would define them twice, and `label_suffix` makes those of jumps unique.
/// In the author's words only a spelled node can be replaced, and all copies of it alike.
std::string to_c(const Sources& sources, const Body& body, const Replacements& replacements = {},
                 const std::string& label_suffix = "");

/// The same for one spelled expression.
std::string as_written(const Sources& sources, const Expr& expr, const Replacements& replacements);

/// The text, with its later lines indented relative to its first.
std::string as_written(const Sources& sources, SourceRange text);

/// A declarator that has an initialiser, as an assignment.
Action initialisation(const Instruction& declarator);

/// Fills in `variables`, `hidden` and `names` from the actions. Variables that are its own count as words.
/// Variables that are `hidden` already stay so.
void find_uses(const Sources& sources, Body& body, const std::function<bool(const Variable*)>& is_own);

}  // namespace polyplay
