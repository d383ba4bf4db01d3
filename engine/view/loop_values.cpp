#include "view/loop_values.h"

#include "view/formulas.h"

namespace polyplay {

isl::map loop_values(const PlacedLeaf& placed, size_t depth) {
  isl::map values = isl::manage(isl_map_from_domain(placed.leaf->instances.copy()));
  for (size_t k = 0; k < depth; ++k) {
    values = isl::manage(isl_map_flat_range_product(
        values.release(), value_on(*placed.loops[k], *placed.leaf).as_map().release()));
  }
  return values;
}

std::vector<std::string> iterator_names(const Statement& statement) {
  std::vector<std::string> names;
  names.reserve(statement.iterators.size());
  for (const Iterator& iterator : statement.iterators) names.push_back(iterator.name);
  return names;
}

std::vector<std::string> loop_formulas(const Scop& scop, const Loop& loop, const Leaf& leaf, bool as_shown) {
  const std::vector<std::string> names = iterator_names(scop.statements[leaf.statement]);
  const bool negates = as_shown && loop.descending;
  std::vector<std::string> formulas;
  for (const isl::aff& piece : pieces_on(value_on(loop, leaf), leaf.instances)) {
    if (!loop.tile || !loop.has_runtime_size()) {
      formulas.push_back(formula_text(negates ? piece.neg() : piece, names));
      continue;
    }
    const auto grouped = [](const std::string& text) {
      return text.find_first_of(" *") == std::string::npos ? text : "(" + text + ")";
    };
    const std::string step = loop.tile->extent == 1 ? "" : std::to_string(loop.tile->extent) + "*";
    formulas.push_back((negates ? "-⌊" : "⌊") + grouped(formula_text(piece, names)) + "/" +
                       grouped(step + loop.tile->size_name) + "⌋");
  }
  return formulas;
}

std::string time_formula(const Scop& scop, const PlacedLeaf& placed, size_t depth) {
  const Statement& statement = scop.statements[placed.leaf->statement];
  std::string text = statement.name + "[";
  for (const Iterator& iterator : statement.iterators)
    text.append(text.ends_with('[') ? "" : ", ").append(iterator.name);
  text += "] -> [";
  for (size_t k = 0; k <= depth; ++k) {
    text += std::to_string(k < placed.positions.size() ? placed.positions[k] : 0);
    if (k == depth) break;
    const std::vector<std::string> values = k < placed.loops.size()
                                                ? loop_formulas(scop, *placed.loops[k], *placed.leaf, false)
                                                : std::vector<std::string>{"0"};
    if (values.size() != 1) return "";
    text += ", " + values[0] + ", ";
  }
  return text + "]";
}

}  // namespace polyplay
