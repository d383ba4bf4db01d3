// Models that are given directly: isl notation and the scop form.
#include "model/given.h"

#include "generated.h"

namespace polyplay {
namespace {

/// The text at which reading fails.
std::string fault_in(const std::string& source) {
  const Error error = failure_of(source);
  EXPECT_EQ(error.failure, Failure::kInput) << error.what();
  const SourceRange range = error.diagnostic.range;
  return range.file == 0 ? source.substr(range.begin, range.end - range.begin) : error.diagnostic.code;
}

TEST(IslNotation, ABareSetRunsInTheOrderOfItsText) {
  EXPECT_EQ(Generated("# two statements\n[n] -> { T[k] : 0 <= k < n; S[] }").file(),
            "for (int k = 0; k < n; k++)\n  T(k);\nS();\n");
}

TEST(IslNotation, ACommentEndsAtAnyLineEnd) {
  for (const std::string end : {"\n", "\r\n", "\r"})
    EXPECT_EQ(Generated("# one" + end + "{ S[] }").file(), "S();\n");
}

TEST(IslNotation, AMapPrintsWithTheContextAndNamesOfIsl) {
  EXPECT_EQ(
      Generated("[n] -> { S[i, j] -> [j, i] : 0 <= i < n and 0 <= j < 4 }\n[n] -> { : n > 0 }\n{ }").file(),
      "for (int c0 = 0; c0 < 4; c0++)\n  for (int c1 = 0; c1 < n; c1++)\n    S(c1, c0);\n");
}

TEST(IslNotation, SeparationClassesGetLoopsOfTheirOwn) {
  const Generated code(
      "{ S[i] -> [floor(i / 4), i] : 0 <= i < 10 } { : } { [t, i] -> separation_class[[0] -> [0]] : t < 2 }");
  EXPECT_EQ(occurrences(code.file(), "S("), 2);
  EXPECT_EQ(code.run().size(), 10U);
}

TEST(IslNotation, ABackslashContinuesAStringButNoNumberStandsForOne) {
  EXPECT_EQ(Generated("domain: \"{ S[i] : \\\n 0 <= i < 2 }\"\nchild:\n  schedule: \"[{ S[i] -> [i] }]\"")
                .run()
                .size(),
            2U);
  EXPECT_EQ(fault_in("domain: \"{ S[i] : \\\n 0 <= i < 2 }\"\nchild: 7"), "7");
}

const std::string kTree = R"(domain: "[n] -> { A[i, j] : 0 <= i, j < n; B[i] : 0 <= i < n }"
child:
  schedule: "[{ A[i, j] -> [-i]; B[i] -> [-i] }]"
  child:
    sequence:
    - filter: "{ B[i] }"
    - filter: "{ A[i, j] }"
)";

std::string trace(const Generated& code, const Values& values) {
  std::string text;
  for (const Visit& visit : code.run(values)) {
    text += visit.statement;
    for (const long long iterator : visit.iterators) text += std::to_string(iterator);
    text += ' ';
  }
  return text;
}

TEST(IslNotation, StepsWorkOnATree) {
  EXPECT_EQ(trace(Generated(kTree), {{"n", 2}}), "B1 A10 A11 B0 A00 A01 ");
  EXPECT_EQ(trace(Generated(kTree, "reverse j; distribute i"), {{"n", 2}}), "B1 B0 A11 A10 A01 A00 ");
}

TEST(IslNotation, AccessesGiveDependences) {
  const Generated code(kTree + "writes: { B[i] -> x[i] }\nreads: { A[i, j] -> x[j] : j >= i }\n");
  const Dependences dependences = find_dependences(code.model().regions[0]);
  ASSERT_EQ(dependences.value_based.size(), 1U);
  EXPECT_TRUE(dependences.value_based[0].relation.is_equal(
      isl::map(isl_context(), "[n] -> { B[j] -> A[i, j] : 0 <= i <= j < n }")));
}

TEST(IslNotation, AnInstanceThatRunsTwiceTakesNoSteps) {
  const std::string twice = "{ S[i] -> [t, i] : 0 <= i < 2 and 0 <= t < 2 } { : } { }";
  EXPECT_EQ(trace(Generated(twice), {}), "S0 S1 S0 S1 ");
  EXPECT_EQ(failure_of(twice, "reverse i").diagnostic.code, "schedule-as-given");
}

TEST(IslNotation, ErrorsPointAtTheirCause) {
  EXPECT_EQ(fault_in("{ S[i] : 0 <= i < size }"), "size");
  EXPECT_EQ(fault_in("domain: { S[i] : 0 <= i < 4 }\nschedual: { S[i] -> [i] }"), "schedual");
  EXPECT_EQ(fault_in("domain: { S[i] : 0 <= i < 4 \nschedule: { S[i] -> [i] }"), "{");
  EXPECT_EQ(fault_in("domain: { S[i] : 0 <= i < 4 }\nschedule: { S[i] -> [i] : i > 0 }"),
            "{ S[i] -> [i] : i > 0 }");
  EXPECT_EQ(fault_in("domain: { S[i] : 0 <= i < 4 }\nreads: { T[i] -> A[i] }"), "{ T[i] -> A[i] }");
  EXPECT_EQ(fault_in("{ S[i] -> [i] : 0 <= i < 4 } { : } { [i] -> unrol[0] }"), "{ [i] -> unrol[0] }");

  EXPECT_EQ(fault_in("{ S[i] : i < 4 }"), "S[i]");
}

TEST(IslNotation, AnOptionThatAppliesToNothingGetsAWarning) {
  const std::string start = "{ S[i] -> [i] : 0 <= i < 4 } { : } ";
  EXPECT_EQ(Generated(start + "{ [i] -> unroll[0] }").model().warnings.size(), 0U);
  EXPECT_EQ(Generated(start + "{ [i] -> unroll[1] }").model().warnings.size(), 1U);
  EXPECT_EQ(Generated(start + "{ [i, j] -> unroll[0] }").model().warnings.size(), 1U);
}

TEST(IslNotation, NestingIsLimited) {
  EXPECT_EQ(
      failure_of("{ S[i] : " + std::string(5000, '(') + "i > 0" + std::string(5000, ')') + " }").failure,
      Failure::kLimit);
}

TEST(IslNotation, IsToldFromC) {
  for (const char* text :
       {"{ S[i] : i > 0 }", "# c\n[n] -> { [i] -> [i] }", "domain: \"{ A[] }\"", "{ domain: \"{ A[] }\" }"}) {
    EXPECT_TRUE(looks_like_isl(text)) << text;
  }
  for (const char* text : {"", "{ A[0] = 1; }", "#include <math.h>\nvoid f(void) {}", "domain: for (;;) {}",
                           "{ for (;;) A[i] = 0; }"}) {
    EXPECT_FALSE(looks_like_isl(text)) << text;
  }
}

std::string scop_with(const std::string& statement) {
  return R"({ "version": 1, "name": "f", "parameters": ["n"],
    "arrays": [{ "name": "A", "type": "double", "shape": ["n"] }], "statements": [{ )" +
         statement + " }] }";
}

TEST(ScopForm, PrintsAFunction) {
  const std::string domain = R"("domain": "{ S[i] : 0 < i < n }")";
  EXPECT_EQ(
      Generated(scop_with(domain + R"(, "writes": ["{ S[i] -> A[i] }"], "do": "A[i] = i")"), "reverse i")
          .nest(),
      "for (int i = n - 1; i > 0; i--)\n  A[i] = i;\n");
  EXPECT_EQ(Generated(scop_with(domain)).file(),
            "void f(int n, double A[n]) {\n  void S(int);\n  for (int i = 1; i < n; i++)\n    S(i);\n}\n");
}

TEST(ScopForm, RejectsAModelThatHidesAnAccess) {
  const std::string start = R"("domain": "{ S[i] : 0 < i < n }", "do": "A[i] += 1")";
  EXPECT_EQ(failure_of(scop_with(start)).diagnostic.code, "missing-access");
  EXPECT_EQ(failure_of(scop_with(start + R"(, "writes": ["{ S[i] -> A[i] }"])")).diagnostic.code,
            "missing-access");
}

TEST(ScopForm, ErrorsPointIntoTheJson) {
  EXPECT_EQ(fault_in(scop_with(R"("domain": "{ S[i] : 0 < i < size }")")), "size");
  EXPECT_EQ(fault_in(scop_with(R"("domain": "{ S[i] : 0 < i }")")), "\"{ S[i] : 0 < i }\"");
  EXPECT_EQ(fault_in(scop_with(R"("domain": "{ S[i] : 0 < i < n }", "reads": ["{ S[i] -> A[i, i] }"])")),
            "{ S[i] -> A[i, i] }");
}

}  // namespace
}  // namespace polyplay
