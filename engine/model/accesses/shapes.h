// An object's element and dimensions: declared dimensions first, then those that the strides show, then a
// flat offset. All of this is done on terms; relations.cpp turns the result into isl's sets.
#pragma once

#include "model/accesses/memory.h"
#include "model/accesses/strides.h"

namespace polyplay::model {

/// A touch in elements: `length` of them along dimension `along`, and all of each dimension inside that.
struct Span {
  std::vector<Term> subscripts;
  size_t along = 0;
  Term length = Terms::kOne;  ///< kNone if it is not affine.
  std::vector<AtomId> wraps;  ///< Around products, and taken not to happen.
};

class Shape {
 public:
  /// Sets the element of the object's Array.
  Shape(const Analyses& in, Object& object);

  /// It is a variable that every touch takes whole. Nothing below applies then.
  bool is_scalar() const { return is_scalar_; }
  /// The object is a variable itself, and not what a pointer leads to.
  bool is_variable() const { return is_variable_; }
  /// Of the variable or pointer that is its base; null if it has none.
  const TypePtr& type() const { return type_; }
  /// Whether it has the dimensions of that type.
  bool is_declared() const { return is_declared_; }
  /// Of all dimensions but the outermost, outer first.
  const std::vector<Term>& sizes() const { return sizes_; }
  /// The declared size of the outermost, or kNone.
  Term outer_size();
  /// Whether it is the length of a row that was never declared. Subscripts are taken to stay in such rows.
  bool is_open(Term size) const;
  /// Absent if the touch is not affine.
  std::optional<Span> span_of(const Touch& touch) { return span_of(touch, sizes_); }
  /// For a touch that is not affine: a span whose subscripts need not be, if it has whole elements.
  std::optional<Span> loose_span_of(const Touch& touch);
  /// What the sizes rest on. The touches' offsets have `whole / part * part` in place of each `whole`.
  const std::vector<Multiple>& multiples() const { return multiples_; }
  /// Affine subscripts for an offset in elements, or none.
  std::vector<Term> split(Term offset, const std::vector<Term>& sizes);

 private:
  bool is_always_whole() const;
  Term bytes_of(const Touch& touch);
  static bool has_place(const Touch& touch);
  void choose_element();
  bool is_plausible(Term offset, bool allows_data = false);
  bool tells_element(const Touch& touch);
  void find_length(Span& span, const Touch& touch, const std::vector<Term>& sizes);
  Term unwrapped(Term offset, std::vector<AtomId>& wraps);
  Term in_elements(Term bytes);
  bool are_affine(const std::vector<Term>& list);
  std::optional<Span> span_of(const Touch& touch, const std::vector<Term>& sizes);
  std::vector<Term> declared_sizes();
  bool choose_sizes();
  void choose_slices();
  std::set<AtomId> unit_stride_bounds(const std::vector<Term>& offsets);

  const Analyses& in_;
  Terms& terms_;
  Object& object_;
  Array& array_;
  TypePtr type_;
  bool is_variable_ = false;
  bool is_scalar_ = false;
  bool is_declared_ = false;
  Int declared_bytes_ = 0;
  Int unit_ = 0;  ///< Bytes in one element.
  std::vector<Term> sizes_;
  std::vector<Multiple> multiples_;
};

}  // namespace polyplay::model
