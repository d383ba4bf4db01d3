// IR text in, a verified module out, with the line and the name of each value.
#pragma once

#include "llvm/llvm_api.h"

namespace polyplay::ir {

/// Why the input is refused. LLVM is built without exceptions, so these travel as values.
struct Problem {
  std::string code;
  std::string message;
  std::vector<std::string> notes;
  int line = 0;     ///< From 1; 0 for nowhere.
  int column = -1;  ///< In bytes from 0; -1 for the line's whole text.
};

/// What we know of a value beyond the IR.
struct Note {
  int line = 0;
  std::string label;      ///< As the text writes it, without its `%`.
  std::string name;       ///< The source variable that holds it, if that is known.
  std::string statement;  ///< The C label of the statement that it ends.
  bool is_unsigned = false;
  bool is_vla = false;  ///< A pointer whose source type has rows of a run-time length.
  /// Moved above its branch into one arm of a `select`, and must run only when that arm is chosen.
  bool guarded = false;
  /// A guarded instruction had `nsw` or `inbounds`, which LLVM must no longer see.
  bool was_nsw = false;
  bool was_branch = false;    ///< A `select` that stands for a branch, so its condition is not poison.
  bool holds_callee = false;  ///< A variable that hide_replaceable_callees added.
  std::string attribute;  ///< `constructor(101)` or the like, for a function that call_constructors added.
};

struct NotesConfig : llvm::ValueMapConfig<const Value*> {
  enum : bool { FollowRAUW = false };
};
/// An entry is removed when its value is deleted, and does not pass to a replacement.
using Notes = llvm::ValueMap<const Value*, Note, NotesConfig>;

struct Input {
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  Notes notes;
};

/// Fills `input`, or returns LLVM's own message. IR that names no target is read as x86-64's.
std::optional<Problem> read_ir(const std::string& text, Input& input);

/// The type as IR text, for a message.
std::string ir_text(const Type& type);

}  // namespace polyplay::ir
