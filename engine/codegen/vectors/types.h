// The types of explicit vectors, as GCC and Clang spell them:
//
//     typedef double __attribute__((vector_size(32), aligned(8), may_alias)) pp_f64x4;
//
// With `aligned` and `may_alias`, a pointer to any element can be read as a pointer to a vector.
#pragma once

#include <map>
#include <optional>

#include "codegen/frame.h"

namespace polyplay::codegen {

/// What one lane holds.
struct LaneType {
  enum Kind { kSigned, kUnsigned, kFloating };

  Kind kind = kSigned;
  int bits = 0;

  /// That of a comparison's result, which is -1 in the lanes where it holds and 0 in the others.
  LaneType mask() const { return {kSigned, bits}; }
  auto operator<=>(const LaneType&) const = default;
};

/// Absent for a type of which there are no vectors.
std::optional<LaneType> lane_type_of(const Type& type);

class VectorTypes {
 public:
  explicit VectorTypes(Frame& frame) : frame_(frame) {}

  TypePtr scalar(LaneType type) const;
  TypePtr vector(LaneType type, int lanes);
  Value zero(LaneType type, int lanes);
  /// The typedefs of all that were asked for.
  std::vector<Code> declarations() const;

 private:
  Frame& frame_;
  std::map<std::pair<LaneType, int>, TypePtr> vectors_;
};

}  // namespace polyplay::codegen
