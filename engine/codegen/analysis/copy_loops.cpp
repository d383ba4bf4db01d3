#include "codegen/analysis/copy_loops.h"

#include <algorithm>

#include "codegen/ir/isl_ast.h"
#include "codegen/ir/scan.h"
#include "model/buffers.h"
#include "support/stage.h"

namespace polyplay::codegen {

namespace {

/// A buffer of no more cells is copied by straight statements, so that its cells can be registers.
constexpr Wide kMostStraightCopies = 8;
/// A loop of no more iterations gains from a constant bound, with which compilers unroll it into vector
/// moves.
constexpr Wide kWidestPanel = 128;

std::string time_name(size_t depth) { return "@t" + std::to_string(depth); }

/// The set with its first `depth` coordinates as parameters.
isl::set with_times_as_parameters(const isl::set& points, size_t depth) {
  isl_set* set = points.copy();
  for (size_t k = 0; k < depth; ++k)
    set = isl_set_set_dim_id(set, isl_dim_set, k, make_id(time_name(k)).release());
  return isl::manage(
      isl_set_move_dims(set, isl_dim_param, isl_set_dim(set, isl_dim_param), isl_dim_set, 0, depth));
}

/// Gives the full panels loops of their own: where the innermost loop ends at min(31, n - j), a test as far
/// out as it can stand picks a copy that ends at 31.
void split_off_full_panels(Code& code) {
  if (code.kind == Code::kIf) {
    for (std::vector<Code>* branch : {&code.body, &code.otherwise})
      std::ranges::for_each(*branch, split_off_full_panels);
  }
  if (code.kind != Code::kFor) return;
  Code full = code;
  Code* inner = &full;
  std::set<int> bound{inner->symbol};
  while (inner->body.size() == 1 && inner->body[0].kind == Code::kFor)
    bound.insert((inner = inner->body.data())->symbol);
  if (inner->last && inner->last->kind == Term::kMin && inner->value.is(0)) {
    const auto width = std::ranges::find_if(inner->last->operands, &Term::is_constant);
    if (width != inner->last->operands.end() && width->constant < kWidestPanel) {
      const Term is_full = at_least(*inner->last, *width);
      if (!uses_any(is_full, bound)) {
        inner->last = Term(*width);
        Code test = branch(is_full, std::move(full));
        test.otherwise.push_back(std::move(code));
        code = std::move(test);
        return;
      }
    }
  }
  std::ranges::for_each(code.body, split_off_full_panels);
}

}  // namespace

CopyLoops::CopyLoops(const Frame& frame, const BufferLayout& cells, const isl::map& copies)
    : frame_(frame), cells_(cells) {
  const size_t rank = cells.sizes.size();
  const size_t depth = copies.domain_tuple_dim() - rank;
  isl::set points = isl::manage(isl_set_reset_tuple_id(copies.wrap().flatten().release()));
  isl::set context = useful_part(frame.context, frame.scop);
  const LoopScales scales(frame.schedule.root.children);
  for_each_node(frame.schedule.root, [&](const Node& node, std::vector<const Loop*> loops) {
    if (!node.loop || node.loop->id != cells.buffer->loop) return;
    loops.push_back(&*node.loop);
    points = scales.in_printed_units(points, loops);
    const isl::set iterations = scales.in_printed_units(iterations_of(node, loops), loops);
    context = with_times_as_parameters(iterations, depth).params().intersect(context).coalesce();
  });
  points = isl::manage(isl_set_set_tuple_name(with_times_as_parameters(points, depth).release(), "@copy"));
  isl_map* order =
      isl_map_project_out(points.identity().release(), isl_dim_out, rank, copies.range_tuple_dim());
  GivenSchedule schedule{.map = isl::union_map(isl::manage(isl_map_reset_tuple_id(order, isl_dim_out)))};
  const Term count = count_product(cells.sizes);
  const bool is_tiny = count.is_constant() && count.constant <= kMostStraightCopies;
  schedule.options = isl::union_map::from_domain_and_range(
      schedule.map->range().universe(), isl::union_set(isl_context(), is_tiny ? "{ unroll[k] }" : "{ }"));
  ast_ = within_budget("Generating copies", [&] { return generate_from(schedule, context); });
}

std::vector<Code> CopyLoops::at(const std::vector<Term>& times, const Copy& copy, int& next_symbol) const {
  Environment names = frame_.parameters;
  for (size_t k = 0; k < times.size(); ++k) names[time_name(k)] = times[k];
  std::vector<Code> loops = loops_from(frame_.scop, ast_, std::move(names), next_symbol);
  rewrite_inside_out(loops, [&](Code& code) {
    code.naming = Code::kFresh;
    if (code.kind != Code::kInstance) return;
    std::vector<Coordinate> cell;
    cell.reserve(cells_.sizes.size());
    for (size_t k = 0; k < cells_.sizes.size(); ++k) cell.push_back({code.iterators[k]});
    code = copy(cells_.position_of(cell), {code.iterators.begin() + std::ssize(cell), code.iterators.end()});
  });
  if (frame_.dialect != Dialect::kPage) std::ranges::for_each(loops, split_off_full_panels);
  return loops;
}

}  // namespace polyplay::codegen
