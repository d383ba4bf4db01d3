#include "view/counts/quasi_polynomial.h"

#include <algorithm>

#include "support/numbers.h"
#include "support/sorting.h"
#include "view/formulas.h"

namespace polyplay {
namespace {

/// No parameter can have such a name.
std::string variable_name(int variable) { return "#" + std::to_string(variable); }

isl::val denominator_of(const isl::val& fraction) { return isl::manage(isl_val_get_den_val(fraction.get())); }

isl::val common_multiple(const isl::val& a, const isl::val& b) { return a.mul(b).div(a.gcd(b)); }

/// NaN if `values` lacks a parameter that the function has.
isl::val value_at(const isl::aff& function, const ParameterValues& values) {
  isl::val sum = function.constant_val();
  for (int k = 0; k < isl_aff_dim(function.get(), isl_dim_param); ++k) {
    const isl::val factor = coefficient_of(function, isl_dim_param, k);
    if (factor.is_zero()) continue;
    const auto given = std::ranges::find(values, isl_aff_get_dim_name(function.get(), isl_dim_param, k),
                                         &ParameterValues::value_type::first);
    if (given == values.end()) return isl::val::nan(isl_context());
    sum = sum.add(factor.mul(to_val(given->second)));
  }
  return sum;
}

std::string exponent_text(size_t power, bool for_isl) {
  constexpr const char* kRaised[] = {"", "", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  return power == 1 || (!for_isl && power < std::size(kRaised)) ? kRaised[power]
                                                                : "^" + std::to_string(power);
}

}  // namespace

QuasiPolynomial::QuasiPolynomial(const isl::val& constant) { add({constant, {}}); }

QuasiPolynomial::QuasiPolynomial(const isl::aff& function) {
  std::vector<std::string> names(isl_aff_dim(function.get(), isl_dim_in));
  for (size_t k = 0; k < names.size(); ++k) names[k] = variable_name(static_cast<int>(k));
  add({function.constant_val(), {}});
  for (const isl_dim_type type : {isl_dim_in, isl_dim_param, isl_dim_div}) {
    for (int k = 0; k < isl_aff_dim(function.get(), type); ++k) {
      const isl::val coefficient = coefficient_of(function, type, k);
      if (coefficient.is_zero()) continue;
      const isl::aff argument = isl::manage(
          type == isl_dim_div
              ? isl_aff_get_div(function.get(), k)
              : isl_aff_var_on_domain(isl_local_space_from_space(isl_aff_get_domain_space(function.get())),
                                      type == isl_dim_in ? isl_dim_set : type, k));
      add({coefficient, {{formula_text(argument, names), argument, type == isl_dim_div}}});
    }
  }
}

void QuasiPolynomial::add(Monomial term) {
  std::string key;
  for (const Factor& factor : term.factors) key += factor.name + ",";
  if (const auto known = terms_.find(key); known != terms_.end()) {
    term.coefficient = term.coefficient.add(known->second.coefficient);
    terms_.erase(known);
  }
  if (!term.coefficient.is_zero()) terms_.emplace(std::move(key), std::move(term));
}

QuasiPolynomial QuasiPolynomial::operator+(const QuasiPolynomial& other) const {
  QuasiPolynomial sum = *this;
  for (const auto& [key, term] : other.terms_) sum.add(term);
  return sum;
}

QuasiPolynomial QuasiPolynomial::operator*(const QuasiPolynomial& other) const {
  QuasiPolynomial product;
  for (const auto& [left_key, left] : terms_) {
    for (const auto& [right_key, right] : other.terms_) {
      Monomial term{left.coefficient.mul(right.coefficient), left.factors};
      for (const Factor& factor : right.factors) term.factors.push_back(factor);
      sort_by(term.factors, &Factor::name);
      product.add(std::move(term));
    }
  }
  return product;
}

QuasiPolynomial QuasiPolynomial::scaled(const isl::val& factor) const {
  return *this * QuasiPolynomial(factor);
}

QuasiPolynomial QuasiPolynomial::substituted(const isl::multi_aff& values) const {
  QuasiPolynomial sum;
  for (const auto& [key, term] : terms_) {
    QuasiPolynomial product(term.coefficient);
    for (const Factor& factor : term.factors) {
      const isl::aff argument = factor.argument.pullback(values);
      product = product * QuasiPolynomial(factor.is_floor ? argument.floor() : argument);
    }
    for (const auto& [own_key, own] : product.terms_) sum.add(own);
  }
  return sum;
}

isl::val QuasiPolynomial::period_in(int variable) const {
  isl::val period = to_val(1);
  for (const auto& [key, term] : terms_) {
    for (const Factor& factor : term.factors)
      period = common_multiple(period, denominator_of(coefficient_of(factor.argument, isl_dim_in, variable)));
  }
  return period;
}

/// The sum S(k) of x^k follows from the lower ones, because (x + 1)^(k + 1) - x^(k + 1) telescopes:
///     (last + 1)^(k + 1) - first^(k + 1) = the sum for j from 0 to k of binomial(k + 1, j)·S(j)
QuasiPolynomial QuasiPolynomial::summed(int variable, const QuasiPolynomial& first,
                                        const QuasiPolynomial& last) const {
  std::vector<QuasiPolynomial> by_power;
  const std::string name = variable_name(variable);
  for (auto [key, term] : terms_) {
    const size_t power =
        std::erase_if(term.factors, [&](const Factor& factor) { return factor.name == name; });
    by_power.resize(std::max(by_power.size(), power + 1));
    by_power[power].add(std::move(term));
  }
  const QuasiPolynomial end = last + QuasiPolynomial(to_val(1));
  QuasiPolynomial end_power = end;
  QuasiPolynomial first_power = first;
  std::vector<QuasiPolynomial> sums;
  QuasiPolynomial total;
  for (long k = 0; k < std::ssize(by_power); ++k) {
    QuasiPolynomial sum = end_power + first_power.scaled(to_val(-1));
    isl::val binomial = to_val(1);
    for (long j = 0; j < k; ++j) {
      sum = sum + sums[j].scaled(binomial.neg());
      binomial = binomial.mul(k + 1 - j).div(j + 1);
    }
    sums.push_back(sum.scaled(to_val(k + 1).inv()));
    total = total + by_power[k] * sums.back();
    end_power = end_power * end;
    first_power = first_power * first;
  }
  return total;
}

isl::val QuasiPolynomial::at(const ParameterValues& values) const {
  isl::val sum = to_val(0);
  for (const auto& [key, term] : terms_) {
    isl::val product = term.coefficient;
    for (const Factor& factor : term.factors)
      product = product.mul(value_at(factor.argument, values).floor());
    sum = sum.add(product);
  }
  return sum;
}

std::string QuasiPolynomial::isl_text() const { return text(true); }

std::string QuasiPolynomial::readable_text() const {
  isl::val denominator = to_val(1);
  for (const auto& [key, term] : terms_)
    denominator = common_multiple(denominator, denominator_of(term.coefficient));
  std::string numerator = scaled(denominator).text(false);
  if (denominator.is_one()) return numerator;
  return (terms_.size() > 1 ? "(" + numerator + ")" : numerator) + "/" + to_text(denominator);
}

std::string QuasiPolynomial::text(bool for_isl) const {
  std::vector<const Monomial*> terms;
  terms.reserve(terms_.size());
  for (const auto& [key, term] : terms_) terms.push_back(&term);
  sort_by(terms, [](const Monomial* term) { return -std::ssize(term->factors); });
  std::string sum;
  for (const Monomial* term : terms) {
    const bool is_negative = term->coefficient.is_neg();
    sum += sum.empty() ? (is_negative ? "-" : "") : (is_negative ? " - " : " + ");
    const std::vector<Factor>& factors = term->factors;
    std::string product =
        term->coefficient.abs().is_one() && !factors.empty() ? "" : to_text(term->coefficient.abs());
    for (size_t k = 0, power = 0; k < factors.size(); k += power) {
      const Factor& factor = factors[k];
      power = std::ranges::count(factors, factor.name, &Factor::name);
      product += for_isl ? (product.empty() ? "" : " * ") : (k == 0 ? "" : "·");
      product += !factor.is_floor ? factor.name
                 : for_isl        ? "floor(" + factor.name + ")"
                                  : "⌊" + factor.name + "⌋";
      product += exponent_text(power, for_isl);
    }
    sum += product;
  }
  return sum.empty() ? "0" : sum;
}

}  // namespace polyplay
