// An object's dimensions, and each touch as subscripts into them: declared dimensions first, then those
// that the strides show, then a flat offset. Inner subscripts are kept within their rows, by an assumption
// or, where ordinary runs would break that, by borrowing from the next dimension out.
#include <algorithm>

#include "model/evaluator.h"
#include "model/memory.h"
#include "model/strides.h"

namespace polyplay::model {
namespace {

/// A touch in elements: `length` of them along dimension `along`, and all of each dimension inside that.
struct Span {
  std::vector<Term> subscripts;
  size_t along = 0;
  Term length = Terms::kOne;  ///< kNone if it is not affine.
  std::vector<AtomId> wraps;  ///< Around products, and taken not to happen.
};

bool is_subscripted_row(const Expr& expr) {
  if (expr.kind != Expr::kSubscript) return false;
  const Expr& row = *expr.operands[0];
  return row.kind == Expr::kCast && row.operands[0]->type->kind == Type::kArray;
}

isl::map outside_of(const isl::map& relation, const isl::set& elements) {
  return isl::manage(isl_map_subtract_range(relation.copy(), elements.copy()));
}

class Shaper {
 public:
  Shaper(Region& region, Object& object)
      : region_(region), terms_(region.terms), object_(object), array_(object.array) {}

  void run() {
    const Atom* base = object_.base == kNone ? nullptr : &terms_.atom(object_.base);
    is_variable_ = base != nullptr && base->kind == Atom::kAddress && object_.row_depth == 0;
    if (base != nullptr) type_ = base->kind == Atom::kAddress ? base->variable->type : base->type;
    if (is_variable_ && type_->kind != Type::kArray && is_always_whole()) return make_scalar();
    choose_element();
    choose_sizes();
    describe_extents();
    for (Touch& touch : object_.touches) relate(touch);
  }

 private:
  size_t rank() const { return object_.row_depth + sizes_.size() + 1; }

  /// Whether it is the length of a row that was never declared. Subscripts are taken to stay in such rows.
  bool is_open(Term size) const {
    const Atom* length = terms_.as(Atom::kUnknown, terms_.without_rows(size));
    return length != nullptr && length->node == kNone;
  }

  bool is_always_whole() const {
    return std::ranges::all_of(object_.touches, [&](const Touch& touch) {
      return touch.use == nullptr || is_symbolic(*type_) ||
             (touch.offset == Terms::kZero && touch.use->type && touch.use->type->kind == type_->kind &&
              touch.use->type->record == type_->record);
    });
  }

  Translator::Cover cover_of(const Touch& touch) {
    if (region_.flow.nodes[touch.node].error) return {region_.domains.of(touch.unit->node), false};
    return region_.translator.cover(touch.node, touch.guard);
  }

  void make_scalar() {
    array_.element = type_;
    array_.element_bytes = size_in_bytes(*type_).value_or(0);
    object_.everything = region_.translator.universe(kNone);
    for (Touch& touch : object_.touches) {
      const Translator::Cover cover = cover_of(touch);
      touch.relation = isl::manage(isl_map_from_domain(cover.instances.copy()));
      const bool is_whole =
          touch.use == nullptr || (touch.use->certain && touch.offset == Terms::kZero &&
                                   touch.use->bytes == terms_.constant(std::max(array_.element_bytes, 1LL)));
      touch.exact &= cover.exact && is_whole;
    }
  }

  Term bytes_of(const Touch& touch) { return terms_.modulo_bits(touch.use->bytes, 64); }
  static bool has_place(const Touch& touch) { return touch.offset != kNone && touch.use->bytes != kNone; }

  /// The largest element that divides every offset and every size.
  void choose_element() {
    TypePtr declared = !type_                                        ? nullptr
                       : is_variable_ && type_->kind != Type::kArray ? type_
                                                                     : type_->element;
    while (declared && declared->kind == Type::kArray) declared = declared->element;
    declared_bytes_ = declared && declared->kind != Type::kVoid && object_.row_depth == 0
                          ? size_in_bytes(*declared).value_or(1)
                          : 0;
    unit_ = declared_bytes_;
    std::vector<TypePtr> types{declared_bytes_ > 0 ? declared : nullptr};
    for (const Touch& touch : object_.touches) {
      types.push_back(touch.use->type);
      if (has_place(touch) && is_plausible(touch.offset))
        unit_ = content(terms_, touch.offset, content(terms_, bytes_of(touch), unit_));
    }
    // `char *` and `void *` say nothing about what is behind them.
    const auto is_wide = [](const TypePtr& type) { return type && size_in_bytes(*type) > 1; };
    if (declared_bytes_ == 1 && has_size(*declared) && std::ranges::any_of(types, is_wide) && !is_variable_ &&
        type_->element->kind != Type::kArray) {
      unit_ = declared_bytes_ = 0;
      for (const Touch& touch : object_.touches) {
        if (has_place(touch) && is_plausible(touch.offset))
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

  /// Whether some shape might make the offset affine: no factor is data, and no product has two that move.
  bool is_plausible(Term offset) {
    std::vector<AtomId> wraps;
    return std::ranges::all_of(terms_[terms_.without_rows(unwrapped(offset, wraps))], [&](const auto& entry) {
      const auto moves = [&](AtomId id) { return terms_.atom(id).latest != kNone; };
      const auto is_affine = [&](AtomId id) {
        return is_open(terms_.of_atom(id)) || region_.affinity.is_affine(terms_.of_atom(id));
      };
      return std::ranges::count_if(entry.first, moves) <= 1 && std::ranges::all_of(entry.first, is_affine);
    });
  }

  /// The offset without the wrap around `i * m + j` in an unsigned type.
  Term unwrapped(Term offset, std::vector<AtomId>& wraps) {
    Term result = offset;
    for (const auto& [monomial, coefficient] : terms_[offset]) {
      if (monomial.size() != 1 || terms_.atom(monomial[0]).kind != Atom::kWrap) continue;
      const Term wrap = terms_.of_atom(monomial[0]);
      const Atom& atom = terms_.atom(monomial[0]);
      if (atom.type->bits < 32 || region_.affinity.is_affine(terms_.without_rows(wrap))) continue;
      wraps.push_back(monomial[0]);
      result = terms_.add(result, terms_.scale(terms_.subtract(atom.operands[0], wrap), coefficient));
    }
    return result;
  }

  Term in_elements(Term bytes) { return terms_.divide(bytes, terms_.constant(unit_)).first; }

  bool are_affine(const std::vector<Term>& list) {
    return std::ranges::all_of(list, [&](Term term) { return region_.affinity.is_affine(term); });
  }

  /// Affine subscripts for an offset in elements, or none.
  std::vector<Term> split(Term offset, const std::vector<Term>& sizes) {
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

  std::optional<Span> span_of(const Touch& touch, const std::vector<Term>& sizes) {
    if (!has_place(touch) || !is_plausible(touch.offset) || !are_affine(touch.rows)) return std::nullopt;
    Span span;
    span.subscripts = split(in_elements(unwrapped(touch.offset, span.wraps)), sizes);
    if (span.subscripts.empty()) return std::nullopt;
    for (const AtomId wrap : span.wraps) {
      if (split(terms_.atom(wrap).operands[0], sizes).empty()) return std::nullopt;
    }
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
    if (!region_.affinity.is_affine(span.length)) span.length = kNone;
    const bool needs_sizes = !span.wraps.empty() || span.along < sizes.size();
    if (needs_sizes && std::ranges::any_of(sizes, [&](Term size) { return is_open(size); }))
      return std::nullopt;
    return span.length == kNone && !sizes.empty() ? std::nullopt : std::optional(span);
  }

  std::vector<Term> declared_sizes() {
    std::vector<Term> sizes;
    if (declared_bytes_ == 0 || !type_->element) return sizes;
    for (const Type* level = type_->element.get(); level->kind == Type::kArray;
         level = level->element.get()) {
      const auto length = region_.trace.row_lengths.find(level->length.get());
      if (level->length && length == region_.trace.row_lengths.end()) return {};
      const Term size =
          level->length ? region_.resolver.address(length->second) : open_length(terms_, *level);
      sizes.push_back(terms_.make({.kind = Atom::kRow, .operands = {size}}));
    }
    if (!sizes.empty()) sizes.back() = terms_.scale(sizes.back(), declared_bytes_ / unit_);
    return sizes;
  }

  void choose_sizes() {
    std::vector<Term> marked;
    std::vector<Term> plain;
    for (const Touch& touch : object_.touches) {
      std::vector<AtomId> wraps;
      if (!has_place(touch) || !is_plausible(touch.offset)) continue;
      marked.push_back(in_elements(unwrapped(touch.offset, wraps)));
      plain.push_back(terms_.without_rows(marked.back()));
    }
    const std::vector<Term> declared = declared_sizes();
    std::vector<std::vector<Term>> candidates{infer_sizes(terms_, marked), infer_sizes(terms_, plain), {}};
    const bool has_fields = declared_bytes_ != unit_;
    if (has_fields && candidates[1].empty()) candidates.erase(candidates.begin());
    if (!declared.empty()) candidates.insert(candidates.begin(), declared);
    std::ptrdiff_t best = -1;
    for (const std::vector<Term>& sizes : candidates) {
      const auto is_usable = [&](Term size) {
        return is_open(size) ||
               (terms_.is_fixed(size) && region_.affinity.is_affine(terms_.without_rows(size)));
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
  }

  isl::set elements() const {
    return isl::set::universe(isl::space::unit(isl_context()).add_unnamed_tuple(rank()));
  }
  isl::pw_aff subscript(size_t dimension) const {
    return isl::multi_aff::identity_on_domain(elements().space()).at(static_cast<int>(dimension));
  }
  isl::pw_aff extent(size_t dimension) const {
    return array_.extents[dimension].value().insert_domain(elements().space());
  }
  isl::set within(size_t dimension) const {
    return subscript(dimension)
        .ge_set(elements().pw_aff_on_domain(0))
        .intersect(subscript(dimension).lt_set(extent(dimension)));
  }

  void describe_extents() {
    array_.extents.resize(object_.row_depth + 1);
    for (const Term size : sizes_) {
      array_.extents.emplace_back();
      if (!is_open(size))
        array_.extents.back() = region_.translator.fixed_value(terms_.without_rows(size), false);
    }
    Term outer = kNone;
    const bool is_own = object_.base != kNone && terms_.atom(object_.base).variable != nullptr;
    if (const auto length =
            is_own ? region_.trace.outer_lengths.find(object_.variable) : region_.trace.outer_lengths.end();
        length != region_.trace.outer_lengths.end() && is_declared_) {
      outer =
          terms_.scale(region_.resolver.value(length->second), sizes_.empty() ? declared_bytes_ / unit_ : 1);
    } else if (is_variable_ && sizes_.empty() && size_in_bytes(*type_)) {
      outer = terms_.constant(size_in_bytes(*type_).value_or(0) / unit_);
    }
    if (outer != kNone && terms_.is_fixed(outer) && is_worth_knowing(outer)) {
      const bool is_relied_on = needs_extent();
      array_.extents[0] = region_.translator.fixed_value(outer, is_relied_on);
      if (is_relied_on && type_->length) region_.relied_on.push_back(type_->length->range);
    }
    object_.everything = elements();
    for (size_t k = 1; k < rank() && is_declared_; ++k) {
      if (array_.extents[k]) object_.everything = object_.everything.intersect(within(k));
    }
    if (array_.extents[0]) object_.declared = object_.everything.intersect(within(0));
  }

  bool needs_extent() {
    return std::ranges::any_of(object_.touches, [&](const Touch& touch) {
      const std::optional<Span> span = span_of(touch, sizes_);
      return !span || span->length == kNone;
    });
  }
  bool is_worth_knowing(Term extent) {
    return needs_extent() ? region_.affinity.is_affine(extent) : region_.affinity.is_cheap(extent);
  }

  void cover_everything(Touch& touch, const isl::set& instances, const Diagnostic* why) {
    touch.relation = isl::manage(isl_map_from_domain_and_range(instances.copy(), object_.everything.copy()));
    touch.exact = touch.bounded = false;
    if (why == nullptr || object_.base == kNone) return;
    region_.warnings.push_back(*why);
    region_.warnings.back().notes.push_back("So " + region_.quote(*touch.use->expr) +
                                            " is taken to touch any element of its array.");
  }

  isl::map as_relation(const std::vector<Term>& subscripts, NodeId node, const isl::set& instances) {
    isl::map relation = isl::manage(isl_map_from_domain(instances.copy()));
    for (const Term term : subscripts) {
      const isl::pw_aff value = region_.translator.value(term, node, instances);
      relation = isl::manage(isl_map_flat_range_product(relation.release(), value.as_map().release()));
    }
    return relation;
  }

  /// Stretches each point into its span.
  isl::map stretched(const Span& span, const Touch& touch, NodeId node, const isl::set& instances) {
    std::vector<Term> first = touch.rows;
    first.insert(first.end(), span.subscripts.begin(), span.subscripts.end());
    const isl::map start = as_relation(first, node, instances);
    if (span.length == Terms::kOne && span.along == sizes_.size()) return start;
    isl::map steps = isl::manage(isl_map_from_domain(instances.copy()));
    const isl::set numbers(isl_context(), "{ [x] : x >= 0 }");
    for (size_t k = 0; k < rank(); ++k) {
      const size_t along = object_.row_depth + span.along;
      const Term count = k < along    ? Terms::kOne
                         : k == along ? span.length
                                      : terms_.without_rows(sizes_[k - object_.row_depth - 1]);
      isl::map range = isl::manage(isl_map_from_domain_and_range(instances.copy(), numbers.copy()));
      if (count != kNone)
        range = as_relation({count}, node, instances)
                    .apply_range(isl::map(isl_context(), "{ [n] -> [x] : 0 <= x < n }"));
      if (k > along && count != kNone && !is_declared_) {
        assume_never(outside_of(as_relation({count}, node, instances), numbers), instances,
                     "The rows of `" + array_.name + "` have no negative length.", touch);
      }
      steps = isl::manage(isl_map_flat_range_product(steps.release(), range.release()));
    }
    steps = isl::manage(isl_map_align_params(steps.release(), start.space().release()));
    isl_map* aligned = isl_map_align_params(start.copy(), steps.space().release());
    return isl::manage(isl_map_sum(aligned, steps.release()));
  }

  void assume_never(const isl::map& outside, const isl::set& instances, const std::string& reason,
                    const Touch& touch) {
    const isl::set bad = outside.domain().params().coalesce();
    if (!region_.parameters.is_possible(bad)) return;
    region_.parameters.add(Assumption::kAssumed, bad.complement().gist(instances.params()), reason,
                           touch.range);
  }

  /// [i][j] becomes [i - 1][j + m] where j is negative, and [i + 1][j - m] where it is past the row.
  isl::map borrowing(size_t dimension) const {
    const isl::pw_aff size = extent(dimension);
    const isl::pw_aff inner = subscript(dimension);
    const isl::pw_multi_aff identity = isl::multi_aff::identity_on_domain(elements().space());
    const auto moved = [&](const isl::pw_aff& rows, const isl::pw_aff& rest) {
      isl_pw_multi_aff* result = isl_pw_multi_aff_set_pw_aff(identity.copy(), dimension, rest.copy());
      return isl::manage(isl_pw_multi_aff_set_pw_aff(result, dimension - 1,
                                                     subscript(dimension - 1).add(rows).release()))
          .as_map();
    };
    if (isl_pw_aff_is_cst(size.get()) == isl_bool_true && size.min_val().is_pos()) {
      const isl::pw_aff rows = inner.div(size).floor();
      return moved(rows, inner.sub(rows.mul(size)));
    }
    const isl::pw_aff one = elements().pw_aff_on_domain(1);
    const isl::set below = inner.lt_set(elements().pw_aff_on_domain(0));
    return identity.as_map()
        .intersect_domain(within(dimension))
        .unite(moved(one.neg(), inner.add(size)).intersect_domain(below))
        .unite(moved(one, inner.sub(size)).intersect_domain(inner.ge_set(size).subtract(below)));
  }

  /// False if the subscript cannot be kept in its row.
  bool keep_in_row(Touch& touch, size_t dimension, const isl::set& instances) {
    Parameters& parameters = region_.parameters;
    const isl::set row = within(dimension);
    isl::map outside = outside_of(touch.relation, row);
    if (outside.is_empty()) return true;
    isl::set bad = outside.domain().params().coalesce();
    if (!parameters.is_possible(bad)) return true;
    const isl::set runs = instances.params();
    const bool is_constant = isl_pw_aff_is_cst(extent(dimension).get()) == isl_bool_true;
    const bool borrows = is_constant
                             ? !is_subscripted_row(*touch.use->expr) || parameters.rules_out_all(bad, runs)
                             : parameters.rules_out_ordinary(bad, runs);
    if (borrows) {
      touch.relation = touch.relation.apply_range(borrowing(dimension)).coalesce();
      outside = outside_of(touch.relation, row);
      bad = outside.domain().params().coalesce();
      if (parameters.is_possible(bad) && parameters.rules_out_ordinary(bad, runs)) return false;
    }
    // A flat subscript up to n·m is not meant to stay in a row of m.
    if (parameters.involves_product(bad) && !parameters.involves_product(row)) return false;
    assume_never(outside, instances, region_.quote(*touch.use->expr) + " stays within its row.", touch);
    touch.relation = borrows ? touch.relation.intersect_range(row) : touch.relation;
    return true;
  }

  /// With every subscript and size below 2^((bits - 2) / rank), their sum of products fits.
  void assume_no_wrap(const Atom& wrap, const Touch& touch, NodeId node, const isl::set& instances) {
    std::vector<Term> parts = split(wrap.operands[0], sizes_);
    for (const Term size : sizes_) parts.push_back(terms_.without_rows(size));
    const std::string limit = to_string(power((wrap.type->bits - 2) / static_cast<int>(sizes_.size() + 1)));
    const isl::set small(isl_context(), "{ [x] : 0 <= x <= " + limit + " }");
    for (const Term part : parts) {
      assume_never(outside_of(as_relation({part}, node, instances), small), instances,
                   "The subscript of " + region_.quote(*touch.use->expr) + " does not wrap around.", touch);
    }
  }

  void relate(Touch& touch) {
    const NodeId node = region_.owner(touch.unit->node);
    const Translator::Cover cover = cover_of(touch);
    // A row's length has to be right only where the array is touched.
    for (const Term size : sizes_) {
      if (!is_open(size)) region_.translator.value(terms_.without_rows(size), node, cover.instances);
    }
    const std::optional<Span> span = span_of(touch, sizes_);
    if (!span) {
      const Diagnostic why = region_.affinity.blame_address(*touch.use->expr);
      return cover_everything(touch, cover.instances,
                              touch.use->bytes == kNone || touch.use->type == nullptr ? nullptr : &why);
    }
    touch.relation = stretched(*span, touch, node, cover.instances);
    touch.bounded = span->length != kNone;
    touch.exact = cover.exact && touch.use->certain && touch.bounded;
    for (size_t dimension = rank() - 1; dimension > object_.row_depth; --dimension) {
      if (!array_.extents[dimension] || keep_in_row(touch, dimension, cover.instances)) continue;
      const Diagnostic why{Severity::kWarning,
                           "non-affine",
                           region_.quote(*touch.use->expr) + " runs across the rows of its array.",
                           touch.range,
                           {}};
      return cover_everything(touch, cover.instances, &why);
    }
    for (const AtomId wrap : span->wraps) assume_no_wrap(terms_.atom(wrap), touch, node, cover.instances);
  }

  Region& region_;
  Terms& terms_;
  Object& object_;
  Array& array_;
  TypePtr type_;              ///< Of the variable or pointer that is its base.
  bool is_variable_ = false;  ///< The object is that variable itself.
  bool is_declared_ = false;  ///< It has the dimensions of that type.
  Int declared_bytes_ = 0;
  Int unit_ = 0;  ///< Bytes in one element.
  std::vector<Term> sizes_;
};

}  // namespace

void shape_object(Region& region, Object& object) { Shaper(region, object).run(); }

}  // namespace polyplay::model
