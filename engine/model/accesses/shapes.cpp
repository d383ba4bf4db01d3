#include "model/accesses/shapes.h"

#include <algorithm>

#include "model/symbolic/evaluator.h"

namespace polyplay::model {

Shape::Shape(const Analyses& in, Object& object)
    : in_(in), terms_(in.terms), object_(object), array_(object.array) {
  const Atom* base = object_.base == kNone ? nullptr : &terms_.atom(object_.base);
  is_variable_ = base != nullptr && base->kind == Atom::kAddress && object_.row_depth == 0;
  if (base != nullptr) type_ = base->kind == Atom::kAddress ? base->variable->type : base->type;
  is_scalar_ = is_variable_ && type_->kind != Type::kArray && is_always_whole();
  if (is_scalar_) {
    array_.element = type_;
    array_.element_bytes = size_in_bytes(*type_).value_or(0);
    return;
  }
  choose_element();
  if (!choose_sizes() && object_.is_written()) choose_slices();
}

bool Shape::is_open(Term size) const {
  const Atom* length = terms_.as(Atom::kUnknown, terms_.without_rows(size));
  return length != nullptr && length->node == kNone;
}

bool Shape::is_always_whole() const {
  return std::ranges::all_of(object_.touches, [&](const Touch& touch) {
    return touch.use == nullptr || is_symbolic(*type_) ||
           (touch.offset == Terms::kZero && touch.use->type && touch.use->type->kind == type_->kind &&
            touch.use->type->record == type_->record);
  });
}

Term Shape::bytes_of(const Touch& touch) { return terms_.modulo_bits(touch.use->bytes, 64); }
bool Shape::has_place(const Touch& touch) { return touch.offset != kNone && touch.use->bytes != kNone; }

/// The largest element that divides every offset and every size.
void Shape::choose_element() {
  TypePtr declared = !type_ ? nullptr : is_variable_ && type_->kind != Type::kArray ? type_ : type_->element;
  while (declared && declared->kind == Type::kArray) declared = declared->element;
  declared_bytes_ = declared && declared->kind != Type::kVoid && object_.row_depth == 0
                        ? size_in_bytes(*declared).value_or(1)
                        : 0;
  unit_ = declared_bytes_;
  std::vector<TypePtr> types{declared_bytes_ > 0 ? declared : nullptr};
  for (const Touch& touch : object_.touches) {
    types.push_back(touch.use->type);
    if (tells_element(touch)) unit_ = content(terms_, touch.offset, content(terms_, bytes_of(touch), unit_));
  }
  // `char *` and `void *` say nothing about what is behind them.
  const auto is_wide = [](const TypePtr& type) { return type && size_in_bytes(*type) > 1; };
  if (declared_bytes_ == 1 && has_size(*declared) && std::ranges::any_of(types, is_wide) && !is_variable_ &&
      type_->element->kind != Type::kArray) {
    unit_ = declared_bytes_ = 0;
    for (const Touch& touch : object_.touches) {
      if (tells_element(touch))
        unit_ = content(terms_, touch.offset, content(terms_, bytes_of(touch), unit_));
    }
  }
  const auto fits = [&](const TypePtr& type) {
    return type && (unit_ == 0 || size_in_bytes(*type).value_or(1) == unit_);
  };
  if (const auto found = std::ranges::find_if(types, fits); found != types.end()) {
    array_.element = *found;
    unit_ = size_in_bytes(**found).value_or(1);
  } else {
    unit_ = unit_ == 0 ? 1 : content(terms_, terms_.constant(8), unit_);
    Type chunk{.kind = Type::kInteger, .bits = static_cast<int>(8 * unit_), .is_signed = false};
    chunk.spelling = plain_name(chunk);
    array_.element = std::make_shared<Type>(chunk);
  }
  unit_ = std::max<Int>(unit_, 1);
  array_.element_bytes = has_size(*array_.element) ? static_cast<long long>(unit_) : 0;
}

/// An offset of any number of bytes says nothing about the elements.
bool Shape::tells_element(const Touch& touch) {
  if (!has_place(touch)) return false;
  const Int bytes = terms_.as_constant(terms_.without_rows(bytes_of(touch))).value_or(0);
  return is_plausible(touch.offset) || (bytes > 1 && content(terms_, touch.offset, bytes) == bytes);
}

/// Whether some shape might make the offset affine: no factor is data, and no product has two that move.
bool Shape::is_plausible(Term offset, bool allows_data) {
  std::vector<AtomId> wraps;
  return std::ranges::all_of(terms_[terms_.without_rows(unwrapped(offset, wraps))], [&](const auto& entry) {
    const auto moves = [&](AtomId id) { return terms_.atom(id).latest != kNone; };
    const auto is_affine = [&](AtomId id) {
      return (allows_data && moves(id)) || is_open(terms_.of_atom(id)) ||
             in_.affinity.is_affine(terms_.of_atom(id));
    };
    return std::ranges::count_if(entry.first, moves) <= 1 && std::ranges::all_of(entry.first, is_affine);
  });
}

/// The offset without the wrap around `i * m + j` in an unsigned type.
Term Shape::unwrapped(Term offset, std::vector<AtomId>& wraps) {
  Term result = offset;
  for (const auto& [monomial, coefficient] : terms_[offset]) {
    if (monomial.size() != 1 || terms_.atom(monomial[0]).kind != Atom::kWrap) continue;
    const Term wrap = terms_.of_atom(monomial[0]);
    const Atom& atom = terms_.atom(monomial[0]);
    if (atom.type->bits < 32 || in_.affinity.is_affine(terms_.without_rows(wrap))) continue;
    wraps.push_back(monomial[0]);
    result = terms_.add(result, terms_.scale(terms_.subtract(atom.operands[0], wrap), coefficient));
  }
  return result;
}

Term Shape::in_elements(Term bytes) { return terms_.divide(bytes, terms_.constant(unit_)).first; }

bool Shape::are_affine(const std::vector<Term>& list) {
  return std::ranges::all_of(list, [&](Term term) { return in_.affinity.is_affine(term); });
}

std::vector<Term> Shape::split(Term offset, const std::vector<Term>& sizes) {
  std::vector<Term> marked = subscripts_of(terms_, offset, sizes);
  for (Term& subscript : marked) subscript = terms_.without_rows(subscript);
  std::vector<Term> lengths = sizes;
  for (Term& length : lengths) length = terms_.without_rows(length);
  const auto is_flat = [&](Term term) {
    return std::ranges::all_of(terms_[term], [](const auto& entry) { return entry.first.size() <= 1; });
  };
  if (are_affine(marked) && std::ranges::all_of(marked, is_flat)) return marked;
  const std::vector<Term> plain = subscripts_of(terms_, terms_.without_rows(offset), lengths);
  return are_affine(plain) ? plain : are_affine(marked) ? marked : std::vector<Term>{};
}

std::optional<Span> Shape::span_of(const Touch& touch, const std::vector<Term>& sizes) {
  if (!has_place(touch) || !is_plausible(touch.offset) || !are_affine(touch.rows)) return std::nullopt;
  Span span;
  span.subscripts = split(in_elements(unwrapped(touch.offset, span.wraps)), sizes);
  if (span.subscripts.empty()) return std::nullopt;
  for (const AtomId wrap : span.wraps) {
    if (split(terms_.atom(wrap).operands[0], sizes).empty()) return std::nullopt;
  }
  find_length(span, touch, sizes);
  const bool needs_sizes = !span.wraps.empty() || span.along < sizes.size();
  if (needs_sizes && std::ranges::any_of(sizes, [&](Term size) { return is_open(size); }))
    return std::nullopt;
  return span.length == kNone && !sizes.empty() ? std::nullopt : std::optional(span);
}

void Shape::find_length(Span& span, const Touch& touch, const std::vector<Term>& sizes) {
  const Term length = in_elements(bytes_of(touch));
  const std::vector<Term> lengths = length == Terms::kOne ? std::vector<Term>{} : split(length, sizes);
  span.along = sizes.size();
  span.length = terms_.without_rows(length);
  for (size_t k = lengths.size(); k-- > 0;) {
    if (lengths[k] == Terms::kZero && span.subscripts[k] == Terms::kZero) continue;
    if (std::count(lengths.begin(), lengths.end(), Terms::kZero) == std::ssize(sizes) &&
        lengths[k] != Terms::kZero) {
      span.along = k;
      span.length = lengths[k];
    }
    break;
  }
  if (!in_.affinity.is_affine(span.length)) span.length = kNone;
}

std::optional<Span> Shape::loose_span_of(const Touch& touch) {
  if (!has_place(touch) || content(terms_, touch.offset, content(terms_, bytes_of(touch), unit_)) != unit_)
    return std::nullopt;
  const auto is_open_size = [&](Term size) { return is_open(size); };
  const bool is_marked = is_declared_ || std::ranges::any_of(sizes_, is_open_size);
  std::vector<Term> sizes = sizes_;
  for (Term& size : sizes) size = is_marked ? size : terms_.without_rows(size);
  const Term offset = in_elements(touch.offset);
  Span span{.subscripts = subscripts_of(terms_, is_marked ? offset : terms_.without_rows(offset), sizes)};
  for (Term& subscript : span.subscripts) subscript = terms_.without_rows(subscript);
  find_length(span, touch, sizes_);
  if (span.length == kNone || (span.along < sizes_.size() && std::ranges::any_of(sizes_, is_open_size)))
    return std::nullopt;
  return span;
}

std::vector<Term> Shape::declared_sizes() {
  std::vector<Term> sizes;
  if (declared_bytes_ == 0 || !type_->element) return sizes;
  for (const Type* level = type_->element.get(); level->kind == Type::kArray; level = level->element.get()) {
    const auto length = in_.trace.row_lengths.find(level->length.get());
    if (level->length && length == in_.trace.row_lengths.end()) return {};
    const Term size =
        level->length ? in_.trace.resolver().address(length->second) : open_length(terms_, *level);
    sizes.push_back(terms_.make({.kind = Atom::kRow, .operands = {size}}));
  }
  if (!sizes.empty()) sizes.back() = terms_.scale(sizes.back(), declared_bytes_ / unit_);
  return sizes;
}

/// Returns whether every touch is affine with them.
bool Shape::choose_sizes() {
  std::vector<Term> marked;
  std::vector<Term> plain;
  for (const bool allows_data : {false, true}) {
    for (const Touch& touch : object_.touches) {
      std::vector<AtomId> wraps;
      if (!has_place(touch) || !is_plausible(touch.offset, allows_data)) continue;
      marked.push_back(in_elements(unwrapped(touch.offset, wraps)));
      plain.push_back(terms_.without_rows(marked.back()));
    }
    if (!marked.empty()) break;
  }
  const std::vector<Term> declared = declared_sizes();
  std::vector<std::vector<Term>> candidates{infer_sizes(terms_, marked), infer_sizes(terms_, plain), {}};
  for (Term& size : candidates[0]) {
    const Term is_negative = terms_.less(Terms::kZero, terms_.scale(size, -1));
    if (std::ranges::count(in_.trace.premises, is_negative, &Premise::holds) > 0)
      size = terms_.scale(size, -1);
  }
  const bool has_fields = declared_bytes_ != unit_;
  if (has_fields && candidates[1].empty()) candidates.erase(candidates.begin());
  if (!declared.empty()) candidates.insert(candidates.begin(), declared);
  std::ptrdiff_t best = -1;
  for (const std::vector<Term>& sizes : candidates) {
    const auto is_usable = [&](Term size) {
      return is_open(size) || (terms_.is_fixed(size) && in_.affinity.is_affine(terms_.without_rows(size)));
    };
    if (!std::ranges::all_of(sizes, is_usable)) continue;
    const auto exact = std::ranges::count_if(
        object_.touches, [&](const Touch& touch) { return span_of(touch, sizes).has_value(); });
    if (exact <= best) continue;
    best = exact;
    sizes_ = sizes;
    if (best == std::ssize(object_.touches)) break;
  }
  const bool has_rows = type_ && type_->element && type_->element->kind == Type::kArray;
  is_declared_ = declared_bytes_ > 0 && sizes_ == declared && has_rows != declared.empty();
  return best == std::ssize(object_.touches);
}

/// The parameters in the exit tests of the loops that step through the offsets by a constant.
std::set<AtomId> Shape::unit_stride_bounds(const std::vector<Term>& offsets) {
  std::set<AtomId> bounds;
  for (const Term choice : in_.trace.choices) {
    const Atom* less = choice == kNone ? nullptr : terms_.as(Atom::kLess, choice);
    const auto steps = [&](Term offset) {
      return terms_[offset].contains({terms_.as_atom(less->operands[0])});
    };
    if (less != nullptr && std::ranges::any_of(offsets, steps))
      bounds.insert(terms_.as_atom(less->operands[1]));
  }
  return bounds;
}

/// Guesses that strides are multiples of each other, and keeps the guesses if every touch is then affine.
void Shape::choose_slices() {
  constexpr size_t kMostMultiples = 3;
  const std::vector<Touch> before = object_.touches;
  const auto is_product = [&](const Touch& touch) { return has_place(touch) && is_plausible(touch.offset); };
  if (!std::ranges::all_of(before, is_product)) return;
  while (multiples_.size() < kMostMultiples) {
    std::vector<Term> offsets;
    offsets.reserve(object_.touches.size());
    for (const Touch& touch : object_.touches) offsets.push_back(terms_.without_rows(touch.offset));
    const std::optional<Multiple> guess = guess_multiple(terms_, offsets, unit_stride_bounds(offsets));
    if (!guess) break;
    multiples_.push_back(*guess);
    const Term part = terms_.make(Polynomial{{guess->part, 1}});
    const Term whole = terms_.of_atom(guess->whole);
    for (size_t k = 0; k < offsets.size(); ++k) {
      const auto [wholes, rest] = terms_.divide(offsets[k], whole);
      object_.touches[k].offset = terms_.add(
          rest,
          terms_.multiply(wholes, terms_.multiply(divide_wide(terms_, Op::kDivide, whole, part), part)));
    }
    if (choose_sizes()) return;
  }
  multiples_.clear();
  object_.touches = before;
  choose_sizes();
}

Term Shape::outer_size() {
  Term outer = kNone;
  const bool is_own = object_.base != kNone && terms_.atom(object_.base).variable != nullptr;
  if (const auto length =
          is_own ? in_.trace.outer_lengths.find(object_.variable) : in_.trace.outer_lengths.end();
      length != in_.trace.outer_lengths.end() && is_declared_) {
    outer = terms_.scale(in_.trace.resolver().value(length->second),
                         sizes_.empty() ? declared_bytes_ / unit_ : 1);
  } else if (is_variable_ && sizes_.empty() && size_in_bytes(*type_)) {
    outer = terms_.constant(size_in_bytes(*type_).value_or(0) / unit_);
  }
  return outer;
}

}  // namespace polyplay::model
