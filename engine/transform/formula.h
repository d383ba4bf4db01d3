// The affine expressions and conditions that steps take: `at=n/2`, `where="i < 3 && j != i"`.
//
// They use C's operators, or isl's (`and`, `or`, `not`, `mod`, `=`, `2n`, `0 <= i < n`), with `min`, `max`
// and `floor`. Division rounds down.
#pragma once

#include <string>
#include <vector>

#include "transform/transform.h"

namespace polyplay::transform {

/// A name that a formula may use, with its value on the formula's space.
struct NamedValue {
  std::string name;
  isl::pw_aff value;
};

/// Of several terms with one name, the last counts. Both throw Error(Failure::kUsage), located in `word`.
isl::pw_aff read_number(const Step::Word& word, const isl::space& space,
                        const std::vector<NamedValue>& terms);
isl::set read_condition(const Step::Word& word, const isl::space& space,
                        const std::vector<NamedValue>& terms);

}  // namespace polyplay::transform
