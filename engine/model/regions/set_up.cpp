#include "model/regions/set_up.h"

#include <algorithm>

namespace polyplay::model {
namespace {

class SetUpFinder {
 public:
  explicit SetUpFinder(const Trace& trace) : trace_(trace), flow_(trace.flow), terms_(trace.terms) {
    for (const Item& item : trace.items) {
      if (item.wild_writer != nullptr && !flow_.nodes[item.node].error) calls_.push_back(item.node);
    }
  }

  void run() const {
    for (const Item& item : trace_.items) {
      const LoopId loop = flow_.loop_of(item.node);
      if (loop == kNone && !flow_.nodes[item.node].error && !trace_.scope.is_marked) check_extents(item);
      // A region cannot be split round a loop that `goto` makes.
      if (loop == kNone || find_loop(trace_.scope.run, flow_.loops[loop].source_header) == nullptr) continue;
      const auto leaves = [&](NodeId to) {
        return !flow_.loops[loop].contains(to) && !flow_.nodes[to].error;
      };
      if (item.instruction == nullptr && std::ranges::any_of(flow_.nodes[item.node].successors, leaves))
        split_at(cause_of(trace_.choices[item.node], loop));
      for (const MemoryUse& use : item.memory) check_address(use.address, loop);
      if (item.instruction != nullptr && item.instruction->declares != nullptr)
        check_lengths(*item.instruction->declares->type);
    }
  }

 private:
  static constexpr NodeId kData = -2;

  bool has_call(LoopId loop) const {
    return std::ranges::any_of(calls_, [&](NodeId call) { return flow_.loops[loop].contains(call); });
  }

  /// The node outside the loop that makes the term vary. kNone if it varies only with iterators, and kData if
  /// it would be data without that node too.
  NodeId cause_of(Term term, LoopId loop, bool may_iterate = true) const {
    NodeId last = kNone;
    for (const auto& [monomial, coefficient] : terms_[term]) {
      for (const AtomId id : monomial) {
        const NodeId cause = cause_of_atom(id, loop, may_iterate);
        if (cause == kData) return kData;
        last = std::max(last, cause);
      }
    }
    return last;
  }

  NodeId cause_of_atom(AtomId id, LoopId loop, bool may_iterate) const {
    const auto [known, is_new] = causes_.try_emplace({id, loop, may_iterate}, kNone);
    if (is_new) known->second = find_cause(terms_.atom(id), loop, may_iterate);
    return known->second;
  }

  NodeId find_cause(const Atom& atom, LoopId loop, bool may_iterate) const {
    if (atom.latest == kNone) return kNone;
    if (atom.kind == Atom::kIterator) return may_iterate ? kNone : kData;
    if (atom.kind == Atom::kUnknown || atom.kind == Atom::kCarried || atom.kind == Atom::kLoad) {
      // An outer loop that calls unknown functions cannot be transformed anyway, so it may be given up.
      const LoopId shared = flow_.common_loop(flow_.loop_of(atom.node), loop);
      if (shared == kNone || (shared != loop && has_call(shared)))
        return atom.node == kNone ? kData : atom.node;
      if (atom.kind != Atom::kLoad || has_call(loop)) return kData;
      const NodeId address = cause_of(atom.operands[0], loop, false);
      if (address != kNone) return address;
      if (is_stored(atom.operands[0], loop)) return kData;
      return calls_.empty() ? store_before_loops(atom.operands[0]) : calls_.front();
    }
    NodeId last = kNone;
    for (const Term operand : atom.operands) {
      const NodeId cause = cause_of(operand, loop, may_iterate && atom.kind != Atom::kApply);
      if (cause == kData) return kData;
      last = std::max(last, cause);
    }
    return last;
  }

  bool is_stored(Term address, LoopId loop) const {
    return std::ranges::any_of(trace_.items, [&](const Item& item) {
      return flow_.loops[loop].contains(item.node) &&
             std::ranges::any_of(item.memory, [&](const MemoryUse& use) {
               return use.writes && terms_.without_rows(use.address) == address;
             });
    });
  }

  /// The last statement before the first loop that fills the address, as `image = (Image){w, pixels}` does
  /// for `image.w`. kData without one.
  NodeId store_before_loops(Term address) const {
    NodeId last = kData;
    for (const Item& item : trace_.items) {
      const auto fills = [&](const MemoryUse& use) {
        if (!use.writes || use.bytes == kNone) return false;
        const std::optional<Int> offset = terms_.as_constant(terms_.subtract(address, use.address));
        return offset && *offset >= 0 && *offset < terms_.as_constant(use.bytes).value_or(0);
      };
      if (item.node < flow_.loops[0].header && std::ranges::any_of(item.memory, fills))
        last = std::max(last, item.node);
    }
    return last;
  }

  /// An index that one loop computes for the next is no reason to part them: that costs steps on both, and
  /// gains one subscript.
  void check_address(Term address, LoopId loop) const {
    for (const auto& [monomial, coefficient] : terms_[address]) {
      for (const AtomId id : monomial) {
        const NodeId cause = cause_of_atom(id, loop, true);
        if (cause == kData && terms_.is_pointer(id)) split_at(filler_of_rows(terms_.atom(id), loop));
        if (terms_.is_pointer(id) || cause < flow_.loops[0].header || !calls_.empty()) split_at(cause);
      }
    }
  }

  /// The store that fills the table from which a pointer is loaded, if it is in an earlier nest alone.
  NodeId filler_of_rows(const Atom& pointer, LoopId loop) const {
    if (pointer.kind != Atom::kLoad) return kNone;
    const auto fills = [&](const MemoryUse& use) {
      const auto has_pointer = [&](const auto& entry) {
        return std::ranges::any_of(entry.first, [&](AtomId id) { return terms_.is_pointer(id); });
      };
      return use.writes &&
             std::ranges::none_of(terms_[terms_.subtract(use.address, pointer.operands[0])], has_pointer);
    };
    NodeId last = kNone;
    for (const Item& item : trace_.items) {
      if (std::ranges::none_of(item.memory, fills)) continue;
      if (flow_.common_loop(flow_.loop_of(item.node), loop) != kNone) return kNone;
      if (item.node < flow_.loops[loop].header) last = std::max(last, item.node);
    }
    return last;
  }

  /// A call that may touch all of an array would leave that array without bounds for its overlap tests.
  void check_extents(const Item& item) const {
    const auto is_whole = [](const MemoryUse& use) { return use.bytes == kNone; };
    if (!flow_.loops.empty() && std::ranges::any_of(item.memory, is_whole)) split_at(item.node);
  }

  /// New code declares a loop's arrays at its start, where their lengths must have their values already.
  void check_lengths(const Type& type) const {
    for (const Expr* length : lengths_in(type)) {
      for_each_expr(*length, [&](const Expr& part) {
        if (part.kind != Expr::kVariable) return;
        const auto declared = trace_.declared.find(part.variable);
        if (declared != trace_.declared.end() && flow_.loop_of(declared->second) == kNone &&
            trace_.scope.facts.is_constant(part.variable))
          split_at(declared->second);
      });
    }
  }

  void split_at(NodeId cause) const {
    if (cause <= 0) return;
    const std::vector<int>& items = trace_.items_of[cause];
    const LoopId loop = flow_.loop_of(cause);
    SourceRange range = loop != kNone ? trace_.inductions[loop].range : SourceRange{};
    if (!items.empty()) {
      const Item& item = trace_.items[items.back()];
      if (item.instruction != nullptr && item.instruction->in_loop_header) return;
      range = item.expr != nullptr ? item.range() : item.instruction->declares->range;
    }
    if (range.known()) throw Error(Failure::kInput, kSetUp, "This sets up the loops beside it.", range);
  }

  const Trace& trace_;
  const Flow& flow_;
  Terms& terms_;
  std::vector<NodeId> calls_;  ///< Those that may write anything.
  mutable std::map<std::tuple<AtomId, LoopId, bool>, NodeId> causes_;
};

}  // namespace

void check_set_up(const Trace& trace) { SetUpFinder(trace).run(); }

}  // namespace polyplay::model
