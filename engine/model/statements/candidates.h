// What runs and what is recomputed. An assignment to a variable with a closed form is no statement: each
// use gets a Binding instead. A use without a closed form reads memory, which makes statements of all the
// assignments that reach it, and so on backwards, as in the marking phase of dead-code elimination.
#pragma once

#include "model/domains/translator.h"

namespace polyplay::model {

/// What may become a statement: a box, or an item outside all boxes.
struct Candidate {
  /// A predicate's test, as the candidate repeats it.
  struct Test {
    const Predicate* predicate = nullptr;
    bool outcome = true;
    std::shared_ptr<const Item> item;  ///< A copy, at the candidate's node.
  };

  /// Its tests, then its own.
  std::vector<const Item*> all_items() const;

  NodeId node = 0;
  const Box* box = nullptr;
  std::vector<const Item*> items;
  std::vector<Test> tests;             ///< Outer before inner.
  VariableMap<VariableUse> variables;  ///< With those of its tests.
  SourceRange range;

  int statement = kNone;  ///< Index in Scop::statements.
  bool runs = false;      ///< Generated code executes it. Otherwise the model recomputes all that it does.
  Variables loads;        ///< Tracked variables that it reads from memory.
  VariableMap<isl::pw_aff> leftovers;  ///< What finished loops left in the iterators that it reads.
  Variables stores;                    ///< Tracked variables that it writes to memory.
};
using Candidates = std::vector<Candidate>;  ///< In the order of their nodes.

struct Choice {
  Candidates candidates;                         ///< None has a statement yet.
  std::vector<Binding> final_values;             ///< As in Placement.
  std::vector<std::vector<AtomId>> final_bases;  ///< For each of those, what `bind` gave for its bases.
};

Choice choose_statements(const Analyses& in, Translator& translator);

}  // namespace polyplay::model
