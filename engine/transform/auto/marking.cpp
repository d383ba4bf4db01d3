// The marks of `auto`. Threads go on the outermost loop that carries no dependence, since a team then starts
// least often, and on the loops inside it too where it may be short. Lanes go on each innermost loop.
#include <algorithm>

#include "dependence/author_threads.h"
#include "model/work.h"
#include "transform/auto/choices.h"
#include "transform/repair/remedies.h"
#include "transform/schedule_only.h"

namespace polyplay::transform {
namespace {

/// With this many iterations for each thread, the threads' shares differ little.
constexpr long long kIterationsForThread = 4;
/// Each collapsed loop makes an iteration cost more.
constexpr size_t kMostCollapsed = 3;

/// A call of `exp` takes at least as long as this many plain statements.
constexpr long long kWorkOfMathematics = 8;

/// How many of the node's instances take as long as starting threads does.
long long work_for_threads(const Draft& draft, const Node& node) {
  const bool calls = std::ranges::any_of(statements_under(node), [&](int statement) {
    return draft.scop().statements[statement].length == Statement::kMathematics;
  });
  return draft.subject->target->fork_cost / (calls ? kWorkOfMathematics : 1);
}

bool has_explicit_vectors(const Step& step) {
  return &kind_of(step) == &steps::kVectorize && !option_of(step, "width").empty();
}

bool costs_to_start(const Step& step) {
  const StepKind* kind = &kind_of(step);
  return kind == &steps::kTile || kind == &steps::kDiamond || kind == &steps::kJam || kind == &steps::kPack ||
         kind == &steps::kExpand || kind == &steps::kContract || kind == &steps::kCut ||
         has_explicit_vectors(step);
}

class LoopMarker {
 public:
  explicit LoopMarker(Editor& editor)
      : editor_(editor), draft_(editor.draft), target_(*draft_.subject->target), facts_(facts_of(draft_)) {
    Schedule carried = draft_.schedule;
    carry_over_directives(draft_.scop(), draft_.subject->dependences, carried);
    for_each_loop(carried.root, [&](const Loop& loop) {
      if (loop.parallel && loop.author_loop >= 0) authors_.insert(loop.id);
    });
  }

  void mark_under(int loop, bool in_parallel) {
    if (is_unrolled(draft_, loop) || draft_.locate(loop).loop().lanes > 0) return;
    const bool has_threads = in_parallel || place_threads(loop);
    if (is_innermost(draft_, loop) && !holds_lanes(*draft_.locate(loop).node)) place_lanes(loop);
    for (const int id : inner_loops(draft_, loop)) mark_under(id, has_threads);
  }

 private:
  /// Empty if the loop's iterations are several, and independent.
  std::string why_serial(int loop) {
    if (!facts_.at(loop).parallel) return " carries a dependence.";
    const Place place = draft_.locate(loop);
    LoopPath path = place.loops_above();
    path.push_back(&place.loop());
    return last_by_others(points_of(path, leaves_under(*place.node))).is_single_valued() ? kTooFew : "";
  }

  /// Returns whether the loop runs on threads now.
  bool place_threads(int loop) {
    const std::string name = loop_names(draft_, {loop});
    const auto decline = [&](const std::string& reason) {
      rules::kParallel.declined(draft_, loop, name + reason);
      return false;
    };
    if (const std::string reason = why_serial(loop); !reason.empty()) {
      if (!authors_.contains(loop)) return decline(reason);
      rules::kParallel.applied(draft_, loop, name + " keeps the author's directive and its clauses.");
      return true;
    }
    const Place place = draft_.locate(loop);
    Options options;
    const bool is_chosen = place.loop().parallel || holds_authors_threads(*place.node);
    if (const auto work =
            is_chosen ? std::nullopt : estimate_work(draft_.scop(), *place.node, place.loops_above())) {
      double least = 0;
      for (const WorkTerm& term : *work) least += term.constant;
      const long long enough = work_for_threads(draft_, *place.node);
      const auto fork_cost = static_cast<double>(enough);
      if (most_work(draft_.scop(), *work, fork_cost) < fork_cost)
        return decline(" does less work than it takes to start threads.");
      if (least < fork_cost) options.emplace_back("work", std::to_string(enough));
    }
    const std::vector<int> loops = place.loop().parallel ? std::vector{loop} : collapsed_with(loop);
    if (!place.loop().parallel) editor_.run(steps::kParallel, loops, options);
    std::string message = name + " is the outermost loop that carries no dependence.";
    if (loops.size() > 1) message += " It may be short, so threads share " + loop_names(draft_, loops) + ".";
    if (!options.empty()) message += " Threads start only where the sizes are large enough.";
    rules::kParallel.applied(draft_, loop, message);
    collapsed_.insert(loops.begin() + 1, loops.end());
    return true;
  }

  bool holds_authors_threads(const Node& node) const {
    const Statements inside = statements_under(node);
    return std::ranges::any_of(draft_.scop().author_loops, [&](const AuthorLoop& author) {
      return author.pragma->has_threads() && std::ranges::any_of(author.statements, [&](int statement) {
               return inside.contains(statement);
             });
    });
  }

  /// The loop, and those inside it that threads should share with it.
  std::vector<int> collapsed_with(int loop) {
    const std::vector<int> chain = perfect_chain(*draft_.locate(loop).node);
    std::vector<int> loops;
    double known = 1;  // Iterations of the loops whose lengths are constants.
    // The other loops, but for those over tiles, which are short unless their data is large.
    int unknown = 0;
    for (const int next : chain) {
      if (!loops.empty()) {
        const bool is_enough =
            unknown > 1 || known >= static_cast<double>(target_.threads * kIterationsForThread);
        // The innermost loop is worth more in lanes, unless the others would leave threads idle for sure.
        const bool is_few =
            std::ranges::all_of(loops, [&](int own) { return is_short(draft_, own); }) && known <= kShortLoop;
        const bool is_wanted =
            !is_enough && loops.size() < kMostCollapsed && (!holds_no_long_loop(next) || is_few);
        if ((!is_wanted && !authors_.contains(next)) || !can_collapse(loops, next)) break;
      }
      loops.push_back(next);
      const std::optional<long long> most = most_iterations(draft_, next);
      known *= static_cast<double>(most.value_or(1));
      unknown += most || draft_.locate(next).loop().tile ? 0 : 1;
    }
    return loops;
  }

  /// Compilers unroll short loops, and may then put this one in lanes.
  bool holds_no_long_loop(int loop) {
    return is_innermost(draft_, loop) || std::ranges::all_of(inner_loops(draft_, loop), [&](int inner) {
             return is_short(draft_, inner) && holds_no_long_loop(inner);
           });
  }

  /// Whether `next` prints as one loop, whose bounds are the same in each iteration of `loops`.
  bool can_collapse(const std::vector<int>& loops, int next) {
    const bool has_remainder = std::ranges::any_of(
        draft_.notes, [&](const auto& entry) { return entry.second.groups_loop == next; });
    if (has_remainder || !draft_.notes.at(loops.back()).packed.empty() || is_unrolled(draft_, next) ||
        !why_serial(next).empty())
      return false;
    const Place place = draft_.locate(next);
    const std::vector<const Leaf*> leaves = leaves_under(*place.node);
    LoopPath path = place.loops_above();
    path.push_back(&place.loop());
    const isl::set points = points_of(path, leaves);
    const size_t outer = path.size() - 1 - loops.size();
    const isl::set values = isl::manage(isl_set_eliminate(points.copy(), isl_dim_set, outer, loops.size()));
    return padded(first_coordinates(points, path.size() - 1), path.size())
        .intersect(values)
        .is_subset(points);
  }

  void place_lanes(int loop) {
    const std::string name = loop_names(draft_, {loop});
    std::string reason = why_serial(loop);
    if (reason.empty() && is_short(draft_, loop)) reason = kTooFew;
    // A compiler that is told to use lanes gathers, where it would else unroll, or test for a stride of 1.
    const auto jumps = [&](const AccessStrides& strides) { return strides.along(loop).strided > 0; };
    if (reason.empty() && std::ranges::any_of(heavy_statements(draft_, loop), jumps))
      reason = " does not move each of its accesses along a row, so lanes are left to the compiler.";
    if (collapsed_.contains(loop)) reason = " is collapsed with the loop around it.";
    if (!reason.empty()) return rules::kVectorize.declined(draft_, loop, name + reason);
    editor_.run(steps::kVectorize, {loop});
    rules::kVectorize.applied(draft_, loop, name + " is innermost, and carries no dependence.");
  }

  static constexpr const char* kTooFew = " has too few iterations.";

  Editor& editor_;
  Draft& draft_;
  const Target& target_;
  FactsByLoop facts_;
  std::set<int> authors_;  ///< The loops that the author's directives would go to.
  std::set<int> collapsed_;
};

}  // namespace

std::string why_no_threads(const Scop& scop) {
  if (!scop.thread_local_use.empty())
    return "Each thread would have its own `" + scop.thread_local_use + "`.";
  return scop.enclosing.inside != Pragma::kAnything && !scop.is_shared_by_team()
             ? "The nest lies inside an OpenMP construct of the author's."
             : "";
}

bool is_always_small(const Draft& draft) {
  const auto least = static_cast<double>(draft.subject->target->small_work);
  const auto work = estimate_work(draft.scop(), draft.scop().original.root, {});
  return work && most_work(draft.scop(), *work, least) < least;
}

void bypass_small_inputs(Editor& editor) {
  Draft& draft = editor.draft;
  long long least =
      std::ranges::any_of(editor.script, costs_to_start) ? draft.subject->target->small_work : 0;
  // Even a team that its `if` clause keeps to one thread costs as much as a short loop.
  for_each_loop(draft.root(), [&](const Loop& loop) { least = std::max(least, loop.least_work); });
  if (least == 0) return;
  const auto work = estimate_work(draft.scop(), draft.scop().original.root, {});
  const bool may_be_small =
      work &&
      std::ranges::none_of(
          *work, [&](const WorkTerm& term) { return term.constant >= static_cast<double>(least); }) &&
      std::ranges::any_of(*work, [](const WorkTerm& term) { return !term.factors.empty(); });
  if (!may_be_small && std::ranges::none_of(editor.script, has_explicit_vectors)) return;
  editor.run(make_step(steps::kBypass, {}, {{"work", std::to_string(least)}}));
  rules::kBypass.applied(draft, -1,
                         may_be_small ? "Small inputs run the original loops, which have less to set up."
                                      : "No build is to run vectors that are wider than its registers.");
}

void mark_loops(Editor& editor) {
  if (takes_only_schedules(*editor.draft.subject)) return;
  LoopMarker marker(editor);
  const std::string no_threads = why_no_threads(editor.draft.scop());
  for (const int loop : loops_among(editor.draft.root().children)) {
    if (!no_threads.empty()) rules::kParallel.declined(editor.draft, loop, no_threads);
    marker.mark_under(loop, !no_threads.empty());
  }
}

}  // namespace polyplay::transform
