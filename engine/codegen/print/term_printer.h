// Terms as C that computes their exact value.
//
// Each operation is done in the type that C gives it, if its operands' ranges show that this is safe, and
// otherwise in the wide type: `n - 1LL`, `(long long)i + n`. What does not fit even that is reported, so that
// the caller can narrow the parameters in the guard and print again.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "codegen/ir/ranges.h"
#include "program/type.h"

namespace polyplay::codegen {

struct IntegerType {
  int bits = 32;
  bool is_signed = true;
  std::string spelling = "int";

  /// `int` for a null type, or one that is not known.
  static IntegerType of(const TypePtr& type);
  Interval values() const;
  bool same_as(const IntegerType& other) const { return bits == other.bits && is_signed == other.is_signed; }
};

/// C's precedence levels, loosest first.
enum class Precedence { kConditional, kOr, kAnd, kComparison, kSum, kProduct, kUnary, kPrimary };

struct Printed {
  std::string text;
  Precedence precedence = Precedence::kPrimary;
  IntegerType type;

  /// The text, in parentheses if it binds more loosely than `needed`.
  std::string at(Precedence needed) const { return precedence < needed ? "(" + text + ")" : text; }
  Printed cast_to(const IntegerType& target) const;
};

/// The macros that generated code may call.
enum class Helper { kMin, kMax, kFloor, kApart, kIndependent };

class TermPrinter {
 public:
  /// With an `int` as the wide type, signed arithmetic is taken never to overflow, as on the page.
  TermPrinter(IntegerType wide, std::map<Helper, std::string> helper_names)
      : wide_(std::move(wide)), helper_names_(std::move(helper_names)) {}

  void declare(int symbol, const std::string& name, const IntegerType& type);
  const Printed& variable(int symbol) const { return variables_.at(symbol); }

  Printed print(const Term& term, const Ranges& ranges);
  /// `left op right`, for a comparison operator.
  Printed compare(const Term& left, const char* op, const Term& right, const Ranges& ranges);

  const IntegerType& wide() const { return wide_; }
  bool fits(Interval values, const IntegerType& type) const;
  /// Reports an overflow unless the wide type holds these values.
  void require_wide(Interval values) { overflowed_ |= !fits(values, wide_); }
  /// Whether anything printed so far may overflow.
  bool overflowed() const { return overflowed_; }

  const std::string& call(Helper helper) const { return helper_names_.at(helper); }
  const std::set<int>& used_symbols() const { return used_symbols_; }

 private:
  struct Value : Printed {
    Interval values;
    bool is_literal = false;
  };

  Value value(const Term& term, const Ranges& ranges);
  Value literal(Wide number);
  Value sum(const Term& term, const Ranges& ranges);
  Value extremum(Helper helper, const Term* first, size_t count, const Ranges& ranges);
  Value test(const Term& term, const Ranges& ranges);
  Value logical(const Term& term, const Ranges& ranges);
  Value binary(Value left, const std::string& op, Value right, Interval result);
  Value widened(Value operand) const;
  /// Widens the operands unless their common type holds `needed`. Returns the type that C then computes in.
  IntegerType balance(Value& left, Value& right, Interval needed);
  /// Makes the operands fit to be compared or chosen between, without a compiler's warning about their signs.
  IntegerType match(Value& left, Value& right);

  IntegerType wide_;
  std::map<Helper, std::string> helper_names_;
  std::map<int, Printed> variables_;
  std::set<int> used_symbols_;
  bool overflowed_ = false;
};

std::string to_decimal(Wide number);

}  // namespace polyplay::codegen
