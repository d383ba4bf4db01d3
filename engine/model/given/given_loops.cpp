// A schedule map or tree in isl notation, as a tree of named loops that steps can work on.
//
// A dimension that is a constant for each statement becomes a sequence, and any other a loop. A loop takes
// the name of the iterator that it runs over, else `c` and its depth. Instances that the schedule leaves
// tied run in the order of their iterators.
#include <algorithm>
#include <map>
#include <set>

#include "model/given/given_scop.h"
#include "support/extremes.h"
#include "support/limits.h"
#include "support/sorting.h"

namespace polyplay::given {

namespace {

/// Instances of one statement, with their times along the loops built so far.
struct Part {
  int statement = 0;
  isl::map time;
  std::vector<isl::pw_aff> dimensions;  ///< Of a schedule map.
};

using Parts = std::vector<Part>;

bool is_constant(const isl::pw_aff& value) { return isl_pw_aff_is_cst(value.get()) == isl_bool_true; }

Error too_deep() {
  return {Failure::kLimit, "depth-limit",
          "The schedule has more than " + std::to_string(limits::kGivenDepth) + " nested loops."};
}

class Converter {
 public:
  Converter(const Scop& scop, const std::vector<isl::space>& spaces) : scop_(scop), spaces_(spaces) {
    for (const Statement& statement : scop.statements) {
      if (statement.iterators.size() > limits::kGivenDepth) throw too_deep();
      is_bounded_.push_back(isl_set_is_bounded(statement.domain.get()) == isl_bool_true);
    }
  }

  Node from_domains() {
    Node root;
    add_leaves(whole_statements(), root);
    return root;
  }

  Node from_map(const isl::union_map& map) {
    // Times with different names run one after another.
    std::map<std::string, Parts> by_name;
    for (const Part& whole : whole_statements()) {
      map.intersect_domain(spaces_[whole.statement]).foreach_map([&](const isl::map& own) {
        const isl::map flat = own.flatten_domain().flatten_range().set_domain_tuple(
            make_id(scop_.statements[whole.statement].name));
        const isl::map time = whole.time.intersect_domain(flat.domain());
        if (time.is_empty()) return;
        Part part{whole.statement, time};
        const isl::pw_multi_aff function = flat.as_pw_multi_aff();
        for (int k = 0; k < static_cast<int>(flat.range_tuple_dim()); ++k)
          part.dimensions.push_back(function.at(k));
        by_name[tuple_name(own.space().range())].push_back(std::move(part));
      });
    }
    Node root;
    for (const auto& [name, parts] : by_name) add_dimension(parts, 0, root);
    return root;
  }

  Node from_tree(const isl::schedule& tree) {
    Node root;
    add_node(tree.root(), whole_statements(), root);
    return root;
  }

 private:
  Parts whole_statements() const {
    Parts parts;
    for (int k = 0; k < static_cast<int>(scop_.statements.size()); ++k) {
      const isl::set& domain = scop_.statements[k].domain;
      if (!domain.is_empty()) parts.push_back({k, isl::manage(isl_map_from_domain(domain.copy()))});
    }
    return parts;
  }

  /// A statement's instance in the model -> the same as the user wrote it.
  isl::multi_aff as_written(int statement) const {
    const isl::space own = scop_.statements[statement].domain.space();
    isl_space* written = isl_space_align_params(spaces_[statement].copy(), own.copy());
    return isl::manage(isl_multi_aff_identity(isl_space_map_from_domain_and_range(own.copy(), written)));
  }

  /// Names the loop after an iterator if it runs over that, up or down, in some statement.
  void name_loop(Loop& loop, const Parts& parts, const std::vector<isl::pw_aff>& values) const {
    const auto is_free = [&](const std::string& name) {
      return std::ranges::count(path_, name) == 0 &&
             std::ranges::count(scop_.parameters, name, &Parameter::name) == 0;
    };
    for (size_t index = 0; index < parts.size(); ++index) {
      const Statement& statement = scop_.statements[parts[index].statement];
      const isl::multi_aff iterators = statement.domain.space().identity_multi_aff_on_domain();
      for (int k = 0; k < static_cast<int>(statement.iterators.size()); ++k) {
        for (const bool descending : {false, true}) {
          const isl::pw_aff iterator = descending ? iterators.at(k).neg() : iterators.at(k);
          if (!is_free(statement.iterators[k].name) || is_constant(values[index])) continue;
          if (!values[index].ne_set(iterator).intersect(parts[index].time.domain()).is_empty()) continue;
          loop.name = statement.iterators[k].name;
          loop.descending = descending;
          loop.range = statement.range;
          return;
        }
      }
    }
    loop.name = "c" + std::to_string(path_.size());
    while (!is_free(loop.name)) loop.name += '_';
  }

  void require_first_iteration(const Part& part) const {
    if (is_bounded_[part.statement]) return;
    const isl::set times = part.time.range();
    if (isl_set_dim_has_lower_bound(times.get(), isl_dim_set, path_.size()) != isl_bool_false) return;
    if (isl_set_dim_has_lower_bound(times.intersect_params(scop_.context).coalesce().get(), isl_dim_set,
                                    path_.size()) != isl_bool_false)
      return;
    const Statement& statement = scop_.statements[part.statement];
    reject(statement.range, "`" + statement.name + "` has no first instance: one of its loops has no start.",
           {"Bound each iterator on both sides."});
  }

  /// `add_body` gets the parts with their longer times, and the new loop's node.
  template <class AddBody>
  void add_loop(Parts parts, const std::vector<isl::pw_aff>& values, Node& parent, const AddBody& add_body) {
    if (path_.size() >= limits::kGivenDepth) throw too_deep();
    Loop loop{.id = next_id_++, .value = isl::manage(isl_union_pw_aff_empty_ctx(isl_context().get()))};
    name_loop(loop, parts, values);
    for (size_t k = 0; k < parts.size(); ++k) {
      loop.value = loop.value.union_add(values[k].gist(parts[k].time.domain()));
      parts[k].time = isl::manage(
          isl_map_flat_range_product(parts[k].time.release(), isl_map_from_pw_aff(values[k].copy())));
      require_first_iteration(parts[k]);
    }
    path_.push_back(loop.name);
    Node node{std::move(loop)};
    add_body(parts, node);
    path_.pop_back();
    parent.children.push_back(std::move(node));
  }

  void add_leaves(const Parts& parts, Node& parent) {
    for (const Part& part : parts) add_leaf(part, 0, parent);
  }

  void add_leaf(const Part& part, int iterator, Node& parent) {
    const isl::set instances = part.time.domain();
    if (iterator == static_cast<int>(instances.tuple_dim()) || part.time.is_injective()) {
      parent.children.push_back({.leaf = Leaf{part.statement, instances}});
      return;
    }
    const isl::pw_aff value = instances.space().identity_multi_aff_on_domain().at(iterator);
    if (part.time.reverse().apply_range(value.as_map()).is_single_valued()) {
      add_leaf(part, iterator + 1, parent);
      return;
    }
    add_loop({part}, {value}, parent,
             [&](const Parts& inner, Node& node) { add_leaf(inner[0], iterator + 1, node); });
  }

  /// The parts grouped by their values, in order, if each has just one.
  static std::optional<std::vector<Parts>> as_sequence(const Parts& parts,
                                                       const std::vector<isl::pw_aff>& values) {
    std::vector<std::pair<isl::val, Part>> placed;
    for (size_t k = 0; k < parts.size(); ++k) {
      if (!is_constant(values[k]) || !least_of(values[k]).eq(greatest_of(values[k]))) return std::nullopt;
      placed.emplace_back(least_of(values[k]), parts[k]);
    }
    sort_with(placed, [](const auto& a, const auto& b) {
      return a.first.eq(b.first) ? a.second.statement < b.second.statement : a.first.lt(b.first);
    });
    std::vector<Parts> groups;
    for (size_t k = 0; k < placed.size(); ++k) {
      if (k == 0 || placed[k - 1].first.ne(placed[k].first)) groups.emplace_back();
      groups.back().push_back(placed[k].second);
    }
    return groups;
  }

  void add_dimension(const Parts& parts, int dimension, Node& parent) {
    const int dimensions = static_cast<int>(parts[0].dimensions.size());
    if (dimensions > limits::kNesting) {
      throw Error(Failure::kLimit, "depth-limit",
                  "The schedule has more than " + std::to_string(limits::kNesting) + " dimensions.");
    }
    if (dimension == dimensions) {
      add_leaves(parts, parent);
      return;
    }
    std::vector<isl::pw_aff> values;
    values.reserve(parts.size());
    for (const Part& part : parts) values.push_back(part.dimensions[dimension]);
    if (const auto groups = as_sequence(parts, values)) {
      for (const Parts& group : *groups) add_dimension(group, dimension + 1, parent);
      return;
    }
    add_loop(parts, values, parent,
             [&](const Parts& inner, Node& node) { add_dimension(inner, dimension + 1, node); });
  }

  void add_member(const isl::schedule_node_band& band, int member, const Parts& parts, Node& parent) {
    if (member == static_cast<int>(band.n_member())) {
      add_node(band.child(0), parts, parent);
      return;
    }
    const isl::union_pw_aff all = band.partial_schedule().at(member);
    std::vector<isl::pw_aff> values;
    for (const Part& part : parts) {
      const isl::pw_aff_list own =
          isl::manage(isl_union_pw_aff_get_pw_aff_list(all.intersect_domain(spaces_[part.statement]).get()));
      if (own.size() > 0) values.push_back(own.at(0).pullback(as_written(part.statement)));
      if (own.size() == 0 ||
          !part.time.domain().intersect_params(scop_.context).is_subset(values.back().domain())) {
        const Statement& statement = scop_.statements[part.statement];
        reject(statement.range,
               "A band of the schedule gives no time to some instances of `" + statement.name + "`.");
      }
    }
    add_loop(parts, values, parent, [&](const Parts& inner, Node& node) {
      const isl_ast_loop_type type = isl_schedule_node_band_member_get_ast_loop_type(band.get(), member);
      if (node.loop && type != isl_ast_loop_default) {
        node.loop->options.push_back({type == isl_ast_loop_atomic   ? LoopOption::kAtomic
                                      : type == isl_ast_loop_unroll ? LoopOption::kUnroll
                                                                    : LoopOption::kSeparate});
      }
      add_member(band, member + 1, inner, node);
    });
  }

  void add_node(const isl::schedule_node& node, Parts parts, Node& parent) {
    if (node.isa<isl::schedule_node_filter>()) {
      const isl::union_set filter = node.as<isl::schedule_node_filter>().filter();
      for (Part& part : parts) {
        part.time = part.time.intersect_domain(
            filter.extract_set(spaces_[part.statement]).preimage(as_written(part.statement)));
      }
      std::erase_if(parts, [](const Part& part) { return part.time.is_empty(); });
    }
    if (parts.empty()) return;
    if (node.isa<isl::schedule_node_band>()) {
      add_member(node.as<isl::schedule_node_band>(), 0, parts, parent);
    } else if (!node.has_children()) {
      add_leaves(parts, parent);
    } else {
      for (int k = 0; k < static_cast<int>(node.n_children()); ++k) add_node(node.child(k), parts, parent);
    }
  }

  const Scop& scop_;
  const std::vector<isl::space>& spaces_;
  std::vector<std::string> path_;  ///< The names of the loops around the place being built.
  std::vector<bool> is_bounded_;   ///< By statement.
  int next_id_ = 0;
};

template <class NodeType>
bool has_node(const isl::schedule& tree) {
  return !tree.root().every_descendant([](const isl::schedule_node& node) { return !node.isa<NodeType>(); });
}

bool is_loop_type(const std::string& name) {
  return name == "atomic" || name == "separate" || name == "unroll";
}

/// With a map, isl cuts out every copy before it generates the first, so the count must be checked
/// beforehand.
void limit_unrolling(const isl::union_map& schedule, const isl::map& option, SourceRange range) {
  const isl::set times = schedule.range().extract_set(option.space().domain());
  for (int k = 0; k < static_cast<int>(times.tuple_dim()); ++k) {
    const isl::set unrolled =
        times.intersect(isl::manage(isl_map_fix_si(option.copy(), isl_dim_out, 0, k)).domain());
    if (unrolled.is_empty()) continue;
    isl_map* pairs = isl_map_from_domain_and_range(unrolled.copy(), unrolled.copy());
    for (int outer = 0; outer < k; ++outer)
      pairs = isl_map_equate(pairs, isl_dim_in, outer, isl_dim_out, outer);
    const isl::set distances = isl::manage(pairs).deltas();
    const isl::val span = greatest_along(distances, k);
    if (!span.is_int() || span.lt(limits::kPrintedCopies) ||
        span.div(distances.stride(k)).lt(limits::kPrintedCopies))
      continue;
    throw Error(Failure::kLimit, "too-many-copies",
                "Unrolling would make more than " + std::to_string(limits::kPrintedCopies) + " copies.",
                range);
  }
}

[[noreturn]] void reject_option(SourceRange range, const std::string& name, const std::string& choices) {
  reject(range, "isl would ignore the option `" + name + "` as it is written here.",
         {"The options are " + choices + "."});
}

}  // namespace

isl::union_set instances_scheduled(const GivenSchedule& schedule) {
  if (!schedule.tree) return schedule.map.value().domain();
  const bool expands = has_node<isl::schedule_node_expansion>(*schedule.tree) &&
                       !has_node<isl::schedule_node_extension>(*schedule.tree);
  if (!expands) return schedule.tree->domain();
  return isl::manage(isl_schedule_node_get_subtree_expansion(schedule.tree->root().child(0).get()))
      .intersect_domain(schedule.tree->domain())
      .range();
}

void pad_times(GivenSchedule& schedule) {
  if (!schedule.map) return;
  const isl::union_set times = schedule.map->range().universe();
  std::set<unsigned> lengths;
  times.foreach_set([&](const isl::set& time) { lengths.insert(time.tuple_dim()); });
  if (lengths.size() < 2) return;
  // [a, b] -> [a, b, 0, …, 0, 2]
  const unsigned longest = *lengths.rbegin();
  isl::union_map padding = isl::union_map::empty(isl_context());
  times.foreach_set([&](const isl::set& time) {
    const unsigned length = time.tuple_dim();
    isl_map* own =
        isl_map_add_dims(time.identity().flatten_range().release(), isl_dim_out, longest + 1 - length);
    for (unsigned k = length; k <= longest; ++k)
      own = isl_map_fix_si(own, isl_dim_out, k, k < longest ? 0 : static_cast<int>(length));
    const std::string name = tuple_name(time.space());
    padding =
        padding.unite(name.empty() ? isl::manage(own) : isl::manage(own).set_range_tuple(make_id(name)));
  });
  schedule.map = schedule.map->apply_range(padding);
  if (schedule.options) schedule.options = schedule.options->apply_domain(padding);
}

bool has_loops(const GivenSchedule& schedule) {
  if (schedule.map) return schedule.map->is_single_valued();
  if (!schedule.tree) return true;
  if (has_node<isl::schedule_node_extension>(*schedule.tree)) return false;
  return !has_node<isl::schedule_node_expansion>(*schedule.tree) || schedule.tree->map().is_single_valued();
}

Node to_loops(const GivenSchedule& schedule, const Scop& scop, const std::vector<isl::space>& spaces) {
  Converter converter(scop, spaces);
  if (schedule.map) return converter.from_map(*schedule.map);
  if (!schedule.tree) return converter.from_domains();
  if (has_node<isl::schedule_node_expansion>(*schedule.tree)) return converter.from_map(schedule.tree->map());
  return converter.from_tree(*schedule.tree);
}

void check_options(Description& description, SourceRange range) {
  const GivenSchedule& schedule = description.schedule;
  const auto warn = [&](const std::string& message) {
    description.warnings.push_back({Severity::kWarning, "unused-option", message, range});
  };
  if (schedule.options) {
    if (!schedule.map)
      reject(range, "These options need a schedule map. A schedule tree has its options in its bands.");
    const isl::union_set times = schedule.map->range().universe();
    schedule.options->foreach_map([&](const isl::map& option) {
      const isl::space kind = option.space().range();
      const std::string name = tuple_name(kind);
      const bool is_class = name == "separation_class" && kind.is_wrapping() && option.range_tuple_dim() == 2;
      if (!is_class && (!is_loop_type(name) || option.range_tuple_dim() != 1)) {
        reject_option(range, name,
                      "`atomic[k]`, `separate[k]`, `unroll[k]` and `separation_class[[k] -> [class]]`");
      }
      if (!times.is_empty() && times.extract_set(option.space().domain()).is_empty()) {
        warn("The option `" + name + "` applies to times of " + std::to_string(option.domain_tuple_dim()) +
             " dimensions, which the schedule does not have.");
      }
      if (name == "unroll") {
        // isl unrolls each disjunct apart, so the gaps between them cost nothing.
        option.foreach_basic_map(
            [&](const isl::basic_map& part) { limit_unrolling(*schedule.map, part, range); });
      }
      const isl::val dimensions(isl_context(), static_cast<long>(option.domain_tuple_dim()));
      if (!option.is_empty() && least_along(option.range(), 0).ge(dimensions)) {
        warn("The option `" + name + "` names a dimension past the schedule's last. They count from 0.");
      }
    });
  }
  if (!schedule.tree) return;
  schedule.tree->root().foreach_descendant_top_down([&](const isl::schedule_node& node) {
    if (!node.isa<isl::schedule_node_band>()) return true;
    // isl has taken out the loop types that it understood, and puts them back here, one for each member.
    node.as<isl::schedule_node_band>().ast_build_options().foreach_set([&](const isl::set& option) {
      const isl::space kind = option.space();
      const std::string name = tuple_name(kind);
      const bool when_isolated = name.empty() && kind.is_wrapping() &&
                                 tuple_name(kind.unwrap().domain()) == "isolate" &&
                                 is_loop_type(tuple_name(kind.unwrap().range()));
      if (name == "isolate" ? kind.is_wrapping()
                            : (when_isolated || is_loop_type(name)) && option.tuple_dim() == 1)
        return;
      reject_option(range, name,
                    "`atomic[k]`, `separate[k]`, `unroll[k]`, `isolate[[outer] -> [band]]` and `[isolate[] "
                    "-> unroll[k]]`");
    });
    return true;
  });
}

}  // namespace polyplay::given
