// The JSON Program, read and written. Its meaning is checked by compiling and running the C behind it.
#include "reading.h"

namespace polyplay {
namespace {

std::string c_of(const std::string& json) {
  const Read read(json);
  return read.program.sources.file(read.program.c_file).text;
}

/// Calls `kernel(n, A)` for several n, and prints A.
const std::string kMain = R"(
  int printf(const char *, ...);
  int main(void) {
    for (int n = 0; n < 9; n += 4) {
      double A[16] = {0};
      kernel(n, A);
      for (int i = 0; i < 16; i++) printf("%g ", A[i]);
    }
  })";

std::string program(const std::string& rest) {
  return R"({ "version": 1, "parameters": ["n"], "arrays": [{ "name": "A", "shape": [16] }], )" + rest + "}";
}

void expect_same_meaning(const std::string& json, const std::string& c_body) {
  EXPECT_EQ(compile_and_run(c_of(json) + kMain, "-Werror=implicit-function-declaration"),
            compile_and_run("#include <math.h>\nvoid kernel(int n, double *A) {" + c_body + "}" + kMain));
}

TEST(StructuredJson, MeansWhatTheSameCDoes) {
  expect_same_meaning(program(R"json("body": [
    { "let": "s", "value": 0.5, "name": "Start" },
    { "body": [{ "do": "A[i] += sqrt(s += i);" }], "step": 3, "below": "n & 6 | 8", "from": 0, "for": "i" },
    { "for": "i", "from": "n", "to": "max(n − 5, 0)", "step": -2, "body": [
      { "switch": "i % 3", "cases": [{ "case": 0, "body": [{ "do": "A[i]++" }] }, { "case": 1, "body": [{ "continue": true }] }],
        "default": [{ "do": "A[i] -= floord(-i, 3)" }] }] },
    { "for": "i", "type": "long", "from": 15, "above": 12, "body": [{ "do": "A[i] = i" }] },
    { "while": 1, "body": [{ "if": "n-- < 2", "then": [{ "break": true }], "else": [{ "do": "A[1] *= 2" }] }] },
    { "do": [{ "do": "A[2]++" }], "while": "n++ < 3" }])json"),
                      R"(
    double s = 0.5;
    for (int i = 0; i < (n & 6 | 8); i += 3) A[i] += sqrt(s += i);
    for (int i = n; i >= 0 && i >= n - 5; i -= 2) { if (i % 3 == 0) A[i]++; if (i % 3 == 2) A[i] -= floor(-i / 3.0); }
    for (int i = 13; i < 16; i++) A[i] = i;
    while (n-- >= 2) A[1] *= 2;
    do A[2]++; while (n++ < 3);)");
}

TEST(StructuredJson, TakesAWholeNumberWithAPoint) {
  const std::string body = R"(, "body": [{ "while": 1, "body": [] }] })";
  EXPECT_EQ(Read(R"({ "version": 1.0)" + body).sites().size(), 1U);
  EXPECT_EQ(refusal(R"({ "version": 1.5)" + body).at, "1.5");
}

TEST(CfgJson, SetsABlocksPhisAtOnce) {
  expect_same_meaning(program(R"json("blocks": [
    { "label": "0", "goto": "for" },
    { "label": "for", "phis": [
        { "name": "i", "type": "int", "from": { "0": 0, "for": "i + 1" } },
        { "name": "sum", "type": "int", "from": { "0": 0, "for": "sum + i" } },
        { "name": "a", "type": "int", "from": { "0": 1, "for": "b" } },
        { "name": "b", "type": "int", "from": { "0": 2, "for": "a" } }],
      "body": [{ "let": "v", "type": "long", "value": "10 * sum + a" }, { "do": "A[i] = v", "name": "end" }],
      "switch": "i - n", "cases": [{ "case": 0, "goto": "end" }], "default": "for" },
    { "label": "end", "return": null }])json"),
                      "for (int i = 0; i <= n; i++) A[i] = 5 * i * (i - 1) + 1 + i % 2;");
}

TEST(CfgJson, LeadsPositionsBackToTheSource) {
  Program program;
  program.sources.add({"a.ll", "define void @f() {\n  store double 0.0, ptr @G\n}\n"});
  const int json =
      program.sources.add({"a.json", R"json({ "version": 1, "globals": ["extern double G"], "definitions": [
    { "name": "g", "returns": "double (*)[2]", "parameters": ["char *p"], "body": [{ "return": 0 }] },
    { "name": "f", "blocks": [{ "label": "a", "body": [{ "do": "G = 0", "source": { "line": 2 } }], "goto": "a" }] }] })json"});
  read_json(program, json, {});
  EXPECT_EQ(declare(*program.functions[0].name->type, "g"), "double (*g(char *))[2]");
  Texts origins;
  for (const Block& block : program.functions[1].blocks) {
    for (const Instruction& instruction : block.instructions) {
      EXPECT_EQ(instruction.label, "");
      origins.emplace_back(program.sources.text(program.sources.origin(instruction.range)));
    }
  }
  EXPECT_EQ(origins, Texts{"store double 0.0, ptr @G"});
}

TEST(JsonErrors, GiveThePathAndThePlace) {
  const std::vector<Texts> cases = {
      {R"("body": [{ "for": "i", "from": 0, "until": 1, "body": [] }])", "\"until\"",
       "`body[0].until` is not a known key."},
      {R"("body": [{ "if": 1, "then": [{ "do": 3 }] }])", "3", "`body[0].then[0].do` must be a string."},
      {R"("body": [{ "for": "int", "from": 0, "to": 1, "body": [] }])", "\"int\"",
       "`body[0].for` must be a name"},
      {R"("body": [{ "for": "i", "from": 0, "to": 1, "step": 0, "body": [] }])", "0",
       "`body[0].step` must not be 0."},
      {R"("body": [{ "do": "A[0] = 1 + * 2" }])", "2", "In `body[0].do`: Expected a pointer"},
      {R"("body": [{ "do": "A[0] = m" }])", "m", "In `body[0].do`: `m` is not declared."},
      {R"("locals": [{ "name": "x", "type": "real" }], "body": [])", "real",
       "In `locals[0].type`: `real` is not a C type."},
      {R"("scalars": ["n"], "body": [])", "n", "In `scalars[0]`: The parameter `n` is declared twice."},
      {R"("blocks": [{ "label": "a", "goto": "b" }])", "\"b\"", "`blocks[0].goto` names no block."},
      {R"("blocks": [{ "label": "a", "goto": "b" }, { "label": "b", "phis": [{ "name": "x", "type": "int", "from": {} }], "return": null }])",
       "{}", "`blocks[1].phis[0].from` needs the key `a`."},
      {R"("body": [], "body": [1])", "[1]", "`body` is given twice."},
      {R"("body": [1, ])", "]", "Expected another value"}};
  for (const Texts& expected : cases) {
    const Refusal found = refusal(program("\n" + expected[0]));
    EXPECT_EQ(found.at, expected[1]);
    EXPECT_TRUE(found.message.starts_with(expected[2])) << found.message;
    EXPECT_EQ(found.position.line, 2);
  }
  EXPECT_EQ(refusal(R"({ "later": 1, "version": 2 })").message,
            "`version` is 2, but this polyplay reads version 1.");
}

TEST(JsonErrors, KeepEachStringInItsPlace) {
  for (const char* text : {"n = 1; n = 2", "n) { f(", "n // x", "n /* x", "n /* x */", "n\\n#define n",
                           "({ n; })", "int m = 0", "return", "L: n++", "n \\\\", "\\\"open",
                           "_Pragma(\\\"x\\\")", "asm(\\\"nop\\\")", "n %: n", "A[0", ""}) {
    const Refusal found = refusal(program(std::string(R"("body": [{ "do": ")") + text + "\" }]"));
    EXPECT_TRUE(found.message.starts_with("`body[0].do` must be one C expression"))
        << text << ": " << found.message;
  }
  for (const char* text : {"int f(void) { }", "int f(void); int g(void)", "int f(void) asm(\\\"a b\\\")"}) {
    const Refusal found = refusal(program(std::string(R"("body": [], "functions": [")") + text + "\"]"));
    EXPECT_TRUE(found.message.starts_with("`functions[0]` must be one C declaration"))
        << text << ": " << found.message;
  }
}

/// Writes the function as JSON, and requires the same results of that, and a fixed point from then on.
std::string round_trip(const std::string& source) {
  const Read original(source);
  std::string json = write_json(original.program, original.function());
  EXPECT_EQ(compile_and_run(c_of(json) + kMain), compile_and_run(source + kMain)) << json;
  const Read again(json);
  if (json.find("\"blocks\"") == std::string::npos) {
    EXPECT_EQ(write_json(again.program, again.function()), json);
  }
  return json;
}

TEST(WriteJson, IsStructuredWhereItCanBe) {
  const std::string json = round_trip(R"(
    #include <math.h>
    #define HALF(x) ((x) / 2)
    typedef float real;
    struct pair { real a, b; };
    void kernel(int n, double A[16]) {
      int i;
      struct pair p;
      for (i = n; i > 0; i -= 2) { real t = HALF(i); S: A[i] = p.a = (real)sqrt(t); }
      for (i = 0; i <= n; i++) { real t = i; if (i == 1) continue; else if (i == 7) break; { int t = 3; A[i] += t; } A[i] *= t; }
      while (n > 5) do n--; while (n % 2);
      A[15] = n;
    })");
  EXPECT_NE(json.find(R"("for": "i", "from": "n", "above": 0, "step": -2)"), std::string::npos) << json;
}

TEST(WriteJson, KeepsAnyControlFlowAsBlocks) {
  for (const char* body : {"int i; for (i = 0; i < n; i++) A[i] = 1; A[15] = i;",
                           "for (int i = 0, j = 9; i < j; i++, j--) { if (i == n) goto out; A[i] = j; } "
                           "A[14] = 1; out: A[15]++;",
                           "for (int i = 0; i < 9; i++) switch (i - n) { case -1: A[i]++; case 0: A[i] += 2; "
                           "break; default: if (i > 6) return;"
                           " continue; case 2: do { if (n) break; A[0]--; } while (0); }"}) {
    EXPECT_NE(round_trip(std::string("void kernel(int n, double *A) {") + body + "}").find("\"blocks\""),
              std::string::npos);
  }
}

TEST(WriteJson, DeclaresABareNestsNames) {
  const Read nest("for (i = 0; i < n; i++) for (j = 0; j < min(i, m); j++) A[i][j] = alpha * f(B[j]);");
  const Read read(write_json(nest.program, nest.function()));
  EXPECT_EQ(declare(*read.function().name->type, "kernel"),
            "void kernel(int, int, int, double, double (*)[A_size_1], double *)");
  EXPECT_EQ(read.program.calls[read.variable("f").index].effect, CallEffect::kNone);
}

}  // namespace
}  // namespace polyplay
