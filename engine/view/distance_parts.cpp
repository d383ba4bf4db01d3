#include "view/distance_parts.h"

#include "support/attempt.h"
#include "support/extremes.h"
#include "support/numbers.h"
#include "view/formulas.h"
#include "view/loop_values.h"

namespace polyplay {
namespace {

/// As many as a stencil on a cube of 3 by 3 by 3 cells has.
constexpr size_t kMostDistances = 27;
constexpr unsigned long kOperationsForParts = 500'000;

/// Empty if there are more than kMostDistances.
std::vector<Point> few_points(const isl::set& set) {
  const int rank = static_cast<int>(set.tuple_dim());
  for (int k = 0; k < rank; ++k) {
    if (!try_integer(least_along(set, k)) || !try_integer(greatest_along(set, k))) return {};
  }
  std::vector<Point> points;
  for (isl::set rest = set; !rest.is_empty(); rest = rest.subtract(only_point(set, points.back()))) {
    if (points.size() == kMostDistances) return {};
    points.push_back(first_point(rest));
  }
  return points;
}

std::string access_text(const Scop& scop, const Statement& statement, const Access& access) {
  std::string text = scop.arrays[access.array].name;
  const auto subscripts = image_formulas(access.relation, iterator_names(statement));
  for (const std::string& subscript : subscripts.value_or(std::vector<std::string>{"…"}))
    text += "[" + subscript + "]";
  return text;
}

void add_accesses(const Scop& scop, const Dependence& whole, std::vector<DistancePart>& parts) {
  const Statement& source = scop.statements[whole.source];
  const Statement& sink = scop.statements[whole.sink];
  const auto fits = [&](const Access& access, bool reads) {
    return access.array == whole.array && (access.kind == Access::kRead) == reads;
  };
  for (const Access& first : source.accesses) {
    for (const Access& second : sink.accesses) {
      if (!fits(first, whole.kind == Dependence::kAnti) || !fits(second, whole.kind == Dependence::kFlow))
        continue;
      const isl::map meeting = first.relation.apply_range(second.relation.reverse());
      const std::pair texts(access_text(scop, source, first), access_text(scop, sink, second));
      for (DistancePart& part : parts) {
        if (std::ranges::count(part.accesses, texts) == 0 && !meeting.is_disjoint(part.dependence.relation))
          part.accesses.push_back(texts);
      }
    }
  }
}

}  // namespace

std::vector<DistancePart> parts_by_distance(const Scop& scop, const Order& order,
                                            const Dependence& dependence, size_t depth) {
  std::vector<DistancePart> parts;
  const bool ended = within_attempt(kOperationsForParts, [&] {
    // { [source instance -> sink instance] -> distance }
    std::optional<isl::map> to_distance;
    for (const Order::Pairs& pairs : order.split(dependence.source, dependence.sink, dependence.relation)) {
      const isl::map values =
          loop_values(order.leaf(pairs.first), depth).product(loop_values(order.leaf(pairs.second), depth));
      const isl::map own =
          values.intersect_domain(pairs.relation.wrap())
              .apply_range(
                  isl::manage(isl_map_deltas_map(values.space().range().unwrap().universe_map().release())));
      to_distance = to_distance ? to_distance->unite(own) : own;
    }
    if (!to_distance) return;
    const isl::set all = to_distance->range().intersect_params(scop.valid()).project_out_all_params();
    for (const Point& distance : few_points(all)) {
      Dependence own = dependence;
      own.relation = to_distance->intersect_range(only_point(all, distance)).domain().unwrap();
      parts.push_back({distance, own, {}});
    }
    if (!parts.empty()) add_accesses(scop, dependence, parts);
  });
  return ended ? parts : std::vector<DistancePart>();
}

}  // namespace polyplay
