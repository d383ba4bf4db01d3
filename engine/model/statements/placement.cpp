// How a region sits in its file: the macros that it rests on, and the nests that can keep their own text.
#include <algorithm>

#include "model/region.h"
#include "model/statements/text.h"
#include "model/symbolic/evaluator.h"

namespace polyplay::model {
namespace {

/// New code does not keep recomputed variables up to date. A nest's own text can do without them if it sets
/// each one before it reads it, and if that changes nothing that other statements are recomputed from.
bool can_run_as_written(const Region& region, const Construct& nest, const Unit& unit) {
  return std::ranges::all_of(unit.variables, [&](const auto& entry) {
    const Variable* variable = entry.first;
    const bool is_own = region.trace.declared.contains(variable) && nest.range.contains(variable->range);
    if (is_own || !region.trace.assigned.contains(variable)) return true;
    if (unit.loads.contains(variable) || unit.stores.contains(variable)) return true;
    return variable->type->is_integer() && !region.trace.declared.contains(variable) &&
           !region.scope.facts.is_read_from(variable, nest.entry);
  });
}

void find_source_nests(Region& region) {
  if (region.scope.program.form != InputForm::kC || region.run.size() < 2) return;
  for (const Construct& construct : region.run) {
    if (construct.header < 0 || !is_self_contained(region, construct)) continue;
    SourceNest nest;
    bool can_run = true;
    for (const Unit& unit : region.units) {
      if (!construct.range.overlaps(unit.range)) continue;
      can_run =
          can_run && construct.range.contains(unit.range) && can_run_as_written(region, construct, unit);
      if (unit.statement != kNone) nest.statements.insert(unit.statement);
    }
    // A jump from an earlier statement may pass over the nest.
    const NodeId entry = region.flow.node_of(construct.entry);
    if (!can_run || nest.statements.empty() || region.flow.common_post_dominator(0, entry) != entry ||
        region.loop_of(entry) != kNone) {
      continue;
    }
    nest.body = body_of_construct(region, construct);
    // A pragma in the text would miss the new name that a moved variable may get.
    const auto is_moved = [&](const Body::Mention& mention) {
      return region.trace.declared.contains(mention.variable);
    };
    if (directives_in(nest.body.text).empty() || std::ranges::none_of(nest.body.mentions, is_moved))
      region.scop.placement.nests.push_back(std::move(nest));
  }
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
    relied_on.push_back(variable->range);
    declarations.insert(declarations.end(), variable->declarations.begin(), variable->declarations.end());
    for (const Type* level = variable->type.get(); level->element; level = level->element.get()) {
      // The first extent matters only to an overlap test, which says so itself.
      if (level->length && level != variable->type.get()) relied_on.push_back(level->length->range);
    }
  }
  std::set<std::string> seen;
  for (const MacroFact& fact : region.scope.program.macro_facts) {
    const auto touches = [&](SourceRange range) { return range.overlaps(fact.range); };
    const auto holds = [&](SourceRange range) { return range.contains(fact.range); };
    const bool is_inside =
        touches(region.scope.range) &&
        (fact.for_preprocessor || fact.concern != MacroFact::kValue || std::ranges::none_of(copied, holds));
    const bool qualifies =
        fact.concern == MacroFact::kDeclaration && std::ranges::any_of(declarations, touches);
    if (!is_inside && !qualifies && std::ranges::none_of(relied_on, touches)) continue;
    if (fact.condition.empty()) {
      throw Error(
          Failure::kInput, "macro",
          "This rests on a macro that another compilation may define differently, and that is undefined "
          "before new code could test it.",
          fact.range, {"Move its `#undef` below the loops."});
    }
    if (seen.insert(fact.condition).second) {
      region.scop.placement.macro_facts.push_back(fact);
    }
  }
}

/// Plain `char` is signed here, but not on every target, nor under `-funsigned-char`.
void test_sign_of_char(Region& region) {
  const auto is_plain_char = [](const TypePtr& type) { return type && type->spelling == "char"; };
  for (const Item& item : region.trace.items) {
    std::vector<Term> modelled{region.trace.choices[item.node]};
    for (const MemoryUse& use : item.memory) modelled.insert(modelled.end(), {use.address, use.guard});
    for (const auto& [variable, use] : item.variables) modelled.push_back(use.after);
    bool found = false;
    for (const Term term : modelled) {
      if (term == kNone) continue;
      region.terms.for_each_atom(term, [&](AtomId id) {
        found |=
            is_plain_char(region.terms.atom(id).type) && region.affinity.is_affine(region.terms.of_atom(id));
      });
    }
    if (found) return region.scop.placement.macro_facts.push_back({"(char)-1 < 0", false, item.range()});
  }
}

}  // namespace

void build_placement(Region& region) {
  find_source_nests(region);
  choose_macro_facts(region);
  if (region.scope.program.form == InputForm::kC) test_sign_of_char(region);
}

}  // namespace polyplay::model
