// How steps name loops and statements, and how the loops that they make get names.
//
//     j          the only loop called j
//     S1.j       the j around statement S1
//     low.j      the j inside the loop called low
//     j@2        the second loop called j, in the order of the code
//     S1@2       the second piece of a statement that `cut` or `peel` has split
#pragma once

#include "transform/draft.h"

namespace polyplay::transform {

/// The ids of the loops that the words name. Copies of one loop are told apart by the other words, where
/// only one copy shares a nest with them. Throws Error for an unknown or ambiguous name.
std::vector<int> find_loops(const Draft& draft, const std::vector<Step::Word>& words);

/// The index in Scop::statements, or -1.
int statement_called(const Scop& scop, const std::string& name);

/// The statements that a word names: one, or those under a loop. Throws Error as find_loops does.
std::vector<const Leaf*> find_leaves(Draft& draft, const Step::Word& word);

/// The shortest word that names the loop. Empty for a loop hidden inside a coalesced one.
std::string reference_to(const Draft& draft, int loop_id);

std::string reference_to(const Draft& draft, const Leaf& leaf);

/// A word such as `S1.j@2`, which names the loop whatever other nests there are.
std::string qualified_reference(const Draft& draft, int loop_id);

/// `wish`, numbered if the program, a loop of `around` or a loop at or below `inside` has that name.
std::string fresh_name(const Draft& draft, const std::string& wish, const std::vector<const Loop*>& around,
                       const Node& inside);

/// Sets what steps call the node's loop.
void rename(Node& node, const std::string& name);

/// What steps call the loop: the name of the whole, for the first loop of a coalesced group.
const std::string& name_of(const Loop& loop);

}  // namespace polyplay::transform
