// LLVM's integer operations as C expressions with the same result and no new undefined behaviour.
//
// An IR integer is `width` bits without a sign; each operation reads them as signed or as unsigned. An Int
// holds a C expression whose mathematical value is one of those two readings, in any type that can hold it.
// So extensions and lossless truncations cost nothing, and a cast appears only where C's own conversions
// would compute in the wrong type:
//
//     add nsw i32 %i, 1                      i + 1
//     add i32 %i, 1                          (int)((unsigned)i + 1)
//     mul nsw i64 (sext %i), (sext %m)       (long)i * m
//     trunc i64 %i to i3, read unsigned      i & 7
#pragma once

#include <cstdint>
#include <string>

#include "llvm/c/c_expr.h"

namespace polyplay::ir {

struct Int {
  /// kEither says that the top bit is clear, so that both readings agree.
  enum Reading : std::uint8_t { kSigned, kUnsigned, kEither };

  ExprPtr expr;
  int width = 32;
  Reading reading = kSigned;
  bool source_unsigned = false;  ///< It comes of unsigned variables, so arithmetic on it stays unsigned.

  bool is_constant() const { return expr->kind == Expr::kInteger; }
};

/// The least C type with `width` bits or more, in which a variable of that width is kept.
IntType storage_type(int width, bool is_unsigned = false);

/// `value` is the signed reading.
Int constant_int(Wide value, int width);
/// An i1, from an expression that is 0 or 1.
Int truth(ExprPtr condition);

Int as_signed(const Int& value);
Int as_unsigned(const Int& value);
Int sign_extend(const Int& value, int width);
Int zero_extend(const Int& value, int width);
Int truncate(const Int& value, int width);

/// `op` is + - or *. The caller knows that the signed result fits.
Int exact_arithmetic(char op, const Int& left, const Int& right);
/// `op` is + - or *, modulo 2^width.
Int wrapping_arithmetic(char op, const Int& left, const Int& right);
/// `op` is / or %.
Int division(char op, const Int& left, const Int& right, bool is_signed);
/// `op` is & | or ^.
Int bitwise(char op, const Int& left, const Int& right);
Int shift_left(const Int& value, const Int& amount);
Int shift_right(const Int& value, const Int& amount, bool is_signed);
/// `op` is a C comparison. `is_signed` does not matter for == and !=.
Int comparison(const std::string& op, const Int& left, const Int& right, bool is_signed);
/// Evaluates only the operand that it chooses.
Int choice(const Int& condition, const Int& then, const Int& otherwise);

}  // namespace polyplay::ir
