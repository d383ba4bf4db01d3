// The search for regions. A site is tried whole. Where that fails, it is split around the statement at
// fault, and that statement is searched in turn, so that what is left are the largest runs that work.
#include "model/model.h"

#include <algorithm>

#include "model/assume.h"
#include "model/region.h"
#include "model/regions/author_pragmas.h"
#include "model/regions/runs.h"
#include "model/regions/set_up.h"
#include "model/symbolic/summaries.h"
#include "support/sorting.h"
#include "support/stage.h"

namespace polyplay {
namespace model {
namespace {

class Search {
 public:
  Search(const Program& program, const Function& function, const ModelOptions& options, Model& model,
         bool passes_over_limits)
      : program_(program),
        function_(function),
        options_(options),
        facts_(function),
        jump_sources_(find_jump_sources(function)),
        model_(model),
        passes_over_limits_(passes_over_limits) {}

  void search(const Site& site) {
    const Construct* parent = &function_.body;
    for (const int child : site.path) parent = &parent->children[child];
    const Siblings siblings(program_, function_, jump_sources_, *parent);
    const size_t first = site.first;
    const size_t last = site.last;
    is_marked_ = site.marked;
    search(*parent, siblings, first, last, site.marked && !siblings.has_loop(first, last));
  }

 private:
  /// Parts [first, last) at each nest that has a script of its own, and at each statement round such a nest.
  void search(const Construct& parent, const Siblings& siblings, size_t first, size_t last,
              bool needs_no_loop = false) {
    for (size_t child = first; child < last; ++child) {
      const SourceRange text = parent.children[child].range;
      const auto script = std::ranges::find_if(
          program_.scripts, [&](const SourceScript& one) { return text.contains(one.scope); });
      if (script == program_.scripts.end()) continue;
      search_runs(parent, siblings, first, child, false);
      if (script->scope == text) {
        search_runs(parent, siblings, child, child + 1, false);
      } else {
        descend(parent.children[child]);
      }
      first = child + 1;
    }
    search_runs(parent, siblings, first, last, needs_no_loop);
  }

  /// Cuts [first, last) into closed runs, and tries each longest sequence of those.
  void search_runs(const Construct& parent, const Siblings& siblings, size_t first, size_t last,
                   bool needs_no_loop) {
    while (last > first && is_epilogue(parent.children[last - 1])) --last;
    while (first < last && siblings.is_inert(first)) ++first;
    std::vector<size_t> cuts{first};
    while (cuts.back() < last) {
      const size_t start = cuts.back();
      std::optional<Diagnostic> why;
      if (const size_t end = siblings.closed_end(start, last, why)) {
        cuts.push_back(end);
        continue;
      }
      const bool matters = needs_no_loop || siblings.has_loop(first, last);
      if (why && matters && !siblings.is_inert(start))
        note(parent, siblings, start, start + 1,
             {Failure::kInput, why->code, why->message, why->range, why->notes});
      try_runs(parent, siblings, cuts, needs_no_loop);
      descend(parent.children[start]);
      cuts = {start + 1};
    }
    try_runs(parent, siblings, cuts, needs_no_loop);
  }

  /// Whether the statement returns, ends the program or frees memory. A region does better to end before it.
  bool is_epilogue(const Construct& construct) const {
    if (construct.kind != Construct::kExpression) return construct.kind == Construct::kReturn;
    const Block& block = function_.blocks[construct.entry];
    const auto frees = [&](const Instruction& one) {
      return one.effect && one.effect->kind == Expr::kCall && facts_of_call(program_, *one.effect).frees;
    };
    return block.terminator.kind == Terminator::kUnreachable ||
           std::ranges::any_of(block.instructions, frees);
  }

  void note(const Construct& parent, const Siblings& siblings, size_t first, size_t last, const Error& why) {
    model_.stops.push_back({join(parent.children[first].range, parent.children[last - 1].range), why,
                            siblings.has_loop(first, last)});
  }

  /// The parts of such a nest would each be nearly as large or as costly.
  static bool is_too_much(const Error& error) {
    const std::string& code = error.diagnostic.code;
    return code == "too-deep" || code == "too-many-statements" || code == "work-limit";
  }

  /// A closed run may be entered at its start, but a region only at the start of its first run. Returns
  /// whether another has a way in, and then tries the parts between such places.
  bool split_at_ways_in(const Construct& parent, const Siblings& siblings, std::span<const size_t> cuts,
                        bool needs_no_loop) {
    size_t start = 0;
    for (size_t k = 1; k + 1 < cuts.size(); ++k) {
      const std::optional<Diagnostic> why = siblings.way_in(cuts[k], cuts[start], cuts.back());
      if (!why) continue;
      note(parent, siblings, cuts[k], cuts[k] + 1, {Failure::kInput, why->code, why->message, why->range});
      try_runs(parent, siblings, cuts.subspan(start, k - start + 1), needs_no_loop);
      start = k;
    }
    if (start > 0) try_runs(parent, siblings, cuts.subspan(start), needs_no_loop);
    return start > 0;
  }

  void try_runs(const Construct& parent, const Siblings& siblings, std::span<const size_t> cuts,
                bool needs_no_loop) {
    while (cuts.size() > 1 && cuts[1] == cuts[0] + 1 && siblings.is_inert(cuts[0])) cuts = cuts.subspan(1);
    if (cuts.size() < 2 || (!needs_no_loop && !siblings.has_loop(cuts.front(), cuts.back()))) return;
    if (split_at_ways_in(parent, siblings, cuts, needs_no_loop)) return;
    const std::optional<Error> failure = try_region(parent, siblings, cuts.front(), cuts.back());
    if (!failure) return;
    if (failure->diagnostic.code != kSetUp) note(parent, siblings, cuts.front(), cuts.back(), *failure);

    if (is_too_much(*failure)) {
      if (!passes_over_limits_) throw Error(*failure);
      if (!model_.limit) model_.limit = failure;
      for (size_t k = 0; cuts.size() > 2 && k + 1 < cuts.size(); ++k)
        try_runs(parent, siblings, cuts.subspan(k, 2), false);
      return;
    }
    if (cuts.size() == 2) {
      descend(parent.children[cuts[0]]);
      // Statements that gotos hold together have no inside to search but what is left without the first.
      if (cuts[0] + 1 < cuts[1] && ++unravelled_ <= kMostUnravelled)
        search(parent, siblings, cuts[0] + 1, cuts[1]);
      return;
    }
    size_t fault = (cuts.size() - 1) / 2;
    bool is_located = false;
    for (size_t k = 0; k + 1 < cuts.size(); ++k) {
      if (!join(parent.children[cuts[k]].range, parent.children[cuts[k + 1] - 1].range)
               .contains(failure->diagnostic.range))
        continue;
      fault = k;
      is_located = true;
    }
    try_runs(parent, siblings, cuts.first(fault + 1), needs_no_loop);
    if (is_located) try_runs(parent, siblings, cuts.subspan(fault, 2), needs_no_loop);
    try_runs(parent, siblings, cuts.subspan(fault + (is_located ? 1 : 0)), needs_no_loop);
  }

  void descend(const Construct& construct) {
    if (construct.children.empty()) return;
    const Siblings siblings(program_, function_, jump_sources_, construct);
    if (construct.kind == Construct::kCompound)
      return search(construct, siblings, 0, construct.children.size());
    for (size_t child = 0; child < construct.children.size(); ++child) {
      if (construct.children[child].kind == Construct::kCompound) {
        descend(construct.children[child]);
      } else {
        search(construct, siblings, child, child + 1);
      }
    }
  }

  std::optional<Error> try_region(const Construct& parent, const Siblings& siblings, size_t first,
                                  size_t last) {
    const Run run = Run(parent.children).subspan(first, last - first);
    try {
      const Scope scope{.program = program_,
                        .function = function_,
                        .facts = facts_,
                        .options = options_,
                        .summaries = summaries_,
                        .run = run,
                        .range = siblings.text_of(first, last),
                        .entry = run.front().entry,
                        .exit = run.back().exit,
                        .is_marked = is_marked_,
                        .pragmas = pragmas_around(function_, run.front())};
      check_private_copies(scope, run);
      model_.regions.push_back(
          within_budget("Modelling these loops", [&] { return model_region(scope, model_.warnings); }));
      model_.regions.back().placement.needs_braces = parent.kind != Construct::kCompound;
      return std::nullopt;
    } catch (Error& error) {
      if (error.failure == Failure::kUsage) throw;
      if (!error.diagnostic.range.known()) error.diagnostic.range = join(run.front().range, run.back().range);
      if (error.diagnostic.code == "time-limit") throw;
      return error;
    }
  }

  static constexpr int kMostUnravelled = 32;

  const Program& program_;
  const Function& function_;
  const ModelOptions& options_;
  const FunctionFacts facts_;
  const JumpSources jump_sources_;
  Summaries summaries_;
  Model& model_;
  const bool passes_over_limits_;
  int unravelled_ = 0;
  bool is_marked_ = false;
};

Error unknown_name(const std::string& condition, const std::string& name) {
  return {Failure::kUsage, "bad-assumption",
          "The assumption `" + condition + "` names `" + name + "`, which the program does not have."};
}

void check_assumptions(const Program& program, const ModelOptions& options) {
  for (const std::string& condition : options.assume) {
    const isl::set facts = parse_assumption(condition);
    if (facts.is_empty())
      throw Error(Failure::kUsage, "bad-assumption", "The assumption `" + condition + "` never holds.");
    for (int k = 0; k < isl_set_dim(facts.get(), isl_dim_param); ++k) {
      const std::string name = isl_set_get_dim_name(facts.get(), isl_dim_param, k);
      if (program.names.contains(name)) continue;
      throw unknown_name(condition, name);
    }
  }
}

}  // namespace
}  // namespace model

Model find_regions(const Program& program, const ModelOptions& options, const SearchScope& scope) {
  model::check_assumptions(program, options);
  Model result;
  for (size_t k = scope.first_function; k < std::min(scope.last_function, program.functions.size()); ++k) {
    const Function& function = program.functions[k];
    if (function.sites.empty()) continue;
    model::Search search(program, function, options, result, scope.passes_over_limits);
    for (const Site& site : function.sites) search.search(site);
  }
  std::set<std::pair<SourceRange, std::string>> told;
  for (const Model::Stop& stop : result.stops) {
    Diagnostic warning = stop.why.diagnostic;
    if (!told.emplace(warning.range, warning.code).second) continue;
    warning.severity = Severity::kWarning;
    if (warning.code != "unsupported") warning.notes.clear();
    warning.notes.emplace(warning.notes.begin(),
                          "So the code around it is modelled in smaller regions, without it.");
    result.warnings.push_back(std::move(warning));
  }
  sort_by(result.warnings, [](const Diagnostic& one) { return std::tie(one.range, one.message, one.notes); });
  const auto is_same = [](const Diagnostic& a, const Diagnostic& b) {
    return a.range == b.range && a.message == b.message;
  };
  result.warnings.erase(std::unique(result.warnings.begin(), result.warnings.end(), is_same),
                        result.warnings.end());
  return result;
}

Error why_no_region(const Program& program, const Model& model, SourceRange text) {
  const auto matters = [&](SourceRange range) { return !text.known() || text.overlaps(range); };
  for (const bool has_loop : {true, false}) {
    for (const Model::Stop& stop : model.stops) {
      if (stop.has_loop == has_loop && matters(stop.range)) return stop.why;
    }
  }
  for (const auto& [range, why] : program.obstacles) {
    if (matters(range)) return {Failure::kInput, why.code, why.message, why.range, why.notes};
  }
  if (const auto code = std::ranges::find_if(program.generated, matters); code != program.generated.end()) {
    return {Failure::kInput,
            "generated",
            "polyplay generated these loops, and leaves them as they are.",
            *code,
            {"Run it on the original file."}};
  }
  return {Failure::kInput, "no-loop", "There is no loop here to transform.",
          text.known() ? text : SourceRange{0, 0, 0}};
}

Model build_model(const Program& program, const ModelOptions& options) {
  Model model = find_regions(program, options, {});
  if (model.regions.empty()) throw why_no_region(program, model);
  return model;
}

}  // namespace polyplay
