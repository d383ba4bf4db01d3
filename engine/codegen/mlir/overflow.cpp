#include "codegen/mlir/overflow.h"

#include <cstdint>

namespace polyplay::codegen::to_mlir {
namespace {

class OverflowFinder {
 public:
  void visit(std::vector<Code>& list, const Ranges& ranges) {
    for (Code& code : list) {
      if (code.kind == Code::kFor) {
        check_loop(code, ranges);
      } else {
        check(code.value, ranges);
      }
      for (Value& value : code.values)
        for_each_index(value, ranges, [&](Value& node, const Ranges& there) { check(node.term, there); });
      if (!code.body.empty()) visit(code.body, inside(code, ranges));
      if (!code.otherwise.empty()) visit(code.otherwise, in_else(code, ranges));
    }
  }

  bool has_overflowed = false;
  std::set<int> used;

 private:
  void check_loop(const Code& loop, const Ranges& ranges) {
    const Term sign = constant(loop.descending ? -1 : 1);
    check(sign * loop.value, ranges);
    check(sign * symbol(loop.symbol) + loop.step, inside(loop, ranges));
    if (!loop.last) return;
    check(sign * *loop.last + constant(1), ranges);
    if (!loop.step.is_constant()) check(sign * (*loop.last - loop.value), ranges);
  }

  void check(const Term& term, const Ranges& ranges) {
    collect_symbols(term, used);
    if (term.kind == Term::kAnd || term.kind == Term::kOr) {
      Ranges so_far = ranges;
      for (const Term& part : term.operands) {
        check(part, so_far);
        so_far = so_far.given(term.kind == Term::kAnd ? part : negation(part));
      }
    } else if (term.kind >= Term::kNonNegative) {
      const Comparison sides = as_comparison(term);
      check(sides.left, ranges);
      check(sides.right, ranges);
    } else if (term.kind == Term::kSelect) {
      check(term.operands[0], ranges);
      check(term.operands[1], ranges.given(term.operands[0]));
      check(term.operands[2], ranges.given(negation(term.operands[0])));
    } else {
      has_overflowed |= !fits_index(term, ranges);
      check_parts(term, ranges);
    }
  }

  void check_parts(const Term& term, const Ranges& ranges) {
    const bool may_wrap =
        term.kind == Term::kSum || term.kind == Term::kProduct || term.kind == Term::kWithin;
    for (const Term& part : term.operands) {
      const bool wraps_too = part.kind == Term::kSum || part.kind == Term::kProduct;
      may_wrap&& wraps_too ? check_parts(part, ranges) : check(part, ranges);
    }
  }
};

}  // namespace

Comparison as_comparison(const Term& test) {
  const Term sum = as_sum(test.operands[0]);
  Term added;
  Term subtracted;
  for (size_t k = 0; k < sum.operands.size(); ++k) {
    Term& side = sum.factors[k] > 0 ? added : subtracted;
    side = side + constant(sum.factors[k] > 0 ? sum.factors[k] : -sum.factors[k]) * sum.operands[k];
  }
  const char* equality = test.kind == Term::kZero ? "eq" : test.kind == Term::kNonZero ? "ne" : nullptr;
  if (added.is(0)) return {subtracted, equality ? equality : "sle", constant(sum.constant)};
  if (!equality && sum.constant == -1) return {added, "sgt", subtracted};
  return {added, equality ? equality : "sge", subtracted - constant(sum.constant)};
}

bool fits_index(const Term& term, const Ranges& ranges) {
  return Interval{INT64_MIN, INT64_MAX}.contains(ranges.of(term));
}

std::optional<std::set<int>> find_overflow(Nest& nest) {
  OverflowFinder finder;
  finder.visit(nest.code, nest.ranges);
  if (!finder.has_overflowed) return std::nullopt;
  return std::set<int>(finder.used.begin(), finder.used.lower_bound(kFirstLocalSymbol));
}

}  // namespace polyplay::codegen::to_mlir
