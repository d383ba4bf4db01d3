// `expand`: gives a scalar one cell for each iteration of the loops around its uses.
//
// Whether each value still reaches its reads is for legality to judge.
#include "transform/steps/storage/expand.h"

#include <algorithm>

#include "model/buffers.h"
#include "transform/call.h"
#include "transform/steps/storage/layout.h"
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
isl::map cell_outside_loops(const Subject& subject, int statement, int array, const isl::union_map& so_far,
                            size_t rank) {
  const isl::set& domain = subject.scop.statements[statement].domain;
  const isl::map zero =
      isl::multi_aff::zero(domain.space().add_unnamed_tuple(rank)).as_map().intersect_domain(domain);
  isl::map cell = isl::map::empty(zero.space());
  for (const Dependence& flow : subject.dependences.value_based) {
    if (flow.kind != Dependence::kFlow || flow.array != array || flow.sink != statement) continue;
    const isl::map source =
        isl::union_map(flow.relation.reverse()).apply_range(so_far).extract_map(zero.space());
    cell = cell.unite(source);
  }
  return cell.unite(isl::manage(isl_map_subtract_domain(zero.copy(), cell.domain().release()))).coalesce();
}

/// Instance -> cell: one map for each loop in which the scalar is private, or else one over the loops around
/// all its uses.
std::vector<isl::union_map> expansions_of(const Call& call, int array) {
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
  const Dependences& dependences = call.draft.subject->dependences;
  std::vector<isl::union_map> expansions;
  for (const PrivateVariable& variable : dependences.privates) {
    if (variable.array == array) expansions.push_back(variable.to_iteration);
  }
  const auto leaves_its_cells = [&](const Dependence& flow) {
    return flow.kind == Dependence::kFlow && flow.array == array &&
           std::ranges::any_of(expansions, [&](const isl::union_map& cell) {
             const isl::union_set users = cell.domain();
             return users.is_disjoint(scop.statements[flow.source].domain) !=
                    users.is_disjoint(scop.statements[flow.sink].domain);
           });
  };
  if (!expansions.empty() && std::ranges::none_of(dependences.value_based, leaves_its_cells))
    return expansions;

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
          cell_outside_loops(*call.draft.subject, static_cast<int>(k), array, cell, shared.size()));
  }
  return {cell};
}

void apply_expand(const Call& call) {
  for (const Step::Word& word : call.step.operands) {
    // Several variables of one region can have the same name.
    for (int array = scalar_called(call, word, 0); array >= 0; array = scalar_called(call, word, array + 1)) {
      for (const isl::union_map& cell : expansions_of(call, array)) add_expansion(call.draft, array, cell);
    }
  }
}

/// A cell starts with the scalar's value if that is read there, and the scalar ends with the last value
/// written.
Buffer expanded_buffer(const Subject& subject, int array, isl::union_map cell) {
  if (!cell.is_empty()) cell = cell.apply_range(without_gaps(cell.range().as_set().coalesce()).as_map());
  Buffer buffer{Buffer::kExpanded, array};
  for (const AccessId id : accesses_to(subject.scop, array)) {
    const isl::union_map own = cell.intersect_domain(subject.scop.statements[id.statement].domain.space());
    if (!own.is_empty()) buffer.cells.emplace(id, own.as_map());
  }
  const auto copy_for = [&](const isl::union_map& accesses) -> std::optional<isl::map> {
    const isl::union_map copied = cell.reverse().apply_range(accesses);
    return copied.is_empty() ? std::nullopt : std::optional(copied.as_map().coalesce());
  };
  buffer.copy_in = copy_for(live_in_reads(subject.scop, subject.dependences, array));
  buffer.copy_out = copy_for(live_out_writes(subject.scop, subject.dependences, array));
  return buffer;
}

}  // namespace

void add_expansion(Draft& draft, int array, const isl::union_map& cell, bool is_outer) {
  for (Buffer& buffer : draft.schedule.buffers) {
    if (buffer.array != array || buffer.purpose != Buffer::kExpanded) continue;
    const isl::union_map earlier = instance_to_cell(buffer);
    if (earlier.domain().is_disjoint(cell.domain())) continue;
    if (earlier.reverse().apply_range(cell).is_single_valued()) return;
    const bool replaces = cell.reverse().apply_range(earlier).is_single_valued();
    isl_union_map* both = isl_union_map_flat_range_product((is_outer ? cell : earlier).copy(),
                                                           (is_outer ? earlier : cell).copy());
    const isl::union_map extended = isl::manage(both);
    buffer = expanded_buffer(*draft.subject, array, replaces ? cell : extended);
    return;
  }
  draft.schedule.buffers.push_back(expanded_buffer(*draft.subject, array, cell));
}

const StepKind kExpand{
    .verb = "expand",
    .summary = "Give each iteration its own copy of a scalar",
    .example = "expand x",
    .operands = {Argument::kScalar, 1, kWholeNest},
    .apply = apply_expand,
};

}  // namespace polyplay::transform::steps
