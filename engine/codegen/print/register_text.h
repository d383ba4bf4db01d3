// The declarations, loads and stores around a loop's statements, for the registers that registers.h plans.
#pragma once

#include "codegen/print/statements.h"

namespace polyplay::codegen {

class RegisterPrinter {
 public:
  /// Names the registers in `scope`, for the loop's statements to use.
  RegisterPrinter(const Frame& frame, const StatementPrinter& statements, TermPrinter& terms,
                  std::vector<Register> registers, Scope& scope);

  /// One iteration. `scope` is the one inside the loop.
  Passage around_body(Passage body, const Scope& scope) const;

  /// Whether any register outlives an iteration, so that `around_loop` has something to add.
  bool spans_loop() const;

  /// `scope` is outside the loop, where it is known to have an iteration.
  Passage around_loop(Passage printed, const Code& loop, const Scope& scope) const;

 private:
  std::string declaration(size_t index, const std::string& element) const;

  const Frame& frame_;
  const StatementPrinter& statements_;
  TermPrinter& terms_;
  std::vector<Register> registers_;
  std::vector<std::string> names_;
};

}  // namespace polyplay::codegen
