#include "codegen/mlir/indices.h"

#include <algorithm>
#include <cstdint>
#include <ranges>

#include "codegen/mlir/overflow.h"
#include "codegen/print/lines.h"

namespace polyplay::codegen::to_mlir {
namespace {

constexpr size_t kMostBounds = 32;

bool is_division(const Term& term) {
  return term.kind == Term::kQuotient || term.kind == Term::kFloor || term.kind == Term::kRemainder;
}

bool may_trap(const Term& term) {
  return (is_division(term) && !term.operands[1].is_constant()) ||
         std::ranges::any_of(term.operands, may_trap);
}

/// Takes `min` or `max` out of sums and quotients, which keep the order of their operands or reverse it.
std::vector<Term> alternatives(const Term& term, Term::Kind kind) {
  std::vector<Term> all;
  if (term.kind == kind) {
    for (const Term& operand : term.operands)
      std::ranges::move(alternatives(operand, kind), std::back_inserter(all));
  } else if (term.kind == Term::kFloor || term.kind == Term::kQuotient) {
    for (const Term& dividend : alternatives(term.operands[0], kind))
      all.push_back(divide(Term::kFloor, dividend, term.operands[1]));
  } else if (term.kind == Term::kSum) {
    all = {constant(term.constant)};
    const Term::Kind opposite = kind == Term::kMin ? Term::kMax : Term::kMin;
    for (size_t k = 0; k < term.operands.size() && all.size() <= kMostBounds; ++k) {
      std::vector<Term> sums;
      for (const Term& part : alternatives(term.operands[k], term.factors[k] > 0 ? kind : opposite)) {
        for (const Term& sum : all) sums.push_back(sum + constant(term.factors[k]) * part);
      }
      all = std::move(sums);
    }
  }
  return all.empty() || all.size() > kMostBounds ? std::vector{term} : all;
}

std::string affine_text(const Term& term, const std::function<std::string(int)>& name_of,
                        bool is_operand = false) {
  const auto operand = [&](size_t k) { return affine_text(term.operands[k], name_of, true); };
  if (term.kind == Term::kSymbol) return name_of(static_cast<int>(term.constant));
  if (term.is_constant()) return to_decimal(term.constant);
  std::string text;
  if (term.kind != Term::kSum) {
    text = operand(0) +
           (term.kind == Term::kProduct     ? " * "
            : term.kind == Term::kRemainder ? " mod "
                                            : " floordiv ") +
           operand(1);
    return is_operand ? "(" + text + ")" : text;
  }
  for (const bool is_added : {true, false}) {
    // The symbols count down from -1, so this is the order in which they were first used.
    for (size_t k = term.operands.size(); k-- > 0;) {
      if ((term.factors[k] > 0) != is_added) continue;
      const Wide size = is_added ? term.factors[k] : -term.factors[k];
      const bool is_bare = size == 1 && (is_added || !text.empty());
      text += is_added ? (text.empty() ? "" : " + ") : (text.empty() ? "-" : " - ");
      text += affine_text(term.operands[k], name_of, !is_bare) + (size == 1 ? "" : " * " + to_decimal(size));
    }
  }
  if (term.constant != 0)
    text += term.constant > 0 ? " + " + to_decimal(term.constant) : " - " + to_decimal(-term.constant);
  return is_operand ? "(" + text + ")" : text;
}

bool fits_literal(Wide number) { return number > INT64_MIN && number <= INT64_MAX; }

}  // namespace

Term Indices::term_for(const Operand& value) {
  if (value.literal) return constant(*value.literal);
  const auto [known, is_new] =
      symbols_.try_emplace({value.name, value.role == Operand::kData}, -1 - static_cast<int>(values_.size()));
  if (is_new) values_.push_back(value);
  return symbol(known->second);
}

Term Indices::with_values(const Term& term) {
  return term.constant < 0 ? term : term_for(read_(static_cast<int>(term.constant)));
}

std::vector<Operand> Indices::inputs_of(const std::vector<Term>& terms) const {
  std::set<int> symbols;
  for (const Term& term : terms) collect_symbols(term, symbols);
  std::vector<Operand> inputs;
  for (const int number : std::views::reverse(symbols))
    inputs.push_back(number < 0 ? values_[-1 - number] : read_(number));
  return inputs;
}

bool Indices::is_symbolic(const Term& term) const {
  return std::ranges::all_of(inputs_of({term}),
                             [](const Operand& input) { return input.role == Operand::kSymbol; });
}

std::optional<Term> Indices::affine_part(const Term& term) {
  if (term.kind == Term::kSymbol) {
    const Term own = with_values(term);
    const bool is_valid =
        own.is_constant() ? fits_literal(own.constant) : inputs_of({own})[0].role != Operand::kData;
    return is_valid ? std::optional(own) : std::nullopt;
  }
  if (term.kind == Term::kWithin) return affine(term.operands[0]);
  if (term.kind != Term::kSum && term.kind != Term::kProduct && !is_division(term)) return std::nullopt;
  if (term.kind == Term::kRemainder && ranges.of(term.operands[0]).low < 0) return std::nullopt;
  std::vector<Term> parts;
  for (const Term& operand : term.operands) {
    std::optional<Term> part = affine(operand);
    if (!part) return std::nullopt;
    parts.push_back(std::move(*part));
  }
  if (term.kind == Term::kProduct && !is_symbolic(parts[0]) && !is_symbolic(parts[1])) return std::nullopt;
  if (is_division(term)) {
    if (!is_symbolic(parts[1]) || (parts[1].is_constant() && parts[1].constant <= 0)) return std::nullopt;
    return divide(term.kind, parts[0], parts[1]);
  }
  Term whole = term.kind == Term::kProduct ? parts[0] * parts[1] : constant(term.constant);
  for (size_t k = 0; k < term.factors.size(); ++k) whole = whole + constant(term.factors[k]) * parts[k];
  if (!fits_literal(whole.constant) || !std::ranges::all_of(whole.factors, fits_literal)) return std::nullopt;
  return whole;
}

std::optional<Term> Indices::affine(const Term& term) {
  if (std::optional<Term> own = affine_part(term)) return own;
  if (term.kind == Term::kSymbol || term.kind == Term::kSum || may_trap(term) || !builder_.is_at_top() ||
      !std::ranges::all_of(inputs_of({term}), &Operand::is_outermost))
    return std::nullopt;
  const Operand computed = by_arithmetic(term);
  return computed.role == Operand::kSymbol ? std::optional(term_for(computed)) : std::nullopt;
}

std::optional<std::vector<Term>> Indices::affine_extreme(const Term& term, Term::Kind kind) {
  std::vector<Term> all;
  for (const Term& alternative : alternatives(term, kind)) {
    std::optional<Term> own = affine(alternative);
    if (!own) return std::nullopt;
    all.push_back(std::move(*own));
  }
  return all;
}

std::string Indices::inline_list(const std::vector<Term>& terms) const {
  const auto name_of = [&](int number) {
    const Operand& own = values_[-1 - number];
    return own.role == Operand::kSymbol ? "symbol(" + own.name + ")" : own.name;
  };
  std::vector<std::string> texts;
  texts.reserve(terms.size());
  for (const Term& term : terms) texts.push_back(affine_text(term, name_of));
  return joined(texts, ", ");
}

std::string Indices::applied(const std::vector<Term>& terms, const std::vector<std::string>& tests) const {
  std::map<std::string, std::string> formal;
  std::vector<std::string> formals[2];
  std::vector<std::string> actuals[2];
  for (const Operand& input : inputs_of(terms)) {
    const bool is_symbol = input.role == Operand::kSymbol;
    formals[is_symbol].push_back(formal[input.name] =
                                     (is_symbol ? "s" : "d") + std::to_string(formals[is_symbol].size()));
    actuals[is_symbol].push_back(input.name);
  }
  const auto listed = [](const std::vector<std::string>* names) {
    return "(" + joined(names[0], ", ") + ")" + (names[1].empty() ? "" : "[" + joined(names[1], ", ") + "]");
  };
  std::vector<std::string> results;
  results.reserve(terms.size());
  for (size_t k = 0; k < terms.size(); ++k) {
    results.push_back(
        affine_text(terms[k], [&](int number) { return formal.at(values_[-1 - number].name); }) +
        (tests.empty() ? "" : tests[k]));
  }
  return (tests.empty() ? "affine_map<" : "affine_set<") + listed(formals) +
         (tests.empty() ? " -> (" : " : (") + joined(results, ", ") + ")>" + listed(actuals);
}

std::string Indices::bound(const std::vector<Term>& terms, const std::string& extreme) const {
  if (terms.size() > 1) return extreme + " " + applied(terms);
  if (terms[0].is_constant()) return to_decimal(terms[0].constant);
  return terms[0].kind == Term::kSymbol && is_symbolic(terms[0]) ? inputs_of(terms)[0].name : applied(terms);
}

std::optional<std::string> Indices::integer_set(const Term& condition) {
  std::vector<Term> terms;
  std::vector<std::string> tests;
  for (const Term& test : parts_of(Term::kAnd, condition)) {
    if (test.kind != Term::kNonNegative && test.kind != Term::kZero) return std::nullopt;
    Term tested = test.operands[0];
    // C's remainder is zero just where the other one is.
    if (test.kind == Term::kZero && tested.kind == Term::kRemainder)
      tested = tested.operands[0] -
               tested.operands[1] * divide(Term::kFloor, tested.operands[0], tested.operands[1]);
    for (const Term& part :
         test.kind == Term::kZero ? std::vector{tested} : alternatives(tested, Term::kMin)) {
      std::optional<Term> own = affine(part);
      if (!own || !fits_index(tested == test.operands[0] ? part : test.operands[0], ranges))
        return std::nullopt;
      terms.push_back(std::move(*own));
      tests.emplace_back(test.kind == Term::kZero ? " == 0" : " >= 0");
    }
  }
  return applied(terms, tests);
}

Operand Indices::value(const Term& term, const std::string& wish) {
  if (term.kind == Term::kSymbol) return inputs_of({term})[0];
  if (term.is_constant()) return builder_.integer(term.constant, "index");
  const std::optional<Term> own = affine_part(term);
  if (!own) return by_arithmetic(term);
  if (own->operands.empty()) return value(*own);
  Operand result = builder_.compute("affine.apply " + applied({*own}), "index", inputs_of({*own}),
                                    may_trap(*own) ? Builder::kMayTrap : Builder::kSafe, wish);
  if (result.role == Operand::kData) result.role = Operand::kDimension;
  return result;
}

Operand Indices::by_arithmetic(const Term& term) {
  static const std::map<Term::Kind, const char*> kOperations{
      {Term::kProduct, "arith.muli"},    {Term::kQuotient, "arith.divsi"}, {Term::kFloor, "arith.floordivsi"},
      {Term::kRemainder, "arith.remsi"}, {Term::kMin, "arith.minsi"},      {Term::kMax, "arith.maxsi"}};
  if (term.kind == Term::kWithin) return value(term.operands[0]);
  if (term.kind >= Term::kNonNegative)
    return by_arithmetic({Term::kSelect, 0, {term, constant(1), constant(0)}});
  if (term.kind == Term::kSelect)
    return builder_.choose(
        truth(term.operands[0]), [&] { return value(term.operands[1]); },
        [&] { return value(term.operands[2]); });
  std::optional<Operand> whole;
  for (size_t k = 0; k < term.operands.size(); ++k) {
    Operand part = value(term.operands[k]);
    if (term.kind == Term::kSum && term.factors[k] != 1)
      part = builder_.binary("arith.muli", part, builder_.integer(term.factors[k], "index"));
    const bool traps = is_division(term) && !term.operands[1].is_constant();
    whole = !whole ? part
                   : builder_.binary(term.kind == Term::kSum ? "arith.addi" : kOperations.at(term.kind),
                                     *whole, part, traps ? Builder::kMayTrap : Builder::kSafe);
  }
  if (term.kind != Term::kSum || term.constant == 0) return whole.value();
  return builder_.binary("arith.addi", whole.value(), builder_.integer(term.constant, "index"));
}

Operand Indices::truth(const Term& condition) {
  if (condition.is_constant()) return builder_.integer(condition.is(0) ? 0 : 1, "i1");
  if (condition.kind < Term::kNonNegative)
    return builder_.compare("ne", value(condition), builder_.integer(0, "index"));
  if (condition.kind != Term::kAnd && condition.kind != Term::kOr) {
    const Comparison sides = as_comparison(condition);
    const Operand left = value(sides.left);
    return builder_.compare(sides.predicate, left, value(sides.right));
  }
  Operand whole = truth(condition.operands[0]);
  for (size_t k = 1; k < condition.operands.size(); ++k) {
    const std::function<Operand()> next = [&] { return truth(condition.operands[k]); };
    const std::function<Operand()> decided = [&] {
      return builder_.integer(condition.kind == Term::kOr ? 1 : 0, "i1");
    };
    whole = condition.kind == Term::kAnd ? builder_.choose(whole, next, decided)
                                         : builder_.choose(whole, decided, next);
  }
  return whole;
}

}  // namespace polyplay::codegen::to_mlir
