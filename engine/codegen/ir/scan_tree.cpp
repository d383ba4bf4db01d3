#include "codegen/ir/scan_tree.h"

#include <algorithm>
#include <optional>
#include <span>

#include "model/buffers.h"
#include "support/limits.h"
#include "support/numbers.h"

namespace polyplay::codegen {

namespace {

/// Instances of one leaf, or the iterations at which a buffer is copied, with the value of each loop around.
struct Part {
  const Node* leaf = nullptr;  ///< For a copy, the node of the buffer's loop.
  isl::set instances;
  std::vector<isl::pw_aff> values;
  bool copies_out = false;

  /// Instance -> the values of the first `depth` loops.
  isl::map time(size_t depth) const {
    isl::map result = isl::manage(isl_map_from_domain(instances.copy()));
    for (size_t k = 0; k < depth; ++k) {
      result =
          isl::manage(isl_map_flat_range_product(result.release(), isl_map_from_pw_aff(values[k].copy())));
    }
    return result;
  }
};

using Parts = std::vector<Part>;

/// With `scales`, it has times too.
Part extend(const Node& node, const std::vector<const Loop*>& loops, const std::string& name,
            const LoopScales* scales) {
  const Leaf& leaf = node.leaf.value();
  const int iterators = static_cast<int>(leaf.instances.tuple_dim());
  const int origins = static_cast<int>(std::ranges::count_if(loops, &Loop::has_runtime_size));
  const auto has_time = [&](const Loop* loop) { return scales && has_divisions(*loop, leaf); };
  const isl::space space = leaf.instances.space().params().add_named_tuple(
      make_id(name), iterators + origins + std::ranges::count_if(loops, has_time));
  const isl::multi_aff identity = space.identity_multi_aff_on_domain();
  isl::aff_list own(isl_context(), iterators);
  for (int k = 0; k < iterators; ++k) own = own.add(identity.at(k));
  const isl::multi_aff to_instance(
      isl::manage(isl_space_map_from_domain_and_range(space.copy(), leaf.instances.space().release())), own);

  Part part{&node, leaf.instances.preimage(to_instance)};
  int next_origin = iterators;
  int next_time = iterators + origins;
  for (const Loop* loop : loops) {
    const isl::pw_aff value = value_on(*loop, leaf).pullback(to_instance);
    if (has_time(loop))
      part.instances =
          part.instances.intersect(value.scale(scales->of(*loop)).eq_set(identity.at(next_time++)));
    if (!loop->tile || !loop->has_runtime_size()) {
      part.values.push_back(value);
      continue;
    }
    const isl::pw_aff origin = identity.at(next_origin++);
    const isl::pw_aff size = part.instances.param_pw_aff_on_domain(make_id(loop->tile->size_name));
    const isl::pw_aff end = origin.add(size.scale(to_val(loop->tile->extent)));
    part.instances = part.instances.intersect(origin.le_set(value)).intersect(value.lt_set(end));
    part.values.push_back(origin);
  }
  return part;
}

isl::union_set instances_in(const Parts& parts) {
  isl::union_set all = isl::union_set::empty(isl_context());
  for (const Part& part : parts) all = all.unite(part.instances);
  return all;
}

Parts restricted(const Parts& parts, size_t depth, const isl::set& times) {
  Parts inside;
  for (Part part : parts) {
    part.instances = part.time(depth).intersect_range(times).domain().coalesce();
    if (!part.instances.is_empty()) inside.push_back(std::move(part));
  }
  return inside;
}

isl::set flattened(const isl::set& times) {
  return isl::manage(isl_set_reset_tuple_id(times.flatten().release()));
}

/// The times at or after one of `times`, or at or before one, in the same run of the innermost loop.
isl::set shadow_of(const isl::set& times, bool after) {
  const int last = static_cast<int>(times.tuple_dim()) - 1;
  isl_map* order = isl_map_universe(times.space().map_from_set().release());
  for (int k = 0; k < last; ++k) order = isl_map_equate(order, isl_dim_in, k, isl_dim_out, k);
  order = (after ? isl_map_order_le : isl_map_order_ge)(order, isl_dim_in, last, isl_dim_out, last);
  return times.apply(isl::manage(order)).coalesce();
}

std::vector<isl::aff> pieces_of(const isl::union_pw_aff& value) {
  std::vector<isl::aff> pieces;
  isl::manage(isl_union_pw_aff_get_pw_aff_list(value.get())).foreach ([&](const isl::pw_aff& on_statement) {
    isl::pw_multi_aff(on_statement).foreach_piece([&](const isl::set&, const isl::multi_aff& piece) {
      pieces.push_back(piece.at(0));
    });
  });
  return pieces;
}

isl::val coefficient(const isl::aff& sum, isl_dim_type type, int position) {
  return isl::manage(isl_aff_get_coefficient_val(sum.get(), type, position));
}

/// Whether the value is a tile's index as `tile` made it, and not a sum of several as in a wavefront.
bool has_one_floor(const isl::union_pw_aff& value) {
  return std::ranges::all_of(pieces_of(value), [](const isl::aff& sum) {
    int floors = 0;
    for (int k = 0; k < isl_aff_dim(sum.get(), isl_dim_div); ++k)
      floors += coefficient(sum, isl_dim_div, k).is_zero() ? 0 : 1;
    return floors <= 1;
  });
}

/// How fast the sum grows with one iterator, if its floors did not round.
isl::val slope(const isl::aff& sum, int iterator) {
  isl::val total = coefficient(sum, isl_dim_in, iterator);
  for (int k = 0; k < isl_aff_dim(sum.get(), isl_dim_div); ++k) {
    const isl::val factor = coefficient(sum, isl_dim_div, k);
    if (!factor.is_zero())
      total = total.add(factor.mul(slope(isl::manage(isl_aff_get_div(sum.get(), k)), iterator)));
  }
  return total;
}

class Builder {
 public:
  Builder(const Scop& scop, std::span<const Node> nodes, const std::vector<Buffer>& buffers)
      : scop_(scop), nodes_(nodes), buffers_(buffers), loop_scales_(nodes) {
    for (const Node& node : nodes) coalesced_.merge(coalesced_groups(node));
  }

  ScanTree build() {
    ScanTree tree;
    Parts parts;
    // isl orders statements by name where it has a choice.
    const auto next_name = [&] { return "L" + std::to_string(100'000 + parts.size()); };
    const auto note = [&](const Node& node, std::vector<const Loop*> loops) {
      if (node.leaf && !node.leaf->instances.is_empty()) {
        const bool has_buffer = std::ranges::any_of(
            buffers_, [&](const Buffer& buffer) { return is_used_by(buffer, node.leaf->statement); });
        tree.places[next_name()] = {&*node.leaf, loops};
        parts.push_back(extend(node, loops, next_name(), has_buffer ? &loop_scales_ : nullptr));
      }
      if (!node.loop) return;
      loops.push_back(&*node.loop);
      for (const auto& [buffer, is_out] : copies_in(node)) {
        tree.places[next_name()] = {nullptr, loops, buffer, is_out};
        parts.push_back(copy_part(node, loops, next_name(), is_out));
      }
    };
    for (const Node& node : nodes_) for_each_node(node, note);
    const isl::schedule_node start = isl::schedule::from_domain(instances_in(parts)).root().child(0);
    tree.schedule = add_children(start, nodes_, parts).schedule();
    return tree;
  }

 private:
  /// A stretch of one loop's iterations that has its own option.
  struct Stretch {
    Parts parts;
    std::optional<LoopOption::Kind> option;
  };

  /// Each buffer that the loop's iterations copy, and whether that is at their end.
  std::vector<std::pair<int, bool>> copies_in(const Node& node) const {
    std::vector<std::pair<int, bool>> copies;
    for (int k = 0; k < std::ssize(buffers_); ++k) {
      const Buffer& buffer = buffers_[k];
      if (buffer.loop != node.loop->id) continue;
      // The flags that say which cells are written are cleared at the start.
      if (buffer.copy_in || (buffer.copy_out && has_uncertain_write(scop_, buffer)))
        copies.emplace_back(k, false);
      if (buffer.copy_out) copies.emplace_back(k, true);
    }
    return copies;
  }

  /// It has each iteration, also those with nothing to copy, so that isl splits no loop for its sake.
  Part copy_part(const Node& node, const std::vector<const Loop*>& loops, const std::string& name,
                 bool is_out) const {
    const isl::set times = loop_scales_.in_printed_units(iterations_of(node, loops), loops);
    Part part{&node, isl::manage(isl_set_set_tuple_id(times.copy(), make_id(name).release())), {}, is_out};
    const isl::multi_aff identity = part.instances.space().identity_multi_aff_on_domain();
    for (int k = 0; k < std::ssize(loops); ++k)
      part.values.emplace_back(identity.at(k).scale_down(loop_scales_.of(*loops[k])).floor());
    return part;
  }

  /// Each `add` takes a leaf of isl's tree, and returns the node that then stands in its place.
  template <class AddOne>
  isl::schedule_node add_sequence(isl::schedule_node at, const std::vector<Stretch>& items,
                                  const AddOne& add_one) {
    if (items.empty()) return at;
    if (items.size() == 1) return add_one(at, 0);
    isl::union_set_list filters(isl_context(), static_cast<int>(items.size()));
    for (const Stretch& item : items) filters = filters.add(instances_in(item.parts));
    at = at.insert_sequence(filters);
    for (int k = 0; k < static_cast<int>(items.size()); ++k)
      at = add_one(at.child(k).child(0), k).ancestor(2);
    return at;
  }

  isl::schedule_node add_children(const isl::schedule_node& at, std::span<const Node> nodes,
                                  const Parts& parts) {
    std::vector<Stretch> items;
    std::vector<const Node*> children;
    auto next = parts.begin();
    const auto add_copies = [&](std::span<const Part> copies, bool are_out) {
      for (const Part& copy : copies) {
        if (copy.copies_out != are_out) continue;
        items.push_back({{copy}});
        children.push_back(nullptr);
      }
    };
    while (next != parts.end() && next->leaf->loop && next->leaf->children.data() == nodes.data()) ++next;
    const std::span<const Part> copies(parts.begin(), next);
    add_copies(copies, false);
    for (const Node& child : nodes) {
      const auto first = next;
      for_each_node(child, [&](const Node& node, const std::vector<const Loop*>&) {
        while (next != parts.end() && next->leaf == &node) ++next;
      });
      if (first == next) continue;
      items.push_back({Parts(first, next)});
      children.push_back(&child);
    }
    add_copies(copies, true);
    return add_sequence(at, items, [&](const isl::schedule_node& place, int k) {
      const Node* child = children[k];
      return child && child->loop ? add_loop(place, *child, *child->loop, items[k].parts) : place;
    });
  }

  /// The option for all of the loop that no `where` covers.
  std::optional<LoopOption::Kind> general_option(const Loop& loop) const {
    std::optional<LoopOption::Kind> kind;
    for (const LoopOption& option : loop.options) {
      if (!option.where) kind = option.kind;
    }
    const bool needs_one_loop = coalesced_.contains(loop.id) || loop.has_runtime_size();
    if (!needs_one_loop && is_unrolled_after_scan(loop)) return std::nullopt;
    return needs_one_loop && kind != LoopOption::kSeparate ? LoopOption::kAtomic : kind;
  }

  isl::schedule_node add_loop(const isl::schedule_node& at, const Node& node, const Loop& loop,
                              const Parts& parts) {
    scales_.push_back(loop_scales_.of(loop));
    std::vector<LoopOption> partial;
    for (const LoopOption& option : loop.options) {
      if (!option.where) continue;
      flattened(*option.where).coalesce().foreach_basic_set([&](const isl::basic_set& convex) {
        partial.push_back({option.kind, isl::set(convex)});
      });
    }
    std::vector<Stretch> stretches;
    split(parts, partial, general_option(loop), stretches);
    isl::schedule_node result = add_sequence(at, stretches, [&](const isl::schedule_node& place, int k) {
      return add_band(place, node, loop, stretches[k]);
    });
    scales_.pop_back();
    return result;
  }

  /// isl's trees give a band one option. So a loop with options on parts of it becomes a sequence of loops:
  /// what comes before the last option's part, that part, and the rest.
  void split(const Parts& parts, std::span<const LoopOption> options,
             std::optional<LoopOption::Kind> otherwise, std::vector<Stretch>& stretches) const {
    if (parts.empty()) return;
    if (options.empty()) {
      stretches.push_back({parts, otherwise});
      return;
    }
    const isl::set& where = options.back().where.value();
    const isl::set not_past = shadow_of(where, false);
    const isl::set inside = not_past.intersect(shadow_of(where, true));
    const auto earlier = options.first(options.size() - 1);
    const size_t depth = scales_.size();
    split(restricted(parts, depth, not_past.subtract(inside)), earlier, otherwise, stretches);
    split(restricted(parts, depth, inside), {}, options.back().kind, stretches);
    split(restricted(parts, depth, not_past.complement()), earlier, otherwise, stretches);
  }

  /// The loop that is all that `node` holds, if it can be a further member of a band.
  const Loop* next_member(const Node& node) const {
    if (node.children.size() != 1 || !copies_in(node).empty()) return nullptr;
    const std::optional<Loop>& loop = node.children[0].loop;
    if (!loop || loop->isolated) return nullptr;
    return std::ranges::none_of(loop->options,
                                [](const LoopOption& option) { return option.where.has_value(); })
               ? &*loop
               : nullptr;
  }

  /// The value of the innermost loop so far.
  isl::multi_union_pw_aff member_value(const Parts& parts) const {
    isl::union_pw_aff value = isl::manage(isl_union_pw_aff_empty_ctx(isl_context().get()));
    for (const Part& part : parts) {
      value = value.union_add(part.values[scales_.size() - 1].gist(part.instances).scale(scales_.back()));
    }
    return isl::multi_union_pw_aff(value);
  }

  /// Takes in the loops that are perfectly nested in this one. isl bounds a member by eliminating the later
  /// ones over the rationals, but projects out what lies below a band exactly, which can take minutes.
  isl::schedule_node add_band(const isl::schedule_node& at, const Node& node, const Loop& loop,
                              const Stretch& stretch) {
    const size_t depth = scales_.size();
    isl::multi_union_pw_aff members = member_value(stretch.parts);
    std::vector<std::optional<LoopOption::Kind>> kinds{stretch.option};
    const Node* last = &node;
    while (const Loop* next = loop.isolated ? nullptr : next_member(*last)) {
      last = last->children.data();
      scales_.push_back(loop_scales_.of(*next));
      members = members.flat_range_product(member_value(stretch.parts));
      kinds.push_back(general_option(*next));
    }

    std::string types;
    for (size_t k = 0; k < kinds.size(); ++k) {
      if (!kinds[k]) continue;
      std::string type = kinds[k] == LoopOption::kAtomic     ? "atomic["
                         : kinds[k] == LoopOption::kSeparate ? "separate["
                                                             : "unroll[";
      type.append(std::to_string(k)).append("]");
      types.append(type).append("; ");
      if (loop.isolated) types.append("[isolate[] -> ").append(type).append("]; ");
    }
    isl::union_set options(isl_context(), "{ " + types + "}");
    if (loop.isolated) options = options.unite(isolate_option(*loop.isolated));
    const isl::schedule_node band =
        at.insert_partial_schedule(members).as<isl::schedule_node_band>().set_ast_build_options(options);
    isl::schedule_node result = add_children(band.child(0), last->children, stretch.parts).parent();
    scales_.erase(scales_.begin() + static_cast<int>(depth), scales_.end());
    return result;
  }

  /// { isolate[[outer loops] -> [this loop]] }, in the printed variables' units.
  isl::set isolate_option(const isl::set& isolated) const {
    const isl::set times = flattened(isolated);
    isl::multi_aff scale = times.space().identity_multi_aff_on_domain();
    const int depth = static_cast<int>(scales_.size());
    for (int k = 0; k < depth; ++k) scale = scale.set_at(k, scale.at(k).scale(scales_[k]));
    isl_map* option = isl_map_from_range(times.apply(scale.as_map()).release());
    option = isl_map_move_dims(option, isl_dim_in, 0, isl_dim_out, 0, depth - 1);
    return isl::manage(isl_set_set_tuple_name(isl_map_wrap(option), "isolate"));
  }

  const Scop& scop_;
  std::span<const Node> nodes_;
  const std::vector<Buffer>& buffers_;
  LoopScales loop_scales_;
  std::map<int, const Loop*> coalesced_;
  std::vector<isl::val> scales_;  ///< Of the loops around the place being built.
};

}  // namespace

ScanTree make_scan_tree(const Scop& scop, std::span<const Node> nodes, const std::vector<Buffer>& buffers) {
  return Builder(scop, nodes, buffers).build();
}

LoopScales::LoopScales(std::span<const Node> nodes) {
  for (const Node& top : nodes) {
    for_each_node(top, [&](const Node& node, const std::vector<const Loop*>&) {
      if (node.loop) loops_[node.loop->id] = &*node.loop;
    });
  }
}

isl::val LoopScales::of(const Loop& loop) const {
  isl::val scale = isl::val::one(isl_context());
  if (loop.has_runtime_size() || !loop.tile || !has_one_floor(loop.value)) return scale;
  const Loop* at = &loop;
  // A point loop lies inside its tile loop, so the levels of tiles are fewer than the deepest nest's loops.
  for (int level = 0; at && at->tile && level < limits::kScheduleDepth; ++level) {
    scale = scale.mul(to_val(at->tile->extent));
    const auto point = loops_.find(at->tile->point_loop);
    at = point == loops_.end() ? nullptr : point->second;
  }
  return scale;
}

isl::set LoopScales::in_printed_units(const isl::set& points, const std::vector<const Loop*>& loops) const {
  isl::multi_aff scale = points.space().identity_multi_aff_on_domain();
  for (int k = 0; k < std::ssize(loops); ++k) scale = scale.set_at(k, scale.at(k).scale(of(*loops[k])));
  return points.apply(scale.as_map());
}

bool has_divisions(const Loop& loop, const Leaf& leaf) {
  return !loop.has_runtime_size() && value_on(loop, leaf).gist(leaf.instances).involves_locals();
}

isl::set iterations_of(const Node& node, const std::vector<const Loop*>& loops) {
  isl::set all = isl::set::empty(isl::space::unit(isl_context()).add_unnamed_tuple(loops.size()));
  for (const PlacedLeaf& placed : leaves_of(node)) {
    isl::map values = isl::manage(isl_map_from_domain(placed.leaf->instances.copy()));
    for (const Loop* loop : loops) values = side_by_side(values, value_on(*loop, *placed.leaf).as_map());
    all = all.unite(values.range());
  }
  return all.coalesce();
}

bool is_unrolled_after_scan(const Loop& loop) {
  constexpr long long kMostCopiesFromIsl = 32;
  return loop.options.size() == 1 && !loop.options[0].where && loop.options[0].copies > kMostCopiesFromIsl &&
         !loop.has_runtime_size();
}

bool counts_down(const Loop& loop) {
  if (!loop.tile) return loop.descending;
  bool falls = false;
  for (const isl::aff& piece : pieces_of(loop.value)) {
    for (int k = 0; k < isl_aff_dim(piece.get(), isl_dim_in); ++k) {
      const isl::val rate = slope(piece, k);
      if (rate.is_pos()) return loop.descending;
      falls |= rate.is_neg();
    }
  }
  return falls;
}

std::map<int, const Loop*> coalesced_groups(const Node& root) {
  std::map<int, const Loop*> groups;
  for_each_node(root, [&](const Node& node, const std::vector<const Loop*>&) {
    if (!node.loop || node.loop->coalesced == 0 || groups.contains(node.loop->id)) return;
    const Node* member = &node;
    for (int k = 0; k <= node.loop->coalesced && member->loop; ++k) {
      groups[member->loop->id] = &*node.loop;
      if (member->children.size() != 1) break;
      member = &member->children[0];
    }
  });
  return groups;
}

}  // namespace polyplay::codegen
