#include "codegen/passes/threads.h"

#include <algorithm>
#include <utility>

#include "codegen/analysis/enough_work.h"
#include "codegen/passes/parts.h"

namespace polyplay::codegen {

namespace {

/// The `safelen` of a loop whose lanes must keep their order. With any such clause Clang tests the
/// dependences itself, and takes it for the number of lanes.
constexpr Wide kLanesInOrder = 8;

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
  outside.in_parts.insert(added.in_parts.begin(), added.in_parts.end());
  outside.shared_reductions.insert(added.shared_reductions.begin(), added.shared_reductions.end());
  for (const auto& [array, accumulator] : added.accumulators) outside.accumulators[array] = accumulator;
  return outside;
}

class ThreadMapper {
 public:
  ThreadMapper(const Frame& frame, const std::vector<BufferLayout>& cells, Nest& nest)
      : frame_(frame),
        nest_(nest),
        loops_(loop_facts(frame.scop, frame.dependences, frame.schedule)),
        facts_{frame, cells, {}, nest.next_symbol} {
    for (int k = 0; k < std::ssize(frame.scop.statements); ++k) {
      const Statement& statement = frame.scop.statements[k];
      for (const Accumulation& own : statement.accumulations)
        facts_.updates[{k, own.reduction.array}] = update_of(frame, statement, own);
    }
  }

  void run() {
    visit(nest_.code, {});
    surround(nest_.code, std::move(allocations_));
  }

  std::vector<Diagnostic> warnings() {
    if (!frame_.options.openmp) return {};
    for_each_node(frame_.schedule.root, [&](const Node& node, const std::vector<const Loop*>&) {
      if (!node.loop || !has_directive(*node.loop, frame_.options) || planned_.contains(node.loop->id))
        return;
      withhold(*node.loop, node.loop->parallel ? "parallel for" : "simd",
               "it is unrolled or runs at most once, so the code has no such loop");
    });
    std::vector<Diagnostic> all;
    all.reserve(warnings_.size());
    for (const auto& [key, warning] : warnings_) all.push_back(warning);
    return all;
  }

 private:
  void visit(std::vector<Code>& list, const Sharing& outside) {
    for (Code& code : list) {
      if (code.kind == Code::kInstance) {
        protect_updates(code, outside);
      } else if (std::optional<Directive> directive = plan(code, outside)) {
        Code* innermost = &code;
        for (int left = directive->mapping.collapsed; left > 0; --left) {
          innermost = innermost->body.data();
          innermost->mapping.is_collapsed = true;
        }
        visit(innermost->body, together(outside, directive->added));
        surround(innermost->body, std::move(directive->declarations));
        apply(std::move(*directive), code);
      } else {
        visit(code.body, outside);
        visit(code.otherwise, outside);
      }
    }
  }

  /// Puts the loop between the loads and the stores of its accumulators.
  void apply(Directive directive, Code& loop) {
    loop.mapping = std::move(directive.mapping);
    std::vector<Code> before;
    std::vector<Code> after;
    for (const auto& [array, accumulator] : directive.added.accumulators) {
      before.push_back(accumulator.declaration);
      if (!accumulator.merge) before.back().values = {accumulator.target};
      after.push_back(accumulator.merge ? *accumulator.merge
                                        : evaluation(assignment(accumulator.target, accumulator.variable)));
    }
    std::ranges::move(directive.combiners, std::back_inserter(before));
    const Term entered = is_entered(loop);
    const bool needs_test = directive.needs_an_iteration && !std::exchange(loop.is_entered, true);
    if (!directive.added.in_parts.empty()) run_in_parts(frame_, directive, loop, nest_, allocations_);
    surround(loop, std::move(before), std::move(after));
    if (needs_test) put_under(loop, entered);
  }

  void protect_updates(Code& instance, const Sharing& outside) {
    // Only a statement with a single update can turn into a block here.
    for (const Accumulation& own : frame_.scop.statements[instance.statement].accumulations) {
      const int array = own.reduction.array;
      const Update& update = facts_.update(instance.statement, array);
      if (const auto shared = outside.shared_reductions.find(array);
          shared != outside.shared_reductions.end()) {
        exclude_others(instance, update, shared->second);
      } else if (const auto found = outside.accumulators.find(array); found != outside.accumulators.end()) {
        redirect(instance, update, found->second);
      }
    }
  }

  void exclude_others(Code& instance, const Update& update, Code::Exclusion exclusion) {
    if ((exclusion == Code::kAtomic && update.has_atomic_form) || !is_arithmetic(update.op()) ||
        !update.stands_alone) {
      instance.is_redirected = true;
      instance.exclusion = exclusion;
      return;
    }
    // The statement computes its own part, and only that is added in.
    Accumulator part = accumulator_for(frame_, update, target_of(instance, update), update.unsigned_bits,
                                       facts_.next_symbol++);
    redirect(instance, update, part);
    part.declaration.values = {number(identity_of(update.op(), update.type()))};
    Code merge = evaluation(assignment(part.target, part.variable, binary_operator(update.op())));
    merge.exclusion = exclusion;
    merge.statement = instance.statement;
    surround(instance, {part.declaration}, {merge});
  }

  bool add_private(int array, const Code& loop, Directive& directive) const {
    for (const BufferLayout& cells : facts_.cells) {
      if (cells.array != array || !cells.is_used_in(loop) || is_renewed_by(frame_, *cells.buffer, *loop.loop))
        continue;
      if (!cells.is_on_heap && cells.flags.empty()) {
        directive.mapping.privates.push_back(named(cells.name));
      } else {
        std::ranges::move(cells.declarations(), std::back_inserter(directive.declarations));
      }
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

  /// Notes the arrays whose buffers leave a reduction nothing to do.
  void note_buffers(const Code& loop, Directive& directive) const {
    for (const BufferLayout& cells : facts_.cells) {
      if (cells.is_used_in(loop) &&
          (is_renewed_by(frame_, *cells.buffer, *loop.loop) || !frame_.scop.arrays[cells.array].is_scalar()))
        directive.added.copied.insert(cells.array);
    }
  }

  /// Tiles that are worth packing are few and long, and the last or the ones of a triangle are shorter.
  bool runs_over_blocks(const Code& loop) const {
    return loop.loop->tile && std::ranges::any_of(facts_.cells, [&](const BufferLayout& cells) {
             return cells.is_on_heap && cells.buffer->purpose == Buffer::kPacked && cells.is_used_in(loop);
           });
  }

  /// Each thread can have a buffer on the heap for itself, and a lane cannot.
  static std::string why_no_buffer_for_lanes(const Code& loop, const Directive& directive) {
    std::string name;
    const auto note = [&](const Code& code) {
      if (code.is_on_heap) name = code.name;
    };
    for_each_code(loop, note);
    std::ranges::for_each(directive.declarations, note);
    return name.empty() ? ""
                        : "each lane would need its own `" + name + "`, which is too large for the stack";
  }

  /// Records that the loop does not get `pragma`.
  void withhold(const Loop& loop, const std::string& pragma, const std::string& reason) {
    const std::string& name = loop.coalesced > 0 ? loop.coalesced_name : loop.name;
    const std::string loss =
        frame_.dialect == Dialect::kMlir ? "is no `affine.parallel`" : "gets no `omp " + pragma + "`";
    warnings_[{loop.id, pragma}] = {Severity::kWarning, "no-pragma",
                                    "Loop `" + name + "` " + loss + ": " + reason + ".", loop.range};
  }

  /// Those that the user allows, and those that need no permission.
  std::vector<Reduction> reductions_of(const Loop& loop) const {
    std::vector<Reduction> all = loop.reductions;
    for (const Reduction& exact : loops_.at(loop.id).reductions) {
      if (std::ranges::count(all, exact.array, &Reduction::array) == 0) all.push_back(exact);
    }
    return all;
  }

  /// Takes into the directive each parallel loop that is all of the body of the one before, and has the same
  /// bounds in each of its iterations.
  void collapse(const Code& loop, Directive& directive) {
    const std::vector<int>& privates = loops_.at(loop.loop->id).privates;
    std::set<int> symbols;
    for (const Code* outer = &loop; outer->body.size() == 1; outer = outer->body.data()) {
      symbols.insert(outer->symbol);
      const Code& inner = outer->body[0];
      if (inner.kind != Code::kFor || !inner.loop || !inner.loop->parallel || inner.loop->promote ||
          !inner.last)
        return;
      if (!frame_.options.openmp && inner.loop->author_loop < 0) return;
      if (uses_any(inner.value, symbols) || uses_any(*inner.last, symbols) || uses_any(inner.step, symbols))
        return;
      const auto is_copied = [&](int array) { return directive.added.copied.contains(array); };
      const auto has_clause = [&](const Reduction& own) {
        return is_copied(own.array) && std::ranges::count(privates, own.array) == 0;
      };
      if (!std::ranges::all_of(loops_.at(inner.loop->id).privates, is_copied) ||
          !std::ranges::all_of(reductions_of(*inner.loop), has_clause))
        return;
      planned_.insert(inner.loop->id);
      ++directive.mapping.collapsed;
      directive.mapping.lanes |= inner.loop->vectorize && directive.added.shared_reductions.empty();
    }
  }

  /// Sets the safe length of a loop whose lanes carry dependences. Returns why no `simd` would keep them.
  std::string limit_lanes(const Code& loop, Mapping& mapping) const {
    const LaneOrder order = loops_.at(loop.loop->id).lanes;
    if (order == LaneOrder::kIndependent) return "";
    // Illegal steps get code only for `run`, which shows what comes of taking the mark at its word.
    if (loop.loop->author_loop < 0 && frame_.refused_loops.contains(loop.loop->id)) return "";
    bool is_straight = true;
    for_each_code(loop, [&](const Code& code) {
      is_straight &= &code == &loop || (code.kind != Code::kIf && code.kind != Code::kFor);
    });
    if (order == LaneOrder::kFragile ||
        (order == LaneOrder::kInOrder && (!is_straight || loop.loop->promote)))
      return "its lanes would have to keep the order of its accesses, and compilers may change that here";
    Wide length = kLanesInOrder;
    // OpenMP counts the iterations that run, and the code may step over some.
    if (loop.loop->safe_length > 0)
      length =
          loop.step.is_constant() ? Wide{loop.loop->safe_length} * loop.loop->step / loop.step.constant : 0;
    if (length < 2) return "its safe length leaves only one lane";
    mapping.safe_length = static_cast<int>(length);
    return "";
  }

  /// Why the loop's updates cannot run in lanes; empty if they can.
  std::string why_not_in_lanes(const Code& loop, const Sharing& inside, const Sharing& added) const {
    const auto name_of = [&](int array) { return "`" + frame_.scop.arrays[array].name + "`"; };
    if (!added.in_parts.empty())
      return "no `reduction` clause covers its updates of " + name_of(*added.in_parts.begin());
    for (const Code* instance : instances_in(loop)) {
      for (const Accumulation& own : frame_.scop.statements[instance->statement].accumulations) {
        if (inside.shared_reductions.contains(own.reduction.array))
          return "its updates of " + name_of(own.reduction.array) +
                 " must run one at a time, since no `reduction` clause covers them";
      }
    }
    return "";
  }

  /// Adds the private copies and the reductions. Returns why that cannot be done; empty if it can.
  std::string add_clauses(const Code& loop, const Sharing& outside, Directive& directive) const {
    for (const int array : loops_.at(loop.loop->id).privates) {
      if (!add_private(array, loop, directive))
        return "each iteration needs its own `" + frame_.scop.arrays[array].name +
               "`, which no `private` clause can copy";
      directive.added.copied.insert(array);
    }
    note_buffers(loop, directive);
    for (const Reduction& reduction : reductions_of(*loop.loop)) {
      if (directive.added.copied.contains(reduction.array)) continue;
      if (std::string reason = add_reduction(facts_, reduction, loop, outside, directive); !reason.empty())
        return reason;
    }
    return "";
  }

  /// Absent for code that runs as it stands.
  std::optional<Directive> plan(const Code& loop, const Sharing& outside) {
    if (loop.kind != Code::kFor || !loop.loop || !has_directive(*loop.loop, frame_.options) ||
        !loops_.contains(loop.loop->id))
      return std::nullopt;
    const AuthorLoop* const author =
        loop.loop->author_loop < 0 ? nullptr : &frame_.scop.author_loops[loop.loop->author_loop];
    planned_.insert(loop.loop->id);
    const bool has_authors_threads = author && author->pragma->has_threads();
    Directive directive{
        .mapping = {.threads = loop.loop->parallel && (frame_.options.openmp || has_authors_threads),
                    .lanes = loop.loop->vectorize,
                    .team_clauses = author ? author->pragma->team_clauses : ""},
        .author = author};
    Mapping& mapping = directive.mapping;
    const auto keep_from_threads = [&](const std::string& reason) {
      if (has_authors_threads && !outside.in_parallel) {
        throw Error(Failure::kIllegal, "loses-threads",
                    "This parallel loop would run on one thread: " + reason + ".", author->pragma->range);
      }
      if (std::exchange(mapping.threads, false)) withhold(*loop.loop, "parallel for", reason);
    };
    const auto keep_from_lanes = [&](const std::string& reason) {
      if (!reason.empty() && std::exchange(mapping.lanes, false)) withhold(*loop.loop, "simd", reason);
    };
    const auto give_up = [&](const std::string& reason) {
      keep_from_threads(reason);
      keep_from_lanes(reason);
      return std::nullopt;
    };

    if (!loop.last) return give_up("it has no last iteration");
    if (outside.in_simd) return give_up("it is inside a vector loop");
    const bool is_mlir = frame_.dialect == Dialect::kMlir;
    if (is_mlir && !reductions_of(*loop.loop).empty()) return give_up("it carries a reduction");
    if (outside.in_parallel && !is_mlir)
      keep_from_threads("it is inside a loop that already runs on threads");
    if (mapping.lanes) keep_from_lanes(limit_lanes(loop, mapping));
    if (!mapping.has_directive()) return std::nullopt;

    mapping.is_shared = mapping.threads && frame_.scop.is_shared_by_team();
    if (const std::string reason = add_clauses(loop, outside, directive); !reason.empty())
      return give_up(reason);
    keep_from_lanes(why_no_buffer_for_lanes(loop, directive));
    keep_from_lanes(why_not_in_lanes(loop, together(outside, directive.added), directive.added));
    if (!mapping.has_directive()) return std::nullopt;
    if (mapping.threads && directive.added.in_parts.empty() && !is_mlir) collapse(loop, directive);
    if (mapping.threads && !has_authors_threads) mapping.condition = has_enough_work(frame_, *loop.loop);
    if (mapping.threads && !author && mapping.reductions.empty() && runs_over_blocks(loop))
      mapping.team_clauses = " schedule(dynamic)";
    directive.added.in_parallel = mapping.threads;
    directive.added.in_simd = mapping.lanes;
    return directive;
  }

  const Frame& frame_;
  Nest& nest_;
  std::map<int, LoopFacts> loops_;
  ReductionFacts facts_;
  std::vector<Code> allocations_;
  std::set<int> planned_;                                       ///< Ids of loops.
  std::map<std::pair<int, std::string>, Diagnostic> warnings_;  ///< By loop id and pragma.
};

}  // namespace

std::vector<Diagnostic> map_to_threads(const Frame& frame, const std::vector<BufferLayout>& cells,
                                       Nest& nest) {
  bool any = false;
  for_each_node(frame.schedule.root, [&](const Node& node, const std::vector<const Loop*>&) {
    any |= node.loop && has_directive(*node.loop, frame.options);
  });
  if (!any) return {};
  ThreadMapper mapper(frame, cells, nest);
  mapper.run();
  return mapper.warnings();
}

}  // namespace polyplay::codegen
