// The shapes and subscripts of arrays.h.
#include "llvm/print/arrays.h"

#include <numeric>

#include "llvm/analysis/storage.h"

namespace polyplay::ir {
namespace {

constexpr int kIndexDepth = 6;
constexpr std::size_t kIndexTerms = 12;
/// No object has 2^48 elements, so a longer constant in an index counts on the address to wrap.
constexpr unsigned kOffsetBits = 48;

// Addresses wrap.
std::int64_t times(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
}
std::int64_t plus(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

/// What must still divide an index for `unit` to divide `scale` times it.
std::int64_t unit_left(std::int64_t unit, std::int64_t scale) { return unit / std::gcd(unit, scale % unit); }

Type* accessed_type(const Instruction& access) {
  Type* type = llvm::getLoadStoreType(const_cast<Instruction*>(&access));
  return type->isIntegerTy(1) ? Type::getInt8Ty(type->getContext()) : type;
}

std::vector<Extent> constant_rows(llvm::ArrayRef<std::uint64_t> extents) {
  std::vector<Extent> rows;
  for (const std::uint64_t extent : extents) rows.push_back({static_cast<std::int64_t>(extent)});
  return rows;
}

/// An i64 sum, difference, product or shift by a constant: the operations that an address distributes over.
const llvm::BinaryOperator* as_ring_operation(const Value& value) {
  const auto* operation = dyn_cast<llvm::BinaryOperator>(&value);
  if (!operation || !value.getType()->isIntegerTy(64)) return nullptr;
  const auto* amount = dyn_cast<llvm::ConstantInt>(operation->getOperand(1));
  const auto opcode = operation->getOpcode();
  const bool is_ring = opcode == Instruction::Add || opcode == Instruction::Sub ||
                       opcode == Instruction::Mul ||
                       (opcode == Instruction::Shl && amount && amount->getValue().ult(32));
  return is_ring ? operation : nullptr;
}

bool is_computed_from_arguments_before(const Value& value, unsigned position, int depth) {
  if (const auto* argument = dyn_cast<llvm::Argument>(&value)) return argument->getArgNo() < position;
  const auto* operation = dyn_cast<llvm::OverflowingBinaryOperator>(&value);
  if (!operation || depth == 0) return isa<llvm::ConstantInt>(value);
  return llvm::all_of(operation->operands(), [&](const Value* operand) {
    return is_computed_from_arguments_before(*operand, position, depth - 1);
  });
}

/// clang zero-extends the length of a C99 array, whatever its sign. The declaration computes it on entry, so
/// it must be simple enough to be the source's own.
bool may_be_row_length(const Value& value, const llvm::Argument& array) {
  if (const auto* extension = dyn_cast<llvm::ZExtInst>(&value))
    return is_computed_from_arguments_before(*extension->getOperand(0), array.getArgNo(), 2);
  return isa<llvm::Argument>(value) && is_computed_from_arguments_before(value, array.getArgNo(), 0);
}

}  // namespace

std::optional<Polynomial> Polynomial::divided_by(std::int64_t unit) const {
  Polynomial result = *this;
  if (constant % unit != 0) return std::nullopt;
  result.constant /= unit;
  for (Monomial& term : result.terms) {
    if (term.scale % unit != 0) return std::nullopt;
    term.scale /= unit;
  }
  return result;
}

Arrays::Arrays(const Function& function, const Notes& notes, const Folding& folding, Analyses& analyses,
               Bounds& bounds, const TranslationUnit& unit)
    : layout_(function.getDataLayout()),
      notes_(notes),
      folding_(folding),
      analyses_(analyses),
      bounds_(bounds),
      unit_(unit) {
  for (const Instruction& instruction : llvm::instructions(function)) {
    const Value* pointer = llvm::getLoadStorePointerOperand(&instruction);
    std::vector<const llvm::GEPOperator*> steps;
    if (pointer) uses_[steps_to(*pointer, nullptr, steps)].accesses.push_back(&instruction);
    if (const auto* step = dyn_cast<llvm::GEPOperator>(&instruction))
      uses_[steps_to(*step, step, steps)].steps.push_back(step);
  }
}

std::int64_t Arrays::size_of(Type* type) const {
  return type ? static_cast<std::int64_t>(layout_.getTypeAllocSize(type).getFixedValue()) : 1;
}

const Value* Arrays::steps_to(const Value& pointer, const Value* look_inside,
                              std::vector<const llvm::GEPOperator*>& steps) const {
  const Value* base = &pointer;
  while (base == look_inside || !folding_.is_statement(*base)) {
    if (const auto* step = dyn_cast<llvm::GEPOperator>(base))
      steps.insert(steps.begin(), step);
    else if (!isa<llvm::BitCastOperator>(base))
      break;
    base = cast<llvm::User>(base)->getOperand(0);
  }
  return base;
}

bool Arrays::has_size_product(const Value& index, SizeTest is_size, int depth) const {
  const llvm::BinaryOperator* operation = as_ring_operation(index);
  if (!operation || depth == 0) return false;
  const bool is_product =
      operation->getOpcode() == Instruction::Mul || operation->getOpcode() == Instruction::Shl;
  return llvm::any_of(operation->operands(), [&](const Value* operand) {
    return (is_product && is_size(*operand)) || has_size_product(*operand, is_size, depth - 1);
  });
}

/// Multiplies an index out, but only as far as it takes to show row lengths and multiples of `unit`.
std::vector<Monomial> Arrays::terms_of(const Value& index, std::int64_t unit, SizeTest is_size, int depth,
                                       bool& may_wrap) const {
  if (const auto* constant = dyn_cast<llvm::ConstantInt>(&index))
    return {{{}, constant->getValue().sextOrTrunc(64).getSExtValue()}};
  std::vector<Monomial> whole{{{&index}}};
  const llvm::BinaryOperator* operation = as_ring_operation(index);
  if (!operation || depth == 0 || folding_.is_statement(index)) return whole;
  const auto* constant = dyn_cast<llvm::ConstantInt>(operation->getOperand(1));
  const bool is_huge = constant && constant->getValue().getSignificantBits() > kOffsetBits;
  if (unit == 1 && !is_huge && !has_size_product(index, is_size, depth)) return whole;
  may_wrap |= !operation->hasNoSignedWrap() && !notes_.lookup(operation).was_nsw;

  const bool is_sum =
      operation->getOpcode() == Instruction::Add || operation->getOpcode() == Instruction::Sub;
  std::vector<Monomial> right = terms_of(*operation->getOperand(1), unit, is_size, depth - 1, may_wrap);
  if (operation->getOpcode() == Instruction::Shl) right[0].scale = std::int64_t{1} << right[0].scale;
  if (!is_sum && right.size() == 1) unit = unit_left(unit, right[0].scale);
  std::vector<Monomial> terms = terms_of(*operation->getOperand(0), unit, is_size, depth - 1, may_wrap);
  if (is_sum) {
    for (Monomial& term : right)
      term.scale = times(term.scale, operation->getOpcode() == Instruction::Sub ? -1 : 1);
    terms.insert(terms.end(), right.begin(), right.end());
    may_wrap |= !constant;  // Two large parts that cancel may no longer be added first.
    return terms.size() <= kIndexTerms ? terms : whole;
  }
  if (right.size() > 1) std::swap(terms, right);
  if (right.size() > 1) return whole;
  for (Monomial& term : terms) {
    term.scale = times(term.scale, right[0].scale);
    term.factors.append(right[0].factors);
  }
  return terms;
}

Address Arrays::expand(const Value& pointer, const Value* look_inside, std::int64_t unit,
                       SizeTest is_size) const {
  std::vector<const llvm::GEPOperator*> steps;
  Address address{steps_to(pointer, look_inside, steps)};
  Polynomial& bytes = address.bytes;
  for (const llvm::GEPOperator* step : steps) {
    const bool in_bounds = step->isInBounds() || notes_.lookup(step).was_nsw;
    address.in_bounds &= in_bounds;
    bytes.may_wrap |= !in_bounds;
    for (auto part = llvm::gep_type_begin(step); part != llvm::gep_type_end(step); ++part) {
      if (llvm::StructType* record = part.getStructTypeOrNull()) {
        const auto field = static_cast<unsigned>(cast<llvm::ConstantInt>(part.getOperand())->getZExtValue());
        const std::uint64_t offset = layout_.getStructLayout(record)->getElementOffset(field);
        bytes.constant = plus(bytes.constant, static_cast<std::int64_t>(offset));
        continue;
      }
      const auto stride =
          static_cast<std::int64_t>(part.getSequentialElementStride(layout_).getKnownMinValue());
      for (Monomial& term :
           terms_of(*part.getOperand(), unit_left(unit, stride), is_size, kIndexDepth, bytes.may_wrap)) {
        term.scale = times(term.scale, stride);
        if (term.factors.empty())
          bytes.constant = plus(bytes.constant, term.scale);
        else if (term.scale != 0)
          bytes.terms.push_back(std::move(term));
      }
    }
  }
  return address;
}

Address Arrays::expand(const Value& pointer, const Value* look_inside, const Shape& shape) const {
  return expand(pointer, look_inside, size_of(shape.element), [&](const Value& value) {
    return llvm::any_of(shape.rows, [&](const Extent& row) {
      return llvm::any_of(row.factors, [&](const Value* size) {
        return analyses_.evolution_of(*size) == analyses_.evolution_of(value);
      });
    });
  });
}

Address Arrays::address_of(const Value& pointer, const Value* look_inside) {
  std::vector<const llvm::GEPOperator*> steps;
  return expand(pointer, look_inside, shape_of(*steps_to(pointer, look_inside, steps)));
}

bool Arrays::stays_in_row(const Polynomial& column, const Extent& row, const Instruction& at,
                          bool may_end) const {
  if (row.factors.size() > 1) return false;
  const Linear length =
      row.factors.empty() ? Linear{row.constant} : bounds_.linear(*row.factors[0], /*is_signed=*/false, at);
  // An address is the same in both readings of a 64-bit index.
  return llvm::any_of(std::array{true, false}, [&](bool is_signed) {
    Linear index{column.constant};
    for (const Monomial& term : column.terms) {
      const unsigned bits = term.factors[0]->getType()->getIntegerBitWidth();
      if (term.factors.size() > 1 || bits > 64 || term.scale > Bounds::kScale || term.scale < -Bounds::kScale)
        return false;
      index = index.plus(bounds_.linear(*term.factors[0], is_signed || bits < 64, at), term.scale);
    }
    return bounds_.is_non_negative(index, at) &&
           bounds_.is_non_negative(Linear{may_end ? 0 : -1}.plus(length).plus(index, -1), at);
  });
}

std::optional<std::vector<Subscript>> Arrays::subscripts(const Address& address, const Shape& shape,
                                                         const Instruction& at, bool is_accessed) const {
  std::optional<Polynomial> rest = address.bytes.divided_by(size_of(shape.element));
  if (!rest) return std::nullopt;
  const bool has_run_time_rows =
      llvm::any_of(shape.rows, [](const Extent& row) { return !row.factors.empty(); });
  // Peels the innermost dimension off: what its length does not divide is its subscript.
  std::vector<Subscript> result;
  for (const Extent& row : llvm::reverse(shape.rows)) {
    Polynomial outer{.may_wrap = rest->may_wrap};
    Polynomial& column = result.emplace_back(Subscript{outer}).index;
    for (const Monomial& term : rest->terms) {
      Monomial quotient{term.factors, term.scale / row.constant};
      const bool divides =
          term.scale % row.constant == 0 && llvm::all_of(row.factors, [&](const Value* size) {
            const auto found = llvm::find_if(quotient.factors, [&](const Value* factor) {
              return analyses_.evolution_of(*factor) == analyses_.evolution_of(*size);
            });
            if (found == quotient.factors.end()) return false;
            quotient.factors.erase(found);
            return true;
          });
      if (!divides)
        column.terms.push_back(term);
      else if (quotient.factors.empty())
        outer.constant = plus(outer.constant, quotient.scale);
      else
        outer.terms.push_back(std::move(quotient));
    }
    // The constant may hold whole rows: with rows of 8, `j + 7` is column j + 7, or j - 1 of the next row.
    const bool is_constant = row.factors.empty();
    const std::int64_t nearest =
        is_constant ? llvm::divideFloorSigned(plus(rest->constant, row.constant / 2), row.constant) : 0;
    // C allows the end of a row only as the last subscript.
    const bool may_end = !is_accessed && result.size() == 1;
    const auto carry = [&](std::int64_t rows) {
      column.constant = plus(rest->constant, times(rows, -row.constant));
    };
    const std::array candidates{nearest, plus(nearest, -1), plus(nearest, 1)};
    const auto proved = llvm::find_if(candidates, [&](std::int64_t rows) {
      carry(rows);
      return (is_constant || rows == 0) && stays_in_row(column, row, at, may_end);
    });
    result.back().may_leave_row = proved == candidates.end();
    if (result.back().may_leave_row && has_run_time_rows) return std::nullopt;
    const std::int64_t rows = proved == candidates.end() ? nearest : *proved;
    carry(rows);
    outer.constant = plus(outer.constant, rows);
    rest = std::move(outer);
  }
  result.push_back({std::move(*rest)});
  std::ranges::reverse(result);
  return result;
}

std::vector<Extent> Arrays::run_time_rows(const llvm::Argument& array, const Shape& shape) {
  const auto is_size = [&](const Value& value) { return may_be_row_length(value, array); };
  llvm::DenseMap<const llvm::SCEV*, const Value*> sizes;
  llvm::SmallVector<const llvm::SCEV*> strides;
  for (const llvm::GEPOperator* step : uses_[&array].steps) {
    for (const Monomial& term : expand(*step, step, size_of(shape.element), is_size).bytes.terms) {
      llvm::SmallVector<const llvm::SCEV*> stride;
      for (const Value* factor : term.factors) {
        if (!is_size(*factor) || !factor->getType()->isIntegerTy(64)) continue;
        stride.push_back(analyses_.evolution_of(*factor));
        sizes.try_emplace(stride.back(), factor);
      }
      if (stride.empty() || stride.size() == term.factors.size()) continue;
      if (const llvm::SCEV* product = analyses_.evolution.getMulExpr(stride);
          !llvm::is_contained(strides, product))
        strides.push_back(product);
    }
  }
  llvm::SmallVector<const llvm::SCEV*> lengths;
  llvm::findArrayDimensions(analyses_.evolution, strides, lengths,
                            analyses_.evolution.getOne(Type::getInt64Ty(array.getContext())));
  if (lengths.empty()) return {};
  std::vector<Extent> rows;
  for (const llvm::SCEV* const& length : llvm::drop_end(lengths)) {  // The last is the element's size.
    Extent& row = rows.emplace_back();
    for (const llvm::SCEV* factor :
         isa<llvm::SCEVMulExpr>(length) ? length->operands() : llvm::ArrayRef(length)) {
      if (!sizes.contains(factor)) return {};
      row.factors.push_back(sizes[factor]);
    }
  }
  return rows;
}

bool Arrays::always_stays_in_rows(const Value& base, const Shape& shape) const {
  const BaseUses uses = uses_.lookup(&base);
  const auto fits = [&](const Value& pointer, const Instruction& at, bool is_accessed) {
    return subscripts(expand(pointer, &pointer, shape), shape, at, is_accessed).has_value();
  };
  for (const llvm::GEPOperator* step : uses.steps) {
    for (const llvm::User* user : step->users())
      if (isa<llvm::CallInst>(user) && !fits(*step, cast<Instruction>(*user), /*is_accessed=*/false))
        return false;
  }
  return llvm::all_of(uses.accesses, [&](const Instruction* access) {
    return accessed_type(*access) != shape.element ||
           fits(*llvm::getLoadStorePointerOperand(access), *access, /*is_accessed=*/true);
  });
}

Shape Arrays::infer_shape(const Value& base) {
  const BaseUses uses = uses_.lookup(&base);
  llvm::MapVector<Type*, int> counts;
  for (const Instruction* access : uses.accesses) counts[accessed_type(*access)]++;
  Shape shape;
  if (!counts.empty()) shape.element = llvm::max_element(counts, llvm::less_second())->first;
  for (const llvm::GEPOperator* step : uses.steps) {
    const Storage stepped = storage_of(step->getSourceElementType(), layout_);
    if (counts.empty() && (!shape.element || size_of(shape.element) == 1)) shape = {stepped.element};
    if (stepped.element == shape.element && !stepped.is_mixed && stepped.extents.size() > shape.rows.size() &&
        stepped.extents[0] > 0 && stepped.extents[0] <= INT64_MAX &&
        !step->getSourceElementType()->isStructTy())
      shape.rows = constant_rows(stepped.extents);
  }
  if (!shape.element) return shape;
  // gcc ignores `may_alias` on the elements of an array type, so such a base gets no rows.
  if (!counts.empty() && !unit_.is_plain(*shape.element)) return {shape.element, {}, true};

  // The engine finds run-time rows in flat offsets by itself, so they are declared only if no address
  // leaves them.
  if (const auto* array = dyn_cast<llvm::Argument>(&base); array && notes_.lookup(array).is_vla) {
    Shape full = shape;
    const std::vector<Extent> outer = run_time_rows(*array, shape);
    full.rows.insert(full.rows.begin(), outer.begin(), outer.end());
    if (!outer.empty() && always_stays_in_rows(base, full)) return full;
  }
  const bool all_show_rows = llvm::all_of(uses.accesses, [&](const Instruction* access) {
    const Value& pointer = *llvm::getLoadStorePointerOperand(access);
    std::vector<const llvm::GEPOperator*> steps;
    steps_to(pointer, nullptr, steps);
    if (accessed_type(*access) != shape.element) return true;
    const auto found = subscripts(expand(pointer, nullptr, shape), shape, *access, /*is_accessed=*/true);
    return found &&
           (llvm::none_of(*found, [](const Subscript& part) { return part.may_leave_row; }) ||
            llvm::any_of(steps, [](const auto* step) { return step->getSourceElementType()->isArrayTy(); }));
  });
  if (!all_show_rows) shape.rows.clear();
  return shape;
}

const Shape& Arrays::shape_of(const Value& base) {
  if (const auto known = shapes_.find(&base); known != shapes_.end()) return known->second;
  std::optional<Storage> storage;
  if (const auto* global = dyn_cast<llvm::GlobalVariable>(&base)) storage = storage_of(*global);
  if (const auto* local = dyn_cast<llvm::AllocaInst>(&base)) {
    storage = storage_of(local->getAllocatedType(), layout_);
    if (local->isArrayAllocation()) storage->extents.insert(storage->extents.begin(), 0);
  }
  if (!storage) return shapes_[&base] = infer_shape(base);
  Shape& shape = shapes_[&base] = {storage->element};
  if (!storage->extents.empty() && !llvm::is_contained(llvm::drop_begin(storage->extents), 0U))
    shape.rows = constant_rows(llvm::ArrayRef(storage->extents).drop_front());
  return shape;
}

}  // namespace polyplay::ir
