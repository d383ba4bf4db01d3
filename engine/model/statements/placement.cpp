#include "model/statements/placement.h"

#include <algorithm>

#include "frontend/words.h"
#include "model/statements/bodies.h"
#include "model/symbolic/evaluator.h"

namespace polyplay::model {
namespace {

/// New code does not keep recomputed variables up to date. A nest's own text can do without them if it sets
/// each one before it reads it, and if that changes nothing that other statements are recomputed from.
bool can_run_as_written(const Analyses& in, const Construct& nest, const Candidate& candidate) {
  return std::ranges::all_of(candidate.variables, [&](const auto& entry) {
    const Variable* variable = entry.first;
    const bool is_own = in.trace.declared.contains(variable) && nest.range.contains(variable->range);
    if (is_own || !in.trace.assigned.contains(variable)) return true;
    if (candidate.loads.contains(variable) || candidate.stores.contains(variable)) return true;
    return variable->type->is_integer() && !in.trace.declared.contains(variable) &&
           !in.scope.facts.is_read_from(variable, nest.entry);
  });
}

void find_source_nests(const Analyses& in, Translator& translator, const Candidates& candidates,
                       Placement& placement, std::vector<SourceRange>& relied_on) {
  if (!in.scope.program.has_authors_text() || in.scope.run.size() < 2) return;
  for (const Construct& construct : in.scope.run) {
    if (construct.header < 0 || !is_self_contained(in.scope.program.sources, construct)) continue;
    SourceNest nest;
    bool can_run = true;
    for (const Candidate& candidate : candidates) {
      if (!construct.range.overlaps(candidate.range)) continue;
      can_run = can_run && construct.range.contains(candidate.range) &&
                can_run_as_written(in, construct, candidate);
      if (candidate.statement != kNone) nest.statements.insert(candidate.statement);
    }
    // A jump from an earlier statement may pass over the nest.
    const NodeId entry = in.flow.node_of(construct.entry);
    if (!can_run || nest.statements.empty() || in.flow.common_post_dominator(0, entry) != entry ||
        in.flow.loop_of(entry) != kNone) {
      continue;
    }
    Bodies written = body_of_construct(in, translator, candidates, construct);
    nest.body = std::move(written.bodies[0]);
    relied_on.insert(relied_on.end(), written.relied_on.begin(), written.relied_on.end());
    // A pragma in the text would miss the new name that a moved variable may get.
    const auto is_moved = [&](const Variable* variable) { return in.trace.declared.contains(variable); };
    if (directives_in(in.scope.program.sources.text(construct.range)).empty() ||
        std::ranges::none_of(nest.body.variables, is_moved))
      placement.nests.push_back(std::move(nest));
  }
}

/// Whether the model knows nothing of the value that the variable gets.
bool is_data(const Analyses& in, const Variable& variable, const VariableUse& use) {
  return variable.type->kind == Type::kFloating || in.terms.as(Atom::kUnknown, use.after) != nullptr;
}

/// A macro matters unless it is only copied along, in data that a statement computes.
void choose_macro_facts(const Analyses& in, const Candidates& candidates, std::vector<SourceRange> relied_on,
                        Placement& placement) {
  if (in.scope.program.macro_facts.empty()) return;
  for (const Pragma* pragma : in.scope.pragmas) relied_on.push_back(pragma->range);
  std::vector<SourceRange> copied;
  for (const Candidate& candidate : candidates) {
    for (const Item* item : candidate.items) {
      const auto computes_value = [&](const auto& entry) {
        return entry.second.assigns && !is_data(in, *entry.first, entry.second);
      };
      if (!candidate.runs || item->instruction == nullptr || item->expr == nullptr ||
          std::ranges::any_of(item->variables, computes_value))
        continue;
      copied.push_back(item->range());
      for_each_expr(*item->expr, [&](const Expr& part) {
        const bool is_address = part.kind == Expr::kSubscript || part.type->kind == Type::kPointer;
        const bool chooses = part.kind == Expr::kConditional || is_logical(part.op);
        if (is_address) relied_on.push_back(part.range);
        if (chooses) relied_on.push_back(part.operands[0]->range);
      });
    }
  }
  std::vector<SourceRange> declarations;
  for (const Variable* variable : in.trace.mentioned) {
    // A name from C's library has no declaration, and its range is only the place of its first use.
    if (variable->storage != Variable::kGlobal || !variable->declarations.empty())
      relied_on.push_back(variable->range);
    declarations.insert(declarations.end(), variable->declarations.begin(), variable->declarations.end());
    for (const Type* level = variable->type.get(); level->element; level = level->element.get()) {
      // The first extent matters only to an overlap test, which says so itself.
      if (level->length && level != variable->type.get()) relied_on.push_back(level->length->range);
    }
  }
  std::set<std::string> seen;
  for (const MacroFact& fact : in.scope.program.macro_facts) {
    const auto touches = [&](SourceRange range) { return range.overlaps(fact.range); };
    const auto holds = [&](SourceRange range) { return range.contains(fact.range); };
    const bool is_inside =
        touches(in.scope.range) &&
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
      placement.macro_facts.push_back(fact);
    }
  }
}

/// Plain `char` is signed here, but not on every target, nor under `-funsigned-char`.
void test_sign_of_char(const Analyses& in, Placement& placement) {
  const auto is_plain_char = [](const TypePtr& type) { return type && type->spelling == "char"; };
  for (const Item& item : in.trace.items) {
    std::vector<Term> modelled{in.trace.choices[item.node]};
    for (const MemoryUse& use : item.memory) modelled.insert(modelled.end(), {use.address, use.guard});
    for (const auto& [variable, use] : item.variables) modelled.push_back(use.after);
    bool found = false;
    for (const Term term : modelled) {
      if (term == kNone) continue;
      in.terms.for_each_atom(term, [&](AtomId id) {
        found |= is_plain_char(in.terms.atom(id).type) && in.affinity.is_affine(in.terms.of_atom(id));
      });
    }
    if (found) return placement.macro_facts.push_back({"(char)-1 < 0", false, item.range()});
  }
}

}  // namespace

Placement complete_placement(const Analyses& in, Translator& translator, const Candidates& candidates,
                             Placement placement, std::vector<SourceRange> relied_on) {
  find_source_nests(in, translator, candidates, placement, relied_on);
  choose_macro_facts(in, candidates, std::move(relied_on), placement);
  if (in.scope.program.has_authors_text()) test_sign_of_char(in, placement);
  return placement;
}

}  // namespace polyplay::model
