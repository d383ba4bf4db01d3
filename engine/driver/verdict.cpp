#include "driver/verdict.h"

#include <algorithm>

namespace polyplay {
namespace {

/// `a`, `b` and `c`; the rest of a long list is counted.
std::string listed_names(const std::vector<std::string>& names) {
  constexpr size_t kMostNamed = 4;
  std::string text;
  for (size_t k = 0; k < names.size() && k < kMostNamed; ++k)
    text += (k == 0 ? "`" : k + 1 == names.size() ? " and `" : ", `") + names[k] + "`";
  return names.size() > kMostNamed ? text + " and " + std::to_string(names.size() - kMostNamed) + " more"
                                   : text;
}

bool allows_reduction(const Step& step) {
  return std::ranges::any_of(step.options, [](const auto& option) { return option.first == "reduce"; });
}

}  // namespace

Verdict::Verdict(const Scop& scop, const Schedule& schedule, bool keeps_dependences)
    : is_legal(keeps_dependences) {
  for (const Statement& statement : scop.statements) {
    if (statement.has_unknown_accesses) unchecked.push_back(statement.name);
  }
  for_each_node(schedule.root, [&](const Node& node, const std::vector<const Loop*>&) {
    if (!node.loop) return;
    for (const Reduction& reduction : node.loop->reductions) {
      const Array& array = scop.arrays[reduction.array];
      const bool is_exact =
          (array.element && array.element->is_integer()) || reduction.op == Accumulation::kPosition;
      if (!is_exact && std::ranges::count(rounded, array.name) == 0) rounded.push_back(array.name);
    }
  });
}

const char* Verdict::name() const {
  return !is_legal ? "illegal" : !unchecked.empty() ? "unchecked" : !rounded.empty() ? "rounding" : "legal";
}

std::optional<Diagnostic> Verdict::caveat(const Script& script) const {
  if (!is_legal || script.empty()) return std::nullopt;
  if (!unchecked.empty()) {
    return Diagnostic{
        Severity::kWarning,
        "not-checked",
        "No accesses are given for " + listed_names(unchecked) + ", so the steps are not checked.",
        script[0].range,
        {"Give `reads` and `writes`, so that there are dependences to check them against."}};
  }
  if (rounded.empty()) return std::nullopt;
  const auto step = std::ranges::find_if(script, allows_reduction);
  return Diagnostic{Severity::kNote, "rounding-may-change",
                    "The rounding of " + listed_names(rounded) +
                        " may change, since a floating-point reduction may run in any order.",
                    (step == script.end() ? script[0] : *step).range};
}

Verdict verdict_on_repair(const Subject& subject, const std::string& repair) {
  const Script script = parse_script(repair);
  // Only `reduce=` makes the verdict depend on the schedule, which is costly to make again.
  if (std::ranges::none_of(script, allows_reduction)) return {subject.scop, subject.scop.original, true};
  return {subject.scop, apply_script(subject, script).schedule, true};
}

bool holds_unchecked(const Scop& scop, const Node& node) {
  if (node.leaf) return scop.statements[node.leaf->statement].has_unknown_accesses;
  return std::ranges::any_of(node.children, [&](const Node& child) { return holds_unchecked(scop, child); });
}

}  // namespace polyplay
