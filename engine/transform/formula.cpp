#include "transform/formula.h"

#include <algorithm>
#include <ranges>

#include "support/limits.h"
#include "transform/values.h"
#include "transform/words.h"

namespace polyplay::transform {
namespace {

/// As in C, a condition is a number that is not zero, so one grammar serves both.
class FormulaReader {
 public:
  FormulaReader(const Step::Word& word, const isl::space& space, const std::vector<NamedValue>& terms)
      : word_(word), text_(word.text), space_(space), terms_(terms) {}

  isl::pw_aff whole() {
    isl::pw_aff value = disjunction();
    if (!rest().empty()) fail(backticked(rest()) + " was not expected in " + backticked(text_) + ".");
    return value;
  }

  isl::set holds(const isl::pw_aff& value) const { return value.ne_set(constant_on(space_, 0)).coalesce(); }

 private:
  [[noreturn]] void fail(const std::string& message, std::vector<std::string> notes = {}) const {
    throw Error(Failure::kUsage, "malformed-step", message, word_.range, std::move(notes));
  }

  std::string_view rest() const { return trimmed(text_.substr(at_)); }

  bool take(std::string_view token) {
    const std::string_view next = rest();
    if (!next.starts_with(token)) return false;
    if (starts_name(token[0]) && next.size() > token.size() && continues_name(next[token.size()]))
      return false;
    at_ = next.data() - text_.data() + token.size();
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) fail(backticked(text_) + " lacks a " + backticked(token) + ".");
  }

  static isl::pw_aff truth(const isl::set& where) { return where.indicator_function(); }

  isl::pw_aff disjunction() {
    isl::pw_aff value = conjunction();
    while (take("||") || take("or")) value = truth(holds(value).unite(holds(conjunction())));
    return value;
  }

  isl::pw_aff conjunction() {
    isl::pw_aff value = comparison();
    while (take("&&") || take("and")) value = truth(holds(value).intersect(holds(comparison())));
    return value;
  }

  isl::pw_aff comparison() {
    using Compare = isl_set* (*)(isl_pw_aff*, isl_pw_aff*);
    static constexpr std::pair<std::string_view, Compare> kOperators[] = {
        {"<=", isl_pw_aff_le_set}, {">=", isl_pw_aff_ge_set}, {"==", isl_pw_aff_eq_set},
        {"!=", isl_pw_aff_ne_set}, {"<", isl_pw_aff_lt_set},  {">", isl_pw_aff_gt_set},
        {"=", isl_pw_aff_eq_set}};
    bool negated = false;
    while (take("not")) negated = !negated;
    isl::pw_aff left = sum();
    std::optional<isl::set> chain;
    while (true) {
      const auto* found = std::ranges::find_if(kOperators, [&](const auto& op) { return take(op.first); });
      if (found == std::end(kOperators)) break;
      const isl::pw_aff right = sum();
      const isl::set link = isl::manage(found->second(left.copy(), right.copy()));
      chain = chain ? chain->intersect(link) : link;
      left = right;
    }
    if (chain) left = truth(*chain);
    return negated ? truth(holds(left).complement()) : left;
  }

  isl::pw_aff sum() {
    isl::pw_aff value = product();
    while (true) {
      if (take("+")) {
        value = value.add(product());
      } else if (take("-")) {
        value = value.sub(product());
      } else {
        return value;
      }
    }
  }

  isl::pw_aff product() {
    isl::pw_aff value = factor();
    while (true) {
      if (take("*")) {
        value = times(value, factor());
      } else if (take("/")) {
        value = value.scale_down(divisor()).floor();
      } else if (take("%") || take("mod")) {
        value = value.mod(divisor());
      } else {
        return value;
      }
    }
  }

  static bool is_constant(const isl::pw_aff& value) { return value.isa_aff() && value.as_aff().is_cst(); }

  isl::pw_aff times(const isl::pw_aff& left, const isl::pw_aff& right) const {
    if (!is_constant(left) && !is_constant(right)) {
      fail(backticked(text_) + " is not affine: it multiplies two variables.");
    }
    return left.mul(right);
  }

  isl::val divisor() {
    const isl::pw_aff value = factor();
    if (!is_constant(value) || !value.as_aff().constant_val().is_pos()) {
      fail(backticked(text_) + " is not affine: a divisor must be a positive number.");
    }
    return value.as_aff().constant_val();
  }

  isl::pw_aff factor() {
    if (++depth_ > limits::kNesting) {
      throw Error(Failure::kLimit, "too-deep",
                  "This expression nests more than " + std::to_string(limits::kNesting) + " deep.",
                  word_.range);
    }
    isl::pw_aff value = signed_atom();
    --depth_;
    return value;
  }

  isl::pw_aff signed_atom() {
    if (take("-")) return factor().neg();
    if (take("+")) return factor();
    if (take("!")) return truth(holds(factor()).complement());
    if (take("(")) {
      isl::pw_aff value = disjunction();
      expect(")");
      return value;
    }
    const std::string_view next = rest();
    if (next.empty() || !continues_name(next[0])) {
      fail(backticked(text_) + " lacks a number or a name " +
           (next.empty() ? "at its end" : "before " + backticked(next)) + ".");
    }
    const bool is_name = starts_name(next[0]);
    const auto end = std::ranges::find_if(
        next, [&](char c) { return !continues_name(c) || (!is_name && starts_name(c)); });
    const std::string token(next.begin(), end);
    at_ = next.data() - text_.data() + token.size();
    if (is_name) return take("(") ? call(token) : variable(token);
    const isl::pw_aff number = constant_on(space_, 0).add_constant(isl::val(isl_context(), token));
    return end != next.end() && starts_name(*end) ? number.mul(factor()) : number;
  }

  isl::pw_aff call(const std::string& function) {
    if (function != "min" && function != "max" && function != "floor") {
      fail("A step cannot call " + backticked(function) + ".",
           suggestions(function, {"min", "max", "floor"}, "It can call"));
    }
    isl::pw_aff value = disjunction();
    while (function != "floor" && take(",")) {
      value = function == "min" ? value.min(disjunction()) : value.max(disjunction());
    }
    expect(")");
    return value;
  }

  isl::pw_aff variable(const std::string& name) const {
    for (const NamedValue& term : std::views::reverse(terms_)) {
      if (term.name == name) return term.value;
    }
    std::vector<std::string> names;
    for (const NamedValue& term : terms_) {
      if (std::ranges::count(names, term.name) == 0) names.push_back(term.name);
    }
    fail(backticked(name) + " is not a parameter or a loop that this step can use.",
         suggestions(name, names, "It can use"));
  }

  const Step::Word& word_;
  std::string_view text_;
  const isl::space& space_;
  const std::vector<NamedValue>& terms_;
  size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace

isl::pw_aff read_number(const Step::Word& word, const isl::space& space,
                        const std::vector<NamedValue>& terms) {
  return FormulaReader(word, space, terms).whole().coalesce();
}

isl::set read_condition(const Step::Word& word, const isl::space& space,
                        const std::vector<NamedValue>& terms) {
  FormulaReader reader(word, space, terms);
  return reader.holds(reader.whole());
}

}  // namespace polyplay::transform
