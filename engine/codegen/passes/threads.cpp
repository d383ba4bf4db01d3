#include "codegen/passes/threads.h"

#include <algorithm>
#include <utility>

#include "codegen/analysis/reduction_clauses.h"

namespace polyplay::codegen {

namespace {

bool is_marked(const Loop& loop) { return loop.parallel || loop.vectorize; }

/// Whether the array is the variable's own storage, so that a clause can name it.
bool is_whole_variable(const Array& array) {
  if (!array.variable || array.variable->is_thread_local) return false;
  if (!array.is_scalar()) return array.variable->type->kind == Type::kArray;
  return array.element && array.variable->type->kind == array.element->kind;
}

Sharing together(Sharing outside, const Sharing& added) {
  outside.in_parallel |= added.in_parallel;
  outside.in_simd |= added.in_simd;
  outside.copied.insert(added.copied.begin(), added.copied.end());
  outside.shared_reductions.insert(added.shared_reductions.begin(), added.shared_reductions.end());
  for (const auto& [array, accumulator] : added.accumulators) outside.accumulators[array] = accumulator;
  return outside;
}

class ThreadMapper {
 public:
  ThreadMapper(const Frame& frame, const std::vector<Cells>& cells, Nest& nest)
      : frame_(frame),
        loops_(loop_facts(frame.scop, frame.dependences, frame.schedule)),
        facts_{frame, cells, {}, nest.next_symbol} {
    for (int k = 0; k < std::ssize(frame.scop.statements); ++k) {
      const Statement& statement = frame.scop.statements[k];
      if (statement.reduction) facts_.updates[k] = update_of(frame, statement);
    }
  }

  void visit(std::vector<Code>& list, const Sharing& outside) {
    for (Code& code : list) {
      if (code.kind == Code::kInstance) {
        protect_update(code, outside);
      } else if (std::optional<Directive> directive = plan(code, outside)) {
        visit(code.body, together(outside, directive->added));
        apply(std::move(*directive), code);
      } else {
        visit(code.body, outside);
        visit(code.otherwise, outside);
      }
    }
  }

  std::vector<Diagnostic> warnings() {
    if (!frame_.options.openmp) return {};
    for_each_node(frame_.schedule.root, [&](const Node& node, const std::vector<const Loop*>&) {
      if (!node.loop || !is_marked(*node.loop) || planned_.contains(node.loop->id)) return;
      withhold(*node.loop, node.loop->parallel ? "parallel for" : "simd",
               "it is unrolled or runs at most once, so the code has no such loop");
    });
    std::vector<Diagnostic> all;
    all.reserve(warnings_.size());
    for (const auto& [key, warning] : warnings_) all.push_back(warning);
    return all;
  }

 private:
  /// Puts the loop between the loads and the stores of its accumulators.
  static void apply(Directive directive, Code& loop) {
    loop.mapping = std::move(directive.mapping);
    surround(loop.body, std::move(directive.declarations));
    std::vector<Code> before;
    std::vector<Code> after;
    for (const auto& [array, accumulator] : directive.added.accumulators) {
      before.emplace_back(accumulator.declaration).values = {accumulator.target};
      after.push_back(evaluation(assignment(accumulator.target, accumulator.variable)));
    }
    std::ranges::move(directive.combiners, std::back_inserter(before));
    const Term entered = is_entered(loop);
    const bool needs_test = directive.needs_an_iteration && !std::exchange(loop.is_entered, true);
    surround(loop, std::move(before), std::move(after));
    if (needs_test) put_under(loop, entered);
  }

  void protect_update(Code& instance, const Sharing& outside) {
    const std::optional<Reduction>& reduction = frame_.scop.statements[instance.statement].reduction;
    if (!reduction) return;
    const Update& update = facts_.updates.at(instance.statement);
    const auto shared = outside.shared_reductions.find(reduction->array);
    if (shared == outside.shared_reductions.end()) {
      const auto accumulator = outside.accumulators.find(reduction->array);
      if (accumulator != outside.accumulators.end()) redirect(instance, update, accumulator->second);
      return;
    }
    if ((shared->second == Code::kAtomic && update.has_atomic_form) || is_extremum(reduction->op) ||
        !update.takes_accumulator()) {
      instance.is_redirected = true;
      instance.exclusion = shared->second;
      return;
    }
    // The statement computes its own part, and only that is added in.
    Accumulator part = accumulator_for(frame_, instance, update, update.unsigned_bits, facts_.next_symbol++);
    redirect(instance, update, part);
    part.declaration.values = {number(identity_of(reduction->op, *update.target->type))};
    Code merge = evaluation(assignment(part.target, part.variable, binary_operator(reduction->op)));
    merge.exclusion = shared->second;
    merge.statement = instance.statement;
    surround(instance, {part.declaration}, {merge});
  }

  bool add_private(int array, const Code& loop, Directive& directive) const {
    const std::vector<const Code*> instances = instances_in(loop);
    for (const Cells& cells : facts_.cells) {
      const bool used = std::ranges::any_of(
          instances, [&](const Code* code) { return cells.coordinates.contains(code->statement); });
      if (cells.array != array || !used) continue;
      if (!cells.is_local()) return false;
      directive.mapping.privates.push_back(named(cells.name));
    }
    const Array& own = frame_.scop.arrays[array];
    // A `private` clause would put a second copy on the first thread's stack, and need not keep an alignment.
    if (frame_.is_local(own.variable) && (!own.is_scalar() || !own.variable->attributes.empty())) {
      directive.declarations.push_back(frame_.declaration_of(*own.variable));
      return true;
    }
    if (!is_whole_variable(own)) return false;
    directive.mapping.privates.push_back(named(frame_.name_of(*own.variable)));
    return true;
  }

  /// Records that the loop does not get `pragma`.
  void withhold(const Loop& loop, const std::string& pragma, const std::string& reason) {
    const std::string& name = loop.coalesced > 0 ? loop.coalesced_name : loop.name;
    warnings_[{loop.id, pragma}] = {Severity::kWarning, "no-pragma",
                                    "Loop `" + name + "` gets no `omp " + pragma + "`: " + reason + ".",
                                    loop.range};
  }

  /// Absent for code that runs as it stands.
  std::optional<Directive> plan(const Code& loop, const Sharing& outside) {
    if (loop.kind != Code::kFor || !loop.loop || !is_marked(*loop.loop) || !loops_.contains(loop.loop->id))
      return std::nullopt;
    const Pragma* const authors =
        loop.loop->author_loop < 0 ? nullptr : frame_.scop.author_loops[loop.loop->author_loop].pragma;
    if (!frame_.options.openmp && !authors) return std::nullopt;
    planned_.insert(loop.loop->id);
    Directive directive{{.threads = loop.loop->parallel && (frame_.options.openmp || authors->forks),
                         .lanes = loop.loop->vectorize,
                         .team_clauses = authors ? authors->team_clauses : ""}};
    Mapping& mapping = directive.mapping;
    const auto keep_from_threads = [&](const std::string& reason) {
      if (authors && authors->forks && !outside.in_parallel) {
        throw Error(Failure::kIllegal, "loses-threads",
                    "This parallel loop would run on one thread: " + reason + ".", authors->range);
      }
      if (std::exchange(mapping.threads, false)) withhold(*loop.loop, "parallel for", reason);
    };
    const auto keep_from_lanes = [&](const std::string& reason) {
      if (std::exchange(mapping.lanes, false)) withhold(*loop.loop, "simd", reason);
    };
    const auto give_up = [&](const std::string& reason) {
      keep_from_threads(reason);
      keep_from_lanes(reason);
      return std::nullopt;
    };
    const auto name_of = [&](int array) { return "`" + frame_.scop.arrays[array].name + "`"; };

    if (!loop.last) return give_up("it has no last iteration");
    if (outside.in_simd) return give_up("it is inside a vector loop");
    if (outside.in_parallel) keep_from_threads("it is inside a loop that already runs on threads");
    if (!mapping.has_directive()) return std::nullopt;

    for (const int array : loops_.at(loop.loop->id).privates) {
      if (!add_private(array, loop, directive))
        return give_up("each iteration needs its own " + name_of(array) +
                       ", which no `private` clause can copy");
      directive.added.copied.insert(array);
    }
    for (const Reduction& reduction : loop.loop->reductions) {
      if (directive.added.copied.contains(reduction.array)) continue;
      if (!add_reduction(facts_, reduction, loop, outside, directive)) {
        return give_up("a part of the reduction into " + name_of(reduction.array) +
                       " could overflow, and its statement cannot be rewritten to prevent that");
      }
    }
    for (const Code* instance : instances_in(loop)) {
      const std::optional<Reduction>& reduction = frame_.scop.statements[instance->statement].reduction;
      if (reduction && (directive.added.shared_reductions.contains(reduction->array) ||
                        outside.shared_reductions.contains(reduction->array))) {
        keep_from_lanes("its updates of " + name_of(reduction->array) +
                        " must run one at a time, since no `reduction` clause covers them");
      }
    }
    if (!mapping.has_directive()) return std::nullopt;
    directive.added.in_parallel = mapping.threads;
    directive.added.in_simd = mapping.lanes;
    return directive;
  }

  const Frame& frame_;
  std::map<int, LoopFacts> loops_;
  ReductionFacts facts_;
  std::set<int> planned_;                                       ///< Ids of loops.
  std::map<std::pair<int, std::string>, Diagnostic> warnings_;  ///< By loop id and pragma.
};

}  // namespace

std::vector<Diagnostic> map_to_threads(const Frame& frame, const std::vector<Cells>& cells, Nest& nest) {
  bool any = false;
  for_each_node(frame.schedule.root, [&](const Node& node, const std::vector<const Loop*>&) {
    any |= node.loop && is_marked(*node.loop) && (frame.options.openmp || node.loop->author_loop >= 0);
  });
  if (!any) return {};
  ThreadMapper mapper(frame, cells, nest);
  mapper.visit(nest.code, {});
  return mapper.warnings();
}

}  // namespace polyplay::codegen
