#include "codegen/passes/simplify.h"

#include <algorithm>

#include "support/attempt.h"

namespace polyplay::codegen {
namespace {

/// For one outermost nest. One that needs more stays as isl wrote it.
constexpr unsigned long kSimplifyOperations = 400'000;

bool has_remainder(const Term& term) {
  return term.kind == Term::kRemainder || std::ranges::any_of(term.operands, has_remainder);
}

/// Other code is as simple as isl can make it.
bool may_gain(const Code& code) {
  bool found = false;
  for_each_code(code, [&](const Code& part) {
    found |= has_remainder(part.value) || (part.last && has_remainder(*part.last)) ||
             (part.loop && (part.loop->promote || part.loop->isolated));
  });
  return found;
}

bool are_equivalent(const Term& a, const Term& b, const Known& known) {
  return known.given(a).implies(b) && known.given(b).implies(a);
}

/// `n % 4` for `(n + 3) % 4` and for `(3 - n) % 4`; any other term as it is.
Term without_offset(const Term& term) {
  if (term.kind != Term::kRemainder || !term.operands[1].is_constant()) return term;
  const Term& dividend = term.operands[0];
  const Term sum = as_sum(dividend);
  const Term rest = dividend - constant(sum.constant);
  const bool is_negated = std::ranges::all_of(sum.factors, [](Wide factor) { return factor < 0; });
  return divide(Term::kRemainder, is_negated ? -rest : rest, term.operands[1]);
}

/// `(n + 3) % 4` becomes `n % 4 - 1` where `n` is positive and no multiple of 4.
Term simpler_value(const Term& term, const Known& known) {
  if (const Term plain = without_offset(term); plain != term) {
    for (const Term& guess : {plain, -plain}) {
      const std::optional<Wide> gap = known.least(term - guess);
      if (gap && known.implies(equal(term, guess + constant(*gap)))) return guess + constant(*gap);
    }
    return term;
  }
  if (term.kind != Term::kSum || !has_remainder(term)) return term;
  Term sum = constant(term.constant);
  for (size_t k = 0; k < term.operands.size(); ++k)
    sum = sum + constant(term.factors[k]) * simpler_value(term.operands[k], known);
  return sum;
}

/// A sum that is not negative just where this one is not, without its remainders if that can be.
Term without_remainders(const Term& term, const Known& known) {
  if (!has_remainder(term)) return term;
  const Term sum = as_sum(term);
  Term rest;
  for (size_t k = 0; k < sum.operands.size(); ++k) {
    if (sum.operands[k].kind != Term::kRemainder) rest = rest + constant(sum.factors[k]) * sum.operands[k];
  }
  const Known holds = known.given(at_least(term, constant(0)));
  const std::optional<Wide> least = rest.is_constant() ? std::nullopt : holds.least(rest);
  if (least && known.given(at_least(rest, constant(*least))).implies(at_least(term, constant(0))))
    return rest - constant(*least);
  return simpler_value(term, known);
}

Term simpler_test(const Term& test, const Known& known) {
  if (known.implies(test)) return constant(1);
  if (known.implies(negation(test))) return constant(0);
  if (test.kind < Term::kAnd) {
    // A test of one remainder alone mostly asks whether there is any.
    const Term tested = as_sum(test.kind >= Term::kNonNegative ? test.operands[0] : test);
    if (tested.operands.size() == 1 && without_offset(tested.operands[0]) != tested.operands[0]) {
      const Term divides = equal(without_offset(tested.operands[0]), constant(0));
      for (const Term& guess : {divides, negation(divides)}) {
        if (are_equivalent(guess, test, known)) return guess;
      }
    }
  }
  if (test.kind == Term::kNonNegative)
    return at_least(without_remainders(test.operands[0], known), constant(0));
  if (test.kind != Term::kAnd && test.kind != Term::kOr) return test;
  // An operand matters only where the others leave the answer open.
  std::vector<Term> operands = test.operands;
  for (size_t k = operands.size(); k-- > 0;) {
    std::vector<Term> others = operands;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(k));
    const Term rest = combine(test.kind, others);
    operands[k] = simpler_test(operands[k], known.given(test.kind == Term::kAnd ? rest : negation(rest)));
  }
  return combine(test.kind, operands);
}

/// A loop over whole groups of 4 that ends at `n - 4` is written to run below `n - n % 4`, where its
/// remainder starts.
Term simpler_bound(const Code& loop, const Term& bound, const Known& at_test) {
  const Term variable = symbol(loop.symbol);
  Term last = without_remainders(bound - variable, at_test) + variable;
  if (uses_any(last, {loop.symbol})) return bound;
  if (!loop.loop || !loop.loop->isolated || !loop.step.is_constant() || loop.step.is(1)) return last;
  std::set<int> symbols;
  collect_symbols(last, symbols);
  if (symbols.size() != 1 || *symbols.begin() >= kFirstLocalSymbol) return last;
  const Term end = symbol(*symbols.begin());
  const Term guess = end - divide(Term::kRemainder, end, loop.step) - constant(1);
  return are_equivalent(at_least(guess, variable), at_least(last, variable), at_test) ? guess : last;
}

void simplify_list(std::vector<Code>& list, const Known& known);

void simplify_loop(Code& loop, const Known& known) {
  loop.value = simpler_value(loop.value, known);
  if (loop.kind == Code::kFor && loop.last && !loop.descending) {
    const Known at_test = known.at_test_of(loop);
    std::vector<Term> bounds = parts_of(Term::kMin, *loop.last);
    for (Term& bound : bounds) bound = simpler_bound(loop, bound, at_test);
    loop.last = combine(Term::kMin, bounds);
  }
  if (loop.kind == Code::kFor && loop.last && loop.loop && loop.loop->promote)
    loop.is_entered = known.implies(is_entered(loop));
  simplify_list(loop.body, known.inside(loop));
}

void simplify_list(std::vector<Code>& list, const Known& known) {
  std::vector<Code> simpler;
  for (Code& code : list) {
    if (code.kind == Code::kInstance) {
      for (Term& iterator : code.iterators) iterator = simpler_value(iterator, known);
      for (Term& time : code.times) time = simpler_value(time, known);
    } else if (code.kind != Code::kIf) {
      if (may_gain(code)) simplify_loop(code, known);
    } else {
      if (has_remainder(code.value)) code.value = simpler_test(code.value, known);
      simplify_list(code.body, known.given(code.value));
      if (!code.otherwise.empty()) simplify_list(code.otherwise, known.given(negation(code.value)));
      if (code.value.is_constant()) {
        std::ranges::move(code.value.is(0) ? code.otherwise : code.body, std::back_inserter(simpler));
        continue;
      }
    }
    simpler.push_back(std::move(code));
  }
  list = std::move(simpler);
}

}  // namespace

void simplify_conditions(std::vector<Code>& list, const Known& known) {
  std::vector<Code> all;
  for (Code& code : list) {
    std::vector<Code> nest{code};
    if (may_gain(code) && !within_attempt(kSimplifyOperations, [&] { simplify_list(nest, known); }))
      nest = {std::move(code)};
    std::ranges::move(nest, std::back_inserter(all));
  }
  list = std::move(all);
}

}  // namespace polyplay::codegen
