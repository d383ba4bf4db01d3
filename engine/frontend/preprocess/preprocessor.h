// A C file in, its tokens after preprocessing out, with a record of what the preprocessor decided.
#pragma once

#include "frontend/frontend.h"
#include "frontend/preprocess/macros.h"

namespace polyplay::frontend {

/// A directive that was obeyed. Its index in Preprocessed::directives serves as a clock.
struct Directive {
  enum Kind {
    kDefinition,  ///< `#define`, `#undef`, `#include`: later text needs it.
    kConditional,
    kScop,
    kEndScop,
    kScript,    ///< `#pragma polyplay`.
    kRemark,    ///< A pragma that speaks of no statement: `GCC diagnostic`.
    kHint,      ///< A pragma that goes with its loop, and that new code may replace: `omp parallel for`.
    kBinding,   ///< A pragma whose statement must stay as it is: `omp critical`, `omp single`.
    kBarrier,   ///< A pragma that is a statement of its own: `omp barrier`.
    kPosition,  ///< No directive, but a use of `__LINE__` or `__COUNTER__`, which a copy would change.
  };

  Kind kind = kDefinition;
  SourceRange range;
  size_t next_token = 0;   ///< The index of the token that follows it.
  std::string_view macro;  ///< The name after `#define` or `#undef`.
  /// The words after `#pragma`; several lists if an `#if` chooses among them. An empty list stands for text
  /// that another compilation puts before the next statement.
  std::vector<Tokens> pragmas;

  /// Whether it may stand between a hint and the hint's loop.
  bool keeps_hints_attached() const {
    return kind == kHint || kind == kRemark || kind == kScop || kind == kScript;
  }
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
  size_t next_token = 0;  ///< Where its tokens start, if it gives any.
};

struct Preprocessed {
  TextPool pool;
  Tokens tokens;   ///< The last is kEnd.
  Tokens written;  ///< Those of Program::c_file outside its directives, unexpanded, whether skipped or not.
  MacroUses uses;
  std::vector<Directive> directives;
  std::vector<Directive> marks;  ///< Those of Program::c_file and each `_Pragma`, in the order of the text.
  std::vector<Conditional> conditionals;
  std::deque<Macro> macros;
  std::multimap<std::string_view, const Macro*> definitions;  ///< By name, the skipped ones too.
  std::map<std::string_view, std::vector<MacroChange>> changes;
  std::vector<Expansion> expansions;
  std::vector<Tokens> pragmas;  ///< The words of every pragma, in any file and whether skipped or not.
  bool packs_records = false;   ///< By `#pragma pack`.
};

/// Preprocesses Program::c_file. Adds headers to the program's sources, and fills its `names`.
void preprocess(Program& program, const ReadOptions& options, std::set<std::string>& wanted_files,
                Preprocessed& out);

}  // namespace polyplay::frontend
