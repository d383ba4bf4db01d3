#include "model/statements/candidates.h"

#include <algorithm>

#include "model/statements/bindings.h"
#include "model/statements/predication.h"

namespace polyplay::model {
namespace {

/// Whether a path from the box's entry comes to a read of the variable, and one to its exit, before
/// the old value is gone.
std::pair<bool, bool> survives(const Analyses& in, const Box& box, const Variable* variable) {
  bool is_read = false;
  std::set<NodeId> seen;
  for (std::vector<NodeId> stack{box.entry}; !stack.empty();) {
    const NodeId node = stack.back();
    stack.pop_back();
    if (!seen.insert(node).second || node == box.exit) continue;
    bool killed = false;
    for (const int index : in.trace.items_of[node]) {
      const VariableMap<VariableUse>& uses = in.trace.items[index].variables;
      if (const auto use = uses.find(variable); use != uses.end()) {
        is_read |= use->second.reads && !killed;
        killed |= use->second.kills;
      }
    }
    if (!killed)
      stack.insert(stack.end(), in.flow.nodes[node].successors.begin(), in.flow.nodes[node].successors.end());
  }
  return {is_read, seen.contains(box.exit)};
}

Candidate candidate_of(const Analyses& in, const Box& box) {
  Candidate candidate{.node = box.entry, .box = &box};
  for (const NodeId node : box.members) {
    for (const int index : in.trace.items_of[node]) {
      const Item& item = in.trace.items[index];
      candidate.items.push_back(&item);
      if (item.expr != nullptr) candidate.range = join(candidate.range, item.range());
      for (const auto& [variable, use] : item.variables) {
        candidate.variables.try_emplace(variable, use).first->second.assigns |= use.assigns;
      }
    }
  }
  if (!box.source.empty()) {
    candidate.range = join(box.source.front().range, box.source.back().range);
    std::erase_if(candidate.variables, [&](const auto& entry) {
      return in.trace.declared.contains(entry.first) && candidate.range.contains(entry.first->range);
    });
  }
  for (auto& [variable, use] : candidate.variables) {
    const auto [is_read, gets_through] = survives(in, box, variable);
    use.reads = is_read;
    use.kills = !gets_through;
    use.before = in.trace.resolver().value((*in.trace.entering[box.entry])[in.trace.slots.at(variable)]);
  }
  return candidate;
}

class Marker {
 public:
  Marker(const Analyses& in, Translator& translator)
      : in_(in), translator_(translator), candidates_at_(in.flow.nodes.size()) {}

  Choice run() {
    make_candidates();
    find_iterators();
    for (size_t index = 0; index < candidates_.size(); ++index) {
      if (must_run(candidates_[index])) make_statement(index);
    }
    drain();
    for (const Variable* variable : in_.trace.assigned) {
      if (in_.trace.tracks(variable) && in_.trace.is_live_after(variable)) keep_final_value(variable);
    }
    return std::move(result_);
  }

 private:
  void make_candidates() {
    for (NodeId node = 0; node < in_.flow.exit(); ++node) {
      const size_t first = candidates_.size();
      if (in_.boxes.is_modelled(node)) {
        for (const int index : in_.trace.items_of[node]) {
          const Item& item = in_.trace.items[index];
          candidates_.push_back(
              {.node = node, .items = {&item}, .variables = item.variables, .range = item.range()});
        }
      } else if (in_.boxes.around(node) != nullptr && in_.boxes.owner(node) == node) {
        candidates_.push_back(candidate_of(in_, *in_.boxes.around(node)));
      }
      for (size_t index = first; index < candidates_.size(); ++index) add_tests(in_, candidates_[index]);
      candidates_at_[node] = {first, candidates_.size()};
    }
  }

  void find_iterators() {
    for (LoopId loop = 0; loop < std::ssize(in_.flow.loops); ++loop) {
      const Induction& induction = in_.trace.inductions[loop];
      if (!in_.boxes.is_modelled(in_.flow.loops[loop].header)) continue;
      if (induction.variable != nullptr) iterators_.insert(induction.variable);
    }
  }

  bool recomputes(const Candidate& candidate, const Variable* variable) {
    return std::ranges::all_of(candidate.items, [&](const Item* item) {
      const auto use = item->variables.find(variable);
      if (use == item->variables.end() || !use->second.assigns) return true;
      const bool is_kept = in_.trace.refinements.keeps_assignments && item->instruction != nullptr &&
                           !item->instruction->in_loop_header;
      return !is_kept && can_bind(in_, *variable, use->second.after);
    });
  }

  bool must_run(const Candidate& candidate) {
    if (candidate.box != nullptr) return true;
    const Item& item = *candidate.items[0];
    const auto assigns = [](const auto& entry) { return entry.second.assigns; };
    const auto is_data = [&](const auto& entry) { return !recomputes(candidate, entry.first); };
    const bool only_calls =
        item.calls && item.instruction != nullptr && std::ranges::none_of(candidate.variables, assigns);
    return item.ordered != nullptr || only_calls || std::ranges::any_of(item.memory, &MemoryUse::writes) ||
           std::ranges::any_of(candidate.variables, is_data);
  }

  void make_statement(size_t index) {
    Candidate& candidate = candidates_[index];
    if (std::exchange(candidate.runs, true)) return;
    for (const auto& [variable, use] : candidate.variables) {
      if (!in_.trace.assigned.contains(variable)) continue;
      if (!recomputes(candidate, variable)) {
        store(index, variable);
      } else if (use.reads && !can_bind(in_, *variable, use.before)) {
        // Reading an iterator from memory would make statements of its steps, and tie its loop down.
        const auto leftover = iterators_.contains(variable)
                                  ? leftover_value(in_, translator_, use.before, candidate.node)
                                  : std::nullopt;
        if (leftover) {
          candidate.leftovers.emplace(variable, *leftover);
        } else {
          load(index, variable);
        }
      }
    }
  }

  void store(size_t index, const Variable* variable) {
    if (!candidates_[index].stores.insert(variable).second) return;
    if (candidates_[index].variables.at(variable).reads) load(index, variable);
    make_statement(index);
  }

  void load(size_t index, const Variable* variable) {
    if (!candidates_[index].loads.insert(variable).second) return;
    if (candidates_[index].variables.at(variable).assigns) store(index, variable);
    wanted_.push_back({variable, candidates_[index].node, index});
  }

  /// Stores every assignment that reaches a point where the variable is wanted in memory.
  void drain() {
    while (!wanted_.empty()) {
      const auto [variable, node, end] = wanted_.back();
      wanted_.pop_back();
      bool killed = false;
      for (size_t index = end; index > candidates_at_[node].first && !killed; --index) {
        const auto use = candidates_[index - 1].variables.find(variable);
        if (use == candidates_[index - 1].variables.end()) continue;
        if (use->second.assigns) store(index - 1, variable);
        killed = use->second.kills;
      }
      if (killed) continue;
      for (const NodeId from : in_.flow.nodes[node].predecessors) {
        const NodeId owner = in_.boxes.owner(from);
        if (owner != node && seen_.emplace(variable->index, owner).second)
          wanted_.push_back({variable, owner, candidates_at_[owner].second});
      }
    }
  }

  void keep_final_value(const Variable* variable) {
    const auto is_skipped = [&](const Candidate& candidate) {
      const auto use = candidate.variables.find(variable);
      return use != candidate.variables.end() && use->second.assigns && !candidate.stores.contains(variable);
    };
    if (std::ranges::none_of(candidates_, is_skipped)) return;
    std::vector<AtomId> bases;
    if (std::optional<Binding> value = final_value(in_, translator_, *variable, bases)) {
      result_.final_values.push_back(std::move(*value));
      result_.final_bases.push_back(std::move(bases));
      return;
    }
    wanted_.push_back({variable, in_.flow.exit(), 0});
    drain();
  }

  struct Wanted {
    const Variable* variable;
    NodeId node;
    size_t end;  ///< Just ahead of this candidate.
  };

  const Analyses& in_;
  Translator& translator_;
  Choice result_;
  Candidates& candidates_ = result_.candidates;
  std::vector<std::pair<size_t, size_t>> candidates_at_;
  std::vector<Wanted> wanted_;
  Variables iterators_;
  std::set<std::pair<int, NodeId>> seen_;
};

}  // namespace

std::vector<const Item*> Candidate::all_items() const {
  std::vector<const Item*> all;
  all.reserve(tests.size() + items.size());
  for (const Test& test : tests) all.push_back(test.item.get());
  all.insert(all.end(), items.begin(), items.end());
  return all;
}

Choice choose_statements(const Analyses& in, Translator& translator) { return Marker(in, translator).run(); }

}  // namespace polyplay::model
