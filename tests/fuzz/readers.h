// Feeds any bytes to the C, C++ and JSON readers, and checks what they promise of their results.
#pragma once

#include <string_view>

#include "frontend/c/walk.h"
#include "frontend/frontend.h"
#include "promises.h"

namespace polyplay::fuzz {

inline void check_range(const Sources& sources, SourceRange given) {
  for (const SourceRange range : {given, sources.origin(given)}) {
    if (!range.known()) continue;
    require(range.file >= 0 && range.file < sources.size() && 0 <= range.begin && range.begin <= range.end &&
                range.end <= std::ssize(sources.file(range.file).text),
            "a range lies within its file");
  }
}

inline void check_function(const Program& program, const Function& function) {
  for (const Block& block : function.blocks) {
    const Terminator& way = block.terminator;
    const size_t counts[] = {1, 2, way.cases.size() + 1, 1, 0, 0};
    require(way.targets.size() == counts[way.kind], "a terminator has its targets");
    for (const BlockId target : way.targets)
      require(target >= 0 && target < std::ssize(function.blocks), "a target is a block");
    for (const Instruction& instruction : block.instructions) check_range(program.sources, instruction.range);
  }
  frontend::for_each_root(function,
                          [](const Expr& root) { require(!to_c(root).empty(), "an expression prints"); });
  frontend::for_each_node(function, [&](const Expr& expr) {
    require(expr.type != nullptr, "an expression has a type");
    check_range(program.sources, expr.range);
    constant_value(expr);
  });
  for (const Site& site : function.sites) {
    const Construct& compound = frontend::compound_of(function, site);
    require(compound.kind == Construct::kCompound && site.first < site.last &&
                site.last <= std::ssize(compound.children),
            "a site is a run of statements");
    const SourceRange range = frontend::range_of(function, site);
    require(range.file == program.c_file && !program.parts_a_tie(range), "a site can be replaced");
  }
  try {
    if (!function.sites.empty()) write_json(program, function);
  } catch (const Error& error) {
    check_range(program.sources, error.diagnostic.range);
  }
}

/// Returns whether the text was read.
inline bool read_anything(std::string_view text, InputForm form) {
  Program program;
  program.form = form == InputForm::kCpp ? form : InputForm::kC;
  program.sources.add({"input.c", std::string(text)});
  const ReadOptions options = {.defines = {"N=8"},
                               .files = {{"a.h", "#pragma once\n#define M (N + 1)\ntypedef float real;\n"}}};
  std::set<std::string> wanted_files;
  try {
    if (form == InputForm::kJson) {
      read_json(program, 0, options);
    } else if (form == InputForm::kMlir) {
      read_mlir(program, options);
    } else {
      read_c(program, options, wanted_files);
    }
    for (const Variable& variable : program.variables) {
      declare(*variable.type, variable.name);
      size_in_bytes(*variable.type);
    }
    for (const Diagnostic& warning : program.warnings) check_range(program.sources, warning.range);
    for (const MacroFact& fact : program.macro_facts) check_range(program.sources, fact.range);
    for (const Function& function : program.functions) check_function(program, function);
    return true;
  } catch (const Error& error) {
    check_range(program.sources, error.diagnostic.range);
    return false;
  }
}

}  // namespace polyplay::fuzz
