#include "model/accesses/hull.h"

#include <isl/mat.h>

#include <algorithm>
#include <bit>

#include "model/accesses/relaxation.h"
#include "model/symbolic/evaluator.h"

namespace polyplay::model {
namespace {

/// Each product in a bound stays below 2^56, so that their sum fits in 64 bits.
constexpr int kProductBits = 56;
constexpr size_t kMostBounds = 16;
constexpr int kDeepestBounds = 8;

/// Fixed terms.
struct Bounds {
  Term low = Terms::kZero;
  Term high = Terms::kZero;
};

/// The least or greatest of the terms, or kNone if too many of them can be it.
Term extremum_of(Terms& terms, Atom::Kind kind, const std::vector<Term>& all) {
  std::vector<Term> rivals;
  for (const Term term : all) {
    const auto near = std::ranges::find_if(
        rivals, [&](Term other) { return terms.as_constant(terms.subtract(term, other)).has_value(); });
    if (near == rivals.end()) {
      rivals.push_back(term);
    } else {
      *near = terms.extremum(kind, *near, term);
    }
  }
  if (rivals.empty() || rivals.size() > kMostBounds) return kNone;
  // In pairs, because the C for an extremum has each operand twice.
  for (size_t k = 0; k + 1 < rivals.size(); k += 2)
    rivals.push_back(terms.extremum(kind, rivals[k], rivals[k + 1]));
  return rivals.back();
}

Int to_int(const isl::val& value) {
  Int result = 0;
  for (const char digit : to_text(value.abs())) result = 10 * result + (digit - '0');
  return value.is_neg() ? -result : result;
}

/// The bounds of values at one touch. They hold once `assume` has been called.
class Bounder {
 public:
  Bounder(const Analyses& in, Translator& translator, const Touch& touch, IndexScans* scans)
      : in_(in),
        terms_(in.terms),
        translator_(translator),
        touch_(touch),
        instances_(touch.points),
        scans_(scans) {}

  std::optional<Bounds> of(Term term, int depth = 0) {
    if (depth > kDeepestBounds) return std::nullopt;
    std::map<Monomial, Polynomial> by_stride;
    for (const auto& [monomial, coefficient] : terms_[term]) {
      Monomial fixed;
      Monomial moving;
      for (const AtomId id : monomial) (is_fixed(id) ? fixed : moving).push_back(id);
      by_stride[fixed][moving] = coefficient;
    }
    Bounds sum;
    for (auto& [stride, moving] : by_stride) {
      const std::optional<Bounds> part = of_moving(terms_.make(std::move(moving)), depth);
      if (!part) return std::nullopt;
      if (part->low != part->high) {
        for (const AtomId id : stride) at_least_.emplace(terms_.of_atom(id), 0);
      }
      const Term factor = terms_.make(Polynomial{{stride, 1}});
      sum = {terms_.add(sum.low, terms_.multiply(factor, part->low)),
             terms_.add(sum.high, terms_.multiply(factor, part->high))};
    }
    return sum;
  }

  void assume(const Bounds& bounds) {
    Relaxation relaxation(in_, translator_, touch_, instances_);
    const std::string reason = "The overlap test can bound " + quote(*touch_.use->expr) + ".";
    std::map<AtomId, int> bits;
    const auto limit_factors = [&](Term term) {
      for (const auto& [monomial, coefficient] : terms_[term]) {
        const int spare = kProductBits - static_cast<int>(std::bit_width(static_cast<uint64_t>(
                                             std::min(magnitude(coefficient), power(kProductBits - 1)))));
        for (const AtomId id : monomial) {
          int& most = bits.try_emplace(id, kProductBits).first->second;
          most = std::min(most, spare / static_cast<int>(monomial.size()));
        }
      }
    };
    for (const Term end : {bounds.low, bounds.high}) {
      limit_factors(end);
      terms_.for_each_atom(end, [&](AtomId id) {
        if (terms_.atom(id).kind != Atom::kLoad && terms_.atom(id).origin == nullptr)
          std::ranges::for_each(terms_.atom(id).operands, limit_factors);
      });
    }
    for (const auto& [value, least] : at_least_) relaxation.assume_at_least(value, least, reason);
    for (const auto& [id, most] : bits) {
      for (const Int sign : {1, -1})
        relaxation.assume_at_least(terms_.scale(terms_.of_atom(id), sign), -power(most), reason);
    }
  }

 private:
  bool is_fixed(AtomId id) const {
    return in_.affinity.is_printable(id) && in_.affinity.is_affine(terms_.of_atom(id)) &&
           !terms_.is_pointer(id);
  }

  /// For a sum of products that have no fixed factors.
  std::optional<Bounds> of_moving(Term term, int depth) {
    if (terms_.as_constant(term)) return Bounds{term, term};
    if (const std::optional<Bounds> whole = by_isl(term)) return whole;
    Polynomial affine;
    Bounds sum;
    for (const auto& [monomial, coefficient] : terms_[term]) {
      if (in_.affinity.is_affine(terms_.make(Polynomial{{monomial, 1}}))) {
        affine[monomial] = coefficient;
        continue;
      }
      Bounds product{terms_.constant(coefficient), terms_.constant(coefficient)};
      for (const AtomId id : monomial) {
        const std::optional<Bounds> factor = of_atom(id, depth + 1);
        if (!factor) return std::nullopt;
        if (monomial.size() > 1) at_least_.emplace(factor->low, 0);
        product = {terms_.multiply(product.low, factor->low), terms_.multiply(product.high, factor->high)};
      }
      if (coefficient < 0) std::swap(product.low, product.high);
      sum = {terms_.add(sum.low, product.low), terms_.add(sum.high, product.high)};
    }
    const std::optional<Bounds> rest = by_isl(terms_.make(std::move(affine)));
    if (!rest) return std::nullopt;
    return Bounds{terms_.add(sum.low, rest->low), terms_.add(sum.high, rest->high)};
  }

  std::optional<Bounds> of_atom(AtomId id, int depth) {
    if (const std::optional<Bounds> direct = by_isl(terms_.of_atom(id))) return direct;
    Atom atom = terms_.atom(id);
    if (atom.kind == Atom::kLoad) {
      const std::optional<IndexScans::Scan> scan = scans_ != nullptr ? scans_->of_load(id) : std::nullopt;
      if (!scan) return std::nullopt;
      // The guard sees an unsigned value with its top bit set as a negative one.
      if (!atom.type->is_signed) at_least_.emplace(scan->least, 0);
      return Bounds{scan->least, scan->greatest};
    }
    const bool divides = is_division(atom, Op::kDivide) && terms_.is_fixed(atom.operands[1]) &&
                         in_.affinity.is_affine(atom.operands[1]);
    const bool is_monotone = divides || atom.kind == Atom::kFloor || atom.kind == Atom::kQuotient ||
                             atom.kind == Atom::kMin || atom.kind == Atom::kMax;
    if (!is_monotone && atom.kind != Atom::kWrap) return std::nullopt;
    Atom high = atom;
    for (size_t k = 0; k < (divides ? 1 : atom.operands.size()); ++k) {
      const std::optional<Bounds> operand = of(atom.operands[k], depth);
      if (!operand) return std::nullopt;
      atom.operands[k] = operand->low;
      high.operands[k] = operand->high;
    }
    if (divides) at_least_.emplace(atom.operands[1], 1);
    if (divides || atom.kind == Atom::kWrap) {
      at_least_.emplace(atom.operands[0], IntegerRange(*atom.type).low);
      at_least_.emplace(terms_.scale(high.operands[0], -1), -IntegerRange(*atom.type).high);
      if (!divides) return Bounds{atom.operands[0], high.operands[0]};
    }
    atom.origin = high.origin = nullptr;
    return Bounds{terms_.rebuild(std::move(atom)), terms_.rebuild(std::move(high))};
  }

  /// The tightest of the constraints in each convex piece of the term's range, and the widest of the pieces.
  std::optional<Bounds> by_isl(Term term) {
    if (terms_.as_constant(term)) return Bounds{term, term};
    Relaxation relaxation(in_, translator_, touch_, instances_);
    const isl::pw_aff value =
        translator_.value(relaxation.relax(term), in_.boxes.owner(touch_.candidate->node), instances_);
    const isl::set values = relaxation.for_all_data(value.as_map().intersect_domain(instances_)).range();
    const isl::set range =
        isl::manage(isl_set_remove_redundancies(isl_set_remove_divs(values.copy()))).coalesce();
    std::vector<Term> lows;
    std::vector<Term> highs;
    range.foreach_basic_set([&](const isl::basic_set& piece) {
      std::vector<Term> below;
      std::vector<Term> above;
      add_constraints(piece, below, above);
      lows.push_back(extremum_of(terms_, Atom::kMax, below));
      highs.push_back(extremum_of(terms_, Atom::kMin, above));
    });
    if (std::ranges::count(lows, kNone) + std::ranges::count(highs, kNone) > 0) return std::nullopt;
    const Bounds bounds{extremum_of(terms_, Atom::kMin, lows), extremum_of(terms_, Atom::kMax, highs)};
    return bounds.low == kNone || bounds.high == kNone ? std::nullopt : std::optional(bounds);
  }

  void add_constraints(const isl::basic_set& piece, std::vector<Term>& below, std::vector<Term>& above) {
    const int parameters = parameter_count(piece);
    for (const auto matrix_of : {isl_basic_set_equalities_matrix, isl_basic_set_inequalities_matrix}) {
      const std::unique_ptr<isl_mat, isl_mat* (*)(isl_mat*)> rows(
          matrix_of(piece.get(), isl_dim_set, isl_dim_cst, isl_dim_param, isl_dim_div), isl_mat_free);
      for (int row = 0; row < isl_mat_rows(rows.get()); ++row) {
        const auto at = [&](int column) {
          return to_int(isl::manage(isl_mat_get_element_val(rows.get(), row, column)));
        };
        const Int own = at(0);
        if (own == 0) continue;
        Polynomial rest{{{}, at(1)}};
        for (int k = 0; k < parameters; ++k)
          rest[translator_.parameters().find(piece, k)->monomial] = at(k + 2);
        // own·x + rest >= 0.
        const Term quotient = terms_.division(Atom::kFloor, terms_.make(std::move(rest)), magnitude(own));
        const Term bound = own < 0 ? quotient : terms_.scale(quotient, -1);
        const bool is_equality = matrix_of == isl_basic_set_equalities_matrix;
        if (own > 0 || is_equality) below.push_back(bound);
        if (own < 0 || is_equality) above.push_back(bound);
      }
    }
  }

  const Analyses& in_;
  Terms& terms_;
  Translator& translator_;
  const Touch& touch_;
  isl::set instances_;
  IndexScans* scans_;
  std::set<std::pair<Term, Int>> at_least_;
};

}  // namespace

std::optional<isl::set> hull_of(const Analyses& in, Translator& translator, const Object& object,
                                IndexScans* scans) {
  Terms& terms = in.terms;
  const Int unit = object.array.element_bytes;
  const auto& extents = object.array.extents;
  if (unit == 0 || extents.empty() ||
      !std::all_of(extents.begin() + 1, extents.end(), [](const auto& one) { return one.has_value(); }))
    return std::nullopt;
  std::vector<std::pair<Bounder, Bounds>> found;
  std::vector<Term> lows;
  std::vector<Term> highs;
  isl::set touched = all_parameters().complement();
  for (const Touch& touch : object.touches) {
    if (touch.offset == kNone || touch.use->bytes == kNone) return std::nullopt;
    if (touch.relation.is_empty()) continue;
    const Term offset = terms.without_rows(touch.offset);
    const Term end = terms.add(offset, terms.without_rows(terms.modulo_bits(touch.use->bytes, 64)));
    const auto [start, start_rest] = terms.divide(offset, terms.constant(unit));
    const auto [past, past_rest] = terms.divide(end, terms.constant(unit));
    Bounder bounder(in, translator, touch, scans);
    const std::optional<Bounds> first = start_rest == Terms::kZero ? bounder.of(start) : std::nullopt;
    const std::optional<Bounds> last =
        first && past_rest == Terms::kZero ? bounder.of(terms.add_constant(past, -1)) : std::nullopt;
    if (!first || !last) return std::nullopt;
    found.emplace_back(std::move(bounder), Bounds{first->low, last->high});
    lows.push_back(first->low);
    highs.push_back(last->high);
    touched = touched.unite(touch.relation.domain().params()).coalesce();
  }
  const Bounds all{extremum_of(terms, Atom::kMin, lows), extremum_of(terms, Atom::kMax, highs)};
  for (const Term end : {all.low, all.high}) {
    if (end == kNone || !terms.is_fixed(end)) return std::nullopt;
  }
  for (auto& [bounder, bounds] : found) bounder.assume(bounds);

  const isl::set elements = isl::set::universe(object.everything.space());
  const auto value = [&](Term end, const char* suffix) {
    if (terms.as_constant(end)) return elements.pw_aff_on_domain(to_val(terms.as_constant(end).value_or(0)));
    return elements.param_pw_aff_on_domain(
        translator.parameters().id_of_term(end, object.array.name + suffix));
  };
  const isl::multi_aff subscripts = isl::multi_aff::identity_on_domain(elements.space());
  const int inner = static_cast<int>(extents.size()) - 1;
  const isl::pw_aff offset = subscripts.at(inner);
  isl::set hull = offset.ge_set(value(all.low, "_first")).intersect(offset.le_set(value(all.high, "_last")));
  for (int k = 0; k < inner; ++k) hull = isl::manage(isl_set_fix_si(hull.release(), isl_dim_set, k, 0));
  return hull.intersect_params(touched);
}

}  // namespace polyplay::model
