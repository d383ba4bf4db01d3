// Takes a script and returns its schedule: checks each step's form against the table of verbs, applies it,
// and keeps the tree within the stated limits.
#include <algorithm>

#include "support/limits.h"
#include "transform/steps.h"
#include "transform/words.h"

namespace polyplay::transform {
namespace {

constexpr size_t kMany = limits::kScheduleDepth;

struct Verb {
  const char* name;
  void (*apply)(const Call&);
  size_t fewest;  ///< Operands.
  size_t most;
  const char* operands;
  const char* keys;
  const char* example;
};

// clang-format off
constexpr Verb kVerbs[] = {
    {"auto", nullptr, 0, 0, "no loop", "tile", "auto tile=32"},
    {"tile", steps::tile, 1, kMany, "one or more loops", "size origin as", "tile i j size=4,8"},
    {"interchange", steps::interchange, 2, 2, "two loops", "", "interchange i j"},
    {"skew", steps::skew, 1, 1, "one loop", "by factor only", "skew j by=i factor=1"},
    {"shift", steps::shift, 1, 1, "one loop", "by only", "shift S1.i by=1"},
    {"matrix", steps::matrix, 1, kMany, "one or more loops", "by as", "matrix i j by=\"[[1,0],[1,1]]\""},
    {"expand", steps::expand, 1, kMany, "one or more scalars", "", "expand x"},
    {"reverse", steps::reverse, 1, kMany, "one or more loops", "", "reverse i"},
    {"fuse", steps::fuse, 2, limits::kStatements, "two or more loops", "as", "fuse S0.i S1.i"},
    {"distribute", steps::distribute, 1, 1, "one loop", "after as", "distribute i after=S0"},
    {"move", steps::move, 1, 1, "one statement", "before after", "move S1 before=S0"},
    {"cut", steps::cut, 1, 1, "one loop", "at as", "cut i at=n/2"},
    {"peel", steps::peel, 1, 1, "one loop", "first last as", "peel i first=1"},
    {"coalesce", steps::coalesce, 2, kMany, "two or more loops", "as", "coalesce i j"},
    {"unroll", steps::unroll, 1, kMany, "one or more loops", "factor where as", "unroll i factor=4"},
    {"jam", steps::jam, 1, 1, "one loop", "factor as", "jam i factor=4"},
    {"separate", steps::separate, 1, kMany, "one or more loops", "where", "separate i"},
    {"atomic", steps::atomic, 1, kMany, "one or more loops", "where", "atomic i"},
    {"isolate", steps::isolate, 1, kMany, "one or more loops", "where", "isolate i j"},
    {"parallel", steps::parallel, 1, kMany, "one or more loops", "reduce", "parallel i"},
    {"vectorize", steps::vectorize, 1, kMany, "one or more loops", "reduce", "vectorize j"},
    {"promote", steps::promote, 1, kMany, "one or more loops", "", "promote j"},
    {"wavefront", steps::wavefront, 2, kMany, "two or more loops", "", "wavefront ti tj"},
    {"schedule", steps::schedule, 1, 1, "one isl map or tree, in quotes", "as", "schedule \"{ S0[i,j] -> [j,i] }\""},
};

/// What other tools call some steps.
constexpr std::pair<const char*, const char*> kOtherNames[] = {
    {"block", "tile"}, {"stripmine", "tile"}, {"swap", "interchange"}, {"permute", "interchange"},
    {"reorder", "interchange"}, {"fission", "distribute"}, {"fusion", "fuse"}, {"merge", "fuse"},
    {"split", "cut"}, {"collapse", "coalesce"}, {"simd", "vectorize"}, {"pluto", "auto"}};
// clang-format on

const Verb& verb_of(const Step& step) {
  const std::string name = lower_case(trimmed(step.verb));
  std::vector<std::string> names;
  for (const Verb& verb : kVerbs) {
    if (name == verb.name) return verb;
    names.emplace_back(verb.name);
  }
  std::string meant = name;
  for (const auto& [other, ours] : kOtherNames) {
    if (name == other) meant = ours;
  }
  SourceRange range = step.range;
  range.end = std::min(range.end, range.begin + static_cast<int>(step.verb.size()));
  throw Error(Failure::kUsage, "unknown-step", "There is no step " + backticked(step.verb) + ".", range,
              suggestions(meant, names, "The steps are"));
}

void check_form(const Call& call, const Verb& verb) {
  const Step& step = call.step;
  if (step.operands.size() < verb.fewest || step.operands.size() > verb.most) {
    call.malformed(backticked(verb.name) + " takes " + verb.operands + ".",
                   step.operands.size() > verb.most ? step.operands[verb.most].range : step.range);
  }
  std::vector<std::string> keys = split_at(verb.keys, ' ');
  std::erase(keys, "");
  for (const auto& [written, value] : step.options) {
    const std::string key = lower_case(written);
    if (std::ranges::count(keys, key) == 0) {
      throw Error(Failure::kUsage, "malformed-step",
                  backticked(verb.name) + " has no option " + backticked(key) + ".", step.range,
                  suggestions(key, keys, "It takes"));
    }
    if (call.option(key) != &value) call.malformed(backticked(key + "=") + " is given twice.", value.range);
  }
}

void check_size(const Draft& draft, const Step& step) {
  size_t depth = 0;
  size_t leaves = 0;
  for_each_node(draft.root(), [&](const Node& node, const std::vector<const Loop*>& around) {
    depth = std::max(depth, around.size());
    if (node.leaf) ++leaves;
  });
  if (depth > limits::kScheduleDepth) {
    throw Error(Failure::kLimit, "too-deep",
                "This step would nest more than " + std::to_string(limits::kScheduleDepth) + " loops.",
                step.range);
  }
  if (leaves > limits::kSchedulePieces) {
    throw Error(Failure::kLimit, "too-many-pieces",
                "This step would cut the statements into more than " +
                    std::to_string(limits::kSchedulePieces) + " pieces.",
                step.range);
  }
}

}  // namespace

Step make_step(std::string verb, const std::vector<std::string>& operands,
               const std::vector<std::pair<std::string, std::string>>& options) {
  Step step{std::move(verb), {}, {}, {}};
  for (const std::string& operand : operands) step.operands.push_back({operand, {}});
  for (const auto& [key, value] : options) step.options.emplace_back(key, Step::Word{value, {}});
  return step;
}

Script apply_step(Draft& draft, const Step& step) {
  const Verb& verb = verb_of(step);
  const Call call(draft, step, verb.example);
  check_form(call, verb);
  const int index = draft.steps_done;
  Script done{step};
  if (verb.apply != nullptr) {
    verb.apply(call);
  } else {
    done = steps::automatic(call);
    for_each_loop(draft.root(), [&](Loop& loop) { loop.marked_by = std::min(loop.marked_by, index); });
  }
  check_size(draft, step);
  draft.steps_done = index + 1;
  return done;
}

}  // namespace polyplay::transform

namespace polyplay {

using namespace transform;

Transformed apply_script(const Subject& subject, const Script& script) {
  Draft draft(subject);
  std::vector<std::string> lines;
  for (const Step& step : script) {
    for (const Step& done : apply_step(draft, step)) lines.push_back(to_text(done));
  }
  return {finish(draft), joined(lines, "\n")};
}

}  // namespace polyplay
