#include "driver/scripts.h"

#include <algorithm>
#include <set>

#include "transform/words.h"

namespace polyplay {
namespace {

RegionScript parsed(RegionScript::Origin origin, ScriptText text) {
  RegionScript script{origin, std::move(text)};
  const auto relocate = [&](SourceRange& range) { range.file = script.text.file; };
  try {
    script.steps = parse_script(script.text.text);
  } catch (Error& error) {
    relocate(error.diagnostic.range);
    script.error = error;
  }
  for (Step& step : script.steps) {
    relocate(step.range);
    for (Step::Word& operand : step.operands) relocate(operand.range);
    for (auto& [key, value] : step.options) relocate(value.range);
  }
  return script;
}

RegionScript automatic_part(RegionScript script) {
  std::erase_if(script.steps, std::not_fn(chooses_steps));
  return script;
}

/// Whether it has a step that is meant for one region.
bool is_specific(const RegionScript& script) { return !std::ranges::all_of(script.steps, chooses_steps); }

/// The words that may name a loop, a statement or an array: `S1.j@2` gives `S1` and `j`.
std::set<std::string> names_in_script(const Script& script) {
  std::set<std::string> names;
  const auto add = [&](const Step::Word& word) {
    for (const std::string& name : transform::split_at(word.text.substr(0, word.text.find('@')), '.'))
      names.insert(name);
  };
  for (const Step& step : script) {
    std::ranges::for_each(step.operands, add);
    for (const auto& [key, value] : step.options) {
      if (key != "as") add(value);
    }
  }
  return names;
}

std::ptrdiff_t count_known(const Scop& scop, const std::set<std::string>& names) {
  std::set<std::string> known;
  for (const Statement& statement : scop.statements) known.insert(statement.name);
  for (const Array& array : scop.arrays) known.insert(array.name);
  for_each_node(scop.original.root, [&](const Node& node, const std::vector<const Loop*>&) {
    if (node.loop) known.insert(node.loop->name);
  });
  return std::ranges::count_if(names, [&](const std::string& name) { return known.contains(name); });
}

bool finds_its_loops(RegionStages& region, const RegionScript& script) {
  try {
    region.after(script.steps, script.text);
  } catch (const Error& error) {
    if (error.failure == Failure::kLimit) throw;
    return error.diagnostic.code != "unknown-loop" && error.diagnostic.code != "unknown-statement";
  }
  return true;
}

/// The first of the regions that has the loops which the script names. Failing that it is the one that has
/// the most, where the error will say the most.
size_t region_for(ProgramStages& stages, const RegionScript& script, std::vector<size_t> regions) {
  // A step may name a loop that an earlier step makes, so names alone only narrow the choice.
  const std::set<std::string> names = names_in_script(script.steps);
  std::map<size_t, std::ptrdiff_t> known;
  std::ptrdiff_t most = 0;
  for (const size_t region : regions) {
    known[region] = count_known(stages.regions()[region].scop(), names);
    most = std::max(most, known[region]);
  }
  std::erase_if(regions, [&](size_t region) { return known[region] < most; });
  if (regions.size() == 1) return regions[0];
  const auto found = std::ranges::find_if(
      regions, [&](size_t region) { return finds_its_loops(stages.regions()[region], script); });
  return found == regions.end() ? regions[0] : *found;
}

}  // namespace

bool RegionScript::is_automatic() const { return !steps.empty() && !is_specific(*this); }

Scripts::Scripts(const JsonRequest& request)
    : given_(parsed(RegionScript::kSteps, {SourceRange::kSteps, request.steps()})),
      named_region_(request.count("region")),
      by_number_(request.region_steps()) {
  if (given_.error) errors_.push_back(*given_.error);
}

std::map<int, std::string> Scripts::texts() const {
  std::map<int, std::string> texts{{given_.text.file, given_.text.text}};
  for (const auto& [number, text] : by_number_) texts.emplace(SourceRange::kSteps - number, text);
  return texts;
}

bool Scripts::exist_for(const Program& program) const {
  return !given_.steps.empty() || !by_number_.empty() || !program.scripts.empty();
}

bool Scripts::spare_nests_of(const Program& program) const {
  return !by_number_.empty() || (exist_for(program) && !is_specific(given_));
}

bool Scripts::treat_functions_apart(const Program& program) const {
  return !named_region_ && by_number_.empty() && errors_.empty() && spare_nests_of(program);
}

void Scripts::assign(ProgramStages& stages, SourceRange stretch) {
  assigned_.assign(stages.regions().size(), {});
  if (named_region_ && !assigned_.empty()) chosen_ = index_of(*named_region_);
  for (const SourceScript& pragma : stages.program().scripts) {
    if (stretch.contains(pragma.scope)) assign_pragma(stages, pragma);
  }
  for (const auto& [number, text] : by_number_)
    give(index_of(number), parsed(RegionScript::kRegionSteps, {SourceRange::kSteps - number, text}));
  if (!given_.steps.empty() && !assigned_.empty()) assign_given(stages);
}

void Scripts::assign_pragma(ProgramStages& stages, const SourceScript& pragma) {
  const RegionScript script =
      parsed(RegionScript::kPragma, {pragma.file, stages.sources().file(pragma.file).text});
  std::vector<size_t> regions;
  for (size_t k = 0; k < assigned_.size(); ++k) {
    if (!stages.regions()[k].scop().placement.range.overlaps(pragma.scope)) continue;
    regions.push_back(k);
    assigned_[k].pragma = &pragma;
    give(k, automatic_part(script));
  }
  if (!regions.empty()) {
    if (is_specific(script)) give(region_for(stages, script, regions), script);
  } else if (script.error) {
    errors_.push_back(*script.error);
  } else if (is_specific(script)) {
    errors_.push_back(why_no_region(stages.program(), stages.model(), pragma.scope));
    errors_.back().diagnostic.notes.insert(errors_.back().diagnostic.notes.begin(),
                                           "So the steps of its `#pragma polyplay` cannot be taken.");
  }
}

void Scripts::assign_given(ProgramStages& stages) {
  std::vector<size_t> free;
  std::vector<size_t> taken;
  for (size_t k = 0; k < assigned_.size(); ++k)
    (assigned_[k].origin == RegionScript::kNone ? free : taken).push_back(k);
  for (const size_t region : free) give(region, automatic_part(given_));
  if (!named_region_) {
    if (!is_specific(given_)) return;
    free.insert(free.end(), taken.begin(), taken.end());
    chosen_ = region_for(stages, given_, free);
    if (assigned_[chosen_].origin == RegionScript::kPragma) {
      warnings_.push_back(
          {Severity::kWarning, "script-replaced",
           "The given steps replace these, since no other region has the loops that they name.",
           assigned_[chosen_].pragma->pragma});
    }
  }
  give(chosen_, given_);
}

void Scripts::give(size_t region, RegionScript script) {
  script.pragma = assigned_[region].pragma;
  assigned_[region] = std::move(script);
}

size_t Scripts::index_of(int number) const {
  if (number >= 1 && number <= std::ssize(assigned_)) return number - 1;
  throw Error(Failure::kUsage, "unknown-region",
              "There is no region " + std::to_string(number) + ": they count from 1, and the input has " +
                  std::to_string(assigned_.size()) + ".");
}

}  // namespace polyplay
