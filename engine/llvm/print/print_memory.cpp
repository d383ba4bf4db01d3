// Pointers, and the cells that loads and stores touch, of printer.h.
//
// An access is a plain subscript when it has its array's type. Any other goes through a cast to a typedef
// that may alias anything, and that may be unaligned if the IR says so.
#include <numeric>

#include "llvm/analysis/storage.h"
#include "llvm/print/printer.h"

namespace polyplay::ir {
namespace {

const std::string kVoidPointer = "void *";

bool is_zero(const Polynomial& polynomial) { return polynomial.terms.empty() && polynomial.constant == 0; }

std::string pointer_to(const std::string& type) { return declared(type, "*"); }

ExprPtr as_type(const Pointer& pointer, const std::string& type) {
  return pointer.type == type ? pointer.expr : cast_to(type, pointer.expr);
}

IntType integer_type(const Type& type) {
  return type.isIntegerTy() ? storage_type(std::max(8, static_cast<int>(type.getIntegerBitWidth())))
                            : IntType{};
}

std::int64_t common_divisor(const Polynomial& polynomial, std::int64_t divisor) {
  divisor = std::gcd(divisor, polynomial.constant % divisor);
  for (const Monomial& term : polynomial.terms) divisor = std::gcd(divisor, term.scale % divisor);
  return divisor;
}

}  // namespace

ExprPtr converted_pointer(const Pointer& pointer, const std::string& type) {
  return pointer.type == kVoidPointer || type == kVoidPointer ? pointer.expr : as_type(pointer, type);
}

std::string Printer::element_type(const Shape& shape) {
  if (!shape.element) return "void";
  if (shape.needs_typedef) return unit_.aliasing_type(*shape.element, /*aligned=*/true);
  return shape.element->isIntegerTy(1) ? "signed char" : unit_.type(*shape.element);
}

std::string Printer::pointer_type(const Shape& shape) {
  std::string type = declared(element_type(shape), shape.rows.empty() ? "*" : "(*)");
  for (const Extent& row : shape.rows) {
    if (!row.factors.empty()) return "";
    type += "[" + std::to_string(row.constant) + "]";
  }
  return type;
}

ExprPtr Printer::row_length(const Extent& row) {
  Int length = constant_int(row.constant, 64);
  for (const Value* factor : row.factors) {
    const auto* extension = dyn_cast<llvm::ZExtInst>(factor);
    // The extension is dropped. It matters only for a negative length, and no access stays in such a row.
    const Int part = integer(extension ? *extension->getOperand(0) : *factor);
    if (row.factors.size() == 1) return part.expr;
    length = exact_arithmetic('*', length, {part.expr, 64, Int::kEither});
  }
  return length.expr;
}

/// The name of a global or a local that is not an array, else null.
ExprPtr Printer::scalar_object(const Value& base) {
  if (const auto* global = dyn_cast<llvm::GlobalVariable>(&base))
    return storage_of(*global).extents.empty()
               ? atom(unit_.name_of(*global), integer_type(*arrays_.shape_of(base).element))
               : nullptr;
  const Binding binding = variables_.lookup(&base);
  if (!binding.is_object) return nullptr;
  const Variable& variable = flow_.variables[binding.variable];
  return variable.after.empty() && variable.extents.empty() ? variable_of(base) : nullptr;
}

Pointer Printer::base_pointer(const Value& base) {
  if (const auto* function = dyn_cast<Function>(&base))
    return {cast_to(kVoidPointer, atom(unit_.name_of(*function))), kVoidPointer};
  if (const ExprPtr object = scalar_object(base))
    return {prefix("&", object), pointer_type(arrays_.shape_of(base))};
  if (const auto* global = dyn_cast<llvm::GlobalVariable>(&base)) {
    const ExprPtr name = atom(unit_.name_of(*global));
    if (storage_of(*global).is_mixed) return {cast_to("char *", prefix("&", name)), "char *"};
    return {name, pointer_type(arrays_.shape_of(base))};
  }
  if (has_variable(base)) {
    const bool is_argv = isa<llvm::Argument>(base) && at_->getFunction()->getName() == "main";
    return {variable_of(base), is_argv ? "char **" : pointer_type(arrays_.shape_of(base))};
  }
  const auto* operation = dyn_cast<llvm::Operator>(&base);
  switch (operation ? operation->getOpcode() : 0) {
    case Instruction::Load:
      return {cell(cast<llvm::LoadInst>(base)), kVoidPointer};
    case Instruction::Call:
      return {call(cast<llvm::CallInst>(base)), kVoidPointer};
    case Instruction::Freeze:
      return trusting(false, [&] { return pointer(*operation->getOperand(0)); });
    case Instruction::IntToPtr: {
      const int bits = static_cast<int>(at_->getDataLayout().getPointerSizeInBits());
      const Int number = integer(*operation->getOperand(0));
      return {cast_to(kVoidPointer,
                      cast_to(storage_type(bits), (number.width < bits ? as_unsigned(number) : number).expr)),
              kVoidPointer};
    }
    case Instruction::Select: {
      const ExprPtr condition = passed(*operation->getOperand(0));
      const Pointer then = pointer(*operation->getOperand(1));
      const Pointer otherwise = pointer(*operation->getOperand(2));
      const bool alike = then.type == otherwise.type && then.type.ends_with('*');
      const std::string type = alike ? then.type : kVoidPointer;
      return {conditional(condition, as_type(then, type), as_type(otherwise, type)), type};
    }
    default:
      return {cast_to(kVoidPointer, literal(0)), kVoidPointer};  // null, undef or poison.
  }
}

/// Whether some term, or the sum of the first few, may leave 64 bits.
bool Printer::may_overflow(const Polynomial& polynomial) {
  if (!trusts_flags_) return true;
  if (!polynomial.may_wrap) return false;
  const auto wide = [](std::int64_t number) { return llvm::APInt(128, number, /*isSigned=*/true); };
  bool overflows = false;
  const auto check = [&](const llvm::ConstantRange& range) { overflows |= range.getMinSignedBits() > 64; };
  llvm::ConstantRange total(wide(0));
  for (const Monomial& term : polynomial.terms) {
    llvm::ConstantRange product(wide(1));
    for (const Value* factor : term.factors) {
      const llvm::ConstantRange range = analyses_.evolution.getSignedRange(analyses_.evolution_of(*factor));
      product = product.smul_sat(range.sextOrTrunc(64).signExtend(128));
      check(product);
    }
    // A negative term is printed as a subtraction, so its magnitude must fit too.
    check(product.smul_sat(wide(term.scale).abs()));
    total = total.add(product.smul_sat(wide(term.scale)));
    check(total);
  }
  check(total.add(wide(polynomial.constant)));
  return overflows;
}

Int Printer::sum(const Polynomial& polynomial) {
  const auto in_64_bits = [&](const Value& factor) {
    const Int value = integer(factor);
    return value.width == 64 ? value : value.width < 64 ? sign_extend(value, 64) : truncate(value, 64);
  };
  const bool wraps = may_overflow(polynomial);
  const auto compute = wraps ? wrapping_arithmetic : exact_arithmetic;
  std::optional<Int> total;
  for (const Monomial& term : polynomial.terms) {
    const bool subtracted = total && term.scale < 0 && term.scale != INT64_MIN;
    Int product = in_64_bits(*term.factors[0]);
    for (const Value* factor : llvm::drop_begin(term.factors))
      product = compute('*', product, in_64_bits(*factor));
    if (term.scale != 1)
      product = compute('*', product, constant_int(subtracted ? -term.scale : term.scale, 64));
    total = total ? compute(subtracted ? '-' : '+', *total, product) : product;
  }
  Int constant = constant_int(polynomial.constant, 64);
  if (!total) return constant;
  if (polynomial.constant != 0) total = compute('+', *total, constant);
  return total->source_unsigned && !wraps ? *total : as_signed(*total);
}

/// The element at that address, with the shape's own type; null if it is not an element. `access`
/// is null where only the address is wanted.
ExprPtr Printer::element(const Address& address, const Shape& shape, const Instruction* access) {
  if (const ExprPtr object = scalar_object(*address.base)) return is_zero(address.bytes) ? object : nullptr;
  const auto subscripts = shape.element
                              ? arrays_.subscripts(address, shape, access ? *access : *at_, access != nullptr)
                              : std::nullopt;
  const Pointer base = subscripts ? base_pointer(*address.base) : Pointer{};
  if (!subscripts || (base.type == "char **" && pointer_type(shape).empty())) return nullptr;
  ExprPtr result = as_type(base, pointer_type(shape));
  // The outermost length of a variable binds nothing if the linker may choose a longer definition, or if a
  // later subscript may bring the address back into the variable.
  const auto* global = dyn_cast<llvm::GlobalVariable>(address.base);
  const bool may_come_back =
      isa<llvm::GlobalVariable, llvm::AllocaInst>(address.base) && !address.in_bounds &&
      llvm::any_of(*subscripts, [](const Subscript& part) { return part.may_leave_row; });
  if (may_come_back || (global && !global->isDeclarationForLinker() && global->isInterposable()))
    result = cast_to(pointer_type(shape), base.expr);
  Shape inner = shape;
  for (const Subscript& part : *subscripts) {
    if (part.may_leave_row) result = cast_to(pointer_type(inner), result);
    result = subscript(result, sum(part.index).expr, integer_type(*shape.element));
    if (!inner.rows.empty()) inner.rows.erase(inner.rows.begin());
  }
  return result;
}

ExprPtr Printer::byte_address(const Address& address) {
  const ExprPtr base = as_type(base_pointer(*address.base), "char *");
  return is_zero(address.bytes) ? base : binary("+", base, sum(address.bytes).expr);
}

Pointer Printer::pointer_into(const Address& address) {
  if (is_zero(address.bytes)) return base_pointer(*address.base);
  const Shape& shape = arrays_.shape_of(*address.base);
  if (const ExprPtr cell = element(address, shape, nullptr))
    return {prefix("&", cell), pointer_to(element_type(shape))};
  return {byte_address(address), "char *"};
}

Pointer Printer::pointer(const Value& value) {
  if (deserves_trust(value)) return trusting(true, [&] { return pointer(value); });
  const Address address = arrays_.address_of(value, defining_);
  if (is_zero(address.bytes) || (trusts_flags_ && address.in_bounds)) return pointer_into(address);
  // C forbids a pointer outside its object, so this one is computed as a number.
  const IntType number =
      storage_type(static_cast<int>(at_->getDataLayout().getPointerSizeInBits()), /*is_unsigned=*/true);
  const ExprPtr start = cast_to(number, base_pointer(*address.base).expr);
  const ExprPtr offset = sum(address.bytes).expr;
  const bool converts = offset->kind != Expr::kCast && common_type(number, offset->type) == number;
  return {cast_to(kVoidPointer, binary("+", start, converts ? offset : cast_to(number, offset))),
          kVoidPointer};
}

ExprPtr Printer::cell(const Instruction& access) {
  if (!trusts_flags_) return trusting(true, [&] { return cell(access); });
  Type* type = llvm::getLoadStoreType(const_cast<Instruction*>(&access));
  const llvm::DataLayout& layout = access.getDataLayout();
  const auto bytes = static_cast<std::int64_t>(layout.getTypeAllocSize(type).getFixedValue());
  const bool aligned =
      llvm::getLoadStoreAlignment(const_cast<Instruction*>(&access)) >= assumed_alignment(type, layout);
  const Address address = arrays_.address_of(*llvm::getLoadStorePointerOperand(&access));
  const Shape& shape = arrays_.shape_of(*address.base);

  const bool same_type = shape.element == type || (shape.element && integer_type(*type).bits == 8 &&
                                                   integer_type(*shape.element).bits == 8);
  if (same_type && (aligned || scalar_object(*address.base)) && !access.isVolatile())
    if (ExprPtr plain = element(address, shape, &access)) return plain;

  // An element that may lie outside a run-time row is reached through a flat pointer, but keeps its type.
  const bool is_flat_element = same_type && aligned && !shape.rows.empty() && !access.isVolatile();
  const std::string pointer_type =
      (access.isVolatile() ? "volatile " : "") +
      pointer_to(is_flat_element ? element_type(shape) : unit_.aliasing_type(*type, aligned));
  if (const auto index = address.bytes.divided_by(bytes))
    return subscript(as_type(base_pointer(*address.base), pointer_type), sum(*index).expr,
                     integer_type(*type));
  return prefix("*", cast_to(pointer_type, byte_address(address)), integer_type(*type));
}

Int Printer::compared_pointers(const llvm::ICmpInst& compare) {
  const std::string op = comparison_operator(compare.getPredicate());
  const Address left = arrays_.address_of(*compare.getOperand(0));
  const Address right = arrays_.address_of(*compare.getOperand(1));
  // Two addresses in one object are in the order of their offsets, which the model can read.
  if (left.base == right.base && !compare.isSigned() &&
      (compare.isEquality() || (left.in_bounds && right.in_bounds))) {
    const std::int64_t unit = may_overflow(left.bytes) || may_overflow(right.bytes)
                                  ? 1
                                  : common_divisor(left.bytes, common_divisor(right.bytes, 16));
    const Int a = sum(left.bytes.divided_by(unit).value_or(left.bytes));
    return comparison(op, a, sum(right.bytes.divided_by(unit).value_or(right.bytes)), /*is_signed=*/true);
  }
  const Pointer a = pointer(*compare.getOperand(0));
  const Pointer b = pointer(*compare.getOperand(1));
  if (compare.isEquality()) {
    const bool alike =
        (a.type == b.type && a.type.ends_with('*')) || a.type == kVoidPointer || b.type == kVoidPointer;
    return truth(binary(op, alike ? a.expr : as_type(a, kVoidPointer), b.expr));
  }
  // C orders only pointers into one object.
  const IntType type =
      storage_type(static_cast<int>(compare.getDataLayout().getPointerSizeInBits()), !compare.isSigned());
  return truth(binary(op, cast_to(type, a.expr), cast_to(type, b.expr)));
}

}  // namespace polyplay::ir
