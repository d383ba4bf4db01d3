#include "view/notation.h"

#include <algorithm>

#include "support/diagnostic.h"
#include "support/sorting.h"

namespace polyplay {
namespace {

[[noreturn]] void reject(const std::string& message, std::vector<std::string> notes = {}) {
  throw Error(Failure::kInput, "bad-notation", message, {}, std::move(notes));
}

/// A set, or a map as the set of its pairs, one part for each space.
std::vector<isl::set> read(const std::string& text) {
  const size_t brace = text.find('{');
  const bool is_map = brace != std::string::npos && text.find("->", brace) != std::string::npos;
  std::vector<isl::set> parts;
  try {
    const isl::union_set all =
        is_map ? isl::union_map(isl_context(), text).wrap() : isl::union_set(isl_context(), text);
    all.foreach_set([&](const isl::set& part) { parts.push_back(part); });
  } catch (const isl::exception&) {
    if (WorkBudget::exhausted()) throw;
    reject("This is not a set or a map in isl notation.",
           {"A set looks like `[n] -> { S[i, j] : 0 <= i < n and 0 <= j <= i }`, and a map like `{ S[i] -> "
            "S[i + 1] }`.",
            "Declare each parameter before the first arrow, and multiply variables by constants only."});
  }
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

/// The terms of `row` with this sign, as a sum of magnitudes: `i + 2j + 1`.
std::string side(const Constraint& row, const std::vector<std::string>& columns, bool positive) {
  std::string text;
  for (size_t k = 0; k < row.coefficients.size(); ++k) {
    const long long coefficient = row.coefficients[k];
    if (coefficient == 0 || (coefficient > 0) != positive) continue;
    const std::string magnitude = std::to_string(coefficient).substr(positive ? 0 : 1);
    const bool is_constant = k == columns.size();
    text.append(text.empty() ? "" : " + ").append(magnitude == "1" && !is_constant ? "" : magnitude);
    if (!is_constant) text += columns[k];
  }
  return text.empty() ? "0" : text;
}

std::string inequality(Constraint row, const std::vector<std::string>& columns) {
  // Over the integers `i + 1 <= n` is `i < n`.
  const bool strict = !row.equality && row.coefficients.back() == -1 && side(row, columns, false) != "1";
  if (strict) row.coefficients.back() = 0;
  const std::string smaller = side(row, columns, false);
  const std::string greater = side(row, columns, true);
  return row.equality ? greater + " = " + smaller : smaller + (strict ? " < " : " ≤ ") + greater;
}

Polyhedron describe_piece(const isl::basic_set& piece, std::vector<std::string> columns) {
  const std::vector<std::string> parameters = parameters_of(piece.space());
  std::string divisions;
  for (int k = 0; k < isl_basic_set_dim(piece.get(), isl_dim_div); ++k) {
    add_name(columns, "e" + std::to_string(k), parameters);
    divisions.append(k ? ", " : "").append(columns.back());
  }
  columns.insert(columns.end(), parameters.begin(), parameters.end());
  Polyhedron polyhedron{columns, constraints_of(piece), {}};
  for (const Constraint& row : polyhedron.rows) polyhedron.inequalities.push_back(inequality(row, columns));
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
  const auto fits = [](const isl::space& given, const isl::space& wanted) {
    return rank_of(given) == rank_of(wanted) && (name_of(given).empty() || name_of(given) == name_of(wanted));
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
  for (const isl::set& part : read(set_or_map)) {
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
  }
  return described;
}

std::optional<Counterexample> compare(const std::string& attempt, const std::string& expected,
                                      const std::string& context) {
  const std::vector<isl::set> wanted_parts = read(expected);
  const size_t start = attempt.find_first_not_of(" \t\r\n");
  const bool lacks_parameters = start != std::string::npos && attempt[start] == '{';
  isl::union_set wanted = isl::union_set::empty(isl_context());
  isl::union_set given = wanted;
  for (const isl::set& part : wanted_parts) wanted = wanted.unite(part);
  for (const isl::set& part :
       read(lacks_parameters ? expected.substr(0, expected.find('{')) + attempt : attempt)) {
    given = given.unite(in_expected_space(part, wanted_parts));
  }
  if (!context.empty()) {
    const std::vector<isl::set> allowed = read(context);
    if (allowed.size() != 1) reject("The context must be one set of parameter values that is not empty.");
    wanted = wanted.intersect_params(allowed[0].params());
    given = given.intersect_params(allowed[0].params());
  }

  std::optional<Counterexample> best;
  for (const bool in_attempt : {true, false}) {
    (in_attempt ? given.subtract(wanted) : wanted.subtract(given)).foreach_set([&](const isl::set& extra) {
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
