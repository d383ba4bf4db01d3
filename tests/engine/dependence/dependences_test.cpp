// Dependences against a replay of every access, in the order in which the instances run.
#include <algorithm>
#include <random>

#include "analysed.h"
#include "support/numbers.h"
#include "support/points.h"

namespace polyplay {
namespace {

std::vector<Point> enumerate(const isl::set& set) {
  std::vector<Point> points;
  set.foreach_point([&](const isl::point& point) {
    Point& coordinates = points.emplace_back();
    for (int k = 0; k < static_cast<int>(set.tuple_dim()); ++k) {
      coordinates.push_back(
          to_integer(isl::manage(isl_point_get_coordinate_val(point.get(), isl_dim_set, k))));
    }
  });
  return points;
}

struct Event {
  Point time;
  std::string instance;
  Access::Kind kind;
};

using Pairs = std::set<std::string>;

std::string pair_text(Dependence::Kind kind, const std::string& array, const std::string& source,
                      const std::string& sink) {
  return std::string(name_of(kind)) + " " + array + " " + source + " " + sink;
}

/// What happens to each element, and when.
std::map<std::pair<std::string, Point>, std::vector<Event>> replay(const Scop& scop,
                                                                   const ParameterValues& values) {
  std::map<std::pair<std::string, Point>, std::vector<Event>> history;
  const isl::union_map times = instance_to_time(scop.original.root);
  for (const Statement& statement : scop.statements) {
    const isl::set domain = at_parameters(statement.domain, values);
    const isl::map time = at_parameters(times.intersect_domain(statement.domain.space()).as_map(), values);
    for (const Point& iterators : enumerate(domain)) {
      const isl::set instance = only_point(domain, iterators);
      const Point when = enumerate(instance.apply(time)).at(0);
      for (const Access& access : statement.accesses) {
        for (const Point& element : enumerate(instance.apply(at_parameters(access.relation, values)))) {
          history[{scop.arrays[access.array].name, element}].push_back(
              {when, instance_text(statement.name, iterators), access.kind});
        }
      }
    }
  }

  return history;
}

Pairs by_brute_force(const Scop& scop, const ParameterValues& values, bool value_based) {
  Pairs pairs;
  for (const auto& [element, events] : replay(scop, values)) {
    for (const Event& first : events) {
      for (const Event& second : events) {
        if (first.time >= second.time || (first.kind == Access::kRead && second.kind == Access::kRead))
          continue;
        const auto kills = [&](const Event& e) {
          return e.kind == Access::kWrite && first.time < e.time && e.time < second.time;
        };
        if (value_based && std::ranges::any_of(events, kills)) continue;
        const auto kind = first.kind == Access::kRead    ? Dependence::kAnti
                          : second.kind == Access::kRead ? Dependence::kFlow
                                                         : Dependence::kOutput;
        pairs.insert(pair_text(kind, element.first, first.instance, second.instance));
      }
    }
  }
  return pairs;
}

Pairs listed(const Scop& scop, const std::vector<Dependence>& dependences, const ParameterValues& values) {
  Pairs pairs;
  for (const Dependence& dependence : dependences) {
    for (const Point& pair : enumerate(at_parameters(dependence.relation.wrap(), values))) {
      const auto middle = pair.begin() + dependence.relation.domain_tuple_dim();
      pairs.insert(pair_text(dependence.kind, scop.arrays[dependence.array].name,
                             instance_text(scop.statements[dependence.source].name, {pair.begin(), middle}),
                             instance_text(scop.statements[dependence.sink].name, {middle, pair.end()})));
    }
  }
  return pairs;
}

/// Returns how many pairs it compared.
size_t expect_as_brute_force(const std::string& nest) {
  SCOPED_TRACE(nest);
  const Analysed analysed("void kernel(int n, double A[][99], double x[]) {" + nest + "}",
                          {.assume_no_alias = true});
  size_t compared = 0;
  for (const long long n : {0, 1, 5}) {
    const ParameterValues values = {{"n", n}};
    const Pairs memory = by_brute_force(analysed.scop, values, false);
    EXPECT_EQ(listed(analysed.scop, analysed.dependences.memory_based, values), memory);
    EXPECT_EQ(listed(analysed.scop, analysed.dependences.value_based.all(), values),
              by_brute_force(analysed.scop, values, true));
    compared += memory.size();
  }
  return compared;
}

TEST(Dependences, OfAFactorisation) {
  EXPECT_GT(expect_as_brute_force(R"(
    for (int k = 0; k < n; k++)
      for (int i = k + 1; i < n; i++) {
        A[i][k] /= A[k][k];
        for (int j = k + 1; j < n; j++) A[i][j] -= A[i][k] * A[k][j];
      })"),
            0U);
}

TEST(Dependences, OfLoopsThatCountDownAndStride) {
  EXPECT_GT(expect_as_brute_force(R"(
    for (int i = n; i > -3; i -= 2)
      for (int j = 0; j < n; j += 3) x[i + j] = x[i - 2] + x[j];)"),
            0U);
}

TEST(Dependences, OfAPeriodicStencilWithManyReads) {
  EXPECT_GT(expect_as_brute_force(R"(
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        x[j] = A[i == 0 ? n - 1 : i - 1][j == 0 ? n - 1 : j - 1] + A[i == n - 1 ? 0 : i + 1][j == n - 1 ? 0 : j + 1];
        A[i][j] = A[i == 0 ? n - 1 : i - 1][j == n - 1 ? 0 : j + 1] + A[i == n - 1 ? 0 : i + 1][j == 0 ? n - 1 : j - 1] +
                  A[j][i] + A[i][j] + A[0][j] + A[i][0] + A[i + 2][j] + A[i][j + 2] + x[i];
      })"),
            0U);
}

TEST(Dependences, PassThroughAWriteThatMayNotHappen) {
  EXPECT_GT(expect_as_brute_force(R"(
    for (int i = 0; i < n; i++) {
      x[0] = i;
      if (A[i][0] > 0) x[0] = 1;
      A[i + 1][0] = x[0];
    })"),
            0U);
}

TEST(Dependences, OfRandomNests) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): the same nests on every run.
  const auto pick = [&](const std::vector<std::string>& choices) {
    return choices[random() % choices.size()];
  };
  const auto element = [&](bool inner) {
    const std::vector<std::string> outer_terms = {"i", "i + 1", "n - i", "2 * i", "0", "i / 2"};
    const std::vector<std::string> inner_terms = {"i", "j", "j + 1", "i + j", "j % 2", "i + 2"};
    const std::string row = pick(inner ? inner_terms : outer_terms);
    const std::string column = pick(inner ? inner_terms : outer_terms);
    return random() % 3 ? "A[" + row + "][" + column + "]" : "x[" + row + "]";
  };
  const auto statement = [&](bool inner) {
    std::string text = element(inner);
    text += pick({" = ", " += "});
    return text + element(inner) + ";";
  };
  size_t compared = 0;
  for (int round = 0; round < 20; ++round) {
    std::string nest = pick({"for (int i = 0; i < n; i++) {", "for (int i = n - 1; i >= 0; i--) {"});
    nest += statement(false);
    nest += pick(
        {"for (int j = 0; j <= i; j++)", "for (int j = i; j < n; j += 2)", "for (int j = 3; j > 0; j--)"});
    nest += statement(true);
    compared += expect_as_brute_force(nest + "}");
  }
  EXPECT_GT(compared, 300U);
}

TEST(Dataflow, RunsOnlyOnDemand) {
  // On this many statements it takes more than the limit of isl's operations.
  std::string loop = "for (i = 0; i < n; i++) {";
  for (int k = 0; k < 100; ++k) loop += "A[i + " + std::to_string(k) + "] += 1;";
  const Analysed analysed(loop + "B[i] = B[i - 1]; }");
  EXPECT_EQ(analysed.dependences.memory_based.size(), 3U * (100 * 99 / 2) + 1);
  EXPECT_EQ(analysed.dependences.value_based.within({100}).all().size(), 1U);
}

std::string vectors_of(const std::string& source) {
  const Analysed analysed(source);
  const Order order(analysed.scop, analysed.scop.original.root);
  std::string text;
  for (const Dependence& dependence : analysed.dependences.value_based) {
    text += name_of(dependence.kind);
    for (const Distance& distance : distances(order, dependence)) {
      text += " " + (distance.constant ? std::to_string(*distance.constant) : distance.direction);
    }
    text += ";";
  }
  return text;
}

TEST(Distances, AreConstantForAStencil) {
  EXPECT_EQ(vectors_of("for (i = 1; i < n; i++) for (j = 0; j < n; j++) A[i][j] = A[i - 1][j + 1];"),
            "flow 1 -1;");
}

TEST(Distances, FollowTheLoopsDirection) {
  EXPECT_EQ(vectors_of("for (i = n; i > 0; i--) A[i] = A[i + 2];"), "flow 2;");
}

TEST(Distances, FallBackToDirections) {
  EXPECT_EQ(vectors_of("for (i = 0; i < n; i++) for (j = 0; j < n; j++) A[i][j] = A[j][i];"),
            "flow < >;anti < >;");
}

}  // namespace
}  // namespace polyplay
