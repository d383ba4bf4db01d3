// The conditions under which the new code is right.
//
// They come in an order in which each makes the next safe to evaluate: the values of macros, the ranges
// of parameters, tile sizes, the model's assumptions, products of trip counts, and the overlap of arrays.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "codegen/frame.h"

namespace polyplay::codegen {

/// Keeps some parameters within ±`size`, so that arithmetic on them fits the wide type.
struct Limit {
  Wide size = Interval::kUnbounded;
  std::set<int> symbols;

  /// The test, for those of the parameters that are in `among`.
  Term test(const std::set<int>& among) const;
};

/// A typedef or a macro may name another type in another compilation, so C works out its size.
Value bytes_of_element(const Array& array);

class Conditions {
 public:
  /// Each list in `counts` must have a product below kLargestCount.
  Conditions(const Frame& frame, std::vector<std::vector<Term>> counts);

  /// What holds before any test.
  const Ranges& known() const { return known_; }

  /// The conditions on macros, in C and for `#if`.
  std::vector<Value> macro_tests(bool for_preprocessor) const;

  /// The operands of the guard's `&&`. Narrows `ranges` to what holds once they have passed.
  std::vector<Value> tests(const Limit& limit, Ranges& ranges) const;
  /// Those that follow.
  std::vector<Value> overlap_tests(const Ranges& ranges) const;
  /// Whether the input is found by a scan of an index array, or computed from one that is.
  bool follows_scans(const Input& input) const;
  /// What `tests` says of the other inputs. It makes the scans safe.
  std::vector<Value> tests_before_scans(const Limit& limit) const;
  /// The addresses of the first of the elements, and just past the last.
  std::pair<Value, Value> ends_of(int array, const isl::set& elements) const;

 private:
  /// From the first element that the region touches to the last.
  struct Extent {
    const Array* array = nullptr;
    std::vector<Term> first;
    std::vector<Term> last;
    /// Both ends are sure to exist, and C names them by these subscripts, so the test can take their
    /// addresses.
    bool has_addresses = false;
    std::vector<Term> sizes;  ///< Otherwise: of each dimension but the first.
  };
  struct Overlap {
    Term touched;  ///< Both arrays are.
    Extent first;
    Extent second;
  };

  Extent extent_of(int array, const isl::set& elements) const;
  Value apart_where(const Term& touched, const Ranges& ranges) const;
  Value address(const Extent& extent, bool end) const;

  const Frame& frame_;
  std::vector<std::vector<Term>> counts_;
  Ranges known_;
  Term holds_;  ///< The model's assumptions, and that tile sizes are positive.
  std::vector<Overlap> overlaps_;
};

}  // namespace polyplay::codegen
