// Requests whose source is bytes, and whose numbers are spelled as reals.
#include "ask.h"

namespace polyplay {
namespace {

TEST(Bytes, RefusesACharacterThatIsNoByte) {
  const Json result = ask("read", {{"source", "/* \u0100 */"}, {"bytes", true}});
  EXPECT_EQ(result["status"], 2);
  EXPECT_EQ(result["diagnostics"][0]["code"], "bad-request");
}

TEST(WholeNumbers, MayBeSpelledAsReals) {
  const auto code = [](const Json& one, const Json& four) {
    const Json step = {{"verb", "tile"}, {"loops", {"i"}}, {"size", {four}}};
    return ask("codegen",
               {{"source", "for (i = 0; i < n; i++) A[i] = 0;"}, {"region", one}, {"steps", {step}}});
  };
  EXPECT_EQ(code(1, 4)["status"], 0);
  EXPECT_EQ(code(1.0, 4.0), code(1, 4));
  EXPECT_EQ(code(1, 4.5)["status"], 2);
}

}  // namespace
}  // namespace polyplay
