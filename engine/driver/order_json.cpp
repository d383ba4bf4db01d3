#include "driver/order_json.h"

#include <algorithm>
#include <set>

#include "view/formulas.h"
#include "view/loop_values.h"

namespace polyplay {
namespace {

/// The map without what `instances` already says, and with their iterators' names.
isl::map simplified_on(const isl::map& map, const isl::set& instances) {
  isl_map* named = map.gist_domain(instances).coalesce().release();
  for (unsigned k = 0; k < instances.tuple_dim(); ++k) {
    const char* name = isl_set_get_dim_name(instances.get(), isl_dim_set, k);
    if (name) named = isl_map_set_dim_name(named, isl_dim_in, k, name);
  }
  return isl::manage(named);
}

/// As short as the statements' domains allow.
isl::union_map named(const Scop& scop, const isl::union_map& from_instances) {
  std::map<std::string, const Statement*> statements;
  for (const Statement& statement : scop.statements)
    statements[isl_set_get_tuple_name(statement.domain.get())] = &statement;
  isl::union_map all = isl::union_map::empty(isl_context());
  from_instances.foreach_map([&](const isl::map& part) {
    const isl::map simple = simplified_on(part, statements.at(part.domain_tuple_id().name())->domain);
    all = isl::manage(isl_union_map_add_map(all.release(), simple.copy()));
  });
  return all;
}

/// Each statement's part of `schedule`, which is the tree's 2d+1 form.
Json times_json(const Scop& scop, const Node& root, const isl::union_map& schedule) {
  std::map<std::string, isl::map> relations;
  schedule.foreach_map([&](const isl::map& part) { relations.emplace(part.domain_tuple_id().name(), part); });
  const std::vector<PlacedLeaf> leaves = leaves_of(root);
  size_t depth = 0;
  for (const PlacedLeaf& placed : leaves) depth = std::max(depth, placed.loops.size());
  Json list = Json::array();
  for (const Statement& statement : scop.statements) {
    const auto relation = relations.find(isl_set_get_tuple_name(statement.domain.get()));
    if (relation == relations.end()) continue;
    std::vector<const PlacedLeaf*> own;
    for (const PlacedLeaf& placed : leaves) {
      if (&scop.statements[placed.leaf->statement] == &statement) own.push_back(&placed);
    }
    Json& entry = list.emplace_back();
    entry["statement"] = statement.name;
    std::vector<std::string> formulas;
    bool is_affine = true;
    bool is_whole = true;
    for (const PlacedLeaf* placed : own) {
      is_affine &= std::ranges::none_of(placed->loops, &Loop::has_runtime_size);
      formulas.push_back(time_formula(scop, *placed, depth));
      is_whole &= !formulas.back().empty();
      if (own.size() == 1) continue;
      const std::string where = brief(to_text(placed->leaf->instances.gist(statement.domain)));
      formulas.back() += " for " + where;
    }
    entry["formulas"] = is_whole ? formulas : std::vector<std::string>();
    if (is_affine) entry["relation"] = to_text(relation->second);
  }
  return list;
}

Json marks_of(const Loop& loop) {
  std::set<std::string> marks;
  if (loop.parallel) marks.insert("parallel");
  if (loop.vectorize) marks.insert("vectorize");
  if (loop.promote) marks.insert("promote");
  if (loop.isolated) marks.insert("isolate");
  if (loop.coalesced > 0) marks.insert("coalesce");
  for (const LoopOption& option : loop.options) {
    marks.insert(option.kind == LoopOption::kAtomic     ? "atomic"
                 : option.kind == LoopOption::kSeparate ? "separate"
                                                        : "unroll");
  }
  return std::vector<std::string>(marks.begin(), marks.end());
}

/// Whether both loops advance, and along the same direction of the leaf's iterators.
bool run_alike(const Loop& one, const Loop& other, const Leaf& leaf) {
  std::vector<isl::aff> both;
  for (const Loop* loop : {&one, &other}) {
    const std::vector<isl::aff> own = pieces_on(value_on(*loop, leaf), leaf.instances);
    if (directions_of(own) == 0) return false;
    both.insert(both.end(), own.begin(), own.end());
  }
  return directions_of(both) == 1;
}

/// Whether a later step has turned the tile loop at `node` or its point loop, so that they run across each
/// other.
bool crosses_point_loop(const Node& node, const Loop& loop, int point_loop) {
  for (const PlacedLeaf& placed : leaves_of(node)) {
    const auto point = std::ranges::find(placed.loops, point_loop, &Loop::id);
    if (point != placed.loops.end()) return !run_alike(loop, **point, *placed.leaf);
  }
  return false;
}

/// The unrolled or vector loop that runs through one iteration of the loop at `node`, as after `jam`.
const Loop* grouped_loop(const Node& node, const Loop& loop) {
  const auto is_lanes = [](const Loop* inner) {
    return inner->vectorize || std::ranges::count(inner->options, LoopOption::kUnroll, &LoopOption::kind) > 0;
  };
  for (const PlacedLeaf& placed : leaves_of(node)) {
    if (std::ranges::none_of(placed.loops, is_lanes)) continue;
    for (const Loop* inner : placed.loops) {
      if (inner != &loop && run_alike(loop, *inner, *placed.leaf)) return is_lanes(inner) ? inner : nullptr;
    }
  }
  return nullptr;
}

class OrderWriter {
 public:
  /// `facts` is null where they are not known.
  OrderWriter(const Scop& scop, const Node& root, const std::map<int, LoopFacts>* facts,
              const Locator& locator)
      : scop_(scop),
        root_(root),
        facts_(facts),
        locator_(locator),
        references_(loop_references(scop, root)) {}

  Json order() const {
    Json loops = Json::array();
    Json nodes = tree(root_, 0, loops);
    Json json;
    const isl::union_map schedule = named(scop_, instance_to_time(root_));
    json["schedule"] = to_text(schedule);
    json["times"] = times_json(scop_, root_, schedule);
    json["loops"] = std::move(loops);
    json["tree"] = std::move(nodes);
    return json;
  }

 private:
  /// The subtrees of `parent`'s children. Adds their loops to `loops`.
  Json tree(const Node& parent, int depth, Json& loops) const {
    Json nodes = Json::array();
    for (const Node& child : parent.children) {
      Json node;
      if (child.leaf) {
        node["statement"] = scop_.statements[child.leaf->statement].name;
        node["instances"] = to_text(child.leaf->instances);
        node["brief"] = brief(node["instances"]);
      } else if (child.loop) {
        loops.push_back(loop_json(child, *child.loop, depth));
        if (parent.loop) loops.back()["parent"] = parent.loop->id;
        node["loop"] = child.loop->id;
        node["children"] = tree(child, depth + 1, loops);
      }
      nodes.push_back(std::move(node));
    }
    return nodes;
  }

  Json loop_json(const Node& node, const Loop& loop, int depth) const {
    Json json;
    json["id"] = loop.id;
    json["name"] = loop.name;
    json["reference"] = references_.contains(loop.id) ? references_.at(loop.id) : loop.name;
    json["depth"] = depth;
    json["statements"] = Json::array();
    isl::union_map value = isl::union_map::empty(isl_context());
    std::set<int> listed;
    std::vector<std::string> formulas;
    for (const PlacedLeaf& placed : leaves_of(node)) {
      const isl::pw_aff time = value_on(loop, *placed.leaf).intersect_domain(placed.leaf->instances);
      value = value.unite((loop.descending ? time.neg() : time).as_map());
      for (const std::string& formula : loop_formulas(scop_, loop, *placed.leaf, true)) {
        if (std::ranges::count(formulas, formula) == 0) formulas.push_back(formula);
      }
      if (listed.insert(placed.leaf->statement).second)
        json["statements"].push_back(scop_.statements[placed.leaf->statement].name);
    }
    json["value"] = to_text(named(scop_, value));
    json["formulas"] = formulas;
    json["descending"] = loop.descending;
    json["parallel"] = facts_ && facts_->at(loop.id).parallel;
    if (!facts_ || holds_unchecked(scop_, node)) json["unchecked"] = true;
    json["permutable"] = facts_ ? facts_->at(loop.id).permutable : 1;
    if (loop.tile) {
      const long long iterations = loop.tile->extent / step_of(node, loop.tile->point_loop);
      json["tile"]["size"] = loop.has_runtime_size() ? Json(loop.tile->size_name) : Json(iterations);
      json["tile"]["pointLoop"] = loop.tile->point_loop;
      if (crosses_point_loop(node, loop, loop.tile->point_loop)) json["oblique"] = true;
    } else if (const Loop* lanes = grouped_loop(node, loop)) {
      json["groups"] = lanes->id;
    }
    json["marks"] = marks_of(loop);
    locator_.locate(json, loop.range);
    return json;
  }

  static long long step_of(const Node& node, int loop_id) {
    long long step = 1;
    for_each_node(node, [&](const Node& inner, const std::vector<const Loop*>&) {
      if (inner.loop && inner.loop->id == loop_id) step = inner.loop->step;
    });
    return step;
  }

  const Scop& scop_;
  const Node& root_;
  const std::map<int, LoopFacts>* facts_;
  const Locator& locator_;
  std::map<int, std::string> references_;
};

}  // namespace

Json order_json(Outcome& outcome, const Locator& locator) {
  return OrderWriter(outcome.subject().scop, outcome.schedule().root, &outcome.facts(), locator).order();
}

Json unchecked_order_json(const Scop& scop, const Locator& locator) {
  return OrderWriter(scop, scop.original.root, nullptr, locator).order();
}

}  // namespace polyplay
