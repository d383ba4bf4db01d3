// Expressions of the loop IR.
//
// A statement starts as a copy of its tree in the Program, in kWritten nodes, and passes replace parts of it.
// With `i` unrolled and `A[i][j]` kept in a variable, `A[i][j] += B[i]` becomes
//
//     written(+=)( symbol(A_0),  written([])( written(B), index(i + 1) ) )
//
// What is still kWritten at the end prints as its author wrote it, macros and comments included.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "codegen/ir/ranges.h"
#include "model/body.h"

namespace polyplay::codegen {

/// The place of one node in a statement, and what may stand there.
struct Slot {
  /// The integer types that mean the same there as the node's own.
  enum Takes {
    kOwnType,
    kWiderSigned,  ///< It is in a subscript of signed arithmetic alone.
    kAnyInteger,   ///< It is a whole subscript.
  };

  const Expr* expr = nullptr;
  const Body* body = nullptr;
  bool is_replaceable = false;  ///< Not so a part of a macro's body, which has no text of its own.
  bool is_verbatim = false;     ///< The statement is printed in its author's words.
  int precedence = kPostfix;    ///< The loosest expression that needs no parentheses there.
  Takes takes = kOwnType;
  int load = -1;  ///< Index in Statement::accesses of the read that the node makes, if any.
  int store = -1;
};

struct Value {
  enum Kind {
    kWritten,  ///< `slot.expr`, with `operands` for its operands.
    /// `term`, converted to `type` if it has one. It has no C type of its own until the `widths` pass.
    kIndex,
    kSymbol,  ///< The variable that a Code declares under the number `symbol`.
    kName,    ///< The identifier `text`.
    kNumber,  ///< The literal `text`.
    kText,    ///< C that the model supplies, such as `n * m` for a parameter. It binds as `precedence` says.
    kUnary,
    kBinary,     ///< `&&` and `||` may have more than two operands.
    kAssign,     ///< The target and the value. `op` is set for `+=` and the like.
    kSelect,     ///< condition, then, else.
    kCast,       ///< To `type`.
    kSubscript,  ///< The array, then the index.
    kCall,       ///< Of the function or macro `text`.
  };

  Kind kind = kName;
  Op op = Op::kNone;
  std::vector<Value> operands;
  std::string text;
  TypePtr type;
  Term term;
  int symbol = 0;
  int precedence = kPostfix;
  Slot slot;  ///< Of the node that this is, or that it has taken the place of.

  bool is_written(Expr::Kind expected) const { return kind == kWritten && slot.expr->kind == expected; }
  /// Puts `other`, which is not kWritten, in this node's slot.
  void become(Value other);
};

Value index(Term term, TypePtr type = nullptr);
Value declared(int symbol, TypePtr type = nullptr);
Value named(std::string name);
Value number(std::string literal);
/// C from the model, which is a name or else binds no more loosely than an assignment.
Value fragment(std::string text);
Value unary(Op op, Value operand);
Value binary(Value left, Op op, Value right);
/// `op` is kAnd or kOr. There must be an operand.
Value logical(Op op, std::vector<Value> operands);
Value assignment(Value target, Value value, Op op = Op::kNone);
Value selection(Value condition, Value then, Value otherwise);
Value cast(TypePtr type, Value operand);
Value subscript(Value array, Value index);
Value call(std::string callee, std::vector<Value> arguments);

/// The type, as generated code declares a variable that it assigns to.
TypePtr mutable_type(const Type& type);
TypePtr pointer_to(TypePtr element);
/// A type of which generated code knows only the name.
TypePtr type_named(std::string spelling);

/// Calls `visit` on the value, then on the operands that it has by then.
void for_each_node(Value& value, const std::function<void(Value&)>& visit);
void for_each_node(const Value& value, const std::function<void(const Value&)>& visit);

/// Puts `term` in place of an integer symbol.
void substitute(Value& value, int symbol, const Term& term);

/// Calls `visit` on each kIndex, with the ranges that hold wherever C evaluates it: the left operand of `&&`
/// and the condition of `?:` narrow them.
void for_each_index(Value& value, const Ranges& ranges,
                    const std::function<void(Value&, const Ranges&)>& visit);

/// What is known of the symbols where the value is true: those operands of its `&&` that are kIndex.
Term implied_by(const Value& condition);

}  // namespace polyplay::codegen
