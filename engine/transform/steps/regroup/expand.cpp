// `expand`: gives a scalar one cell for each iteration of the loops around its uses.
//
// Whether each value still reaches its reads is for legality to judge.
#include "transform/steps/regroup/expand.h"

#include <algorithm>

#include "transform/call.h"
#include "transform/steps/table.h"
#include "transform/words.h"

namespace polyplay::transform::steps {
namespace {

int scalar_called(const Call& call, const Step::Word& word, size_t from) {
  const std::vector<Array>& arrays = call.draft.scop().arrays;
  for (size_t k = from; k < arrays.size(); ++k) {
    if (arrays[k].variable == nullptr ||
        (arrays[k].name != word.text && arrays[k].variable->name != word.text))
      continue;
    if (arrays[k].is_scalar()) return static_cast<int>(k);
    if (from == 0) {
      throw Error(Failure::kUsage, "not-scalar",
                  "`expand` takes a scalar, and " + backticked(word.text) + " is an array.", word.range);
    }
  }
  if (from > 0) return -1;
  std::vector<std::string> names;
  for (const Array& array : arrays) {
    if (array.variable != nullptr && array.is_scalar()) names.push_back(array.name);
  }
  throw Error(Failure::kUsage, "unknown-scalar",
              "These loops keep no data in a scalar " + backticked(word.text) + ".", word.range,
              suggestions(word.text, names, "Their scalars are"));
}

bool touches(const Statement& statement, int array, bool writing) {
  return std::ranges::any_of(statement.accesses, [&](const Access& access) {
    return access.array == array && (!writing || access.kind != Access::kRead);
  });
}

/// A statement outside the loops uses the cell that holds the value which it reads, or else cell 0.
isl::map cell_outside_loops(const Subject& subject, int statement, const Expansion& so_far, size_t rank) {
  const isl::set& domain = subject.scop.statements[statement].domain;
  const isl::map zero =
      isl::multi_aff::zero(domain.space().add_unnamed_tuple(rank)).as_map().intersect_domain(domain);
  isl::map cell = isl::map::empty(zero.space());
  for (const Dependence& flow : subject.dependences.value_based) {
    if (flow.kind != Dependence::kFlow || flow.array != so_far.array || flow.sink != statement) continue;
    const isl::map source =
        isl::union_map(flow.relation.reverse()).apply_range(so_far.cell).extract_map(zero.space());
    cell = cell.unite(source);
  }
  return cell.unite(isl::manage(isl_map_subtract_domain(zero.copy(), cell.domain().release()))).coalesce();
}

/// One expansion for each loop in which the scalar is private, or else over the loops around all its uses.
std::vector<Expansion> expansions_of(const Call& call, int array) {
  const Scop& scop = call.draft.scop();
  const std::string name = backticked(scop.arrays[array].name);
  if (scop.arrays[array].indirect_use) {
    throw Error(Failure::kIllegal, "cannot-expand",
                "Expanding " + name +
                    " would change the result: a pointer or a call reaches it too, and would miss its cells.",
                call.step.range,
                {"That happens at " +
                 backticked(std::string(
                     call.draft.subject->program->sources.text(*scop.arrays[array].indirect_use))) +
                 "."});
  }
  std::vector<Expansion> expansions;
  for (const PrivateVariable& variable : call.draft.subject->dependences.privates) {
    if (variable.array == array) expansions.push_back({array, variable.to_iteration});
  }
  if (!expansions.empty()) return expansions;

  std::vector<const Statement*> users;
  std::vector<Iterator> shared;
  for (const Statement& statement : scop.statements) {
    if (statement.iterators.empty() || !touches(statement, array, false)) continue;
    if (users.empty()) shared = statement.iterators;
    shared.erase(std::ranges::mismatch(shared, statement.iterators, {}, &Iterator::loop, &Iterator::loop).in1,
                 shared.end());
    users.push_back(&statement);
  }
  if (std::ranges::none_of(users, [&](const Statement* user) { return touches(*user, array, true); })) {
    call.fail("nothing-to-expand", "No loop writes " + name + ", so there is nothing to expand.");
  }
  const auto refuse = [&](const std::string& why) {
    throw Error(Failure::kIllegal, "cannot-expand",
                "Expanding " + name + " would change the result: " + why + ".", call.step.range);
  };
  if (shared.empty()) refuse("its value passes from one loop nest to another");
  isl::union_map cell = isl::union_map::empty(isl_context());
  for (const Statement* user : users) {
    isl_map* all = isl_map_reset_tuple_id(user->domain.identity().release(), isl_dim_out);
    cell = cell.unite(isl::manage(
        isl_map_project_out(all, isl_dim_out, shared.size(), user->iterators.size() - shared.size())));
  }
  for (size_t k = 0; k < scop.statements.size(); ++k) {
    const Statement& statement = scop.statements[k];
    if (!touches(statement, array, false)) continue;
    for (const Access& access : statement.accesses) {
      if (access.array == array && access.kind == Access::kMayWrite) {
        refuse(backticked(statement.name) + " may leave it with an earlier value");
      }
    }
    if (statement.iterators.empty())
      cell = cell.unite(
          cell_outside_loops(*call.draft.subject, static_cast<int>(k), {array, cell}, shared.size()));
  }
  return {{array, cell}};
}

void apply_expand(const Call& call) {
  for (const Step::Word& word : call.step.operands) {
    // Several variables of one region can have the same name.
    for (int array = scalar_called(call, word, 0); array >= 0; array = scalar_called(call, word, array + 1)) {
      for (const Expansion& expansion : expansions_of(call, array))
        add_expansion(call.draft.schedule, expansion);
    }
  }
}

}  // namespace

void add_expansion(Schedule& schedule, const Expansion& expansion) {
  for (Expansion& earlier : schedule.expansions) {
    if (earlier.array != expansion.array || earlier.cell.domain().is_disjoint(expansion.cell.domain()))
      continue;
    if (earlier.cell.reverse().apply_range(expansion.cell).is_single_valued()) return;
    const bool replaces = expansion.cell.reverse().apply_range(earlier.cell).is_single_valued();
    earlier.cell =
        replaces ? expansion.cell
                 : isl::manage(isl_union_map_flat_range_product(earlier.cell.copy(), expansion.cell.copy()));
    return;
  }
  schedule.expansions.push_back(expansion);
}

const StepKind kExpand{
    .verb = "expand",
    .summary = "Give each iteration its own copy of a scalar",
    .example = "expand x",
    .operands = {Argument::kScalar, 1, kWholeNest},
    .apply = apply_expand,
};

}  // namespace polyplay::transform::steps
