// The value of a variable that is a function of the iterators or the parameters: an iterator itself, a
// derived counter, a stepping pointer.
#pragma once

#include "codegen/frame.h"

namespace polyplay::codegen {

struct BoundTerms {
  Term value;   ///< With its products.
  Term choice;  ///< The index of a pointer's base.
};

/// The binding's value as a term, given one for each of its functions. For a pointer it is in bytes.
BoundTerms terms_of(const Binding& binding, const std::function<Term(const isl::pw_aff&)>& term_for);

/// What the variable holds where its binding has that term.
Value value_of(const Frame& frame, const Binding& binding, const BoundTerms& terms);

/// The same value for the right of an `=`, which does its own conversion.
Value as_assigned(Value value);

}  // namespace polyplay::codegen
