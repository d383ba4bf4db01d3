#include "model/assume.h"

#include <array>
#include <cctype>
#include <string_view>

#include "support/diagnostic.h"
#include "support/limits.h"

namespace polyplay {
namespace {

struct Operator {
  std::string_view text;
  int precedence;
};

constexpr std::array<Operator, 13> kOperators{{{"||", 1},
                                               {"&&", 2},
                                               {"==", 3},
                                               {"!=", 3},
                                               {"<=", 4},
                                               {">=", 4},
                                               {"<", 4},
                                               {">", 4},
                                               {"+", 5},
                                               {"-", 5},
                                               {"*", 6},
                                               {"/", 6},
                                               {"%", 6}}};
constexpr int kUnary = 7;

isl::set everywhere() { return isl::set::universe(isl::space::unit(isl_context())); }

isl::set holds(const isl::pw_aff& value) {
  return isl::manage(isl_pw_aff_non_zero_set(value.copy())).coalesce();
}

class Parser {
 public:
  explicit Parser(const std::string& text) : text_(text), rest_(text) {}

  isl::set parse() {
    const isl::pw_aff value = expression(1, 0);
    if (!rest_.empty()) fail("`" + std::string(rest_) + "` is left over");
    return holds(value);
  }

 private:
  [[noreturn]] void fail(const std::string& why) const {
    throw Error(Failure::kUsage, "bad-assumption", "Cannot use the assumption `" + text_ + "`: " + why + ".",
                {}, {"Write a condition on the parameters in C, such as `n % 4 == 0 && m >= n`."});
  }

  bool take(std::string_view token) {
    while (!rest_.empty() && std::isspace(static_cast<unsigned char>(rest_[0])) != 0) rest_.remove_prefix(1);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  isl::pw_aff operand(int depth) {
    if (depth > limits::kNesting) fail("it nests too deeply");
    if (take("!")) return holds(expression(kUnary, depth + 1)).complement().indicator_function();
    if (take("-")) return expression(kUnary, depth + 1).neg();
    if (take("(")) {
      const isl::pw_aff inner = expression(1, depth + 1);
      if (!take(")")) fail("a `)` is missing");
      return inner;
    }
    size_t length = 0;
    while (length < rest_.size() &&
           (std::isalnum(static_cast<unsigned char>(rest_[length])) != 0 || rest_[length] == '_')) {
      ++length;
    }
    if (length == 0)
      fail(rest_.empty() ? "it ends too early"
                         : "a name or a number should come before `" + std::string(rest_) + "`");
    const std::string word(rest_.substr(0, length));
    rest_.remove_prefix(length);
    if (std::isdigit(static_cast<unsigned char>(word[0])) == 0)
      return everywhere().param_pw_aff_on_domain(make_id(word));
    if (word.find_first_not_of("0123456789") != std::string::npos || (word[0] == '0' && length > 1)) {
      fail("`" + word + "` is not a decimal number");
    }
    return everywhere().pw_aff_on_domain(isl::val(isl_context(), word));
  }

  isl::pw_aff apply(std::string_view op, const isl::pw_aff& a, const isl::pw_aff& b) const {
    const auto is_constant = [](const isl::pw_aff& value) {
      return isl_pw_aff_is_cst(value.get()) == isl_bool_true;
    };
    if (op == "+") return a.add(b);
    if (op == "-") return a.sub(b);
    if (op == "*") {
      if (!is_constant(a) && !is_constant(b)) fail("one factor of a product must be a constant");
      return a.mul(b);
    }
    if (op == "/" || op == "%") {
      if (!is_constant(b) || !b.min_val().is_pos()) fail("a divisor must be a positive constant");
      return op == "/" ? a.tdiv_q(b) : a.tdiv_r(b);
    }
    if (op == "||") return holds(a).unite(holds(b)).indicator_function();
    if (op == "&&") return holds(a).intersect(holds(b)).indicator_function();
    if (op == "==") return a.eq_set(b).indicator_function();
    if (op == "!=") return a.ne_set(b).indicator_function();
    const isl::pw_aff& low = op[0] == '<' ? a : b;
    const isl::pw_aff& high = op[0] == '<' ? b : a;
    return (op.size() == 2 ? low.le_set(high) : low.lt_set(high)).indicator_function();
  }

  isl::pw_aff expression(int precedence, int depth) {
    isl::pw_aff value = operand(depth);
    for (bool more = true; more;) {
      more = false;
      for (const Operator& op : kOperators) {
        if (op.precedence < precedence || !take(op.text)) continue;
        value = apply(op.text, value, expression(op.precedence + 1, depth + 1));
        more = true;
        break;
      }
    }
    return value;
  }

  const std::string& text_;
  std::string_view rest_;
};

}  // namespace

isl::set parse_assumption(const std::string& condition) { return Parser(condition).parse(); }

}  // namespace polyplay
