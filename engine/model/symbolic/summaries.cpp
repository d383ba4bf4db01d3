#include "model/symbolic/summaries.h"

#include <algorithm>

#include "model/regions/author_pragmas.h"
#include "model/symbolic/evaluator.h"

namespace polyplay::model {
namespace {

// A larger function is a program of its own, and a statement with all of its accesses would only be slow.
constexpr size_t kMostHelperBlocks = 200;
constexpr size_t kMostHelperUses = 64;
constexpr int kDeepestHelpers = 8;
constexpr int kMostSweepsInRegion = 16;

bool declares_a_type(const Function& function, const Construct& construct) {
  if (construct.kind == Construct::kDeclaration) return function.blocks[construct.entry].instructions.empty();
  return std::ranges::any_of(construct.children,
                             [&](const Construct& child) { return declares_a_type(function, child); });
}

/// Work that threads share out or hand on does not all happen in the call.
bool has_unfinished_construct(const Construct& construct) {
  const auto is_unfinished = [](const Pragma& pragma) {
    return !pragma.forks && !pragma.simd && (pragma.loops > 0 || pragma.inside != Pragma::kAnything);
  };
  return std::ranges::any_of(construct.pragmas, is_unfinished) ||
         std::ranges::any_of(construct.children, has_unfinished_construct);
}

class SummaryBuilder {
 public:
  SummaryBuilder(const Trace& trace, Summary& summary)
      : trace_(trace), flow_(trace.flow), terms_(trace.terms), summary_(summary) {}

  /// False if the helper does something that a summary cannot say.
  bool run() {
    const auto is_opaque = [&](const Item& item) {
      return !flow_.nodes[item.node].error && (item.wild_reader != nullptr || item.ordered != nullptr);
    };
    if (std::ranges::any_of(trace_.items, is_opaque) || !find_variables()) return false;
    for (NodeId node = 0; node < flow_.exit(); ++node) {
      reached_.push_back(flow_.nodes[node].error ? Terms::kZero : reach(node));
      if (!flow_.nodes[node].error) add_stops(node);
    }
    for (const Item& item : trace_.items) {
      for (const MemoryUse& use : item.memory) {
        if (!flow_.nodes[item.node].error && !add_use(item.node, use)) return false;
      }
    }
    const Type& returned = *summary_.function.name->type->element;
    if (is_symbolic(returned) && returned.kind != Type::kFloating) summary_.result = result_from(0);
    summary_.read = trace_.helpers;
    summary_.read.push_back(&summary_.function);
    return summary_.uses.size() <= kMostHelperUses;
  }

 private:
  const Variable* variable_at(Term address) const {
    const AtomId base = terms_.base_of(address);
    return base != kNone && terms_.atom(base).kind == Atom::kAddress ? terms_.atom(base).variable : nullptr;
  }

  bool find_variables() {
    for (const Variable* parameter : summary_.function.parameters) {
      if (parameter->type->kind == Type::kRecord && !trace_.scope.facts.is_exposed(parameter))
        summary_.copies.insert(parameter);
      if (trace_.scope.facts.is_constant(parameter)) summary_.unchanged.insert(parameter);
    }
    for (const Item& item : trace_.items) {
      if (flow_.nodes[item.node].error) continue;
      for (const MemoryUse& use : item.memory) {
        const Variable* variable = variable_at(use.address);
        if (use.writes && variable != nullptr) summary_.copies.erase(variable);
        if (variable != nullptr && variable->storage == Variable::kFree) return false;
      }
      for (const auto& [variable, use] : item.variables) {
        const bool is_of_an_object = variable->stand_in && !variable->is_reference() &&
                                     std::ranges::count(summary_.function.parameters, variable) == 0;
        if (variable->storage == Variable::kFree || is_of_an_object) return false;
      }
    }
    return true;
  }

  Term both(Term a, Term b) { return terms_.select(a, b, Terms::kZero); }
  Term perhaps(Term condition) { return both(condition, terms_.truth(terms_.unknown(0))); }
  Term sweep(LoopId loop) {
    return terms_.make({.kind = Atom::kSweep, .index = -2 - loop, .node = flow_.loops[loop].header});
  }

  /// The term with sweeps for the loops round the node, and with the last iteration for those before it.
  Term seen_at(NodeId node, Term term) {
    if (term == kNone) return kNone;
    const Term seen = Terms::Rewriter(terms_, [&](AtomId id) {
      const Atom& atom = terms_.atom(id);
      if (atom.kind != Atom::kIterator) return kNone;
      const Induction& induction = trace_.inductions[atom.index];
      const Term done =
          flow_.loops[atom.index].contains(node) ? sweep(atom.index) : seen_at(node, induction.trips);
      if (done == kNone) return terms_.unknown(atom.node);
      return terms_.add(seen_at(node, induction.start), terms_.scale(done, induction.step));
    })(term);
    terms_.for_each_atom(seen, [&](AtomId id) {
      const Variable* variable = terms_.atom(id).variable;
      if (variable != nullptr && variable->storage == Variable::kGlobal) summary_.globals.insert(variable);
    });
    return seen;
  }

  /// The condition under which control goes from a node that runs to `to`.
  Term edge(NodeId from, NodeId to) {
    const FlowNode& branch = flow_.nodes[from];
    const auto is_alike = [&](NodeId other) {
      return other == to || (flow_.nodes[other].error && !flow_.nodes[to].error);
    };
    if (std::ranges::all_of(branch.successors, is_alike)) return Terms::kOne;
    if (branch.is_switch()) return perhaps(Terms::kOne);
    const Term choice = seen_at(from, trace_.choices[from]);
    return branch.successors[0] == to ? choice : terms_.negation(choice);
  }

  /// A condition that holds wherever the node runs. Unless it has an unknown in it, it holds only there.
  Term reach(NodeId node) {
    if (node == 0) return Terms::kOne;
    const FlowNode& here = flow_.nodes[node];
    const NodeId above = here.dominator;
    if (here.loop != kNone && flow_.loops[here.loop].header == node) {
      const Term begun = both(reached_[above], terms_.less(terms_.constant(-1), sweep(here.loop)));
      const Term trips = seen_at(node, trace_.inductions[here.loop].trips);
      return trips == kNone ? perhaps(begun)
                            : both(begun, terms_.less(sweep(here.loop), terms_.add_constant(trips, 1)));
    }
    if (LoopId left = flow_.loop_of(above); left != here.loop) {
      while (flow_.loops[left].parent != here.loop) left = flow_.loops[left].parent;
      const Term entered = reached_[flow_.loops[left].preheader];
      return trace_.inductions[left].trips == kNone ? perhaps(entered) : entered;
    }
    if (here.predecessors.size() == 1) return both(reached_[above], edge(above, node));
    return flow_.nodes[above].post_dominator == node ? reached_[above] : perhaps(reached_[above]);
  }

  void add_stops(NodeId node) {
    const auto add = [&](Term condition) {
      summary_.stops.push_back(both(reached_[node], condition));
      stop_nodes_.push_back(node);
    };
    for (const HelperStop& stop : trace_.stops) {
      if (stop.node == node) add(seen_at(node, stop.guard));
    }
    for (const NodeId to : flow_.nodes[node].successors) {
      if (flow_.nodes[to].error) add(edge(node, to));
    }
  }

  /// Whether a caller could tell which arrays the address is in.
  bool is_traceable(Term address) const {
    const AtomId base = terms_.base_of(address);
    if (base != kNone) {
      const Atom::Kind kind = terms_.atom(base).kind;
      return kind == Atom::kEntry || kind == Atom::kAddress || kind == Atom::kLoad;
    }
    return std::ranges::any_of(terms_[address], [&](const auto& entry) {
      if (entry.first.size() != 1) return false;
      const Atom& choice = terms_.atom(entry.first[0]);
      return choice.kind == Atom::kSelect && is_traceable(choice.operands[1]) &&
             is_traceable(choice.operands[2]);
    });
  }

  bool is_stored_before(NodeId node, bool is_unconditional) const {
    const auto stores = [&](const MemoryUse& use) {
      const Variable* variable = variable_at(use.address);
      return use.writes && (variable == nullptr || variable->storage == Variable::kGlobal);
    };
    return std::ranges::any_of(trace_.items, [&](const Item& item) {
      return flow_.may_run_before(item.node, node, is_unconditional) &&
             std::ranges::any_of(item.memory, stores);
    });
  }

  bool add_use(NodeId node, MemoryUse use) {
    const Variable* variable = variable_at(use.address);
    const bool is_of_copy = variable != nullptr && summary_.copies.contains(variable);
    if (variable != nullptr && !is_of_copy &&
        (variable->storage != Variable::kGlobal || is_read_only(*variable->type)))
      return true;
    if (!is_traceable(use.address)) return false;
    const bool is_unconditional = use.guard == Terms::kOne;
    use.address = seen_at(node, use.address);
    use.bytes = seen_at(node, use.bytes);
    use.value = seen_at(node, use.value);
    use.guard = is_of_copy ? Terms::kOne : both(reached_[node], seen_at(node, use.guard));
    const auto covers = [&](const Summary::Use& earlier) {
      const MemoryUse& other = earlier.memory;
      const bool is_same_value =
          other.value == use.value || terms_.as(Atom::kLoad, use.value == kNone ? 0 : use.value) == nullptr;
      return other.writes == use.writes && other.address == use.address && other.bytes == use.bytes &&
             other.certain == use.certain && (other.guard == use.guard || other.guard == Terms::kOne) &&
             other.type == use.type && is_same_value;
    };
    if (std::ranges::any_of(summary_.uses, covers)) return true;

    // What a call in the same node stops or stores may come first as well.
    const auto has_inner_stop = [&](const HelperStop& stop) { return stop.node == node; };
    size_t stops_before = 0;
    for (size_t k = 0; k < stop_nodes_.size(); ++k) {
      if (flow_.may_run_before(stop_nodes_[k], node, is_unconditional) ||
          (stop_nodes_[k] == node && std::ranges::any_of(trace_.stops, has_inner_stop)))
        stops_before = k + 1;
    }
    const bool follows_store = summary_.writes || is_stored_before(node, is_unconditional);
    summary_.uses.push_back({use, stops_before, follows_store, is_of_copy});
    summary_.writes |= use.writes;
    return true;
  }

  /// What the helper returns once control is at the node; kNone if it does not return from there.
  Term result_from(NodeId node) {
    const FlowNode& here = flow_.nodes[node];
    if (here.error) return kNone;
    if (const auto known = results_.find(node); known != results_.end()) return known->second;
    Term result = kNone;
    if (here.loop != kNone) {
      const Induction& induction = trace_.inductions[here.loop];
      result = induction.trips == kNone ? terms_.unknown(node) : result_from(induction.after);
    } else if (const auto returned = trace_.returned.find(node); returned != trace_.returned.end()) {
      result = seen_at(node, trace_.resolver().address(returned->second));
    } else if (here.successors.empty() || here.is_switch()) {
      result = terms_.unknown(node);
    } else {
      const Term then = result_from(here.successors.front());
      const Term otherwise = result_from(here.successors.back());
      result = then == kNone || otherwise == kNone || then == otherwise
                   ? std::max(then, otherwise)
                   : terms_.select(seen_at(node, trace_.choices[node]), then, otherwise);
    }
    return results_[node] = result;
  }

  const Trace& trace_;
  const Flow& flow_;
  Terms& terms_;
  Summary& summary_;
  std::vector<Term> reached_;       ///< By node.
  std::vector<NodeId> stop_nodes_;  ///< By stop.
  std::map<NodeId, Term> results_;
};

bool is_alike(const Type& a, const Type& b) {
  return a.kind == b.kind && a.record == b.record &&
         (!a.is_integer() || (a.bits == b.bits && a.is_signed == b.is_signed));
}

/// Whether the name means this variable all through the caller.
bool can_name_global(const Scope& scope, const Summary& summary, const Variable& global) {
  const auto is_local_to = [&](const Function& function) {
    return function.name != nullptr && function.body.range.contains(global.range);
  };
  const bool is_declared_before =
      std::ranges::all_of(summary.read, [&](auto* one) { return is_defined_before(*one, scope.function); }) ||
      (global.range.file == scope.range.file && global.range.begin < scope.range.begin);
  if (scope.program.form == InputForm::kCpp && global.hides_another) return false;
  return is_declared_before && std::ranges::none_of(scope.program.functions, is_local_to) &&
         !scope.facts.declares(global.name);
}

/// Whether the text of the region could use the type's name, although a later helper is where it appears.
bool can_name_type(const Scope& scope, const Type& type) {
  const auto named = [](const Type* level) {
    while (level->spelling.empty() && level->element) level = level->element.get();
    return level;
  };
  const Type& own = *named(&type);
  if (own.spelling == "float" || own.spelling == "double" || own.spelling == "char" ||
      (own.is_integer() && own.spelling == plain_name(own)))
    return true;
  return std::ranges::any_of(scope.function.parameters, [&](const Variable* parameter) {
    return named(parameter->type.get())->spelling == own.spelling;
  });
}

/// Whether the caller's guard can name and test all that the summary rests on.
bool fits_caller(const Scope& scope, const Summary& summary) {
  const Program& program = scope.program;
  bool has_later_helper = false;
  for (const Function* helper : summary.read) {
    const bool is_later = !is_defined_before(*helper, scope.function);
    const auto is_in_helper = [text = text_of(*helper)](SourceRange range) { return text.overlaps(range); };
    const auto is_untestable = [&](const MacroFact& fact) {
      return is_in_helper(fact.range) && (is_later || fact.condition.empty());
    };
    if (std::ranges::any_of(program.macro_facts, is_untestable) ||
        std::ranges::any_of(program.passing_macro_uses, is_in_helper))
      return false;
    has_later_helper |= is_later;
  }
  const auto has_known_type = [&](const Summary::Use& use) {
    return !has_later_helper || !use.memory.type || can_name_type(scope, *use.memory.type);
  };
  return std::ranges::all_of(summary.uses, has_known_type) &&
         std::ranges::all_of(summary.globals, [&](const Variable* global) {
           return can_name_global(scope, summary, *global);
         });
}

}  // namespace

SourceRange text_of(const Function& function) {
  SourceRange text = function.body.range;
  for (const Variable* parameter : function.parameters) {
    for (const SourceRange declaration : parameter->declarations) text = join(text, declaration);
    text = join(text, parameter->range);
  }
  return text;
}

Refinements find_needless_summaries(const Trace& trace) {
  Refinements more;
  std::set<LoopId> ordered;
  for (const Item& item : trace.items) {
    if (item.wild_writer != nullptr && !trace.flow.nodes[item.node].error)
      ordered.insert(trace.flow.loop_of(item.node));
  }
  std::set<AtomId> sweeps;
  for (const Item& item : trace.items) {
    const LoopId loop = trace.flow.loop_of(item.node);
    for (const MemoryUse& use : item.memory) {
      trace.terms.for_each_atom(use.call != nullptr ? use.address : Terms::kZero, [&](AtomId id) {
        if (trace.terms.atom(id).kind != Atom::kSweep) return;
        sweeps.insert(id);
        if (loop == kNone || ordered.contains(loop)) more.unsummarised.insert(use.call);
      });
    }
  }
  more.summarises = !more.unsummarised.empty() || std::ssize(sweeps) <= kMostSweepsInRegion;
  return more;
}

const Summary* Summaries::of(const Scope& caller, const Function& helper, bool has_invariant_loads) {
  const std::pair key(&helper, has_invariant_loads);
  if (const auto known = known_.find(key); known != known_.end()) return known->second.get();
  if (depth_ == kDeepestHelpers) return nullptr;
  known_[key] = nullptr;
  if (helper.blocks.size() > kMostHelperBlocks || declares_a_type(helper, helper.body) ||
      has_unfinished_construct(helper.body))
    return nullptr;
  const Flow flow(helper, helper.body.entry, helper.exit);
  if (flow.nodes[0].error || !flow.irreducible_edges.empty()) return nullptr;

  const FunctionFacts facts(helper);
  const Scope scope{.program = caller.program,
                    .function = helper,
                    .facts = facts,
                    .options = caller.options,
                    .summaries = *this,
                    .run = helper.body.children,
                    .range = helper.body.range,
                    .entry = helper.body.entry,
                    .exit = helper.exit,
                    .is_helper = true};
  auto summary = std::make_unique<Summary>(helper, has_invariant_loads);
  const Refinements none;
  ++depth_;
  while (true) {
    const Trace trace = trace_region(scope, flow, summary->terms, none);
    const size_t varying = summary->varying.size();
    summary->varying.merge(find_overwritten_loads(trace).varying);
    if (summary->varying.size() != varying) continue;
    if (SummaryBuilder(trace, *summary).run()) known_[key] = std::move(summary);
    break;
  }
  --depth_;
  return known_[key].get();
}

const Summary* Summaries::of_call(const Scope& scope, const Expr& call) {
  const Variable* callee = callee_of(call);
  const std::vector<Function>& functions = scope.program.functions;
  const auto helper = std::ranges::find(functions, callee, &Function::name);
  if (callee == nullptr || callee->is_weak || helper == functions.end() || &*helper == &scope.function ||
      helper->parameters.size() + 1 != call.operands.size())
    return nullptr;
  for (size_t k = 0; k < helper->parameters.size(); ++k) {
    if (!is_alike(*helper->parameters[k]->type, *call.operands[k + 1]->type)) return nullptr;
  }
  const Summary* summary = of(scope, *helper, true);
  if (summary == nullptr) return nullptr;
  // The user's word that a function is pure stands against its body.
  const CallEffect effect = facts_of_call(scope.program, call).effect;
  if ((effect == CallEffect::kNone && !summary->uses.empty() &&
       !std::ranges::all_of(summary->uses, &Summary::Use::is_of_copy)) ||
      (effect == CallEffect::kReadsArguments && summary->writes))
    return nullptr;
  const auto [fits, is_new] = fits_.try_emplace({&scope.function, summary});
  if (is_new) fits->second = fits_caller(scope, *summary);
  const auto is_named = [&](const Variable* global) { return can_name(scope, global); };
  return fits->second && std::ranges::all_of(summary->globals, is_named) ? summary : nullptr;
}

const Summary* Summaries::with_varying_loads(const Scope& scope, const Summary& summary) {
  const Summary* other = of(scope, summary.function, false);
  return other != nullptr && std::ranges::includes(summary.globals, other->globals, ByIndex()) ? other
                                                                                               : nullptr;
}

}  // namespace polyplay::model
