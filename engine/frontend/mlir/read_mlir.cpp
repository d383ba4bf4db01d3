// Parses MLIR, prints its functions as C, and reads that.
#include "frontend/c/read_c.h"
#include "frontend/frontend.h"
#include "frontend/mlir/c_function.h"
#include "frontend/mlir/parser.h"
#include "frontend/mlir/roles.h"

namespace polyplay {
namespace mlir {
namespace {

constexpr std::string_view kBuiltIn = R"(__attribute__((const)) long min(long, long);
__attribute__((const)) long max(long, long);
__attribute__((const)) long floord(long, long);
long unknown_number(int, ...);
void *unknown_pointer(void);
)";

/// Lets calls name the function, and returns its prototype.
std::string declare_callee(const Operation& function, const std::string& name, Translation& out) {
  Callee callee{.pieces = {"func.call @" + function.detail + "("}, .is_call = true};
  std::string in_c;
  std::string in_mlir;
  for (const SsaValue* argument : function.arguments) {
    const char* comma = in_c.empty() ? "" : ", ";
    callee.pieces.emplace_back(argument == function.arguments.back() ? "" : ", ");
    callee.parameters.push_back(argument->type.text);
    in_c += comma + out.arithmetic.c_type(argument->type);
    in_mlir += comma + argument->type.text;
  }
  const bool returns = !function.result_types.empty();
  if (returns) callee.result = function.result_types[0].text;
  callee.pieces.back() += ") : (" + in_mlir + ") -> " + (returns ? callee.result : "()");
  out.module.callees[name] = std::move(callee);
  out.callees[function.detail] = name;
  return (returns ? out.arithmetic.c_type(function.result_types[0]) : "void") + " " + name + "(" +
         (in_c.empty() ? "void" : in_c) + ");\n";
}

/// Returns the prototypes.
std::string print_functions(Translation& out) {
  std::map<std::string, int> namesakes;
  for (const Operation* function : out.module.functions) ++namesakes[function->detail];
  std::string prototypes;
  std::vector<std::string> names;
  for (const Operation* function : out.module.functions) {
    std::string name = c_name(function->detail);
    while (!out.function_names.insert(name).second) name += "_" + std::to_string(names.size());
    // In a file of several modules, a name may mean another function in each.
    if (has_plain_signature(*function) && namesakes[function->detail] == 1)
      prototypes += declare_callee(*function, name, out);
    names.push_back(std::move(name));
  }
  for (size_t k = 0; k < names.size(); ++k) {
    if (!out.module.functions[k]->bodies.empty()) print_function(*out.module.functions[k], names[k], out);
  }
  return prototypes;
}

template <class Entry>
void shift_keys(std::map<int, Entry>& entries, int shift) {
  std::map<int, Entry> shifted;
  for (auto& [offset, entry] : entries) shifted.emplace_hint(shifted.end(), offset + shift, std::move(entry));
  entries = std::move(shifted);
}

}  // namespace
}  // namespace mlir

void read_mlir(Program& program, const ReadOptions& options) {
  const auto module = std::make_shared<mlir::Module>();
  const std::string file = program.sources.file(0).text;
  mlir::parse_module(file, *module);
  mlir::Arithmetic arithmetic(file, *module);
  mlir::Translation out{file, *module, arithmetic, options.pure};
  const std::string prototypes = mlir::print_functions(out);

  mlir::CText whole{std::string(mlir::kBuiltIn) + arithmetic.declarations() + prototypes};
  const int shift = whole.size();
  whole.append(out.code);
  mlir::shift_keys(module->statements, shift);
  mlir::shift_keys(module->variables, shift);
  module->flags.insert(whole.flags.begin(), whole.flags.end());
  program.mlir = module;
  program.c_file = program.sources.add(
      {program.sources.file(0).name + ".c", std::move(whole.text), std::move(whole.derivations)});
  const auto in_c_file = [&](const Obstacle& own) {
    return Obstacle{{program.c_file, own.range.begin + shift, own.range.end + shift}, own.why};
  };
  for (const Obstacle& kept : out.kept) program.kept.push_back(in_c_file(kept));

  ReadOptions for_c{.function = options.function.empty() ? "" : mlir::c_name(options.function)};
  for (const std::string& name : options.pure) for_c.pure.insert(mlir::c_name(name));
  std::set<std::string> wanted_files;
  frontend::read_c_file(program, for_c, wanted_files, true);
  const auto is_wanted = [&](const Obstacle& lost) {
    return for_c.function.empty() || std::ranges::any_of(program.functions, [&](const Function& function) {
             return function.name->name == for_c.function && function.body.range.contains(lost.range);
           });
  };
  for (const Obstacle& lost : out.lost_loops) {
    if (is_wanted(in_c_file(lost))) program.obstacles.push_back(in_c_file(lost));
  }
}

}  // namespace polyplay
