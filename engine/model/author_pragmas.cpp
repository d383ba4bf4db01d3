#include "model/author_pragmas.h"

#include <algorithm>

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
      if (pragma.forks || pragma.simd) visit(construct, pragma);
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
  if (nodes == trace.flow.loops.end()) return;
  if (!boxes.is_modelled(nodes->header))
    leave_as_it_is(pragma, "its bounds, or a condition round it, are not affine");
  if (pragma.forks && !scop.thread_local_use.empty())
    leave_as_it_is(pragma, "each thread has its own `" + scop.thread_local_use + "`");
  if (pragma.forks) check_clauses(trace, pragma);

  AuthorLoop own{&pragma};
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
