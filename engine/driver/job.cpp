#include "driver/job.h"

#include <algorithm>

#include "driver/region_json.h"

namespace polyplay {
namespace {

/// The functions with sites at which a part of the file can start. With `__LINE__`, new code needs `#line`
/// directives up to the end of the conditionals around it, so none starts inside one.
std::vector<size_t> first_functions_of_parts(const Program& program) {
  std::vector<size_t> indices;
  for (size_t k = 0; k < program.functions.size(); ++k) {
    const Function& function = program.functions[k];
    if (function.sites.empty()) continue;
    if (indices.empty() || program.line_numbers.empty() ||
        !program.parts_a_tie({program.c_file, 0, function.body.range.begin}))
      indices.push_back(k);
  }
  return indices;
}

size_t count_sites(const Program& program) {
  size_t count = 0;
  for (const Function& function : program.functions) count += function.sites.size();
  return count;
}

}  // namespace

Job::Job(const JsonRequest& request, Reply& reply)
    : request_(request), reply_(reply), stages_(ProgramStages::of(request.program())), scripts_(request) {
  reply_.locator = Locator(&stages_.sources(), scripts_.texts());
  reply_.result["form"] = name_of(stages_.input().form);
}

const Program& Job::program() {
  const Program& program = stages_.program();
  if (!std::exchange(is_read_, true) && count_sites(program) > 1) deadline::allow_for_file();
  return program;
}

size_t Job::most_parts() {
  if (program().form != InputForm::kC || request_.flag("asFunction") ||
      !scripts_.treat_functions_apart(program()))
    return 1;
  return std::max<size_t>(first_functions_of_parts(program()).size(), 1);
}

SearchScope Job::scope() {
  SearchScope scope{.passes_over_limits = scripts_.spare_nests_of(program())};
  const std::optional<Part> part = request_.part();
  if (!part) return scope;
  if (part->count > most_parts())
    throw Error(Failure::kUsage, "bad-request",
                "`part.count` must be at most the `parts` that `read` gives.");
  const std::vector<size_t> functions = first_functions_of_parts(program());
  const auto start_of = [&](size_t index) {
    return functions[static_cast<unsigned long long>(index) * functions.size() / part->count];
  };
  if (part->index > 0) scope.first_function = start_of(part->index);
  if (part->index + 1 < part->count) scope.last_function = start_of(part->index + 1);
  return scope;
}

SourceRange Job::stretch() {
  const SearchScope functions = scope();
  const Program& whole = program();
  const auto start_of = [&](size_t function) { return whole.functions[function].body.range.begin; };
  const int size = static_cast<int>(whole.sources.file(whole.c_file).text.size());
  return {whole.c_file, functions.first_function == 0 ? 0 : start_of(functions.first_function),
          functions.last_function == SIZE_MAX ? size : start_of(functions.last_function)};
}

std::vector<Job::Region>& Job::regions(bool may_be_none) {
  if (is_modelled_) return regions_;
  const Model& model = stages_.model(scope());
  if (model.regions.empty() && !may_be_none) throw why_no_region(program(), model);
  if (model.regions.size() > 1) deadline::allow_for_file();
  is_modelled_ = true;
  scripts_.assign(stages_, stretch());
  for (RegionStages& region : stages_.regions()) regions_.push_back({region, scripts_.of(regions_.size())});
  return regions_;
}

Job::Region& Job::chosen() {
  std::vector<Region>& all = regions();
  return all.at(scripts_.chosen());
}

Job::Region& Job::chosen_to_run() {
  if (request_.count("region") || !scripts_.given().steps.empty()) return chosen();
  const auto scripted =
      std::ranges::find_if(regions(), [](const Region& region) { return !region.script.steps.empty(); });
  return scripted == regions_.end() ? chosen() : *scripted;
}

Outcome& Job::apply(Region& region) {
  if (scripts_.given().error && region.script.origin == RegionScript::kNone)
    throw Error(*scripts_.given().error);
  if (region.script.error) throw Error(*region.script.error);
  Outcome& outcome = region.stages.after(region.script.steps, region.script.text);
  reply_.warn(outcome.transformed().warnings);
  reply_.warn(outcome.dropped_pragmas());
  for (const Remark& remark : outcome.transformed().remarks) {
    if (remark.outcome == Remark::kFailed)
      reply_.warn({{Severity::kWarning, "rule-failed", remark.message, remark.range}});
  }
  if (const std::optional<Refusal>& refusal = outcome.refusal()) {
    if (!outcome.refusal_report) {
      outcome.refusal_report = within_budget("Describing the violations", [&] {
        return refusal_json(outcome.subject(), *refusal, static_cast<int>(number_of(region)), reply_.locator);
      });
    }
    reply_.fail(Failure::kIllegal, *outcome.refusal_report);
  }
  if (const std::optional<Diagnostic> caveat = outcome.verdict().caveat(outcome.script()))
    reply_.warn({*caveat});
  region.outcome = &outcome;
  return outcome;
}

void Job::apply_all(bool even_unscripted) {
  for (const Error& error : scripts_.errors()) reply_.fail(error);
  reply_.warn(scripts_.warnings());
  const bool keeps_text = (program().has_authors_text() || program().mlir) && scripts_.exist_for(program());
  for (Region& region : regions_) {
    if (!even_unscripted && keeps_text && region.script.steps.empty() && !region.script.error) continue;
    try {
      unless_too_costly(region, [&] { apply(region); });
    } catch (const Error& error) {
      const int file = error.diagnostic.range.file;
      const bool is_in_script = file == region.script.text.file || file == SourceRange::kSteps;
      if (error.failure != Failure::kUsage && !is_in_script) throw;
      reply_.fail(error);
    }
  }
}

bool Job::unless_too_costly(Region& region, const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    // A model that is given directly has no text that could stay.
    const bool may_stay = scripts_.exist_for(program()) && !region.stages.scop().given &&
                          !region.script.error &&
                          (region.script.steps.empty() || region.script.is_automatic());
    if (!may_stay || error.failure != Failure::kLimit || deadline::has_passed()) throw;
    region.outcome = nullptr;
    region.limit = {Severity::kWarning, error.diagnostic.code, error.diagnostic.message,
                    region.stages.scop().placement.range, error.diagnostic.notes};
    Diagnostic warning = *region.limit;
    warning.notes.insert(warning.notes.begin(), "So these loops stay as they are.");
    reply_.warn({warning}, true);
    return false;
  }
}

ScheduledRegion Job::scheduled(const Region& region) {
  return region.outcome->scheduled(scripts_.exist_for(program()));
}

void Job::finish() {
  const Program& read = stages_.program_so_far();
  // Each part of a file reads all of it.
  const std::optional<Part> part = is_read_ ? request_.part() : std::nullopt;
  if (!part || part->index == 0) {
    for (const Diagnostic& warning : read.warnings)
      reply_.warn({warning}, warning.severity == Severity::kNote);
    // Without a region to show, one of these is the error.
    if (is_modelled_ || !reply_.has_failed()) {
      for (const Obstacle& obstacle : read.obstacles) reply_.warn({obstacle.why}, true);
    }
  }
  if (is_modelled_) reply_.warn(stages_.model().warnings, !read.functions.empty());
  const std::set<std::string>& wanted = stages_.wanted_files();
  if (!wanted.empty()) reply_.result["wantedFiles"] = std::vector<std::string>(wanted.begin(), wanted.end());
}

}  // namespace polyplay
