// Makes C's types, and applies its rules for combining them (C11 6.3.1).
#pragma once

#include "program/expr.h"

namespace polyplay::frontend {

TypePtr void_type();
TypePtr bool_type();
TypePtr int_type();
TypePtr size_type();
/// An empty spelling gives C's own name for that width.
TypePtr integer_type(int bits, bool is_signed, std::string spelling = "");
TypePtr bit_precise_type(int bits, bool is_signed);
TypePtr floating_type(int bits);
TypePtr unknown_type(std::string spelling = "");
TypePtr pointer_to(TypePtr element);
TypePtr array_of(TypePtr element, ExprPtr length);
TypePtr function_returning(TypePtr result, std::vector<TypePtr> parameters, bool is_variadic);

struct Qualifiers {
  bool is_const = false;
  bool is_volatile = false;
  bool is_restrict = false;
  bool is_atomic = false;
};

/// Adds qualifiers; an array passes them to its elements.
TypePtr qualified(const TypePtr& type, Qualifiers qualifiers);
TypePtr unqualified(const TypePtr& type);
TypePtr spelled_as(const TypePtr& type, std::string spelling);
/// The same type with an alignment that is not known.
TypePtr realigned(const TypePtr& type);

TypePtr as_std_array(const TypePtr& array);
/// See Type::is_dependent.
TypePtr dependent_type(std::string spelling);

inline bool is_arithmetic(const Type& type) { return type.is_integer() || type.kind == Type::kFloating; }

/// Whether converting between the two changes nothing. Names, qualifiers and lengths do not count.
bool same_representation(const Type& a, const Type& b);
TypePtr promoted(const TypePtr& type);
/// The usual arithmetic conversions; unknown unless both types are arithmetic.
TypePtr common_type(const TypePtr& a, const TypePtr& b);

/// Sets the size and the offsets as the System V ABI does, if every field's size is known.
void lay_out(Record& record);
std::optional<long long> alignment_of(const Type& type);

}  // namespace polyplay::frontend
