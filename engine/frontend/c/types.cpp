// Types are immutable: each change is a copy.
#include "frontend/c/types.h"

#include <algorithm>

namespace polyplay::frontend {
namespace {

TypePtr make(Type type) {
  if (type.element) type.height = type.element->height + 1;
  if (type.length) type.height = std::max(type.height, type.length->height + 1);
  for (const TypePtr& parameter : type.parameters) type.height = std::max(type.height, parameter->height + 1);
  return std::make_shared<const Type>(std::move(type));
}

/// Only the compiler knows it, so it is spelled as the type of a sum: `decltype((T)0 + (int)0)`.
TypePtr dependent_common_type(const Type& a, const Type& b) {
  const auto is_sum_with = [](const Type& sum, const Type& other) {
    return sum.spelling.starts_with("decltype((") &&
           (sum.spelling == other.spelling ||
            sum.spelling.find("((" + other.spelling + ")0 +") != std::string::npos ||
            sum.spelling.find("+ (" + other.spelling + ")0") != std::string::npos);
  };
  if (is_sum_with(a, b)) return dependent_type(a.spelling);
  if (is_sum_with(b, a)) return dependent_type(b.spelling);
  constexpr size_t kLongest = 1000;
  if (a.spelling.size() + b.spelling.size() > kLongest) return unknown_type();
  return dependent_type("decltype((" + a.spelling + ")0 + (" + b.spelling + ")0)");
}

}  // namespace

TypePtr void_type() { return make({.kind = Type::kVoid, .spelling = "void"}); }
TypePtr bool_type() {
  return make({.kind = Type::kBool, .bits = 1, .is_signed = false, .spelling = "_Bool"});
}
TypePtr size_type() { return integer_type(64, false); }

TypePtr int_type() {
  static const TypePtr kInt = make({.kind = Type::kInteger, .bits = 32, .spelling = "int"});
  return kInt;
}

TypePtr integer_type(int bits, bool is_signed, std::string spelling) {
  if (spelling.empty()) {
    if (bits == 32 && is_signed) return int_type();
    spelling = bits == 8    ? "char"
               : bits == 16 ? "short"
               : bits == 32 ? "int"
               : bits == 64 ? "long"
                            : "__int128";
    spelling.insert(0, !is_signed ? "unsigned " : bits == 8 ? "signed " : "");
  }
  return make(
      {.kind = Type::kInteger, .bits = bits, .is_signed = is_signed, .spelling = std::move(spelling)});
}

TypePtr bit_precise_type(int bits, bool is_signed) {
  return make({.kind = Type::kInteger,
               .bits = bits,
               .is_signed = is_signed,
               .is_bit_precise = true,
               .spelling = (is_signed ? "_BitInt(" : "unsigned _BitInt(") + std::to_string(bits) + ")"});
}

TypePtr floating_type(int bits) {
  static const TypePtr kDouble = make({.kind = Type::kFloating, .bits = 64, .spelling = "double"});
  if (bits == 64) return kDouble;
  return make({.kind = Type::kFloating,
               .bits = bits,
               .spelling = bits == 16   ? "_Float16"
                           : bits == 32 ? "float"
                                        : "long double"});
}

TypePtr unknown_type(std::string spelling) {
  static const TypePtr kNameless = make({});
  return spelling.empty() ? kNameless : make({.spelling = std::move(spelling)});
}

TypePtr pointer_to(TypePtr element) {
  return make({.kind = Type::kPointer, .bits = 64, .is_signed = false, .element = std::move(element)});
}

TypePtr array_of(TypePtr element, ExprPtr length) {
  return make({.kind = Type::kArray, .element = std::move(element), .length = std::move(length)});
}

TypePtr function_returning(TypePtr result, std::vector<TypePtr> parameters, bool is_variadic) {
  return make({.kind = Type::kFunction,
               .element = std::move(result),
               .parameters = std::move(parameters),
               .is_variadic = is_variadic});
}

TypePtr qualified(const TypePtr& type, Qualifiers qualifiers) {
  if (!qualifiers.is_const && !qualifiers.is_volatile && !qualifiers.is_restrict) return type;
  if (type->kind == Type::kArray) {
    TypePtr array = array_of(qualified(type->element, qualifiers), type->length);
    if (type->is_std_array) array = as_std_array(array);
    return type->is_realigned ? realigned(array) : array;
  }
  Type copy = *type;
  copy.is_const |= qualifiers.is_const;
  copy.is_volatile |= qualifiers.is_volatile;
  copy.is_restrict |= qualifiers.is_restrict;
  copy.is_atomic |= qualifiers.is_atomic;
  return make(std::move(copy));
}

TypePtr unqualified(const TypePtr& type) {
  if (!type->is_const && !type->is_volatile && !type->is_restrict) return type;
  Type copy = *type;
  copy.is_const = copy.is_volatile = copy.is_restrict = copy.is_atomic = false;
  return make(std::move(copy));
}

TypePtr spelled_as(const TypePtr& type, std::string spelling) {
  Type copy = *type;
  copy.spelling = std::move(spelling);
  const Type* element = type.get();
  while (element->kind == Type::kArray) element = element->element.get();
  if (element->is_const || element->is_restrict) copy.unqualified = make(assignable(*type));
  return make(std::move(copy));
}

TypePtr realigned(const TypePtr& type) {
  Type copy = *type;
  copy.is_realigned = true;
  return make(std::move(copy));
}

TypePtr as_std_array(const TypePtr& array) {
  Type copy = *array;
  copy.is_std_array = true;
  return make(std::move(copy));
}

TypePtr dependent_type(std::string spelling) {
  return make({.kind = Type::kFloating, .bits = 64, .spelling = std::move(spelling), .is_dependent = true});
}

bool same_representation(const Type& a, const Type& b) {
  if ((a.is_dependent || b.is_dependent) && a.spelling != b.spelling) return false;
  if (a.kind != b.kind || a.bits != b.bits || a.is_signed != b.is_signed || a.record != b.record)
    return false;
  return !a.element || same_representation(*a.element, *b.element);
}

TypePtr promoted(const TypePtr& type) {
  if (type->is_dependent) return dependent_common_type(*type, *type);
  return type->is_integer() && type->bits < 32 && !type->is_bit_precise ? int_type() : unqualified(type);
}

TypePtr common_type(const TypePtr& a, const TypePtr& b) {
  if (!is_arithmetic(*a) || !is_arithmetic(*b)) return unknown_type();
  if (a->is_dependent || b->is_dependent) return dependent_common_type(*a, *b);
  const TypePtr x = promoted(a);
  const TypePtr y = promoted(b);
  if (x->kind != y->kind) return x->kind == Type::kFloating ? x : y;
  if (x->bits != y->bits) return x->bits > y->bits ? x : y;
  return x->is_signed && !y->is_signed ? y : x;
}

std::optional<long long> alignment_of(const Type& type) {
  // `_Atomic`, which is read as `volatile`, may raise a structure's alignment.
  if (type.is_realigned || (type.record && type.is_volatile)) return {};
  if (type.kind == Type::kArray) return alignment_of(*type.element);
  if (type.kind == Type::kRecord) return type.record->alignment;
  return type.is_bit_precise && type.bits > 64 ? 8 : size_in_bytes(type);
}

void lay_out(Record& record) {
  constexpr long long kLargest = 1LL << 40;
  const auto round_up = [](long long bytes, long long unit) { return (bytes + unit - 1) / unit * unit; };
  long long end = 0;
  long long alignment = 1;
  for (Field& field : record.fields) {
    const auto bytes = size_in_bytes(*field.type);
    const auto unit = alignment_of(*field.type);
    if (!unit) return;
    field.byte_offset = record.is_union ? 0 : round_up(end, *unit);
    if (!bytes || *bytes > kLargest) return;
    end = std::max(end, *field.byte_offset + *bytes);
    alignment = std::max(alignment, *unit);
  }
  record.alignment = alignment;
  record.bytes = round_up(end, alignment);
}

}  // namespace polyplay::frontend
