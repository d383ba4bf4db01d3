// Past each stated limit the readers stop and name it; just within, they read.
#include "support/limits.h"

#include "reading.h"

namespace polyplay {
namespace {

void expect_limit(const std::string& text, const std::string& name, const ReadOptions& options = {}) {
  const Refusal found = refusal(text, options);
  EXPECT_EQ(found.failure, Failure::kLimit) << found.message;
  EXPECT_NE(found.message.find(name), std::string::npos) << found.message;
}

TEST(Limits, BoundEveryKindOfNesting) {
  const int deep = 5'000;
  const std::string loop = "for (;;) ";
  for (const std::string& text : {loop + repeated("(", deep),
                                  loop + repeated("{", deep),
                                  repeated(loop, deep),
                                  loop + repeated("- ", deep),
                                  loop + repeated("a = ", deep),
                                  loop + repeated("a ? a : ", deep),
                                  loop + repeated("a[", deep),
                                  loop + repeated("(int)", deep),
                                  loop + repeated("if (a) ; else ", deep),
                                  "int " + repeated("(", deep),
                                  "int " + repeated("*", deep),
                                  "int a" + repeated("[1]", deep),
                                  "int a = " + repeated("{", deep),
                                  repeated("struct {", deep),
                                  repeated("typeof(", deep),
                                  repeated("int f(", deep),
                                  repeated("#if 1\n", deep),
                                  "#if " + repeated("!", deep),
                                  "#define F(x) x\n" + repeated("F(", 300) + repeated(")", 300),
                                  "{\"a\":" + repeated("[", deep)}) {
    expect_limit(text, "256 levels");
  }
  EXPECT_EQ(Read(loop + "a = " + repeated("(", 200) + "1" + repeated(")", 200) + ";").printed(),
            Texts{"a = 1"});
}

TEST(Limits, BoundChainsThatTheGrammarDoesNotNest) {
  expect_limit("for (;;) a = 1" + repeated(" + 1", limits::kExpressionHeight) + ";",
               "levels in one expression");
  EXPECT_EQ(Read("for (;;) a = 1" + repeated(" + 1", 900) + ";").sites().size(), 1U);
  std::string types = "typedef int t0;";
  for (int k = 0; k < 300; ++k)
    types += "typedef t" + std::to_string(k) + " *t" + std::to_string(k + 1) + ";";
  expect_limit(types, "levels in one type");
}

TEST(Limits, BoundWhatMacrosAndIncludesMultiply) {
  std::string doubling = "#define M0" + repeated(" x", 1000) + "\n";
  for (int k = 0; k < 40; ++k)
    doubling += "#define M" + std::to_string(k + 1) + repeated(" M" + std::to_string(k), 2) + "\n";
  expect_limit(doubling + "M40", "tokens in macro expansions");
  expect_limit("#define C(a) a##a\n#define D(a) C(a)\n" + repeated("D(", 60) + "x" + repeated(")", 60),
               "tokens in macro expansions");
  expect_limit("#include \"a.h\"", "nested includes", {.files = {{"dir/a.h", "#include \"a.h\""}}});
}

TEST(Limits, BoundSizes) {
  expect_limit(std::string(limits::kSourceBytes + 1, ' '), "bytes");
  expect_limit("for (;;) {" + repeated(";", limits::kParsedStatements) + "}", "statements");
  expect_limit("for (;;) switch (a) { case 0 ... 2000000000: ; }", "statements");
}

}  // namespace
}  // namespace polyplay
