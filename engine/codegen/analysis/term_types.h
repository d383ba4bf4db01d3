// Terms as C expressions that compute their exact value.
//
// Each operation is done in the type that C gives it, if its operands' ranges show that this is safe, and
// otherwise in the wide type: `n - 1LL`, `(long long)i + n`. What does not fit even that is reported, so that
// the caller can narrow the parameters in the guard and try again.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "codegen/frame.h"

namespace polyplay::codegen {

struct Typed {
  Value value;
  IntegerType type;
  Interval values;

  Typed cast_to(const IntegerType& target) &&;
};

class TermTyper {
 public:
  /// With an `int` as the wide type, signed arithmetic is taken never to overflow, as on the page.
  TermTyper(IntegerType wide, std::map<Helper, std::string> helper_names)
      : wide_(std::move(wide)), helper_names_(std::move(helper_names)) {}

  /// From now on, `variable` is what the symbol becomes.
  void declare(int symbol, Value variable, const IntegerType& type);

  Typed convert(const Term& term, const Ranges& ranges);
  Value compare(const Term& left, Op op, const Term& right, const Ranges& ranges);

  const IntegerType& wide() const { return wide_; }
  bool fits(Interval values, const IntegerType& type) const;
  /// Reports an overflow unless the wide type holds these values.
  void require_wide(Interval values) { overflowed_ |= !fits(values, wide_); }
  /// Whether anything converted so far may overflow.
  bool overflowed() const { return overflowed_; }
  const std::set<int>& used_symbols() const { return used_symbols_; }

 private:
  Typed typed(const Term& term, const Ranges& ranges);
  Typed literal(Wide value);
  Typed sum(const Term& term, const Ranges& ranges);
  Typed extremum(Helper helper, const Term* first, size_t count, const Ranges& ranges);
  Typed test(const Term& term, const Ranges& ranges);
  Typed connective(const Term& term, const Ranges& ranges);
  Typed arithmetic(Typed left, Op op, Typed right, Interval result);
  Typed widened(Typed operand) const;
  /// Widens the operands unless their common type holds `needed`. Returns the type that C then computes in.
  IntegerType balance(Typed& left, Typed& right, Interval needed);
  /// Makes the operands fit to be compared or chosen between, without a compiler's warning about their signs.
  IntegerType match(Typed& left, Typed& right);

  IntegerType wide_;
  std::map<Helper, std::string> helper_names_;
  std::map<int, Typed> variables_;
  std::set<int> used_symbols_;
  bool overflowed_ = false;
};

}  // namespace polyplay::codegen
