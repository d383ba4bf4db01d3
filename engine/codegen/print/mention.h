// The place of one variable in a statement's text, and what may be put there.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codegen/print/c_text.h"
#include "codegen/print/term_printer.h"
#include "model/scop.h"

namespace polyplay::codegen {

struct MentionSite {
  const Variable* variable = nullptr;
  int begin = 0;
  int end = 0;
  /// The loosest expression that needs no parentheses here.
  Precedence precedence = Precedence::kPrimary;
  /// It is a whole subscript, so that its type makes no difference.
  bool is_subscript = false;
  /// It is in a subscript of signed arithmetic alone, so that a wider signed type makes no difference.
  bool in_signed_subscript = false;

  /// In such a subscript, a constant added right after it: the `- 1` of `A[i - 1]`.
  struct Addend {
    long long value = 0;
    int end = 0;
  };
  std::optional<Addend> addend;
};

/// One for each of the body's mentions. `functions` are names known not to be macros.
std::vector<MentionSite> mention_sites(const Body& body, const std::set<std::string>& functions);

}  // namespace polyplay::codegen
