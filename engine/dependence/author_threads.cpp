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
    return std::ranges::includes(covered_, author_.statements);
  }

  /// Marks the author's own loop, wherever it now is, unless that is illegal.
  bool mark_own_loop(Node& node, bool Loop::* mark) {
    if (node.loop && node.loop->id == author_.loop) return try_mark(node, mark);
    if (node.loop && node.loop->coalesced > 0) return false;
    return std::ranges::any_of(node.children, [&](Node& child) { return mark_own_loop(child, mark); });
  }

 private:
  std::set<int> own_statements_under(const Node& node) const {
    std::set<int> found;
    for (const PlacedLeaf& placed : leaves_of(node)) {
      if (author_.statements.contains(placed.leaf->statement)) found.insert(placed.leaf->statement);
    }
    return found;
  }

  static bool has_parallel_loop(const Node& node) {
    return (node.loop && node.loop->parallel) || std::ranges::any_of(node.children, has_parallel_loop);
  }

  void place_threads(Node& node, int coalesced = 0) {
    std::set<int> statements = own_statements_under(node);
    if (statements.empty()) return;
    if (node.loop && coalesced == 0) {
      // A step's own choice further in comes first.
      if ((node.loop->parallel || !has_parallel_loop(node)) && try_mark(node, &Loop::parallel))
        return covered_.merge(statements);
      if (node.loop->vectorize) return;
      coalesced = node.loop->coalesced + 1;
    }
    for (Node& child : node.children) place_threads(child, std::max(coalesced - 1, 0));
  }

  bool try_mark(Node& node, bool Loop::* mark) {
    Loop& loop = *node.loop;
    if (std::ranges::count(loop.options, LoopOption::kUnroll, &LoopOption::kind) > 0) return false;
    const Loop before = loop;
    if (!(loop.*mark)) {
      loop.*mark = true;
      bool is_allowed = is_legal(scop_, dependences_, schedule_);
      if (!is_allowed && add_reductions(node)) is_allowed = is_legal(scop_, dependences_, schedule_);
      if (!is_allowed) {
        loop = before;
        return false;
      }
    }
    if (loop.author_loop < 0 ||
        (mark == &Loop::parallel && !scop_.author_loops[loop.author_loop].pragma->forks))
      loop.author_loop = static_cast<int>(&author_ - scop_.author_loops.data());
    return true;
  }

  /// Allows the reductions that the author's clauses do, unless other statements under the loop take part.
  bool add_reductions(Node& node) const {
    std::vector<Reduction>& allowed = node.loop->reductions;
    const size_t known = allowed.size();
    for (const Reduction& reduction : author_.reductions) {
      bool by_author = false;
      bool by_others = false;
      for (const PlacedLeaf& placed : leaves_of(node)) {
        const std::optional<Reduction>& own = scop_.statements[placed.leaf->statement].reduction;
        if (own && own->array == reduction.array)
          (author_.statements.contains(placed.leaf->statement) ? by_author : by_others) = true;
      }
      if (by_author && !by_others && std::ranges::count(allowed, reduction.array, &Reduction::array) == 0)
        allowed.push_back(reduction);
    }
    return allowed.size() > known;
  }

  const Scop& scop_;
  const Dependences& dependences_;
  Schedule& schedule_;
  const AuthorLoop& author_;
  std::set<int> covered_;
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
    const bool has_threads = author.pragma->forks && carrier.carry_threads();
    const bool has_lanes = author.pragma->simd && carrier.mark_own_loop(schedule.root, &Loop::vectorize);
    if (!(author.pragma->forks ? has_threads : has_lanes)) lost.push_back(&author);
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
