#include "support/points.h"

#include <cmath>

#include "support/extremes.h"
#include "support/numbers.h"

namespace polyplay {
namespace {

int rank(const isl::set& set) { return isl_set_dim(set.get(), isl_dim_set); }

/// A dimension at a time: isl 0.27's lexmin of a set fails where one is the remainder of another.
Point lexicographic_minimum(isl::set set) {
  Point coordinates;
  for (int k = 0; k < rank(set); ++k) {
    coordinates.push_back(to_integer(least_along(set, k)));
    set = only_point(set, coordinates);
  }
  return coordinates;
}

/// Minimises the sum of magnitudes, through { [x] -> [sum of a, a, x] : a >= x and a >= -x }.
Point nearest_to_origin(const isl::set& set) {
  const int n = rank(set);
  if (n == 0) return {};
  std::string xs;
  std::string magnitudes;
  std::string sum = "0";
  std::string bounds = "true";
  for (int k = 0; k < n; ++k) {
    const std::string x = "x" + std::to_string(k);
    const std::string a = "a" + std::to_string(k);
    xs.append(k ? "," : "").append(x);
    magnitudes.append(a).append(",");
    sum.append("+").append(a);
    bounds.append(" and -").append(a).append(" <= ").append(x).append(" <= ").append(a);
  }
  const isl::map measure(
      isl_context(), "{ [" + xs + "] -> [s," + magnitudes + xs + "] : s = " + sum + " and " + bounds + " }");
  const Point measured =
      lexicographic_minimum(isl::manage(isl_set_reset_tuple_id(set.flatten().release())).apply(measure));
  return {measured.end() - n, measured.end()};
}

}  // namespace

ParameterValues smallest_parameters(const isl::set& set) {
  const int n = isl_set_dim(set.get(), isl_dim_param);
  const isl::set values = isl::manage(
      isl_set_move_dims(isl_set_from_params(set.params().release()), isl_dim_set, 0, isl_dim_param, 0, n));
  const isl::set natural = values.intersect(isl::manage(isl_set_nat_universe(values.space().release())));
  const Point point = nearest_to_origin(natural.is_empty() ? values : natural);
  ParameterValues named;
  for (int k = 0; k < n; ++k) named.emplace_back(isl_set_get_dim_name(set.get(), isl_dim_param, k), point[k]);
  return named;
}

std::pair<int, double> magnitude_of(const ParameterValues& values) {
  std::pair<int, double> magnitude;
  for (const auto& [name, value] : values) {
    magnitude.first += value < 0 ? 1 : 0;
    magnitude.second += std::abs(static_cast<double>(value));
  }
  return magnitude;
}

isl::set at_parameters(const isl::set& set, const ParameterValues& values) {
  isl::set fixed = set;
  for (const auto& [name, value] : values) {
    const int position = isl_set_find_dim_by_name(fixed.get(), isl_dim_param, name.c_str());
    if (position < 0) continue;
    fixed = isl::manage(isl_set_fix_val(fixed.release(), isl_dim_param, position, to_val(value).release()));
  }
  return fixed.project_out_all_params();
}

isl::map at_parameters(const isl::map& map, const ParameterValues& values) {
  return at_parameters(map.wrap(), values).unwrap();
}

Point first_point(const isl::set& set) {
  for (int k = 0; k < rank(set); ++k) {
    if (!least_along(set, k).is_int()) return nearest_to_origin(set);
  }
  return lexicographic_minimum(set);
}

isl::set only_point(const isl::set& set, const Point& point) {
  isl::set fixed = set;
  for (size_t k = 0; k < point.size(); ++k) {
    fixed = isl::manage(isl_set_fix_val(fixed.release(), isl_dim_set, k, to_val(point[k]).release()));
  }
  return fixed;
}

std::string instance_text(const std::string& name, const Point& point) {
  std::string text = name + "(";
  for (size_t k = 0; k < point.size(); ++k) text += (k ? "," : "") + std::to_string(point[k]);
  return text + ")";
}

std::string element_text(const std::string& name, const Point& point) {
  std::string text = name;
  for (const long long subscript : point) text += "[" + std::to_string(subscript) + "]";
  return text;
}

}  // namespace polyplay
