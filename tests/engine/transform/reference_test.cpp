// Keeps docs/steps.md true. Each `steps` block applies to the last `c before` block above it, and the
// block after it is the result. With POLYPLAY_UPDATE_DOCS set, the test writes those results instead.
#include <cstdlib>
#include <fstream>

#include "codegen/codegen.h"
#include "replay.h"
#include "transform/steps/table.h"

namespace polyplay {
namespace {

std::string result_of(const std::string& source, const std::string& script) {
  const Analysed analysed(source);
  const Scripted result(analysed, script);
  std::string text;
  if (result.refusal) {
    text = "error: " + result.refusal->diagnostic.message + "\n";
    for (const std::string& note : result.refusal->diagnostic.notes) text += "  " + note + "\n";
    return text;
  }
  if (script.starts_with("auto")) {
    text = "// " + to_text(parse_script(result.transformed.explicit_script)) + "\n";
  }
  const ScheduledRegion region{analysed.scop, analysed.dependences, result.transformed.schedule};
  for (const CodeLine& line : generate_nest(*analysed.program, region, {.openmp = true}))
    text += line.text + "\n";
  return text;
}

TEST(Reference, ShowsWhatEachStepDoes) {
  const std::string path = POLYPLAY_ROOT "/docs/steps.md";
  const bool update = std::getenv("POLYPLAY_UPDATE_DOCS") != nullptr;
  std::ifstream in(path);
  std::string page;
  std::string source;
  std::string script;
  std::set<std::string> verbs;
  for (std::string line; std::getline(in, line);) {
    page += line + "\n";
    if (!line.starts_with("```")) continue;
    std::string block;
    for (std::string inner; std::getline(in, inner) && inner != "```";) block += inner + "\n";
    if (line == "```c before") {
      source = block;
    } else if (line == "```steps") {
      script = block;
      for (const Step& step : parse_script(script)) verbs.insert(step.verb);
    } else if (!script.empty()) {
      const std::string result = result_of(source, script);
      if (update) block = result;
      EXPECT_EQ(block, result) << script;
      script.clear();
    }
    page += block + "```\n";
  }
  if (update) std::ofstream(path) << page;
  for (const transform::StepKind* kind : transform::steps::kTable)
    EXPECT_TRUE(verbs.contains(kind->verb)) << kind->verb << " has no example";
}

}  // namespace
}  // namespace polyplay
