// The part of Expressions that names the elements of memrefs, and finds their addresses for the guard.
#include <stdexcept>

#include "codegen/mlir/expressions.h"
#include "codegen/print/lines.h"

namespace polyplay::codegen::to_mlir {

Expressions::Element Expressions::element(const Value& value) {
  std::vector<const Value*> subscripts;
  const Value* array = &value;
  for (; array->kind == Value::kSubscript; array = array->operands.data())
    subscripts.insert(subscripts.begin(), &array->operands[1]);
  Element own{evaluate(*array)};
  if (!own.memref.memref) throw std::logic_error("only a memref has elements");
  for (const Value* subscript : subscripts) own.subscripts.push_back(term(*subscript));
  const int rank = static_cast<int>(own.memref.memref->shape.size());
  for (int k = rank - 1; own.memref.is_flat && !subscripts.empty() && k > 0; --k) {
    const Term length = indices.term_for(length_of(own.memref, k));
    const Term row = divide(Term::kFloor, own.subscripts[0], length);
    own.subscripts[0] = own.subscripts[0] - row * length;
    own.subscripts.insert(own.subscripts.begin(), row);
  }
  return own;
}

std::string Expressions::access(const Element& element, const std::string& middle) {
  // C has an array of one element for a memref of no dimensions.
  const size_t rank = element.memref.memref->shape.size();
  std::vector<Term> affine;
  for (size_t k = 0; k < rank; ++k) {
    if (std::optional<Term> own = indices.affine(element.subscripts.at(k))) affine.push_back(std::move(*own));
  }
  std::vector<std::string> values;
  for (size_t k = 0; k < rank && affine.size() < rank; ++k)
    values.push_back(indices.value(element.subscripts[k]).name);
  return (values.empty() ? "affine." : "memref.") + middle + " " + element.memref.name + "[" +
         (values.empty() ? indices.inline_list(affine) : joined(values, ", ")) + "] : " + element.memref.type;
}

Operand Expressions::size_of(const Operand& memref, int dimension, const std::string& wish) {
  const long long size = memref.memref->shape[dimension];
  if (size != mlir::kDynamic) return builder_.integer(size, "index");
  const Operand number = builder_.integer(dimension, "index");
  return builder_.compute("memref.dim " + memref.name + ", " + number.name + " : " + memref.type, "index",
                          {memref}, Builder::kSafe, wish);
}

/// The results of `memref.extract_strided_metadata` are the buffer, the offset, the sizes and the strides.
Operand Expressions::metadata(const Operand& memref, size_t position) {
  const mlir::ValueType& type = *memref.memref;
  std::string results = "memref<" + type.element->text + (type.space.empty() ? "" : ", " + type.space) + ">";
  const size_t count = 2 + 2 * type.shape.size();
  for (size_t k = 1; k < count; ++k) results += ", index";
  Operand all = builder_.compute(
      "memref.extract_strided_metadata " + memref.name + " : " + memref.type + " -> " + results, "index",
      {memref}, Builder::kSafe, "layout", count);
  all.name += "#" + std::to_string(position);
  return all;
}

Operand Expressions::length_of(const Operand& memref, int dimension) {
  const mlir::ValueType& type = *memref.memref;
  if (!type.is_strided) return size_of(memref, dimension);
  if (type.lengths[dimension] != mlir::kDynamic) return builder_.integer(type.lengths[dimension], "index");
  return metadata(memref, 2 + type.shape.size() + dimension - 1);
}

Operand Expressions::address(const Element& element) {
  const Operand& memref = element.memref;
  const mlir::ValueType& type = *memref.memref;
  Term position = element.subscripts.empty() ? Term() : element.subscripts[0];
  for (int k = 1; k < std::ssize(type.shape); ++k) {
    position = position * indices.term_for(length_of(memref, k));
    if (k < std::ssize(element.subscripts)) position = position + element.subscripts[k];
  }
  position = position +
             (type.offset == mlir::kDynamic ? indices.term_for(metadata(memref, 1)) : constant(type.offset));
  const Operand start = builder_.compute(
      "memref.extract_aligned_pointer_as_index " + memref.name + " : " + memref.type + " -> index", "index",
      {memref}, Builder::kSafe, "start");
  // The start stays out of the term, since an address need not be in the order of signed numbers.
  const Term bytes = constant((type.element->bits + 7) / 8) * position;
  Operand whole = bytes.is(0) ? start : builder_.binary("arith.addi", start, indices.value(bytes));
  whole.is_unsigned = true;
  return whole;
}

}  // namespace polyplay::codegen::to_mlir
