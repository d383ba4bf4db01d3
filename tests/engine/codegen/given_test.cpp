// Models that are given directly: isl notation and the scop form.
#include "model/given/given.h"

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
  ASSERT_EQ(dependences.value_based.all().size(), 1U);
  EXPECT_TRUE(dependences.value_based.all()[0].relation.is_equal(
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

/// One statement over 0 < i < n. `lists` is more of its keys, each followed by a comma.
std::string scop_doing(const std::string& action, const std::string& lists = "") {
  return R"json({ "version": 1, "parameters": ["n", "m", { "name": "u", "type": "unsigned" }], "scalars": ["x"],
    "types": ["struct P { double a, b; }"], "functions": ["double f(double)"], "globals": ["double g"],
    "arrays": [{ "name": "A", "shape": ["n"] }, { "name": "M", "shape": ["n", "n"] },
               { "name": "K", "type": "int", "shape": ["n"] }, { "name": "R", "type": "double *", "shape": ["n"] },
               { "name": "P", "type": "struct P", "shape": ["n"] }],
    "statements": [{ "domain": "{ S[i] : 0 < i < n }", )json" +
         lists + R"( "do": ")" + action + "\" }] }";
}

/// Expects the statement's accesses of this kind to one array to be `relation`, within its domain.
void expect_accesses(const std::string& source, Access::Kind kind, const std::string& relation) {
  const Generated code(source);
  const Statement& statement = code.model().regions[0].statements[0];
  const isl::map expected =
      isl::map(isl_context(), "[n, m] -> " + relation).intersect_domain(statement.domain);
  isl::union_map found = isl::union_map::empty(isl_context());
  for (const Access& access : statement.accesses) {
    if (access.kind == kind) found = found.unite(access.relation);
  }
  EXPECT_TRUE(found.extract_map(expected.space()).is_equal(expected))
      << source.substr(source.find("\"do\"")) << " has " << to_text(found);
}

TEST(ScopForm, DerivesAffineAccesses) {
  expect_accesses(scop_doing("A[i] += A[n - 2 * i]"), Access::kRead, "{ S[i] -> A[i]; S[i] -> A[n - 2i] }");
  expect_accesses(scop_doing("A[i]++"), Access::kWrite, "{ S[i] -> A[i] }");
  expect_accesses(scop_doing("x = *(A + i - 1)"), Access::kRead, "{ S[i] -> A[i - 1] }");
  expect_accesses(scop_doing("x = A[i]"), Access::kWrite, "{ S[i] -> x[] }");
  expect_accesses(scop_doing("(&M[i][0])[i / 2] = 0"), Access::kWrite, "{ S[i] -> M[i, floor(i / 2)] }");
  expect_accesses(scop_doing("*M[i] = 0"), Access::kWrite, "{ S[i] -> M[i, 0] }");
  expect_accesses(scop_doing("A[min(i, m)] = 0"), Access::kWrite, "{ S[i] -> A[min(i, m)] }");
  expect_accesses(scop_doing("x = i > 2 && i != m ? A[i - 3] : 0"), Access::kRead,
                  "{ S[i] -> A[i - 3] : i > 2 and i != m }");
  expect_accesses(scop_doing("i % 2 || (A[i] = 0)"), Access::kWrite, "{ S[i] -> A[i] : i mod 2 = 0 }");
}

TEST(ScopForm, CoversWhatDataDecide) {
  expect_accesses(scop_doing("x > 0 && (A[i] = 0)"), Access::kMayWrite, "{ S[i] -> A[i] }");
  expect_accesses(scop_doing("P[i].a = 0"), Access::kMayWrite, "{ S[i] -> P[i] }");
  for (const char* action : {"A[K[i]] = 0", "A[i * i] = 0", "A[(char)i] = 0", "A[u - i] = 0",
                             "memset(A + i, 0, 16)", "((float *)A)[i] = 0", "x = A[i] + f(x)"}) {
    expect_accesses(scop_doing(action), Access::kMayWrite, "{ S[i] -> A[k] }");
  }
  expect_accesses(scop_doing("M[i][i * i % n] = 0"), Access::kMayWrite, "{ S[i] -> M[i, k] : 0 <= k < n }");
  expect_accesses(scop_doing("M[0][n + i] = 0"), Access::kMayWrite, "{ S[i] -> M[r, k] : 0 <= k < n }");
}

TEST(ScopForm, AssumesThatASubscriptStaysInItsRow) {
  const Generated code(scop_doing("M[i][m] = 0"));
  EXPECT_TRUE(code.model().regions[0].assumed.is_equal(
      isl::set(isl_context(), "[n, m] -> { : n <= 1 or 0 <= m < n }")));
  EXPECT_EQ(occurrences(code.file(), "M[i][m] = 0;"), 2);
}

TEST(ScopForm, TestsOrAssumesOverlap) {
  const auto tests = [](const std::string& source) {
    return Generated(source).model().regions[0].overlap_tests.size();
  };
  EXPECT_EQ(tests(scop_doing("A[i] = g")), 1U);
  EXPECT_EQ(tests(scop_doing("A[i * i] = g", R"("mayWrites": ["{ S[i] -> A[k] : 0 <= k < n }"],)")), 1U);
  expect_accesses(scop_doing("A[i * i] = g"), Access::kMayWrite, "{ S[i] -> g[] }");
}

TEST(ScopForm, KeepsWhatAListAdds) {
  const std::string source = scop_doing("A[i] = x", R"("reads": ["{ S[i] -> state[] }"],
    "writes": ["{ S[i] -> A[k] : i <= k <= i + 1 }"],)");
  expect_accesses(source, Access::kRead, "{ S[i] -> state[] }");
  expect_accesses(source, Access::kWrite, "{ S[i] -> A[i] }");
  expect_accesses(source, Access::kMayWrite, "{ S[i] -> A[i + 1] }");
}

/// The text of the JSON at which reading fails with this code.
std::string refused_at(const std::string& source, const std::string& code) {
  Program program;
  program.sources.add({"test", source, {}});
  try {
    read_json_scop(program, {}, {});
  } catch (const Error& error) {
    EXPECT_EQ(error.diagnostic.code, code) << error.what();
    return std::string(program.sources.text(program.sources.origin(error.diagnostic.range)));
  }
  return "accepted";
}

TEST(ScopForm, RefusesAListThatOmitsAnAccess) {
  const auto omitted = [](const std::string& action, const std::string& reads, const std::string& writes) {
    return refused_at(
        scop_doing(action, R"("reads": ["{ )" + reads + R"( }"], "writes": ["{ )" + writes + R"( }"],)"),
        "missing-access");
  };
  const std::string own = "S[i] -> A[i]";
  EXPECT_EQ(omitted("A[i] = 2 * A[i - 1]", own, own), "A[i - 1]");
  EXPECT_EQ(omitted("A[i] += 1", "", own), "A[i]");
  EXPECT_EQ(omitted("A[i] = 1", "", own + " : i > 1"), "A[i]");
  EXPECT_EQ(omitted("A[i] = x++", "S[i] -> x[]", own), "x");
  EXPECT_EQ(omitted("A[i] = M[i][0]", "", own), "M[i][0]");
  EXPECT_EQ(omitted("x > 0 && (A[i - 1] = 0)", "", own), "A[i - 1]");
  EXPECT_EQ(omitted("A[K[i]] = 0", "", own), "K[i]");
  EXPECT_EQ(omitted("memset(A, 0, 8)", "", ""), "A");
  EXPECT_EQ(omitted("A[i] = i > 1 ? x * A[i - 2] : 0", "S[i] -> A[i - 2] : i > 1", own), "accepted");
}

TEST(ScopForm, RefusesWhatItCannotFollow) {
  EXPECT_EQ(refused_at(scop_doing("R[i][0] = 0"), "unknown-access"), "R[i][0]");
  EXPECT_EQ(refused_at(scop_doing("(x > 0 ? A : M[0])[i] = 0"), "unknown-access"), "(x > 0 ? A : M[0])[i]");
  EXPECT_EQ(refused_at(scop_doing("*A++ = 0"), "unknown-access"), "*A++");
  EXPECT_EQ(refused_at(scop_doing("A += 1"), "bad-notation"), "A");
  EXPECT_EQ(refused_at(scop_doing("frexp(x, &n)"), "bad-notation"), "n");
  EXPECT_EQ(refused_at(scop_doing("i++"), "bad-notation"), "i");
}

TEST(GivenTimes, OfUnequalLengthKeepTheirOrder) {
  const std::string domain = "domain: { C[i] : 0 <= i < 2; B[i, j] : 0 <= i, j < 2; A[i] : 0 <= i < 2 }\n";
  const std::string times =
      "{ A[i] -> [0, i, 0] : 0 <= i < 2; B[i, j] -> [0, i, 1, j, 0] : 0 <= i, j < 2; "
      "C[i] -> [0, i, 2] : 0 <= i < 2 }\n";
  const std::vector<std::string> sources{
      domain + "schedule: " + times, "schedule: " + times, times + "{ : } { }",
      domain + "schedule: " + times + "options: { [a, b, c, d, e] -> unroll[3] }"};
  for (const std::string& source : sources) {
    EXPECT_EQ(trace(Generated(source), {}), "A0 B00 B01 C0 A1 B10 B11 C1 ") << source;
  }
  EXPECT_EQ(trace(Generated(domain + "schedule: " + times, "reverse j"), {}), "A0 B01 B00 C0 A1 B11 B10 C1 ");
  // A time comes before the longer ones that start with it.
  EXPECT_EQ(trace(Generated(domain + "schedule: { C[i] -> [i, 2]; B[i, j] -> [i, j]; A[i] -> [i] }"), {}),
            "A0 B00 B01 C0 A1 B10 B11 C1 ");
}

TEST(ScopForm, ErrorsPointIntoTheJson) {
  EXPECT_EQ(fault_in(scop_with(R"("domain": "{ S[i] : 0 < i < size }")")), "size");
  EXPECT_EQ(fault_in(scop_with(R"("domain": "{ S[i] : 0 < i }")")), "\"{ S[i] : 0 < i }\"");
  EXPECT_EQ(fault_in(scop_with(R"("domain": "{ S[i] : 0 < i < n }", "reads": ["{ S[i] -> A[i, i] }"])")),
            "{ S[i] -> A[i, i] }");
}

}  // namespace
}  // namespace polyplay
