// Schedules in, C out, through isl's AST generator.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "dependence/legality.h"

namespace polyplay {

/// Every target with vectors has registers of this size.
inline constexpr int kNarrowestVectorBytes = 16;

struct CodeOptions {
  bool openmp = false;
  bool trap = false;              ///< Abort where the guard fails, in place of the original code.
  bool says_generated = false;    ///< Puts new code in a file between the comments of program/generated.h.
  int vector_bytes = 0;           ///< The widest explicit vector. With 0, lanes print as loops.
  bool is_for_any_build = false;  ///< No target was named, so the build may have only the narrowest vectors.

  /// A script with `bypass` is meant never to be slower than the original, whatever the build.
  int vector_bytes_for(const Schedule& schedule) const {
    return is_for_any_build && schedule.least_work > 0 ? std::min(vector_bytes, kNarrowestVectorBytes)
                                                       : vector_bytes;
  }

  bool operator==(const CodeOptions&) const = default;
};

struct CodeLine {
  std::string text;
  int statement = -1;  ///< Index in Scop::statements, or -1.
  int loop = -1;       ///< Loop::id, or -1.
};

/// Takes the loop IR as text after some of the passes, for `--print-after`.
struct Dumps {
  std::string wanted;  ///< The name of a pass, or "all".
  std::function<void(const std::string& pass, const std::string& text)> take;

  bool wants(std::string_view pass) const { return wanted == pass || wanted == "all"; }
};

/// The names of code generation's passes, in their order.
const std::vector<std::string>& code_passes();

struct ScheduledRegion {
  const Scop& scop;
  const Dependences& dependences;
  const Schedule& schedule;
  /// If set, printing leaves here why marked loops got no pragma, or no vectors.
  std::vector<Diagnostic>* pragma_warnings = nullptr;
  /// The request has a script, so what no step touched keeps its text. Otherwise all loops are generated
  /// anew.
  bool keeps_untouched = false;
  std::string script;  ///< The steps that give `schedule`, on one line, for a comment above the new code.
  Dumps dumps;
  std::set<int> refused_loops;  ///< The ids of those at which illegal steps break a dependence.
};

/// The bare loop nest, as the page shows it: no guard, no fallback, no wide types.
std::vector<CodeLine> generate_nest(const Program& program, const ScheduledRegion& region,
                                    const CodeOptions& options);

/// What `polyplay codegen` prints: a stretch of the C file with some regions replaced, or for isl notation
/// the nests alone. A function comes out the same whichever stretch holds it.
class SplicedFile {
 public:
  SplicedFile(const Program& program, const CodeOptions& options, SourceRange stretch);
  ~SplicedFile();
  SplicedFile(const SplicedFile&) = delete;
  SplicedFile& operator=(const SplicedFile&) = delete;

  /// Takes the regions in the order of the text. One for which it throws keeps its text.
  void replace(const ScheduledRegion& region);
  std::string text() &&;

 private:
  class Splicer;
  std::unique_ptr<Splicer> splicer_;
};

/// The whole file, with all of these regions replaced.
std::string generate_file(const Program& program, const std::vector<ScheduledRegion>& regions,
                          const CodeOptions& options);

}  // namespace polyplay
