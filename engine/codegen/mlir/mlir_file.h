// Schedules in, MLIR out: the same passes make the loop IR as for C, and this prints it into the user's file.
#pragma once

#include <map>
#include <set>

#include "codegen/codegen.h"
#include "program/mlir.h"

namespace polyplay {

/// The bare loop nest, as the page shows it: no guard and no fallback.
std::vector<CodeLine> generate_mlir_nest(const Program& program, const ScheduledRegion& region);

/// What `polyplay codegen` prints for a Program that was read from MLIR.
class MlirFile {
 public:
  MlirFile(const Program& program, const CodeOptions& options) : program_(program), traps_(options.trap) {}

  /// Takes the regions in the order of the text. One for which it throws keeps its text.
  void replace(const ScheduledRegion& region);
  std::string text() &&;

  /// The names that new code has given to values that it computes, and those that it has used up.
  struct Names {
    std::map<const mlir::SsaValue*, std::string> changed;
    std::map<const mlir::Operation*, std::set<std::string>> by_function;
  };

 private:
  const Program& program_;
  bool traps_;
  Names names_;
  int done_ = 0;
  std::string output_;
};

}  // namespace polyplay
