// Prints statement instances in the source's own words.
//
// A variable that is a function of the iterators gives way to its value, converted to the variable's type
// wherever that could matter. Where the text cannot be changed, as in a macro's body, or the value is long,
// the variable is declared first.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "codegen/ir/code.h"
#include "codegen/passes/cells.h"
#include "codegen/passes/registers.h"
#include "codegen/passes/updates.h"
#include "codegen/print/mention.h"
#include "codegen/print/passage.h"

namespace polyplay::codegen {

/// What holds at one place in the generated code.
struct Scope {
  Ranges ranges;
  std::set<std::string> loop_names;
  bool in_parallel = false;
  bool in_simd = false;
  std::set<int> copied;                     ///< Arrays of which each thread has a copy.
  std::map<int, Accumulator> accumulators;  ///< By array.
  enum Exclusion { kAtomic, kCritical };
  /// Arrays that threads reduce into without copies of their own.
  std::map<int, Exclusion> shared_reductions;

  /// Whether reductions into the array are not printed as they stand.
  bool redirects(int array) const {
    return accumulators.contains(array) || shared_reductions.contains(array);
  }

  /// A variable that takes the place of an element's text.
  struct StandIn {
    int end = 0;
    std::string name;
  };
  std::map<const Code*, std::map<int, StandIn>> stand_ins;  ///< By instance, then by where the text begins.
};

class StatementPrinter {
 public:
  StatementPrinter(const Frame& frame, const std::vector<Cells>& cells);

  /// `labels` numbers the copies of boxes that have labels.
  Passage print(const Code& instance, const Scope& scope, TermPrinter& terms, int& labels) const;

  /// One of the instance's elements, as an expression that needs no declaration.
  std::string text_of(const Code& instance, TextSpan element, const Scope& scope, TermPrinter& terms) const;

  const std::vector<Element>& elements(int statement) const;

  /// The statement must be a reduction.
  const Update& update(int statement) const { return prepared_[statement].update; }

  /// For an instance whose update takes one.
  Accumulator accumulator_for(const Code& instance, int unsigned_bits, const Scope& scope,
                              TermPrinter& terms) const;

  /// The expansion that the statement has in place of the variable, if any.
  const Cells* cells_for(int statement, const Variable* variable) const;

  /// As plan_registers gives them. Each loop is planned once, however often it is printed.
  const std::vector<Register>& registers_of(const Code& loop, bool independent) const;

  /// The names that a loop around this instance must leave visible.
  const std::set<std::string>& names_used_by(int statement) const { return prepared_[statement].names; }

  /// Other than those that compile to an instruction or two.
  bool calls_function(int statement) const { return prepared_[statement].calls_function; }

  /// The source variable that, in this instance, has just the symbol's value.
  const Variable* variable_for(const Code& instance, int symbol) const;

  /// Whether some statement or final value refers to this variable's own storage.
  bool needs_storage(const Variable* variable) const;

  /// The value of a bound variable, as C that can be assigned to it.
  Printed value_of(const Binding& binding, const Term& value, const Ranges& ranges, TermPrinter& terms) const;

 private:
  struct BoundValue {
    InstanceFunction value;
    std::vector<std::vector<InstanceFunction>> products;
  };
  struct Prepared {
    std::vector<MentionSite> sites;
    std::vector<BoundValue> values;  ///< By binding.
    std::set<std::string> names;
    bool calls_function = false;
    Update update;
  };
  class Instance;

  Term evaluate(const BoundValue& bound, const Code& instance) const;
  Printed pointer(const Binding& binding, const Term& bytes, const Ranges& ranges, TermPrinter& terms) const;

  const Frame& frame_;
  const std::vector<Cells>& cells_;
  std::vector<Prepared> prepared_;
  mutable std::map<int, std::vector<Element>> elements_;  ///< By statement.
  mutable std::map<std::pair<const Code*, bool>, std::vector<Register>> registers_;
};

/// The product, with the factors' common divisors moved to the front: (8i + 8) · m is 8 · ((i + 1) · m).
Term product_of(const std::vector<Term>& factors);

}  // namespace polyplay::codegen
