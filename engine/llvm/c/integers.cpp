// The operations of integers.h. Each keeps Int's invariant: the expression's value is the stated reading.
#include "llvm/c/integers.h"

#include <algorithm>
#include <utility>

namespace polyplay::ir {
namespace {

using Operands = std::pair<ExprPtr, ExprPtr>;

bool is_c_width(int width) { return width > 1 && storage_type(width).bits == width; }

/// C computes in nothing narrower than int.
IntType computing_type(int width, bool is_unsigned) {
  return {std::max(32, storage_type(width).bits), is_unsigned};
}

Wide low_bits(int count) { return static_cast<Wide>((UnsignedWide{1} << count) - 1); }

bool is_number(const Int& value, Wide number) { return value.is_constant() && value.expr->value == number; }

/// Adds the fewest casts that make C compute `left op right` in `type`.
Operands converted(ExprPtr left, ExprPtr right, IntType type) {
  for (ExprPtr* operand : {&left, &right}) {
    const bool negative = (*operand)->kind == Expr::kInteger && (*operand)->value < 0;
    if (common_type((*operand)->type, type) != type || (negative && type.is_unsigned))
      *operand = cast_to(type, *operand);
  }
  if (common_type(left->type, right->type) != type) {
    ExprPtr& operand = left->kind == Expr::kInteger ? right : left;
    operand = cast_to(type, operand);
  }
  return {left, right};
}

/// The signed readings, such that C's conversions keep both values.
Operands signed_operands(const Int& left, const Int& right) {
  const ExprPtr a = as_signed(left).expr;
  const ExprPtr b = as_signed(right).expr;
  const bool kept = !common_type(a->type, b->type).is_unsigned ||
                    (left.reading == Int::kEither && right.reading == Int::kEither);
  return kept ? Operands{a, b} : converted(a, b, computing_type(left.width, false));
}

/// For an operation that is the same in both readings: whether the unsigned one needs fewer casts.
bool reads_better_unsigned(const Int& left, const Int& right) {
  const auto is = [](const Int& value, Int::Reading reading) {
    return value.reading == reading && !value.is_constant();
  };
  if (left.width == 1 || left.source_unsigned || right.source_unsigned) return true;
  return (is(left, Int::kUnsigned) || is(right, Int::kUnsigned)) && !is(left, Int::kSigned) &&
         !is(right, Int::kSigned);
}

struct Alike {
  Operands operands;
  Int::Reading reading;
};

Alike read_alike(const Int& left, const Int& right) {
  if (left.reading == Int::kEither && right.reading == Int::kEither)
    return {{left.expr, right.expr}, Int::kEither};
  if (!reads_better_unsigned(left, right)) return {signed_operands(left, right), Int::kSigned};
  return {{as_unsigned(left).expr, as_unsigned(right).expr}, Int::kUnsigned};
}

/// The low `width` bits of any integer expression.
Int low_part(const ExprPtr& expr, int width, bool source_unsigned) {
  if (!is_c_width(width)) return {binary("&", expr, literal(low_bits(width))), width, Int::kUnsigned};
  return {cast_to(IntType{width, source_unsigned}, expr), width,
          source_unsigned ? Int::kUnsigned : Int::kSigned, source_unsigned};
}

/// Writes `x + -1` as `x - 1`, and `-1 + x` likewise.
void subtract_magnitude(char& op, Int& left, Int& right) {
  if (op == '+' && left.is_constant()) std::swap(left, right);
  if (op == '*' || !right.is_constant() || right.width == 1) return;
  const Wide value = as_signed(right).expr->value;
  if (value >= 0 || value < -low_bits(right.width - 1)) return;
  op = op == '+' ? '-' : '+';
  right = constant_int(-value, right.width);
}

/// A shift needs a type with more bits than its amount.
ExprPtr shiftable(const Int& value, const Int& amount) {
  const int bits = common_type(value.expr->type, kInt).bits;
  if (bits >= value.width || (amount.is_constant() && amount.expr->value < bits)) return value.expr;
  return cast_to(computing_type(value.width, value.reading == Int::kUnsigned), value.expr);
}

}  // namespace

IntType storage_type(int width, bool is_unsigned) {
  if (width == 1) return {1, true};
  int bits = 8;
  while (bits < width) bits *= 2;
  return {bits, is_unsigned};
}

Int constant_int(Wide value, int width) {
  if (width == 1 && value != 0) return truth(literal(1));
  return {literal(value), width, value < 0 ? Int::kSigned : Int::kEither};
}

Int truth(ExprPtr condition) { return {std::move(condition), 1, Int::kUnsigned}; }

Int as_signed(const Int& value) {
  const int width = value.width;
  if (value.reading != Int::kUnsigned) return value;
  if (is_c_width(width)) return {cast_to(IntType{width, false}, value.expr), width};
  if (width == 1) return {prefix("-", cast_to(kInt, value.expr), kInt), 1};
  // ((x + 2^(w-1)) mod 2^w) - 2^(w-1), which is quasi-affine.
  const ExprPtr half = literal(low_bits(width - 1) + 1);
  const IntType type = computing_type(width, false);
  const auto [x, offset] = converted(value.expr, half, {type.bits, width + 2 > type.bits});
  return {binary("-", cast_to(type, low_part(binary("+", x, offset), width, false).expr), half), width};
}

Int as_unsigned(const Int& value) {
  if (value.reading != Int::kSigned) return value;
  Int result = low_part(value.expr, value.width, true);
  result.source_unsigned = value.source_unsigned;
  return result;
}

Int sign_extend(const Int& value, int width) {
  const Int narrow = as_signed(value);
  return {narrow.expr, width, narrow.reading};
}

Int zero_extend(const Int& value, int width) { return {as_unsigned(value).expr, width, Int::kEither}; }

Int truncate(const Int& value, int width) { return low_part(value.expr, width, false); }

Int exact_arithmetic(char op, const Int& left, const Int& right) {
  Int a = as_signed(left);
  Int b = as_signed(right);
  subtract_magnitude(op, a, b);
  if (is_number(b, op == '*' ? 1 : 0)) return a;
  if (op == '*' && b.is_constant()) std::swap(a, b);
  if (op == '*' && is_number(a, 1)) return b;
  const IntType needed = computing_type(a.width, false);
  const IntType natural = common_type(a.expr->type, b.expr->type);
  Operands operands{a.expr, b.expr};
  if (natural.is_unsigned || natural.bits < needed.bits) operands = converted(a.expr, b.expr, needed);
  if (is_number(a, op == '-' ? 0 : -1) && op != '+')
    return {prefix("-", operands.second, common_type(operands.second->type, kInt)), a.width};
  return {binary({op}, operands.first, operands.second), a.width};
}

Int wrapping_arithmetic(char op, const Int& left, const Int& right) {
  const int width = left.width;
  const bool source_unsigned = left.source_unsigned || right.source_unsigned;
  Int a = left;
  Int b = right;
  subtract_magnitude(op, a, b);
  // If the exact result fits C's signed type, it is computed there and then truncated.
  const bool fits = (op == '*' ? 2 * width + 1 : width + 2) <= computing_type(width, false).bits;
  const IntType type = computing_type(width, !fits);
  // An operand that has just wrapped need not pass through the signed type and back.
  for (ExprPtr* operand : {&a.expr, &b.expr}) {
    const Expr& cast = **operand;
    if (cast.kind == Expr::kCast && cast.type.bits == type.bits && cast.operands[0]->type == type)
      *operand = ExprPtr(cast.operands[0]);
  }
  const auto [x, y] = converted(a.expr, b.expr, type);
  return low_part(binary({op}, x, y), width, source_unsigned);
}

Int division(char op, const Int& left, const Int& right, bool is_signed) {
  const bool non_negative = left.reading == Int::kEither && right.reading == Int::kEither;
  if (is_signed && !non_negative) {
    // In a narrower type than the operation's, the least value divided by -1 would overflow.
    auto [a, b] = signed_operands(left, right);
    if (common_type(a->type, b->type).bits < left.width && (!right.is_constant() || is_number(right, -1)))
      std::tie(a, b) = converted(a, b, computing_type(left.width, false));
    return {binary({op}, a, b), left.width};
  }
  const bool small =
      left.reading == Int::kEither ||
      (right.reading == Int::kEither && (op == '%' || (right.is_constant() && right.expr->value > 1)));
  return {binary({op}, as_unsigned(left).expr, as_unsigned(right).expr), left.width,
          small ? Int::kEither : Int::kUnsigned, left.source_unsigned};
}

Int bitwise(char op, const Int& left, const Int& right) {
  if (left.width == 1) {
    const ExprPtr a = as_unsigned(left).expr;
    const ExprPtr b = as_unsigned(right).expr;
    if (op == '^' && is_number(right, 1)) return truth(prefix("!", a, kInt));
    return truth(binary(op == '&' ? "&&" : op == '|' ? "||" : "!=", a, b));
  }
  const auto [operands, reading] = read_alike(left, right);
  const bool masked = op == '&' && (left.reading == Int::kEither || right.reading == Int::kEither);
  return {binary({op}, operands.first, operands.second), left.width, masked ? Int::kEither : reading,
          left.source_unsigned || right.source_unsigned};
}

Int shift_left(const Int& value, const Int& amount) {
  const ExprPtr bits = cast_to(computing_type(value.width, true), value.expr);
  return low_part(binary("<<", bits, amount.expr), value.width, value.source_unsigned);
}

Int shift_right(const Int& value, const Int& amount, bool is_signed) {
  Int result = is_signed ? as_signed(value) : as_unsigned(value);
  result.expr = binary(">>", shiftable(result, amount), amount.expr);
  if (!is_signed && amount.is_constant() && amount.expr->value > 0) result.reading = Int::kEither;
  return result;
}

Int comparison(const std::string& op, const Int& left, const Int& right, bool is_signed) {
  Operands operands;
  if (op == "==" || op == "!=") {
    if (is_number(right, 0) && is_truth_value(*left.expr))
      return truth(op == "!=" ? left.expr : prefix("!", left.expr, kInt));
    operands = read_alike(left, right).operands;
  } else if (is_signed) {
    operands = signed_operands(left, right);
  } else {
    operands = {as_unsigned(left).expr, as_unsigned(right).expr};
  }
  return truth(binary(op, operands.first, operands.second));
}

Int choice(const Int& condition, const Int& then, const Int& otherwise) {
  if (then.width == 1) {
    const Int opposite = bitwise('^', condition, constant_int(1, 1));
    if (is_number(otherwise, 0)) return bitwise('&', condition, then);
    if (is_number(otherwise, 1)) return bitwise('|', opposite, then);
    if (is_number(then, 1)) return bitwise('|', condition, otherwise);
    if (is_number(then, 0)) return bitwise('&', opposite, otherwise);
  }
  const auto [operands, reading] = read_alike(then, otherwise);
  return {conditional(as_unsigned(condition).expr, operands.first, operands.second), then.width, reading,
          then.source_unsigned || otherwise.source_unsigned};
}

}  // namespace polyplay::ir
