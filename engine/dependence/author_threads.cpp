#include "dependence/author_threads.h"

#include <algorithm>

#include "dependence/legality.h"
#include "model/untouched.h"

namespace polyplay {
namespace {

class DirectiveCarrier {
 public:
  DirectiveCarrier(const Scop& scop, const Dependences& dependences, Schedule& schedule,
                   const AuthorLoop& author)
      : scop_(scop), dependences_(dependences), schedule_(schedule), author_(author) {}

  bool carry_threads() {
    place_threads(schedule_.root);
    return !has_serial_statement_ && (!author_.pragma->shares || needs_no_shared_storage());
  }

  /// Marks the author's own loop, wherever it now is, unless that is illegal.
  bool mark_own_loop(Node& node, bool Loop::* mark) {
    if (node.loop && node.loop->id == author_.loop) return try_mark(node, mark);
    if (node.loop && node.loop->coalesced > 0) return false;
    return std::ranges::any_of(node.children, [&](Node& child) { return mark_own_loop(child, mark); });
  }

 private:
  bool holds_own_statement(const Node& node) const {
    return std::ranges::any_of(leaves_of(node), [&](const PlacedLeaf& placed) {
      return author_.statements.contains(placed.leaf->statement);
    });
  }

  /// What new code declares inside the author's team, each thread has for itself. So no buffer, no copy of a
  /// reduction's array and no temporary can take a value from one thread to another.
  bool needs_no_shared_storage() const {
    const auto is_array = [&](const Reduction& own) { return !scop_.arrays[own.array].is_scalar(); };
    if (!schedule_.buffers.empty() || std::ranges::any_of(author_.reductions, is_array)) return false;
    const Order order(scop_, schedule_.root);
    std::vector<Dependence> on_temporaries;
    for (const int index : dependences_.value_based.arrays()) {
      const Array& array = scop_.arrays[index];
      if ((array.is_scalar() || array.declared_depth > 0) &&
          std::ranges::count(author_.reductions, index, &Reduction::array) == 0)
        std::ranges::copy(dependences_.value_based.on(index), std::back_inserter(on_temporaries));
    }
    for (const Dependence& flow : on_temporaries) {
      if (flow.kind != Dependence::kFlow) continue;
      for (const Order::Pairs& pairs : order.split(flow.source, flow.sink, flow.relation)) {
        const std::vector<const Loop*>& loops = order.leaf(pairs.first).loops;
        const auto shared = std::ranges::find_if(loops, &Loop::parallel);
        const size_t depth = shared - loops.begin() + (*shared)->coalesced;
        if (order.shared_depth(pairs) <= depth) return false;
        for (size_t k = 0; k <= depth; ++k) {
          if (order.occurs(pairs.relation.subtract(order.equal(pairs, k)))) return false;
        }
      }
    }
    return true;
  }

  static bool has_parallel_loop(const Node& node) {
    return (node.loop && node.loop->parallel) || std::ranges::any_of(node.children, has_parallel_loop);
  }

  void place_threads(Node& node, int coalesced = 0) {
    if (!holds_own_statement(node)) return;
    has_serial_statement_ |= node.leaf.has_value();
    if (node.loop && coalesced == 0) {
      // A step's own choice further in comes first.
      if ((node.loop->parallel || !has_parallel_loop(node)) && try_mark(node, &Loop::parallel))
        return collapse(node);
      if (node.loop->vectorize) {
        has_serial_statement_ = true;
        return;
      }
      coalesced = node.loop->coalesced + 1;
    }
    for (Node& child : node.children) place_threads(child, std::max(coalesced - 1, 0));
  }

  /// Marks as many of the loops perfectly nested in a parallel one as the author's `collapse` takes.
  void collapse(Node& node) {
    Node* inner = &node;
    for (int left = author_.pragma->loops - 1; left > 0 && inner->loop->coalesced == 0; --left) {
      const bool has_buffer = std::ranges::count(schedule_.buffers, inner->loop->id, &Buffer::loop) > 0;
      if (has_buffer || inner->children.size() != 1 || !inner->children[0].loop) return;
      inner = &inner->children[0];
      if (!try_mark(*inner, &Loop::parallel)) return;
    }
  }

  /// Whether the loop is parallel only as a reduction into an array that the author's clauses do not list.
  /// The author knows that its iterations update different elements, so copies of the array would be a waste.
  bool needs_unlisted_copies(const Loop& loop) const {
    const auto is_unlisted = [&](const Reduction& reduction) {
      return !scop_.arrays[reduction.array].is_scalar() &&
             std::ranges::count(author_.reductions, reduction.array, &Reduction::array) == 0;
    };
    const auto may_need = [&](const Statement& statement) {
      return std::ranges::any_of(statement.accumulations, [&](const Accumulation& own) {
        return own.exactness != Accumulation::kNever && is_unlisted(own.reduction);
      });
    };
    return std::ranges::any_of(scop_.statements, may_need) &&
           std::ranges::any_of(loop_facts(scop_, dependences_, schedule_).at(loop.id).reductions,
                               is_unlisted);
  }

  bool are_marks_legal() const {
    return find_violations(scop_, dependences_, schedule_, Wanted::kFirstAfterMarking).empty();
  }

  bool try_mark(Node& node, bool Loop::* mark) {
    Loop& loop = *node.loop;
    if (std::ranges::count(loop.options, LoopOption::kUnroll, &LoopOption::kind) > 0) return false;
    const Loop before = loop;
    if (!(loop.*mark)) {
      loop.*mark = true;
      bool is_allowed = are_marks_legal();
      if (!is_allowed && add_reductions(node)) is_allowed = are_marks_legal();
      if (!is_allowed || needs_unlisted_copies(loop)) {
        loop = before;
        return false;
      }
    }
    if (loop.author_loop < 0 ||
        (mark == &Loop::parallel && !scop_.author_loops[loop.author_loop].pragma->has_threads()))
      loop.author_loop = static_cast<int>(&author_ - scop_.author_loops.data());
    return true;
  }

  /// Allows the reductions that the author's clauses do, unless other statements under the loop take part.
  bool add_reductions(Node& node) const {
    std::vector<Reduction>& allowed = node.loop->reductions;
    const size_t known = allowed.size();
    for (const Reduction& reduction : author_.reductions) {
      const Accumulation* by_author = nullptr;
      bool by_others = false;
      for (const PlacedLeaf& placed : leaves_of(node)) {
        const Accumulation* own = scop_.statements[placed.leaf->statement].accumulation_into(reduction.array);
        if (own && author_.statements.contains(placed.leaf->statement)) by_author = own;
        by_others |= own && own != by_author;
      }
      if (!by_author || by_others || std::ranges::count(allowed, reduction.array, &Reduction::array) > 0)
        continue;
      const std::string& op = by_author->reduction.op;
      if (op == reduction.op || op == "f" + reduction.op) allowed.push_back(by_author->reduction);
    }
    return allowed.size() > known;
  }

  const Scop& scop_;
  const Dependences& dependences_;
  Schedule& schedule_;
  const AuthorLoop& author_;
  bool has_serial_statement_ = false;
};

}  // namespace

std::vector<const AuthorLoop*> carry_over_directives(const Scop& scop, const Dependences& dependences,
                                                     Schedule& schedule) {
  std::vector<const AuthorLoop*> lost;
  std::set<int> present;
  for (const PlacedLeaf& placed : leaves_of(schedule.root)) present.insert(placed.leaf->statement);
  for (const AuthorLoop& author : scop.author_loops) {
    if (!present.contains(*author.statements.begin())) continue;
    DirectiveCarrier carrier(scop, dependences, schedule, author);
    const bool has_threads = author.pragma->has_threads() && carrier.carry_threads();
    const bool has_lanes = author.pragma->simd && carrier.mark_own_loop(schedule.root, &Loop::vectorize);
    if (!(author.pragma->has_threads() ? has_threads : has_lanes)) lost.push_back(&author);
  }
  return lost;
}

std::vector<const AuthorLoop*> lost_directives(const Scop& scop, const Dependences& dependences,
                                               const Schedule& schedule) {
  if (scop.author_loops.empty() || is_untouched(scop, schedule)) return {};
  Schedule marked = schedule;
  std::vector<const AuthorLoop*> lost = carry_over_directives(scop, dependences, marked);
  for (const UntouchedNest& kept : untouched_nests(scop, schedule)) {
    std::erase_if(lost, [&](const AuthorLoop* author) {
      return kept.nest->statements.contains(*author->statements.begin());
    });
  }
  return lost;
}

bool is_shown_parallel(const Scop& scop, const Dependences& dependences, const AuthorLoop& author) {
  Schedule schedule = scop.original;
  return DirectiveCarrier(scop, dependences, schedule, author).mark_own_loop(schedule.root, &Loop::parallel);
}

}  // namespace polyplay
