// What each statement prints: its source text where it has one, else C made from its part of the flow.
#pragma once

#include "model/statements/candidates.h"

namespace polyplay::model {

struct Bodies {
  /// What `bind` gave for the base of one binding, whose text waits until all parameters are known.
  struct Base {
    int statement;
    size_t binding;
    AtomId base;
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

/// A declarator as an assignment: `before`, the variable's name, `between`, the value, `after`.
struct Initialiser {
  std::string before;
  std::string between;
  SourceRange value;  ///< Unknown where the value has no text of its own.
  std::string after;
};
Initialiser initialiser_of(const Sources& sources, const Instruction& declarator);

}  // namespace polyplay::model
