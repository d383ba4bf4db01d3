// What runs and what is recomputed. An assignment to a variable with a closed form is no statement: each
// use gets a Binding instead. A use without a closed form reads memory, which makes statements of all the
// assignments that reach it, and so on backwards, as in the marking phase of dead-code elimination.
#include <algorithm>

#include "model/statements/bindings.h"

namespace polyplay::model {
namespace {

/// Whether a path from the box's entry comes to a read of the variable, and one to its exit, before
/// the old value is gone.
std::pair<bool, bool> survives(const Region& region, const Box& box, const Variable* variable) {
  bool is_read = false;
  std::set<NodeId> seen;
  for (std::vector<NodeId> stack{box.entry}; !stack.empty();) {
    const NodeId node = stack.back();
    stack.pop_back();
    if (!seen.insert(node).second || node == box.exit) continue;
    bool killed = false;
    for (const int index : region.trace.items_of[node]) {
      const VariableMap<VariableUse>& uses = region.trace.items[index].variables;
      if (const auto use = uses.find(variable); use != uses.end()) {
        is_read |= use->second.reads && !killed;
        killed |= use->second.kills;
      }
    }
    if (!killed)
      stack.insert(stack.end(), region.flow.nodes[node].successors.begin(),
                   region.flow.nodes[node].successors.end());
  }
  return {is_read, seen.contains(box.exit)};
}

Unit unit_of_box(Region& region, const Box& box) {
  Unit unit{.node = box.entry, .box = &box};
  for (const NodeId node : box.members) {
    for (const int index : region.trace.items_of[node]) {
      const Item& item = region.trace.items[index];
      unit.items.push_back(&item);
      if (item.expr != nullptr) unit.range = join(unit.range, item.range());
      for (const auto& [variable, use] : item.variables) {
        unit.variables.try_emplace(variable, use).first->second.assigns |= use.assigns;
      }
    }
  }
  if (!box.source.empty()) {
    unit.range = join(box.source.front().range, box.source.back().range);
    std::erase_if(unit.variables, [&](const auto& entry) {
      return region.trace.declared.contains(entry.first) && unit.range.contains(entry.first->range);
    });
  }
  for (auto& [variable, use] : unit.variables) {
    const auto [is_read, gets_through] = survives(region, box, variable);
    use.reads = is_read;
    use.kills = !gets_through;
    use.before = region.resolver.value((*region.trace.entering[box.entry])[region.trace.slots.at(variable)]);
  }
  return unit;
}

class Marker {
 public:
  explicit Marker(Region& region)
      : region_(region), units_(region.units), units_at_(region.flow.nodes.size()) {}

  void run() {
    make_units();
    note_needs();
    for (size_t index = 0; index < units_.size(); ++index) {
      if (must_run(units_[index])) make_statement(index);
    }
    drain();
    for (const Variable* variable : region_.trace.assigned) {
      if (region_.trace.tracks(variable) && region_.is_live_after(variable)) keep_final_value(variable);
    }
  }

 private:
  void make_units() {
    for (NodeId node = 0; node < region_.flow.exit(); ++node) {
      const size_t first = units_.size();
      if (region_.is_modelled(node)) {
        for (const int index : region_.trace.items_of[node]) {
          const Item& item = region_.trace.items[index];
          units_.push_back(
              {.node = node, .items = {&item}, .variables = item.variables, .range = item.range()});
        }
      } else if (region_.box_of[node] != kNone && region_.owner(node) == node) {
        units_.push_back(unit_of_box(region_, region_.boxes[region_.box_of[node]]));
      }
      units_at_[node] = {first, units_.size()};
    }
  }

  void note_needs() {
    for (const Unit& unit : units_) {
      if (unit.box == nullptr && region_.trace.choices[unit.node] != kNone)
        region_.affinity.need(region_.trace.choices[unit.node]);
      for (const Item* item : unit.items) {
        for (const MemoryUse& use : item->memory) {
          if (unit.box == nullptr) region_.affinity.need(region_.terms.without_rows(use.address));
        }
      }
    }
    for (LoopId loop = 0; loop < std::ssize(region_.flow.loops); ++loop) {
      const Induction& induction = region_.trace.inductions[loop];
      if (!region_.is_modelled(region_.flow.loops[loop].header)) continue;
      region_.affinity.need(induction.start);
      if (induction.variable != nullptr) iterators_.insert(induction.variable);
    }
  }

  bool recomputes(const Unit& unit, const Variable* variable) {
    return std::ranges::all_of(unit.items, [&](const Item* item) {
      const auto use = item->variables.find(variable);
      if (use == item->variables.end() || !use->second.assigns) return true;
      const bool is_kept = region_.attempts.keep_assignments && item->instruction != nullptr &&
                           !item->instruction->in_loop_header;
      return !is_kept && can_bind(region_, *variable, use->second.after);
    });
  }

  bool must_run(const Unit& unit) {
    if (unit.box != nullptr) return true;
    const Item& item = *unit.items[0];
    const auto assigns = [](const auto& entry) { return entry.second.assigns; };
    const auto is_data = [&](const auto& entry) { return !recomputes(unit, entry.first); };
    const bool only_calls =
        item.calls && item.instruction != nullptr && std::ranges::none_of(unit.variables, assigns);
    return item.ordered != nullptr || only_calls || std::ranges::any_of(item.memory, &MemoryUse::writes) ||
           std::ranges::any_of(unit.variables, is_data);
  }

  void make_statement(size_t index) {
    Unit& unit = units_[index];
    if (std::exchange(unit.runs, true)) return;
    for (const auto& [variable, use] : unit.variables) {
      if (!region_.trace.assigned.contains(variable)) continue;
      if (!recomputes(unit, variable)) {
        store(index, variable);
      } else if (use.reads && !can_bind(region_, *variable, use.before)) {
        // Reading an iterator from memory would make statements of its steps, and tie its loop down.
        const auto leftover =
            iterators_.contains(variable) ? leftover_value(region_, use.before, unit.node) : std::nullopt;
        if (leftover) {
          unit.leftovers.emplace(variable, *leftover);
        } else {
          load(index, variable);
        }
      }
    }
  }

  void store(size_t index, const Variable* variable) {
    if (!units_[index].stores.insert(variable).second) return;
    if (units_[index].variables.at(variable).reads) load(index, variable);
    make_statement(index);
  }

  void load(size_t index, const Variable* variable) {
    if (!units_[index].loads.insert(variable).second) return;
    if (units_[index].variables.at(variable).assigns) store(index, variable);
    wanted_.push_back({variable, units_[index].node, index});
  }

  /// Stores every assignment that reaches a point where the variable is wanted in memory.
  void drain() {
    while (!wanted_.empty()) {
      const auto [variable, node, end] = wanted_.back();
      wanted_.pop_back();
      bool killed = false;
      for (size_t index = end; index > units_at_[node].first && !killed; --index) {
        const auto use = units_[index - 1].variables.find(variable);
        if (use == units_[index - 1].variables.end()) continue;
        if (use->second.assigns) store(index - 1, variable);
        killed = use->second.kills;
      }
      if (killed) continue;
      for (const NodeId from : region_.flow.nodes[node].predecessors) {
        const NodeId owner = region_.owner(from);
        if (owner != node && seen_.emplace(variable->index, owner).second)
          wanted_.push_back({variable, owner, units_at_[owner].second});
      }
    }
  }

  void keep_final_value(const Variable* variable) {
    const auto is_skipped = [&](const Unit& unit) {
      const auto use = unit.variables.find(variable);
      return use != unit.variables.end() && use->second.assigns && !unit.stores.contains(variable);
    };
    if (std::ranges::none_of(units_, is_skipped)) return;
    AtomId base = kNone;
    if (std::optional<Binding> value = final_value(region_, *variable, base)) {
      region_.scop.placement.final_values.push_back(std::move(*value));
      region_.final_bases.push_back(base);
      return;
    }
    wanted_.push_back({variable, region_.flow.exit(), 0});
    drain();
  }

  struct Wanted {
    const Variable* variable;
    NodeId node;
    size_t end;  ///< Just ahead of this unit.
  };

  Region& region_;
  std::vector<Unit>& units_;
  std::vector<std::pair<size_t, size_t>> units_at_;
  std::vector<Wanted> wanted_;
  Variables iterators_;
  std::set<std::pair<int, NodeId>> seen_;
};

}  // namespace

void choose_statements(Region& region) { Marker(region).run(); }

}  // namespace polyplay::model
