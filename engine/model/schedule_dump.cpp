#include "model/schedule_dump.h"

#include "model/buffers.h"

namespace polyplay {
namespace {

/// isl's notation without the list of parameters in front.
template <class Object>
std::string in_braces(const Object& object) {
  const std::string text = to_text(object);
  return text.substr(text.find('{'));
}

std::string marks_of(const Scop& scop, const Loop& loop) {
  std::vector<std::string> marks;
  if (loop.tile)
    marks.push_back("tiles of " +
                    (loop.has_runtime_size() ? loop.tile->size_name : std::to_string(loop.tile->extent)));
  if (loop.descending) marks.emplace_back("descending");
  if (loop.coalesced > 0) marks.push_back("coalesced with " + std::to_string(loop.coalesced) + " more");
  if (loop.parallel) marks.emplace_back("parallel");
  if (loop.vectorize) marks.push_back(loop.lanes > 0 ? std::to_string(loop.lanes) + " lanes" : "vectorize");
  if (loop.promote) marks.emplace_back("promote");
  for (const Reduction& reduction : loop.reductions)
    marks.push_back("reduce " + reduction.op + ":" + scop.arrays[reduction.array].name);
  for (const LoopOption& option : loop.options) {
    constexpr const char* kNames[] = {"atomic", "separate", "unroll"};
    marks.push_back(kNames[option.kind] + (option.where ? " " + in_braces(*option.where) : ""));
  }
  if (loop.isolated) marks.push_back("isolate " + in_braces(*loop.isolated));
  std::string text;
  for (const std::string& mark : marks) text += " [" + mark + "]";
  return text;
}

/// The function on the statement's instances, with its iterators' names and without the domain's bounds.
isl::map over_iterators(const Statement& statement, const isl::map& function) {
  isl::map named = function.gist_domain(statement.domain);
  for (size_t k = 0; k < statement.iterators.size(); ++k) {
    named = isl::manage(
        isl_map_set_dim_id(named.release(), isl_dim_in, k, make_id(statement.iterators[k].name).release()));
  }
  return named;
}

std::string line_of(const Scop& scop, const Leaf& leaf, const std::vector<const Loop*>& loops) {
  const Statement& statement = scop.statements[leaf.statement];
  isl::map values = isl::manage(isl_map_from_domain(leaf.instances.copy()));
  for (const Loop* loop : loops) values = side_by_side(values, value_on(*loop, leaf).as_map());
  return in_braces(over_iterators(statement, values).as_pw_multi_aff().gist(statement.domain));
}

void add_buffers(const Scop& scop, const Schedule& schedule, int loop, const std::string& indent,
                 std::string& text) {
  for (const Buffer& buffer : schedule.buffers) {
    if (buffer.loop != loop) continue;
    constexpr const char* kPurposes[] = {"expanded", "contracted", "packed", "private"};
    text += indent + kPurposes[buffer.purpose] + " buffer for " + scop.arrays[buffer.array].name + "\n";
    const auto add = [&](const std::string& what, const std::string& map) {
      text.append(indent).append("  ").append(what).append(" ").append(map).append("\n");
    };
    if (buffer.copy_in) add("copy in", in_braces(*buffer.copy_in));
    for (const auto& [id, cell] : buffer.cells) {
      add(access_at(scop, id).kind == Access::kRead ? "read" : "write",
          in_braces(over_iterators(scop.statements[id.statement], cell).as_pw_multi_aff()));
    }
    if (buffer.copy_out) add("copy out", in_braces(*buffer.copy_out));
  }
}

}  // namespace

std::string dump(const Scop& scop, const Schedule& schedule) {
  std::string text;
  add_buffers(scop, schedule, -1, "", text);
  for_each_node(schedule.root, [&](const Node& node, const std::vector<const Loop*>& around) {
    const std::string indent(2 * around.size(), ' ');
    if (node.leaf) text += indent + line_of(scop, *node.leaf, around) + "\n";
    if (!node.loop) return;
    text += indent + "for " + node.loop->name + marks_of(scop, *node.loop) + "\n";
    add_buffers(scop, schedule, node.loop->id, indent + "  ", text);
  });
  return text;
}

}  // namespace polyplay
