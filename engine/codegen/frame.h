// All that is named around a generated nest: parameters, tile sizes, the region's own variables, helper
// macros. The names are chosen once, so that none hides a name that a statement uses.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "codegen/codegen.h"
#include "codegen/ir/code.h"
#include "codegen/ir/integer_type.h"
#include "codegen/ir/isl_terms.h"
#include "model/buffers.h"

namespace polyplay::codegen {

enum class Dialect {
  kPage,  ///< For reading: `int` everywhere, and `min`, `max` and `floord` taken as known.
  kC99,
  kC89,        ///< The file declares no variable in a `for`, so neither may we.
  kStrictC89,  ///< Nor does it use `long long` or `//`.
  kMlir,       ///< The passes stop before terms get C types and variables get C names.
};

/// The macros that generated code may call.
enum class Helper {
  kMin,
  kMax,
  kFloor,
  kApart,
  kIndependent,
  kLibrary,
  kAligned,
  kOpenMp,
  kNoteSpan,
  kSpansApart
};

/// A parameter or a run-time tile size. Its index is its symbol.
struct Input {
  std::string name;
  IntegerType type;
  std::string text;  ///< What it is declared as; empty for a variable that is used as it is.
  Term evaluate_when = constant(1);
  bool is_tile_size = false;
  std::string macro;  ///< For a size that is no variable: the macro that overrides `text`.
};

/// Whether the loop is marked in a way that OpenMP is to carry out.
bool has_directive(const Loop& loop, const CodeOptions& options);

class Frame {
 public:
  Frame(const Program& program, const ScheduledRegion& region, const CodeOptions& options, Dialect dialect);

  const Program& program;
  const Scop& scop;
  const Dependences& dependences;
  const Schedule& as_scheduled;
  const Schedule schedule;            ///< The same, with the buffers that its threads and lanes need.
  const std::set<int> refused_loops;  ///< As in ScheduledRegion.
  CodeOptions options;
  Dialect dialect;
  bool has_guard = true;  ///< Otherwise the code is bare, and takes the guard's conditions as known.

  std::vector<Input> inputs;
  Environment parameters;
  isl::set context;                    ///< The parameter values for which the new code runs.
  std::vector<MacroFact> macro_facts;  ///< Those that the model rests on, and those that passes add.
  IntegerType wide;
  std::map<Helper, std::string> helper_names;

  /// A copy, taken at the region's start, of an address that stepping pointers are counted from.
  struct Base {
    std::string text;
    std::string name;
    TypePtr type;
  };
  std::vector<Base> bases;

  /// Names that no loop may take.
  std::set<std::string> reserved;

  bool declares_in_for() const { return dialect == Dialect::kPage || dialect == Dialect::kC99; }
  /// The text as a comment of one line, whatever it holds.
  std::string comment(std::string text) const;
  /// What generated code calls a variable.
  const std::string& name_of(const Variable& variable) const;
  /// Of one of the region's own variables, without an initialiser.
  Code declaration_of(const Variable& local) const;
  bool is_local(const Variable* variable) const { return local_names_.contains(variable); }
  /// The variable of this name that is in scope where the region starts, if any.
  const Variable* visible(const std::string& name) const;

  /// `wish`, or a name like it, that is neither in the program, nor reserved, nor in `avoid`.
  std::string unused_name(const std::string& wish, const std::set<std::string>& avoid = {}) const;
  std::string reserve(const std::string& wish);

 private:
  void add_parameters();
  void add_tile_size(const std::string& name);
  void reserve_unseen_names();
  void add_bases();
  void add_locals();
  bool changes(const Variable* variable) const;

  std::map<const Variable*, std::string> local_names_;
};

}  // namespace polyplay::codegen
