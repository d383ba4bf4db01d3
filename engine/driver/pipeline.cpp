#include "driver/pipeline.h"

#include <algorithm>

#include "codegen/mlir/mlir_file.h"
#include "dependence/author_threads.h"
#include "driver/forms/input_form.h"
#include "model/given/given.h"
#include "support/deadline.h"

namespace polyplay {
namespace {

// Enough for the widgets of one page, and for undo.
constexpr size_t kKeptPrograms = 6;
constexpr size_t kKeptScripts = 6;

/// Moves the entry that matches to the front, making it if need be, and drops the oldest past `kept`.
template <class Entry, class Matches, class Make>
Entry& most_recent(std::list<Entry>& entries, size_t kept, const Matches& matches, const Make& make) {
  const auto found = std::ranges::find_if(entries, matches);
  if (found == entries.end()) {
    make();
  } else {
    entries.splice(entries.begin(), entries, found);
  }
  if (entries.size() > kept) entries.pop_back();
  return entries.front();
}

}  // namespace

Outcome::Outcome(const Subject& subject, Script script)
    : subject_(subject), script_(std::move(script)), transformed_{subject.scop.original, ""} {
  if (script_.empty()) return;
  transformed_ = within_budget("Applying the steps", [&] { return apply_script(subject_, script_); });
  refusal_ = within_budget("Checking the steps", [&] { return judge(subject_, script_, schedule()); });
  if (!refusal_) within_budget("Checking the steps", [&] { check_directives(); });
}

/// A loop that its author made parallel must stay so. One that was only `simd` may lose that, with a warning.
void Outcome::check_directives() {
  for (const AuthorLoop* author : lost_directives(subject_.scop, subject_.dependences, schedule())) {
    const SourceRange pragma = author->pragma->range;
    if (author->pragma->has_threads()) {
      const int line = position_in(subject_.program->sources.file(pragma.file).text, pragma.begin).line;
      throw Error(
          Failure::kIllegal, "loses-threads",
          "After these steps no loop can be shown to be parallel, so the work under the pragma on line " +
              std::to_string(line) + " would run on one thread.",
          script_.back().range, {"To accept that, remove the pragma."});
    }
    dropped_pragmas_.push_back(
        {Severity::kWarning, "pragma-dropped",
         "The new code leaves this pragma out, since its loop can no longer be shown to run in lanes.",
         pragma});
  }
}

ScheduledRegion Outcome::scheduled(bool keeps_untouched) const {
  ScheduledRegion region{subject_.scop,   subject_.dependences,
                         schedule(),      nullptr,
                         keeps_untouched, to_text(parse_script(transformed_.explicit_script))};
  if (!refusal_) return region;
  for (const Violation& violation : refusal_->violations) region.refused_loops.insert(violation.loop);
  return region;
}

const std::map<int, LoopFacts>& Outcome::facts() {
  if (!facts_) {
    facts_ = within_budget("Finding the parallel loops",
                           [&] { return loop_facts(subject_.scop, subject_.dependences, schedule()); });
    for_each_node(schedule().root, [&](const Node& node, const std::vector<const Loop*>&) {
      if (node.loop && holds_unchecked(subject_.scop, node)) (*facts_)[node.loop->id] = {.permutable = 1};
    });
  }
  return *facts_;
}

const Outcome::Listing& Outcome::nest(const CodeOptions& options) {
  if (!nests_.contains(options.openmp)) {
    Listing listing;
    ScheduledRegion region = scheduled();
    region.pragma_warnings = &listing.warnings;
    listing.lines = within_budget("Generating code", [&] {
      return subject_.program->mlir ? generate_mlir_nest(*subject_.program, region)
                                    : generate_nest(*subject_.program, region, options);
    });
    nests_.emplace(options.openmp, std::move(listing));
  }
  return nests_.at(options.openmp);
}

const Dependences& RegionStages::dependences() {
  if (!dependences_)
    dependences_ = within_budget("Finding the dependences", [&] { return find_dependences(scop_); });
  return *dependences_;
}

Subject RegionStages::subject() {
  return {scop_, dependences(), program_.names, &program_, &memory_, &target_};
}

Outcome& RegionStages::original() {
  if (!original_) original_.emplace(subject(), Script());
  return *original_;
}

Outcome& RegionStages::after(const Script& script, const ScriptText& text) {
  if (script.empty()) return original();
  const auto matches = [&](const auto& entry) {
    return entry.first == text && entry.second.script().size() == script.size();
  };
  const auto make = [&] {
    recent_.emplace_front(std::piecewise_construct, std::forward_as_tuple(text),
                          std::forward_as_tuple(subject(), script));
  };
  return most_recent(recent_, kKeptScripts, matches, make).second;
}

ProgramStages& ProgramStages::of(ProgramInput input) {
  static auto* const recent = new std::list<ProgramStages>();
  return most_recent(
      *recent, kKeptPrograms,
      [&](const ProgramStages& stages) { return !stages.ran_out_of_time_ && stages.input_ == input; },
      [&] { recent->emplace_front(std::move(input)); });
}

ProgramStages::ProgramStages(ProgramInput input) : input_(std::move(input)) {
  program_.form = input_.form;
  program_.sources.add({input_.name, input_.source, {}});
}

void ProgramStages::read() {
  if (input_.source.size() > limits::kSourceBytes) {
    throw Error(Failure::kLimit, "size-limit",
                "The input is larger than the limit of " + std::to_string(limits::kSourceBytes) + " bytes.");
  }
  if (input_.form == InputForm::kC || input_.form == InputForm::kCpp)
    refuse_other_languages(input_.name, input_.source);
  switch (input_.form) {
    case InputForm::kC:
    case InputForm::kCpp:
      read_c(program_, input_.read, wanted_files_);
      break;
    case InputForm::kJson:
      if (is_json_scop(input_.source)) {
        model_ = read_json_scop(program_, input_.read, input_.model);
      } else {
        read_json(program_, 0, input_.read);
      }
      break;
    case InputForm::kIsl:
      model_ = read_isl_notation(program_, input_.model);
      break;
    case InputForm::kMlir:
      read_mlir(program_, input_.read);
      break;
    case InputForm::kJscop:
      model_ = read_jscop(program_, input_.model);
      break;
    case InputForm::kLlvm:
      if (input_.lowered.empty()) {
        throw Error(Failure::kInput, "needs-llvm", "LLVM IR has to go through the LLVM module first.");
      }
      read_json(program_, program_.sources.add({input_.name + ".json", input_.lowered, {}}), input_.read);
      break;
  }
  program_.form = input_.form;
}

const Program& ProgramStages::program() {
  if (!is_read_) {
    is_read_ = true;
    try {
      within_budget("Reading the input", [&] { read(); });
    } catch (...) {
      read_failure_ = std::current_exception();
      ran_out_of_time_ = deadline::has_passed();
    }
  }
  if (read_failure_) std::rethrow_exception(read_failure_);
  return program_;
}

const Model& ProgramStages::model(const SearchScope& scope) {
  program();
  if (scope.first_function != scope_.first_function || scope.last_function != scope_.last_function) {
    regions_.clear();
    traced_.reset();
    model_.reset();
  }
  if (!model_) {
    scope_ = scope;
    model_ = within_budget("Building the model", [&] { return find_regions(program_, input_.model, scope); });
  }
  if (model_->limit && !scope.passes_over_limits) throw Error(*model_->limit);
  if (regions_.empty()) {
    for (const Scop& scop : model_->regions) regions_.emplace_back(program_, scop, *input_.target);
  }
  return *model_;
}

const Model& ProgramStages::traced_model() {
  if (program().functions.empty()) return model();
  ModelOptions options = input_.model;
  options.record_construction = true;
  if (!traced_)
    traced_ = within_budget("Building the model", [&] { return find_regions(program_, options, scope_); });
  return *traced_;
}

}  // namespace polyplay
