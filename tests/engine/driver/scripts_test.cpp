// Which script each region gets: from a pragma, from `regionSteps`, or from `steps`.
#include "ask.h"

namespace polyplay {
namespace {

using Texts = std::vector<std::string>;

std::string square(const std::string& array, const std::string& outer = "i", const std::string& inner = "j") {
  return "for (int " + outer + " = 0; " + outer + " < n; " + outer + "++)\n  for (int " + inner + " = 0; " +
         inner + " < n; " + inner + "++) " + array + "[" + outer + "][" + inner + "] += 1;\n";
}

std::string function_of(const std::string& body, const std::string& name = "f") {
  return "void " + name + "(int n, double A[restrict n][n], double B[restrict n][n]) {\n" + body + "}\n";
}

/// Each region's loops after its steps, as "j i".
Texts orders(const Json& request) {
  const Json result = ask("analyze", request);
  EXPECT_EQ(result["status"], 0) << result["diagnostics"];
  Texts found;
  for (const Json& region : result["regions"]) {
    std::string names;
    for (const Json& loop : region["loops"])
      names += (names.empty() ? "" : " ") + loop["name"].get<std::string>();
    found.push_back(names);
  }
  return found;
}

/// The status, the code and the place of the first diagnostic, as "2 unknown-loop 2:26".
std::string failure(const Json& request) {
  const Json result = ask("codegen", request);
  EXPECT_FALSE(result.contains("code"));
  const Json& error = result["diagnostics"].at(0);
  const Json& place = error.at("source");
  return result["status"].dump() + " " + error["code"].get<std::string>() + " " + place.value("file", "") +
         place["line"].dump() + ":" + place["column"].dump();
}

const std::string kSwap = "#pragma polyplay interchange i j\n";

TEST(Pragmas, MakeTheirNestARegionOfItsOwn) {
  EXPECT_EQ(orders({{"source", function_of(square("A") + kSwap + square("B") + square("A"))}}),
            (Texts{"i j", "j i", "i j"}));
}

TEST(Pragmas, ServeAMarkedRegionWhole) {
  const std::string marked = "#pragma scop\n" + square("A") + square("B", "p", "q") + "#pragma endscop\n";
  EXPECT_EQ(orders({{"source", function_of("#pragma polyplay interchange p q\n" + marked)}}),
            Texts{"i j q p"});
  // A nest outside the marks is modelled too if it has steps.
  EXPECT_EQ(orders({{"source", function_of(kSwap + square("A") + square("B") + marked)}}),
            (Texts{"j i", "i j p q"}));
}

TEST(Pragmas, ServeAnInnerNest) {
  EXPECT_EQ(orders({{"source", function_of("for (int t = 0; t < 9; t++)\n" + kSwap + square("A"))}}),
            Texts{"j i"});
}

TEST(Pragmas, AreReadAsThePreprocessorReadsThem) {
  for (const char* pragma :
       {"#pragma polyplay tile j \\\n size=4; /* ; reverse i */ interchange i tj // why\n",
        "#pragma polyplay tile j size=4\n#pragma polyplay interchange i tj\n",
        "_Pragma(\"polyplay tile j size=4; interchange i tj\")\n",
        "#if 0\n#pragma polyplay reverse q\n#else\n"
        "#pragma polyplay tile j size=4; interchange i tj\n#endif\n"}) {
    EXPECT_EQ(orders({{"source", function_of(pragma + square("A"))}}), Texts{"tj i j"}) << pragma;
  }
}

TEST(Pragmas, LeaveTheAuthorsDirectiveWithItsLoop) {
  const std::string directive = "#pragma omp parallel for\n";
  for (const std::string& pragmas : {kSwap + directive, directive + kSwap}) {
    const Json region = ask("analyze", {{"source", function_of(pragmas + square("A"))}})["regions"].at(0);
    EXPECT_EQ(region["loops"][0]["name"], "j");
    EXPECT_NE(region["code"].get<std::string>().find("omp parallel for"), std::string::npos);
  }
}

TEST(Pragmas, HaveTheirErrorsInTheSource) {
  const auto with = [](const std::string& body) { return failure({{"source", function_of(body)}}); };
  EXPECT_EQ(with("#pragma polyplay reverse  q\n" + square("A")), "2 unknown-loop 2:27");
  EXPECT_EQ(with("#pragma polyplay reverse i\n#pragma polyplay tile i size=\n" + square("A")),
            "2 malformed-step 3:25");
  EXPECT_EQ(with("#pragma polyplay reverse i\nfor (int i = 1; i < n; i++) A[0][i] = A[0][i - 1];"),
            "3 illegal-step 2:18");
  EXPECT_EQ(with(kSwap + "A[0][0] = 0;\n" + square("A")), "1 misplaced 2:1");
  EXPECT_EQ(with(square("A") + kSwap), "1 misplaced 4:1");
  EXPECT_EQ(with(kSwap + "for (int t = 0; t < 9; t++)\n" + kSwap + square("A")), "1 misplaced 4:1");
}

TEST(Pragmas, FailWhereTheirNestHasNoModel) {
  const std::string other = function_of(square("A"), "g");
  EXPECT_EQ(failure({{"source",
                      "int f(int n, int *A) {\n#pragma polyplay reverse i\n"
                      "for (int i = 0; i < n; i++)\nif (A[i]) return i;\nreturn 0; }\n" +
                          other}}),
            "1 jump 4:11");
  EXPECT_EQ(failure({{"source", function_of(kSwap + "for (;;) n = ;") + other}}), "1 expected 3:14");
}

TEST(Pragmas, KeepAutoAway) {
  const std::string source =
      function_of("#pragma polyplay\n" + square("A") + kSwap + square("B") + square("A"));
  const Json regions = ask("analyze", {{"source", source}, {"steps", "auto"}})["regions"];
  EXPECT_EQ(regions[0]["script"], "");
  EXPECT_EQ(regions[1]["script"], "interchange i j");
  EXPECT_EQ(regions[1]["stepsFrom"], "pragma");
  EXPECT_EQ(regions[1]["pragma"]["source"]["line"], 5);
  EXPECT_TRUE(regions[2].contains("remarks"));
}

const std::string kThree =
    function_of(square("A"), "f") + function_of(square("A", "p", "q"), "g") + function_of(square("B"), "h");

TEST(GivenSteps, GoToTheFirstRegionThatHasTheirLoops) {
  EXPECT_EQ(orders({{"source", kThree}, {"steps", "interchange i j"}}), (Texts{"j i", "p q", "i j"}));
  EXPECT_EQ(orders({{"source", kThree}, {"steps", "tile q size=4; interchange p tq"}}),
            (Texts{"i j", "tq p q", "i j"}));
  EXPECT_EQ(ask("analyze", {{"source", kThree}, {"steps", "reverse q"}})["region"], 2);
  EXPECT_EQ(failure({{"source", kThree}, {"steps", "interchange p z"}}), "2 unknown-loop steps1:15");
  EXPECT_EQ(failure({{"source", kThree}, {"steps", "reverse q"}, {"region", 1}}), "2 unknown-loop steps1:9");
}

TEST(GivenSteps, TellRegionsWithTheSameNamesApart) {
  const std::string apart =
      "for (int i = 0; i < n; i++) A[0][i] = 0;\nfor (int j = 0; j < n; j++) B[0][j] = 0;\n";
  EXPECT_EQ(
      orders({{"source", function_of(apart, "g") + function_of(square("A"))}, {"steps", "tile S0.j size=2"}}),
      (Texts{"i j", "i tj j"}));
}

TEST(GivenSteps, ReplaceAPragmaOnlyIfTheyMust) {
  const std::string pragma = "#pragma polyplay tile j size=4\n";
  const std::string both = function_of(pragma + square("A") + square("B"));
  EXPECT_EQ(orders({{"source", both}, {"steps", "interchange i j"}}), (Texts{"i tj j", "j i"}));
  EXPECT_EQ(orders({{"source", both}, {"steps", "interchange i j"}, {"region", 1}}), (Texts{"j i", "i j"}));
  const Json alone = ask("analyze", {{"source", function_of(pragma + square("A"))}, {"steps", "reverse i"}});
  EXPECT_EQ(alone["regions"][0]["script"], "reverse i");
  EXPECT_EQ(alone["diagnostics"].at(0)["code"], "script-replaced");
}

Json for_region(int number, const std::string& steps) { return {{"region", number}, {"steps", steps}}; }

TEST(RegionSteps, GiveEachRegionItsOwn) {
  const Json own = {for_region(1, "interchange i j"), for_region(3, "tile j size=4")};
  EXPECT_EQ(orders({{"source", kThree}, {"regionSteps", own}, {"steps", "interchange p q"}, {"region", 2}}),
            (Texts{"j i", "q p", "i tj j"}));
  EXPECT_EQ(orders({{"source", function_of(kSwap + square("A"))}, {"regionSteps", {for_region(1, "")}}}),
            Texts{"i j"});
}

TEST(RegionSteps, FailOneRegionAtATime) {
  const Json request = {{"source", kThree},
                        {"regionSteps", {for_region(1, "reverse z"), for_region(3, "interchange i j")}}};
  EXPECT_EQ(failure(request), "2 unknown-loop steps[1]1:9");
  EXPECT_EQ(ask("analyze", request)["regions"][2]["script"], "interchange i j");
  for (const Json& bad : {Json{for_region(4, "")}, Json{for_region(1, ""), for_region(1, "")}, Json("auto")})
    EXPECT_EQ(ask("codegen", {{"source", kThree}, {"regionSteps", bad}})["status"], 2) << bad;
}

}  // namespace
}  // namespace polyplay
