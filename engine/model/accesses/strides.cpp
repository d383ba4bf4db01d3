#include "model/accesses/strides.h"

#include <algorithm>

namespace polyplay::model {
namespace {

size_t degree(const Polynomial& polynomial) {
  size_t most = 0;
  for (const auto& [monomial, coefficient] : polynomial) most = std::max(most, monomial.size());
  return most;
}

Term made_positive(Terms& terms, Term stride) {
  const auto leading =
      std::ranges::max_element(terms[stride], {}, [](const auto& entry) { return entry.first.size(); });
  return leading->second < 0 ? terms.scale(stride, -1) : stride;
}

}  // namespace

Int content(const Terms& terms, Term term, Int start) {
  for (const auto& [monomial, coefficient] : terms[term]) {
    for (Int other = magnitude(coefficient); other != 0;) start = std::exchange(other, start % other);
  }
  return start;
}

std::vector<Term> infer_sizes(Terms& terms, const std::vector<Term>& offsets) {
  std::set<Term> strides;
  for (const Term offset : offsets) {
    std::map<Monomial, Polynomial> by_mover;
    for (const auto& [monomial, coefficient] : terms[offset]) {
      Monomial moving;
      Monomial fixed;
      for (const AtomId id : monomial) (terms.atom(id).latest == kNone ? fixed : moving).push_back(id);
      if (!moving.empty()) by_mover[moving][fixed] = coefficient;
    }
    for (auto& [mover, stride] : by_mover) {
      if (degree(stride) > 0) strides.insert(made_positive(terms, terms.make(std::move(stride))));
    }
  }
  std::vector<Term> sizes;
  while (!strides.empty()) {
    const Term size = std::ranges::min(strides, {}, [&](Term stride) {
      return std::tuple(degree(terms[stride]), terms[stride].size(), content(terms, stride, 0));
    });
    sizes.insert(sizes.begin(), size);
    for (const Term stride : std::exchange(strides, {})) {
      const Term outer = terms.divide(stride, size).first;
      if (degree(terms[outer]) > 0) strides.insert(made_positive(terms, outer));
    }
  }
  return sizes;
}

std::optional<Multiple> guess_multiple(Terms& terms, const std::vector<Term>& offsets,
                                       const std::set<AtomId>& row_lengths) {
  std::map<Monomial, NodeId> strides;  // With the innermost loop that has each.
  for (const Term offset : offsets) {
    for (const auto& [monomial, coefficient] : terms[offset]) {
      Monomial fixed = monomial;
      std::erase_if(fixed, [&](AtomId id) { return terms.atom(id).latest != kNone; });
      if (fixed.empty() || fixed == monomial) continue;
      strides[fixed] = std::max(strides[fixed], terms.latest(terms.make(Polynomial{{monomial, 1}})));
    }
  }
  for (Monomial inner; !strides.empty();) {
    const auto smallest = std::ranges::max_element(strides, {}, [&](const auto& entry) {
      const auto divides = [&](const auto& other) {
        return other != entry && std::ranges::includes(entry.first, other.first);
      };
      const auto is_row = [&](AtomId id) { return row_lengths.contains(id); };
      const Variable* variable = terms.atom(entry.first[0]).variable;
      const int lengths = variable != nullptr && variable->stand_in ? variable->stand_in->lengths : 0;
      return std::tuple(-lengths, std::ranges::none_of(strides, divides),
                        std::ranges::all_of(entry.first, is_row), entry.second);
    });
    const Monomial outer = strides.extract(smallest).key();
    Monomial whole;
    Monomial part;
    std::ranges::set_difference(outer, inner, std::back_inserter(whole));
    std::ranges::set_difference(inner, outer, std::back_inserter(part));
    if (!part.empty()) return whole.size() == 1 ? std::optional(Multiple{whole[0], part}) : std::nullopt;
    inner = outer;
  }
  return std::nullopt;
}

std::vector<Term> subscripts_of(Terms& terms, Term offset, const std::vector<Term>& sizes) {
  std::vector<Term> subscripts(sizes.size() + 1);
  for (size_t k = sizes.size(); k > 0; --k)
    std::tie(offset, subscripts[k]) = terms.divide(offset, sizes[k - 1]);
  subscripts[0] = offset;
  return subscripts;
}

}  // namespace polyplay::model
