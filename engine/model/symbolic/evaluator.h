// C expressions to terms, by C's rules: one Item's worth of symbolic execution.
#pragma once

#include "model/symbolic/trace.h"

namespace polyplay::model {

const TypePtr& boolean_type();
const TypePtr& long_long();
/// The type under all of an array's dimensions.
const Type& innermost(const Type& type);
/// Whether offsets into objects of this type are true bytes. Otherwise each object counts as one byte.
bool has_size(const Type& type);
/// The length of an array type that has none, as in a bare nest: fixed, but not affine.
Term open_length(Terms& terms, const Type& array);
/// A C name for an arithmetic type that needs no header.
std::string plain_name(const Type& type);

/// `a op b`, for an arithmetic, bitwise or comparison operator on operands of type `type`.
Term arithmetic(Terms& terms, Op op, Term a, Term b, const TypePtr& type, const Expr& origin);
/// `a / b` or `a % b` in `long long`, for a value that the source does not compute. `b` must be assumed
/// positive.
Term divide_wide(Terms& terms, Op op, Term a, Term b);
/// Whether the atom is an integer `/` or `%`, whichever `op` is, by something other than a constant.
bool is_division(const Atom& atom, Op op);
/// As Terms::rebuild, but an operator whose operand has become a constant may now be affine.
Term rebuild_with_constants(Terms& terms, Atom atom);
/// The value converted between two symbolic types.
Term convert(Terms& terms, Term value, const Type& from, const TypePtr& to, const Expr& origin);

class Evaluator {
 public:
  explicit Evaluator(Trace& trace) : scope_(trace.scope), terms_(trace.terms), trace_(trace) {}

  /// Fills in `item` and updates `values`. Returns the expression's value.
  Term run(Item& item, Values& values);
  /// Finds the array lengths in the type of a variable from outside the region.
  void measure(const Variable& variable, Values& values);

 private:
  /// An lvalue: a tracked variable, or else memory.
  struct Place {
    const Variable* tracked = nullptr;
    Term address = Terms::kZero;
    TypePtr whole;  ///< Set for a part, at an unknown offset, of the object of this type at `address`.
    bool is_volatile = false;
  };

  Term value(const Expr& expr);
  Term compute(const Expr& expr);
  Term guarded_value(const Expr& expr, Term condition);
  Term condition(const Expr& expr);
  Term unary(const Expr& expr);
  Term binary(const Expr& expr);
  Term combine(Op op, Term a, const TypePtr& left, Term b, const Type& right, const Expr& expr);
  Term assignment(const Expr& expr);
  Term cast(const Expr& expr);
  Term opaque(const Expr& expr);
  Term unknown(const Expr& expr) { return terms_.unknown(item_->node, expr.type); }
  Term note_risk(Term value);

  Place place(const Expr& expr);
  Term address(const Place& place);
  void note_order(const Place& place, const Expr& expr);
  Term read(const Place& place, const Expr& expr);
  void write(const Place& place, const Expr& expr, Term value);
  VariableUse& use(const Variable* variable, SourceRange range);
  Term size_of(const Type& type);
  void measure_now(const Type& type);

  Term call(const Expr& expr);
  Term builtin(const std::string& name, const Expr& expr, const std::vector<Term>& arguments);
  Term argument_value(const Expr& argument);
  std::optional<Term> summarised(const Expr& call, const std::vector<Term>& arguments);
  void add_use(const MemoryUse& use, const Guarded& risk);
  Term pure_value(const Expr& call, const std::vector<Term>& arguments);

  const Scope& scope_;
  Terms& terms_;
  Trace& trace_;
  Item* item_ = nullptr;
  Values* values_ = nullptr;
  Term guard_ = Terms::kOne;
};

}  // namespace polyplay::model
