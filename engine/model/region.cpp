#include "model/region.h"

#include <algorithm>
#include <array>

#include "model/author_pragmas.h"
#include "support/limits.h"

namespace polyplay::model {
namespace {

constexpr int kMostAttempts = 24;

void find_loop_ranges(Run run, std::map<BlockId, SourceRange>& ranges) {
  for (const Construct& construct : run) {
    if (construct.header >= 0) ranges.emplace(construct.header, construct.range);
    find_loop_ranges(construct.children, ranges);
  }
}

/// Before any costly pass. How many statements the model has shows only later, since it boxes some and
/// recomputes others, so here they may be several times too many.
void check_size(const Scope& scope, Run run, const Flow& flow) {
  size_t instructions = 0;
  for (const FlowNode& node : flow.nodes) instructions += node.block ? node.block->instructions.size() : 0;
  if (instructions > size_t{5} * limits::kStatements) throw too_many_statements(scope.range);
  for (const FlowLoop& loop : flow.loops) {
    if (loop.depth <= limits::kLoopDepth) continue;
    std::map<BlockId, SourceRange> ranges;
    find_loop_ranges(run, ranges);
    throw Error(Failure::kLimit, "too-deep",
                "Loops nest more than " + std::to_string(limits::kLoopDepth) + " deep here.",
                ranges[loop.source_header], {kMarkAPart});
  }
}

bool leads_back(const Scope& scope) {
  std::set<BlockId> seen;
  for (std::vector<BlockId> stack{scope.exit}; !stack.empty();) {
    const BlockId block = stack.back();
    stack.pop_back();
    if (!seen.insert(block).second) continue;
    const std::vector<BlockId>& targets = scope.function.blocks[block].terminator.targets;
    stack.insert(stack.end(), targets.begin(), targets.end());
  }
  return seen.contains(scope.entry);
}

bool has_loop(const Node& root) {
  return std::ranges::any_of(root.children, [](const Node& child) { return child.loop.has_value(); });
}

/// Throws unless some loop is left, or for a marked region without loops, some statement.
void check_boxes(const Region& region) {
  const Flow& flow = region.flow;
  const auto is_modelled = [&](const FlowLoop& loop) { return region.is_modelled(loop.header); };
  if (std::ranges::any_of(flow.loops, is_modelled)) return;
  for (const FlowLoop& loop : flow.loops) {
    if (region.box_of[loop.header] == kNone) continue;
    const Diagnostic& why = region.boxes[region.box_of[loop.header]].why;
    throw Error(Failure::kInput, why.code, why.message, why.range,
                {"A loop can be transformed only if its bounds, and the conditions around it, are affine."});
  }
}

/// Whether the attempt has something to transform. If not, tries again with every assignment kept.
bool check_statements(Region& region) {
  const bool needs_loop = !region.flow.loops.empty() || !region.scope.is_marked;
  if (needs_loop ? has_loop(region.scop.original.root) : !region.scop.statements.empty()) return true;
  if (std::exchange(region.attempts.keep_assignments, true)) {
    throw Error(Failure::kInput, "no-loop",
                needs_loop ? "No statement runs in a loop here." : "No statement runs here.",
                region.scope.range);
  }
  return false;
}

void check_valid(const Region& region) {
  const Scop& scop = region.scop;
  if (scop.assumptions.empty()) return;
  const auto runs = [&](const Statement& statement) {
    const isl::set values = statement.domain.params().intersect(scop.context).intersect(scop.assumed);
    return !values.is_subset(scop.invalid);
  };
  if (std::ranges::any_of(scop.statements, runs)) return;
  const Assumption& last = scop.assumptions.back();
  throw Error(Failure::kInput, "never-valid",
              "No statement runs with the parameter values for which the model holds.",
              last.range.known() ? last.range : region.scope.range, {last.reason});
}

void fill_addresses(Region& region) {
  Scop& scop = region.scop;
  const auto text = [&](AtomId base) {
    return base == kNone ? std::string() : region.parameters.base_text(base);
  };
  for (const auto& [statement, binding, base] : region.binding_bases)
    scop.statements[statement].body.bindings[binding].base = text(base);
  for (size_t k = 0; k < region.final_bases.size(); ++k)
    scop.placement.final_values[k].base = text(region.final_bases[k]);
  for (size_t k = 0; k < region.array_bases.size(); ++k) scop.arrays[k].address = text(region.array_bases[k]);
}

/// False if it has to start again.
bool attempt(Region& region) {
  check_loads(region);
  if (!region.retry) find_boxes(region);
  if (region.retry) return false;
  check_boxes(region);
  region.domains.build();
  if (region.retry) return false;
  choose_statements(region);
  build_statements(region);
  if (!check_statements(region)) return false;
  build_accesses(region);
  if (region.retry) return false;
  find_author_loops(region);
  build_bodies(region);
  place_declarations(region);
  if (region.retry) return false;
  build_placement(region);
  list_trusted_calls(region);
  region.parameters.guard_evaluations();
  region.domains.settle_wraps();
  if (region.retry) return false;
  fill_addresses(region);
  region.parameters.finish();
  check_valid(region);
  if (region.options.record_construction) record_construction(region);
  return true;
}

}  // namespace

Region::Region(const Scope& where, Run statements, const Flow& graph, const ModelOptions& settings,
               Attempts& earlier)
    : scope(where),
      run(statements),
      flow(graph),
      options(settings),
      attempts(earlier),
      terms(earlier.terms),
      trace(trace_region(where, graph, earlier.terms, earlier.lessons)),
      resolver(terms, trace),
      box_of(graph.nodes.size(), kNone),
      affinity(*this),
      parameters(*this),
      translator(*this),
      domains(*this),
      is_repeated(leads_back(where)) {
  find_loop_ranges(run, loop_ranges_);
  if (scope.function.name != nullptr) scop.function = scope.function.name->name;
}

bool Region::is_live_after(const Variable* variable) const {
  if (variable->storage == Variable::kFree && scope.function.name == nullptr &&
      !scope.facts.is_mentioned_after(variable, scope.range.end)) {
    // Nothing follows a bare nest, and its iterators are not among its results.
    if (!is_repeated && std::ranges::count(trace.inductions, variable, &Induction::variable) > 0)
      return false;
    if (!is_repeated && is_declared_private(run, variable)) return false;
  }
  if (trace.declared.contains(variable) && !scope.facts.is_mentioned_after(variable, scope.range.end) &&
      variable->scope.end <= scope.range.end)
    return false;
  return !trace.tracks(variable) || scope.facts.is_live(variable, scope.exit);
}

std::string Region::quote(const Expr& expr) const {
  constexpr size_t kLongest = 60;
  std::string text = to_c(expr);
  if (text.size() > kLongest) {
    size_t cut = kLongest;
    while ((text[cut] & 0xC0) == 0x80) --cut;
    text = text.substr(0, cut) + "…";
  }
  return "`" + text + "`";
}

SourceRange Region::loop_range(LoopId loop) const {
  const FlowLoop& nodes = flow.loops[loop];
  if (const auto written = loop_ranges_.find(nodes.source_header); written != loop_ranges_.end())
    return written->second;
  SourceRange range;
  for (NodeId node = nodes.header; node <= nodes.last; ++node) {
    for (const int item : trace.items_of[node]) range = join(range, trace.items[item].range());
  }
  return range;
}

std::string Region::loop_phrase(LoopId loop) const {
  const Variable* iterator = trace.inductions[loop].variable;
  return iterator != nullptr ? "loop over `" + iterator->name + "`" : "loop";
}

std::string Region::fresh_name(const std::string& wanted) {
  std::string name = scope.program.safe_spelling(wanted);
  for (int suffix = 0; scope.program.names.contains(name) || !names_.insert(name).second; ++suffix) {
    name = scope.program.safe_spelling(wanted + "_" + std::to_string(suffix));
  }
  return name;
}

Error too_many_statements(SourceRange range) {
  return {Failure::kLimit,
          "too-many-statements",
          "This region has more than " + std::to_string(limits::kStatements) + " statements.",
          range,
          {kMarkAPart}};
}

std::string isl_name(const std::string& name) {
  constexpr std::array<std::string_view, 18> kReserved{
      "and",   "ceil", "ceild", "exists", "false", "floor", "floord", "implies", "infinity",
      "infty", "max",  "min",   "mod",    "nan",   "not",   "or",     "rat",     "true"};
  std::string lower = name;
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return std::ranges::count(kReserved, lower) > 0 ? name + "_" : name;
}

Scop model_region(const Scope& scope, Run run, const ModelOptions& options,
                  std::vector<Diagnostic>& warnings) {
  const Flow flow(scope.function, scope.entry, scope.exit);
  if (flow.nodes[0].error) {
    const auto stops = std::ranges::find_if(run, [&](const Construct& construct) {
      return flow.node_of(construct.exit) == kNone || construct.exit == scope.exit;
    });
    throw Error(Failure::kInput, "endless-loop", "Control never gets past this statement.", stops->range);
  }
  check_size(scope, run, flow);
  Attempts attempts;
  for (int count = 0; count < kMostAttempts; ++count) {
    Region region(scope, run, flow, options, attempts);
    if (!attempt(region)) continue;
    for (const Box& box : region.boxes) {
      if (box.members.empty()) continue;
      warnings.push_back(box.why);
      const auto unit = std::ranges::find(region.units, &box, &Unit::box);
      if (unit->statement == kNone) continue;
      warnings.back().notes.push_back("So all that it controls is one statement, " +
                                      region.scop.statements[unit->statement].name + ".");
    }
    warnings.insert(warnings.end(), region.warnings.begin(), region.warnings.end());
    return std::move(region.scop);
  }
  throw Error(Failure::kLimit, "too-many-attempts", "The model of this region does not settle.", scope.range);
}

}  // namespace polyplay::model
