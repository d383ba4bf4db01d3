#include "driver/nests_json.h"

#include <algorithm>

#include "driver/serial_loops.h"
#include "model/untouched.h"
#include "support/sorting.h"
#include "transform/names.h"
#include "transform/words.h"

namespace polyplay {
namespace {

struct NestEntry {
  SourceRange range;
  std::string function;
  size_t region = 0;  ///< From 1; 0 for none.
  const char* outcome = "unchanged";
  std::string summary;
  std::optional<Diagnostic> reason;
  std::vector<std::string> statements;
};

Json reason_json(const Diagnostic& reason, const Locator& locator) {
  Json json;
  json["code"] = reason.code;
  json["message"] = reason.message;
  if (!reason.notes.empty()) json["advice"] = reason.notes[0];
  locator.locate(json, reason.range);
  return json;
}

std::set<int> statements_in(const Node& node) {
  std::set<int> statements;
  for_each_node(node, [&](const Node& inner, const std::vector<const Loop*>&) {
    if (inner.leaf) statements.insert(inner.leaf->statement);
  });
  return statements;
}

/// The loops round the deepest of the statements, as in "ti (parallel), tj, i, j (vector)", and any other
/// parallel loops that hold some of the statements.
std::string loops_round(const Node& root, const std::set<int>& statements) {
  std::vector<const Loop*> deepest;
  for (const PlacedLeaf& placed : leaves_of(root)) {
    if (statements.contains(placed.leaf->statement) && placed.loops.size() > deepest.size())
      deepest = placed.loops;
  }
  std::vector<std::string> words;
  for (size_t k = 0; k < deepest.size(); k += 1 + deepest[k]->coalesced) {
    const Loop& loop = *deepest[k];
    words.push_back(transform::name_of(loop) + (loop.parallel && loop.vectorize ? " (parallel, vector)"
                                                : loop.parallel                 ? " (parallel)"
                                                : loop.vectorize                ? " (vector)"
                                                                                : ""));
  }
  std::set<std::string> others;
  for (const PlacedLeaf& placed : leaves_of(root)) {
    for (const Loop* loop : placed.loops) {
      if (statements.contains(placed.leaf->statement) && loop->parallel &&
          std::ranges::count(deepest, loop) == 0)
        others.insert(transform::name_of(*loop));
    }
  }
  return transform::joined(words, ", ") +
         (others.empty()
              ? ""
              : "; parallel beside them: " + transform::joined({others.begin(), others.end()}, ", "));
}

/// The entries of the outermost loops of one region.
class RegionReporter {
 public:
  RegionReporter(Job& job, Job::Region& region) : job_(job), region_(region), scop_(region.stages.scop()) {}

  void add_to(std::vector<NestEntry>& entries) {
    for (const Node& nest : scop_.original.root.children) {
      if (!nest.loop) continue;
      NestEntry& entry =
          entries.emplace_back(NestEntry{nest.loop->range, scop_.function, job_.number_of(region_)});
      if (!entry.range.known()) entry.range = scop_.statements[*statements_in(nest).begin()].range;
      for (const int statement : statements_in(nest))
        entry.statements.push_back(scop_.statements[statement].name);
      describe(nest, entry);
    }
  }

 private:
  void describe(const Node& nest, NestEntry& entry) {
    Outcome* outcome = region_.outcome;
    if (region_.limit) {
      entry.reason = region_.limit;
    } else if (region_.script.steps.empty() && !region_.script.error) {
      entry.summary = "It has no steps.";
    } else if (!outcome || outcome->refusal()) {
      entry.outcome = "refused";
      entry.summary =
          outcome ? "Its region's steps would change the result." : "Its region's steps have an error.";
    } else if (is_changed(nest)) {
      entry.outcome = "transformed";
      entry.summary = transform::joined(verbs_for(entry.range), ", ") + "; now " +
                      loops_round(outcome->schedule().root, statements_in(nest));
    } else if (std::ranges::none_of(region_.script.steps, chooses_steps)) {
      entry.summary = "No step changes it.";
    } else {
      explain_auto(nest, entry);
    }
  }

  /// The outermost nodes after the steps that hold a statement of the nest.
  Schedule remains_of(const Node& nest) const {
    const std::set<int> own = statements_in(nest);
    Schedule remains;
    for (const Node& node : region_.outcome->schedule().root.children) {
      if (std::ranges::any_of(statements_in(node), [&](int statement) { return own.contains(statement); }))
        remains.root.children.push_back(node);
    }
    return remains;
  }

  bool has_new_loops(const Node& nest) const {
    Scop alone;
    alone.original.root.children = {nest};
    return !is_untouched(alone, remains_of(nest));
  }

  bool is_changed(const Node& nest) {
    // Steps that change only the storage, or the order of whole nests, count for them all.
    if (!changes_all_) {
      changes_all_ = !is_untouched(scop_, region_.outcome->schedule()) &&
                     std::ranges::none_of(scop_.original.root.children,
                                          [&](const Node& node) { return node.loop && has_new_loops(node); });
    }
    return *changes_all_ || has_new_loops(nest);
  }

  /// For `auto`, its rules that applied to this nest.
  std::vector<std::string> verbs_for(SourceRange nest) const {
    std::vector<std::string> verbs;
    const auto add = [&](const std::string& verb) {
      if (std::ranges::count(verbs, verb) == 0) verbs.push_back(verb);
    };
    for (const Step& step : region_.script.steps) {
      if (!chooses_steps(step)) {
        add(step.verb);
        continue;
      }
      for (const Remark& remark : region_.outcome->transformed().remarks) {
        if (remark.outcome == Remark::kApplied && nest.contains(remark.range)) add(remark.rule);
      }
    }
    if (verbs.empty()) add(region_.script.steps[0].verb);
    return verbs;
  }

  /// If the outermost loop is serial, that is what blocks `auto`. Otherwise its own remarks say why it
  /// declined.
  void explain_auto(const Node& nest, NestEntry& entry) {
    Outcome& outcome = *region_.outcome;
    const int top = nest.loop.value().id;
    if (std::ranges::any_of(scop_.author_loops,
                            [&](const AuthorLoop& author) { return author.loop == top; })) {
      entry.summary = "It keeps its author's directive.";
      return;
    }
    if (!serial_)
      job_.unless_too_costly(region_, [&] { serial_ = why_serial(outcome, job_.stages().model()); });
    if (serial_ && serial_->contains(top)) {
      entry.summary = "Loop " + transform::backticked(nest.loop.value().name) + " is serial.";
      entry.reason = serial_->at(top);
      return;
    }
    entry.summary = "`auto` finds nothing to gain.";
    for (const Remark& remark : outcome.transformed().remarks) {
      if (remark.outcome == Remark::kApplied || !entry.range.contains(remark.range)) continue;
      if (!entry.reason || entry.reason->code != "parallel")
        entry.reason = {Severity::kNote, remark.rule, remark.message, remark.range};
    }
  }

  Job& job_;
  Job::Region& region_;
  const Scop& scop_;
  std::optional<bool> changes_all_;
  std::optional<std::map<int, Diagnostic>> serial_;
};

/// The entries of the loops that are no loops of a model.
class LeftoverReporter {
 public:
  LeftoverReporter(Job& job, std::vector<NestEntry>& entries)
      : job_(job), program_(job.program()), model_(job.stages().model()), entries_(entries) {
    for (const NestEntry& entry : entries) modelled_.push_back(entry.range);
  }

  void run() {
    const SourceRange stretch = job_.stretch();
    const auto starts_here = [&](SourceRange range) {
      return range.file == stretch.file && stretch.begin <= range.begin && range.begin < stretch.end;
    };
    for (const Function& function : program_.functions) {
      function_ = function.name ? function.name->name : "";
      if (starts_here(function.body.range)) visit(function.body, nullptr);
    }
    for (const auto& [range, why] : program_.obstacles) {
      // The loops of an MLIR operation that is kept are no statements of its function.
      const Function* function = function_at(range);
      if (starts_here(range) && (!function || program_.mlir))
        entries_.push_back({range, function ? function->name->name : "", 0, "unmodelled", "", why});
    }
    for (const SourceRange code : program_.generated) {
      const Function* function = function_at(code);
      if (!starts_here(code)) continue;
      entries_.push_back({code, function && function->name ? function->name->name : "", 0, "generated",
                          "polyplay wrote it, and leaves it alone."});
    }
  }

 private:
  const Function* function_at(SourceRange range) const {
    const auto found = std::ranges::find_if(
        program_.functions, [&](const Function& function) { return function.body.range.overlaps(range); });
    return found == program_.functions.end() ? nullptr : &*found;
  }

  /// `told` is the reason of the loop round it, which is not repeated.
  void visit(const Construct& statement, const Diagnostic* told) {
    const SourceRange range = statement.range;
    if (statement.header >= 0) {
      const auto holds_it = [&](SourceRange nest) { return nest.contains(range); };
      if (std::ranges::any_of(modelled_, holds_it) || program_.is_generated(range)) return;
      for (const Job::Region& region : job_.regions()) {
        if (holds_it(region.stages.scop().placement.range)) return add_boxed(region, range);
      }
      const Diagnostic* reason = obstacle_to(range);
      if (reason && (!told || reason->range != told->range)) {
        entries_.push_back({range, function_, 0, "unmodelled", "", *reason});
        told = reason;
      }
    }
    for (const Construct& child : statement.children) visit(child, told);
  }

  /// That of the last and so the smallest attempt that held the loop.
  const Diagnostic* obstacle_to(SourceRange loop) const {
    const Diagnostic* found = nullptr;
    for (const auto& [range, why] : program_.obstacles) {
      if (range.contains(loop) && (!found || why.range.begin <= loop.end)) found = &why;
    }
    for (const Model::Stop& stop : model_.stops) {
      if (stop.range.contains(loop)) found = &stop.why.diagnostic;
    }
    return found;
  }

  /// A loop in a region is one boxed statement if it is not affine, and has no statement if it has no effect.
  void add_boxed(const Job::Region& region, SourceRange loop) {
    for (const Statement& statement : region.stages.scop().statements) {
      if (!statement.boxed || !statement.range.overlaps(loop)) continue;
      NestEntry entry{loop, function_, job_.number_of(region), "unmodelled", "It is one boxed statement."};
      const auto reason = std::ranges::find_if(model_.warnings, [&](const Diagnostic& warning) {
        return join(statement.range, loop).contains(warning.range);
      });
      if (reason != model_.warnings.end()) entry.reason = *reason;
      return entries_.push_back(std::move(entry));
    }
  }

  Job& job_;
  const Program& program_;
  const Model& model_;
  std::vector<NestEntry>& entries_;
  std::vector<SourceRange> modelled_;
  std::string function_;
};

}  // namespace

Json nests_json(Job& job, const Locator& locator) {
  std::vector<NestEntry> entries;
  for (Job::Region& region : job.regions())
    within_budget("Describing the nests", [&] { RegionReporter(job, region).add_to(entries); });
  LeftoverReporter(job, entries).run();
  sort_by(entries, [](const NestEntry& entry) { return entry.range.begin; });
  Json list = Json::array();
  for (const NestEntry& entry : entries) {
    Json& json = list.emplace_back();
    json["function"] = entry.function;
    locator.locate(json, entry.range);
    if (entry.region > 0) json["region"] = entry.region;
    if (!entry.statements.empty()) json["statements"] = entry.statements;
    json["outcome"] = entry.outcome;
    if (!entry.summary.empty()) json["summary"] = entry.summary;
    if (entry.reason) json["reason"] = reason_json(*entry.reason, locator);
  }
  return list;
}

void add_reasons(Json& region, Outcome& outcome, const Model& model, const Locator& locator) {
  const std::map<int, Diagnostic> reasons = why_serial(outcome, model);
  for (Json& loop : region["loops"]) {
    const auto reason = reasons.find(loop["id"]);
    if (reason != reasons.end()) loop["reason"] = reason_json(reason->second, locator);
  }
}

}  // namespace polyplay
