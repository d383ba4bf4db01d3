// A statement as what vectors can do: assignments of arithmetic, perhaps under tests.
//
//     if (A[j] < B[j]) { t = A[j]; B[j] = t; }      test A[j] < B[j]: [t = A[j], B[j] = t]
//
// Any other statement runs for one lane after another.
#pragma once

#include <optional>
#include <vector>

#include "model/scop.h"

namespace polyplay::codegen {

struct Effect {
  const Expr* tree = nullptr;  ///< One of the statement's: an assignment, or the condition of a test.
  bool is_test = false;
  std::vector<Effect> then;
  std::vector<Effect> otherwise;
};

/// A variable or an element of memory that the arithmetic itself reads or writes, and not one of its
/// subscripts.
struct Operand {
  const Expr* expr = nullptr;
  bool reads = false;
  bool writes = false;
  bool is_certain = false;  ///< No test stands between the statement's start and it.
};

struct VectorForm {
  std::vector<Effect> effects;
  std::vector<Operand> operands;
  std::vector<const Expr*> in_subscripts;  ///< All the nodes below those operands.
  std::vector<const Variable*> own;        ///< The variables that the statement declares and assigns.
  int widest_bits = 0;
};

/// Whether it names an element of memory, as `A[i]`, `*p` and `s.x` do.
bool is_element(const Expr& expr);

std::optional<VectorForm> vector_form(const Program& program, const Scop& scop, const Statement& statement);

}  // namespace polyplay::codegen
