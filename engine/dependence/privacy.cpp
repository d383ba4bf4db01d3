#include "dependence/privacy.h"

#include <algorithm>

namespace polyplay {
namespace {

/// The pairs whose first `depth` iterators are equal.
isl::map within_iteration(isl::map relation, size_t depth) {
  for (int k = 0; k < static_cast<int>(depth); ++k) {
    relation = isl::manage(isl_map_equate(relation.release(), isl_dim_in, k, isl_dim_out, k));
  }
  return relation;
}

/// Instance -> its first `depth` iterators.
isl::map outer_iterators(const Statement& statement, size_t depth) {
  const size_t inner = statement.iterators.size() - depth;
  return isl::manage(isl_map_reset_tuple_id(
      isl_map_project_out(statement.domain.identity().release(), isl_dim_out, depth, inner), isl_dim_out));
}

}  // namespace

Privacy::Privacy(const Scop& scop, const Order& order, const Dependences& found, int array,
                 const std::vector<Use>& uses)
    : scop_(scop), order_(order), found_(found), array_(array), uses_(uses) {
  const auto declared = static_cast<size_t>(scop.arrays[array].declared_depth);
  if (declared == 0 && !scop.arrays[array].variable) return;
  const isl::union_map none = isl::union_map::empty(isl_context());
  std::map<int, std::optional<PrivateVariable>> by_loop;
  for (const Use& use : uses) {
    const Statement& statement = scop.statements[use.statement];
    for (size_t depth = statement.iterators.size(); depth > 0; --depth) {
      const Candidate loop = loop_around(use.statement, depth);
      const auto [entry, is_new] = by_loop.try_emplace(loop.loop);
      std::optional<PrivateVariable>& variable = entry->second;
      if (is_new) {
        variable = depth <= declared ? PrivateVariable{array, loop.loop, none, none, none}
                                     : private_in(loop, use.statement);
      }
      if (!variable) continue;
      variable->to_iteration = variable->to_iteration.unite(outer_iterators(statement, depth));
      owners_[use.statement] = loop;
      break;
    }
  }
  for (auto& [loop, variable] : by_loop) {
    if (!variable) continue;
    // Statements of an inner loop may have a variable of their own.
    variable->entering = variable->entering.intersect_domain(variable->to_iteration.domain());
    variable->leaving = variable->leaving.intersect_domain(variable->to_iteration.domain());
    has_boundary_ |= !variable->entering.is_empty() || !variable->leaving.is_empty();
    variables_.push_back(*variable);
  }
}

Privacy::Candidate Privacy::loop_around(int statement, size_t depth) const {
  return {scop_.statements[statement].iterators[depth - 1].loop, depth};
}

bool Privacy::is_under(int statement, Candidate loop) const {
  return loop.depth <= scop_.statements[statement].iterators.size() &&
         loop_around(statement, loop.depth).loop == loop.loop;
}

/// Whether the dependence joins different iterations of one run of the loop.
bool Privacy::carries(Candidate loop, const Dependence& dependence) const {
  if (!is_under(dependence.source, loop) || !is_under(dependence.sink, loop)) return false;
  if (static_cast<size_t>(scop_.arrays[dependence.array].declared_depth) >= loop.depth) return false;
  const isl::map in_one_run = within_iteration(dependence.relation, loop.depth - 1);
  return order_.occurs(in_one_run.subtract(within_iteration(in_one_run, loop.depth)));
}

/// Whether two iterations of one run of the loop write the same element.
bool Privacy::is_rewritten(Candidate loop) const {
  std::optional<isl::map> written;  // Iteration -> element.
  for (const Use& use : uses_) {
    if (!is_under(use.statement, loop)) continue;
    const isl::map own =
        use.writes.apply_domain(outer_iterators(scop_.statements[use.statement], loop.depth));
    written = written ? written->unite(own).coalesce() : own;
  }
  const isl::map in_one_run = within_iteration(meeting(*written, *written), loop.depth - 1);
  return order_.occurs(in_one_run.subtract(within_iteration(in_one_run, loop.depth)));
}

/// A test that needs no dataflow, and settles sums and the time loops of stencils. It looks at the loop's
/// first read of the array, for an element that an earlier iteration writes and that its own cannot have
/// overwritten. An update such as `A[i] += x` is no overwriting, since it has read the earlier value itself.
bool Privacy::plainly_passes_between_iterations(Candidate loop) const {
  const auto reader = std::ranges::find_if(
      uses_, [&](const Use& use) { return is_under(use.statement, loop) && !use.reads.is_empty(); });
  if (reader == uses_.end()) return false;
  const Statement& reading = scop_.statements[reader->statement];
  isl::map exposed = reader->reads;
  for (const Use& use : uses_) {
    const bool shares_inner_loop = reading.iterators.size() > loop.depth &&
                                   is_under(use.statement, loop_around(reader->statement, loop.depth + 1));
    if (!is_under(use.statement, loop) || (use.statement >= reader->statement && !shares_inner_loop))
      continue;
    const isl::map overwritten = use.writes.subtract(use.reads).apply_domain(
        outer_iterators(scop_.statements[use.statement], loop.depth));
    exposed = exposed.subtract(outer_iterators(reading, loop.depth).apply_range(overwritten));
  }
  const auto is_carried = [&](const Order::Pairs& pairs) {
    const size_t level = loop.depth - 1;
    return level < order_.shared_depth(pairs) && order_.loop_at(pairs, level).id == loop.loop &&
           order_.occurs(within_iteration(order_.forward(pairs, level), level));
  };
  return std::ranges::any_of(uses_, [&](const Use& use) {
    return is_under(use.statement, loop) &&
           std::ranges::any_of(order_.split(use.statement, reader->statement, meeting(use.writes, exposed)),
                               is_carried);
  });
}

/// Whether an iteration may read what another wrote, in the same run of the loop or in an earlier one.
bool Privacy::passes_between_iterations(Candidate loop) {
  const auto [known, is_new] = passes_between_.try_emplace(loop.loop);
  if (!is_new) return known->second;
  return known->second = std::ranges::any_of(by_value(array_), [&](const Dependence& flow) {
           if (flow.kind != Dependence::kFlow) return false;
           if (!is_under(flow.source, loop) || !is_under(flow.sink, loop)) return false;
           const isl::map real = within_iteration(flow.relation, array().declared_depth);
           return order_.occurs(real.subtract(within_iteration(real, loop.depth)));
         });
}

/// Whether the loop uses the array as scratch space, and nothing else orders its iterations. Elsewhere, as in
/// the time loop of a stencil, the dependences tell a scheduler more than the freedom would.
bool Privacy::has_use_for_copies(Candidate loop) const {
  const auto is_inner_flow = [&](const Dependence& flow) {
    return flow.array == array_ && flow.kind == Dependence::kFlow && is_under(flow.source, loop) &&
           is_under(flow.sink, loop);
  };
  const auto is_reuse = [&](const Dependence& output) {
    return output.array == array_ && output.kind == Dependence::kOutput && carries(loop, output);
  };
  const auto orders_iterations = [&](const Dependence& flow) {
    return flow.kind == Dependence::kFlow && !scop_.statements[flow.sink].accumulation_into(flow.array) &&
           carries(loop, flow);
  };
  return std::ranges::any_of(by_value(array_), is_inner_flow) &&
         std::ranges::any_of(by_value(array_), is_reuse) &&
         std::ranges::none_of(found_.value_based.arrays(), [&](int other) {
           return std::ranges::any_of(by_value(other), orders_iterations);
         });
}

std::optional<PrivateVariable> Privacy::private_in(Candidate loop, int statement) {
  if ((!array().is_scalar() && !is_rewritten(loop)) || plainly_passes_between_iterations(loop))
    return std::nullopt;
  if (passes_between_iterations(loop) || (!array().is_scalar() && !has_use_for_copies(loop)))
    return std::nullopt;
  size_t depth = std::max(array().declared_depth, 1);
  while (depth < loop.depth && (passes_between_iterations(loop_around(statement, depth)) ||
                                (!array().is_scalar() && !has_use_for_copies(loop_around(statement, depth)) &&
                                 array().declared_depth == 0)))
    ++depth;
  const isl::union_map none = isl::union_map::empty(isl_context());
  PrivateVariable variable{array_, loop.loop, none, none, none};
  if (!add_boundary(loop, loop_around(statement, depth), variable)) return std::nullopt;
  return variable;
}

/// Finds the values that enter and leave `loop`. False if one of them stays within `outermost`, the outermost
/// loop in which the array could be private, since a loop further out then needs fewer copies.
bool Privacy::add_boundary(Candidate loop, Candidate outermost, PrivateVariable& variable) const {
  const ArrayValues& values = found_.value_based.values(array_);
  isl::union_set inside = isl::union_set::empty(isl_context());
  isl::union_map reach = isl::union_map::empty(isl_context());
  bool writes = false;
  for (const Use& use : uses_) {
    if (!is_under(use.statement, loop)) continue;
    inside = inside.unite(isl::set::universe(use.reads.space().domain()));
    reach = reach.unite(outer_iterators(scop_.statements[use.statement], loop.depth));
    writes |= !use.writes.is_empty();
  }
  variable.entering = live_in_reads(scop_, found_, array_).intersect_domain(inside);
  variable.leaving = live_out_writes(scop_, found_, array_).intersect_domain(inside);
  for (const Dependence& flow : values.dependences) {
    if (flow.kind != Dependence::kFlow) continue;
    const bool leaves = is_under(flow.source, loop);
    if (leaves == is_under(flow.sink, loop)) continue;
    if (!order_.occurs(within_iteration(flow.relation, array().declared_depth))) continue;
    if (is_under(leaves ? flow.sink : flow.source, outermost)) return false;
    const isl::union_map with_elements =
        values.flows.intersect_domain(flow.relation.space().domain())
            .uncurry()
            .intersect_domain(isl::union_set(flow.relation.wrap()));  // [write -> read] -> element
    if (leaves) {
      variable.leaving = variable.leaving.unite(with_elements.domain_factor_domain());
    } else {
      variable.entering = variable.entering.unite(with_elements.domain_factor_range());
    }
  }
  for (isl::union_map* accesses : {&variable.entering, &variable.leaving}) {
    const bool occurs = !accesses->is_empty() && !accesses->intersect_params(scop_.valid()).is_empty();
    *accesses = occurs ? accesses->coalesce() : isl::union_map::empty(isl_context());
  }
  if (variable.entering.is_empty() && variable.leaving.is_empty()) return true;
  // If a test on data decides which iteration writes last, no iteration can hand its value on unseen.
  const isl::union_map to_iteration = reach.reverse();
  return writes &&
         to_iteration.apply_range(variable.leaving)
             .intersect_params(scop_.valid())
             .is_subset(to_iteration.apply_range(variable.leaving.intersect(values.certain_writes)));
}

const PrivateVariable* Privacy::owner_of(int statement) const {
  const auto owner = owners_.find(statement);
  if (owner == owners_.end()) return nullptr;
  return &*std::ranges::find(variables_, owner->second.loop, &PrivateVariable::loop);
}

Dependence Privacy::what_remains(Dependence dependence) const {
  const PrivateVariable* source = owner_of(dependence.source);
  const PrivateVariable* sink = owner_of(dependence.sink);
  if (!source || !sink) return dependence;
  const isl::map all = dependence.relation;
  dependence.relation = source == sink ? within_iteration(all, owners_.at(dependence.source).depth)
                                       : isl::map::empty(all.space());
  if (!has_boundary_ || dependence.kind == Dependence::kOutput) return dependence;
  const isl::union_map& writes = found_.value_based.values(array_).writes;
  const isl::union_map protecting = dependence.kind == Dependence::kAnti
                                        ? source->entering.apply_range(writes.reverse())
                                        : source->leaving.apply_range(sink->entering.reverse());
  dependence.relation = dependence.relation.unite(all.intersect(protecting.extract_map(all.space())));
  return dependence;
}

Dependence Privacy::to_leaving(Dependence output, const isl::map& overwritten) const {
  const PrivateVariable* sink = owner_of(output.sink);
  const isl::map all = output.relation;
  if (!has_boundary_ || !sink) {
    output.relation = isl::map::empty(all.space());
    return output;
  }
  const isl::map meets =
      isl::union_map(overwritten).apply_range(sink->leaving.reverse()).extract_map(all.space());
  output.relation = all.intersect(meets).subtract(what_remains(output).relation);
  return output;
}

}  // namespace polyplay
