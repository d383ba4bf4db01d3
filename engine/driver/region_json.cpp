#include "driver/region_json.h"

#include "driver/order_json.h"
#include "driver/step_json.h"
#include "view/distance_parts.h"
#include "view/formulas.h"

namespace polyplay {
namespace {

Json statement_json(const Scop& scop, const Statement& statement, const Locator& locator) {
  Json json;
  json["name"] = statement.name;
  json["iterators"] = Json::array();
  for (const Iterator& iterator : statement.iterators) json["iterators"].push_back(iterator.name);
  json["text"] = to_c(locator.sources(), statement.body);
  json["boxed"] = statement.boxed;
  json["domain"] = to_text(statement.domain);
  for (const char* list : {"reads", "writes", "mayWrites", "accesses"}) json[list] = Json::array();
  for (const Access& access : statement.accesses) {
    const std::string kind = access.kind == Access::kRead    ? "read"
                             : access.kind == Access::kWrite ? "write"
                                                             : "mayWrite";
    Json entry;
    entry["kind"] = kind;
    entry["array"] = scop.arrays[access.array].name;
    entry["relation"] = to_text(access.relation);
    locator.locate(entry, access.range);
    json[kind + "s"].push_back(entry["relation"]);
    json["accesses"].push_back(std::move(entry));
  }
  locator.locate(json, statement.range);
  return json;
}

Json assumptions_json(const Scop& scop, const Locator& locator) {
  Json list = Json::array();
  const auto add = [&](const char* kind, const std::string& condition, const std::string& reason,
                       SourceRange range) {
    Json& entry = list.emplace_back();
    entry["kind"] = kind;
    entry["condition"] = condition;
    entry["reason"] = reason;
    locator.locate(entry, range);
  };
  for (const Assumption& assumption : scop.assumptions) {
    const char* kind = assumption.kind == Assumption::kKnown     ? "known"
                       : assumption.kind == Assumption::kAssumed ? "assumed"
                                                                 : "invalid";
    add(kind, to_text(assumption.parameters), assumption.reason, assumption.range);
    list.back()["brief"] = brief(list.back()["condition"]);
  }
  for (const OverlapTest& test : scop.overlap_tests) {
    const Array& second = scop.arrays[test.second];
    add("overlap", scop.arrays[test.first].name + " and " + second.name + " do not overlap",
        "They may share memory, and the region writes one of them.",
        second.variable ? second.variable->range : SourceRange());
  }
  for (const RowSet& rows : scop.row_sets) {
    const Array& array = scop.arrays[rows.array];
    if (rows.depth == 0) continue;
    add("overlap",
        "the rows of " + scop.arrays[rows.table].name +
            (rows.is_written ? " overlap nothing" : " overlap nothing that is written"),
        "Each row has a pointer of its own, which may lead anywhere.",
        array.variable ? array.variable->range : SourceRange());
  }
  for (const Trusted& trusted : scop.trusted) add("trusted", trusted.claim, trusted.reason, trusted.range);
  for (const MacroFact& fact : scop.placement.macro_facts) {
    add("macro", fact.condition,
        "The model rests on this macro, which another compilation may define differently.", fact.range);
  }
  return list;
}

void add_vectors(Json& json, const std::string& suffix, const std::vector<Distance>& distances) {
  Json constants = Json::array();
  Json directions = Json::array();
  for (const Distance& distance : distances) {
    constants.push_back(distance.constant ? Json(*distance.constant) : Json());
    directions.push_back(distance.direction);
  }
  json["distance" + suffix] = std::move(constants);
  json["direction" + suffix] = std::move(directions);
}

/// Sets `distances`, and `parts` if there are several. Returns those parts.
std::vector<Dependence> add_distances(Json& json, const Scop& scop, const Order& original,
                                      const Dependence& dependence) {
  const std::vector<Distance> along = distances(original, dependence);
  add_vectors(json, "", along);
  const bool varies = std::ranges::any_of(along, [](const Distance& distance) { return !distance.constant; });
  if (!varies && !along.empty()) json["distances"].push_back(Json(json["distance"]));
  std::vector<Dependence> parts;
  if (!varies) return parts;
  for (const DistancePart& part : parts_by_distance(scop, original, dependence, along.size())) {
    json["distances"].push_back(part.distance);
    Json& entry = json["parts"].emplace_back();
    add_vectors(entry, "", distances(original, part.dependence));
    entry["accesses"] = Json::array();
    for (const auto& [source, sink] : part.accesses)
      entry["accesses"].push_back(std::vector<std::string>{source, sink});
    parts.push_back(part.dependence);
  }
  return parts;
}

/// Gives `parts` the parts of each dependence.
Json dependences_json(const Scop& scop, const std::vector<Dependence>& dependences, DependenceParts& parts) {
  const Order original(scop, scop.original.root);
  Json list = Json::array();
  parts.clear();
  for (const Dependence& dependence : dependences) {
    Json& json = list.emplace_back();
    json["kind"] = name_of(dependence.kind);
    json["array"] = scop.arrays[dependence.array].name;
    json["source"] = scop.statements[dependence.source].name;
    json["sink"] = scop.statements[dependence.sink].name;
    json["relation"] = to_text(dependence.relation);
    parts.push_back(add_distances(json, scop, original, dependence));
  }
  return list;
}

/// Adds to each entry of `list`, and to each of its parts, what the steps do to it.
void add_fates(Json& list, const std::vector<Dependence>& dependences, const DependenceParts& parts,
               const Outcome& outcome) {
  if (outcome.script().empty()) return;
  const Order order(outcome.subject().scop, outcome.schedule().root);
  const std::optional<Refusal>& refusal = outcome.refusal();
  const auto add_fate = [&](Json& json, const Dependence& dependence) {
    add_vectors(json, "After", distances(order, dependence));
    json["violated"] =
        refusal &&
        order.occurs(dependence.relation.intersect(violated_pairs(refusal->violations, dependence)));
  };
  for (size_t k = 0; k < dependences.size(); ++k) {
    add_fate(list[k], dependences[k]);
    for (size_t part = 0; part < parts[k].size(); ++part) add_fate(list[k]["parts"][part], parts[k][part]);
  }
}

Json model_json(const Scop& scop, const Locator& locator) {
  Json json;
  json["function"] = scop.function;
  locator.locate(json, scop.placement.range);
  json["parameters"] = Json::array();
  for (const Parameter& parameter : scop.parameters) {
    json["parameters"].push_back(parameter.name);
    if (parameter.is_address) json["addresses"].push_back(parameter.name);
  }
  json["context"] = to_text(scop.context);
  json["assumed"] = to_text(scop.assumed);
  json["invalid"] = to_text(scop.invalid);
  json["assumptions"] = assumptions_json(scop, locator);
  json["arrays"] = Json::array();
  for (const Array& array : scop.arrays) {
    Json& entry = json["arrays"].emplace_back();
    entry["name"] = array.name;
    entry["type"] = array.element ? declare(*array.element, "") : "";
    entry["dimensions"] = array.extents.size();
  }
  json["statements"] = Json::array();
  for (const Statement& statement : scop.statements)
    json["statements"].push_back(statement_json(scop, statement, locator));
  return json;
}

Json point_json(const NamedPoint& point, const std::string& text) {
  Json json;
  json["name"] = point.name;
  json["coordinates"] = point.coordinates;
  json["text"] = text;
  return json;
}

/// What only a script with `auto` has: the remarks, and the words of the steps that stand for it.
void add_choices(Json& region, const Outcome& outcome, const Locator& locator) {
  if (std::ranges::none_of(outcome.script(), chooses_steps)) return;
  const Transformed& transformed = outcome.transformed();
  region["remarks"] = remarks_json(transformed.remarks, locator);
  const std::string& text = transformed.explicit_script;
  if (std::ranges::count(text, '\n') < limits::kScriptSteps)
    region["parsedScript"] = words_json(parse_script(text), text);
}

}  // namespace

Json to_json(const ParameterValues& values) {
  Json json = Json::object();
  for (const auto& [name, value] : values) json[name] = value;
  return json;
}

Json region_json(RegionStages& region, Outcome& outcome, const Locator& locator, bool memory_based) {
  const Dependences& dependences = region.dependences();
  if (!region.report) {
    Json json = model_json(region.scop(), locator);
    json["dependences"] = dependences_json(region.scop(), dependences.value_based.all(), region.parts);
    json["original"] = order_json(region.original(), locator);
    region.report = std::move(json);
  }
  if (!outcome.report) {
    Json json = *region.report;
    add_fates(json["dependences"], dependences.value_based.all(), region.parts, outcome);
    json.update(outcome.script().empty() ? Json(json["original"]) : order_json(outcome, locator));
    json["tileSizes"] = tile_size_names(outcome.schedule().root);
    const Verdict verdict = outcome.verdict();
    json["legal"] = verdict.is_legal;
    json["verdict"] = verdict.name();
    json["unchecked"] = verdict.unchecked;
    json["script"] = outcome.transformed().explicit_script;
    if (!outcome.script().empty()) json["story"] = story_json(outcome.transformed().story);
    add_choices(json, outcome, locator);
    outcome.report = std::move(json);
  }
  Json json = *outcome.report;
  if (memory_based) {
    DependenceParts parts;
    json["memoryDependences"] = dependences_json(region.scop(), dependences.memory_based, parts);
    add_fates(json["memoryDependences"], dependences.memory_based, parts, outcome);
  }
  return json;
}

Json unchecked_region_json(const Scop& scop, const Locator& locator) {
  Json json = model_json(scop, locator);
  json["dependences"] = Json::array();
  json["original"] = unchecked_order_json(scop, locator);
  json.update(Json(json["original"]));
  json["tileSizes"] = Json::array();
  json["legal"] = true;
  json["verdict"] = "unchecked";
  json["isPastLimit"] = true;
  for (const Statement& statement : scop.statements) json["unchecked"].push_back(statement.name);
  json["script"] = "";
  return json;
}

void add_code(Json& region, const Scop& scop, const std::vector<CodeLine>& lines) {
  std::string code;
  Json list = Json::array();
  for (const CodeLine& line : lines) {
    code.append(line.text).append("\n");
    Json& entry = list.emplace_back();
    entry["text"] = line.text;
    if (line.statement >= 0) entry["statement"] = scop.statements[line.statement].name;
    if (line.loop >= 0) entry["loop"] = line.loop;
  }
  region["code"] = code;
  region["codeLines"] = std::move(list);
}

Json refusal_json(const Subject& subject, const Refusal& refusal, int number, const Locator& locator) {
  const Scop& scop = subject.scop;
  Json json = locator.to_json(refusal.diagnostic);
  json["region"] = number;
  json["step"] = refusal.step;
  std::vector<Dependence> violated;
  violated.reserve(refusal.violations.size());
  for (const Violation& violation : refusal.violations) violated.push_back(violation.dependence);
  DependenceParts parts;
  json["violated"] = dependences_json(scop, violated, parts);
  const Witness& witness = refusal.witness;
  json["witness"]["parameters"] = to_json(witness.parameters);
  json["witness"]["source"] =
      point_json(witness.source, instance_text(witness.source.name, witness.source.coordinates));
  json["witness"]["sink"] =
      point_json(witness.sink, instance_text(witness.sink.name, witness.sink.coordinates));
  json["witness"]["element"] =
      point_json(witness.element, element_text(witness.element.name, witness.element.coordinates));
  json["repairs"] = refusal.repairs;
  json["repairVerdicts"] = Json::array();
  for (const std::string& repair : refusal.repairs)
    json["repairVerdicts"].push_back(verdict_on_repair(subject, repair).name());
  return json;
}

Json flow_graph_json(const Construction& construction, const Locator& locator) {
  Json json;
  json["blocks"] = Json::array();
  std::map<std::string, int> seen;
  for (const Construction::Block& block : construction.blocks) {
    Json& entry = json["blocks"].emplace_back();
    const bool is_shared =
        std::ranges::count(construction.blocks, block.name, &Construction::Block::name) > 1;
    entry["name"] = is_shared ? block.name + "." + std::to_string(++seen[block.name]) : block.name;
    entry["text"] = block.text;
    entry["successors"] = Json::array();
    for (const auto& [target, label] : block.successors) {
      Json& edge = entry["successors"].emplace_back();
      edge["block"] = target;
      edge["label"] = label;
    }
    entry["loopDepth"] = block.loop_depth;
    entry["boxed"] = block.boxed;
    entry["error"] = block.error;
    locator.locate(entry, block.range);
  }
  json["passes"] = Json::array();
  for (const Construction::Pass& pass : construction.passes) {
    Json& entry = json["passes"].emplace_back();
    entry["name"] = pass.name;
    entry["explanation"] = pass.explanation;
    entry["updates"] = Json::array();
    for (const Construction::Update& update : pass.updates) {
      Json& sets = entry["updates"].emplace_back();
      sets["block"] = update.block;
      sets["domain"] = update.domain;
      sets["invalid"] = update.invalid;
      sets["briefDomain"] = brief(update.domain);
      sets["briefInvalid"] = brief(update.invalid);
    }
  }
  return json;
}

}  // namespace polyplay
