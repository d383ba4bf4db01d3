// A C file in, its tokens after preprocessing out, with a record of what the preprocessor decided.
#pragma once

#include "frontend/frontend.h"
#include "frontend/macros.h"

namespace polyplay::frontend {

/// A directive that was obeyed. Its index in Preprocessed::directives serves as a clock.
struct Directive {
  enum Kind {
    kDefinition,  ///< `#define`, `#undef`, `#include`: later text needs it.
    kConditional,
    kScop,
    kEndScop,
    kHint,     ///< A pragma that can be left out without changing the result: `omp parallel for`, `unroll`.
    kBinding,  ///< A pragma that cannot: `omp critical`, or an `omp for` that shares work with a caller.
  };

  Kind kind = kDefinition;
  SourceRange range;
  size_t next_token = 0;   ///< The index of the token that follows it.
  std::string_view macro;  ///< The name after `#define` or `#undef`.
};

/// From an `#if` to its `#endif`.
struct Conditional {
  struct Test {
    std::string condition;             ///< As it would stand in an `#if`.
    std::set<std::string_view> names;  ///< The macros, defined or not, that its value rests on.
    bool value = false;
    int time = 0;
  };

  std::vector<Test> tests;  ///< Those evaluated; none for an include guard, or a group of pragmas alone.
  std::vector<SourceRange> lines;  ///< Its directives.
  int parent = -1;
  std::set<std::string_view> mentioned;  ///< The identifiers in its groups, skipped or not.
};

/// A `#define` or `#undef` of some name.
struct MacroChange {
  int time = -1;
  int conditional = -1;          ///< The innermost that it lies in.
  bool skipped = false;          ///< It lies in a group that this compilation leaves out.
  const Macro* macro = nullptr;  ///< Null for `#undef`, and if skipped.
};

struct Expansion {
  const Macro* macro = nullptr;
  SourceRange range;
  int time = 0;
};

struct Preprocessed {
  TextPool pool;
  Tokens tokens;  ///< The last is kEnd.
  MacroUses uses;
  std::vector<Directive> directives;
  std::vector<Directive> marks;  ///< Those of Program::c_file and each `_Pragma`, in the order of the text.
  std::vector<Conditional> conditionals;
  std::deque<Macro> macros;
  std::map<std::string_view, std::vector<MacroChange>> changes;
  std::vector<Expansion> expansions;
  bool packs_records = false;  ///< By `#pragma pack`.
};

/// Preprocesses Program::c_file. Adds headers to the program's sources, and fills its `names`.
void preprocess(Program& program, const ReadOptions& options, std::set<std::string>& wanted_files,
                Preprocessed& out);

}  // namespace polyplay::frontend
