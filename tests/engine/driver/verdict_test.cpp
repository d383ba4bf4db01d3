// Results say only what was checked.
#include "ask.h"

namespace polyplay {
namespace {

Json analysed(const std::string& source, const std::string& steps) {
  return ask("analyze", {{"source", source}, {"steps", steps}, {"code", false}});
}

std::string sum_of(const std::string& type) {
  return "void f(int n, " + type + " A[restrict n], " + type +
         " s[restrict 1]) { for (int i = 0; i < n; i++) s[0] += A[i]; }";
}

TEST(Verdicts, SayThatAFloatingReductionMayRoundDifferently) {
  const Json result = analysed(sum_of("float"), "parallel i reduce=s");
  EXPECT_EQ(result["regions"][0]["verdict"], "rounding");
  EXPECT_EQ(result["diagnostics"][0]["code"], "rounding-may-change");
  const Json request = {{"source", sum_of("double")}, {"steps", "vectorize i reduce=sum"}, {"loop", 0}};
  EXPECT_EQ(ask("codegen", request)["diagnostics"][0]["code"], "rounding-may-change");
  EXPECT_EQ(ask("offers", request)["verdict"], "rounding");

  const Json exact = analysed(sum_of("int"), "parallel i reduce=s");
  EXPECT_EQ(exact["regions"][0]["verdict"], "legal");
  EXPECT_TRUE(exact["diagnostics"].empty());
}

TEST(Verdicts, ComeWithEachRepair) {
  for (const auto& [type, verdict] : {std::pair{"double", "rounding"}, {"long", "legal"}}) {
    const Json result = analysed(sum_of(type), "parallel i");
    EXPECT_EQ(result["regions"][0]["verdict"], "illegal");
    EXPECT_NE(result["diagnostics"][0]["repairs"][0].get<std::string>().find("reduce="), std::string::npos);
    EXPECT_EQ(result["diagnostics"][0]["repairVerdicts"][0], verdict);
  }
}

TEST(Verdicts, AreNotCheckedWithoutAccesses) {
  const std::string domain = "[n] -> { S[i, j] : 0 <= i, j < n }";
  for (const std::string& source :
       {domain,
        R"({ "version": 1, "parameters": ["n"], "statements": [{ "domain": ")" + domain + "\" }] }"}) {
    const Json result = analysed(source, "interchange i j");
    const Json& region = result["regions"][0];
    EXPECT_EQ(result["status"], 0);
    EXPECT_EQ(region["verdict"], "unchecked");
    EXPECT_EQ(region["unchecked"], Json::array({"S"}));
    EXPECT_EQ(region["loops"][0]["parallel"], false);
    EXPECT_EQ(region["loops"][0]["permutable"], 1);
    EXPECT_EQ(region["loops"][0]["unchecked"], true);
    const Json request = {{"source", source}, {"steps", "reverse i"}, {"loop", 0}};
    EXPECT_EQ(ask("codegen", request)["diagnostics"][0]["code"], "not-checked");
    EXPECT_EQ(ask("offers", request)["verdict"], "unchecked");
  }
}

TEST(Verdicts, NeedTheAccessesOfEveryStatement) {
  const std::string source = "domain: { S[i] : 0 <= i < 9; T[j] : 0 <= j < 9 }\nwrites: { S[i] -> A[i] }\n";
  const Json region = analysed(source, "reverse i")["regions"][0];
  EXPECT_EQ(region["verdict"], "unchecked");
  EXPECT_EQ(region["loops"][0]["parallel"], true);
  EXPECT_EQ(region["loops"][1]["parallel"], false);
  EXPECT_EQ(analysed(source + "reads: { T[j] -> A[j] }", "reverse i")["regions"][0]["verdict"], "legal");
}

}  // namespace
}  // namespace polyplay
