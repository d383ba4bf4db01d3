// The parameter values for which a region's model holds, and whether a relation has a pair at one of them.
#pragma once

#include "model/scop.h"

namespace polyplay {

class ValidParameters {
 public:
  explicit ValidParameters(const Scop& scop) : all_(scop.valid()) {}

  bool admit_some_of(const isl::map& relation) const;

 private:
  isl::set all_;
};

}  // namespace polyplay
