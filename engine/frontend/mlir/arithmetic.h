// The operations of `arith` and `math` as C expressions of the same value.
//
// MLIR's integers have no sign and wrap round, so `arith.addi` on `i32` is `(int)((long)a + b)`. An `index`
// is a `long`, and is trusted not to overflow, as the affine dialect trusts it. An operation for which C has
// no operator is a call of a function without effects, which the MLIR printer turns back into that operation.
#pragma once

#include "frontend/mlir/c_text.h"

namespace polyplay::mlir {

class Arithmetic {
 public:
  Arithmetic(std::string_view file, Module& module) : file_(file), module_(module) {}

  std::string c_type(const ValueType& type);
  CText constant(const Operation& operation);
  CText apply(const Operation& operation, const std::vector<CText>& operands);

  /// For the reductions of `affine.parallel`, by their names there.
  static bool can_reduce(const std::string& kind, const ValueType& type);
  CText identity(const std::string& kind, const ValueType& type);
  CText reduce(const std::string& kind, const ValueType& type, const CText& sum, const CText& value);

  /// The types and functions that the expressions so far have used.
  const std::string& declarations() const { return declarations_; }

 private:
  std::optional<CText> integer_operation(const Operation& operation, const std::vector<CText>& operands);
  std::optional<CText> conversion(const Operation& operation, const CText& operand);
  CText wrapping(std::string_view op, const ValueType& type, const CText& left, const CText& right);
  CText as_unsigned(const CText& value, const ValueType& type);
  CText as_call(const Operation& operation, const std::vector<CText>& operands, const std::string& body);
  /// The name of the function for `callee`, which is declared on first use. `body` is an expression in `a`,
  /// `b` and `c`, or empty if C cannot compute it.
  std::string function_for(const std::string& operation, Callee callee,
                           const std::vector<ValueType>& parameters, const ValueType& result,
                           const std::string& body);

  std::string_view file_;
  Module& module_;
  std::string declarations_;
  std::map<std::string, std::string> functions_;  ///< By the text of their operation.
};

/// The value of an `arith.constant` of an integer type.
std::optional<long long> integer_constant(const SsaValue& value);

}  // namespace polyplay::mlir
