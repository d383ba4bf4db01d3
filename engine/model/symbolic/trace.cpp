#include "model/symbolic/trace.h"

#include <algorithm>

#include "model/regions/author_pragmas.h"
#include "model/symbolic/constants.h"
#include "model/symbolic/evaluator.h"
#include "model/symbolic/recurrences.h"
#include "model/symbolic/run_time_steps.h"
#include "model/symbolic/summaries.h"

namespace polyplay::model {
namespace {

class Executor {
 public:
  Executor(const Scope& scope, const Flow& flow, Terms& terms, const Refinements& refinements)
      : scope_(scope),
        flow_(flow),
        terms_(terms),
        trace_{scope, flow, terms, refinements,
               blocks_reached_from(scope.function, scope.exit).contains(scope.entry)},
        evaluator_(trace_),
        recurrences_(trace_),
        assigned_at_(flow.nodes.size()),
        leaving_(flow.nodes.size()),
        carried_(flow.loops.size()) {}

  Trace run() {
    trace_.items_of.resize(flow_.nodes.size());
    trace_.entering.resize(flow_.nodes.size());
    trace_.choices.assign(flow_.nodes.size(), kNone);
    trace_.inductions.resize(flow_.loops.size());
    if (!scope_.is_helper) trace_.constants = find_constants(scope_, flow_);
    choose_tracked();
    for (NodeId node = 0; node <= flow_.exit(); ++node) {
      trace_.entering[node] = node == 0 ? initial_values() : merged_values(node);
      execute(node);
      for (LoopId loop = flow_.nodes[node].loop; loop != kNone && flow_.loops[loop].last == node;
           loop = flow_.loops[loop].parent) {
        close_loop(loop);
      }
    }
    if (!scope_.is_helper) bound_run_time_steps(trace_);
    resolve_all();
    return std::move(trace_);
  }

 private:
  using SharedValues = std::shared_ptr<const Values>;

  void choose_tracked() {
    Variables addressed;
    bool has_wild_call = scope_.is_helper;  // A helper's caller must see each use of a global.
    for (NodeId node = 0; node < flow_.exit(); ++node) {
      const Block* block = flow_.nodes[node].block;
      if (block == nullptr) continue;
      for (const Instruction& instruction : block->instructions) {
        if (instruction.declares == nullptr) continue;
        trace_.declared[instruction.declares] = node;
        trace_.mentioned.insert(instruction.declares);
        assigned_at_[node].insert(instruction.declares);
      }
      for_each_expr(*block, [&](const Expr& expr) {
        if (expr.kind == Expr::kVariable) trace_.mentioned.insert(expr.variable);
        if (const Variable* target = assigned_by(expr)) assigned_at_[node].insert(target);
        const Summary* summary = expr.kind == Expr::kCall ? trace_.summary_of(expr) : nullptr;
        if (summary != nullptr) {
          for (const Variable* global : summary->globals) {
            trace_.mentioned.insert(global);
            if (!global->type->is_const) addressed.insert(global);
          }
          const bool may_be_given_up =
              summary->writes && !scope_.summaries.with_varying_loads(scope_, *summary);
          if (!may_be_given_up) return;
        }
        has_wild_call |=
            expr.kind == Expr::kOpaque || expr.type->is_atomic || (expr.kind == Expr::kCall && is_wild(expr));
        if (expr.kind != Expr::kOpaque && expr.op != Op::kAddressOf) return;
        for (const ExprPtr& operand : expr.operands) {
          if (operand->kind == Expr::kVariable) addressed.insert(operand->variable);
        }
      });
      trace_.assigned.insert(assigned_at_[node].begin(), assigned_at_[node].end());
    }
    for (const Variable* variable : Variables(trace_.mentioned)) {
      for (const Type* level = variable->type.get(); level->element; level = level->element.get()) {
        if (!level->length) continue;
        for_each_expr(*level->length, [&](const Expr& expr) {
          if (expr.kind == Expr::kVariable) trace_.mentioned.insert(expr.variable);
        });
      }
    }
    for (const Variable* variable : trace_.mentioned) {
      if (!is_symbolic(*variable->type) || variable->type->is_volatile || addressed.contains(variable))
        continue;
      // A global can still be an iterator. The overlap tests then keep pointers away from it.
      const bool can_watch = trace_.assigned.contains(variable) && variable->type->kind != Type::kFloating &&
                             !has_wild_call && !trace_.refinements.untracked.contains(variable);
      if (can_watch || variable->type->is_const || !scope_.facts.is_exposed(variable)) {
        trace_.slots.emplace(variable, trace_.slots.size());
      }
    }
  }

  bool is_wild(const Expr& call) const {
    return facts_of_call(scope_.program, call).effect >= CallEffect::kReadsAnything;
  }

  SharedValues initial_values() {
    Values values(trace_.slots.size());
    for (const auto& [variable, slot] : trace_.slots) {
      if (const auto constant = trace_.constants.find(variable); constant != trace_.constants.end()) {
        values[slot] = terms_.constant(constant->second);
        continue;
      }
      const FunctionFacts::Initialised state = trace_.declared.contains(variable)
                                                   ? FunctionFacts::kNever
                                                   : scope_.facts.is_initialised(variable, scope_.entry);
      if (state == FunctionFacts::kNever && trace_.assigned.contains(variable)) {
        values[slot] = terms_.make({.kind = Atom::kUndefined, .variable = variable});
        continue;
      }
      values[slot] = terms_.make({.kind = Atom::kEntry,
                                  .type = variable->type,
                                  .variable = variable,
                                  .may_fault = state != FunctionFacts::kAlways ||
                                               (variable->stand_in && variable->stand_in->may_fault)});
      if (trace_.refinements.varying.contains(terms_.as_atom(values[slot])))
        values[slot] = terms_.unknown(0, variable->type);
    }
    for (const Variable* variable : trace_.mentioned) {
      if (!trace_.declared.contains(variable)) evaluator_.measure(*variable, values);
    }
    return std::make_shared<Values>(std::move(values));
  }

  SharedValues merged_values(NodeId node) {
    const FlowNode& here = flow_.nodes[node];
    if (here.loop != kNone && flow_.loops[here.loop].header == node) return open_loop(here.loop);
    std::vector<NodeId> sources = here.predecessors;
    std::erase_if(sources, [&](NodeId from) { return from >= node; });
    if (sources.empty()) return trace_.entering[0];
    if (here.predecessors.size() == 1) return leaving_[sources[0]];

    // Where one branch decides which way control came, a PHI is a choice on its condition.
    const FlowNode& branch = flow_.nodes[here.dominator];
    int first_arm = kNone;
    if (sources.size() == 2 && branch.choice != nullptr && !branch.is_switch() && branch.loop == here.loop) {
      const auto arm = [&](NodeId from) {
        if (from != here.dominator) return flow_.arm_towards(here.dominator, from);
        return branch.successors[0] == node ? 0 : 1;
      };
      if (arm(sources[0]) + arm(sources[1]) == 1 && arm(sources[0]) >= 0) first_arm = arm(sources[0]);
    }
    Values values = *leaving_[sources[0]];
    for (const auto& [variable, slot] : trace_.slots) {
      const auto differs = [&](NodeId from) { return (*leaving_[from])[slot] != values[slot]; };
      if (std::ranges::none_of(sources, differs)) continue;
      std::vector<Term> incoming;
      incoming.reserve(sources.size());
      for (const NodeId from : sources) incoming.push_back((*leaving_[from])[slot]);
      if (variable->type->kind == Type::kFloating) {
        values[slot] = terms_.unknown(node, variable->type);
      } else if (first_arm == kNone) {
        values[slot] = terms_.join(node, std::move(incoming));
      } else {
        values[slot] =
            terms_.select(trace_.choices[here.dominator], incoming[first_arm], incoming[1 - first_arm]);
      }
    }
    forget_irreducible(node, values);
    return std::make_shared<Values>(std::move(values));
  }

  /// Nothing is known of what an irreducible cycle through `node` assigns.
  void forget_irreducible(NodeId node, Values& values) {
    for (const NodeId source : flow_.nodes[node].predecessors) {
      if (source < node) continue;
      std::set<NodeId> seen{flow_.common_dominator(source, flow_.nodes[node].dominator)};
      for (std::vector<NodeId> stack{source}; !stack.empty();) {
        const NodeId inside = stack.back();
        stack.pop_back();
        if (!seen.insert(inside).second) continue;
        for (const Variable* variable : assigned_at_[inside]) {
          if (trace_.tracks(variable))
            values[trace_.slots.at(variable)] = terms_.unknown(node, variable->type);
        }
        const std::vector<NodeId>& before = flow_.nodes[inside].predecessors;
        stack.insert(stack.end(), before.begin(), before.end());
      }
    }
  }

  SharedValues open_loop(LoopId loop) {
    const FlowLoop& nodes = flow_.loops[loop];
    Values values = *leaving_[nodes.preheader];
    Variables changed;
    for (NodeId node = nodes.header; node <= nodes.last; ++node) {
      changed.insert(assigned_at_[node].begin(), assigned_at_[node].end());
    }
    for (const Variable* variable : changed) {
      if (!trace_.tracks(variable)) continue;
      const Term carried = terms_.make({.kind = Atom::kCarried,
                                        .type = variable->type,
                                        .variable = variable,
                                        .index = loop,
                                        .node = nodes.header});
      carried_[loop].push_back(terms_.as_atom(carried));
      trace_.carries[carried_[loop].back()].start = std::exchange(values[trace_.slots.at(variable)], carried);
    }
    return std::make_shared<Values>(std::move(values));
  }

  void close_loop(LoopId loop) {
    const Values& at_latch = *leaving_[flow_.loops[loop].latch];
    for (const AtomId id : carried_[loop]) {
      trace_.carries[id].next = at_latch[trace_.slots.at(terms_.atom(id).variable)];
    }
    trace_.inductions[loop].range = range_of(flow_.loops[loop]);
    recurrences_.solve(loop, carried_[loop]);
    if (!trace_.inductions[loop].is_blocked) return;
    // The model does not know in which iteration a loop over blocks ends, nor so what it leaves behind.
    const NodeId test = flow_.loops[loop].header + 1;
    Values after = *leaving_[test];
    for (const AtomId id : carried_[loop]) {
      const Variable* variable = terms_.atom(id).variable;
      after[trace_.slots.at(variable)] = terms_.unknown(test, variable->type);
    }
    leaving_[test] = std::make_shared<Values>(std::move(after));
  }

  /// A loop that `goto` makes has no statement of its own, and spans its instructions.
  SourceRange range_of(const FlowLoop& loop) const {
    if (const Construct* written = find_loop(scope_.run, loop.source_header)) return written->range;
    SourceRange range;
    for (NodeId node = loop.header; node <= loop.last; ++node) {
      for (const int item : trace_.items_of[node]) range = join(range, trace_.items[item].range());
    }
    return range;
  }

  void execute(NodeId node) {
    const FlowNode& here = flow_.nodes[node];
    leaving_[node] = trace_.entering[node];
    const Terminator* end = here.block != nullptr ? &here.block->terminator : nullptr;
    const bool returns = scope_.is_helper && end != nullptr && end->kind == Terminator::kReturn && end->value;
    if (here.is_empty() && !returns) return;
    Values values = *leaving_[node];
    const auto run = [&](Item item) {
      const Term result = evaluator_.run(item, values);
      trace_.items_of[node].push_back(static_cast<int>(trace_.items.size()));
      trace_.items.push_back(std::move(item));
      return result;
    };
    for (const Instruction& instruction : here.block->instructions) {
      run({.node = node, .instruction = &instruction, .expr = instruction.effect.get()});
    }
    if (here.choice != nullptr) {
      const Term choice = run({.node = node, .expr = here.choice});
      trace_.choices[node] = here.is_switch() ? choice : terms_.truth(choice);
    }
    if (returns) trace_.returned[node] = run({.node = node, .expr = end->value.get()});
    if (!assigned_at_[node].empty()) leaving_[node] = std::make_shared<Values>(std::move(values));
  }

  void resolve_all() {
    Resolver resolver(terms_, trace_.closed_forms);
    const auto resolve = [&](Term& term) { term = resolver.value(term); };
    for (Item& item : trace_.items) {
      for (auto& [variable, use] : item.variables) {
        use.before = use.reads || !use.kills ? resolver.value(use.before) : kNone;
        resolve(use.after);
      }
      for (MemoryUse& use : item.memory) {
        use.address = resolver.address(use.address);
        if (use.bytes != kNone) use.bytes = resolver.address(use.bytes);
        resolve(use.guard);
        resolve(use.value);
      }
      for (std::vector<Guarded>* list : {&item.risky, &item.promises}) {
        for (Guarded& entry : *list) {
          resolve(entry.value);
          resolve(entry.guard);
        }
      }
    }
    for (Term& choice : trace_.choices) resolve(choice);
    for (HelperStop& stop : trace_.stops) resolve(stop.guard);
    for (Induction& induction : trace_.inductions) {
      for (Term* term : {&induction.start, &induction.run_time_step, &induction.trips}) resolve(*term);
    }
  }

  const Scope& scope_;
  const Flow& flow_;
  Terms& terms_;
  Trace trace_;
  Evaluator evaluator_;
  Recurrences recurrences_;
  std::vector<Variables> assigned_at_;
  std::vector<SharedValues> leaving_;
  std::vector<std::vector<AtomId>> carried_;
};

}  // namespace

Resolver::Resolver(Terms& terms, const std::map<AtomId, Term>& closed_forms)
    : terms_(terms), rewriter_(terms, [this, &closed_forms](AtomId id) {
        const auto found = closed_forms.find(id);
        return found == closed_forms.end() ? kNone : rewriter_(found->second);
      }) {}

Resolver& Trace::resolver() const {
  if (!cached_resolver) cached_resolver = std::make_unique<Resolver>(terms, closed_forms);
  return *cached_resolver;
}

const Summary* Trace::summary_of(const Expr& call) const {
  const bool is_refused = !refinements.summarises || refinements.unsummarised.contains(&call);
  return is_refused ? nullptr : scope.summaries.of_call(scope, call);
}

bool Trace::is_live_after(const Variable* variable) const {
  if (variable->storage == Variable::kFree && scope.function.name == nullptr &&
      !scope.facts.is_mentioned_after(variable, scope.range.end)) {
    // Nothing follows a bare nest, and its iterators are not among its results.
    if (!is_repeated && std::ranges::count(inductions, variable, &Induction::variable) > 0) return false;
    if (!is_repeated && is_declared_private(scope.run, variable)) return false;
  }
  if (declared.contains(variable) && !scope.facts.is_mentioned_after(variable, scope.range.end) &&
      variable->scope.end <= scope.range.end)
    return false;
  const bool is_own_array = variable->storage == Variable::kLocal && variable->type->kind == Type::kArray &&
                            !scope.facts.is_exposed(variable);
  if (is_own_array && !is_repeated && !scope.facts.is_mentioned_after(variable, scope.range.end))
    return false;
  return !tracks(variable) || scope.facts.is_live(variable, scope.exit);
}

Trace trace_region(const Scope& scope, const Flow& flow, Terms& terms, const Refinements& refinements) {
  return Executor(scope, flow, terms, refinements).run();
}

Refinements find_overwritten_loads(const Trace& trace) {
  Refinements more;
  Terms& terms = trace.terms;
  std::set<Term> stored;
  bool has_wild_call = false;
  for (const Item& item : trace.items) {
    if (trace.flow.nodes[item.node].error) continue;
    has_wild_call |= item.wild_writer != nullptr;
    for (const MemoryUse& use : item.memory) {
      if (use.writes) stored.insert(terms.without_rows(use.address));
    }
  }
  for (const Item& item : trace.items) {
    for (const MemoryUse& use : item.memory) {
      const Atom* load = use.value == kNone ? nullptr : terms.as(Atom::kLoad, use.value);
      if (load == nullptr || load->node != kNone) continue;
      const AtomId base = terms.base_of(load->operands[0]);
      const Variable* variable =
          base != kNone && terms.atom(base).kind == Atom::kAddress ? terms.atom(base).variable : nullptr;
      const bool is_safe =
          variable != nullptr && (is_read_only(*variable->type) || (variable->storage != Variable::kFree &&
                                                                    !trace.scope.facts.is_exposed(variable)));
      const bool is_local = variable != nullptr && trace.declared.contains(variable);
      if (base == kNone || is_local || stored.contains(load->operands[0]) || (has_wild_call && !is_safe)) {
        more.varying.insert(terms.as_atom(use.value));
      }
    }
  }
  return more;
}

}  // namespace polyplay::model
