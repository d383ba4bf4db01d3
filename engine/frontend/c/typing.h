// Operands in, a typed expression out, with C's implicit conversions as casts (C11 6.5).
// An operand of unknown type gives a result of unknown type, and never an error.
#pragma once

#include <map>

#include "program/expr.h"

namespace polyplay::frontend {

class ExprBuilder {
 public:
  bool is_inlining = false;  ///< Marks the nodes that are made meanwhile; see Expr::is_inlined.

  /// Every node is made here, which bounds the trees' height and number.
  std::shared_ptr<Expr> make(Expr expr);

  ExprPtr integer(long long value, TypePtr type, SourceRange range);
  ExprPtr unary(const std::string& op, const ExprPtr& operand, SourceRange range);
  ExprPtr binary(const std::string& op, const ExprPtr& left, const ExprPtr& right, SourceRange range);
  ExprPtr assign(const std::string& op, const ExprPtr& target, const ExprPtr& value, SourceRange range);
  ExprPtr increment(const std::string& op, const ExprPtr& target, bool postfix, SourceRange range);
  ExprPtr conditional(const ExprPtr& test, const ExprPtr& then, const ExprPtr& otherwise, SourceRange range);
  ExprPtr cast(const ExprPtr& operand, TypePtr type, SourceRange range);
  ExprPtr subscript(const ExprPtr& base, const ExprPtr& index, SourceRange range);
  ExprPtr member(const ExprPtr& whole, const std::string& name, SourceRange range);
  ExprPtr call(const ExprPtr& callee, const std::vector<ExprPtr>& arguments, SourceRange range);
  ExprPtr size_of(const TypePtr& type, SourceRange range);

  /// As an operand: an array or a function becomes a pointer.
  ExprPtr decay(const ExprPtr& expr);
  ExprPtr promote(const ExprPtr& expr);
  ExprPtr convert(const ExprPtr& expr, const TypePtr& type);

 private:
  const Field* find_field(const Record& record, const std::string& name);
  ExprPtr implicit_cast(const ExprPtr& expr, TypePtr type);
  ExprPtr pointer_arithmetic(const std::string& op, const ExprPtr& left, const ExprPtr& right,
                             SourceRange range);

  std::map<const Record*, std::map<std::string, const Field*>> fields_;
  int nodes_ = 0;
};

/// Whether an undeclared function of this name is the integer operation that polyhedral tools mean by it.
bool is_integer_helper(std::string_view name);

}  // namespace polyplay::frontend
