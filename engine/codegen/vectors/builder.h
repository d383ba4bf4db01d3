// Writes the operations of vectors of one number of lanes, as a run of statements.
//
// What the vector extensions of GCC and Clang lack is a loop over the lanes, of which compilers make one
// instruction where they have it.
#pragma once

#include "codegen/vectors/vector_loop.h"

namespace polyplay::codegen {

/// A value in each lane. One that all lanes share may stay a scalar.
struct Lanewise {
  Value value;
  LaneType type;
  bool is_vector = true;
};

/// The lanes that are on, by -1 and 0. Absent for all.
using Mask = std::optional<Lanewise>;

class VectorBuilder {
 public:
  VectorBuilder(VectorContext& context, int lanes) : context_(context), lanes_(lanes) {}

  /// Declares one, with its first value if that is given.
  Lanewise variable(const std::string& name, LaneType type, std::optional<Value> first = std::nullopt);
  /// The same value, which may now be used several times.
  Lanewise kept(const Lanewise& vector, const std::string& name = "v");
  /// Its element in the lane of the loop that `gather` or `scatter` puts round it.
  Value in_lane(const Lanewise& operand);

  Lanewise broadcast(const Lanewise& operand);
  Lanewise convert(const Lanewise& operand, LaneType type);
  /// The same bits.
  Lanewise reinterpret(const Lanewise& operand, LaneType type);
  /// The operands have one type.
  Lanewise arithmetic(const Lanewise& left, Op op, const Lanewise& right);
  Lanewise compare(const Lanewise& left, Op op, const Lanewise& right);
  Lanewise blend(const Lanewise& mask, const Lanewise& then, const Lanewise& otherwise);
  Lanewise narrowed(const Mask& mask, const Lanewise& test);

  /// The vector that starts where the contiguous `element` is in the first lane. It can be assigned to.
  Lanewise in_memory(Value element, LaneType type);
  /// Evaluates a scalar in each lane that is on. The others get 0.
  Lanewise gather(Value scalar, LaneType type, const Mask& mask);
  void scatter(Value element, const Lanewise& vector, const Mask& mask);
  void assign(const Lanewise& target, const Lanewise& value, Op op = Op::kNone);
  void add(Code statement) { statements_.push_back(std::move(statement)); }

  /// The declarations, and then the statements.
  std::vector<Code> code() &&;

 private:
  void for_each_lane(Value effect, const Mask& mask);

  VectorContext& context_;
  int lanes_;
  std::vector<Code> declarations_;
  std::vector<Code> statements_;
};

}  // namespace polyplay::codegen
