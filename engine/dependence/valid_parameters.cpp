#include "dependence/valid_parameters.h"

namespace polyplay {

bool ValidParameters::admit_some_of(const isl::map& relation) const {
  if (relation.is_empty()) return false;
  // The pair that has just shown the relation not to be empty mostly has valid values. Testing it alone keeps
  // the limits of C's types, which are large numbers to isl, out of a problem with many variables.
  const isl::set values = isl::set(relation.wrap().sample_point()).params();
  return !values.is_disjoint(all_) || !relation.intersect_params(all_).is_empty();
}

}  // namespace polyplay
