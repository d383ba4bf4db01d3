#include "ask.h"

namespace polyplay {
namespace {

const char* const kStencil =
    "for (i = 1; i < n; i++)\n  for (j = 0; j < n - 1; j++)\n    S: A[i][j] = A[i - 1][j + 1];\n";

TEST(Requests, ThatAreMalformedGetAUsageError) {
  for (const char* text :
       {"", "[]", R"({"op":"nothing"})", R"({"op":"analyze"})", R"({"op":"analyze","source":3})",
        R"({"op":"codegen","source":"","emit":"cuda"})", R"({"op":"analyze","source":"","pure":"f"})"}) {
    const Json result = Json::parse(handle_request(text));
    EXPECT_EQ(result["status"], 2) << text;
    EXPECT_EQ(result["diagnostics"][0]["code"], "bad-request") << text;
  }
}

TEST(Requests, TellTheFormByExtensionThenByContent) {
  const auto form = [](const char* name, const char* source) {
    return ask("analyze", {{"name", name}, {"source", source}})["form"];
  };
  EXPECT_EQ(form("", kStencil), "c");
  EXPECT_EQ(form("", "{ for (i = 0; i < n; i++) A[i] = 0; }"), "c");
  EXPECT_EQ(form("", "\n { \"version\": 1 }"), "json");
  EXPECT_EQ(form("", "[n] -> { S[i] : 0 <= i < n }"), "isl");
  EXPECT_EQ(form("", "; text\ndefine void @f() {\n ret void\n}"), "llvm");
  EXPECT_EQ(form("", "; text\rdefine void @f() {\r ret void\r}"), "llvm");
  EXPECT_EQ(form("A.JSON", kStencil), "json");
}

TEST(Requests, CanReadWithoutModelling) {
  const Json input = {{"source", "#include \"sizes.h\"\nint f(void) { return 0; }"}};
  EXPECT_EQ(ask("analyze", input)["diagnostics"][0]["code"], "no-loop");
  const Json read = ask("read", input);
  EXPECT_EQ(read["status"], 0);
  EXPECT_EQ(read["wantedFiles"], Json::array({"sizes.h"}));
}

TEST(Requests, CountColumnsInCodePointsAndOffsetsInUtf16) {
  const Json result = ask("analyze", {{"source", "for (i = 0; i < n; i++)\r\n/* é😀 */ A[i] = 0;"}});
  const Json& source = result["regions"][0]["statements"][0]["source"];
  EXPECT_EQ(source["line"], 2);
  EXPECT_EQ(source["column"], 10);
  EXPECT_EQ(source["offset"], 35);
}

TEST(Requests, CountUnrolledCopiesForEachDisjunct) {
  const auto unrolled = [](const std::string& where) {
    const std::string source =
        "{ S[i] -> [i] : 0 <= i <= 90000 }\n{ : }\n{ [i] -> unroll[0] : " + where + " }";
    return ask("codegen", {{"name", "ends.in"}, {"source", source}});
  };
  EXPECT_NE(unrolled("i = 0 or i >= 89999").value("code", "").find("S(89999);\nS(90000);"),
            std::string::npos);
  EXPECT_EQ(unrolled("i = 0 or i >= 1000")["status"], 4);
}

TEST(Steps, AutoMakesAWavefrontWhereNoLoopIsParallel) {
  const char* sweeps = "for (t = 0; t < m; t++) for (i = 1; i < n; i++) A[i] = A[i - 1] + A[i] + A[i + 1];";
  const Json loops =
      ask("analyze", {{"source", sweeps}, {"steps", "auto"}, {"code", false}})["regions"][0]["loops"];
  EXPECT_EQ(loops[1]["marks"].dump(), R"(["parallel"])");
  EXPECT_TRUE(loops[1].contains("tile"));
}

TEST(Steps, ThatAreIllegalStillGiveTheirSchedule) {
  const Json result = ask("analyze", {{"source", kStencil}, {"steps", "interchange i j"}});
  EXPECT_EQ(result["status"], 3);
  EXPECT_EQ(result["diagnostics"][0]["witness"]["element"]["text"], "A[1][1]");
  EXPECT_EQ(result["diagnostics"][0]["source"]["file"], "steps");
  const Json& region = result["regions"][0];
  EXPECT_EQ(region["loops"][0]["name"], "j");
  EXPECT_EQ(region["dependences"][0]["distanceAfter"], Json::parse("[-1, 1]"));
  EXPECT_EQ(region["dependences"][0]["violated"], true);
  EXPECT_FALSE(region.contains("code"));
}

TEST(Steps, ThatAreMalformedLeaveTheOriginalOrder) {
  const Json result = ask("analyze", {{"source", kStencil}, {"steps", "interchange i q"}});
  EXPECT_EQ(result["status"], 2);
  EXPECT_EQ(result["regions"][0]["loops"][0]["name"], "i");
}

TEST(Steps, MeanTheSameInJson) {
  const Json text =
      ask("analyze",
          {{"source", kStencil},
           {"steps", "matrix i j by=\"[[1,0],[1,1]]\"; tile i j size=4,T as=a,b; unroll j where=\"j < 3\""}});
  ASSERT_EQ(text["status"], 0) << text["diagnostics"].dump();
  Json steps = Json::array();
  for (const Json& entry : text["steps"]) steps.push_back(entry["step"]);
  EXPECT_EQ(steps[1],
            Json::parse(R"({"verb": "tile", "loops": ["i", "j"], "size": [4, "T"], "as": ["a", "b"]})"));
  steps[0]["by"] = Json::parse("[[1, 0], [1, 1]]");
  EXPECT_EQ(ask("analyze", {{"source", kStencil}, {"steps", steps}})["regions"][0]["code"],
            text["regions"][0]["code"]);
}

TEST(Steps, GoToTheChosenRegionAlone) {
  const std::string nest =
      "(int n, double A[n][n]) { for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) A[i][j] = 0; }";
  Json request = {{"source", "void f" + nest + "void g" + nest}, {"steps", "interchange i j"}, {"region", 2}};
  const Json regions = ask("analyze", request)["regions"];
  EXPECT_EQ(regions[0]["loops"][0]["name"], "i");
  EXPECT_EQ(regions[1]["loops"][0]["name"], "j");
  request["region"] = 3;
  EXPECT_EQ(ask("codegen", request)["diagnostics"][0]["code"], "unknown-region");
}

TEST(Cache, NeverChangesAnAnswer) {
  const Json request = {{"source", kStencil}, {"steps", "skew j by=i factor=1; tile i j size=3,3"}};
  const Json first = ask("analyze", request);
  for (int size = 1; size < 20; ++size) {
    ask("analyze", {{"source", kStencil}, {"steps", "tile j size=" + std::to_string(size)}});
    if (size % 2 == 0) ask("analyze", {{"source", kStencil + std::string(size, ' ')}});
  }
  EXPECT_EQ(Json::diff(ask("analyze", request), first).dump(), "[]");
  EXPECT_EQ(Json::diff(ask("analyze", request), first).dump(), "[]");
}

}  // namespace
}  // namespace polyplay
