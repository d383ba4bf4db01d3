#include "driver/engine.h"

#include <algorithm>
#include <new>

#include "driver/byte_strings.h"
#include "driver/region_json.h"
#include "driver/run_json.h"
#include "driver/step_json.h"
#include "driver/view_json.h"
#include "run/point_misses.h"
#include "support/deadline.h"

namespace polyplay {
namespace {

/// Answers one request. An operation fills in the result, and may throw at any point.
class Exchange {
 public:
  std::string answer(const std::string& text) {
    result_["version"] = 1;
    result_["status"] = 0;
    try {
      dispatch(JsonRequest(text));
    } catch (const Error& error) {
      fail(error);
    } catch (const std::bad_alloc&) {
      fail({Failure::kLimit, "memory-limit",
            "The engine needs more than its limit of " + std::to_string(limits::kMemoryMiB) +
                " MiB of memory."});
    } catch (const std::exception& bug) {
      fail({Failure::kInput,
            "internal-error",
            "polyplay could not handle this input, through a fault of its own.",
            {},
            {bug.what()}});
    }
    if (stages_) {
      warn(stages_->warnings());
      const std::set<std::string>& wanted = stages_->wanted_files();
      if (!wanted.empty()) result_["wantedFiles"] = std::vector<std::string>(wanted.begin(), wanted.end());
    }
    result_["diagnostics"] = std::move(diagnostics_);
    std::string out = result_.dump(-1, ' ', false, Json::error_handler_t::replace);
    if (!plot_.empty()) out.insert(out.size() - 1, ",\"plot\":" + plot_);
    return out;
  }

 private:
  void dispatch(const JsonRequest& request) {
    using Operation = void (Exchange::*)(const JsonRequest&);
    static const std::map<std::string, Operation> operations = {
        {"analyze", &Exchange::analyze},
        {"codegen", &Exchange::codegen},
        {"plot", &Exchange::plot},
        {"offers", &Exchange::offers},
        {"steps", &Exchange::list_steps},
        {"read", &Exchange::read},
        {"program", &Exchange::program},
        {"flowGraph", &Exchange::flow_graph},
        {"describe", &Exchange::describe_objects},
        {"compare", &Exchange::compare_objects},
        {"run", &Exchange::plan_run},
        {"measure", &Exchange::plan_run},
        {"startSimulation", &Exchange::start_cache},
        {"finishSimulation", &Exchange::finish_cache}};
    const auto found = operations.find(request.text("op"));
    if (found == operations.end()) {
      throw Error(Failure::kUsage, "bad-request", "There is no operation `" + request.text("op") + "`.");
    }
    deadline::start(request.count("workSeconds").value_or(deadline::kSeconds));
    (this->*found->second)(request);
  }

  void analyze(const JsonRequest& request) {
    result_["regions"] = Json::array();
    const CodeOptions options = request.code_options();
    load(request);
    std::vector<Outcome*> outcomes;
    try {
      outcomes = apply_steps(request);
    } catch (const Error& error) {
      // The page still has a model to show beside a step that is half typed.
      if (error.failure != Failure::kUsage && error.diagnostic.range.file != SourceRange::kSteps) throw;
      for (RegionStages& region : stages_->regions()) outcomes.push_back(&region.original());
      fail(error);
    }
    result_["steps"] = Json::array();
    result_["parsedSteps"] = words_json(script_, steps_);
    for (const Step& step : script_) {
      Json& entry = result_["steps"].emplace_back();
      entry["step"] = to_json(step);
      locator_.locate(entry, step.range);
    }
    auto next = outcomes.begin();
    for (RegionStages& region : stages_->regions()) {
      Outcome& outcome = **next++;
      result_["regions"].push_back(within_budget("Describing the region", [&] {
        return region_json(region, outcome, locator_, request.flag("memoryBased"));
      }));
      if (!request.flag("code", true) || outcome.refusal()) continue;
      add_code(result_["regions"].back(), region.scop(), outcome.nest(options));
      if (options.openmp) warn(outcome.pragma_warnings());
    }
  }

  void codegen(const JsonRequest& request) {
    const CodeOptions options = request.code_options();
    load(request);
    const auto deliver = [&](const std::string& code) {
      result_["code"] = request.flag("bytes") ? to_byte_string(code) : code;
    };
    if (leaves_all_as_it_is(request)) return deliver(stages_->input().source);
    std::vector<ScheduledRegion> regions;
    for (const Outcome* outcome : apply_steps(request))
      regions.push_back(outcome->scheduled(!script_.empty()));
    if (result_["status"] != 0) return;
    deliver(within_budget("Generating code",
                          [&] { return generate_file(stages_->program(), regions, options); }));
    for (const ScheduledRegion& region : regions) {
      if (options.openmp) warn(*region.pragma_warnings);
    }
  }

  /// `auto` asks for nothing in particular, so a file whose loops must all stay as they are is no failure.
  bool leaves_all_as_it_is(const JsonRequest& request) {
    read_script(request);
    if (script_.empty() || !std::ranges::all_of(script_, chooses_steps)) return false;
    try {
      stages_->model();
    } catch (const Error& error) {
      if (error.diagnostic.code != "left-as-it-is") throw;
      Diagnostic warning = error.diagnostic;
      warning.severity = Severity::kWarning;
      warn({warning});
      return true;
    }
    return false;
  }

  void plot(const JsonRequest& request) {
    load(request);
    RegionStages& region = chosen_region(request);
    Outcome* outcome = &region.original();
    try {
      read_script(request);
      outcome = &apply_steps_to(region, request);
    } catch (const Error& error) {
      fail(error);
      deadline::start(deadline::limit());  // The original order is still drawn.
    }
    const std::optional<Refusal>& refusal = outcome->refusal();
    const std::vector<Violation> none;
    const PlotInput input{
        region.scop(),
        region.dependences(),
        {region.scop().original.root, region.original().facts()},
        {outcome->schedule().root, outcome->facts()},
        refusal ? refusal->violations : none,
        refusal ? &refusal->witness : nullptr,
        request.parameters(),
        static_cast<size_t>(std::clamp(request.count("maxPoints").value_or(limits::kPlottedPoints), 1,
                                       limits::kPlottedPoints))};
    Plot plot = within_budget("Plotting", [&] { return make_plot(input); });
    if (const std::optional<std::vector<CacheLevel>> cache = request.cache()) {
      for (Layout* layout : {&plot.before, &plot.after})
        layout->misses = run::point_misses(region.scop(), plot, *layout, *cache);
    }
    plot_ = plot_text(region.scop(), plot);
  }

  /// Illegal steps are compiled too, so that a run can show what they break.
  void plan_run(const JsonRequest& request) {
    const std::vector<CacheLevel> cache =
        request.cache().value_or(std::vector<CacheLevel>{{32 << 10, 64, 8}});
    const int line_bytes = check_cache(cache);
    load(request);
    std::vector<ScheduledRegion> regions;
    bool may_round = false;
    for (const Outcome* outcome : apply_steps(request)) {
      regions.push_back(outcome->scheduled(!script_.empty()));
      const auto reduces = [](const AuthorLoop& author) { return !author.reductions.empty(); };
      may_round |= !outcome->verdict().rounded.empty() ||
                   std::ranges::any_of(outcome->subject().scop.author_loops, reduces);
    }
    const run::Kernels kernels = within_budget("Compiling the kernels", [&] {
      return run::compile_kernels({stages_->program(), stages_->input().read, stages_->model(), regions,
                                   region_index(request), request.parameters(), line_bytes,
                                   request.text("op") == "run"});
    });
    result_["plan"] = plan_json(kernels, may_round, cache, locator_);
  }

  void start_cache(const JsonRequest& request) {
    start_simulation(request.cache().value_or(std::vector<CacheLevel>()), request.addresses("starts"),
                     request.flag("reuse"));
  }

  void finish_cache(const JsonRequest& /*request*/) { result_["counts"] = finish_simulation(); }

  void offers(const JsonRequest& request) {
    result_["offers"] = Json::array();
    load(request);
    read_script(request);
    const Outcome& outcome = chosen_region(request).after(script_, steps_);
    result_["verdict"] = Verdict(outcome.subject().scop, outcome.schedule(), true).name();
    const int loop = request.count("loop").value_or(-1);
    for (const Offer& offer :
         within_budget("Trying steps", [&] { return offers_for_loop(outcome.subject(), script_, loop); })) {
      Json& entry = result_["offers"].emplace_back();
      entry["step"] = offer.step;
      entry["legal"] = offer.legal;
      if (!offer.legal) entry["reason"] = offer.reason;
    }
  }

  void list_steps(const JsonRequest& /*request*/) { result_["steps"] = step_table_json(); }

  void read(const JsonRequest& request) {
    load(request);
    stages_->program();
  }

  void program(const JsonRequest& request) {
    load(request);
    const ProgramInput& input = stages_->input();
    if (input.form == InputForm::kJson || input.form == InputForm::kLlvm) {
      stages_->program();
      result_["program"] = input.form == InputForm::kJson ? input.source : input.lowered;
      return;
    }
    const Scop& scop = chosen_region(request).scop();
    for (const Function& function : stages_->program().functions) {
      if (function.sites.empty() || (function.name && function.name->name != scop.function)) continue;
      result_["program"] = write_json(stages_->program(), function);
      return;
    }
  }

  void flow_graph(const JsonRequest& request) {
    load(request);
    const std::optional<Construction>& construction =
        stages_->traced_model().regions.at(region_index(request)).construction;
    if (construction) result_["graph"] = flow_graph_json(*construction, locator_);
  }

  void describe_objects(const JsonRequest& request) {
    result_["objects"] = Json::array();
    within_budget("Listing the constraints", [&] {
      for (const std::string& object : request.texts("objects"))
        result_["objects"].push_back(to_json(describe(object)));
    });
  }

  void compare_objects(const JsonRequest& request) {
    const std::optional<Counterexample> example = within_budget("Comparing the sets", [&] {
      return compare(request.text("attempt"), request.text("expected"), request.text("context"));
    });
    result_["equal"] = !example;
    if (example) result_["counterexample"] = to_json(*example);
  }

  void load(const JsonRequest& request) {
    stages_ = &ProgramStages::of(request.program());
    locator_ = Locator(&stages_->sources(), &steps_);
    result_["form"] = name_of(stages_->input().form);
  }

  size_t region_index(const JsonRequest& request) {
    const size_t count = stages_->regions().size();
    const size_t number = request.count("region").value_or(1);
    if (number >= 1 && number <= count) return number - 1;
    throw Error(Failure::kUsage, "unknown-region",
                "There is no region " + std::to_string(number) + ": they count from 1, and the input has " +
                    std::to_string(count) + ".");
  }

  RegionStages& chosen_region(const JsonRequest& request) {
    return *std::next(stages_->regions().begin(), static_cast<std::ptrdiff_t>(region_index(request)));
  }

  void read_script(const JsonRequest& request) {
    steps_ = request.steps();
    script_ = parse_script(steps_);
  }

  /// The chosen region takes the whole script, and the others its `auto` steps. Reports a refusal.
  Outcome& apply_steps_to(RegionStages& region, const JsonRequest& request) {
    Script own = script_;
    if (&region != &chosen_region(request)) std::erase_if(own, std::not_fn(chooses_steps));
    Outcome& outcome = region.after(own, steps_);
    warn(outcome.dropped_pragmas());
    for (const Remark& remark : outcome.transformed().remarks) {
      if (remark.outcome == Remark::kFailed)
        diagnostics_.push_back(
            locator_.to_json({Severity::kWarning, "rule-failed", remark.message, remark.range}));
    }
    if (const std::optional<Refusal>& refusal = outcome.refusal()) {
      const auto number = static_cast<int>(&region.scop() - stages_->model().regions.data()) + 1;
      result_["status"] = Failure::kIllegal;
      if (!outcome.refusal_report) {
        outcome.refusal_report = within_budget("Describing the violations", [&] {
          return refusal_json(outcome.subject(), *refusal, number, locator_);
        });
      }
      diagnostics_.push_back(*outcome.refusal_report);
    }
    if (const std::optional<Diagnostic> caveat = outcome.verdict().caveat(outcome.script()))
      diagnostics_.push_back(locator_.to_json(*caveat));
    return outcome;
  }

  std::vector<Outcome*> apply_steps(const JsonRequest& request) {
    read_script(request);
    std::vector<Outcome*> outcomes;
    for (RegionStages& region : stages_->regions()) outcomes.push_back(&apply_steps_to(region, request));
    return outcomes;
  }

  void warn(const std::vector<Diagnostic>& warnings) {
    for (const Diagnostic& warning : warnings) diagnostics_.push_back(locator_.to_json(warning));
  }

  void fail(const Error& error) {
    result_["status"] = error.failure;
    diagnostics_.push_back(locator_.to_json(error.diagnostic));
  }

  Json result_;
  Json diagnostics_ = Json::array();
  std::string plot_;
  std::string steps_;
  Script script_;
  ProgramStages* stages_ = nullptr;
  Locator locator_{nullptr, &steps_};
};

}  // namespace

std::string handle_request(const std::string& request) { return Exchange().answer(request); }

}  // namespace polyplay
