#include "transform/auto/strides.h"

#include <algorithm>
#include <cstdlib>

#include "support/extremes.h"
#include "support/numbers.h"

namespace polyplay::transform {
namespace {

/// A step of this many elements still uses most of a cache line.
constexpr long long kNear = 2;
constexpr long kMostBuffersInTurn = 4;
/// Two iterators that never differ by this much count as one dimension of the work.
constexpr long long kNearDiagonal = 128;

bool mixes_iterators(const Row& row) { return std::ranges::count(row, 0) + 1 < std::ssize(row); }

/// A subscript that takes only a few values, as `t % 2` does, counts as a constant.
std::optional<std::vector<Row>> subscripts_of(isl::map relation) {
  for (int k = 0; k + 1 < static_cast<int>(relation.range_tuple_dim()) && relation.wrap().involves_locals();
       ++k) {
    const isl::set elements = relation.range();
    if (greatest_along(elements, k).sub(least_along(elements, k)).lt(kMostBuffersInTurn))
      relation = isl::manage(
          isl_map_fix_si(isl_map_eliminate(relation.release(), isl_dim_out, k, 1), isl_dim_out, k, 0));
  }
  const isl::map hull = isl::manage(isl_map_from_basic_map(isl_map_affine_hull(relation.copy())));
  if (hull.is_empty() || !hull.is_single_valued()) return std::nullopt;
  const isl::pw_multi_aff element = hull.as_pw_multi_aff();
  std::vector<Row> rows;
  for (unsigned k = 0; k < relation.range_tuple_dim(); ++k) {
    const std::optional<Row> row = row_of(element.at(static_cast<int>(k)));
    if (!row) return std::nullopt;
    rows.push_back(*row);
  }
  return rows;
}

/// The widest gap between two values of the last coordinate, at one point of the others, plus one.
std::optional<long long> width_of(const isl::set& points) {
  const isl::map values = last_by_others(points);
  const std::optional<long long> gap =
      try_integer(greatest_along(values.reverse().apply_range(values).deltas(), 0));
  return gap ? std::optional(*gap + 1) : std::nullopt;
}

/// How many iterators stay near an earlier one, as in the part of a nest that is cut off along a diagonal.
size_t followers_in(const isl::set& instances, const std::vector<Row>& short_rows) {
  const isl::multi_aff iterators = instances.space().identity_multi_aff_on_domain();
  const auto is_long = [&](int k) {
    return std::ranges::all_of(short_rows, [&](const Row& row) { return row[k] == 0; });
  };
  size_t followers = 0;
  for (int k = 0; k < static_cast<int>(instances.tuple_dim()); ++k) {
    bool follows = false;
    for (int other = 0; other < k && !follows && is_long(k); ++other) {
      const isl::set gaps =
          instances.apply(isl::multi_aff(iterators.at(k).sub(iterators.at(other))).as_map());
      follows = is_long(other) && greatest_along(gaps, 0).sub(least_along(gaps, 0)).lt(kNearDiagonal);
    }
    followers += follows ? 1 : 0;
  }
  return followers;
}

}  // namespace

AccessStrides::AccessStrides(const Draft& draft, const PlacedLeaf& placed)
    : dependences_(draft.subject->dependences), leaf_(*placed.leaf) {
  const size_t size = leaf_.instances.tuple_dim();
  for (size_t k = 0; k < size; ++k) {
    const isl::val width = greatest_along(leaf_.instances, static_cast<int>(k))
                               .sub(least_along(leaf_.instances, static_cast<int>(k)));
    if (!width.lt(kShortLoop)) continue;
    short_rows_.emplace_back(size, 0);
    short_rows_.back()[k] = 1;
  }
  depth_ = size - short_rows_.size();
  if (!isl_set_plain_is_equal(leaf_.instances.get(), draft.scop().statements[leaf_.statement].domain.get()))
    depth_ -= std::min(depth_, followers_in(leaf_.instances, short_rows_));
  for (const Loop* loop : placed.loops) {
    const std::optional<Row> row = row_of(formula_of(*loop, leaf_));
    if (!row || loop->tile) continue;
    loops_.push_back(loop->id);
    rows_.push_back(*row);
  }
  const std::vector<Access>& accesses = draft.scop().statements[leaf_.statement].accesses;
  for (int index = 0; index < std::ssize(accesses); ++index) {
    const Access& access = accesses[index];
    isl::map relation = access.relation;
    for (const Buffer& buffer : draft.schedule.buffers) {
      const auto cell = buffer.cells.find({leaf_.statement, index});
      if (cell != buffer.cells.end()) relation = cell->second;
    }
    const Stream stream{access.array, access.kind != Access::kRead, subscripts_of(relation)};
    if (std::ranges::count(streams_, stream) == 0) streams_.push_back(stream);
  }
}

bool AccessStrides::is_skewed() const { return std::ranges::any_of(rows_, mixes_iterators); }

std::optional<Row> AccessStrides::direction(int loop) const {
  const size_t own = std::ranges::find(loops_, loop) - loops_.begin();
  if (own == loops_.size() || is_zero(rows_[own])) return std::nullopt;
  // Hold still each other loop that can be: one whose value is tied to this loop's moves with it.
  const auto moving = [&](const std::vector<Row>& still) -> std::optional<Row> {
    for (const Row& candidate : null_space(still, rows_[own].size())) {
      if (dot(rows_[own], candidate) != 0) return candidate;
    }
    return std::nullopt;
  };
  std::vector<Row> still;
  for (size_t k = 0; k < rows_.size(); ++k) {
    still.push_back(rows_[k]);
    if (!moving(still)) still.pop_back();
  }
  return moving(still);
}

bool AccessStrides::stays(const Stream& stream, const Row& direction) {
  return stream.subscripts &&
         std::ranges::all_of(*stream.subscripts, [&](const Row& row) { return dot(row, direction) == 0; });
}

bool AccessStrides::Stream::has_plain_subscripts() const {
  const auto slides = [](const Row& row) {
    return std::ranges::any_of(row, [&](long long factor) {
      return factor != 0 && std::ranges::count(row, factor) + std::ranges::count(row, -factor) > 1;
    });
  };
  return subscripts && std::ranges::none_of(*subscripts, slides);
}

Stride AccessStrides::stride(const Stream& stream, int loop) const {
  const std::optional<Row> step = direction(loop);
  if (!step || stays(stream, *step)) return Stride::kStill;
  const bool is_next = stream.subscripts && std::ranges::all_of(*stream.subscripts, [&](const Row& row) {
                         return std::llabs(dot(row, *step)) == (&row == &stream.subscripts->back() ? 1 : 0);
                       });
  return is_next ? Stride::kNext : Stride::kOther;
}

StrideCounts AccessStrides::along(int loop) const {
  const std::optional<Row> step = direction(loop);
  if (!step) return {};
  StrideCounts counts{.moves = true};
  for (const Stream& stream : streams_) {
    if (stays(stream, *step)) {
      counts.same_target = counts.same_target || stream.writes;
      counts.still += stream.subscripts && !stream.subscripts->empty() ? 1 : 0;
    } else if (stream.subscripts && std::llabs(dot(stream.subscripts->back(), *step)) <= kNear &&
               std::all_of(stream.subscripts->begin(), stream.subscripts->end() - 1,
                           [&](const Row& row) { return dot(row, *step) == 0; })) {
      ++counts.adjacent;
    } else {
      ++counts.strided;
    }
  }
  return counts;
}

bool AccessStrides::recurs_along(int loop) const {
  const std::optional<Row> step = direction(loop);
  if (!step) return false;
  const auto recurs = [&](const Dependence& flow) {
    if (flow.kind != Dependence::kFlow || flow.source != statement() || flow.sink != statement())
      return false;
    // A recurrence has a distance along the direction alone, from every iteration and not from just one.
    const isl::space space = leaf_.instances.space();
    const auto has = [&](long long times) {
      isl::set distance = isl::set::universe(space);
      for (size_t k = 0; k < step->size(); ++k) {
        distance = distance.intersect(coordinate_of(space, k).eq_set(constant_on(space, times * (*step)[k])));
      }
      const isl::set sources = flow.relation.intersect(distance.translation()).domain();
      return !sources.is_empty() && !isl::set(sources.affine_hull())
                                         .apply(distance.translation())
                                         .is_disjoint(sources.affine_hull());
    };
    return has(1) || has(-1);
  };
  return std::ranges::any_of(dependences_.memory_based, [&](const Dependence& conflict) {
    const Dataflow& values = dependences_.value_based;
    return recurs(conflict) &&
           (!values.is_quick(conflict.array) || std::ranges::any_of(values.on(conflict.array), recurs));
  });
}

int AccessStrides::shared_along(int outer, int inner) const {
  const std::optional<Row> across = direction(outer);
  const std::optional<Row> along = direction(inner);
  if (!across || !along) return 0;
  return static_cast<int>(std::ranges::count_if(
      streams_, [&](const Stream& stream) { return stays(stream, *across) && !stays(stream, *along); }));
}

std::vector<int> AccessStrides::walked_by_rows(int loop) const {
  const size_t own = std::ranges::find(loops_, loop) - loops_.begin();
  std::vector<int> arrays;
  for (const Stream& stream : streams_) {
    if (own == loops_.size() || !stream.subscripts || stream.subscripts->empty()) continue;
    std::vector<Row> rows = short_rows_;
    rows.insert(rows.end(), stream.subscripts->begin(), stream.subscripts->end());
    if (stream.subscripts->front() == rows_[own] && null_space(rows, rows_[own].size()).empty())
      arrays.push_back(stream.array);
  }
  return arrays;
}

std::vector<Row> AccessStrides::still_in(int loop) const {
  std::vector<Row> still = short_rows_;
  still.insert(still.end(), rows_.begin(),
               rows_.begin() + (std::ranges::find(loops_, loop) - loops_.begin()));
  return still;
}

void AccessStrides::share_data_with(const AccessStrides& neighbour) {
  const auto passes_on = [&](const Stream& own) {
    return own.subscripts && own.subscripts->empty() &&
           std::ranges::count(neighbour.streams_, own.array, &Stream::array) > 0;
  };
  if (this == &neighbour || loops_ != neighbour.loops_ || rows_ != neighbour.rows_ ||
      std::ranges::none_of(streams_, passes_on))
    return;
  for (const std::vector<Stream>* streams : {&neighbour.streams_, &neighbour.neighbours_streams_}) {
    for (const Stream& stream : *streams) {
      if (std::ranges::count(neighbours_streams_, stream) == 0) neighbours_streams_.push_back(stream);
    }
  }
}

size_t AccessStrides::dimensions_of(const Stream& stream, int loop) const {
  std::vector<Row> rows = still_in(loop);
  const size_t size = leaf_.instances.tuple_dim();
  const size_t work = null_space(rows, size).size();
  if (!stream.subscripts) return work;
  rows.insert(rows.end(), stream.subscripts->begin(), stream.subscripts->end());
  return work - null_space(rows, size).size();
}

std::pair<size_t, size_t> AccessStrides::work_and_data(int loop) const {
  size_t data = 0;
  for (const std::vector<Stream>* streams : {&streams_, &neighbours_streams_}) {
    for (const Stream& stream : *streams) data = std::max(data, dimensions_of(stream, loop));
  }
  return {null_space(still_in(loop), leaf_.instances.tuple_dim()).size(), data};
}

std::vector<AccessStrides> heavy_statements(Draft& draft, int loop) {
  std::vector<AccessStrides> all;
  size_t deepest = 0;
  for (const PlacedLeaf& placed : leaves_of(draft.root())) {
    if (std::ranges::count(placed.loops, loop, &Loop::id) == 0) continue;
    all.emplace_back(draft, placed);
    deepest = std::max(deepest, all.back().depth());
  }
  std::vector<AccessStrides> heavy;
  std::ranges::copy_if(all, std::back_inserter(heavy),
                       [&](const AccessStrides& strides) { return strides.depth() == deepest; });
  for (AccessStrides& strides : heavy) {
    for (const AccessStrides& other : heavy) strides.share_data_with(other);
  }
  return heavy;
}

std::optional<long long> most_iterations(Draft& draft, int loop, const std::optional<isl::set>& parameters) {
  const Place place = draft.locate(loop);
  const isl::set points = points_of({&place.loop()}, leaves_under(*place.node));
  const std::optional<long long> width = width_of(parameters ? points.intersect_params(*parameters) : points);
  return width ? std::optional((*width - 1) / place.loop().step + 1) : std::nullopt;
}

}  // namespace polyplay::transform
