#include "codegen/analysis/enough_work.h"

#include <cmath>

#include "model/work.h"

namespace polyplay::codegen {

namespace {

std::optional<Value> test_of_work(const Frame& frame, const std::optional<std::vector<WorkTerm>>& work,
                                  long long wanted) {
  if (!work) return std::nullopt;
  // A test of each term alone is shorter than one of their sum, and near enough.
  std::vector<Value> tests;
  for (const WorkTerm& term : *work) {
    const auto least = static_cast<long long>(std::ceil(static_cast<double>(wanted) / term.constant));
    if (least <= 1) return std::nullopt;
    std::vector<Term> factors;
    factors.reserve(term.factors.size());
    for (const isl::pw_aff& factor : term.factors)
      factors.push_back(value_for(factor, frame.context, frame.parameters));
    if (factors.size() == 1) tests.push_back(index(at_least(factors[0], constant(least))));
    if (factors.size() < 2) continue;
    Value product = cast(type_named("double"), index(factors[0]));
    for (size_t k = 1; k < factors.size(); ++k)
      product = binary(std::move(product), Op::kMultiply, index(factors[k]));
    tests.push_back(binary(std::move(product), Op::kGreaterEqual, number(std::to_string(least))));
  }
  return tests.empty() ? number("0") : logical(Op::kOr, std::move(tests));
}

}  // namespace

std::optional<Value> has_enough_work(const Frame& frame, const Loop& loop) {
  std::optional<std::vector<WorkTerm>> work;
  for_each_node(frame.schedule.root, [&](const Node& node, const std::vector<const Loop*>& around) {
    if (node.loop && node.loop->id == loop.id && loop.least_work > 0)
      work = estimate_work(frame.scop, node, around);
  });
  return test_of_work(frame, work, loop.least_work);
}

std::optional<Value> has_enough_work(const Frame& frame) {
  const long long wanted = frame.schedule.least_work;
  if (wanted == 0) return std::nullopt;
  return test_of_work(frame, estimate_work(frame.scop, frame.scop.original.root, {}), wanted);
}

}  // namespace polyplay::codegen
