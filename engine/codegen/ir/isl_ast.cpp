#include "codegen/ir/isl_ast.h"

#include <algorithm>

#include "codegen/ir/isl_terms.h"
#include "support/diagnostic.h"
#include "support/limits.h"

namespace polyplay::codegen {

namespace {

constexpr long kHugeConstant = 1 << 30;

/// isl does not cap unrolling, so count the copies as it makes them.
isl::ast_build counting_copies(const isl::ast_build& build, std::map<std::string, int>& copies) {
  return build.set_at_each_domain([&copies](const isl::ast_node& node, const isl::ast_build&) {
    check_printed_copies(++copies[first_callee(node)]);
    return node;
  });
}

/// Turns the failures of isl's generator that the input can cause into diagnostics. isl 0.27 also has faults
/// of its own, in coalescing some domains of many pieces and in separating off an empty one. Those get a
/// second try with every loop atomic.
template <class Generate>
isl::ast_node translating_failures(const Generate& generate) {
  try {
    return generate(false);
  } catch (const isl::exception_internal&) {
    return generate(true);
  } catch (const isl::exception& failure) {
    const std::string_view reason = failure.what();
    if (reason.find("void expression") != std::string_view::npos) return generate(true);
    if (reason.find("lower bound for unrolling") != std::string_view::npos) {
      throw Error(Failure::kUsage, "unroll-unbounded",
                  "A loop cannot be unrolled in full, because its trip count has no constant bound.", {},
                  {"Unroll a bounded part of it, or unroll by a factor."});
    }
    if (reason.find("unbounded") != std::string_view::npos) {
      throw Error(Failure::kInput, "no-first-iteration",
                  "A loop has no first iteration, because its domain has no lower bound.");
    }
    throw;
  }
}

isl::schedule with_atomic_loops(const isl::schedule& tree) {
  return tree.root()
      .map_descendant_bottom_up([](const isl::schedule_node& node) -> isl::schedule_node {
        if (!node.isa<isl::schedule_node_band>()) return node;
        auto band = node.as<isl::schedule_node_band>();
        for (int k = 0; k < static_cast<int>(band.n_member()); ++k) {
          if (isl_schedule_node_band_member_get_ast_loop_type(band.get(), k) == isl_ast_loop_default)
            band = band.member_set_ast_loop_atomic(k);
        }
        return band;
      })
      .schedule();
}

/// isl may run some statements of a loop's first or last iteration outside the loop, unless iterations are to
/// stay whole. They must where each has storage of its own.
isl::ast_node generate(isl::ast_build build, const GivenSchedule& schedule, bool keeps_iterations_whole) {
  isl_options_set_ast_build_group_coscheduled(isl_context().get(), keeps_iterations_whole ? 1 : 0);
  return translating_failures([&](bool atomic) {
    std::map<std::string, int> copies;
    if (schedule.tree)
      return counting_copies(build, copies)
          .node_from(atomic ? with_atomic_loops(*schedule.tree) : *schedule.tree);
    const isl::union_map& map = schedule.map.value();
    isl::union_map options = schedule.options.value_or(isl::union_map::empty(isl_context()));
    if (atomic)
      options = isl::union_map::from_domain_and_range(map.range().universe(),
                                                      isl::union_set(isl_context(), "{ atomic[k] }"));
    build = isl::manage(isl_ast_build_set_options(build.release(), options.release()));
    return counting_copies(build, copies).node_from_schedule_map(map);
  });
}

bool is_huge(isl_constraint* constraint) {
  return isl::manage(isl_constraint_get_constant_val(constraint)).abs().gt(kHugeConstant);
}

/// The set without its constraints that have a huge constant. It must have no divisions.
isl::set without_huge_bounds(const isl::set& points) {
  isl::set all = isl::set::empty(points.space());
  points.foreach_basic_set([&](const isl::basic_set& piece) {
    isl_basic_set* kept = isl_basic_set_universe(piece.space().release());
    const auto add = [](isl_constraint* constraint, void* user) {
      auto& set = *static_cast<isl_basic_set**>(user);
      if (is_huge(constraint)) {
        isl_constraint_free(constraint);
      } else {
        set = isl_basic_set_add_constraint(set, constraint);
      }
      return set ? isl_stat_ok : isl_stat_error;
    };
    if (isl_basic_set_foreach_constraint(piece.get(), add, static_cast<void*>(&kept)) < 0)
      kept = isl_basic_set_free(kept);
    all = all.unite(isl::manage(kept));
  });
  return all;
}

}  // namespace

isl::ast_node generate_from(const ScanTree& tree, const isl::set& context) {
  size_t depth = 0;
  bool has_marks = false;
  for (const auto& [name, place] : tree.places) {
    depth = std::max(depth, place.loops.size());
    for (const Loop* loop : place.loops) has_marks |= loop->parallel || loop->vectorize;
  }
  isl::id_list iterators(isl_context(), static_cast<int>(depth));
  for (size_t k = 0; k < depth; ++k)
    iterators = iterators.add(make_id(std::string(kDepthPrefix) + std::to_string(k)));
  return generate(
      isl::manage(isl_ast_build_set_iterators(make_ast_build(context).release(), iterators.release())),
      {tree.schedule}, has_marks);
}

isl::ast_node generate_from(const GivenSchedule& schedule, const isl::set& context) {
  return generate(make_ast_build(context), schedule, false);
}

void check_printed_copies(int copies) {
  if (copies <= limits::kPrintedCopies) return;
  throw Error(Failure::kLimit, "too-many-copies",
              "The generated code would hold more than " + std::to_string(limits::kPrintedCopies) +
                  " copies of one statement.",
              {}, {"Unroll fewer iterations."});
}

isl::set useful_part(const isl::set& context, const Scop& scop) {
  const bool needs_all =
      context.involves_locals() || std::ranges::any_of(scop.statements, [](const Statement& statement) {
        const isl::set hull = isl::manage(isl_set_remove_divs(statement.domain.copy()));
        return !without_huge_bounds(hull).is_subset(hull);
      });
  return needs_all ? context : without_huge_bounds(context).coalesce();
}

std::string callee_of(const isl::ast_node_user& node) {
  return node.expr().as<isl::ast_expr_op>().arg(0).as<isl::ast_expr_id>().id().name();
}

std::string first_callee(const isl::ast_node& node) {
  if (node.isa<isl::ast_node_user>()) return callee_of(node.as<isl::ast_node_user>());
  if (node.isa<isl::ast_node_for>()) return first_callee(node.as<isl::ast_node_for>().body());
  if (node.isa<isl::ast_node_if>()) return first_callee(node.as<isl::ast_node_if>().then_node());
  if (node.isa<isl::ast_node_mark>()) return first_callee(node.as<isl::ast_node_mark>().node());
  const isl::ast_node_list children = node.as<isl::ast_node_block>().children();
  return children.size() == 0 ? "" : first_callee(children.at(0));
}

}  // namespace polyplay::codegen
