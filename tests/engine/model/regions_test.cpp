// What becomes a region, what is refused and why, and what statements print.
#include "modelled.h"

namespace polyplay {
namespace {

TEST(Refusal, PointsAtTheSubexpression) {
  const auto culprit = [](const std::string& loop) {
    return refusal("int g(void); int N; void f(int n, int* A) {" + loop + "}").notes[0];
  };
  EXPECT_EQ(culprit("for (int i = 0; 1 + i * i < n; i++) A[i] = 0;"), "i * i");
  EXPECT_EQ(culprit("for (int i = 1; i < n / i; i++) A[i] = 0;"), "n / i");
  EXPECT_EQ(culprit("for (int i = 0; i < n && A[i] > 0; i++) A[i] = 0;"), "A[i]");
  EXPECT_EQ(culprit("for (int i = 0; i < g(); i++) A[i] = 0;"), "g()");
  EXPECT_EQ(culprit("for (int i = 0; i < N; i++) A[i] = g();"), "N");
  EXPECT_EQ(culprit("for (int i = 1; i < n; i *= 2) A[i] = 0;"), "i");
}

TEST(Refusal, EndlessLoop) {
  EXPECT_EQ(refusal("void f(int* A) { for (int i = 0;; i++) A[0] = i; }").code, "endless-loop");
  EXPECT_EQ(refusal("void f(int* A) { for (int i = 0; i != 5; i += 2) A[0] = i; }").code, "endless-loop");
}

TEST(Refusal, TooManyDisjuncts) {
  std::string test = "i == 0";
  for (int k = 1; k < 25; ++k) test += " || i == " + std::to_string(k * k * k);
  EXPECT_EQ(refusal("void f(int n, int* A) { for (int i = 0; i < n; i++) if (" + test + ") A[i] = 0; }").code,
            "too-many-disjuncts");
}

TEST(Regions, AffineLoopsInsideOneThatIsNot) {
  const Modelled modelled = in_function("while (A[0] > 1) { for (long i = 0; i < n; i++) A[i] *= 0.5; }");
  EXPECT_EQ(modelled.text(modelled.scop().placement.range), "for (long i = 0; i < n; i++) A[i] *= 0.5;");
  EXPECT_EQ(modelled.text(modelled.model.warnings.at(0).range), "A[0]");
}

TEST(Regions, ReturnsWithValuesStayOutside) {
  const Modelled modelled(
      "int f(int n, int* A) { if (n < 3) return -1; for (int i = 0; i < n; i++) A[i] = 0; return A[0]; }");
  EXPECT_EQ(modelled.text(modelled.scop().placement.range), "for (int i = 0; i < n; i++) A[i] = 0;");
}

TEST(Regions, StaticVariableSplitsASite) {
  const std::string loop = "for (long i = 0; i < n; i++) A[i] += 1;";
  EXPECT_EQ(in_function(loop + "static int calls; calls++;" + loop).model.regions.size(), 2U);
}

TEST(Regions, DeclarationsThatLaterCodeUsesMoveAhead) {
  const Modelled modelled(
      "double f(int n, double* A) { const double s = 2, t = 3; for (int i = 0; i < n; i++) A[i] *= s; return "
      "t; }");
  EXPECT_EQ(modelled.scop().placement.declarations, (std::vector<std::string>{"double s;", "double t;"}));
  EXPECT_TRUE(modelled.scop().placement.fallback.starts_with("s = 2; t = 3; for"));
}

TEST(Regions, OnlyMacrosThatTheModelRestsOnAreTested) {
  const Modelled modelled(
      "#ifndef STEP\n#define STEP 2\n#endif\n#ifndef GAIN\n#define GAIN 3\n#endif\n"
      "void f(int n, double* A) { for (int i = 0; i < n; i += STEP) A[i] *= GAIN; }");
  ASSERT_EQ(modelled.scop().placement.macro_facts.size(), 1U);
  EXPECT_NE(modelled.scop().placement.macro_facts[0].condition.find("STEP"), std::string::npos);
}

TEST(Boxes, ContinueKeepsTheSourceText) {
  EXPECT_EQ(in_loop("\nif (A[i] < 0) continue;\nA[i] = 1;\n").text_of(),
            "do {\n  if (A[i] < 0) continue;\n  A[i] = 1;\n} while (0);");
}

TEST(Boxes, IrreducibleCycleIsPrintedWithLabels) {
  const Modelled modelled = in_loop("long k = 0; if (i % 2) goto b; a: A[i] += 1; b: if (++k < 3) goto a;");
  EXPECT_TRUE(modelled.statement(1).body.has_jumps());
  EXPECT_TRUE(modelled.has_domain("[n] -> { S1[i] : 0 <= i < n }", 1));
}

TEST(Boxes, VariableMayBeDataInOneLoopAndTheIteratorOfAnother) {
  const Modelled modelled =
      in_function("long k; for (k = 0; A[k] > 0; k++) A[k] = 0; for (k = 0; k < n; k++) A[k] += 1;");
  EXPECT_TRUE(modelled.statement().boxed);
  EXPECT_TRUE(modelled.has_domain("[n] -> { S1[k] : 0 <= k < n }", 1));
}

TEST(Construction, EndsWithTheFinalDomains) {
  const Modelled modelled(
      "void f(int n, double* A) { for (int i = 0; i < n; i++) { if (i == 9) abort(); A[i] = 0; } }",
      {.record_construction = true});
  const Construction& construction = modelled.scop().construction.value();
  const auto header = std::ranges::find(construction.blocks, "i < n", &Construction::Block::text) -
                      construction.blocks.begin();
  std::vector<std::string> domains;
  for (const Construction::Pass& pass : construction.passes) {
    for (const Construction::Update& update : pass.updates) {
      if (update.block == header) domains.push_back(update.domain);
    }
  }
  ASSERT_GE(domains.size(), 2U);
  EXPECT_TRUE(isl::set(isl_context(), domains.front()).is_equal(isl::set(isl_context(), "{ [i] : i >= 0 }")));
  EXPECT_TRUE(isl::set(isl_context(), domains.back())
                  .is_equal(isl::set(isl_context(), "[n] -> { [i] : 0 <= i <= n or i = 0 }")));
  EXPECT_EQ(std::ranges::count(construction.blocks, true, &Construction::Block::error), 1);
}

}  // namespace
}  // namespace polyplay
