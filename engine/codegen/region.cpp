#include "codegen/region.h"

#include <algorithm>

#include "codegen/ir/uses.h"
#include "codegen/lower.h"
#include "codegen/print/c_code.h"
#include "codegen/print/lines.h"

namespace polyplay::codegen {

namespace {

std::vector<Helper> helpers_used_by(const Frame& frame, const Nest& nest) {
  Uses uses;
  for (const Code& code : nest.code) {
    uses.add_all(frame.scop, code);
    for_each_code(code, [&](const Code& part) {
      if (part.mapping.is_hinted) uses.names.insert(frame.helper_names.at(Helper::kIndependent));
    });
  }
  std::vector<Helper> helpers;
  for (const auto& [helper, name] : frame.helper_names) {
    if (uses.names.contains(name)) helpers.push_back(helper);
  }
  return helpers;
}

/// Whether the block's variables may go in the function's own scope, where its arguments are declared.
bool hides_no_argument(const Frame& frame, const Passage& block) {
  return block.declared.empty() ||
         (frame.scop.placement.declarations.empty() &&
          std::ranges::none_of(block.declared, [&](const std::string& name) { return frame.visible(name); }));
}

/// A script, broken between its steps.
std::vector<std::string> in_lines(std::string_view script) {
  constexpr size_t kWidth = 96;
  constexpr std::string_view kBetween = "; ";
  std::vector<std::string> lines;
  int braces = 0;
  size_t start = 0;
  for (size_t at = 0; at < script.size(); ++at) {
    braces += (script[at] == '{') - (script[at] == '}');
    const bool is_last = at + 1 == script.size();
    if (!is_last && (braces > 0 || !script.substr(at + 1).starts_with(kBetween))) continue;
    const std::string_view step = script.substr(start, at + 1 - start);
    if (lines.empty() || lines.back().size() + kBetween.size() + step.size() > kWidth) {
      lines.emplace_back(step);
    } else {
      lines.back().append(kBetween).append(step);
    }
    start = std::min(at + 1 + kBetween.size(), script.size());
  }
  return lines;
}

Passage print_bare(const Program& program, const ScheduledRegion& region, const CodeOptions& options,
                   Dialect dialect) {
  Frame frame(program, region, {.openmp = options.openmp}, dialect);
  frame.has_guard = false;
  int labels = 0;
  return print_c(frame, lower(frame, region, labels), {});
}

}  // namespace

Passage print_for_page(const Program& program, const ScheduledRegion& region, const CodeOptions& options) {
  return print_bare(program, region, options, Dialect::kPage);
}

Passage print_original(const Program& program, const ScheduledRegion& region, Dialect dialect) {
  Scop scop = region.scop;
  scop.assumed = isl::set::universe(scop.assumed.space());  // These loops run where the assumptions fail.
  return print_bare(program, {scop, region.dependences, region.scop.original}, {}, dialect);
}

Passage print_for_file(const Program& program, const ScheduledRegion& region, const CodeOptions& options,
                       const Surroundings& surroundings, int& labels) {
  Frame frame(program, region, options, surroundings.dialect);
  const Placement& placement = frame.scop.placement;
  const Nest nest = lower(frame, region, labels);
  const std::vector<Helper> helpers = helpers_used_by(frame, nest);

  Passage all;
  for (const std::string& line : in_lines(surroundings.script))
    all.lines.push_back({{frame.comment("polyplay: " + line)}});
  for (const Helper helper : helpers) all.directive(definition_of(helper, frame));
  std::set<std::string> defined;
  for (const MacroFact& fact : frame.macro_facts) {
    for (const std::string& line : lines_of(fact.preamble)) {
      if (!line.empty() && defined.insert(line).second) all.directive(line);
    }
  }
  for (const std::string& declaration : placement.declarations)
    all.extend(Passage::statement(declaration.ends_with(';') ? declaration : declaration + ";"));

  Passage block = print_c(frame, nest, surroundings.fallback);
  if (block.statements == 0) block.append(Passage::statement(";"));
  if (surroundings.fills_block && hides_no_argument(frame, block)) {
    all.extend(std::move(block));
  } else {
    all.append(std::move(block));
  }
  for (const Helper helper : helpers) all.directive("#undef " + frame.helper_names.at(helper));
  return placement.needs_braces ? std::move(all).in_braces() : all;
}

}  // namespace polyplay::codegen
