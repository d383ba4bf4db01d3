// MLIR and JSCoP: how they are told from other input, what is refused and where, and their limits.
#include <gmock/gmock.h>

#include <fstream>

#include "../../fuzz/forms.h"
#include "ask.h"
#include "damaged.h"
#include "driver/forms/input_form.h"

namespace polyplay {
namespace {

using testing::HasSubstr;

std::string project_file(const std::string& path) {
  std::string text;
  std::getline(std::ifstream(std::string(POLYPLAY_ROOT) + "/" + path), text, '\0');
  return text;
}

std::string in_mlir_function(const std::string& body) {
  return "func.func @f(%n: index, %A: memref<8xf32>, %x: f32) {\n" + body + "\nreturn\n}\n";
}

/// The one error, as "line:column code: message".
std::string only_error(Json request) {
  const Json result = ask("codegen", std::move(request));
  if (result["status"] == 0 || result["diagnostics"].size() != 1) return result.dump();
  const Json& error = result["diagnostics"][0];
  const Json place = error.value("source", Json::object());
  return place.value("line", Json(0)).dump() + ":" + place.value("column", Json(0)).dump() + " " +
         error["code"].get<std::string>() + ": " + error["message"].get<std::string>();
}

TEST(Forms, GoByExtensionAndThenByContent) {
  const std::string mlir = project_file("examples/gallery/triangle.mlir");
  const std::string jscop = project_file("examples/gallery/stencil.jscop");
  EXPECT_EQ(guess_form("", mlir), InputForm::kMlir);
  EXPECT_EQ(guess_form("a.c", mlir), InputForm::kC);
  EXPECT_EQ(guess_form("a.MLIR", ""), InputForm::kMlir);
  EXPECT_EQ(guess_form("", jscop), InputForm::kJscop);
  EXPECT_EQ(guess_form("a.json", jscop), InputForm::kJscop);
  EXPECT_EQ(guess_form("", project_file("examples/gallery/json-scop.json")), InputForm::kJson);
  EXPECT_EQ(guess_form("", "#include <vector>\nvoid f(std::vector<int>& v);"), InputForm::kCpp);
  EXPECT_EQ(guess_form("a.h", "#ifdef __cplusplus\nextern \"C\" {\n#endif\n// func.func std::\n"),
            InputForm::kC);
}

TEST(Forms, OtherLanguagesGetOneMessage) {
  EXPECT_THAT(only_error({{"source", "subroutine f(a, n)\n  DO i = 1, n\n    a(i) = 0\n  END DO\nend"}}),
              HasSubstr("2:3 unread-language: This is Fortran"));
  EXPECT_THAT(only_error({{"source", "import numpy\nfor i in range(n):\n    a[i] = 0\n"}}),
              HasSubstr("2:1 unread-language: This is Python"));
  const std::string loop = " void k(float *a) { for (int i = 0; i < 9; i++) a[i] = 0; }";
  EXPECT_THAT(only_error({{"source", "__global__" + loop}, {"steps", "auto"}}),
              HasSubstr("1:1 unread-language: This is CUDA"));
  EXPECT_THAT(only_error({{"source", loop}, {"name", "k.cu"}}), HasSubstr("This is CUDA"));
  EXPECT_EQ(ask("codegen",
                {{"source", "/* for i in a:\n end do */\n#define __global__\n__global__" + loop}})["status"],
            0);
}

TEST(Mlir, MistakesAreLocated) {
  const auto error_in = [](const std::string& body) {
    return only_error({{"source", in_mlir_function(body)}});
  };
  EXPECT_EQ(error_in("affine.for %i = 0 %n {}"), "2:19 expected: Expected `to`, not `%n`.");
  EXPECT_EQ(error_in("affine.store %y, %A[0] : memref<8xf32>"), "2:14 bad-mlir: Nothing above defines `%y`.");
  EXPECT_EQ(error_in("affine.for %i = 0 to #map(%n) {}"), "2:22 bad-mlir: Nothing above defines `#map`.");
  EXPECT_EQ(error_in("%y = arith.addf %x, %n : f32"),
            "2:21 bad-mlir: `%n` has the type `index`, and `arith.addf` takes it as `f32`.");
  EXPECT_THAT(error_in("affine.store %x, %A[0, 0] : memref<8xf32>"), HasSubstr("`%A` needs 1 subscripts"));
  EXPECT_THAT(error_in("affine.store %x, %A[%n floordiv 0] : memref<8xf32>"),
              HasSubstr("only by a positive number"));
}

TEST(Mlir, TensorsAndLinalgNameThePassThatLowersThem) {
  EXPECT_THAT(
      only_error({{"source", in_mlir_function("linalg.fill ins(%x : f32) outs(%A : memref<8xf32>)")}}),
      HasSubstr("`mlir-opt --convert-linalg-to-affine-loops`"));
  const std::string source = in_mlir_function(
      "%e = tensor.empty() : tensor<8xf32>\n"
      "%r = affine.for %i = 0 to 8 iter_args(%t = %e) -> tensor<8xf32> {\n"
      "  %u = tensor.insert %x into %t[%i] : tensor<8xf32>\n  affine.yield %u : tensor<8xf32>\n}");
  EXPECT_THAT(only_error({{"source", source}}), HasSubstr("--one-shot-bufferize"));
  const Json automatic = ask("codegen", {{"source", source}, {"steps", "auto"}, {"explain", true}});
  EXPECT_EQ(automatic["code"], source);
  EXPECT_THAT(automatic["nests"].dump(), HasSubstr("--one-shot-bufferize"));
}

TEST(Mlir, AnUnknownOperationBoundsARegion) {
  const std::string loop = "affine.for %i = 0 to %n { affine.store %x, %A[%i] : memref<8xf32> }\n";
  const Json result = ask("analyze", {{"source", in_mlir_function(loop + "my.op %A {\n}\n" + loop)}});
  ASSERT_EQ(result["regions"].size(), 2U);
  EXPECT_EQ(result["regions"][1]["statements"][0]["source"]["line"], 5);
  EXPECT_THAT(only_error({{"source",
                           in_mlir_function("affine.for %i = 0 to %n {\n\"my.op\"(%i) : (index) -> ()\n}")}}),
              HasSubstr("3:1 unknown-operation: polyplay does not model `my.op`"));
}

TEST(Mlir, HasLimits) {
  std::string nested;
  std::string terms = "0";
  for (int k = 0; k < 1000; ++k) {
    nested += "affine.for %i" + std::to_string(k) + " = 0 to 2 {\n";
    terms += " + %n";
  }
  for (const std::string& body :
       {nested, "affine.store %x, %A[" + terms + "] : memref<8xf32>", "my.op " + std::string(1000, '(')})
    EXPECT_THAT(only_error({{"source", in_mlir_function(body)}}), HasSubstr("size-limit"));
}

TEST(Jscop, RefusesWhatAScheduleCannotSay) {
  const std::string source = project_file("examples/gallery/stencil.jscop");
  for (const char* steps :
       {"parallel i1", "vectorize i1", "unroll i1 factor=2", "tile i1 size=T", "pack MemRef_A at=i0"})
    EXPECT_THAT(only_error({{"source", source}, {"steps", steps}}), HasSubstr("not-a-schedule")) << steps;
  EXPECT_EQ(ask("codegen", {{"source", source}, {"steps", "interchange i0 i1"}})["status"], 3);
  EXPECT_EQ(ask("codegen", {{"source", source}})["code"], source);
}

TEST(Jscop, MistakesAreLocated) {
  std::string source = project_file("examples/gallery/stencil.jscop");
  source.replace(source.find("\"read\""), 6, "\"load\"");
  EXPECT_THAT(only_error({{"source", source}}),
              HasSubstr("`statements[0].accesses[0].kind` must be \"read\" or \"write\""));
}

TEST(Forms, NoDamageBreaksAPromise) {
  std::mt19937 random(7);
  for (const auto& [path, form] : {std::pair{"tests/fuzz/seeds/everything.mlir", "mlir"},
                                   {"examples/gallery/triangle.mlir", "mlir"},
                                   {"examples/gallery/stencil.jscop", "jscop"}}) {
    const std::string seed = project_file(path);
    EXPECT_TRUE(fuzz::generate_from_anything(seed, form)) << path;
    for (int k = 0; k < 60; ++k) {
      const std::string text = damaged(seed, seed, random);
      ASSERT_NO_THROW(fuzz::generate_from_anything(text, form)) << text;
    }
  }
}

}  // namespace
}  // namespace polyplay
