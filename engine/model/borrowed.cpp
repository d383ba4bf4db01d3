#include "model/borrowed.h"

namespace polyplay {

std::set<std::string> borrowed_parameters(const Scop& scop, const Node& root) {
  std::set<std::string> names;
  const auto add = [&](const isl::space& space) {
    for (int k = 0; k < isl_space_dim(space.get(), isl_dim_param); ++k)
      names.insert(isl_space_get_dim_name(space.get(), isl_dim_param, k));
  };
  for_each_node(root, [&](const Node& node, const std::vector<const Loop*>&) {
    if (node.leaf) add(node.leaf->instances.space());
    if (!node.loop) return;
    add(node.loop->value.space());
    if (node.loop->isolated) add(node.loop->isolated->space());
    for (const LoopOption& option : node.loop->options) {
      if (option.where) add(option.where->space());
    }
  });
  for (const Parameter& parameter : scop.parameters) names.erase(parameter.name);
  return names;
}

}  // namespace polyplay
