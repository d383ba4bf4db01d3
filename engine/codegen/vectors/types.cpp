#include "codegen/vectors/types.h"

#include <bit>

namespace polyplay::codegen {

std::optional<LaneType> lane_type_of(const Type& type) {
  if (type.is_volatile || type.is_dependent || type.is_bit_precise || type.bits > 64 ||
      !std::has_single_bit(static_cast<unsigned>(type.bits)))
    return std::nullopt;
  if (type.kind == Type::kFloating && type.bits >= 32) return LaneType{LaneType::kFloating, type.bits};
  if (type.kind != Type::kInteger || type.bits < 8) return std::nullopt;
  return LaneType{type.is_signed ? LaneType::kSigned : LaneType::kUnsigned, type.bits};
}

TypePtr VectorTypes::scalar(LaneType type) const {
  if (type.kind == LaneType::kFloating) return type_named(type.bits == 32 ? "float" : "double");
  const std::string size = type.bits == 8    ? "char"
                           : type.bits == 16 ? "short"
                           : type.bits == 32 ? "int"
                                             : frame_.wide.spelling;
  return type_named((type.kind == LaneType::kUnsigned ? "unsigned "
                     : type.bits == 8                 ? "signed "
                                                      : "") +
                    size);
}

TypePtr VectorTypes::vector(LaneType type, int lanes) {
  TypePtr& known = vectors_[{type, lanes}];
  if (!known) {
    known = type_named(frame_.reserve(std::string("pp_") + "iuf"[type.kind] + std::to_string(type.bits) +
                                      "x" + std::to_string(lanes)));
  }
  return known;
}

Value VectorTypes::zero(LaneType type, int lanes) {
  const std::string literal = "(" + vector(type, lanes)->spelling + "){0}";
  if (frame_.declares_in_for()) return {.kind = Value::kText, .text = literal, .precedence = kUnary};
  return {.kind = Value::kText, .text = "(__extension__ " + literal + ")"};
}

std::vector<Code> VectorTypes::declarations() const {
  std::vector<Code> all;
  for (const auto& [shape, name] : vectors_) {
    const auto& [type, lanes] = shape;
    const int bytes = type.bits / 8;
    all.push_back(declaration(
        name->spelling,
        type_named(scalar(type)->spelling + " __attribute__((vector_size(" + std::to_string(bytes * lanes) +
                   "), aligned(" + std::to_string(bytes) + "), may_alias))")));
    all.back().text = "typedef ";
  }
  return all;
}

}  // namespace polyplay::codegen
