#include "codegen/ir/isl_terms.h"

#include <algorithm>
#include <stdexcept>

#include "support/diagnostic.h"
#include "support/numbers.h"

namespace polyplay::codegen {

namespace {

/// No C identifier looks like this.
std::string iterator_name(int position) { return "@i" + std::to_string(position); }

Term operation_on(isl_ast_expr_op_type op, const std::vector<Term>& operands) {
  const Term& a = operands.front();
  const Term& b = operands.back();
  switch (op) {
    case isl_ast_expr_op_and:
    case isl_ast_expr_op_and_then:
      return combine(Term::kAnd, operands);
    case isl_ast_expr_op_or:
    case isl_ast_expr_op_or_else:
      return combine(Term::kOr, operands);
    case isl_ast_expr_op_max:
      return combine(Term::kMax, operands);
    case isl_ast_expr_op_min:
      return combine(Term::kMin, operands);
    case isl_ast_expr_op_minus:
      return -a;
    case isl_ast_expr_op_add:
      return a + b;
    case isl_ast_expr_op_sub:
      return a - b;
    case isl_ast_expr_op_mul:
      return a * b;
    case isl_ast_expr_op_div: {
      // The division is exact, so a minus sign can go in front of it.
      const std::vector<Wide> factors = as_sum(a).factors;
      const bool negative = std::ranges::all_of(factors, [](Wide factor) { return factor < 0; });
      return negative ? -divide(Term::kQuotient, -a, b) : divide(Term::kQuotient, a, b);
    }
    case isl_ast_expr_op_pdiv_q:
      return divide(Term::kQuotient, a, b);
    case isl_ast_expr_op_fdiv_q:
      return divide(Term::kFloor, a, b);
    case isl_ast_expr_op_pdiv_r:
    case isl_ast_expr_op_zdiv_r:
      return divide(Term::kRemainder, a, b);
    case isl_ast_expr_op_cond:
    case isl_ast_expr_op_select:
      return select(a, operands[1], b);
    case isl_ast_expr_op_eq:
      return equal(a, b);
    case isl_ast_expr_op_le:
      return at_least(b, a);
    case isl_ast_expr_op_lt:
      return at_least(b, a + constant(1));
    case isl_ast_expr_op_ge:
      return at_least(a, b);
    case isl_ast_expr_op_gt:
      return at_least(a, b + constant(1));
    default:
      throw std::logic_error("isl made an expression that is not arithmetic");
  }
}

isl::ast_expr expression_for(const isl::pw_aff& function, const isl::set& context) {
  const isl::set aligned = isl::manage(isl_set_align_params(context.copy(), function.space().release()));
  return make_ast_build(aligned).expr_from(
      isl::manage(isl_pw_aff_align_params(function.copy(), aligned.space().release())));
}

/// [n] -> { S[i] -> [(f)] } becomes [n, @i0] -> { [(f)] }.
isl::pw_aff iterators_as_parameters(const isl::pw_aff& function) {
  const int count = isl_pw_aff_dim(function.get(), isl_dim_in);
  isl::id_list ids(isl_context(), count);
  for (int k = 0; k < count; ++k) ids = ids.add(make_id(iterator_name(k)));
  return function.bind_domain(isl::multi_id(function.domain().space(), ids));
}

}  // namespace

isl::val from_wide(Wide number) {
  constexpr int kLowBits = 62;
  if (number >= INT32_MIN && number <= INT32_MAX) return isl::val(isl_context(), static_cast<long>(number));
  const Wide high = number >> kLowBits;
  const isl::val low = to_val(static_cast<long long>(number & ((Wide{1} << kLowBits) - 1)));
  return to_val(static_cast<long long>(high)).mul(power_of_two(kLowBits)).add(low);
}

Wide to_wide(const isl::val& number) {
  const std::string digits = to_text(number.abs());
  if (digits.size() > 29) {
    throw Error(Failure::kLimit, "number-too-large",
                "The generated code would need a constant beyond 64 bits.");
  }
  Wide size = 0;
  for (const char digit : digits) size = size * 10 + (digit - '0');
  return number.is_neg() ? -size : size;
}

isl::ast_build make_ast_build(const isl::set& context) {
  isl_ctx* const ctx = isl_context().get();
  isl_options_set_ast_build_scale_strides(ctx, 0);
  isl_options_set_ast_build_detect_min_max(ctx, 1);
  isl_options_set_ast_build_atomic_upper_bound(ctx, 1);
  return isl::ast_build::from_context(context);
}

Term to_term(const isl::ast_expr& expr, const Environment& names) {
  if (expr.isa<isl::ast_expr_int>()) return constant(to_wide(expr.as<isl::ast_expr_int>().val()));
  if (expr.isa<isl::ast_expr_id>()) return names.at(expr.as<isl::ast_expr_id>().id().name());
  const auto operation = expr.as<isl::ast_expr_op>();
  std::vector<Term> operands;
  operands.reserve(operation.n_arg());
  for (int k = 0; k < static_cast<int>(operation.n_arg()); ++k)
    operands.push_back(to_term(operation.arg(k), names));
  return operation_on(isl_ast_expr_op_get_type(expr.get()), operands);
}

Term condition_for(const isl::set& parameters, const isl::set& context, const Environment& names) {
  if (context.is_subset(parameters)) return constant(1);
  if (context.is_disjoint(parameters)) return constant(0);
  const isl::set simple = isl::manage(isl_set_compute_divs(parameters.gist(context).coalesce().release()));
  // The builder gets no context of its own, so that each test is right for any value of its parameters.
  return to_term(make_ast_build(isl::set::universe(simple.space())).expr_from(simple), names);
}

Term value_for(const isl::pw_aff& function, const isl::set& context, const Environment& names) {
  const isl::pw_aff restricted = function.intersect_params(context).coalesce();
  if (restricted.domain().is_empty()) return constant(0);
  return to_term(expression_for(restricted, restricted.domain().params().coalesce()), names);
}

InstanceFunction::InstanceFunction(const isl::pw_aff& function, const isl::set& domain) {
  if (isl_pw_aff_n_piece(function.get()) == 1) {
    std::optional<isl::aff> only;
    isl::pw_multi_aff(function).foreach_piece(
        [&](const isl::set&, const isl::multi_aff& piece) { only = piece.at(0); });
    if (only && !only->involves_locals() && isl::manage(isl_aff_get_denominator_val(only->get())).is_one()) {
      const isl::pw_aff bound = iterators_as_parameters(*only);
      expr_ = expression_for(bound, bound.domain());
      return;
    }
  }
  const isl::pw_aff bound = iterators_as_parameters(function.intersect_domain(domain).coalesce());
  if (!bound.domain().is_empty()) expr_ = expression_for(bound, bound.domain().coalesce());
}

Term InstanceFunction::at(const std::vector<Term>& iterators, Environment parameters) const {
  if (!expr_) return constant(0);
  for (size_t k = 0; k < iterators.size(); ++k) parameters[iterator_name(static_cast<int>(k))] = iterators[k];
  return to_term(*expr_, parameters);
}

}  // namespace polyplay::codegen
