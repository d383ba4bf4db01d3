// Preprocessed tokens in; variables, records and functions out, typed and lowered to graphs.
#pragma once

#include "frontend/preprocess/preprocessor.h"

namespace polyplay::frontend {

/// What declarations promise of a function.
struct FunctionTraits {
  bool is_const = false;
  bool is_pure = false;
  bool never_returns = false;
  bool is_defined = false;  ///< Even if its body could not be read.
};

/// Says that the meaning of `use` was worked out from the text `basis`, as a `sizeof` is from a declaration.
struct Reliance {
  SourceRange use;
  SourceRange basis;
};

/// A use of an enumerator, or of a variable that can be subscripted.
struct NameUse {
  std::string_view name;
  SourceRange range;
  SourceRange declaration;
  TypePtr type;         ///< The variable's.
  long long value = 0;  ///< The enumerator's.
};

struct Parsed {
  std::map<int, FunctionTraits> traits;  ///< By Variable::index.
  std::vector<Reliance> reliances;       ///< In the order of the text.
  std::vector<NameUse> name_uses;        ///< Likewise.

  /// A definition or a statement that could not be read.
  struct Skipped {
    SourceRange range;
    Error why;
  };
  std::vector<Skipped> skipped;  ///< First the `lost_sites` that would have had a site.
  size_t lost_sites = 0;
  std::vector<MacroFact> facts;  ///< What C++'s templates and vectors were taken to be.
};

/// The types to give undeclared names. For one that is called, the function's.
using FreeTypes = std::map<std::string, TypePtr, std::less<>>;

/// Gives a function its sites as the pragmas or the body have them; see fit_sites.
Parsed parse(const Preprocessed& text, const ReadOptions& options, const FreeTypes& free_types,
             Program& program);

}  // namespace polyplay::frontend
