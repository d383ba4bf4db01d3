#include "driver/engine.h"

#include <algorithm>
#include <new>

#include "codegen/as_function.h"
#include "codegen/jscop_file.h"
#include "codegen/mlir/mlir_file.h"
#include "driver/advice_json.h"
#include "driver/byte_strings.h"
#include "driver/grading.h"
#include "driver/job.h"
#include "driver/nests_json.h"
#include "driver/pass_dumps.h"
#include "driver/quantities_json.h"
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
    std::optional<JsonRequest> request;
    try {
      dispatch(request.emplace(text));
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
    if (job_) job_->finish();
    result_["diagnostics"] = std::move(reply_.diagnostics);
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
        {"blocks", &Exchange::blocks},
        {"memory", &Exchange::memory},
        {"offers", &Exchange::offers},
        {"suggestions", &Exchange::suggest},
        {"candidates", &Exchange::list_candidates},
        {"outline", &Exchange::outline},
        {"grade", &Exchange::grade},
        {"checkExercise", &Exchange::check_exercise},
        {"steps", &Exchange::list_steps},
        {"read", &Exchange::read},
        {"program", &Exchange::program},
        {"flowGraph", &Exchange::flow_graph},
        {"describe", &Exchange::describe_objects},
        {"compare", &Exchange::compare_objects},
        {"run", &Exchange::plan_run},
        {"measure", &Exchange::plan_run},
        {"harness", &Exchange::plan_run},
        {"startSimulation", &Exchange::start_cache},
        {"finishSimulation", &Exchange::finish_cache}};
    const auto found = operations.find(request.text("op"));
    if (found == operations.end()) {
      throw Error(Failure::kUsage, "bad-request", "There is no operation `" + request.text("op") + "`.");
    }
    deadline::start(request.count("workSeconds"));
    if (const std::optional<Part> part = request.part()) {
      if (part->count > 1) deadline::allow_for_file();
      deadline::spend(part->spent_seconds);
    }
    (this->*found->second)(request);
  }

  void analyze(const JsonRequest& request) {
    result_["regions"] = Json::array();
    const CodeOptions options = request.code_options();
    Job& job = load(request);
    std::vector<Job::Region>& regions = job.regions(may_have_no_region(request));
    job.apply_all(true);
    if (request.flag("counts")) check_parameter_names(request, regions);
    const RegionScript& given = job.scripts().given();
    result_["steps"] = Json::array();
    result_["parsedSteps"] = words_json(given.steps, given.text.text);
    for (const Step& step : given.steps) {
      Json& entry = result_["steps"].emplace_back();
      entry["step"] = to_json(step);
      locator_.locate(entry, step.range);
    }
    if (!regions.empty()) result_["region"] = job.number_of(job.chosen());
    for (Job::Region& region : regions) {
      Json json;
      if (region.limit ||
          !job.unless_too_costly(region, [&] { json = describe_region(region, request, options); }))
        json = within_budget("Describing the region",
                             [&] { return unchecked_region_json(region.stages.scop(), locator_); });
      add_script_origin(json, region.script, job.program().sources, locator_);
      result_["regions"].push_back(std::move(json));
    }
    if (request.flag("explain")) result_["nests"] = nests_json(job, locator_);
  }

  static void check_parameter_names(const JsonRequest& request, const std::vector<Job::Region>& regions) {
    for (const auto& given : request.parameters()) {
      const auto has_it = [&](const Job::Region& region) {
        return std::ranges::count(region.stages.scop().parameters, given.first, &Parameter::name) > 0;
      };
      if (std::ranges::none_of(regions, has_it))
        throw Error(Failure::kUsage, "unknown-parameter", "No region has a parameter `" + given.first + "`.");
    }
  }

  Json describe_region(Job::Region& region, const JsonRequest& request, const CodeOptions& options) {
    // The page still has a model to show beside a step that is half typed.
    Outcome& outcome = region.outcome ? *region.outcome : region.stages.original();
    Json json = within_budget("Describing the region", [&] {
      return region_json(region.stages, outcome, locator_, request.flag("memoryBased"));
    });
    if (request.flag("explain")) add_reasons(json, outcome, job().stages().model(), locator_);
    if (request.flag("counts")) {
      reply_.warn(within_budget(
          "Counting", [&] { return add_counts(json, region.stages.scop(), request.parameters()); }));
    }
    if (!request.flag("code", true) || outcome.refusal()) return json;
    const Outcome::Listing& listing = outcome.nest(options);
    add_code(json, region.stages.scop(), listing.lines);
    if (options.openmp) reply_.warn(listing.warnings);
    return json;
  }

  /// `auto` asks for nothing in particular, and a pragma speaks for its own nest. So a file whose loops must
  /// all stay as they are is no failure. One with no loop at all is, unless the request says otherwise.
  bool may_have_no_region(const JsonRequest& request) {
    const Program& program = job().program();
    if (request.flag("copyIfNoLoop") && !has_loops(program)) return true;
    if (job().scripts().spare_nests_of(program)) return has_loops(program);
    return job().scripts().given().steps.empty() && !program.generated.empty();
  }

  static bool has_loops(const Program& program) {
    return !program.obstacles.empty() || !program.generated.empty() ||
           std::ranges::any_of(program.functions, [](const Function& one) { return !one.sites.empty(); });
  }

  void codegen(const JsonRequest& request) {
    const CodeOptions options = request.code_options();
    Job& job = load(request);
    std::vector<Job::Region>& regions = job.regions(may_have_no_region(request));
    PassDumps dumps(request, result_);
    for (Job::Region& region : regions) dumps.add_model(job.number_of(region), region.stages.scop());
    job.apply_all(false);
    for (Job::Region& region : regions) {
      if (region.outcome)
        dumps.add_schedule(job.number_of(region), region.stages.scop(), region.outcome->schedule());
    }
    if (!reply_.has_failed()) {
      std::vector<ScheduledRegion> replaced;
      const auto fill = [&](auto file) {
        for (Job::Region& region : regions) {
          if (!region.outcome) continue;
          ScheduledRegion scheduled = job.scheduled(region);
          scheduled.dumps = dumps.for_region(job.number_of(region));
          std::vector<Diagnostic> warnings;
          scheduled.pragma_warnings = &warnings;
          if (!job.unless_too_costly(region, [&] { file.replace(scheduled); })) continue;
          reply_.warn(warnings);
          replaced.push_back(job.scheduled(region));
        }
        return std::move(file).text();
      };
      const Program& program = job.program();
      std::string code = program.form == InputForm::kJscop ? fill(JscopFile(program))
                         : program.mlir                    ? fill(MlirFile(program, options))
                                        : fill(SplicedFile(program, options, job.stretch()));
      if (request.flag("asFunction")) {
        std::vector<Diagnostic> warnings;
        code = within_budget("Generating code", [&] {
                 return generate_with_function(job.program(), replaced, options, warnings);
               }).value_or(code);
        reply_.warn(warnings);
      }
      if (request.flag("explain")) result_["nests"] = nests_json(job, locator_);
      result_["code"] = request.flag("bytes") ? to_byte_string(code) : code;
    }
    if (request.part())
      result_["part"] = {{"regions", regions.size()},
                         {"spent", static_cast<long long>(deadline::spent() * 1000)}};
  }

  void plot(const JsonRequest& request) {
    Job::Region& chosen = load(request).chosen();
    RegionStages& region = chosen.stages;
    Outcome* outcome = &region.original();
    try {
      job().unless_too_costly(chosen, [&] { outcome = &job().apply(chosen); });
    } catch (const Error& error) {
      fail(error);
      // The original order is still drawn.
      if (deadline::has_passed()) deadline::start(deadline::limit());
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
                                       limits::kPlottedPoints)),
        outcome->schedule().buffers};
    Plot plot = within_budget("Plotting", [&] { return make_plot(input); });
    if (const std::optional<std::vector<CacheLevel>> cache = request.cache()) {
      for (Layout* layout : {&plot.before, &plot.after})
        layout->misses = run::point_misses(region.scop(), plot, *layout, *cache);
    }
    plot_ = plot_text(region.scop(), input.buffers, plot);
  }

  /// Illegal steps are compiled too, so that a run can show what they break.
  void plan_run(const JsonRequest& request) {
    const std::vector<CacheLevel> cache =
        request.cache().value_or(std::vector<CacheLevel>{{32 << 10, 64, 8}});
    const int line_bytes = check_cache(cache);
    Job& job = load(request);
    const Job::Region& chosen = job.chosen_to_run();
    job.apply_all(true);
    // Illegal steps run only in WebAssembly, where a stray access is caught.
    const bool is_native = request.text("op") == "harness";
    if (reply_.has_failed() && (is_native || result_["status"] != Failure::kIllegal)) return;
    if (chosen.limit)
      throw Error(Failure::kLimit, chosen.limit->code, chosen.limit->message, chosen.limit->range);
    if (!chosen.outcome) return;
    std::vector<ScheduledRegion> regions;
    size_t index = 0;
    bool may_round = false;
    for (const Job::Region& region : job.regions()) {
      const Outcome* outcome = region.outcome;
      if (!outcome) continue;
      if (&region == &chosen) index = regions.size();
      regions.push_back(job.scheduled(region));
      const auto reduces = [](const AuthorLoop& author) { return !author.reductions.empty(); };
      may_round |= !outcome->verdict().rounded.empty() ||
                   std::ranges::any_of(outcome->subject().scop.author_loops, reduces);
    }
    const run::KernelInput input{
        job.program(),
        job.stages().input().read,
        job.stages().model(),
        regions,
        index,
        request.parameters(),
        line_bytes,
        is_native ? request.code_options().vector_bytes_for(chosen.outcome->schedule()) : 0,
        request.text("op") == "run"};
    if (is_native) {
      const run::Harness harness =
          within_budget("Generating code", [&] { return run::write_harness(input); });
      result_["harness"] = harness_json(harness, may_round, request.flag("bytes"));
      return;
    }
    const run::Kernels kernels =
        within_budget("Compiling the kernels", [&] { return run::compile_kernels(input); });
    result_["plan"] = plan_json(kernels, may_round, cache, locator_);
  }

  void start_cache(const JsonRequest& request) {
    start_simulation(request.cache().value_or(std::vector<CacheLevel>()), request.counts("starts"),
                     request.flag("reuse"));
  }

  void finish_cache(const JsonRequest& /*request*/) { result_["counts"] = finish_simulation(); }

  /// The chosen region after its script, legal or not. Throws Error for a bad step.
  Outcome& chosen_outcome(const JsonRequest& request) {
    const Job::Region& region = load(request).chosen();
    for (const RegionScript* script : {&job().scripts().given(), &region.script}) {
      if (script->error) throw Error(*script->error);
    }
    return region.stages.after(region.script.steps, region.script.text);
  }

  void blocks(const JsonRequest& request) {
    const Outcome& outcome = chosen_outcome(request);
    result_["blocks"] = within_budget("Finding the tiles", [&] { return blocks_json(outcome, request); });
  }

  void memory(const JsonRequest& request) {
    const Outcome& outcome = chosen_outcome(request);
    result_["memory"] =
        within_budget("Finding the footprints", [&] { return memory_json(outcome, request); });
  }

  void offers(const JsonRequest& request) {
    result_["offers"] = Json::array();
    const Outcome& outcome = chosen_outcome(request);
    result_["verdict"] = Verdict(outcome.subject().scop, outcome.schedule(), true).name();
    const int loop = request.count("loop").value_or(-1);
    result_["offers"] = to_json(within_budget(
        "Trying steps", [&] { return offers_for_loop(outcome.subject(), outcome.script(), loop); }));
  }

  void suggest(const JsonRequest& request) {
    const Outcome& outcome = chosen_outcome(request);
    result_["offers"] = to_json(within_budget(
        "Trying steps", [&] { return offers_for_region(outcome.subject(), outcome.script()); }));
  }

  void list_candidates(const JsonRequest& request) {
    const Job::Region& region = load(request).chosen_to_run();
    result_["candidates"] = candidates_json(region.stages, region.script.text.text, request.parameters());
  }

  void outline(const JsonRequest& request) {
    add_outline(result_, request.steps(), request.flag("complete"));
  }

  void grade(const JsonRequest& request) { add_grade(result_, request, load(request)); }

  void check_exercise(const JsonRequest& request) {
    result_["faults"] = faults_of_exercise(request, load(request));
  }

  void list_steps(const JsonRequest& /*request*/) { result_["steps"] = step_table_json(); }

  void read(const JsonRequest& request) { result_["parts"] = load(request).most_parts(); }

  void program(const JsonRequest& request) {
    const Program& program = load(request).program();
    const ProgramInput& input = job().stages().input();
    if (input.form == InputForm::kJson || input.form == InputForm::kLlvm) {
      result_["program"] = input.form == InputForm::kJson ? input.source : input.lowered;
      return;
    }
    const Scop& scop = job().chosen().stages.scop();
    for (const Function& function : program.functions) {
      if (function.sites.empty() || (function.name && function.name->name != scop.function)) continue;
      result_["program"] = write_json(program, function);
      return;
    }
  }

  void flow_graph(const JsonRequest& request) {
    Job& job = load(request);
    const size_t number = job.number_of(job.chosen());
    const std::optional<Construction>& construction =
        job.stages().traced_model().regions.at(number - 1).construction;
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
    attempt_.add({"", request.text("attempt"), {}});
    reply_.locator = Locator(&attempt_, {});
    const std::optional<Counterexample> example = within_budget("Comparing the sets", [&] {
      return compare(request.text("attempt"), request.text("expected"), request.text("context"));
    });
    result_["equal"] = !example;
    if (example) result_["counterexample"] = to_json(*example);
  }

  Job& load(const JsonRequest& request) { return job_.emplace(request, reply_); }
  Job& job() { return job_.value(); }

  void fail(const Error& error) { reply_.fail(error); }

  Reply reply_;
  Json& result_ = reply_.result;
  const Locator& locator_ = reply_.locator;
  std::string plot_;
  Sources attempt_;  ///< What the errors of `compare` point into.
  std::optional<Job> job_;
};

}  // namespace

std::string handle_request(const std::string& request) { return Exchange().answer(request); }

}  // namespace polyplay
