#include "view/instances.h"

#include <algorithm>

#include "model/borrowed.h"
#include "support/extremes.h"
#include "support/numbers.h"
#include "view/scan.h"

namespace polyplay {
namespace {

constexpr long long kDefaultTileSize = 4;

/// The values that one parameter takes in a parameter set, as a one-dimensional set.
isl::set values_of(const isl::set& parameters, const std::string& name) {
  const isl::multi_id tuple(isl::space::unit(isl_context()).add_unnamed_tuple(1),
                            isl::id_list(make_id(name)));
  return parameters.unbind_params(tuple).project_out_all_params();
}

isl::set between(const isl::set& set, int dimension, long long least, std::optional<long long> most = {}) {
  isl_set* bounded = isl_set_lower_bound_val(set.copy(), isl_dim_set, dimension, to_val(least).release());
  if (most) bounded = isl_set_upper_bound_val(bounded, isl_dim_set, dimension, to_val(*most).release());
  return isl::manage(bounded);
}

/// The part of `domain` within `width` of its first corner, or of the nearest corner from which it holds
/// `reach`.
isl::set corner_of(const isl::set& domain, long long width, const Point& reach) {
  isl::set corner = domain;
  for (int k = 0; k < static_cast<int>(domain.tuple_dim()) && !corner.is_empty(); ++k) {
    const std::optional<long long> most = try_integer(greatest_along(corner, k));
    long long least = try_integer(least_along(corner, k)).value_or(most.value_or(width / 2) - width + 1);
    if (k < std::ssize(reach))
      least = std::max(least, std::min(reach[k], most.value_or(reach[k])) - width + 1);
    corner = between(corner, k, least, to_integer(to_val(least).add(to_val(width - 1))));
  }
  return corner;
}

bool fits(const std::vector<std::optional<long long>>& counts, size_t limit) {
  auto room = static_cast<long long>(limit);
  return std::ranges::all_of(counts, [&](const auto& count) { return count && (room -= *count) >= 0; });
}

long long widest_corner(const std::vector<isl::set>& domains, size_t limit, const Point& reach) {
  const auto corner_fits = [&](long long width) {
    std::vector<std::optional<long long>> counts;
    counts.reserve(domains.size());
    for (const isl::set& domain : domains) counts.push_back(count_points(corner_of(domain, width, reach)));
    return fits(counts, limit);
  };
  long long good = 1;
  while (good < (1 << 30) && corner_fits(2 * good)) good *= 2;
  for (long long more = good / 2; more > 0; more /= 2) {
    if (corner_fits(good + more)) good += more;
  }
  return good;
}

}  // namespace

long long value_near(const isl::set& values, long long target) {
  const isl::set above = between(values, 0, target);
  return to_integer(above.is_empty() ? greatest_along(values, 0) : least_along(above, 0));
}

size_t deepest_nest(const Scop& scop) {
  size_t depth = 0;
  for (const Statement& statement : scop.statements) depth = std::max(depth, statement.iterators.size());
  return depth;
}

ParameterValues choose_parameters(const Scop& scop, const ParameterValues& wanted, long long target,
                                  isl::set allowed) {
  const auto narrow = [&](const isl::set& condition) {
    const isl::set narrowed = allowed.intersect(condition);
    if (!narrowed.is_empty()) allowed = narrowed;
  };
  const auto fix = [&](const std::string& name, long long value) {
    const isl::id id = make_id(name);
    const isl::aff parameter = isl::space::unit(isl_context()).add_param(id).param_aff_on_domain(id);
    narrow(
        isl::manage(isl_pw_aff_zero_set(isl::pw_aff(parameter.add_constant(to_val(value).neg())).release())));
  };
  for (const auto& [name, value] : wanted) fix(name, value);
  // Prefer values at which every statement runs.
  for (const Statement& statement : scop.statements) narrow(statement.domain.params());

  ParameterValues chosen;
  for (const Parameter& parameter : scop.parameters) {
    const auto given = std::ranges::find(wanted, parameter.name, &ParameterValues::value_type::first);
    if (given != wanted.end()) {
      chosen.push_back(*given);
      continue;
    }
    const long long value =
        allowed.is_empty() ? target : value_near(values_of(allowed, parameter.name), target);
    fix(parameter.name, value);
    chosen.emplace_back(parameter.name, value);
  }
  return chosen;
}

ParameterValues all_parameters(const Scop& scop, const Node& root, ParameterValues wanted, long long target) {
  const auto wanted_or = [&](const std::string& name, long long otherwise) {
    const auto found = std::ranges::find(wanted, name, &ParameterValues::value_type::first);
    return found == wanted.end() ? otherwise : found->second;
  };
  ParameterValues sizes;
  for (const std::string& name : tile_size_names(root))
    sizes.emplace_back(name, std::max(wanted_or(name, kDefaultTileSize), 1LL));
  for (const auto& size : sizes) {
    std::erase_if(wanted, [&](const auto& entry) { return entry.first == size.first; });
    wanted.push_back(size);
  }
  ParameterValues parameters = choose_parameters(scop, wanted, target, scop.valid());
  for (const auto& size : sizes) {
    if (std::ranges::find(parameters, size) == parameters.end()) parameters.push_back(size);
  }
  for (const std::string& name : borrowed_parameters(scop, root)) {
    if (std::ranges::count(parameters, name, &ParameterValues::value_type::first) == 0)
      parameters.emplace_back(name, wanted_or(name, target / 2));
  }
  return parameters;
}

Node at_tile_sizes(const Node& root, const ParameterValues& parameters) {
  return with_tile_sizes(root, [&](const std::string& name) {
    return std::ranges::find(parameters, name, &ParameterValues::value_type::first)->second;
  });
}

Instances::Instances(const Scop& scop, ParameterValues parameters, size_t limit, const Point& reach)
    : parameters_(std::move(parameters)) {
  for (const Statement& statement : scop.statements) {
    kept_.push_back(at_parameters(statement.domain, parameters_));
    counts_.push_back(count_points(kept_.back()));
  }
  if (!fits(counts_, limit)) {
    corner_ = widest_corner(kept_, limit, reach);
    for (isl::set& domain : kept_) domain = corner_of(domain, *corner_, reach);
  }
  for (size_t statement = 0; statement < kept_.size(); ++statement) {
    starts_.push_back(static_cast<int>(size()));
    for (Point& point : points_of(kept_[statement], limit).value_or(std::vector<Point>())) {
      iterators_.push_back(std::move(point));
      statements_.push_back(static_cast<int>(statement));
    }
  }
  starts_.push_back(static_cast<int>(size()));
}

std::optional<int> Instances::find(int statement, const Point& iterators) const {
  const auto end = iterators_.begin() + starts_[statement + 1];
  const auto found = std::lower_bound(iterators_.begin() + starts_[statement], end, iterators);
  if (found == end || *found != iterators) return std::nullopt;
  return static_cast<int>(found - iterators_.begin());
}

std::optional<std::vector<std::pair<int, Point>>> Instances::images(int statement, const isl::map& relation,
                                                                    size_t limit) const {
  auto rows =
      points_of(at_parameters(relation, parameters_).intersect_domain(kept_[statement]).wrap(), limit);
  if (!rows) return std::nullopt;
  std::vector<std::pair<int, Point>> found;
  const auto rank = static_cast<std::ptrdiff_t>(kept_[statement].tuple_dim());
  Point iterators;
  for (Point& row : *rows) {
    iterators.assign(row.begin(), row.begin() + rank);
    row.erase(row.begin(), row.begin() + rank);
    if (const std::optional<int> instance = find(statement, iterators))
      found.emplace_back(*instance, std::move(row));
  }
  return found;
}

std::optional<std::vector<std::pair<int, int>>> Instances::pairs(int source, int sink,
                                                                 const isl::map& relation,
                                                                 size_t limit) const {
  const auto rows = images(source, relation.intersect_range(kept_[sink]), limit);
  if (!rows) return std::nullopt;
  std::vector<std::pair<int, int>> found;
  for (const auto& [first, iterators] : *rows) {
    if (const std::optional<int> second = find(sink, iterators)) found.emplace_back(first, *second);
  }
  return found;
}

}  // namespace polyplay
