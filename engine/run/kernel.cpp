#include "run/kernel.h"

#include <algorithm>
#include <deque>

#include "view/instances.h"

namespace polyplay::run {
namespace {

constexpr long long kDefaultTileSize = 32;

/// A size at which the region takes some milliseconds.
long long default_size(const Scop& scop) {
  const size_t depth = deepest_nest(scop);
  return depth <= 1 ? 200'000 : depth == 2 ? 600 : depth == 3 ? 150 : depth == 4 ? 40 : 12;
}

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

Kernel compile(const Site& site, const Memory& memory) {
  Kernel kernel;
  for (const bool traced : {false, true}) {
    Unit unit{site, memory, traced, imports_for(site), std::move(kernel.faults)};
    std::vector<wasm::Definition> definitions = {Compiler(unit).compile_site()};
    for (const Function* callee : site.callees) definitions.push_back(Compiler(unit).compile_callee(*callee));
    (traced ? kernel.traced : kernel.fast) = wasm::assemble(unit.imports, definitions);
    kernel.faults = std::move(unit.faults);
    kernel.vector_loops += unit.vector_loops;
  }
  return kernel;
}

/// The exported file. A run's arrays never overlap, so it needs no test of that.
std::string exported_text(const KernelInput& input) {
  std::deque<Scop> scops;
  std::vector<ScheduledRegion> regions;
  for (const ScheduledRegion& region : input.regions) {
    scops.push_back(region.scop);
    scops.back().overlap_tests.clear();
    regions.push_back({scops.back(), region.dependences, region.schedule});
  }
  return generate_file(input.program, regions, {.openmp = true});
}

}  // namespace

Kernels compile_kernels(const KernelInput& input) {
  const ScheduledRegion& region = input.regions.at(input.chosen);
  const SiteName name = site_holding(input.program, region.scop.placement.range);
  const Site before(input.program, name);
  const auto is_input = [&](const std::string& variable) {
    return std::ranges::count(before.inputs, variable, &Variable::name) +
               std::ranges::count(before.function->parameters, variable, &Variable::name) >
           0;
  };

  Kernels kernels;
  ParameterValues& values = kernels.parameters = input.wanted;
  const std::vector<std::string> sizes = tile_size_names(region.schedule.root);
  for (const auto& [given, value] : values) {
    if (is_input(given) || std::ranges::count(sizes, given) > 0) continue;
    throw Error(Failure::kUsage, "unknown-parameter", "`" + given + "` is not a parameter of this region.",
                {}, {"If it is a macro, set it with `-D " + given + "=" + std::to_string(value) + "`."});
  }
  ReadOptions options = input.options;
  for (const std::string& size : sizes) {
    if (!has(values, size)) values.emplace_back(size, kDefaultTileSize);
    const long long value = std::ranges::find(values, size, &ParameterValues::value_type::first)->second;
    // Without a variable of that name, the exported file takes the size from a macro.
    if (!input.program.names.contains(size)) options.defines.push_back(size + "=" + std::to_string(value));
  }
  const long long otherwise = default_size(region.scop);
  for (const auto& chosen : choose_parameters(region.scop, values, otherwise, within_bounds(region.scop))) {
    const std::string& text = std::ranges::find(region.scop.parameters, chosen.first, &Parameter::name)->text;
    if (is_input(text) && !has(values, text)) values.emplace_back(text, chosen.second);
  }
  kernels.valid = !at_parameters(region.scop.valid(), values).is_empty();

  Program exported;
  exported.sources.add({input.program.sources.file(input.program.c_file).name, exported_text(input), {}});
  std::set<std::string> wanted_files;
  kernels.memory = plan_memory({&before}, input.model, values, otherwise, input.line_bytes);
  kernels.before = compile(before, kernels.memory);
  try {
    read_c(exported, options, wanted_files);
    const Site after(exported, name);
    // New inputs are scalars, such as tile sizes, which move the arrays only past a whole page of them.
    const Memory both = plan_memory({&before, &after}, input.model, values, otherwise, input.line_bytes);
    if (both.end != kernels.memory.end) kernels.before = compile(before, both);
    kernels.memory = both;
    kernels.after = compile(after, kernels.memory);
  } catch (Error& error) {
    error.diagnostic.range = {};
    error.diagnostic.notes.emplace_back("This is in the generated code.");
    throw;
  }
  for (Fault& fault : kernels.after.faults) fault.range = {};
  return kernels;
}

}  // namespace polyplay::run
