// Gives each statement its Body: the constructs of the source where it has some, else its part of the flow.
#pragma once

#include "model/statements/candidates.h"

namespace polyplay::model {

struct Bodies {
  /// What `bind` gave for the bases of one binding, whose text waits until all parameters are known.
  struct Base {
    int statement;
    size_t binding;
    std::vector<AtomId> atoms;
  };

  std::vector<Body> bodies;  ///< By statement.
  std::vector<Base> bases;
  std::vector<SourceRange> relied_on;  ///< Text that is printed anew, with its macros expanded.
};

Bodies build_bodies(const Analyses& in, Translator& translator, const Candidates& candidates,
                    const std::vector<Statement>& statements);

/// A whole statement of the run as the one body of the result. It binds no variable.
Bodies body_of_construct(const Analyses& in, Translator& translator, const Candidates& candidates,
                         const Construct& construct);

}  // namespace polyplay::model
