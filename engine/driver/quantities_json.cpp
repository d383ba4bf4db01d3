#include "driver/quantities_json.h"

#include <algorithm>

#include "driver/region_json.h"
#include "driver/view_json.h"
#include "transform/words.h"
#include "view/counts/count.h"
#include "view/counts/operations.h"
#include "view/formulas.h"
#include "view/scale/blocks.h"
#include "view/scale/footprints.h"

namespace polyplay {
namespace {

constexpr int kUsualLineBytes = 64;

Json count_json(const Count& count, const Scop& scop, const ParameterValues& values) {
  std::vector<std::string> names;
  names.reserve(scop.parameters.size());
  for (const Parameter& parameter : scop.parameters) names.push_back(parameter.name);
  std::vector<std::string> pieces;
  Json json;
  json["cases"] = Json::array();
  for (const auto& [where, value] : count.pieces()) {
    if (where.is_disjoint(scop.context)) continue;
    const std::string condition = brief(to_text(where.gist(scop.context)));
    pieces.push_back(value.isl_text() + (condition == "always" ? "" : " : " + condition));
    Json& entry = json["cases"].emplace_back();
    entry["value"] = value.readable_text();
    if (condition != "always") entry["where"] = condition;
  }
  json["formula"] = (names.empty() ? "" : "[" + transform::joined(names, ", ") + "] -> ") + "{ " +
                    (pieces.empty() ? "0" : transform::joined(pieces, "; ")) + " }";
  if (const std::optional<isl::val> value = count.at(values)) json["value"] = to_text(*value);
  return json;
}

FocusWish wish_of(const Scop& scop, const JsonRequest& request) {
  FocusWish wish{request.parameters(), std::nullopt, request.integers("instance")};
  const auto named = std::ranges::find(scop.statements, request.text("statement"), &Statement::name);
  if (named != scop.statements.end()) wish.statement = static_cast<int>(named - scop.statements.begin());
  return wish;
}

Json focus_json(const Focus& focus) {
  Json json;
  json["parameters"] = to_json(focus.parameters());
  json["valid"] = !at_parameters(focus.scop().valid(), focus.parameters()).is_empty();
  json["statement"] = focus.scop().statements[focus.leaf().leaf->statement].name;
  json["instance"] = focus.instance();
  json["loops"] = Json::array();
  for (const Loop* loop : focus.leaf().loops) json["loops"].push_back(loop->id);
  return json;
}

Json footprint_json(const Scop& scop, const Footprint& footprint, int line_bytes) {
  const Array& array = scop.arrays[footprint.array];
  Json json;
  json["array"] = array.name;
  if (footprint.buffer != nullptr) json["buffer"] = purpose_name(*footprint.buffer);
  json["exact"] = footprint.exact;
  const auto box = box_around(footprint.elements);
  const std::optional<long long> elements = box ? size_of_set(footprint.elements) : std::nullopt;
  if (!elements) return json;
  json["elements"] = *elements;
  json["lower"] = box->first;
  json["upper"] = box->second;
  if (const long long size = array.element_bytes; size > 0) {
    const long long in_line = std::max(line_bytes / size, 1LL);
    const double bytes = static_cast<double>(*elements) * static_cast<double>(size);
    json["bytes"] = bytes;
    // The rows of a buffer follow each other without gaps.
    const std::optional<long long> lines = footprint.buffer != nullptr
                                               ? (*elements - 1) / in_line + 1
                                               : lines_holding(footprint.elements, in_line);
    if (lines) json["lineBytes"] = static_cast<double>(*lines) * static_cast<double>(in_line * size);
  }
  const int rank = static_cast<int>(footprint.elements.tuple_dim());
  json["parts"] = polygons_of(footprint.elements, rank - 1, rank - 2);
  return json;
}

}  // namespace

std::vector<Diagnostic> add_counts(Json& region, const Scop& scop, const ParameterValues& values) {
  std::vector<Diagnostic> warnings;
  const auto counted = [&](const isl::set& set, const std::string& what, SourceRange range) {
    std::optional<Count> count = Count::of(set.gist_params(scop.context));
    if (!count) {
      warnings.push_back(
          {Severity::kWarning, "not-counted",
           "There is no formula for " + what + ": they have no bound, or it takes too much work.", range});
    }
    return count;
  };
  std::optional<Count> operations = Count();
  std::map<int, std::pair<isl::set, bool>> touched;  // By array: its elements, and whether they are exact.
  for (size_t k = 0; k < scop.statements.size(); ++k) {
    const Statement& statement = scop.statements[k];
    Json& json = region["statements"][k];
    const std::optional<Count> count =
        counted(statement.domain, "the instances of `" + statement.name + "`", statement.range);
    const std::optional<int> each = operations_of(statement);
    if (count) json["count"] = count_json(*count, scop, values);
    if (each) json["operations"] = *each;
    if (!count || !each) operations.reset();
    if (operations) operations->add(*count, *each);
    for (const Access& access : statement.accesses) {
      const isl::set elements = statement.domain.apply(access.relation);
      auto& [all, exact] = touched.try_emplace(access.array, elements, true).first->second;
      all = all.unite(elements);
      exact = exact && access.exact;
    }
  }
  if (operations) region["operations"] = count_json(*operations, scop, values);
  for (const auto& [index, entry] : touched) {
    const Array& array = scop.arrays[index];
    if (array.is_scalar() || !entry.second) continue;
    if (const auto count = counted(entry.first, "the elements of `" + array.name + "`", scop.placement.range))
      region["arrays"][index]["footprint"] = count_json(*count, scop, values);
  }
  if (!values.empty() && at_parameters(scop.valid(), values).is_empty()) {
    warnings.push_back({Severity::kWarning, "outside-model",
                        "The model does not hold for these values, so the program may do otherwise than the "
                        "counts say.",
                        scop.placement.range});
  }
  return warnings;
}

Json blocks_json(const Outcome& outcome, const JsonRequest& request) {
  constexpr const char* kKinds[] = {"tile", "registerTile", "point"};
  const Scop& scop = outcome.subject().scop;
  const Focus focus(scop, outcome.schedule().root, wish_of(scop, request));
  const Blocks blocks = blocks_around(focus, request.count("level").value_or(0), request.texts("axes"));
  Json json = focus_json(focus);
  for (const Blocks::Level& level : blocks.levels) {
    Json& entry = json["levels"].emplace_back();
    entry["kind"] = kKinds[level.kind];
    entry["depth"] = level.depth;
    entry["spans"] = level.spans;
    if (level.instances) entry["instances"] = *level.instances;
  }
  json["level"] = blocks.level;
  json["across"] = blocks.across;
  if (blocks.down >= 0) json["down"] = blocks.down;
  json["lower"] = blocks.lower;
  json["upper"] = blocks.upper;
  json["cut"] = blocks.is_cut;
  for (const Blocks::Block& block : blocks.blocks) {
    Json& entry = json["blocks"].emplace_back();
    entry["instance"] = block.instance;
    entry["parts"] = block.parts;
    entry["focus"] = block.has_focus;
  }
  return json;
}

Json memory_json(const Outcome& outcome, const JsonRequest& request) {
  const Scop& scop = outcome.subject().scop;
  const Focus focus(scop, outcome.schedule().root, wish_of(scop, request));
  const int line_bytes = request.count("line").value_or(kUsualLineBytes);
  Json json = focus_json(focus);
  for (size_t depth = 0; depth <= focus.leaf().loops.size(); ++depth) {
    Json& list = json["footprints"].emplace_back(Json::array());
    for (const Footprint& footprint : footprints_around(focus, outcome.schedule().buffers, depth))
      list.push_back(footprint_json(scop, footprint, line_bytes));
  }
  return json;
}

}  // namespace polyplay
