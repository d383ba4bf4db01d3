// Macros, conditionals and includes, and the ranges that come through them.
#include "frontend/preprocess/preprocessor.h"

#include "reading.h"

namespace polyplay {
namespace {

/// The tokens that come out, one space apart.
std::string expanded(const std::string& source, const ReadOptions& options = {}) {
  Program program;
  program.sources.add({"dir/main.c", source});
  frontend::Preprocessed text;
  std::set<std::string> wanted;
  frontend::preprocess(program, options, wanted, text);
  std::string result;
  for (const frontend::Token& token : text.tokens) {
    if (!token.text.empty()) result += (result.empty() ? "" : " ") + std::string(token.text);
  }
  return result;
}

TEST(Macros, ExpandAsTheCompilersDo) {
  const std::string definitions = R"(
#define self self + 1
#define ping pong
#define pong ping
#define id(a) a
#define twice(a) a a
#define glue(a, b) a ## b
#define glue3(a, b, c) a ## b ## c
#define late_glue(a, b) glue(a, b)
#define quote(a) #a
#define late_quote(a) quote(a)
#define seven 7
#define nothing
#define alias id
#define apply(f, x) f(x)
#define tail(a) a * next
#define next(a) tail(a)
#define say(format, ...) print(format, ## __VA_ARGS__)
#define all(rest...) [rest]
#define none() gone
#define spaced (a) a
)";
  const Texts uses = {"self",
                      "ping pong",
                      "id(id(seven))",
                      "id(self)",
                      "twice(twice(x))",
                      "glue(se, ven)",
                      "glue(seven, 1)",
                      "late_glue(seven, 1)",
                      "glue(, x) glue(x, ) glue(,)",
                      "glue3(a, , c) glue3(, , c)",
                      "glue(<, <=)",
                      "glue(a b, c d)",
                      R"(quote( a  +"b\n" '"'))",
                      "late_quote(seven nothing +id(1))",
                      "alias(3) alias",
                      "id(id)(4)",
                      "apply(id, (1, 2))",
                      "tail(2)(9)",
                      "say(f) say(f, 1, 2)",
                      "all() all(1, (2, 3))",
                      "none() none",
                      "spaced"};
  std::string oracle = definitions +
                       "#define show_(...) #__VA_ARGS__\n#define show(...) show_(__VA_ARGS__)\nint "
                       "puts(const char *);\nint main(void) {\n";
  std::string ours;
  for (const std::string& use : uses) {
    oracle += "puts(show(" + use + " ;));\n";
    ours += use + " ;\n";
  }
  EXPECT_EQ(expanded(definitions + ours), expanded(compile_and_run(oracle + "}\n")));
}

TEST(Macros, SpanLinesAndComments) {
  EXPECT_EQ(expanded("#define A 1 \\\r\n + /* a\nb */ 2 // c \\\n d\nA x\\\ny"), "1 + 2 xy");
  EXPECT_EQ(expanded("#define F(a, b) b a\nF(1,\n#if 1\n2\n#else\n3\n#endif\n)"), "2 1");
}

TEST(Conditionals, ComputeInSixtyFourBits) {
  for (const char* truth :
       {"2147483647 + 1 > 0", "-1 > 0u", "-1 < 0xFFFFFFFF", "-7 / 2 == -3", "!(0 && 1 / 0)", "'a' == 97",
        "defined N && !defined(M)", "N * 2 == 6", "UNKNOWN == 0", "(1 ? 2 : 3) == 2", "(1 < 2) << 40",
        "INT_MAX > 32767", "!__has_feature(x)"}) {
    EXPECT_EQ(expanded(std::string("#if ") + truth + "\nyes\n#else\nno\n#endif", {.defines = {"N=3"}}), "yes")
        << truth;
  }
}

TEST(Conditionals, SkipWhateverTheyHold) {
  EXPECT_EQ(
      expanded(
          "#if 0\nit's #odd\n#bogus\n#if 1 +\n#else\n#endif\n#elif 1\na\n#elif 1 / 0\nb\n#else\nc\n#endif"),
      "a");
}

TEST(Includes, LookBesideTheFileThenInTheFolders) {
  const ReadOptions options = {.include_dirs = {"inc/"},
                               .files = {{"dir/a.h", "#pragma once\nbeside\n#include \"../inc/b.h\""},
                                         {"inc/a.h", "folder"},
                                         {"inc/b.h", "b"}}};
  EXPECT_EQ(expanded("#include \"a.h\"\n#include \"./a.h\"\n#define H <a.h>\n#include H\n", options),
            "beside b folder");
}

TEST(Includes, NameTheFilesThatTheyLack) {
  const Read read("#include \"a.h\"\n#include <sys/b.h>\nfor (;;);", {.include_dirs = {"inc"}});
  EXPECT_EQ(read.wanted_files, (std::set<std::string>{"dir/a.h", "inc/a.h", "inc/sys/b.h"}));
  ASSERT_EQ(read.program.warnings.size(), 1U);
  EXPECT_EQ(read.program.warnings[0].code, "absent-header");
}

TEST(Directives, ReportMistakes) {
  EXPECT_EQ(refusal("#if 1\nfor (;;);").at, "#if 1");
  EXPECT_EQ(refusal("#endif").at, "#endif");
  EXPECT_EQ(refusal("#define F(a, b) a\nF(1)").at, "F(1)");
  EXPECT_EQ(refusal("#if 1 +* 2\n#endif").at, "*");
  EXPECT_EQ(refusal("#error set N\n").at, "#error set N");
  EXPECT_EQ(refusal("/* open").at, "/*");
  EXPECT_EQ(refusal("for (;;);", {.defines = {"3=4"}}).failure, Failure::kUsage);
}

/// Each use of the variable in the first statement, as its text, with `!` in front unless it is spelled.
Texts uses_of(const std::string& name, const std::string& source) {
  const Read read(source);
  Texts uses;
  for_each_part(*read.statements()[0].effect, [&](const Expr& expr) {
    if (expr.variable && expr.variable->name == name)
      uses.push_back((expr.spelled ? "" : "!") + read.text(expr.range));
  });
  return uses;
}

TEST(Ranges, FollowArgumentsThroughMacros) {
  const std::string loop = "\nfor (i = 0; i < n; i++) A[0] = ";
  EXPECT_EQ(uses_of("i", "#define SQ(x) ((x) * (x))\n#define F(y) SQ(y + 1)" + loop + "F(i);"),
            (Texts{"i", "i"}));
  EXPECT_EQ(uses_of("i", "#define AT(x) B[x][i]" + loop + "AT(i);"), (Texts{"i", "!AT(i)"}));
  EXPECT_EQ(uses_of("i", "#define LOG(x) f(#x, x)" + loop + "LOG(i);"), (Texts{"!i"}));
  EXPECT_EQ(uses_of("i", "#define CAT(x) x + x##2" + loop + "CAT(i);"), (Texts{"!i"}));
  EXPECT_EQ(uses_of("i", "#define Q(x) #x\n#define LOG(x) f(Q(x), x)" + loop + "LOG(i);"), (Texts{"!i"}));
  EXPECT_EQ(uses_of("i", "#define GET(x) s.x + x" + loop + "GET(i);"), (Texts{"!i"}));
}

TEST(Ranges, CoverWholeUses) {
  const Read read(
      "#define ID(x) x\n#define MIN(a, b) a < b ? a : b\nfor (;;) A[0] = MIN(ID(p) * q, r + ID(0.0));");
  const Instruction statement = read.statements()[0];
  EXPECT_TRUE(statement.spelled);
  EXPECT_EQ(read.text(statement.range), "A[0] = MIN(ID(p) * q, r + ID(0.0))");
  const Expr& choice = *statement.effect->operands[1];
  EXPECT_EQ(read.text(choice.range), "MIN(ID(p) * q, r + ID(0.0))");
  EXPECT_EQ(read.text(choice.operands[1]->range), "ID(p) * q");
  EXPECT_EQ(read.text(choice.operands[2]->range), "r + ID(0.0)");
}

TEST(Ranges, SayWhenTheTextIsNotTheStatement) {
  const Read read("#define TWO(x) x = 1; x += 2\nfor (;;) { TWO(a); b =\n#if 1\n3\n#endif\n; c = 4; }");
  EXPECT_EQ(read.printed(), (Texts{"a = 1", "a += 2", "b = 3", "c = 4"}));
  std::vector<bool> spelled;
  for (const Instruction& statement : read.statements()) spelled.push_back(statement.spelled);
  EXPECT_EQ(spelled, (std::vector<bool>{false, false, false, true}));
}

}  // namespace
}  // namespace polyplay
