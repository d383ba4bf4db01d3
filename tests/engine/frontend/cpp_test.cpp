// The C++ reader's limits, and what it takes names and types to be. Results are compared in
// tests/differential.
#include "reading.h"

namespace polyplay {
namespace {

struct ReadCpp {
  explicit ReadCpp(const std::string& text, const ReadOptions& options = {}) {
    std::set<std::string> wanted_files;
    program.form = InputForm::kCpp;
    program.sources.add({"input.cpp", text});
    read_c(program, options, wanted_files);
  }

  std::string type_of(const std::string& name) const {
    const auto found = std::ranges::find(program.variables, name, &Variable::name);
    return found == program.variables.end() ? "none" : declare(*found->type, "");
  }

  /// Why each statement of the last function is kept out of regions; empty for one that is not.
  Texts reasons() const {
    Texts all;
    for (const Construct& statement : program.functions.back().body.children)
      all.push_back(statement.unread ? statement.unread->message : "");
    return all;
  }

  Program program;
};

Failure failure_of(const std::string& text) {
  try {
    const ReadCpp read(text);
  } catch (const Error& error) {
    return error.failure;
  }
  return Failure::kUsage;
}

TEST(Cpp, AutoTakesTheTypesOfCppAndNotOfC) {
  const ReadCpp read(R"(void f(const std::vector<float> &v, short s, int n) {
    auto test = n < 3; auto letter = 'a'; auto same = n ? s : s; auto least = std::min(s, s);
    auto size = v.size(); auto root = std::sqrt(v[0]); auto wide = std::pow(v[0], 2); auto copy = v[0]; })");
  EXPECT_EQ(read.type_of("test"), "bool");
  EXPECT_EQ(read.type_of("letter"), "char");
  EXPECT_EQ(read.type_of("same"), "short");
  EXPECT_EQ(read.type_of("least"), "short");
  EXPECT_EQ(read.type_of("size"), "unsigned long");
  EXPECT_EQ(read.type_of("root"), "float");
  EXPECT_EQ(read.type_of("wide"), "double");
  EXPECT_EQ(read.type_of("copy"), "float");
}

TEST(Cpp, ArithmeticOnATemplatesTypeIsLeftToTheCompiler) {
  const ReadCpp read("template <class T> void f(T x) { auto same = x; auto product = x * 2 * x; }");
  EXPECT_EQ(read.type_of("same"), "T");
  EXPECT_EQ(read.type_of("product"), "decltype((T)0 + (int)0)");
}

TEST(Cpp, OnlyTheLibrarysVectorIsKnown) {
  const std::string use = "void f(vector<int> &v) { v[0] = 1; }";
  EXPECT_EQ(ReadCpp("using namespace std;" + use).reasons(), Texts{""});
  EXPECT_EQ(ReadCpp("using std::vector;" + use).reasons(), Texts{""});
  EXPECT_NE(ReadCpp(use).reasons(), Texts{""});
  EXPECT_NE(ReadCpp("using boost::vector;" + use).reasons(), Texts{""});
}

TEST(Cpp, ABaseThatWasNotReadMayHideAGlobal) {
  EXPECT_EQ(ReadCpp("int n; struct B {}; struct D : B { void f() { n = 1; } };").reasons(), Texts{""});
  EXPECT_NE(ReadCpp("int n; struct D : B { void f() { n = 1; } };").reasons(), Texts{""});
}

TEST(Cpp, AVariableThatUnreadCodeNamesIsExposed) {
  const ReadCpp read("void f(int n, int m) { keep(n); m = 1; }");
  EXPECT_TRUE(read.program.functions[0].parameters[0]->address_taken);
  EXPECT_FALSE(read.program.functions[0].parameters[1]->address_taken);
}

TEST(Cpp, CplusplusIsDefined) {
  EXPECT_EQ(
      ReadCpp("#if __cplusplus >= 201703L && !defined(__STDC_VERSION__)\nlong x;\n#endif\n").type_of("x"),
      "long");
}

TEST(Cpp, ALoopInALambdaIsReportedWithTheHint) {
  const ReadCpp read("void f(int *a) { auto g = [&] { for (int i = 0; i < 9; i++) a[i] = 0; }; }");
  ASSERT_EQ(read.program.obstacles.size(), 1U);
  EXPECT_NE(read.program.obstacles[0].why.notes[0].find("-emit-llvm"), std::string::npos);
}

TEST(Cpp, NestingAndRecursionEndAtALimit) {
  EXPECT_EQ(failure_of(repeated("namespace a {", 1000)), Failure::kLimit);
  EXPECT_EQ(failure_of(repeated("struct a {", 1000) + repeated("};", 1000)), Failure::kLimit);
  EXPECT_EQ(failure_of(repeated("std::vector<", 1000) + "int" + repeated(">", 1000) + " v;"),
            Failure::kLimit);
  EXPECT_EQ(failure_of("template <int N> struct A { A<N + 1> *next; }; A<0> a;"), Failure::kLimit);
}

TEST(Cpp, CallsThatDoubleAreNotWrittenOutWithoutEnd) {
  const ReadCpp read("void f(int x) { x = " + repeated("std::max(", 40) + "x" + repeated(", 1)", 40) + "; }");
  EXPECT_EQ(read.reasons(), Texts{"This expression is too large once its calls are written out."});
}

}  // namespace
}  // namespace polyplay
