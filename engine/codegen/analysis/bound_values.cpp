#include "codegen/analysis/bound_values.h"

#include <algorithm>
#include <utility>

namespace polyplay::codegen {

namespace {

Wide common_divisor(const Term& term) {
  const Term sum = as_sum(term);
  Wide divisor = sum.constant;
  for (Wide factor : sum.factors) {
    while (factor != 0) divisor = std::exchange(factor, divisor % factor);
  }
  return divisor < 0 ? -divisor : divisor;
}

Term divided_exactly(const Term& term, Wide divisor) {
  const Term sum = as_sum(term);
  Term result = constant(sum.constant / divisor);
  for (size_t k = 0; k < sum.factors.size(); ++k)
    result = result + constant(sum.factors[k] / divisor) * sum.operands[k];
  return result;
}

/// The product, with the factors' common divisors moved to the front: (8i + 8) · m is 8 · ((i + 1) · m).
Term product_of(const std::vector<Term>& factors) {
  Term product = constant(1);
  Term scale = constant(1);
  for (const Term& factor : factors) {
    if (factor.is(0)) return factor;
    const Wide divisor = common_divisor(factor);
    scale = scale * constant(divisor);
    product = product * divided_exactly(factor, divisor);
  }
  return scale * product;
}

/// The same value modulo 2^64, with a constant near 2^64 made small: what a `size_t` holds after `0 - 2`.
Term modulo_64_bits(const Term& term) {
  if (term.kind == Term::kSelect) {
    return select(term.operands[0], modulo_64_bits(term.operands[1]), modulo_64_bits(term.operands[2]));
  }
  return term.kind == Term::kSum && term.constant >= Wide{1} << 63 ? term - constant(Wide{1} << 64) : term;
}

Value advanced(Value pointer, const Term& offset) {
  return offset.is(0) ? pointer : binary(std::move(pointer), Op::kAdd, index(offset));
}

/// The address, and the type that it has in C if that is known.
std::pair<Value, TypePtr> base_named(const Frame& frame, const std::string& text) {
  const auto copy = std::ranges::find(frame.bases, text, &Frame::Base::text);
  if (copy != frame.bases.end()) return {named(copy->name), copy->type};
  const Variable* variable = frame.visible(text);
  return {fragment(text), variable ? variable->type : nullptr};
}

Value converted(const std::pair<Value, TypePtr>& base, const Type& type) {
  const auto& [value, own] = base;
  const bool is_same = own && own->element && declare(*own->element, "") == declare(*type.element, "");
  return is_same ? value : cast(mutable_type(type), value);
}

/// Where a term that chooses among constants has this one.
Term picks(const Term& choice, Wide wanted) {
  if (choice.kind != Term::kSelect) return equal(choice, constant(wanted));
  const Term& test = choice.operands[0];
  return combine(Term::kOr, {combine(Term::kAnd, {test, picks(choice.operands[1], wanted)}),
                             combine(Term::kAnd, {negation(test), picks(choice.operands[2], wanted)})});
}

std::pair<Value, TypePtr> chosen_base(const Frame& frame, const Binding& binding, const Term& choice) {
  if (!binding.choice) return base_named(frame, binding.bases[0]);
  const TypePtr& type = binding.variable->type;
  std::optional<Value> chosen;
  for (size_t k = binding.bases.size(); k-- > 0;) {
    const Term test = picks(choice, static_cast<Wide>(k));
    if (test.is(0) && (chosen || k > 0)) continue;
    Value base = converted(base_named(frame, binding.bases[k]), *type);
    chosen = chosen && !test.is(1) ? selection(index(test), std::move(base), *chosen) : std::move(base);
  }
  return {chosen.value(), type};
}

Value pointer_value(const Frame& frame, const Binding& binding, const BoundTerms& terms) {
  const Type& type = *binding.variable->type;
  const Term& bytes = terms.value;
  const std::pair<Value, TypePtr> base = chosen_base(frame, binding, terms.choice);
  const std::optional<long long> size = type.element ? size_in_bytes(*type.element) : std::nullopt;
  if (binding.choice && bytes.is(0)) return base.first;
  if (!size || *size == 0 || common_divisor(bytes) % *size != 0)
    return cast(mutable_type(type), advanced(cast(pointer_to(type_named("char")), base.first), bytes));
  return advanced(converted(base, type), divided_exactly(bytes, *size));
}

}  // namespace

BoundTerms terms_of(const Binding& binding, const std::function<Term(const isl::pw_aff&)>& term_for) {
  Term value = term_for(binding.value);
  for (const std::vector<isl::pw_aff>& product : binding.products) {
    std::vector<Term> factors;
    std::ranges::transform(product, std::back_inserter(factors), term_for);
    value = value + product_of(factors);
  }
  return {value, binding.choice ? term_for(*binding.choice) : constant(0)};
}

Value value_of(const Frame& frame, const Binding& binding, const BoundTerms& terms) {
  if (!binding.bases.empty()) return pointer_value(frame, binding, terms);
  const TypePtr& type = binding.variable->type;
  return index(modulo_64_bits(terms.value), type->is_integer() ? type : nullptr);
}

Value as_assigned(Value value) {
  value.slot.takes = Slot::kAnyInteger;
  return value;
}

}  // namespace polyplay::codegen
