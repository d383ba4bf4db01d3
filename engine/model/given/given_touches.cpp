#include "model/given/given_touches.h"

#include <algorithm>

#include "model/given/given_affine.h"
#include "model/given/given_text.h"
#include "model/symbolic/variables.h"

namespace polyplay::given {

namespace {

/// An object, or the one that a pointer points to.
struct Designation {
  const Variable* variable = nullptr;                  ///< Null for a string literal.
  std::vector<std::optional<isl::pw_aff>> subscripts;  ///< Absent where not affine.
  bool is_member = false;                              ///< It lies within that element.
  bool is_anywhere = false;                            ///< It may be any part of the variable.
};

class TouchFinder {
 public:
  TouchFinder(const Program& program, const Scop& scop, const Statement& statement)
      : program_(program), scop_(scop), affine_(scop, statement), reach_{statement.domain} {}

  Touches find(const Expr& action) {
    evaluate(action);
    return std::move(found_);
  }

 private:
  std::string quoted(const Expr& expr) const { return "`" + to_c(expr) + "`"; }

  [[noreturn]] void cannot_follow(const Expr& expr) const {
    throw Error(Failure::kInput, "unknown-access", "There is no telling what " + quoted(expr) + " touches.",
                expr.range,
                {"The scop form follows subscripts of the declared arrays. The structured form, with `body`, "
                 "takes any C."});
  }

  void evaluate(const Expr& expr) {
    const std::string& op = expr.text;
    if (expr.kind == Expr::kOpaque) cannot_follow(expr);
    if (expr.kind == Expr::kVariable && is_value(expr)) return;
    if (expr.kind == Expr::kAssign || expr.kind == Expr::kIncrement) {
      const Designation target = object(*expr.operands[0]);
      if (op != "=") touch(target, *expr.operands[0], false);
      if (expr.kind == Expr::kAssign) evaluate(*expr.operands[1]);
      touch(target, *expr.operands[0], true);
    } else if (expr.kind == Expr::kCall) {
      call(expr);
    } else if (expr.kind == Expr::kConditional) {
      evaluate(*expr.operands[0]);
      evaluate_if(*expr.operands[0], true, *expr.operands[1]);
      evaluate_if(*expr.operands[0], false, *expr.operands[2]);
    } else if (expr.kind == Expr::kBinary && (op == "&&" || op == "||")) {
      evaluate(*expr.operands[0]);
      evaluate_if(*expr.operands[0], op == "&&", *expr.operands[1]);
    } else if (expr.kind == Expr::kUnary && op == "&") {
      if (expr.operands[0]->type->kind != Type::kFunction) object(*expr.operands[0]);
    } else if (is_object(expr)) {
      const Designation source = object(expr);
      if (expr.type->kind != Type::kArray) touch(source, expr, false);
    } else {
      for (const ExprPtr& operand : expr.operands) evaluate(*operand);
    }
  }

  /// Whether the variable is no memory that a statement could change.
  bool is_value(const Expr& name) const {
    return name.type->kind == Type::kFunction || name.type->kind == Type::kPointer ||
           affine_.value_of(*name.variable) || is_parameter(*name.variable);
  }

  bool is_parameter(const Variable& variable) const {
    return rank_of(variable) == 0 &&
           std::ranges::count(scop_.parameters, variable.name, &Parameter::name) > 0;
  }

  static bool is_object(const Expr& expr) {
    if (expr.kind == Expr::kMember) return is_object(*expr.operands[0]);
    return expr.kind == Expr::kVariable || expr.kind == Expr::kSubscript ||
           (expr.op == Op::kDereference && expr.type->kind != Type::kFunction);
  }

  void evaluate_if(const Expr& condition, bool truth, const Expr& expr) {
    const Reach outer = std::exchange(reach_, affine_.narrowed(reach_, condition, truth));
    evaluate(expr);
    reach_ = outer;
  }

  /// Evaluates the subscripts of an lvalue, and does not touch the object itself.
  Designation object(const Expr& expr) {
    if (expr.kind == Expr::kString) return {};
    if (!is_object(expr)) cannot_follow(expr);
    if (expr.kind == Expr::kVariable) {
      if (is_value(expr)) {
        reject(expr.range, "A statement cannot change " + quoted(expr) + ", on which the " +
                               (expr.type->kind == Type::kPointer ? "accesses" : "domains") + " depend.");
      }
      return {expr.variable};
    }
    if (expr.kind == Expr::kMember) {
      Designation whole = object(*expr.operands[0]);
      whole.is_member = true;
      return whole;
    }
    Designation start = pointee(*expr.operands[0], expr);
    return expr.kind == Expr::kSubscript ? moved(std::move(start), *expr.operands[1], false) : start;
  }

  /// `use` is the expression that goes through the pointer.
  Designation pointee(const Expr& pointer, const Expr& use) {
    const isl::pw_aff zero = reach_.instances.pw_aff_on_domain(0);
    if (pointer.kind == Expr::kVariable && pointer.type->kind == Type::kPointer &&
        pointer.variable->storage != Variable::kLocal) {
      return {pointer.variable, {zero}};
    }
    if (pointer.op == Op::kAddressOf) {
      Designation target = object(*pointer.operands[0]);
      target.is_anywhere |= target.is_member || target.subscripts.empty();
      return target;
    }
    if (pointer.kind == Expr::kBinary && (pointer.op == Op::kAdd || pointer.op == Op::kSubtract)) {
      const size_t base = pointer.operands[0]->type->is_integer() ? 1 : 0;
      return moved(pointee(*pointer.operands[base], use), *pointer.operands[1 - base],
                   pointer.op == Op::kSubtract);
    }
    if (pointer.kind != Expr::kCast) cannot_follow(use);
    const Expr& operand = *pointer.operands[0];
    if (operand.type->kind == Type::kArray) {
      Designation array = object(operand);
      if (!array.is_member) array.subscripts.emplace_back(zero);
      return array;
    }
    Designation target = pointee(operand, use);
    target.is_anywhere = true;
    return target;
  }

  Designation moved(Designation start, const Expr& distance, bool backward) {
    evaluate(distance);
    if (start.is_member || start.is_anywhere || !start.variable) return start;
    std::optional<isl::pw_aff>& last = start.subscripts.back();
    const std::optional<isl::pw_aff> offset = affine_.value(distance, reach_.instances);
    last = last && offset ? std::optional(backward ? last->sub(*offset) : last->add(*offset)) : std::nullopt;
    return start;
  }

  void call(const Expr& expr) {
    const Variable* callee = model::callee_of(expr);
    const CallFacts facts = model::facts_of_call(program_, expr);
    const CallEffect effect = facts.effect;
    if (!callee) evaluate(*expr.operands[0]);
    if (effect == CallEffect::kAnything || (facts.sets_errno && program_.reads_errno))
      found_.does_anything = &expr;
    if (effect == CallEffect::kReadsAnything) found_.reads_anything = &expr;
    const bool follows = effect == CallEffect::kReadsArguments || effect == CallEffect::kUsesArguments;
    for (size_t k = 1; k < expr.operands.size(); ++k) {
      const Expr& argument = *expr.operands[k];
      if (!follows || argument.type->kind != Type::kPointer ||
          model::without_casts(argument).kind == Expr::kInteger) {
        evaluate(argument);
        continue;
      }
      Designation target = pointee(argument, expr);
      target.is_anywhere = true;
      touch(target, argument, false, true);
      if (effect == CallEffect::kUsesArguments && !argument.type->element->is_const)
        touch(target, argument, true, true);
    }
  }

  void touch(Designation target, const Expr& expr, bool writes, bool is_by_call = false) {
    if (!target.variable || reach_.instances.is_empty()) return;
    if (expr.type->is_volatile) found_.does_anything = &expr;
    const size_t rank = rank_of(*target.variable);
    if (target.is_anywhere || target.subscripts.size() != rank || !keeps_to_rows(target, expr))
      target.subscripts.assign(rank, std::nullopt);
    Touch found{.variable = target.variable,
                .writes = writes,
                .is_whole = !target.is_member && !target.is_anywhere,
                .is_by_call = is_by_call,
                .range = expr.range};
    isl_map* relation = isl_map_from_domain(reach_.instances.copy());
    for (size_t k = 0; k < rank; ++k) {
      const std::optional<isl::pw_aff>& subscript = target.subscripts[k];
      found.is_affine &= subscript.has_value();
      relation = isl_map_flat_range_product(
          relation, (subscript ? subscript->as_map() : any_subscript(*target.variable, k)).release());
    }
    found.relation = isl::manage(relation).set_range_tuple(make_id(target.variable->name)).coalesce();
    found.is_certain = reach_.exact && found.is_affine && !is_by_call;
    found_.named.push_back(std::move(found));
  }

  /// Instance -> the subscripts that a row has in this dimension. The outermost is not bounded by its
  /// declared length, which binds nothing in C.
  isl::map any_subscript(const Variable& variable, size_t dimension) {
    const Type* level = variable.type.get();
    for (size_t k = 0; k < dimension; ++k) level = level->element.get();
    const std::optional<isl::pw_aff> length =
        dimension > 0 && level->length ? affine_.value(*level->length, reach_.instances) : std::nullopt;
    if (length) return length->as_map().apply_range(isl::map(isl_context(), "{ [n] -> [x] : 0 <= x < n }"));
    return isl::manage(
        isl_map_from_domain_and_range(reach_.instances.copy(), isl::set(isl_context(), "{ [x] }").release()));
  }

  /// A subscript past the end of its row names an element of another row. This assumes that none is, and
  /// returns false if some always is.
  bool keeps_to_rows(const Designation& target, const Expr& expr) {
    isl::set bad = isl::set::empty(reach_.instances.params().space());
    for (size_t k = 1; k < target.subscripts.size(); ++k) {
      if (const std::optional<isl::pw_aff>& subscript = target.subscripts[k]) {
        const isl::map used = subscript->as_map().intersect_domain(reach_.instances);
        bad = bad.unite(used.subtract(any_subscript(*target.variable, k)).domain().params());
      }
    }
    if (bad.intersect(scop_.context).is_empty()) return true;
    const isl::set runs = reach_.instances.params();
    if (runs.intersect(scop_.context).is_subset(bad)) return false;
    found_.assumptions.push_back({Assumption::kAssumed, bad.complement().coalesce(),
                                  quoted(expr) + " stays within its row.", expr.range});
    return true;
  }

  const Program& program_;
  const Scop& scop_;
  AffineReader affine_;
  Reach reach_;
  Touches found_;
};

}  // namespace

size_t rank_of(const Variable& variable) {
  size_t rank = 0;
  for (const Type* level = variable.type.get();
       level->kind == Type::kArray || (rank == 0 && level->kind == Type::kPointer);
       level = level->element.get()) {
    ++rank;
  }
  return rank;
}

Touches touches_of(const Program& program, const Scop& scop, const Statement& statement, const Expr& action) {
  return TouchFinder(program, scop, statement).find(action);
}

}  // namespace polyplay::given
