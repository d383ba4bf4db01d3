// The forms of one update of a reduction, as expressions. model/accumulation.h says what they guarantee.
#pragma once

#include <optional>

#include "model/scop.h"

namespace polyplay::model {

struct UpdateForm {
  const Expr* update = nullptr;
  std::string op;
  Accumulation::Exactness exactness = Accumulation::kNever;
  std::vector<const Expr*> uses;  ///< Of the target.
  bool takes_ties = false;        ///< For an extremum under a test: an equal value replaces the old one.
  bool holds_values = false;      ///< For the same: the target holds each candidate without rounding.
};

/// `x += e`, `x = fmax(x, e)`, `x = 1` and the like, where the value of `effect` is not used.
std::optional<UpdateForm> match_update(const Program& program, const Expr& effect);

/// `if (e > x) x = e;` and the like, where `effect` runs just if `test` has the value `outcome`.
std::optional<UpdateForm> match_tested_extremum(const Program& program, const Expr& test, bool outcome,
                                                const Expr& effect);

/// Whether it calls nothing, changes nothing, and divides no integer by a variable.
bool is_plain_arithmetic(const Expr& expr);

}  // namespace polyplay::model
