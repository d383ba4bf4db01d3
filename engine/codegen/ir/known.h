// What is known at one place in generated code, exactly: the values that the parameters and the variables of
// the loops round it can have together. Each of those is a parameter of an isl set.
//
// Ranges knows that `i` is in [0, 2^31 - 2]. This knows that it is even, and less than `n`.
#pragma once

#include <memory>

#include "codegen/ir/code.h"
#include "codegen/ir/isl_terms.h"

namespace polyplay::codegen {

class Known {
 public:
  Known(const isl::set& context, const Environment& parameters);

  /// Absent for a term that is not quasi-affine.
  std::optional<isl::pw_aff> function_of(const Term& term) const;
  std::optional<isl::set> set_of(const Term& condition) const;

  /// A condition that is not quasi-affine adds nothing.
  Known given(const Term& condition) const;
  /// At the test of a kFor: its variable is the first value, or any number of steps past it.
  Known at_test_of(const Code& loop) const;
  /// In the body of a kFor or a kLet.
  Known inside(const Code& code) const;

  bool implies(const Term& condition) const;
  /// The least value that the term takes here, if it has one.
  std::optional<Wide> least(const Term& term) const;

  const isl::set& values() const { return values_; }

 private:
  isl::set values_;
  std::shared_ptr<const std::map<int, std::string>> names_;  ///< Of the parameters, by symbol.
};

}  // namespace polyplay::codegen
