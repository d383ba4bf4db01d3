#include "view/notation.h"

#include <algorithm>

#include "model/given/given_text.h"
#include "support/attempt.h"
#include "support/numbers.h"
#include "support/sorting.h"
#include "transform/words.h"
#include "view/formulas.h"

namespace polyplay {
namespace {

constexpr unsigned long kOperationsForFormula = 200'000;

/// A set, or a map as the set of its pairs, one part for each space.
std::vector<isl::set> read(const given::Notation& notation, given::Parser& parser) {
  std::vector<isl::set> parts;
  (given::is_map(notation.text) ? parser.map(notation).wrap() : parser.set(notation))
      .foreach_set([&](const isl::set& part) { parts.push_back(part); });
  sort_by(parts, [](const isl::set& part) { return to_text(part.space()); });
  return parts;
}

/// The tuples of a set: one, or the two of a wrapped map.
std::vector<isl::space> tuples_of(const isl::space& space) {
  if (!space.is_wrapping()) return {space};
  return {space.unwrap().domain(), space.unwrap().range()};
}

bool is_parameters(const isl::space& space) { return isl_space_is_params(space.get()) == isl_bool_true; }

std::string name_of(const isl::space& tuple) {
  if (is_parameters(tuple) || isl_space_has_tuple_name(tuple.get(), isl_dim_set) != isl_bool_true) return "";
  return isl_space_get_tuple_name(tuple.get(), isl_dim_set);
}

int rank_of(const isl::space& tuple) { return isl_space_dim(tuple.get(), isl_dim_set); }

std::vector<std::string> parameters_of(const isl::space& space) {
  std::vector<std::string> names(isl_space_dim(space.get(), isl_dim_param));
  for (size_t k = 0; k < names.size(); ++k) names[k] = isl_space_get_dim_name(space.get(), isl_dim_param, k);
  return names;
}

/// Adds `name` to `names`, primed until it differs from them and from the parameters.
void add_name(std::vector<std::string>& names, std::string name, const std::vector<std::string>& parameters) {
  while (std::ranges::count(names, name) + std::ranges::count(parameters, name) > 0) name += "'";
  names.push_back(std::move(name));
}

/// A row as a bound on its innermost variable: `multiple` is at least, at most or exactly `limit`.
struct Bound {
  size_t column = 0;
  std::string multiple;
  bool is_upper = false;
  std::string sign;
  std::string limit;
};

/// The first `variables` columns are the set's own, and the rest are parameters.
Bound bound_of(const Constraint& row, const std::vector<std::string>& columns, size_t variables) {
  std::optional<size_t> pivot;
  for (size_t k = 0; k < columns.size(); ++k) {
    if (row.coefficients[k] != 0 && (k < variables || !pivot)) pivot = k;
  }
  const size_t column = pivot.value_or(columns.size());
  const isl::val own = to_val(pivot ? row.coefficients[column] : -1);
  const auto moved = [&](size_t k) { return to_val(row.coefficients[k]).mul(-own.sgn()); };
  isl::aff limit = isl::space::unit(isl_context()).add_unnamed_tuple(columns.size()).zero_aff_on_domain();
  for (size_t k = 0; k < columns.size(); ++k) {
    if (k == column) continue;
    limit = isl::manage(
        isl_aff_set_coefficient_val(limit.release(), isl_dim_in, static_cast<int>(k), moved(k).release()));
  }
  // Over the integers `i <= n - 1` is `i < n`.
  const bool is_strict = !row.equality && !limit.is_cst() && row.coefficients.back() < 0;
  limit = limit.add_constant(moved(columns.size()).sub(is_strict ? own.sgn() : 0));
  return {column, !pivot ? "0" : (own.abs().is_one() ? "" : to_text(own.abs())) + columns[column],
          own.is_neg(),
          row.equality ? " = "
          : is_strict  ? " < "
                       : " ≤ ",
          formula_text(limit, columns)};
}

/// From the outermost variable in, with a lower and an upper bound on one variable joined.
std::vector<std::string> chained(std::vector<Bound> bounds) {
  sort_by(bounds, [](const Bound& bound) { return std::pair(bound.column, bound.is_upper); });
  std::vector<std::string> lines;
  for (auto bound = bounds.begin(); bound != bounds.end(); ++bound) {
    if (bound->is_upper || bound->sign == " = ") {
      lines.push_back(bound->multiple + bound->sign + bound->limit);
      continue;
    }
    lines.push_back(bound->limit + bound->sign + bound->multiple);
    const auto upper = std::find_if(bound, bounds.end(), [&](const Bound& other) {
      return other.is_upper && other.sign != " = " && other.multiple == bound->multiple;
    });
    if (upper == bounds.end()) continue;
    lines.back() += upper->sign + upper->limit;
    bounds.erase(upper);
  }
  return lines;
}

Polyhedron describe_piece(const isl::basic_set& piece, std::vector<std::string> columns) {
  const std::vector<std::string> parameters = parameters_of(piece.space());
  std::string divisions;
  for (int k = 0; k < isl_basic_set_dim(piece.get(), isl_dim_div); ++k) {
    add_name(columns, "e" + std::to_string(k), parameters);
    divisions.append(k ? ", " : "").append(columns.back());
  }
  const size_t variables = columns.size();
  columns.insert(columns.end(), parameters.begin(), parameters.end());
  Polyhedron polyhedron{columns, constraints_of(piece), {}};
  std::vector<Bound> bounds;
  bounds.reserve(polyhedron.rows.size());
  for (const Constraint& row : polyhedron.rows) bounds.push_back(bound_of(row, columns, variables));
  polyhedron.inequalities = chained(std::move(bounds));
  if (!divisions.empty()) polyhedron.inequalities.push_back("for some integer " + divisions);
  return polyhedron;
}

std::string point_text(const isl::space& space, const Point& point) {
  std::string text;
  auto next = point.begin();
  for (const isl::space& tuple : tuples_of(space)) {
    text.append(text.empty() ? "" : " → ")
        .append(instance_text(name_of(tuple), {next, next + rank_of(tuple)}));
    next += rank_of(tuple);
  }
  return text;
}

/// `part` with the tuple names of the first expected space that it fits.
isl::set in_expected_space(const isl::set& part, const std::vector<isl::set>& expected) {
  const std::vector<isl::space> tuples = tuples_of(part.space());
  const auto fits = [](const isl::space& written, const isl::space& wanted) {
    return rank_of(written) == rank_of(wanted) &&
           (name_of(written).empty() || name_of(written) == name_of(wanted));
  };
  for (const isl::set& candidate : expected) {
    if (!std::ranges::equal(tuples, tuples_of(candidate.space()), fits)) continue;
    const isl::set aligned = isl::manage(isl_set_align_params(part.copy(), candidate.space().release()));
    isl::space space =
        isl::manage(isl_space_align_params(candidate.space().release(), aligned.space().release()));
    return isl::manage(isl_set_reset_space(aligned.copy(), space.release()));
  }
  return part;
}

auto size_of(const Counterexample& example) {
  return std::pair(magnitude_of(example.parameters), example.point);
}

}  // namespace

std::vector<Described> describe(const std::string& set_or_map) {
  std::vector<Described> described;
  given::Parser parser;
  for (const isl::set& part : read({set_or_map, {}}, parser)) {
    Described& entry = described.emplace_back();
    std::vector<std::string> names;
    for (const isl::space& tuple : tuples_of(part.space())) {
      if (is_parameters(tuple)) continue;
      const bool is_range = !entry.tuple.empty();
      entry.tuple.append(is_range ? " -> " : "").append(name_of(tuple)).append("[");
      for (int k = 0; k < rank_of(tuple); ++k) {
        const char* own = isl_space_get_dim_name(tuple.get(), isl_dim_set, k);
        const bool mirrors = is_range && name_of(tuple) == name_of(part.space().unwrap().domain()) &&
                             k < static_cast<int>(names.size());
        add_name(names,
                 own       ? own
                 : mirrors ? names[k]
                           : (is_range ? "o" : "i") + std::to_string(k),
                 parameters_of(tuple));
        entry.tuple.append(k ? ", " : "").append(names.back());
      }
      entry.tuple += "]";
    }
    part.foreach_basic_set(
        [&](const isl::basic_set& piece) { entry.parts.push_back(describe_piece(piece, names)); });
    if (!part.is_wrapping()) continue;
    within_attempt(kOperationsForFormula, [&] {
      if (const auto image = image_formulas(part.unwrap(), names)) {
        entry.formula =
            entry.tuple.substr(0, entry.tuple.rfind('[') + 1) + transform::joined(*image, ", ") + "]";
      }
    });
  }
  return described;
}

std::optional<Counterexample> compare(const std::string& attempt, const std::string& expected,
                                      const std::string& context) {
  given::Parser parser;
  const std::vector<isl::set> wanted_parts = read({expected, {}}, parser);
  isl::union_set wanted = isl::union_set::empty(isl_context());
  isl::union_set written = wanted;
  for (const isl::set& part : wanted_parts) wanted = wanted.unite(part);
  for (const isl::set& part : read({attempt, {0, 0, static_cast<int>(attempt.size())}}, parser)) {
    written = written.unite(in_expected_space(part, wanted_parts));
  }
  if (!context.empty()) {
    const std::vector<isl::set> allowed = read({context, {}}, parser);
    if (allowed.size() != 1)
      given::reject({}, "The context must be one set of parameter values that is not empty.");
    wanted = wanted.intersect_params(allowed[0].params());
    written = written.intersect_params(allowed[0].params());
  }

  std::optional<Counterexample> best;
  for (const bool in_attempt : {true, false}) {
    (in_attempt ? written.subtract(wanted) : wanted.subtract(written))
        .foreach_set([&](const isl::set& extra) {
          if (extra.is_empty()) return;
          const ParameterValues parameters = smallest_parameters(extra);
          const Point point = first_point(at_parameters(extra, parameters));
          const Counterexample example{parameters, point_text(extra.space(), point), in_attempt};
          if (!best || size_of(example) < size_of(*best)) best = example;
        });
  }
  return best;
}

}  // namespace polyplay
