// One vector's worth of a loop of lanes, while the `vectors` pass works on it: a kFor over the symbol `lane`,
// from 0, whose statements have their iterators in terms of it.
#pragma once

#include <map>
#include <optional>

#include "codegen/analysis/cells.h"
#include "codegen/vectors/effects.h"
#include "codegen/vectors/types.h"

namespace polyplay::codegen {

/// The elements that an operand names in the lanes.
struct Reference {
  int array = 0;
  int buffer = -1;
  std::vector<Term> subscripts;  ///< In a buffer: the position, and then CellUse::coordinates.

  bool operator==(const Reference&) const = default;
};

/// A reference that a variable stands for, all through a loop.
struct HeldVector {
  Reference reference;
  int lanes = 0;
  Value variable;
};

/// What all vector loops of a region share.
class VectorContext {
 public:
  VectorContext(Frame& frame, const std::vector<BufferLayout>& cells, int& next_symbol);

  bool is_vector_loop(const Code& code) const { return code.kind == Code::kFor && code.symbol == lane; }
  static int lanes_of(const Code& vector_loop) {
    return static_cast<int>(vector_loop.last.value().constant) + 1;
  }
  /// One of the same lanes, with this body.
  Code for_each_lane(int lanes, Code body) const;

  /// Null if this part of the body of a loop of lanes has to run for one lane after another.
  const VectorForm* form_of(const Code& code, const Loop& loop);
  /// The scalars of which each lane has its own.
  std::vector<const Variable*> privates_of(const Loop& loop) const;

  /// The indices of the statement's accesses that the operand makes.
  std::vector<int> accesses_of(const Code& instance, const Expr& operand) const;
  /// Absent for a plain variable, and where the model does not know the element.
  std::optional<Reference> reference_of(const Code& instance, const Expr& operand);
  /// By how much a subscript grows from one lane to the next. Absent if that varies.
  std::optional<Wide> stride_of(const Term& subscript) const;
  bool is_contiguous(const Reference& reference) const;

  Frame& frame;
  const std::vector<BufferLayout>& cells;
  int& next_symbol;
  const int lane;
  /// Without the threads' buffers, which would hide that lanes too need copies of those variables.
  const std::map<int, LoopFacts> facts;
  VectorTypes types;

 private:
  std::map<int, std::optional<VectorForm>> forms_;  ///< By statement.
  std::map<AccessId, std::optional<std::vector<InstanceFunction>>> subscripts_;
};

}  // namespace polyplay::codegen
