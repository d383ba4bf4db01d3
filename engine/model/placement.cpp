// How a region sits in its file: which declarations move ahead of it, its fallback, and the macros that it
// rests on.
#include <algorithm>

#include "model/evaluator.h"
#include "model/region.h"
#include "model/text.h"

namespace polyplay::model {
namespace {

bool overlaps(SourceRange a, SourceRange b) { return a.file == b.file && a.begin < b.end && b.begin < a.end; }

TypePtr without_const(const TypePtr& type) {
  Type plain = *type;
  plain.is_const = false;
  if (plain.kind == Type::kArray) plain.element = without_const(plain.element);
  return std::make_shared<Type>(plain);
}

std::vector<const Instruction*> declarators_of(const Region& region, const Construct& declaration) {
  std::vector<const Instruction*> declarators;
  for (const Instruction& instruction : region.scope.function.blocks[declaration.entry].instructions) {
    if (instruction.declares != nullptr) declarators.push_back(&instruction);
  }
  return declarators;
}

/// Generated code declares the region's variables at its start, so their types must make sense there.
void check_movable(Region& region, const Variable& variable) {
  for (const Expr* length : lengths_in(*variable.type)) {
    for_each_expr(*length, [&](const Expr& part) {
      const bool varies = part.kind == Expr::kVariable && region.trace.assigned.contains(part.variable);
      const auto value = region.trace.row_lengths.find(length);
      if (!varies && value != region.trace.row_lengths.end() && region.terms.is_fixed(value->second)) return;
      throw Error(Failure::kInput, "declaration",
                  "The length of `" + variable.name + "` is not known until the region has begun.",
                  variable.range);
    });
    const Term size = region.resolver.value(region.trace.row_lengths.at(length));
    if (variable.type->kind != Type::kArray || region.terms.as_constant(size) ||
        !region.affinity.is_affine(size))
      continue;
    const isl::pw_aff extent = region.translator.fixed_value(size);
    region.parameters.add(Assumption::kAssumed, isl::manage(isl_pw_aff_nonneg_set(extent.copy())).params(),
                          "The length of `" + variable.name + "` is not negative.", length->range);
  }
}

bool is_needed_after(const Region& region, const Variable& variable) {
  const SourceRange range = region.scope.range;
  if (region.scope.facts.is_mentioned_after(&variable, range.end)) return true;
  if (variable.scope.file != range.file || variable.scope.end <= range.end) return false;
  const std::vector<std::string_view> later =
      identifiers_in(region.scope.program.sources.text({range.file, range.end, variable.scope.end}));
  return std::ranges::count(later, variable.name) > 0 ||
         (!later.empty() && region.scope.facts.is_exposed(&variable));
}

std::string as_assignments(const Sources& sources, const Construct& declaration,
                           const std::vector<const Instruction*>& declarators) {
  const std::string_view whole = sources.text(declaration.range);
  std::string text(whole.substr(0, skip_labels(whole)));
  std::string separator;
  for (const Instruction* declarator : declarators) {
    if (!declarator->effect) continue;
    const Initialiser parts = initialiser_of(sources, *declarator);
    text += std::exchange(separator, "; ") + parts.before + declarator->declares->name + parts.between;
    text +=
        parts.value.known() ? std::string(sources.text(parts.value)) : to_c(*declarator->effect->operands[1]);
    text += parts.after;
  }
  return text + ";";
}

/// Returns the variables whose declarations move ahead of the region.
Variables hoist_declarations(Region& region) {
  Placement& placement = region.scop.placement;
  const Sources& sources = region.scope.program.sources;
  Variables hoisted;
  SourceRange rest = placement.range;
  for (const Construct& construct : region.run) {
    if (construct.kind != Construct::kDeclaration) continue;
    const std::vector<const Instruction*> declarators = declarators_of(region, construct);
    if (std::ranges::none_of(declarators,
                             [&](const Instruction* one) { return is_needed_after(region, *one->declares); }))
      continue;
    for (const Instruction* declarator : declarators) {
      const Variable& variable = *declarator->declares;
      const auto is_hidden = [&](const Variable* other) {
        return other->name == variable.name && !region.trace.declared.contains(other);
      };
      if (!construct.spelled || std::ranges::any_of(region.trace.mentioned, is_hidden)) {
        throw Error(Failure::kInput, "declaration",
                    "The declaration of `" + variable.name + "` cannot move ahead of the loops.",
                    variable.range);
      }
      check_movable(region, variable);
      hoisted.insert(&variable);
      placement.declarations.push_back(declare(*without_const(variable.type), variable.name) + ";");
    }
    placement.fallback += sources.text({rest.file, rest.begin, std::max(rest.begin, construct.range.begin)});
    placement.fallback += as_assignments(sources, construct, declarators);
    rest.begin = construct.range.end;
  }
  placement.fallback += sources.text(rest);
  return hoisted;
}

void find_locals(Region& region, const Variables& hoisted) {
  Variables locals;
  for (const Statement& statement : region.scop.statements) {
    Variables used(statement.body.hidden.begin(), statement.body.hidden.end());
    for (const Body::Mention& mention : statement.body.mentions) used.insert(mention.variable);
    for (const Variable* variable : used) {
      if (!region.trace.declared.contains(variable)) continue;
      const bool is_bound = std::ranges::count(statement.body.bindings, variable, &Binding::variable) > 0;
      if (is_bound) check_movable(region, *variable);
      if (!is_bound && !hoisted.contains(variable)) locals.insert(variable);
    }
  }
  for (const Variable* variable : locals) check_movable(region, *variable);
  region.scop.placement.locals.assign(locals.begin(), locals.end());
}

/// Whether the model knows nothing of the value that the variable gets.
bool is_data(const Region& region, const Variable& variable, const VariableUse& use) {
  return variable.type->kind == Type::kFloating || region.terms.as(Atom::kUnknown, use.after) != nullptr;
}

/// A macro matters unless it is only copied along, in data that a statement computes.
void choose_macro_facts(Region& region) {
  if (region.scope.program.macro_facts.empty()) return;
  std::vector<SourceRange> relied_on = region.relied_on;
  std::vector<SourceRange> copied;
  for (const Unit& unit : region.units) {
    for (const Item* item : unit.items) {
      const auto computes_value = [&](const auto& entry) {
        return entry.second.assigns && !is_data(region, *entry.first, entry.second);
      };
      if (!unit.runs || item->instruction == nullptr || item->expr == nullptr ||
          std::ranges::any_of(item->variables, computes_value))
        continue;
      copied.push_back(item->range());
      for_each_expr(*item->expr, [&](const Expr& part) {
        const bool is_address = part.kind == Expr::kSubscript || part.type->kind == Type::kPointer;
        const bool chooses = part.kind == Expr::kConditional ||
                             (part.kind == Expr::kBinary && (part.text == "&&" || part.text == "||"));
        if (is_address) relied_on.push_back(part.range);
        if (chooses) relied_on.push_back(part.operands[0]->range);
      });
    }
  }
  std::vector<SourceRange> declarations;
  for (const Variable* variable : region.trace.mentioned) {
    declarations.push_back(variable->range);
    for (const Type* level = variable->type.get(); level->element; level = level->element.get()) {
      // The first extent matters only to an overlap test, which says so itself.
      if (level->length && level != variable->type.get()) relied_on.push_back(level->length->range);
    }
  }
  std::set<std::string> seen;
  for (const MacroFact& fact : region.scope.program.macro_facts) {
    const auto touches = [&](SourceRange range) { return overlaps(range, fact.range); };
    const auto holds = [&](SourceRange range) { return range.contains(fact.range); };
    const bool is_inside =
        touches(region.scope.range) && (fact.for_preprocessor || std::ranges::none_of(copied, holds));
    if ((is_inside || std::ranges::any_of(relied_on, touches) ||
         std::ranges::any_of(declarations, touches)) &&
        seen.insert(fact.condition).second) {
      region.scop.placement.macro_facts.push_back(fact);
    }
  }
}

}  // namespace

void build_placement(Region& region) {
  region.scop.placement.range = region.scope.range;
  find_locals(region, hoist_declarations(region));
  choose_macro_facts(region);
}

}  // namespace polyplay::model
