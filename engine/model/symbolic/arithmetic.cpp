// C's operators and conversions on terms. Whatever has no quasi-affine meaning becomes a kApply atom whose
// text is defined for all operands, so that generated code may compute it ahead of the region.
#include "model/symbolic/evaluator.h"
#include "program/operators.h"

namespace polyplay::model {
namespace {

Term apply(Terms& terms, std::string format, std::vector<Term> operands, const TypePtr& type,
           const Expr& origin, bool may_fault = false) {
  // A floating value is no parameter, so whatever is made from it takes over its guard.
  for (const Term operand : operands) {
    const AtomId id = terms.as_atom(operand);
    may_fault |= id != kNone && terms.atom(id).may_fault && terms.atom(id).type->kind == Type::kFloating;
  }
  return terms.make({.kind = Atom::kApply,
                     .operands = std::move(operands),
                     .type = type,
                     .format = std::move(format),
                     .may_fault = may_fault,
                     .origin = &origin});
}

Term comparison(Terms& terms, Op op, Term a, Term b) {
  if (op == Op::kEqual) return terms.equal(a, b);
  if (op == Op::kNotEqual) return terms.negation(terms.equal(a, b));
  if (op == Op::kGreater || op == Op::kGreaterEqual) std::swap(a, b);
  return terms.less(a, op == Op::kLessEqual || op == Op::kGreaterEqual ? terms.add(b, Terms::kOne) : b);
}

/// `value & mask`, as a sum over the mask's runs of ones; kNone if it has too many.
Term masked(Terms& terms, Term value, Int mask, const Type& type) {
  constexpr int kMostEnds = 4;
  if (!type.is_signed && mask >= power(type.bits - 1)) mask -= power(type.bits);
  int top = 0;
  while (mask >= 0 && (mask >> top) != 0) ++top;
  if (mask >= 0) value = terms.modulo_bits(value, std::max(top + 1, 8) > type.bits ? type.bits : top + 1);
  Term sum = Terms::kZero;
  int ends = 0;
  for (int bit = 0; bit <= type.bits; ++bit) {
    const Int change = ((mask >> bit) & 1) - (bit == 0 ? 0 : (mask >> (bit - 1)) & 1);
    if (change == 0) continue;
    if (++ends > kMostEnds) return kNone;
    sum = terms.add(sum, terms.scale(terms.division(Atom::kFloor, value, power(bit)), change * power(bit)));
  }
  return sum;
}

Term bitwise(Terms& terms, Op op, Term a, Term b, const Type& type) {
  if (terms.is_boolean(a) && terms.is_boolean(b)) {
    if (op == Op::kBitAnd) return terms.select(a, b, Terms::kZero);
    return terms.select(a, op == Op::kBitOr ? Terms::kOne : terms.negation(b), b);
  }
  if (terms.as_constant(a) || (terms.is_boolean(a) && !terms.as_constant(b))) std::swap(a, b);
  const std::optional<Int> mask = terms.as_constant(b);
  if (!mask) {
    if (!terms.is_boolean(b)) return kNone;
    return terms.select(b, bitwise(terms, op, a, Terms::kOne, type),
                        bitwise(terms, op, a, Terms::kZero, type));
  }
  const std::optional<Int> other = terms.as_constant(a);
  const Term both = other ? terms.constant(*other & *mask) : masked(terms, a, *mask, type);
  if (both == kNone || op == Op::kBitAnd) return both;
  return terms.subtract(terms.add(a, b), terms.scale(both, op == Op::kBitOr ? 1 : 2));
}

Term divided(Terms& terms, bool remainder, Term a, Int divisor, const Type& type) {
  if (!type.is_signed) {
    if (remainder && (divisor & (divisor - 1)) == 0) return masked(terms, a, divisor - 1, type);
    const Term quotient = terms.division(Atom::kFloor, a, divisor);
    return remainder ? terms.subtract(a, terms.scale(quotient, divisor)) : quotient;
  }
  const Term result = terms.division(remainder ? Atom::kRemainder : Atom::kQuotient, a, magnitude(divisor));
  return divisor < 0 && !remainder ? terms.scale(result, -1) : result;
}

std::string spaced(Op op) { return " " + std::string(spelling_of(op)) + " "; }

std::string total_format(Op op, const Type& type) {
  const std::string cast = "(" + plain_name(type) + ")";
  if (op == Op::kShiftLeft) return "(" + cast + "((unsigned long long)$0 << ($1 & 63)))";
  if (op == Op::kShiftRight) return "(" + cast + "$0 >> ($1 & " + std::to_string(type.bits - 1) + "))";
  if (op != Op::kDivide && op != Op::kRemainder) return "(" + cast + "$0" + spaced(op) + cast + "$1)";
  const std::string plain = cast + "$0" + spaced(op) + cast + "$1)";
  if (!type.is_signed) return "($1 == 0 ? 0 : " + plain;
  if (type.bits < 64) return "($1 == 0 ? 0 : " + cast + "((long long)$0" + spaced(op) + "$1))";
  if (op == Op::kRemainder) return "($1 == 0 || $1 == -1 ? 0 : " + plain;
  return "($1 == 0 ? 0 : $1 == -1 ? " + cast + "(0 - (unsigned long long)$0) : " + plain;
}

std::string format_for_positive(Op op) {
  return "($1 > 0 ? (long long)$0" + spaced(op) + "(long long)$1 : 0)";
}

}  // namespace

const TypePtr& boolean_type() {
  static const TypePtr kBool =
      std::make_shared<Type>(Type{.kind = Type::kBool, .bits = 1, .is_signed = false, .spelling = "_Bool"});
  return kBool;
}

const TypePtr& long_long() {
  static const TypePtr kType =
      std::make_shared<Type>(Type{.kind = Type::kInteger, .bits = 64, .spelling = "long long"});
  return kType;
}

const Type& innermost(const Type& type) {
  return type.kind == Type::kArray ? innermost(*type.element) : type;
}

bool has_size(const Type& type) {
  return type.kind == Type::kVoid || size_in_bytes(innermost(type)).has_value();
}

Term open_length(Terms& terms, const Type& array) {
  int rank = 0;
  for (const Type* level = &array; level->kind == Type::kArray; level = level->element.get()) ++rank;
  return terms.make({.kind = Atom::kUnknown, .index = rank});
}

std::string plain_name(const Type& type) {
  if (type.kind == Type::kBool) return "_Bool";
  if (type.kind == Type::kFloating) return type.spelling;
  if (!type.is_integer()) return "long long";
  const std::string sign = type.is_signed ? "" : "unsigned ";
  if (type.bits == 8) return type.is_signed ? "signed char" : "unsigned char";
  if (type.bits == 16) return sign + "short";
  if (type.bits == 32) return type.is_signed ? "int" : "unsigned";
  return sign + (type.bits == 64 ? "long long" : "_BitInt(" + std::to_string(type.bits) + ")");
}

Term arithmetic(Terms& terms, Op op, Term a, Term b, const TypePtr& type, const Expr& origin) {
  if (type->kind == Type::kFloating) {
    return apply(terms, "($0" + spaced(op) + "$1)", {a, b}, is_comparison(op) ? boolean_type() : type,
                 origin);
  }
  const auto in_range = [&](Term exact) {
    return type->is_signed ? exact : terms.wrap(exact, type, &origin);
  };
  if (op == Op::kAdd) return in_range(terms.add(a, b));
  if (op == Op::kSubtract) return in_range(terms.subtract(a, b));
  if (op == Op::kMultiply) return in_range(terms.multiply(a, b));
  const std::optional<Int> right = terms.as_constant(b);
  Term result = kNone;
  if (op == Op::kDivide || op == Op::kRemainder) {
    if (right && *right != 0) result = divided(terms, op == Op::kRemainder, a, *right, *type);
  } else if (op == Op::kShiftLeft || op == Op::kShiftRight) {
    if (right && *right >= 0 && *right < type->bits) {
      const Int factor = power(static_cast<int>(*right));
      if (op == Op::kShiftRight) return terms.division(Atom::kFloor, a, factor);
      const Term product = terms.scale(a, factor);
      return terms.as_constant(a) ? terms.wrap(product, type, &origin) : in_range(product);
    }
  } else if (op == Op::kBitAnd || op == Op::kBitOr || op == Op::kBitXor) {
    result = bitwise(terms, op, a, b, *type);
  } else {
    return comparison(terms, op, a, b);
  }
  return result != kNone ? result : apply(terms, total_format(op, *type), {a, b}, type, origin);
}

Term divide_wide(Terms& terms, Op op, Term a, Term b) {
  return terms.make(
      {.kind = Atom::kApply, .operands = {a, b}, .type = long_long(), .format = format_for_positive(op)});
}

bool is_division(const Atom& atom, Op op) {
  return atom.kind == Atom::kApply && atom.type->kind == Type::kInteger &&
         (atom.format == total_format(op, *atom.type) || atom.format == format_for_positive(op));
}

Term rebuild_with_constants(Terms& terms, Atom atom) {
  if (atom.kind == Atom::kApply && atom.origin != nullptr && atom.type->kind == Type::kInteger) {
    for (const Op op : {Op::kDivide, Op::kRemainder, Op::kShiftLeft, Op::kShiftRight, Op::kBitAnd, Op::kBitOr,
                        Op::kBitXor}) {
      if (atom.format == total_format(op, *atom.type))
        return arithmetic(terms, op, atom.operands[0], atom.operands[1], atom.type, *atom.origin);
    }
  }
  return terms.rebuild(std::move(atom));
}

Term convert(Terms& terms, Term value, const Type& from, const TypePtr& to, const Expr& origin) {
  if (from.kind == Type::kFloating || to->kind == Type::kFloating) {
    return apply(terms, "((" + plain_name(*to) + ")$0)", {value}, to, origin, to->kind == Type::kInteger);
  }
  if (to->kind == Type::kBool) return terms.truth(value);
  if (to->kind == Type::kPointer || IntegerRange(*to).holds(IntegerRange(from))) return value;
  return terms.wrap(value, to, &origin);
}

}  // namespace polyplay::model
