// Preprocess, parse (twice if names are undeclared, to give them types), then fit and annotate.
#include "frontend/c/read_c.h"

#include <algorithm>

#include "frontend/c/free_names.h"
#include "frontend/c/scripts.h"
#include "frontend/c/sites.h"
#include "frontend/c/walk.h"
#include "frontend/cpp/parse_cpp.h"
#include "frontend/facts/call_effects.h"
#include "frontend/facts/macro_facts.h"
#include "frontend/facts/undeclared.h"
#include "frontend/preprocess/pasted.h"
#include "frontend/preprocess/pragmas.h"
#include "program/generated.h"
#include "support/limits.h"

namespace polyplay {
namespace frontend {
namespace {

/// What cannot be read is an error only if it leaves nothing to model, and is not valid C.
void require_a_site(const Program& program, const Parsed& parsed, const ReadOptions& options, bool strict) {
  if (parsed.skipped.empty()) return;
  const Error& first = parsed.skipped[0].why;
  const bool has_sites =
      std::ranges::any_of(program.functions, [](const Function& f) { return !f.sites.empty(); });
  const bool is_excused =
      parsed.lost_sites > 0 ? first.diagnostic.code == "unsupported" : options.may_lack_loops;
  if (strict || (!has_sites && !is_excused)) throw Error(first);
}

void report_failures(Program& program, const Parsed& parsed) {
  for (size_t k = 0; k < parsed.skipped.size(); ++k) {
    Diagnostic why = parsed.skipped[k].why.diagnostic;
    why.severity = k < parsed.lost_sites ? Severity::kWarning : Severity::kNote;
    why.notes.emplace_back(k < parsed.lost_sites ? "This function is left as it is."
                                                 : "This code is left as it is.");
    if (k < parsed.lost_sites) {
      program.obstacles.push_back({parsed.skipped[k].range, std::move(why)});
    } else if (k < 20) {
      program.warnings.push_back(std::move(why));
    }
  }
}

void check_named_function(const Program& program, const std::string& name) {
  std::string names;
  for (const Function& function : program.functions) {
    if (!function.name || function.body.range.file != program.c_file) continue;
    if (function.name->name == name) return;
    if (names.size() < 200) names += (names.empty() ? "" : ", ") + ticked(function.name->name);
  }
  throw Error(Failure::kUsage, "unknown-function", "The file defines no function " + ticked(name) + ".", {},
              {names.empty() ? "It has no functions." : "It has " + names + "."});
}

/// `int i, j;` above a bare nest declares its counters, which nothing else can see.
void localise_counters(Program& program) {
  if (program.functions.size() != 1 || program.functions[0].name) return;
  const Function& nest = program.functions[0];
  for (const Block& block : nest.blocks) {
    for (const Instruction& instruction : block.instructions) {
      if (!instruction.in_loop_header || !instruction.effect || instruction.effect->kind != Expr::kAssign)
        continue;
      const Variable* counter = instruction.effect->operands[0]->variable;
      if (!counter || counter->storage != Variable::kGlobal || !counter->type->is_integer()) continue;
      program.variables[counter->index].storage = Variable::kLocal;
      program.variables[counter->index].scope = join(counter->range, nest.body.range);
    }
  }
}

}  // namespace

void read_c_file(Program& program, const ReadOptions& options, std::set<std::string>& wanted_files,
                 bool strict) {
  Preprocessed text;
  preprocess(program, options, wanted_files, text);
  const auto read = program.form == InputForm::kCpp ? parse_cpp : parse;
  Parsed parsed = read(text, options, {}, program);
  if (!options.function.empty()) check_named_function(program, options.function);
  require_a_site(program, parsed, options, strict);
  if (const FreeTypes free_types = infer_free_types(program); !free_types.empty()) {
    program.functions.clear();
    program.variables.clear();
    program.records.clear();
    program.names_in_macros.clear();
    program.initial_values.clear();
    Parsed typed = read(text, options, free_types, program);
    // Code that was skipped had no say in the types, so its first complaint is the true one.
    if (typed.skipped.size() == parsed.skipped.size()) typed.skipped = std::move(parsed.skipped);
    parsed = std::move(typed);
    require_a_site(program, parsed, options, strict);
  }
  if (options.only_parses) return;
  report_failures(program, parsed);
  localise_counters(program);
  program.generated = find_generated_code(program.sources, program.c_file);
  find_scripts(program, text, parsed, options);
  fit_sites(program, text);
  apply_pragmas_to_globals(text, program);
  find_call_effects(program, parsed, options);
  find_macro_facts(program, text, parsed);
  guard_undeclared_names(program, options);
  program.macro_facts.insert(program.macro_facts.end(), parsed.facts.begin(), parsed.facts.end());
}

}  // namespace frontend

void read_c(Program& program, const ReadOptions& options, std::set<std::string>& wanted_files) {
  frontend::check_limit(std::ssize(program.sources.file(0).text), limits::kSourceBytes, "bytes", {0, 0, 0});
  const bool is_cpp = program.form == InputForm::kCpp;
  if (std::optional<SourceFile> tidy = frontend::tidy_pasted_text(program.sources, 0, is_cpp)) {
    program.c_file = program.sources.add(std::move(*tidy));
  }
  try {
    frontend::read_c_file(program, options, wanted_files, false);
  } catch (Error& error) {
    const std::string language = frontend::other_language(program.sources.file(0).text);
    if (error.diagnostic.code == "expected" && !language.empty() && !is_cpp) {
      error.diagnostic.notes.push_back("This looks like " + language +
                                       ". polyplay reads C: `for (i = 0; i < n; i++) A[i][0] = 0;`.");
    }
    throw;
  }
}

}  // namespace polyplay
