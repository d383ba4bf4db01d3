#include "model/regions/author_pragmas.h"

#include <algorithm>

#include "model/regions/team.h"

namespace polyplay::model {
namespace {

[[noreturn]] void leave_as_it_is(const Pragma& pragma, const std::string& why,
                                 std::vector<std::string> notes = {}) {
  throw Error(Failure::kInput, "left-as-it-is",
              "The loop under this pragma is left as it is, since " + why + ".", pragma.range,
              std::move(notes));
}

void for_each_directive(Run run, const std::function<void(const Construct&, const Pragma&)>& visit) {
  for (const Construct& construct : run) {
    for (const Pragma& pragma : construct.pragmas) {
      if (pragma.has_threads() || pragma.simd) visit(construct, pragma);
    }
    for_each_directive(construct.children, visit);
  }
}

/// Appends the statements from the one round `wanted` out to `from`.
bool find_ancestors(const Construct& from, const Construct& wanted, std::vector<const Construct*>& path) {
  for (const Construct& child : from.children) {
    if (&child == &wanted || (child.range.contains(wanted.range) && find_ancestors(child, wanted, path))) {
      path.push_back(&from);
      return true;
    }
  }
  return false;
}

bool assigns(const Function& function, SourceRange text, const Variable* variable) {
  bool found = false;
  for (const Block& block : function.blocks) {
    for_each_expr(block, [&](const Expr& part) {
      found |= assigned_by(part) == variable && text.contains(part.range);
    });
  }
  return found;
}

void check_copy(const Scope& scope, const Construct& loop, const Pragma& pragma, const Variable* variable) {
  const std::string name = "`" + variable->name + "`";
  if (std::ranges::count(pragma.copied, variable) > 0) {
    if (!is_symbolic(*variable->type) || (scope.facts.is_exposed(variable) && !variable->type->is_const) ||
        assigns(scope.function, loop.range, variable)) {
      leave_as_it_is(pragma, "each thread may change its own copy of " + name);
    }
    return;
  }
  // Nothing follows a bare nest but its own text.
  const bool is_bare = scope.function.name == nullptr && variable->storage == Variable::kFree;
  if (is_bare ? scope.facts.is_read_from(variable, loop.exit) : scope.facts.is_live(variable, loop.exit)) {
    leave_as_it_is(pragma, "its " + name + " is private and other code may read the " + name + " outside it",
                   {"Declare " + name + " in the loop to transform it."});
  }
}

/// The team that shares the loop, which must be the nearest construct round it.
Team team_of(const Scope& scope, const Construct& loop, const Pragma& pragma) {
  std::vector<const Construct*> path;
  find_ancestors(scope.function.body, loop, path);
  for (auto around = path.begin(); around != path.end(); ++around) {
    const std::vector<Pragma>& own = (*around)->pragmas;
    if (std::ranges::count(own, Pragma::kAnything, &Pragma::inside) == std::ssize(own)) continue;
    if (own.size() > 1 || !own[0].makes_team || own[0].loops > 0 || own[0].privatises_all) break;
    return {scope.function, scope.facts, loop, {path.begin(), around + 1}, own[0]};
  }
  leave_as_it_is(
      pragma,
      "it does not stand right inside an `omp parallel` block, so its threads' variables are not known");
}

void check_shared_loop(const Scope& scope, Run run, const Construct& loop, const Pragma& pragma) {
  const Team team = team_of(scope, loop, pragma);
  if (run.size() > 1 || &run[0] != &loop) {
    throw Error(Failure::kInput, "left-as-it-is",
                "Each thread runs all the code round this `omp for`, so its loop is a region of its own.",
                pragma.range);
  }
  Variables used;
  for (const Block& block : scope.function.blocks) {
    for_each_expr(block, [&](const Expr& part) {
      if (part.kind == Expr::kVariable && loop.range.contains(part.range)) used.insert(part.variable);
    });
  }
  for (const Variable* variable : used) {
    if (!team.is_private(variable) || loop.range.contains(variable->range) || team.is_uniform(variable))
      continue;
    // Otherwise it must be a temporary, whose values neither enter nor leave the loop.
    if (is_symbolic(*variable->type) && !scope.facts.is_live(variable, loop.entry) &&
        !scope.facts.is_live(variable, loop.exit))
      continue;
    leave_as_it_is(pragma, "each thread has its own `" + variable->name + "`, and their values may differ");
  }
}

bool skips_barrier(const Construct& construct) {
  return std::ranges::any_of(construct.pragmas, &Pragma::skips_barrier) ||
         std::ranges::any_of(construct.children, skips_barrier);
}

std::string thread_local_in(const Trace& trace) {
  for (const Variable* variable : trace.mentioned) {
    if (variable->is_thread_local) return variable->name;
    const std::vector<CallFacts>& calls = trace.scope.program.calls;
    if (variable->index < std::ssize(calls) && calls[variable->index].thread_local_use != nullptr)
      return calls[variable->index].thread_local_use->name;
  }
  return "";
}

/// New code prints the clauses again, perhaps on an inner loop, so they must mean the same all through.
void check_clauses(const Trace& trace, const Pragma& pragma) {
  for (const Variable* variable : pragma.reads) {
    const bool is_call = variable->type->kind == Type::kFunction && !variable->name.starts_with("omp_") &&
                         trace.scope.program.calls[variable->index].effect == CallEffect::kAnything;
    if (is_call || trace.assigned.contains(variable))
      leave_as_it_is(pragma, "`" + variable->name + "` in its clauses may have another value elsewhere");
  }
}

void add_author_loop(const Trace& trace, const Boxes& boxes, Scop& scop, const Construct& construct,
                     const Pragma& pragma) {
  const auto nodes = std::ranges::find(trace.flow.loops, construct.header, &FlowLoop::source_header);
  if (nodes == trace.flow.loops.end()) {
    if (pragma.shares) leave_as_it_is(pragma, "it never repeats");
    return;
  }
  if (!boxes.is_modelled(nodes->header))
    leave_as_it_is(pragma, "its bounds, or a condition round it, are not affine");
  if (pragma.has_threads() && !scop.thread_local_use.empty())
    leave_as_it_is(pragma, "each thread has its own `" + scop.thread_local_use + "`");
  if (pragma.has_threads()) check_clauses(trace, pragma);

  AuthorLoop own{&pragma};
  own.may_start_early = pragma.shares && (skips_barrier(trace.scope.function.body) ||
                                          pragma.team_clauses.find("static") != std::string::npos);
  for (const PlacedLeaf& placed : leaves_of(scop.original.root)) {
    const auto loop = std::ranges::find(placed.loops, construct.range, &Loop::range);
    if (loop == placed.loops.end()) continue;
    own.loop = (*loop)->id;
    own.statements.insert(placed.leaf->statement);
  }
  for (const Pragma::Reduction& allowed : pragma.reductions) {
    for (size_t k = 0; k < scop.arrays.size(); ++k) {
      if (scop.arrays[k].variable == allowed.variable)
        own.reductions.push_back({static_cast<int>(k), allowed.op});
    }
  }
  if (pragma.shares && (own.statements.empty() || own.statements.size() < scop.statements.size()))
    leave_as_it_is(pragma, "new code would have no loop for the threads to share all of its work");
  if (!own.statements.empty()) scop.author_loops.push_back(std::move(own));
}

}  // namespace

std::vector<const Pragma*> pragmas_around(const Function& function, const Construct& first) {
  std::vector<const Construct*> ancestors;
  find_ancestors(function.body, first, ancestors);
  std::vector<const Pragma*> pragmas;
  int loops = 0;
  for (const Construct* ancestor : ancestors) {
    loops += ancestor->header >= 0 ? 1 : 0;
    for (const Pragma& pragma : ancestor->pragmas) {
      if (pragma.inside == Pragma::kSealed || loops < pragma.loops) {
        throw Error(
            Failure::kInput, "left-as-it-is",
            "The loops inside this statement are left as they are, since its pragma governs them too.",
            pragma.range);
      }
      pragmas.push_back(&pragma);
    }
  }
  return pragmas;
}

bool can_name(const Scope& scope, const Variable* variable) {
  return std::ranges::none_of(scope.pragmas, [&](const Pragma* pragma) {
    return pragma->lists_names ||
           std::ranges::count(pragma->privates, variable) > std::ranges::count(pragma->copied, variable);
  });
}

void check_private_copies(const Scope& scope, Run run) {
  for_each_directive(run, [&](const Construct& loop, const Pragma& pragma) {
    if (pragma.shares) check_shared_loop(scope, run, loop, pragma);
    for (const Variable* variable : scope.facts.copies_under(loop, pragma))
      check_copy(scope, loop, pragma, variable);
  });
}

bool is_declared_private(Run run, const Variable* variable) {
  bool found = false;
  for_each_directive(run, [&](const Construct&, const Pragma& pragma) {
    found |= std::ranges::count(pragma.privates, variable) > 0;
  });
  return found;
}

Scop with_author_loops(const Trace& trace, const Boxes& boxes, Scop scop) {
  scop.thread_local_use = thread_local_in(trace);
  for (const Pragma* pragma : trace.scope.pragmas) {
    if (pragma->inside > scop.enclosing.inside) scop.enclosing = *pragma;
  }
  for_each_directive(trace.scope.run, [&](const Construct& loop, const Pragma& pragma) {
    add_author_loop(trace, boxes, scop, loop, pragma);
  });
  return scop;
}

}  // namespace polyplay::model
