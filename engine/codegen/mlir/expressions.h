// The expressions of plain code as MLIR operations with the same value, by C's rules for their types. A
// variable is whichever SSA value was last assigned to it.
#pragma once

#include "codegen/mlir/indices.h"
#include "codegen/mlir/plain_code.h"

namespace polyplay::codegen::to_mlir {

class Expressions {
 public:
  /// Gives the value that a variable has where the region starts, if it has one.
  using Incoming = std::function<std::optional<Operand>(const Variable&, Expressions&)>;

  Expressions(const Frame& frame, const PlainCode& code, Builder& builder, Incoming incoming);

  Indices indices;
  std::map<int, Operand> variables;  ///< By symbol.

  Operand evaluate(const Value& value);
  /// As an `i1`.
  Operand truth(const Value& value);
  /// The value of an integer expression, with as much of its arithmetic as a term can hold.
  Term term(const Value& value);

  /// A variable that has no value yet reads as zero.
  Operand read(int symbol);
  /// The same, in the type of its declaration.
  Operand read_as_declared(int symbol);
  void assign(int symbol, const Operand& value);

  mlir::ValueType type_of(const Type& type) const;
  Operand size_of(const Operand& memref, int dimension, const std::string& wish = "dim");
  /// `ValueType::lengths[dimension]`.
  Operand length_of(const Operand& memref, int dimension);

 private:
  struct Element {
    Operand memref;
    std::vector<Term> subscripts;
  };

  Operand convert(const Operand& value, const std::string& type, bool is_unsigned = false);
  Operand cast(const Value& operand, const Type& type);
  Operand truncated(const Value& value, const std::string& type);
  Operand literal(const std::string& text);
  Operand unary(const Value& value);
  Operand connective(const Value& value);
  Operand arithmetic(Op op, Operand left, Operand right, const std::string& flags = "");
  void balance(Operand& left, Operand& right);
  Operand select(const Value& value);
  Operand call(const Value& value);
  Operand assignment(const Value& value);
  Operand undefined(const std::string& type);

  Element element(const Value& value);
  /// `affine.load %A[%i] : memref<…>` or the like, with `middle` after the operation's name.
  std::string access(const Element& element, const std::string& middle);
  Operand address(const Element& element);
  Operand metadata(const Operand& memref, size_t position);

  const Frame& frame_;
  const mlir::Module& module_;
  const PlainCode& code_;
  Builder& builder_;
  Incoming incoming_;
};

}  // namespace polyplay::codegen::to_mlir
