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

Value pointer_value(const Frame& frame, const Binding& binding, const Term& bytes) {
  const Type& type = *binding.variable->type;
  const auto copy = std::ranges::find(frame.bases, binding.base, &Frame::Base::text);
  const bool is_copied = copy != frame.bases.end();
  Value base = is_copied ? named(copy->name) : fragment(binding.base);
  const Variable* variable = frame.visible(binding.base);
  const TypePtr base_type = is_copied ? copy->type : variable ? variable->type : nullptr;

  const std::optional<long long> size = type.element ? size_in_bytes(*type.element) : std::nullopt;
  if (!size || *size == 0 || common_divisor(bytes) % *size != 0)
    return cast(mutable_type(type), advanced(cast(pointer_to(type_named("char")), std::move(base)), bytes));
  const bool same_type =
      base_type && base_type->element && declare(*base_type->element, "") == declare(*type.element, "");
  return advanced(same_type ? std::move(base) : cast(mutable_type(type), std::move(base)),
                  divided_exactly(bytes, *size));
}

}  // namespace

Term term_of(const Binding& binding, const std::function<Term(const isl::pw_aff&)>& term_for) {
  Term value = term_for(binding.value);
  for (const std::vector<isl::pw_aff>& product : binding.products) {
    std::vector<Term> factors;
    std::ranges::transform(product, std::back_inserter(factors), term_for);
    value = value + product_of(factors);
  }
  return value;
}

Value value_of(const Frame& frame, const Binding& binding, const Term& term) {
  if (!binding.base.empty()) return pointer_value(frame, binding, term);
  const TypePtr& type = binding.variable->type;
  return index(modulo_64_bits(term), type->is_integer() ? type : nullptr);
}

Value as_assigned(Value value) {
  value.slot.takes = Slot::kAnyInteger;
  return value;
}

}  // namespace polyplay::codegen
