// Each touch of an object as a relation from instances to elements. Inner subscripts are kept within their
// rows, by an assumption or, where ordinary runs would break that, by borrowing from the next dimension out.
#include <algorithm>

#include "model/accesses/pitch.h"
#include "model/accesses/relaxation.h"
#include "model/domains/predicates.h"
#include "model/symbolic/evaluator.h"
#include "support/extremes.h"

namespace polyplay::model {
namespace {

/// The C of IR writes `((double *)A[i])[j]` for `A[i][j]` wherever `j` might leave the row.
bool is_subscripted_row(const Expr& expr, InputForm form) {
  if (expr.kind != Expr::kSubscript) return false;
  const Expr* row = expr.operands[0].get();
  if (form == InputForm::kLlvm && row->kind == Expr::kCast && row->operands[0]->kind == Expr::kCast &&
      row->operands[0]->operands[0]->kind == Expr::kSubscript)
    row = row->operands[0].get();
  return row->kind == Expr::kCast && row->operands[0]->type->kind == Type::kArray;
}

isl::map outside_of(const isl::map& relation, const isl::set& elements) {
  return isl::manage(isl_map_subtract_range(relation.copy(), elements.copy()));
}

bool is_bounded(const isl::map& relation) {
  return isl_set_is_bounded(relation.range().get()) == isl_bool_true;
}

class Relater {
 public:
  Relater(const Analyses& in, Translator& translator, Object& object)
      : in_(in),
        translator_(translator),
        parameters_(translator.parameters()),
        terms_(in.terms),
        object_(object),
        array_(object.array),
        shape_(in, object),
        sizes_(shape_.sizes()) {}

  void run() {
    if (shape_.is_scalar()) return relate_scalar();
    describe_extents();
    for (Touch& touch : object_.touches) relate(touch);
    if (rank() == 1 && object_.is_written()) assume_rows_apart(in_, translator_, object_, shape_);
  }

 private:
  size_t rank() const { return object_.row_depth + sizes_.size() + 1; }

  Translator::Cover cover_of(const Touch& touch) {
    if (touch.use == nullptr && is_confined(in_.trace, in_.boxes, touch.node, object_.variable))
      return translator_.cover_if_reached(touch.node, touch.guard);
    if (!in_.flow.nodes[touch.node].error) return translator_.cover(touch.node, touch.guard);
    const isl::set& all = in_.domains.of(touch.candidate->node);
    return {all, false, all};
  }

  void relate_scalar() {
    object_.everything = in_.domains.universe(kNone);
    for (Touch& touch : object_.touches) {
      const Translator::Cover cover = cover_of(touch);
      touch.relation = isl::manage(isl_map_from_domain(cover.instances.copy()));
      const bool is_whole =
          touch.use == nullptr || (touch.use->certain && touch.offset == Terms::kZero &&
                                   touch.use->bytes == terms_.constant(std::max(array_.element_bytes, 1LL)));
      touch.exact &= cover.exact && is_whole;
    }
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
      if (!shape_.is_open(size))
        array_.extents.back() = translator_.fixed_value(terms_.without_rows(size), false);
    }
    const Term outer = shape_.outer_size();
    if (outer != kNone && terms_.is_fixed(outer) && is_worth_knowing(outer)) {
      const bool is_relied_on = needs_extent();
      array_.extents[0] = translator_.fixed_value(outer, is_relied_on);
      if (is_relied_on && shape_.type()->length) object_.relied_on.push_back(shape_.type()->length->range);
    }
    object_.everything = elements();
    for (size_t k = 1; k < rank() && shape_.is_declared(); ++k) {
      if (array_.extents[k]) object_.everything = object_.everything.intersect(within(k));
    }
    // The outer length of a parameter, as in `int A[4]`, does not bound its subscripts in C.
    if (array_.extents[0] && shape_.is_variable()) object_.declared = object_.everything.intersect(within(0));
  }

  bool needs_extent() {
    return shape_.is_variable() && std::ranges::any_of(object_.touches, [&](const Touch& touch) {
             const std::optional<Span> span = shape_.span_of(touch);
             return !span || span->length == kNone || touch.use->call != nullptr;
           });
  }
  bool is_worth_knowing(Term extent) {
    return needs_extent() ? in_.affinity.is_affine(extent) : in_.affinity.is_cheap(extent);
  }

  void cover_everything(Touch& touch, const isl::set& instances, const Diagnostic* why) {
    touch.relation = isl::manage(isl_map_from_domain_and_range(instances.copy(), object_.everything.copy()));
    touch.exact = touch.bounded = false;
    if (why == nullptr || object_.base == kNone) return;
    object_.warnings.push_back(*why);
    object_.warnings.back().notes.push_back("So " + quote(*touch.use->expr) +
                                            " is taken to touch any element of its array.");
  }

  isl::map as_relation(const std::vector<Term>& subscripts, NodeId node, const isl::set& instances) {
    isl::map relation = isl::manage(isl_map_from_domain(instances.copy()));
    for (const Term term : subscripts) {
      const isl::pw_aff value = translator_.value(term, node, instances);
      relation = isl::manage(isl_map_flat_range_product(relation.release(), value.as_map().release()));
    }
    return relation;
  }

  /// The relation from each instance to all elements of its span, as for `memset`.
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
      if (k > along && count != kNone && !shape_.is_declared()) {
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
    parameters_.assume_never(outside.domain(), instances, reason, touch.range);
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
    if (isl_pw_aff_is_cst(size.get()) == isl_bool_true && least_of(size).is_pos()) {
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

  /// Whether the set constrains a stride that the shape has split into several dimensions.
  bool involves_whole(const isl::set& set) const {
    const isl::set lean = set.drop_unused_params();
    for (int k = 0; k < parameter_count(lean); ++k) {
      const Monomial& own = parameters_.find(lean, k)->monomial;
      if (own.size() == 1 && std::ranges::count(shape_.multiples(), own[0], &Multiple::whole) > 0)
        return true;
    }
    return false;
  }

  /// False if the subscript cannot be kept in its row.
  bool keep_in_row(Touch& touch, size_t dimension, const isl::set& instances) {
    const isl::set row = within(dimension);
    isl::map outside = outside_of(touch.relation, row);
    if (outside.is_empty()) return true;
    isl::set bad = outside.domain().params().coalesce();
    if (!parameters_.is_possible(bad)) return true;
    const isl::set runs = instances.params();
    const bool is_constant = isl_pw_aff_is_cst(extent(dimension).get()) == isl_bool_true;
    const bool borrows = is_constant ? !is_subscripted_row(*touch.use->expr, in_.scope.program.form) ||
                                           parameters_.rules_out_all(bad, runs)
                                     : parameters_.rules_out_ordinary(bad, runs);
    if (borrows) {
      touch.relation = touch.relation.apply_range(borrowing(dimension)).coalesce();
      outside = outside_of(touch.relation, row);
      bad = outside.domain().params().coalesce();
      if (parameters_.is_possible(bad) && parameters_.rules_out_ordinary(bad, runs)) return false;
    }
    // A subscript that runs up to a product such as n * m crosses rows on purpose, so assume nothing of it.
    if ((parameters_.involves_product(bad) && !parameters_.involves_product(row)) ||
        involves_whole(bad.gist(runs)))
      return false;
    assume_never(outside, instances, quote(*touch.use->expr) + " stays within its row.", touch);
    touch.relation = borrows ? touch.relation.intersect_range(row) : touch.relation;
    return true;
  }

  /// With every subscript and size below 2^((bits - 2) / rank), their sum of products fits.
  void assume_no_wrap(const Atom& wrap, const Touch& touch, NodeId node, const isl::set& instances) {
    std::vector<Term> parts = shape_.split(wrap.operands[0], sizes_);
    for (const Term size : sizes_) parts.push_back(terms_.without_rows(size));
    const std::string limit = to_string(power((wrap.type->bits - 2) / static_cast<int>(sizes_.size() + 1)));
    const isl::set small(isl_context(), "{ [x] : 0 <= x <= " + limit + " }");
    for (const Term part : parts) {
      assume_never(outside_of(as_relation({part}, node, instances), small), instances,
                   "The subscript of " + quote(*touch.use->expr) + " does not wrap around.", touch);
    }
  }

  void assume_multiples(const Touch& touch, const isl::set& instances) {
    for (const auto& [whole, factors] : shape_.multiples()) {
      Relaxation at_touch(in_, translator_, touch, instances);
      const std::string reason =
          "The strides of " + quote(*touch.use->expr) + " are multiples of each other.";
      const Term rest =
          divide_wide(terms_, Op::kRemainder, terms_.of_atom(whole), terms_.make(Polynomial{{factors, 1}}));
      for (const AtomId factor : factors) at_touch.assume_at_least(terms_.of_atom(factor), 1, reason);
      at_touch.assume_at_least(terms_.make(Polynomial{{factors, 1}}), 1, reason);
      for (const Int sign : {1, -1}) at_touch.assume_at_least(terms_.scale(rest, sign), 0, reason);
    }
  }

  /// Whether the source has this very subscript on a declared row, which C does not let it leave.
  bool is_promised_in_row(const Touch& touch, size_t dimension, Term subscript) {
    if (!shape_.is_declared() || in_.scope.program.form == InputForm::kLlvm) return false;
    const Expr* access = touch.use->expr;
    for (size_t k = rank() - 1; is_subscripted_row(*access, InputForm::kC); --k) {
      const auto index = in_.trace.values.find(access->operands[1].get());
      if (k == dimension)
        return index != in_.trace.values.end() &&
               terms_.modulo_bits(in_.trace.resolver().value(index->second), 64) == subscript;
      access = access->operands[0]->operands[0].get();
    }
    return false;
  }

  /// For a subscript with unknowns in it. False if it cannot be kept in its row.
  bool keep_data_in_row(Touch& touch, size_t dimension, Term subscript, const isl::set& instances) {
    const isl::map outside = outside_of(touch.relation, within(dimension));
    const isl::set bad = outside.domain().params().coalesce();
    if (!parameters_.is_possible(bad)) return true;
    const std::string claim = quote(*touch.use->expr) + " stays within its row";
    if (is_promised_in_row(touch, dimension, subscript)) {
      if (std::ranges::count(object_.trusted, claim, &Trusted::claim) == 0)
        object_.trusted.push_back(
            {claim, "Its subscript is data, and C does not let it leave the row.", touch.range});
    } else if (object_.is_written() && !parameters_.rules_out_ordinary(bad, instances.params())) {
      assume_never(outside, instances, claim + ".", touch);
    } else {
      return false;
    }
    touch.relation = touch.relation.intersect_range(within(dimension));
    return true;
  }

  /// For a touch with a subscript that is not affine, which leaves the others as they are.
  void relate_loosely(Touch& touch, const Translator::Cover& cover) {
    const bool is_element = touch.use->bytes != kNone && touch.use->type != nullptr;
    Diagnostic why =
        touch.use->call == nullptr
            ? in_.affinity.blame_address(*touch.use->expr)
            : Diagnostic{Severity::kWarning, "non-affine",
                         "In this call, " + quote(*touch.use->expr) + " is not affine.", touch.range};
    const std::optional<Span> span = shape_.loose_span_of(touch);
    const auto give_up = [&] { cover_everything(touch, cover.instances, is_element ? &why : nullptr); };
    if (!span) return give_up();

    Relaxation relaxation(in_, translator_, touch, cover.points);
    Span relaxed = *span;
    for (Term& row : touch.rows) row = relaxation.relax(row);
    for (Term& subscript : relaxed.subscripts) subscript = relaxation.relax(subscript);
    touch.relation = relaxation.for_all_data(
        stretched(relaxed, touch, in_.boxes.owner(touch.candidate->node), cover.points));
    for (size_t k = sizes_.size(); k > 0; --k) {
      const size_t dimension = object_.row_depth + k;
      if (!array_.extents[dimension]) continue;
      const bool is_kept = relaxation.has_data(relaxed.subscripts[k])
                               ? keep_data_in_row(touch, dimension, span->subscripts[k], cover.instances)
                               : keep_in_row(touch, dimension, cover.instances);
      if (!is_kept) return give_up();
    }
    const auto has_data = [&](Term term) { return relaxation.has_data(term); };
    const auto unknown =
        std::ranges::count_if(relaxed.subscripts, has_data) + std::ranges::count_if(touch.rows, has_data);
    touch.bounded = is_bounded(touch.relation);
    touch.exact = cover.exact && touch.use->certain && unknown == 0;
    if (unknown == 0 || !is_element || object_.base == kNone) return;
    const bool is_anywhere = !touch.bounded && unknown == static_cast<std::ptrdiff_t>(rank());
    why.notes.push_back("So " + quote(*touch.use->expr) + " is taken to touch any element " +
                        (is_anywhere ? "of its array." : "that this subscript may pick."));
    object_.warnings.push_back(std::move(why));
  }

  void relate(Touch& touch) {
    const NodeId node = in_.boxes.owner(touch.candidate->node);
    const Translator::Cover cover = cover_of(touch);
    touch.points = cover.points;
    // A row's length has to be right only where the array is touched.
    for (const Term size : sizes_) {
      if (!shape_.is_open(size)) translator_.value(terms_.without_rows(size), node, cover.instances);
    }
    assume_multiples(touch, cover.instances);
    const std::optional<Span> span = shape_.span_of(touch);
    if (!span) return relate_loosely(touch, cover);
    touch.relation = without_unknowns(stretched(*span, touch, node, cover.points));
    touch.bounded = span->length != kNone && (touch.use->call == nullptr || is_bounded(touch.relation));
    touch.exact = cover.exact && touch.use->certain && touch.bounded;
    for (size_t dimension = rank() - 1; dimension > object_.row_depth; --dimension) {
      if (!array_.extents[dimension] || keep_in_row(touch, dimension, cover.instances)) continue;
      const Diagnostic why{Severity::kWarning,
                           "non-affine",
                           quote(*touch.use->expr) + " runs across the rows of its array.",
                           touch.range,
                           {}};
      return cover_everything(touch, cover.instances, &why);
    }
    for (const AtomId wrap : span->wraps) assume_no_wrap(terms_.atom(wrap), touch, node, cover.points);
  }

  const Analyses& in_;
  Translator& translator_;
  Parameters& parameters_;
  Terms& terms_;
  Object& object_;
  Array& array_;
  Shape shape_;
  const std::vector<Term>& sizes_;
};

}  // namespace

void shape_object(const Analyses& in, Translator& translator, Object& object) {
  Relater(in, translator, object).run();
}

}  // namespace polyplay::model
