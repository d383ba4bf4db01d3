#include "run/kernel.h"

#include <algorithm>
#include <deque>

#include "program/generated.h"
#include "support/limits.h"
#include "view/instances.h"

namespace polyplay::run {
namespace {

constexpr long long kDefaultTileSize = 32;

bool has(const ParameterValues& values, const std::string& name) {
  return std::ranges::count(values, name, &ParameterValues::value_type::first) > 0;
}

/// The parameter values at which exact accesses stay within the outermost declared extents too.
isl::set within_bounds(const Scop& scop) {
  isl::set allowed = scop.valid();
  for (const Statement& statement : scop.statements) {
    for (const Access& access : statement.accesses) {
      const Array& array = scop.arrays[access.array];
      if (array.is_scalar() || !access.exact) continue;
      const std::optional<isl::pw_aff>& extent = array.extents[0];
      if (!extent) continue;
      const isl::set elements = access.relation.intersect_domain(statement.domain).range();
      const isl::pw_aff row = isl::multi_aff::identity_on_domain(elements.space()).at(0);
      const isl::set outside = elements.intersect(row.ge_set(extent->insert_domain(elements.space())));
      const isl::set narrowed = allowed.subtract(outside.params()).coalesce();
      if (!narrowed.is_empty()) allowed = narrowed;
    }
  }
  return allowed;
}

/// Adds the unit's faults to the kernel's.
std::string compile_module(Unit unit, Kernel& kernel) {
  unit.imports = imports_for(unit.site);
  unit.faults = std::move(kernel.faults);
  std::vector<wasm::Definition> definitions = {Compiler(unit).compile_site()};
  for (const Function* callee : unit.site.callees)
    definitions.push_back(Compiler(unit).compile_callee(*callee));
  kernel.faults = std::move(unit.faults);
  kernel.vector_loops += unit.vector_loops;
  return wasm::assemble(unit.imports, definitions);
}

Kernel compile(const Site& site, const Memory& memory, const std::vector<SourceRange>& watched = {}) {
  Kernel kernel;
  kernel.fast = compile_module({site, memory}, kernel);
  kernel.traced =
      compile_module({.site = site, .memory = memory, .traced = true, .watched = watched}, kernel);
  return kernel;
}

/// The statements that steps can reorder: those in loops, if the region has any.
std::vector<SourceRange> statements_to_watch(const Scop& scop) {
  std::vector<SourceRange> ranges;
  for (const Statement& statement : scop.statements) {
    if (!statement.iterators.empty() || deepest_nest(scop) == 0) ranges.push_back(statement.range);
  }
  return ranges;
}

/// Calls `work`, whose errors would point into a text that the user has not seen.
template <class Work>
void in_generated_code(const Work& work) {
  try {
    work();
  } catch (Error& error) {
    error.diagnostic.range = {};
    error.diagnostic.notes.emplace_back("This is in the generated code.");
    throw;
  }
}

std::string marker_declaration() { return "void " + std::string(kFallbackMarker) + "(int);\n"; }

/// Leaves out of the guard what only a C++ compiler could test, and what holds of a run's data: that a
/// template's type is a number, that rows have one length, and that objects are different.
void drop_tests_of_objects(Scop& scop) {
  for (MacroFact& fact : scop.placement.macro_facts) {
    if (fact.for_template || fact.for_objects) fact = {"1"};
  }
  scop.overlap_tests.clear();
  scop.row_sets.clear();
}

/// Gives the private strides that are products of several lengths the values that a cube would have.
void nest_strides(const Site& site, const ParameterValues& given, ParameterValues& values) {
  constexpr long long kLongestStride = limits::kRunBytes;
  long long side = 1;
  for (const auto& [name, value] : values) side = std::max(side, std::min(value, kLongestStride));
  for (const Variable* input : site.inputs) {
    const auto own = std::ranges::find(values, input->name, &ParameterValues::value_type::first);
    if (!input->stand_in || !input->stand_in->is_measured || has(given, input->name) || own == values.end())
      continue;
    own->second = side;
    for (int k = 1; k < input->stand_in->lengths; ++k)
      own->second = std::min(own->second * side, kLongestStride);
  }
}

class PairCompiler {
 public:
  PairCompiler(const KernelInput& input, const ReadOptions& options, const ParameterValues& values)
      : input_(input), scop_(input.regions.at(input.chosen).scop), options_(options), values_(values) {}

  KernelPair compile_pair(const Site& before, const SiteName& name) {
    const std::vector<SourceRange> watched = statements_to_watch(scop_);
    KernelPair pair{lay_out({&before})};
    pair.before = compile(before, pair.memory, watched);
    const SourceFile& original = input_.program.sources.file(input_.program.c_file);
    const bool is_first = exported_.sources.size() == 0;
    if (is_first) exported_.sources.add({original.name, exported_text(input_), {}});
    if (name.text.known()) exported_.form = InputForm::kCpp;
    in_generated_code([&] {
      std::set<std::string> wanted_files;
      if (is_first) read_c(exported_, options_, wanted_files);
      const Site after(exported_, name.text.known() ? SiteName{.text = new_text(name.text)} : name);
      // New inputs are scalars, such as tile sizes, which move the arrays only past a whole page of them.
      const Memory both = lay_out({&before, &after});
      if (both.end != pair.memory.end) pair.before = compile(before, both, watched);
      pair.memory = both;
      pair.after = compile(after, pair.memory);
      if (input_.compares) add_concurrent_kernel(after, Concurrency(after, original.text), pair);
    });
    for (Fault& fault : pair.after.faults) fault.range = {};
    return pair;
  }

 private:
  /// Where the code is that has replaced the region.
  SourceRange new_text(SourceRange region) const {
    const auto earlier = std::ranges::count_if(input_.program.generated,
                                               [&](SourceRange code) { return code.begin < region.begin; });
    const std::vector<SourceRange> all = find_generated_code(exported_.sources, exported_.c_file);
    if (all.size() > input_.program.generated.size()) return all.at(earlier);
    const int shift = static_cast<int>(marker_declaration().size());
    return {exported_.c_file, region.begin + shift, region.end + shift};
  }

  Memory lay_out(const std::vector<const Site*>& sites) const {
    return plan_memory(sites, input_.model, values_, default_size(scop_), input_.line_bytes);
  }

  static void add_concurrent_kernel(const Site& after, const Concurrency& concurrency, KernelPair& pair) {
    if (concurrency.loops.empty()) return;
    pair.after.concurrent = compile_module(
        {.site = after, .memory = pair.memory, .traced = true, .concurrency = &concurrency}, pair.after);
    // Iterations share a private array here, so it ends as whichever ran last left it.
    for (const auto& [header, loop] : concurrency.loops) {
      for (Datum& datum : pair.memory.data) {
        if (datum.is_array() && (loop.privates.contains(datum.name) || loop.copied.contains(datum.name)))
          datum.is_result = false;
      }
    }
  }

  const KernelInput& input_;
  const Scop& scop_;
  const ReadOptions& options_;
  const ParameterValues& values_;
  Program exported_;
};

}  // namespace

long long default_size(const Scop& scop) {
  const size_t depth = deepest_nest(scop);
  return depth <= 1 ? 200'000 : depth == 2 ? 600 : depth == 3 ? 150 : depth == 4 ? 40 : 12;
}

std::string exported_text(const KernelInput& input) {
  std::deque<Scop> scops;
  std::deque<Schedule> schedules;
  std::vector<ScheduledRegion> regions;
  const bool is_cpp = input.program.form == InputForm::kCpp;
  for (const ScheduledRegion& region : input.regions) {
    const bool is_chosen = &region == &input.regions.at(input.chosen);
    if (is_cpp && !is_chosen) continue;
    const char* bit = is_chosen ? "(1);\n" : "(2);\n";
    scops.emplace_back(region.scop).placement.fallback.insert(0, std::string(kFallbackMarker) + bit);
    if (is_cpp) drop_tests_of_objects(scops.back());
    // A run is one compilation, so the tests of a macro's text, which call the C library, would all pass.
    std::erase_if(scops.back().placement.macro_facts,
                  [](const MacroFact& fact) { return !fact.preamble.empty(); });
    schedules.emplace_back(region.schedule).least_work = 0;  // A run is there to try the new loops.
    regions.push_back({scops.back(), region.dependences, schedules.back(), nullptr, region.keeps_untouched});
    regions.back().refused_loops = region.refused_loops;
  }
  const CodeOptions options{.openmp = true, .says_generated = is_cpp, .vector_bytes = input.vector_bytes};
  return (is_cpp ? marker_declaration() : "") + generate_file(input.program, regions, options);
}

Setting choose_setting(const KernelInput& input, const Site& site) {
  const ScheduledRegion& region = input.regions.at(input.chosen);
  const auto is_input = [&](const std::string& variable) {
    const auto is_it = [&](const Variable* one) {
      return one->name == variable && !site.declared.contains(one);
    };
    return std::ranges::any_of(site.inputs, is_it) || std::ranges::any_of(site.function->parameters, is_it);
  };

  Setting setting{input.wanted};
  ParameterValues& values = setting.parameters;
  const std::vector<std::string> sizes = tile_size_names(region.schedule.root);
  for (auto& [given, value] : values) {
    const auto parameter = std::ranges::find(region.scop.parameters, given, &Parameter::name);
    if (!is_input(given) && parameter != region.scop.parameters.end() && is_input(site.text_of(*parameter)))
      given = site.text_of(*parameter);
    if (is_input(given) || std::ranges::count(sizes, given) > 0) continue;
    throw Error(Failure::kUsage, "unknown-parameter", "`" + given + "` is not a parameter of this region.",
                {}, {"If it is a macro, set it with `-D " + given + "=" + std::to_string(value) + "`."});
  }
  for (const std::string& size : sizes) {
    if (!has(values, size)) values.emplace_back(size, kDefaultTileSize);
    const long long value = std::ranges::find(values, size, &ParameterValues::value_type::first)->second;
    // Without a variable of that name, the exported file takes the size from a macro.
    if (!input.program.names.contains(size)) setting.defines.push_back(size + "=" + std::to_string(value));
  }
  const long long otherwise = default_size(region.scop);
  const ParameterValues given = values;
  ParameterValues in_model = input.wanted;
  for (const Parameter& parameter : region.scop.parameters) {
    const auto own = std::ranges::find(given, site.text_of(parameter), &ParameterValues::value_type::first);
    if (own != given.end() && !has(in_model, parameter.name))
      in_model.emplace_back(parameter.name, own->second);
  }
  for (const auto& chosen : choose_parameters(region.scop, in_model, otherwise, within_bounds(region.scop))) {
    const std::string text =
        site.text_of(*std::ranges::find(region.scop.parameters, chosen.first, &Parameter::name));
    if (is_input(text) && !has(values, text)) values.emplace_back(text, chosen.second);
  }
  nest_strides(site, given, values);
  setting.keeps_context = !at_parameters(region.scop.context, values).is_empty();
  return setting;
}

Kernels compile_kernels(const KernelInput& input) {
  const ScheduledRegion& region = input.regions.at(input.chosen);
  const SiteName name = site_holding(input.program, region.scop.placement.range);
  const Site before(input.program, name);
  Kernels kernels{choose_setting(input, before)};
  ReadOptions options = input.options;
  options.only_parses = true;
  std::ranges::copy(kernels.setting.defines, std::back_inserter(options.defines));

  PairCompiler compiler(input, options, kernels.setting.parameters);
  kernels.site = compiler.compile_pair(before, name);
  if (!input.compares || !name.index) return kernels;
  const SiteName whole_name{name.function};
  const Site whole(input.program, whole_name);
  try {
    if (whole.expressions > before.expressions) kernels.function = compiler.compile_pair(whole, whole_name);
  } catch (const Error& error) {
    kernels.function_problem = error.diagnostic.message;
  }
  return kernels;
}

}  // namespace polyplay::run
