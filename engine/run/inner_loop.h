// Compiles an innermost loop whose body is straight-line code, doing what a browser's compiler leaves undone.
//
// Invariant subexpressions move before the loop. A subscript that moves by a constant stride becomes a
// *cursor*, a pointer that steps with the loop, and subscripts a constant apart share one. A loop's only
// store passes its value to the next iteration in a local. Under `#pragma omp simd`, a loop of floating-point
// assignments with unit strides first runs on 128-bit vectors.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "run/compiler.h"

namespace polyplay::run {

class InnerLoop {
 public:
  /// False, having written nothing, if the loop has another shape.
  static bool compile(Compiler& compiler, const model::Flow& flow, const model::FlowLoop& loop);

 private:
  /// constant + the sum of coefficient × term, modulo 2^32, growing by `stride` with each iteration.
  struct Linear {
    struct Addend {
      const Expr* expr = nullptr;
      std::uint32_t coefficient = 0;
    };
    std::map<std::string, Addend> terms;
    std::uint32_t constant = 0;
    std::uint32_t stride = 0;

    void add(const Linear& other, std::uint32_t factor);
  };
  struct Subscript {
    const Expr* expr = nullptr;
    Linear address;
    bool certain = false;  ///< Every iteration evaluates it.
  };

  explicit InnerLoop(Compiler& compiler) : compiler_(compiler), code_(compiler.code_) {}

  bool recognise(const model::Flow& flow, const model::FlowLoop& loop);
  void find_steps();
  bool is_invariant(const Expr& expr) const;
  std::optional<Linear> linear(const Expr& expr) const;
  std::optional<Linear> address_of(const Expr& subscript) const;
  void survey(const Expr& expr, bool certain);
  void start_cursors();
  void for_each_evaluated(const std::function<void(const Expr&)>& visit) const;
  std::optional<int> most_accesses() const;
  const Subscript* only_store() const;
  std::optional<std::pair<int, int>> forward_store();
  void advance(int iterations);
  void emit();

  // vectors.cpp
  bool is_marked_simd(const model::FlowLoop& loop) const;
  const Type* vector_element();
  bool is_vectorisable(const Expr& expr, const Type& element) const;
  void vector_value(const Expr& expr, const Type& element);
  void vector_assignment(const Expr& effect, const Type& element);
  void vector_loop(const Type& element);

  Compiler& compiler_;
  wasm::Code& code_;
  const Expr* test_ = nullptr;
  model::NodeId exit_ = 0;
  bool simd_ = false;
  std::vector<const Instruction*> body_;
  std::map<const Variable*, int> changes_;  ///< How many times the loop assigns each.
  /// The variables that the loop's last instructions step by a constant, which `body_` leaves out.
  std::vector<std::pair<const Variable*, long long>> steps_;
  std::map<const Variable*, Linear> derived_;
  std::vector<const Expr*> invariants_;
  std::vector<Subscript> subscripts_;
  std::vector<Compiler::Cursor> pointers_;
  std::map<const Variable*, int>
      vector_locals_;  ///< For the floating-point variables that the body declares.
};

}  // namespace polyplay::run
