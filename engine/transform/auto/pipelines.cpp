// A pipeline passes whole arrays from one nest to the next. With its stages fused, and each delayed until its
// inputs are ready, only a few rows of each temporary are alive at once, and `contract` keeps them in the
// cache.
//
//     for (y) for (x) T[y][x] = …;                        for (y) {
//     for (y) for (x) … = T[y - 1][x] + T[y + 1][x];  ->    for (x) T[y % 3][x] = …;
//                                                           for (x) … = T[(y - 2) % 3][x] + T[y % 3][x];
//                                                         }
#include <algorithm>

#include "model/buffers.h"
#include "support/extremes.h"
#include "support/numbers.h"
#include "transform/auto/choices.h"
#include "transform/steps/storage/requests.h"
#include "transform/words.h"

namespace polyplay::transform {
namespace {

/// A stage that lags further behind keeps too many rows alive for contraction to pay.
constexpr long long kLongestDelay = 64;

/// The arrays that carry values only between the region's own statements.
std::set<int> temporaries_of(const Draft& draft) {
  const Scop& scop = draft.scop();
  const Dependences& dependences = draft.subject->dependences;
  std::set<int> found;
  for (const int array : dependences.value_based.arrays()) {
    if (scop.arrays[array].is_scalar() || scop.arrays[array].live_after) continue;
    if (live_in_reads(scop, dependences, array).intersect_params(scop.valid()).is_empty() &&
        std::ranges::all_of(accesses_to(scop, array), [&](AccessId id) { return can_use_buffer(scop, id); }))
      found.insert(array);
  }
  return found;
}

/// Two neighbouring loops, of which the first makes values for the second or for a later one.
class Stages {
 public:
  Stages(Draft& draft, int first, int second)
      : draft_(draft),
        order_(draft.scop(), draft.root()),
        first_(draft.locate(first)),
        second_(draft.locate(second)),
        depth_(first_.loops_above().size()) {}

  /// Whether a value of the array outlives the first loop, and none outlives an iteration around that.
  bool pass_on(int array) const {
    bool passes = false;
    for (const Dependence& flow : draft_.subject->dependences.value_based.on(array)) {
      if (flow.kind != Dependence::kFlow) continue;
      for (const Order::Pairs& pairs : order_.split(flow.source, flow.sink, flow.relation)) {
        if (!is_in(pairs.first, first_)) continue;
        if (order_.shared_depth(pairs) < depth_ ||
            order_.occurs(pairs.relation.subtract(tied(pairs).relation)))
          return false;
        passes |= !is_in(pairs.second, first_);
      }
    }
    return passes;
  }

  /// By how many iterations the second loop has to lag. Absent if no small number will do.
  std::optional<long long> delay() const {
    long long most = 0;
    for (const Dependence& dependence : draft_.subject->dependences.memory_based) {
      for (const Order::Pairs& pairs :
           order_.split(dependence.source, dependence.sink, dependence.relation)) {
        if (!is_in(pairs.first, first_) || !is_in(pairs.second, second_)) continue;
        const isl::set distances = tied(pairs)
                                       .relation.intersect_params(draft_.scop().valid())
                                       .apply_domain(order_.value(pairs.first, depth_).as_map())
                                       .apply_range(order_.value(pairs.second, depth_).as_map())
                                       .deltas();
        if (distances.is_empty()) continue;
        const isl::val lag = least_along(distances, 0).neg().div(to_val(second_.loop().step)).ceil();
        if (lag.gt(kLongestDelay)) return std::nullopt;
        if (lag.is_pos()) most = std::max(most, to_integer(lag));
      }
    }
    return most;
  }

 private:
  bool is_in(int leaf, const Place& place) const {
    const std::vector<const Loop*>& loops = order_.leaf(leaf).loops;
    return depth_ < loops.size() && loops[depth_] == &place.loop();
  }

  Order::Pairs tied(Order::Pairs pairs) const {
    for (size_t outer = 0; outer < depth_; ++outer) pairs = order_.tied(pairs, outer);
    return pairs;
  }

  const Draft& draft_;
  const Order order_;
  Place first_;
  Place second_;
  size_t depth_;
};

/// Why the loop is no stage that streams through its data; null if it is one.
const char* why_not_a_stage(Draft& draft, int loop) {
  const Node& node = *draft.locate(loop).node;
  if (loop_of(node).tile ||
      std::ranges::any_of(heavy_statements(draft, loop),
                          [&](const AccessStrides& strides) { return reuses_data(strides, loop); }))
    return "A stage reuses its data, and gains more from tiles of its own.";
  const Statements statements = statements_under(node);
  const bool has_threads = std::ranges::any_of(draft.scop().author_loops, [&](const AuthorLoop& author) {
    return author.pragma->forks && statements.contains(*author.statements.begin());
  });
  return has_threads ? "A stage runs on its author's threads, which fusion could cost it." : nullptr;
}

/// Returns why not, or null once the second loop is part of the first.
const char* fuse_stages(Editor& editor, int first, int second) {
  Draft& draft = editor.draft;
  for (const int loop : {first, second}) {
    if (const char* reason = why_not_a_stage(draft, loop)) return reason;
  }
  const std::optional<long long> delay = Stages(draft, first, second).delay();
  if (!delay) return "This stage needs values that the one before it makes much later.";
  Editor fused = editor;
  if (*delay > 0) fused.run(steps::kShift, {second}, {{"by", std::to_string(*delay)}});
  fused.run(steps::kFuse, {first, second});
  if (!fused.is_legal()) return "Fusion with the stage before it would break a dependence.";
  if ((is_innermost(draft, first) || is_innermost(draft, second)) &&
      !facts_of(fused.draft).at(first).parallel)
    return "Fusion with the stage before it would keep this loop from running on vectors.";
  editor = std::move(fused);
  return nullptr;
}

void fuse_under(Editor& editor, int parent, const std::set<int>& temporaries) {
  for (size_t next = 1; next < editor.draft.node_at(parent).children.size(); ++next) {
    const std::vector<Node>& nodes = editor.draft.node_at(parent).children;
    if (!nodes[next - 1].loop || !nodes[next].loop) continue;
    const int first = nodes[next - 1].loop->id;
    const int second = nodes[next].loop->id;
    const Stages stages(editor.draft, first, second);
    if (std::ranges::none_of(temporaries, [&](int array) { return stages.pass_on(array); })) continue;
    if (const char* reason = fuse_stages(editor, first, second)) {
      rules::kPipeline.declined(editor.draft, second, reason);
    } else {
      --next;
    }
  }
  for (const int loop : loops_among(editor.draft.node_at(parent).children))
    fuse_under(editor, loop, temporaries);
}

}  // namespace

std::set<int> fuse_pipelines(Editor& editor) {
  const std::set<int> temporaries = temporaries_of(editor.draft);
  if (temporaries.empty()) return {};
  Editor fused = editor;
  fuse_under(fused, -1, temporaries);
  if (fused.script.size() == editor.script.size()) {
    editor = std::move(fused);
    return {};
  }
  std::set<int> shrinking;
  for (const int array : temporaries) {
    const std::optional<Buffer> buffer = steps::contracted_buffer(fused.draft, array);
    if (buffer) shrinking.insert(array);
  }
  if (shrinking.empty()) {
    rules::kPipeline.declined(editor.draft, -1,
                              "With the stages fused, each temporary is still alive as a whole.");
  } else {
    editor = std::move(fused);
  }
  return shrinking;
}

void contract_temporaries(Editor& editor, const std::set<int>& arrays) {
  for (const int array : arrays) {
    const std::string& name = editor.draft.scop().arrays[array].name;
    Editor contracted = editor;
    contracted.run(make_step(steps::kContract, {name}));
    const std::vector<Buffer>& buffers = contracted.draft.schedule.buffers;
    const auto buffer = std::ranges::find(buffers, array, &Buffer::array);
    if (buffer == buffers.end() || !contracted.is_legal()) {
      rules::kPipeline.declined(editor.draft, -1, "The final order needs all of " + backticked(name) + ".");
      continue;
    }
    const int loop = buffer->loop;
    editor = std::move(contracted);
    rules::kPipeline.applied(
        editor.draft, loop,
        "Fuses the stages around " + backticked(name) + ", and keeps only its live cells.");
  }
}

}  // namespace polyplay::transform
