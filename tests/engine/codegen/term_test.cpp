// Terms, their ranges and their C, against evaluation.
#include <random>

#include "codegen/analysis/term_types.h"
#include "codegen/print/values.h"
#include "generated.h"

namespace polyplay::codegen {
namespace {

/// A term, and its value at one point, computed side by side.
struct Sample {
  Term term;
  Wide value = 0;
};

Sample random_sample(std::mt19937& random, const std::map<int, Wide>& point, int depth) {
  const int number = static_cast<int>(random() % 3);
  const Wide small = static_cast<int>(random() % 9) - 4;
  if (depth == 0)
    return random() % 3 == 0 ? Sample{constant(small), small} : Sample{symbol(number), point.at(number)};
  const Sample a = random_sample(random, point, depth - 1);
  const Sample b = random_sample(random, point, static_cast<int>(random() % depth));
  const Wide divisor = number + 2;
  switch (random() % 9) {
    case 0:
      return {a.term + b.term, a.value + b.value};
    case 1:
      return {a.term - b.term, a.value - b.value};
    case 2:
      return {a.term * b.term, a.value * b.value};
    case 3:
      return {combine(Term::kMin, {a.term, b.term}), std::min(a.value, b.value)};
    case 4:
      return {combine(Term::kMax, {a.term, b.term}), std::max(a.value, b.value)};
    case 5:
      return {divide(Term::kFloor, a.term, constant(divisor)),
              (a.value - (a.value % divisor + divisor) % divisor) / divisor};
    case 6:
      return {divide(Term::kRemainder, a.term, constant(divisor)), a.value % divisor};
    case 7:
      return {select(negation(at_least(a.term, b.term)), a.term, constant(small)),
              a.value < b.value ? a.value : small};
    default:
      return {
          select(combine(Term::kOr, {equal(a.term, b.term), at_least(b.term, constant(1))}), b.term, a.term),
          a.value == b.value || b.value >= 1 ? b.value : a.value};
  }
}

TEST(Terms, KeepTheirValuesAndStayInTheirRanges) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same cases on every run.
  for (int trial = 0; trial < 1500; ++trial) {
    Ranges ranges;
    std::map<int, Wide> point;
    for (int number = 0; number < 3; ++number) {
      point[number] = static_cast<int>(random() % 15) - 7;
      ranges.set(number, {point[number] - random() % 6, point[number] + random() % 6});
    }
    const Sample fact = random_sample(random, point, 1);
    ranges = ranges.given(at_least(fact.term, constant(fact.value)));
    const Sample sample = random_sample(random, point, 3);
    ASSERT_TRUE(evaluate(sample.term, point) == sample.value) << trial;
    ASSERT_TRUE(evaluate(ranges.simplify(sample.term), point) == sample.value) << trial;
    ASSERT_TRUE(ranges.of(sample.term).contains({sample.value, sample.value})) << trial;
  }
}

class Printing : public testing::Test {
 protected:
  Term variable(const std::string& name, const IntegerType& type) {
    typer.declare(count_, named(name), type);
    ranges.set(count_, type.values());
    return symbol(count_++);
  }
  std::string text(const Term& term) {
    return ValuePrinter(sources_).print(typer.convert(term, ranges).value);
  }

  TermTyper typer{{64, true, "long long"},
                  {{Helper::kMin, "min"}, {Helper::kMax, "max"}, {Helper::kFloor, "floord"}}};
  Ranges ranges;

 private:
  Sources sources_;
  int count_ = 0;
};

TEST_F(Printing, WidensOnlyWhatCanOverflow) {
  const Term n = variable("n", {});
  const Term i = variable("i", {});
  EXPECT_EQ(text(n - constant(1)), "n - 1LL");
  EXPECT_EQ(text(n + i), "(long long)n + i");
  EXPECT_EQ(text(-n), "-(long long)n");
  ranges = ranges.given(at_least(i, constant(0))).given(at_least(n, i + constant(1)));
  EXPECT_EQ(text(n - i - constant(1)), "n - i - 1");
  EXPECT_EQ(text(divide(Term::kFloor, i, constant(4))), "i / 4");
  EXPECT_FALSE(typer.overflowed());
}

TEST_F(Printing, ComparesUnsignedAndNegativeValuesAsSigned) {
  const Term u = variable("u", {32, false, "unsigned"});
  const Term i = variable("i", {});
  EXPECT_EQ(text(at_least(u, i)), "(long long)i <= u");
  EXPECT_EQ(text(combine(Term::kMin, {u - constant(2), constant(7)})), "min(u - 2LL, 7)");
}

TEST_F(Printing, ReportsWhatNoTypeHolds) {
  const Term size = variable("size", {64, false, "size_t"});
  EXPECT_EQ(text(divide(Term::kFloor, size, constant(2))), "size / 2");
  EXPECT_FALSE(typer.overflowed());
  text(size - constant(1));
  EXPECT_TRUE(typer.overflowed());
}

}  // namespace
}  // namespace polyplay::codegen
