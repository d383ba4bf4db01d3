// Text in, Program out, for C, MLIR, and the structured and cfg forms of the JSON Program.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "program/program.h"

namespace polyplay {

struct ReadOptions {
  std::vector<std::string> defines;  ///< "NAME" or "NAME=VALUE".
  std::vector<std::string> include_dirs;
  std::map<std::string, std::string> files;  ///< Headers, by path. The engine has no file system.
  /// A header that is in no folder is looked for by its file name alone, as a browser gives no paths.
  bool headers_by_name = false;
  std::string function;  ///< Only this function gets sites.
  std::set<std::string> pure;
  /// Code that cannot be read is no error if it has no loop, even where the file has no other.
  bool may_lack_loops = false;
  bool only_parses = false;  ///< For C that is to be run and not modelled: leaves out the analyses.

  bool operator==(const ReadOptions&) const = default;
};

/// Each reader fills `program`, whose file 0 holds the input, and throws Error for bad input. The caller
/// keeps the Program either way, since an error's range points into its sources.

/// `wanted_files` gets each path that an #include tried and `options.files` lacks. The caller may look for
/// those and read again; a header that stays absent is no error.
void read_c(Program& program, const ReadOptions& options, std::set<std::string>& wanted_files);

/// Reads the JSON Program in file `json_file`. For LLVM IR that is the LLVM module's output, and its
/// "source" positions point into file 0.
void read_json(Program& program, int json_file, const ReadOptions& options);

/// Reads MLIR, and sets Program::mlir.
void read_mlir(Program& program, const ReadOptions& options);

/// One function as a JSON Program: structured where that form can say it, else cfg.
std::string write_json(const Program& program, const Function& function);

}  // namespace polyplay
