// Gives each base pointer an array type, and each address its subscripts.
//
// A chain of `getelementptr` is a base plus a polynomial in bytes. With rows of m doubles,
//
//     8·m·i + 8·j − 8      is      A[i][j - 1]      for      double (*A)[m]
//
// Constant row lengths come from the types in the chain. Run-time ones come from LLVM's delinearisation
// (Grosser et al., "Optimistic delinearization of parametrically sized arrays", 2015), but only where debug
// information shows a C99 array parameter.
//
// A subscript past its row is undefined in C and fine in IR. Unless Bounds proves that it stays in the row,
// the row is cast to a pointer, as in `((double *)A[i])[j]`, and the engine tests the subscript at run time.
#pragma once

#include "llvm/analysis/bounds.h"
#include "llvm/analysis/folding.h"
#include "llvm/print/translation_unit.h"

namespace polyplay::ir {

using Factors = llvm::SmallVector<const Value*, 2>;

/// `scale` times the product of `factors`, each read as signed.
struct Monomial {
  Factors factors;
  std::int64_t scale = 1;
};

struct Polynomial {
  std::vector<Monomial> terms;
  std::int64_t constant = 0;
  bool may_wrap = false;  ///< No flag of the IR rules out that the sum overflows on the way.

  /// Absent if some coefficient is not a multiple of `unit`.
  std::optional<Polynomial> divided_by(std::int64_t unit) const;
};

struct Address {
  const Value* base = nullptr;
  Polynomial bytes;
  bool in_bounds = true;
};

/// A row's length: a constant, or the product of `factors`.
struct Extent {
  std::int64_t constant = 1;
  Factors factors;
};

struct Shape {
  Type* element = nullptr;   ///< Null if nothing shows what the base points to.
  std::vector<Extent> rows;  ///< All dimensions but the outermost.
  bool needs_typedef = false;
};

struct Subscript {
  Polynomial index;
  bool may_leave_row = false;
};

class Arrays {
 public:
  Arrays(const Function& function, const Notes& notes, const Folding& folding, Analyses& analyses,
         Bounds& bounds, const TranslationUnit& unit);

  const Shape& shape_of(const Value& base);
  /// `look_inside` is a pointer with a variable of its own, whose definition is wanted all the same.
  Address address_of(const Value& pointer, const Value* look_inside = nullptr);
  /// One for each dimension, if the address is that of an element. It must not be poison at `at`. An address
  /// that is not accessed may be the end of its row.
  std::optional<std::vector<Subscript>> subscripts(const Address& address, const Shape& shape,
                                                   const Instruction& at, bool is_accessed) const;

 private:
  using SizeTest = llvm::function_ref<bool(const Value&)>;

  /// The steps from the base to `pointer`, in that order, and the base.
  const Value* steps_to(const Value& pointer, const Value* look_inside,
                        std::vector<const llvm::GEPOperator*>& steps) const;
  Address expand(const Value& pointer, const Value* look_inside, std::int64_t unit, SizeTest is_size) const;
  Address expand(const Value& pointer, const Value* look_inside, const Shape& shape) const;
  std::vector<Monomial> terms_of(const Value& index, std::int64_t unit, SizeTest is_size, int depth,
                                 bool& may_wrap) const;
  bool has_size_product(const Value& index, SizeTest is_size, int depth) const;
  bool stays_in_row(const Polynomial& column, const Extent& row, const Instruction& at, bool may_end) const;
  bool always_stays_in_rows(const Value& base, const Shape& shape) const;
  std::vector<Extent> run_time_rows(const llvm::Argument& array, const Shape& shape);
  Shape infer_shape(const Value& base);
  std::int64_t size_of(Type* type) const;

  struct BaseUses {
    std::vector<const Instruction*> accesses;
    std::vector<const llvm::GEPOperator*> steps;
  };

  const llvm::DataLayout& layout_;
  const Notes& notes_;
  const Folding& folding_;
  Analyses& analyses_;
  Bounds& bounds_;
  const TranslationUnit& unit_;
  llvm::DenseMap<const Value*, BaseUses> uses_;
  std::map<const Value*, Shape> shapes_;  ///< Never iterated. A map, so that references stay valid.
};

}  // namespace polyplay::ir
