#include "frontend/facts/undeclared.h"

#include <algorithm>

#include "frontend/c/walk.h"
#include "frontend/facts/macro_facts.h"

namespace polyplay::frontend {
namespace {

constexpr size_t kMostWarnings = 20;

/// A test that is true of a variable, and of a macro made of numbers and operators alone. Any other macro
/// could use what the loops change, and even its value cannot be asked for where the guard stands.
std::string is_fixed_test(const Program& program) {
  std::string letters = "eEfFlLuUxX";
  for (const Variable& variable : program.variables) {
    const std::string& name = variable.name;
    if (!name.empty() && name.find_first_not_of(letters + "0123456789") == std::string::npos)
      std::erase(letters, name[0]);
  }
  return std::string(kTextMacros) +
         "#define POLYPLAY_IS_FIXED(x) (!__builtin_strcmp(#x, POLYPLAY_TEXT(x)) || "
         "!POLYPLAY_TEXT(x)[__builtin_strspn(POLYPLAY_TEXT(x), \"0123456789.+-*/%<>() " +
         letters + "\")])\n";
}

/// True of one operand, which needs no parentheses, if it is a signed integer and its value fits an `int`.
constexpr std::string_view kIsInt =
    "#define POLYPLAY_IS_INT(x) ((!!x) == !!(x) && (1048576UL * x) == 1048576UL * (x) && "
    "((x) * 0 - 1) / 2 == 0 && (x) == (int)(x))\n";

void add_facts(Program& program, const Expr& use, bool is_assigned, const std::string& is_fixed) {
  const Variable& name = *use.variable;
  if (is_assigned || name.type->element) {
    program.macro_facts.push_back({"!defined(" + name.name + ")", true, use.range});
    return;
  }
  program.macro_facts.push_back(
      {"POLYPLAY_IS_FIXED(" + name.name + ")", false, use.range, is_fixed, MacroFact::kStatement});
  if (name.type->is_integer())
    program.macro_facts.push_back(
        {"POLYPLAY_IS_INT(" + name.name + ")", false, use.range, std::string(kIsInt)});
}

}  // namespace

void guard_undeclared_names(Program& program, const ReadOptions& options) {
  const std::string is_fixed = is_fixed_test(program);
  std::set<int> reported;
  for (const Function& function : program.functions) {
    if (!function.name || function.sites.empty()) continue;
    const SourceRange sites =
        join(range_of(function, function.sites.front()), range_of(function, function.sites.back()));
    std::set<const Variable*> assigned;
    for_each_node(function, [&](const Expr& expr) {
      if (expr.kind == Expr::kAssign || expr.kind == Expr::kIncrement)
        assigned.insert(expr.operands[0]->variable);
    });
    for_each_node(function, [&](const Expr& expr) {
      const Variable* name = expr.variable;
      if (!name || name->storage != Variable::kFree || !sites.contains(expr.range)) return;
      if (program.calls[name->index].is_presumed_pure || options.pure.contains(name->name)) return;
      add_facts(program, expr, assigned.contains(name), is_fixed);
      if (name->type->kind == Type::kFunction || reported.size() >= kMostWarnings ||
          !reported.insert(name->index).second) {
        return;
      }
      program.warnings.push_back({Severity::kWarning, "undeclared",
                                  ticked(name->name) + " is not declared; it is taken to be " +
                                      ticked(declare(*name->type, name->name)) + ".",
                                  expr.range});
    });
  }
}

}  // namespace polyplay::frontend
