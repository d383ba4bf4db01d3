// Prints the values of one function as C expression trees. print_values.cpp has numbers, print_memory.cpp
// addresses, and print_calls.cpp calls. The recursion is as deep as an expression, which Folding bounds.
#pragma once

#include "llvm/analysis/poison.h"
#include "llvm/c/flow.h"
#include "llvm/c/integers.h"
#include "llvm/print/arrays.h"

namespace polyplay::ir {

struct Pointer {
  ExprPtr expr;
  std::string type;  ///< As in a cast. Empty if it has run-time extents.
};

class Printer {
 public:
  Printer(const Notes& notes, const Folding& folding, Analyses& analyses, Poison& poison, Arrays& arrays,
          TranslationUnit& unit, Flow& flow)
      : notes_(notes),
        folding_(folding),
        analyses_(analyses),
        poison_(poison),
        arrays_(arrays),
        unit_(unit),
        flow_(flow) {}

  /// Says which of the flow's variables holds a value. For an `alloca`, unless the variable is a pointer to
  /// it, that is the object itself.
  void bind(const Value& value, int variable, bool is_object = false) {
    variables_[&value] = {variable, is_object};
  }
  ExprPtr variable_of(const Value& value) const;

  /// Says where the next expressions will stand. `defining` is then printed as its definition.
  void move_to(const Instruction& at, const Value* defining = nullptr);

  /// The value, converted to fit the variable that holds `holder`.
  ExprPtr value_for(const Value& holder, const Value& value);
  /// The value, for a parameter, a result or a cell whose type is signed unless `is_unsigned`.
  ExprPtr passed(const Value& value, bool is_unsigned = false);
  Int integer(const Value& value);
  ExprPtr call(const llvm::CallInst& call);
  /// The cell that a load or a store touches.
  ExprPtr cell(const Instruction& access);
  /// The length of a row, as its declaration states it.
  ExprPtr row_length(const Extent& row);

  std::string element_type(const Shape& shape);
  /// The type of a pointer to the shape's first row: `double (*)[8]`.
  std::string pointer_type(const Shape& shape);

 private:
  struct Binding {
    int variable = -1;
    bool is_object = false;
  };

  bool has_variable(const Value& value) const { return &value != defining_ && variables_.contains(&value); }

  Int computed_integer(const llvm::Operator& operation);
  /// As `integer`, and marked kEither if LLVM can tell that it is not negative.
  Int with_known_sign(const Value& value, bool promised = false);
  Int arithmetic(const llvm::Operator& operation, Instruction::BinaryOps opcode, const Value& right);
  Int shift_amount(const Value& value);
  Int masked(const llvm::Operator& operation);
  /// The value modulo 2^width, as an integer of that width.
  Int low_bits_of(const Value& value, int width);
  /// Null unless the value is `x & 0xffffffff`, the optimiser's `zext (trunc x)`; then x.
  const Value* narrowed_operand(const Value& value) const;
  Int truncated(const llvm::Operator& operation);
  Int compared(llvm::CmpInst::Predicate predicate, const Value& left, const Value& right);
  Int compared_pointers(const llvm::ICmpInst& compare);
  ExprPtr compared_floats(const llvm::FCmpInst& compare);
  ExprPtr floating(const Value& value);
  Int from_floating(const llvm::Operator& operation);
  /// Whether the value is being printed as if it might be poison, though it cannot be.
  bool deserves_trust(const Value& value) { return !trusts_flags_ && poison_.is_excluded(value, *at_); }
  /// Prints with or without faith in `nsw` and its like. If a value is not poison, neither are the operands
  /// that its C evaluates, apart from those of a `freeze` or a call.
  template <typename Print>
  auto trusting(bool trusts, Print print) {
    const bool before = std::exchange(trusts_flags_, trusts);
    auto result = print();
    trusts_flags_ = before;
    return result;
  }

  Pointer pointer(const Value& value);
  /// Takes an address that is known to lie in its object.
  Pointer pointer_into(const Address& address);
  Pointer base_pointer(const Value& base);
  ExprPtr scalar_object(const Value& base);
  bool may_overflow(const Polynomial& polynomial);
  Int sum(const Polynomial& polynomial);
  ExprPtr element(const Address& address, const Shape& shape, const Instruction* access);
  ExprPtr byte_address(const Address& address);

  ExprPtr plain_call(const llvm::CallInst& call);
  Int integer_call(const llvm::CallInst& call);
  ExprPtr bit_count(const llvm::CallInst& call);
  ExprPtr memory_call(const llvm::MemIntrinsic& call);
  ExprPtr math_call(llvm::StringRef name, const llvm::User& operation, unsigned operands);
  ExprPtr reinterpreted(const llvm::Operator& operation);

  const Notes& notes_;
  const Folding& folding_;
  Analyses& analyses_;
  Poison& poison_;
  Arrays& arrays_;
  TranslationUnit& unit_;
  Flow& flow_;
  llvm::DenseMap<const Value*, Binding> variables_;
  const Instruction* at_ = nullptr;
  const Value* defining_ = nullptr;
  bool trusts_flags_ = false;
};

int width_of(const Value& value);
/// An integer that arrives in a C type, from memory or a call. Bits beyond `width` may be anything.
Int received(ExprPtr expr, int width);
/// Casts unless C converts by itself.
ExprPtr converted_pointer(const Pointer& pointer, const std::string& type);
/// The C operator for a predicate, whatever its sign or ordering.
std::string comparison_operator(llvm::CmpInst::Predicate predicate);

}  // namespace polyplay::ir
