// Where new code declares the variables that a region declares.
//
// Steps part the statements of a block, so its variables move to the start of the new code, with their
// attributes, and their initialisers become assignments. One that later code uses moves ahead of the guard.
// Where moving would change anything (a type, a lifetime, the stack that is needed) the variable stays:
// inside a loop its block becomes one statement, and elsewhere the region is given up for smaller ones.
#include <algorithm>
#include <climits>
#include <cmath>

#include "frontend/words.h"
#include "model/domains/predicates.h"
#include "model/regions/set_up.h"
#include "model/statements/bodies.h"
#include "model/statements/placement.h"
#include "model/symbolic/evaluator.h"
#include "support/sorting.h"

namespace polyplay::model {
namespace {

/// How many more bytes of stack new code may take than the original does.
constexpr long long kSpareStackBytes = 16 << 10;

std::vector<const Instruction*> declarators_of(const Analyses& in, const Construct& declaration) {
  std::vector<const Instruction*> declarators;
  for (const Instruction& instruction : in.scope.function.blocks[declaration.entry].instructions) {
    if (instruction.declares != nullptr) declarators.push_back(&instruction);
  }
  return declarators;
}

/// The innermost block, or `for` with a declaration, that holds the text. Null at the run's own level.
const Construct* block_around(Run run, SourceRange text) {
  for (const Construct& construct : run) {
    if (!construct.range.contains(text)) continue;
    if (const Construct* inner = block_around(construct.children, text)) return inner;
    if (construct.kind == Construct::kCompound || construct.kind == Construct::kFor) return &construct;
  }
  return nullptr;
}

bool has_loop_inside(const Construct& construct) {
  return construct.header >= 0 || std::ranges::any_of(construct.children, has_loop_inside);
}

/// Makes one statement of the block that holds `text`, at `node`, or throws if that would leave no loop round
/// it.
void keep_in_place(const Analyses& in, Refinements& more, NodeId node, SourceRange text,
                   const std::string& why) {
  const Construct* block = block_around(in.scope.run, text);
  const auto is_block = [&](const auto& entry) { return entry.first == block; };
  if (std::ranges::any_of(more.boxed_blocks, is_block)) return;
  const bool was_tried = std::ranges::any_of(in.trace.refinements.boxed_blocks, is_block);
  if (was_tried && !more.empty()) return;
  if (block == nullptr || was_tried || (in.flow.loop_of(node) == kNone && has_loop_inside(*block)))
    throw Error(Failure::kInput, "declaration", why, text);
  more.boxed_blocks.push_back({block, {Severity::kWarning, "declaration", why, text}});
}

void keep_in_place(const Analyses& in, Refinements& more, const Variable& variable, const std::string& why) {
  keep_in_place(in, more, in.trace.declared.at(&variable), variable.range, why);
}

bool has_fixed_lengths(const Analyses& in, const Type& type) {
  bool is_fixed = true;
  for (const Expr* length : lengths_in(type)) {
    const auto value = in.trace.row_lengths.find(length);
    is_fixed &= value != in.trace.row_lengths.end() && in.terms.is_fixed(value->second);
    for_each_expr(*length, [&](const Expr& part) {
      is_fixed &= part.kind != Expr::kVariable || !in.trace.assigned.contains(part.variable);
    });
  }
  return is_fixed;
}

bool has_const_member(const Type& type) {
  const Record* record = innermost(type).record;
  return record != nullptr && std::ranges::any_of(record->fields, [](const Field& field) {
           return is_read_only(*field.type) || has_const_member(*field.type);
         });
}

/// Whether `declare` gives C for this very type, also without an initialiser.
bool can_be_written(const Type& type) {
  if (type.kind == Type::kArray && !type.length) return false;
  if (type.spelling.empty()) return type.element && can_be_written(*type.element);
  return type.spelling != "__auto_type" && !type.spelling.ends_with("}");
}

/// Why the variable cannot be declared at the region's start and assigned later; empty if it can.
std::string obstacle_to_moving(const Analyses& in, const Variable& variable) {
  const std::string name = "`" + variable.name + "`";
  if (!has_fixed_lengths(in, *variable.type))
    return "The length of " + name + " is not known until the region has begun.";
  if (!can_be_written(assignable(*variable.type)) || variable.is_alias || variable.attributes_use_names)
    return "The declaration of " + name + " would mean something else in another place.";
  if (has_const_member(*variable.type)) return name + " has a `const` member, so it cannot be assigned to.";
  const std::vector<int>& items = in.trace.items_of[in.trace.declared.at(&variable)];
  const bool is_initialised = std::ranges::any_of(items, [&](int index) {
    const Item& item = in.trace.items[index];
    return item.instruction != nullptr && item.instruction->declares == &variable && item.expr != nullptr;
  });
  if (is_initialised && !is_symbolic(*variable.type) &&
      (size_in_bytes(*variable.type) > kSpareStackBytes || innermost(*variable.type).is_volatile)) {
    return "The initial value of " + name + " cannot be copied into it.";
  }
  return "";
}

bool is_variable_length(const Type& type) {
  return type.kind == Type::kArray && (!constant_value(*type.length) || is_variable_length(*type.element));
}

/// New code declares an array of variable length even where the original does not get to it. There its
/// lengths must be positive, small, and safe to compute.
void bound_unreached_array(const Analyses& in, Translator& translator, Refinements& more,
                           const Variable& variable) {
  const NodeId node = in.trace.declared.at(&variable);
  const std::string name = "`" + variable.name + "`";
  const isl::set unreached = in.domains.of(in.boxes.owner(node)).params().complement();
  if (!in.boxes.is_modelled(node) || may_be_skipped(in.trace, in.boxes, node) ||
      (in.flow.loop_of(node) == kNone && translator.parameters().is_possible(unreached)))
    return keep_in_place(in, more, variable, name + " takes room on the stack only where its block runs.");

  const std::vector<const Expr*> lengths = lengths_in(*variable.type);
  const long long elements =
      kSpareStackBytes / std::max(size_in_bytes(innermost(*variable.type)).value_or(1), 1LL);
  const auto longest = static_cast<long>(std::pow(elements, 1.0 / static_cast<double>(lengths.size())));
  isl::set is_small = isl::set::universe(unreached.space());
  for (const Expr* length : lengths) {
    const Term size = in.trace.resolver().value(in.trace.row_lengths.at(length));
    bool is_safe = in.affinity.is_affine(size);
    in.terms.for_each_atom(size, [&](AtomId id) { is_safe &= !in.terms.atom(id).may_fault; });
    if (!is_safe) {
      is_small = isl::set::empty(unreached.space());
      break;
    }
    const isl::pw_aff extent = translator.fixed_value(size);
    is_small = is_small.intersect(isl::manage(isl_pw_aff_pos_set(extent.copy())).params())
                   .intersect(extent.le_set(extent.domain().pw_aff_on_domain(longest)).params());
  }
  translator.parameters().add(
      Assumption::kInvalid, unreached.subtract(is_small),
      name + " would take room on the stack, although the original never declares it.", variable.range);
}

/// Arrays of different blocks are not on the stack together, as they would be at the start of new code.
void check_stack(const Variables& moved) {
  const auto bytes = [](const Variable* variable) {
    return size_in_bytes(*variable->type).value_or(variable->type->kind == Type::kArray ? LLONG_MAX : 0);
  };
  std::vector<const Variable*> largest_first(moved.begin(), moved.end());
  std::erase_if(largest_first, [](const Variable* variable) { return is_symbolic(*variable->type); });
  sort_by(largest_first, [&](const Variable* variable) { return -bytes(variable); });
  std::vector<const Variable*> together;
  long long spare = kSpareStackBytes;
  for (const Variable* variable : largest_first) {
    const auto other = std::ranges::find_if(
        together, [&](const Variable* one) { return !one->scope.overlaps(variable->scope); });
    if (other == together.end()) {
      together.push_back(variable);
    } else if (bytes(variable) <= spare) {
      spare -= bytes(variable);
    } else {
      throw Error(Failure::kInput, "declaration",
                  "`" + variable->name + "` would be on the stack together with `" + (*other)->name +
                      "` of another block.",
                  variable->range);
    }
  }
}

/// A compound literal lives to the end of its block, which in new code may be the end of its statement.
void check_compound_literals(const Analyses& in, const Candidates& candidates, Refinements& more) {
  for (const Candidate& candidate : candidates) {
    if (candidate.box != nullptr && !candidate.box->source.empty()) continue;
    for (const Item* item : candidate.items) {
      const auto is_literal = [](const Expr& part) {
        return part.kind == Expr::kOpaque && part.text.starts_with('(') && part.text.ends_with('}');
      };
      const auto may_keep_address = [](const Expr& part) {
        return part.kind == Expr::kAssign && !part.type->is_integer() && part.type->kind != Type::kFloating;
      };
      if (item->expr != nullptr && has_part(*item->expr, is_literal) &&
          has_part(*item->expr, may_keep_address))
        keep_in_place(in, more, item->node, item->range(),
                      "This compound literal must last to the end of its block.");
    }
  }
}

/// Whether this text may use the name in any build, and in any sense: as a type or an enumerator too.
bool may_use_name(const Program& program, SourceRange text, const std::string& name) {
  const auto holds = [&](const NameInMacro& used) { return used.name == name && text.contains(used.use); };
  const auto changes = [&](const MacroFact& fact) {
    return fact.for_preprocessor && text.overlaps(fact.range);
  };
  return names_in(program.sources.text(text)).contains(name) ||
         std::ranges::any_of(program.names_in_macros, holds) ||
         std::ranges::any_of(program.macro_facts, changes);
}

bool is_needed_after(const Analyses& in, const Variable& variable) {
  const SourceRange range = in.scope.range;
  if (in.scope.facts.is_mentioned_after(&variable, range.end)) return true;
  if (variable.scope.file != range.file || variable.scope.end <= range.end) return false;
  const Program& program = in.scope.program;
  const SourceRange later{range.file, range.end, variable.scope.end};
  return may_use_name(program, later, variable.name) ||
         (in.scope.facts.is_exposed(&variable) && !names_in(program.sources.text(later)).empty());
}

std::string as_assignments(const Sources& sources, const Construct& declaration,
                           const std::vector<const Instruction*>& declarators) {
  const SourceRange range = declaration.range;
  std::string text(sources.text({range.file, range.begin, std::max(range.begin, declaration.labels_end)}));
  bool assigns = false;
  for (const Instruction* declarator : declarators) {
    if (!declarator->effect) continue;
    text += (text.empty() ? "" : " ") + to_c(sources, Body{{initialisation(*declarator)}});
    assigns = true;
  }
  return assigns ? text : text + ";";
}

/// Why the declarator of `declaration` cannot move ahead of the guard; empty if it can.
std::string obstacle_to_hoisting(const Analyses& in, const Construct& declaration,
                                 const Instruction& declarator) {
  const Program& program = in.scope.program;
  const Variable& variable = *declarator.declares;
  const std::string name = "`" + variable.name + "`";
  const auto is_namesake = [&](const Variable* other) {
    return other->name == variable.name && !in.trace.declared.contains(other);
  };
  const SourceRange ahead{in.scope.range.file, in.scope.range.begin, variable.range.begin};
  if (!declaration.spelled || std::ranges::any_of(in.trace.mentioned, is_namesake) ||
      (variable.hides_another && may_use_name(program, ahead, variable.name)))
    return "The declaration of " + name + " cannot move ahead of the loops.";
  if (std::string why = obstacle_to_moving(in, variable); !why.empty()) return why;
  // An initialiser that is printed anew would hold, in the fallback too, this build's macros.
  const auto touches = [&](const MacroFact& fact) { return declaration.range.overlaps(fact.range); };
  if (declarator.effect && !declarator.initialiser.known() &&
      std::ranges::any_of(program.macro_facts, touches))
    return "The initial value of " + name + " may differ in another build.";
  // Ahead of the guard, nothing has yet tested that the original gets as far as this declaration.
  if (is_variable_length(*variable.type) && &declaration != in.scope.run.data())
    return name + " takes room on the stack only from here on.";
  return "";
}

/// Returns the variables whose declarations move ahead of the region.
Variables hoist_declarations(const Analyses& in, Placement& placement) {
  const Sources& sources = in.scope.program.sources;
  Variables hoisted;
  SourceRange rest = placement.range;
  for (const Construct& construct : in.scope.run) {
    if (construct.kind != Construct::kDeclaration) continue;
    const std::vector<const Instruction*> declarators = declarators_of(in, construct);
    if (std::ranges::none_of(declarators,
                             [&](const Instruction* one) { return is_needed_after(in, *one->declares); }))
      continue;
    for (const Instruction* declarator : declarators) {
      const Variable& variable = *declarator->declares;
      // In C++, overloads and templates could tell that a `const` is gone, and a `T` may be a class.
      const Type& type = *variable.type;
      if (in.scope.program.form == InputForm::kCpp &&
          (variable.stand_in || type.is_const || type.is_dependent || !is_symbolic(type)))
        throw Error(Failure::kInput, kSetUp, "This sets up the loops beside it.", variable.range);
      if (const std::string why = obstacle_to_hoisting(in, construct, *declarator); !why.empty())
        throw Error(Failure::kInput, "declaration", why, variable.range);
      hoisted.insert(&variable);
      placement.declarations.push_back(variable.attributes +
                                       declare(assignable(*variable.type), variable.name) + ";");
    }
    placement.fallback += sources.text({rest.file, rest.begin, std::max(rest.begin, construct.range.begin)});
    placement.fallback += as_assignments(sources, construct, declarators);
    rest.begin = construct.range.end;
  }
  placement.fallback += sources.text(rest);
  return hoisted;
}

}  // namespace

OrRefinements<Placement> place_declarations(const Analyses& in, Translator& translator,
                                            const Candidates& candidates,
                                            const std::vector<Statement>& statements) {
  Placement placement{.range = in.scope.range};
  Refinements more;
  Variables moved = hoist_declarations(in, placement);
  Variables locals;
  for (const Statement& statement : statements) {
    for (const Variable* variable : statement.body.variables) {
      if (!in.trace.declared.contains(variable) || moved.contains(variable)) continue;
      if (variable->is_reference()) {
        if (statement.body.binding_of(variable) == nullptr || statement.body.hides(variable))
          keep_in_place(
              in, more, *variable,
              "What the reference `" + variable->name + "` is bound to does not follow from the iterators.");
      } else if (const std::string why = obstacle_to_moving(in, *variable); !why.empty()) {
        keep_in_place(in, more, *variable, why);
      } else if (statement.body.binding_of(variable) == nullptr) {
        locals.insert(variable);
      }
    }
  }
  check_compound_literals(in, candidates, more);
  if (!more.empty()) return more;
  placement.locals.assign(locals.begin(), locals.end());
  for (const Variable* variable : locals) {
    if (is_variable_length(*variable->type)) bound_unreached_array(in, translator, more, *variable);
  }
  moved.merge(locals);
  check_stack(moved);
  if (!more.empty()) return more;
  return placement;
}

}  // namespace polyplay::model
