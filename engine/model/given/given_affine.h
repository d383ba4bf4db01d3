// Integer expressions of a statement's "do", as functions of its instances.
#pragma once

#include <optional>

#include "model/scop.h"

namespace polyplay::given {

/// The instances that evaluate some part of an expression.
struct Reach {
  isl::set instances;
  bool exact = true;  ///< False where data decide, so that only some of them may.
};

class AffineReader {
 public:
  AffineReader(const Scop& scop, const Statement& statement);

  /// The value of an iterator or a parameter of the model. Absent for any other variable.
  std::optional<isl::pw_aff> value_of(const Variable& variable) const;

  /// Absent if it is not quasi-affine, or if it may wrap around at one of the instances `where`.
  std::optional<isl::pw_aff> value(const Expr& expr, const isl::set& where);

  /// The part of `reach` in which the condition has this truth value.
  Reach narrowed(const Reach& reach, const Expr& condition, bool truth);

 private:
  std::optional<isl::pw_aff> unwrapped_value(const Expr& expr, const isl::set& where);
  std::optional<isl::pw_aff> arithmetic(const Expr& expr, const isl::set& where);
  std::optional<isl::set> comparison(const Expr& expr, const isl::set& where);
  isl::set within_type(const isl::pw_aff& value, const Type& type) const;

  const Scop& scop_;
  const Statement& statement_;
  isl::set everywhere_;
  isl::set known_;  ///< The context, and the ranges of the types of the variables read so far.
};

}  // namespace polyplay::given
