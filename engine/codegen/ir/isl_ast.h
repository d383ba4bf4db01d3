// Runs isl's AST generator. Its failures that an input can cause become diagnostics.
#pragma once

#include "codegen/ir/scan_tree.h"

namespace polyplay::codegen {

/// With its depth after this, the name of a loop's iterator in the AST of a ScanTree.
inline constexpr std::string_view kDepthPrefix = "@c";

isl::ast_node generate_from(const ScanTree& tree, const isl::set& context);
isl::ast_node generate_from(const GivenSchedule& schedule, const isl::set& context);

/// The ranges of the parameters' types send isl's arithmetic past 32 bits, where it is several times slower.
/// They can only simplify the code if its domains have bounds of that size too.
isl::set useful_part(const isl::set& context, const Scop& scop);

std::string callee_of(const isl::ast_node_user& node);
/// The name of the first statement at or below `node`.
std::string first_callee(const isl::ast_node& node);

/// Throws Error if that is too many copies of one statement.
void check_printed_copies(int copies);

}  // namespace polyplay::codegen
