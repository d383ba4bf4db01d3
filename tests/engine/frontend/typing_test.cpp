// Types, constants and printing, against the machine's C compiler; and the types of undeclared names.
#include <random>

#include "reading.h"

namespace polyplay {
namespace {

std::string random_constant(std::mt19937& random, int depth) {
  const auto pick = [&](const Texts& choices) { return choices[random() % choices.size()]; };
  if (depth == 0)
    return pick({"0", "1", "7", "3u", "100L", "5ull", "0x80000000", "2147483648", "'a'", "'\\377'", "017",
                 "sizeof(short)"});
  const std::string a = random_constant(random, depth - 1);
  const std::string b = random_constant(random, static_cast<int>(random() % depth));
  switch (random() % 6) {
    case 0:
      return pick({"-", "~", "!", "+"}) + " " + a;
    case 1:
      return "(" + pick({"char", "unsigned char", "short", "unsigned", "long", "unsigned long", "_Bool"}) +
             ")(" + a + ")";
    case 2:
      return "(" + a + " ? " + b + " : " + random_constant(random, 0) + ")";
    case 3:
      return "((" + a + ") " + pick({"<< 3", ">> 2", "/ 3", "% -5", "/ 7u"}) + ")";
    default:
      return a + " " + pick({"+", "-", "*", "&", "|", "^", "<", ">=", "==", "!=", "&&", "||"}) + " " + b;
  }
}

TEST(Constants, HaveTheCompilersValuesAndTypesAlsoWhenPrinted) {
  std::mt19937 random(1);
  std::string oracle =
      "int printf(const char *, ...);\n#define SHOW(e) printf(\"%lld %d %d\\n\", (long long)(e), "
      "(int)sizeof(e), (__typeof__(e))-1 < 0);\nint main(void) {\n";
  std::string ours;
  for (int k = 0; k < 400; ++k) {
    const std::string text = random_constant(random, 4);
    const Read read("for (;;) " + text + ";");
    const Expr& expr = *read.statements()[0].effect;
    oracle += "SHOW(" + text + ") SHOW(" + to_c(expr) + ")\n";
    ours += repeated(std::to_string(constant_value(expr).value_or(-12345)) + " " +
                         std::to_string(size_in_bytes(*expr.type).value_or(0)) + " " +
                         std::to_string(expr.type->is_signed) + "\n",
                     2);
  }
  EXPECT_EQ(ours, compile_and_run(oracle + "}\n", "-fwrapv"));
}

TEST(Types, HaveTheCompilersSizesAndPrintAsThemselves) {
  const std::string types =
      "#include <stdint.h>\ntypedef float row[3];\nenum colour { RED, BLUE = 5 };\n"
      "struct a { char c; double d; short s[3]; };\nunion u { int i; char c[5]; };\n"
      "struct b { char c; struct a inner; union { long l; char d; }; uint8_t e; };\n";
  const Texts declarations = {"long double v0",
                              "unsigned long long v1",
                              "const row v2[BLUE]",
                              "struct a v3[2][3]",
                              "union u v4",
                              "struct b v5",
                              "int *const *v6[4]",
                              "double (*v7)[8]",
                              "int (*(*v8)(int, char *, ...))[2]",
                              "enum colour v9",
                              "short int v10[] = {1, 2, 3,}",
                              "row v11[] = {{1}, {2}}",
                              "__typeof__(v3[0]) v12",
                              "int16_t v13"};
  std::string source = types;
  for (const std::string& declaration : declarations) source += declaration + ";\n";
  const Read read(source + "void f(void) { for (;;); }");
  std::string oracle = source + "int printf(const char *, ...);\nint main(void) {\n";
  std::string ours;
  for (size_t k = 0; k < declarations.size(); ++k) {
    const std::string name = "v" + std::to_string(k);
    const Type& type = *read.variable(name).type;
    oracle += "printf(\"%zu %d\\n\", sizeof " + name;
    oracle += ", __builtin_types_compatible_p(__typeof__(" + name + "), " + declare(type, "") + "));\n";
    ours += std::to_string(size_in_bytes(type).value_or(-1)) + " 1\n";
  }
  for (const Field& field : read.variable("v5").type->record->fields) {
    oracle += "printf(\"%zu\\n\", __builtin_offsetof(struct b, " + field.name + "));\n";
    ours += std::to_string(field.byte_offset.value_or(-1)) + "\n";
  }
  EXPECT_EQ(ours, compile_and_run(oracle + "}\n"));
}

TEST(Types, DoNotGuessASpecialLayout) {
  const Read read("struct { char c; int i; } __attribute__((packed)) p; struct { int a : 3; } q;\nfor (;;);");
  EXPECT_FALSE(size_in_bytes(*read.variable("p").type));
  EXPECT_FALSE(size_in_bytes(*read.variable("q").type));
}

TEST(Types, DoNotGuessALayoutThatAnAttributeMayChange) {
  for (const char* start :
       {"typedef int T __attribute__((aligned(16)));", "typedef __attribute__((aligned(1))) long T;",
        "typedef int A __attribute__((aligned(16))); typedef A T;",
        "typedef double T[4] __attribute__((aligned(32)));",
        "typedef char (*__attribute__((aligned(16))) T);", "typedef __declspec(align(16)) int T;",
        "typedef ALIGN16 int T;", "typedef enum __attribute__((mode(byte))) { X } T;",
        "typedef _Atomic struct { char a[2]; } T;", "_Pragma(\"pack(1)\") typedef int T;",
        "#ifdef TIGHT\n#pragma pack(1)\n#endif\ntypedef int T;"}) {
    const Read read(std::string(start) + "\nstruct { char c; const T t; } s;\nfor (;;);");
    EXPECT_FALSE(size_in_bytes(*read.variable("s").type)) << start;
  }
  const Read read("double x __attribute__((aligned(64))); int k;\nfor (;;) k = __alignof__(x);");
  EXPECT_FALSE(constant_value(*read.statements()[0].effect->operands[1]));
}

TEST(Types, KeepTheFirstOfTwoDeclarationsThatConflict) {
  for (const char* second : {"int f;", "absent f;"}) {
    const Read read(std::string("void f(void) { for (;;); }\n") + second);
    EXPECT_EQ(read.declaration("f"), "void f()");
  }
}

TEST(Types, ComeFromUsesForPlutosConstants) {
  const Read read("constant n, a;\nfor (i = 0; i < n; i++) A[i] = a;");
  EXPECT_EQ(read.declaration("n"), "int n");
  EXPECT_EQ(read.declaration("a"), "double a");
}

TEST(Types, RefuseAVariableThatCallsAFunctionAtItsEnd) {
  EXPECT_EQ(refusal("void f(void) { for (;;) { int k __attribute__((cleanup(g))) = 0; } }").at, "cleanup");
}

TEST(Types, KeepAParametersLengthAndAMacrosName) {
  const Read read(
      "#define REAL float\nvoid f(size_t n, REAL A[restrict n][n + 1], unsigned _BitInt(3) b) { for (;;) b + "
      "b; }");
  EXPECT_EQ(read.declaration("A"), "REAL (*restrict A)[n + 1]");
  EXPECT_EQ(to_c(*read.variable("A").type->length), "n");
  EXPECT_EQ(read.statements()[0].effect->type->bits, 3);
}

TEST(Expressions, MakeConversionsExplicit) {
  const Read read("void f(unsigned char c, long l, float *p) { for (;;) { c < l; c += 1.5; 2[p]; } }");
  const auto statements = read.statements();
  const Expr& left = *statements[0].effect->operands[0];
  EXPECT_TRUE(left.kind == Expr::kCast && left.implicit && left.type->bits == 64);
  EXPECT_EQ(declare(*statements[1].effect->operand_type, ""), "double");
  EXPECT_EQ(to_c(*statements[2].effect), "p[2]");
}

TEST(Expressions, PrintWithOnlyTheParenthesesThatTheyNeed) {
  const Texts texts = {"a - (b - c) - d",
                       "- -a + - --b",
                       "(*p)++",
                       "*p++",
                       "s->next->v[a, b]",
                       "(a ? b : c) ? d : (a = 1)",
                       "(double)(a + b) / c",
                       "g((a, b), c = d)",
                       "a = b += 1",
                       "sizeof(int [a])"};
  std::string source =
      "struct n { struct n *next; int v[2]; } *s; int a, b, c, d, *p, g();\nvoid f(void) { for (;;) {";
  for (const std::string& text : texts) source += "((" + text + "));";
  EXPECT_EQ(Read(source + "} }").printed(), texts);
  EXPECT_EQ(Read("for (;;) { int t[2][2] = {{1, x}, [1][0] = 3}; }").printed(),
            Texts{"t = {{1, x}, [1][0] = 3}"});
}

TEST(Expressions, NoteWhoseAddressIsTaken) {
  const Read read("void f(int *p) { int a, b[2], c; for (;;) g(&a, &b[1], &p[1], c); }");
  EXPECT_TRUE(read.variable("a").address_taken && read.variable("b").address_taken);
  EXPECT_FALSE(read.variable("p").address_taken || read.variable("c").address_taken);
}

TEST(FreeNames, TakeTheirTypesFromTheirUses) {
  const Read read(R"(
    for (i = lo; i < min(n, m); i += s)
      for (k = row[i]; k < row[i + 1]; k++) {
        c = column[k];
        t = alpha * value[k];
        if (t > limit && mode == 2) y[i][c] += t * f(x[c]) + *p++;
      })");
  for (const char* expected : {"int i", "int lo", "int n", "int m", "int s", "int row[]", "int c",
                               "int column[]", "double t", "double alpha", "double value[]", "double limit",
                               "int mode", "double y[][]", "double f()", "double *p"}) {
    const std::string text = expected;
    const size_t start = text.find_last_of(" *") + 1;
    EXPECT_EQ(read.declaration(text.substr(start, text.find_first_of("[(") - start)), text);
  }
  const Function& nest = read.function();
  const Expr& bound = *nest.blocks[nest.body.children[0].header].terminator.value->operands[1];
  EXPECT_TRUE(bound.kind == Expr::kCall && bound.type->is_integer());
}

TEST(FreeNames, AreReportedInARealFunction) {
  const Read read("void f(double *A) { for (int i = 0; i < N; i++) A[i] = sqrt(M_PI); }");
  ASSERT_EQ(read.program.warnings.size(), 1U);
  EXPECT_EQ(read.program.warnings[0].message, "`N` is not declared; it is taken to be `int N`.");
}

}  // namespace
}  // namespace polyplay
