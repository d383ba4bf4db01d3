#include "codegen/passes/strides.h"

#include <algorithm>

#include "codegen/analysis/footprint.h"
#include "codegen/ir/isl_terms.h"

namespace polyplay::codegen {
namespace {

/// The condition that `offset` is a multiple of `step`.
struct Alignment {
  Term offset;
  Term step;

  bool operator==(const Alignment&) const = default;
};

class BlockStepper {
 public:
  explicit BlockStepper(const Frame& frame) : frame_(frame) {}

  /// `known` holds wherever the list runs.
  void visit(std::vector<Code>& list, const std::vector<Alignment>& known) {
    for (Code& code : list) {
      if (code.kind == Code::kInstance) {
        add_tests(code, known);
        continue;
      }
      std::vector<Alignment> inside = known;
      if (const std::optional<Alignment> own = alignment_for(code)) {
        align(code, *own);
        inside.push_back(*own);
      }
      visit(code.body, inside);
      visit(code.otherwise, inside);
    }
  }

 private:
  std::vector<Alignment> alignments_of(const Code& instance) {
    const Statement& statement = frame_.scop.statements[instance.statement];
    std::vector<Alignment> all;
    for (const Stride& stride : statement.strides) {
      const InstanceFunction& offset =
          offsets_.try_emplace(&stride, stride.offset, statement.domain).first->second;
      all.push_back({offset.at(instance.iterators, frame_.parameters), positive(stride.step)});
    }
    return all;
  }

  /// The guard tests a step only where its loop is reached, and the new loops may be entered elsewhere too.
  Term positive(const isl::pw_aff& step) const {
    const Term value = value_for(step, frame_.context, frame_.parameters);
    const bool is_positive = frame_.context.is_subset(isl::manage(isl_pw_aff_pos_set(step.copy())).params());
    return is_positive ? value : combine(Term::kMax, {value, constant(1)});
  }

  void add_tests(Code& instance, const std::vector<Alignment>& known) {
    std::vector<Term> tests;
    for (const Alignment& own : alignments_of(instance)) {
      if (std::ranges::count(known, own) == 0 && !own.offset.is(0))
        tests.push_back(equal(divide(Term::kRemainder, own.offset, own.step), constant(0)));
    }
    if (!tests.empty()) put_under(instance, combine(Term::kAnd, tests));
  }

  static Term direction_of(const Code& loop) { return constant(loop.descending ? -1 : 1); }

  /// One that all instances in the loop have, and whose offset each iteration raises by 1.
  std::optional<Alignment> alignment_for(const Code& loop) {
    if (loop.kind != Code::kFor || !loop.step.is(1)) return std::nullopt;
    // Lanes and unrolled copies count on a constant step.
    if (loop.loop && (loop.loop->lanes > 0 || !loop.loop->options.empty())) return std::nullopt;
    const std::vector<const Code*> instances = instances_in(loop);
    if (instances.empty()) return std::nullopt;
    const std::set<int> bound = symbols_bound_in(loop);
    for (const Alignment& candidate : alignments_of(*instances[0])) {
      const auto has_it = [&](const Code* instance) {
        return std::ranges::count(alignments_of(*instance), candidate) > 0;
      };
      if (!uses_any(candidate.offset - direction_of(loop) * symbol(loop.symbol), bound) &&
          std::ranges::all_of(instances, has_it))
        return candidate;
    }
    return std::nullopt;
  }

  static void align(Code& loop, const Alignment& alignment) {
    const Term& step = alignment.step;
    const Term first = replaced(alignment.offset, loop.symbol, loop.value);
    if (!first.is(0)) {
      const Term rounded = step * divide(Term::kFloor, first + step - constant(1), step);
      loop.value = loop.value + direction_of(loop) * (rounded - first);
    }
    loop.step = step;
  }

  const Frame& frame_;
  std::map<const Stride*, InstanceFunction> offsets_;
};

}  // namespace

void step_over_blocks(const Frame& frame, Nest& nest) {
  const auto has_strides = [](const Statement& statement) { return !statement.strides.empty(); };
  if (std::ranges::any_of(frame.scop.statements, has_strides)) BlockStepper(frame).visit(nest.code, {});
}

}  // namespace polyplay::codegen
