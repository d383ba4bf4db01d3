#include "codegen/ir/known.h"

#include <span>

#include "support/extremes.h"

namespace polyplay::codegen {

Known::Known(const isl::set& context, const Environment& parameters) : values_(context) {
  std::map<int, std::string> names;
  for (const auto& [name, term] : parameters) names[static_cast<int>(term.constant)] = name;
  names_ = std::make_shared<const std::map<int, std::string>>(std::move(names));
}

std::optional<isl::pw_aff> Known::function_of(const Term& term) const {
  const isl::set everywhere = isl::set::universe(isl::space::unit(isl_context()));
  if (term.kind == Term::kSymbol) {
    const auto number = static_cast<int>(term.constant);
    const auto name = names_->find(number);
    // No C identifier looks like the name that a loop's variable gets.
    return everywhere.param_pw_aff_on_domain(
        make_id(name != names_->end() ? name->second : "@" + std::to_string(number)));
  }
  if (term.kind >= Term::kNonNegative || term.kind == Term::kProduct) return std::nullopt;
  std::vector<isl::pw_aff> parts;
  for (const Term& operand : std::span(term.operands).subspan(term.kind == Term::kSelect ? 1 : 0)) {
    const std::optional<isl::pw_aff> part = function_of(operand);
    if (!part) return std::nullopt;
    parts.push_back(*part);
  }
  switch (term.kind) {
    case Term::kSum: {
      isl::pw_aff sum = everywhere.pw_aff_on_domain(from_wide(term.constant));
      for (size_t k = 0; k < parts.size(); ++k) sum = sum.add(parts[k].scale(from_wide(term.factors[k])));
      return sum;
    }
    case Term::kMin:
    case Term::kMax: {
      isl::pw_aff extreme = parts[0];
      for (size_t k = 1; k < parts.size(); ++k)
        extreme = term.kind == Term::kMin ? extreme.min(parts[k]) : extreme.max(parts[k]);
      return extreme;
    }
    case Term::kSelect: {
      const std::optional<isl::set> test = set_of(term.operands[0]);
      if (!test) return std::nullopt;
      return parts[0].intersect_domain(*test).union_add(parts[1].subtract_domain(*test));
    }
    case Term::kWithin:
      return parts[0];
    default:
      if (!term.operands[1].is_constant()) return std::nullopt;
      if (term.kind == Term::kFloor) return parts[0].div(parts[1]).floor();
      return term.kind == Term::kQuotient ? parts[0].tdiv_q(parts[1]) : parts[0].tdiv_r(parts[1]);
  }
}

std::optional<isl::set> Known::set_of(const Term& condition) const {
  if (condition.kind == Term::kAnd || condition.kind == Term::kOr) {
    std::optional<isl::set> all;
    for (const Term& operand : condition.operands) {
      const std::optional<isl::set> part = set_of(operand);
      if (!part) return std::nullopt;
      all = !all ? *part : condition.kind == Term::kAnd ? all->intersect(*part) : all->unite(*part);
    }
    return all;
  }
  const bool is_test = condition.kind >= Term::kNonNegative;
  const Term& tested = is_test ? condition.operands[0] : condition;
  // Whether a remainder is 0 does not depend on its sign, and so needs no pieces.
  const bool divides =
      condition.kind == Term::kZero && tested.kind == Term::kRemainder && tested.operands[1].is_constant();
  std::optional<isl::pw_aff> value = function_of(divides ? tested.operands[0] : tested);
  if (!value) return std::nullopt;
  if (divides) value = value->mod(from_wide(tested.operands[1].constant));
  const auto where = condition.kind == Term::kNonNegative ? isl_pw_aff_nonneg_set
                     : condition.kind == Term::kZero      ? isl_pw_aff_zero_set
                                                          : isl_pw_aff_non_zero_set;
  return isl::manage(where(value->copy()));
}

Known Known::given(const Term& condition) const {
  Known narrowed = *this;
  for (const Term& part : parts_of(Term::kAnd, condition)) {
    if (const std::optional<isl::set> holds = set_of(part))
      narrowed.values_ = narrowed.values_.intersect(*holds);
  }
  return narrowed;
}

Known Known::at_test_of(const Code& loop) const {
  const Term sign = constant(loop.descending ? -1 : 1);
  const Term travelled = sign * symbol(loop.symbol) - sign * loop.value;
  const Known onwards = given(at_least(travelled, constant(0)));
  return onwards.given(equal(divide(Term::kRemainder, travelled, loop.step), constant(0)));
}

Known Known::inside(const Code& code) const {
  if (code.kind != Code::kFor && code.kind != Code::kLet) return *this;
  if (code.kind == Code::kLet) return given(equal(symbol(code.symbol), code.value)).given(code.known);
  Known at_test = at_test_of(code);
  if (!code.last) return at_test;
  return at_test.given(code.descending ? at_least(symbol(code.symbol), *code.last)
                                       : at_least(*code.last, symbol(code.symbol)));
}

bool Known::implies(const Term& condition) const {
  const std::optional<isl::set> fails = set_of(negation(condition));
  return fails && values_.is_disjoint(*fails);
}

std::optional<Wide> Known::least(const Term& term) const {
  const std::optional<isl::pw_aff> function = function_of(term);
  if (!function) return std::nullopt;
  const isl::val value = least_of(function->intersect_params(values_));
  return value.is_int() ? std::optional(to_wide(value)) : std::nullopt;
}

}  // namespace polyplay::codegen
