// The tests and bounds that simplification writes mean what isl's did, by enumeration, and read as a
// person's.
#include "codegen/passes/simplify.h"

#include <gtest/gtest.h>

#include "codegen/ir/ranges.h"

namespace polyplay::codegen {
namespace {

const Term kN = symbol(0);
const Term kI = symbol(kFirstLocalSymbol);

Term remainder_of(const Term& dividend, int divisor) {
  return divide(Term::kRemainder, dividend, constant(divisor));
}

/// `for (i = 0; i < n; i += step) if (test) S();` after simplification, for n >= 0.
std::vector<Code> body_under(const Term& test, int step) {
  Code loop{Code::kFor, constant(0), {Code{Code::kIf, test, {Code{}}}}};
  loop.symbol = kFirstLocalSymbol;
  loop.last = kN - constant(1);
  loop.step = constant(step);
  std::vector<Code> list{loop};
  simplify_conditions(list, {isl::set(isl_context(), "[n] -> { : n >= 0 }"), {{"n", kN}}});
  return list.at(0).body;
}

bool holds(const Term& test, int n, int i) {
  Ranges ranges;
  ranges.set(0, {n, n});
  ranges.set(kFirstLocalSymbol, {i, i});
  const auto evaluate = [&](const auto& self, Term term) -> Wide {
    if (term.kind == Term::kRemainder) return self(self, term.operands[0]) % term.operands[1].constant;
    for (Term& operand : term.operands) operand = constant(self(self, operand));
    return ranges.of(term).low;
  };
  return evaluate(evaluate, test) != 0;
}

TEST(Simplify, DropsARemainderThatTheStrideDecides) {
  const Term test = at_least(kN - constant(2), kI + remainder_of(kN, 2));
  EXPECT_EQ(body_under(test, 2).at(0).value, at_least(kN - constant(2), kI));
  EXPECT_EQ(body_under(test, 1).at(0).value, test);
}

TEST(Simplify, RemovesATestThatCannotFailOrCannotPass) {
  EXPECT_EQ(body_under(equal(remainder_of(kI, 2), constant(0)), 4).at(0).kind, Code::kInstance);
  EXPECT_TRUE(body_under(equal(remainder_of(kI + constant(1), 2), constant(0)), 4).empty());
}

TEST(Simplify, KeepsTheMeaningOfEveryTest) {
  for (int offset = -3; offset <= 5; ++offset) {
    const Term rest = remainder_of(kN + constant(offset), 4);
    const Term near_end = at_least(kI + rest, kN - constant(3));
    const Term is_small = at_least(constant(2), rest);
    for (const Term& test :
         {near_end, is_small, equal(rest, constant(0)), combine(Term::kAnd, {near_end, is_small}),
          combine(Term::kOr, {near_end, is_small})}) {
      for (const int step : {1, 2, 4}) {
        const std::vector<Code> body = body_under(test, step);
        for (int n = 0; n < 14; ++n) {
          for (int i = 0; i < n; i += step) {
            const bool runs = !body.empty() && (body[0].kind != Code::kIf || holds(body[0].value, n, i));
            ASSERT_EQ(runs, holds(test, n, i))
                << "offset " << offset << ", step " << step << ", n " << n << ", i " << i;
          }
        }
      }
    }
  }
}

}  // namespace
}  // namespace polyplay::codegen
