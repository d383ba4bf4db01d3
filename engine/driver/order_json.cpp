#include "driver/order_json.h"

#include <set>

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

/// In isl notation, as short as the statements' domains allow.
std::string named_text(const Scop& scop, const isl::union_map& from_instances) {
  std::map<std::string, const Statement*> statements;
  for (const Statement& statement : scop.statements)
    statements[isl_set_get_tuple_name(statement.domain.get())] = &statement;
  isl::union_map named = isl::union_map::empty(isl_context());
  from_instances.foreach_map([&](const isl::map& part) {
    const isl::map simple = simplified_on(part, statements.at(part.domain_tuple_id().name())->domain);
    named = isl::manage(isl_union_map_add_map(named.release(), simple.copy()));
  });
  return to_text(named);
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
    json["schedule"] = named_text(scop_, instance_to_time(root_));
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
    for (const PlacedLeaf& placed : leaves_of(node)) {
      const isl::pw_aff time = value_on(loop, *placed.leaf).intersect_domain(placed.leaf->instances);
      value = value.unite((loop.descending ? time.neg() : time).as_map());
      if (listed.insert(placed.leaf->statement).second)
        json["statements"].push_back(scop_.statements[placed.leaf->statement].name);
    }
    json["value"] = named_text(scop_, value);
    json["descending"] = loop.descending;
    json["parallel"] = facts_ && facts_->at(loop.id).parallel;
    if (!facts_ || holds_unchecked(scop_, node)) json["unchecked"] = true;
    json["permutable"] = facts_ ? facts_->at(loop.id).permutable : 1;
    if (loop.tile) {
      const long long iterations = loop.tile->extent / step_of(node, loop.tile->point_loop);
      json["tile"]["size"] = loop.has_runtime_size() ? Json(loop.tile->size_name) : Json(iterations);
      json["tile"]["pointLoop"] = loop.tile->point_loop;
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
