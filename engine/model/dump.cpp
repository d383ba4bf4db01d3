#include "model/dump.h"

namespace polyplay {
namespace {

std::string parameter_line(const Parameter& parameter) {
  std::string line =
      "parameter " + (parameter.type ? declare(*parameter.type, parameter.name) : parameter.name);
  if (parameter.text != parameter.name) line += " = " + parameter.text;
  if (parameter.evaluate_when) line += " when " + to_text(*parameter.evaluate_when);
  return line + "\n";
}

std::string array_line(const Array& array) {
  std::string line = (array.is_scalar() ? "scalar " : "array ") + array.name;
  for (const std::optional<isl::pw_aff>& extent : array.extents)
    line += extent ? "[" + to_text(extent->drop_unused_params()) + "]" : "[]";
  if (array.element_bytes > 0) line += ", " + std::to_string(array.element_bytes) + " bytes each";
  if (array.declared_depth > 0) line += ", declared at depth " + std::to_string(array.declared_depth);
  return line + (array.live_after ? "\n" : ", dead afterwards\n");
}

std::string statement_lines(const Statement& statement) {
  std::string text = "statement " + statement.name + (statement.boxed ? ", boxed" : "");
  for (const Accumulation& own : statement.accumulations) text += ", a reduction by " + own.reduction.op;
  text += "\n  domain " + to_text(statement.domain) + "\n";
  for (const Stride& stride : statement.strides)
    text += "  runs where " + to_text(stride.offset) + " is a multiple of " + to_text(stride.step) + "\n";
  for (const Access& access : statement.accesses) {
    const bool reads = access.kind == Access::kRead;
    text += std::string(access.exact ? "  " : "  may ") + (reads ? "read " : "write ") +
            to_text(access.relation.gist_domain(statement.domain).drop_unused_params()) + "\n";
  }
  return text;
}

}  // namespace

std::string dump(const Scop& scop) {
  std::string text = scop.function.empty() ? "" : "function " + scop.function + "\n";
  for (const Parameter& parameter : scop.parameters) text += parameter_line(parameter);
  for (const Assumption& assumption : scop.assumptions) {
    constexpr const char* kKinds[] = {"known ", "assumed ", "invalid "};
    text += kKinds[assumption.kind] + to_text(assumption.parameters) + "  # " + assumption.reason + "\n";
  }
  for (const Trusted& trusted : scop.trusted) text += "trusted: " + trusted.claim + "\n";
  for (const Array& array : scop.arrays) text += array_line(array);
  for (const OverlapTest& test : scop.overlap_tests)
    text += "apart " + to_text(test.first_elements) + " and " + to_text(test.second_elements) + "\n";
  for (const IndexScan& scan : scop.index_scans)
    text += "scan " + to_text(scan.elements) + " for " + scan.least + " and " + scan.greatest + "\n";
  for (const RowSet& rows : scop.row_sets) text += "apart from all rows " + to_text(rows.elements) + "\n";
  for (const Statement& statement : scop.statements) text += statement_lines(statement);
  text += "schedule\n";
  for_each_node(scop.original.root, [&](const Node& node, const std::vector<const Loop*>& around) {
    const std::string indent(2 * around.size() + 2, ' ');
    if (node.loop) text += indent + "loop " + node.loop->name + "\n";
    if (node.leaf) text += indent + scop.statements[node.leaf->statement].name + "\n";
  });
  return text;
}

}  // namespace polyplay
