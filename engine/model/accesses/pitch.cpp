#include "model/accesses/pitch.h"

namespace polyplay::model {
namespace {

/// A smaller stride is more likely to pick fields, or to slide a window, than to step over rows.
constexpr Int kLeastPitch = 16;
/// The assumption must leave room for at least this many rows. If not, the stride cuts one row into blocks.
constexpr Int kLeastRows = 4;

/// The pairs of the set's values that are at least `distance` apart.
isl::set apart_by(const isl::set& values, Int distance) {
  const isl::map far(isl_context(), "{ [x] -> [y] : y >= x + " + to_string(distance) + " }");
  return far.intersect_domain(values).intersect_range(values).wrap();
}

}  // namespace

void assume_rows_apart(const Analyses& in, Translator& translator, const Object& object, Shape& shape) {
  Terms& terms = in.terms;
  Parameters& parameters = translator.parameters();
  std::vector<std::pair<const Touch*, Term>> offsets;
  std::set<Int> pitches;
  for (const Touch& touch : object.touches) {
    const std::optional<Span> span = shape.span_of(touch);
    if (!span || !touch.bounded || span->length != Terms::kOne) return;
    offsets.emplace_back(&touch, span->subscripts[0]);
    std::set<Int> strides;
    for (const auto& [monomial, coefficient] : terms[span->subscripts[0]]) {
      if (monomial.size() == 1 && terms.atom(monomial[0]).latest != kNone)
        strides.insert(magnitude(coefficient));
    }
    if (touch.writes && strides.size() > 1)
      pitches.insert(strides.upper_bound(std::max(*strides.begin(), kLeastPitch - 1)), strides.end());
  }
  for (const Int pitch : pitches) {
    isl::set rows(isl_context(), "{ [x] : false }");
    isl::set columns = rows;
    for (const auto& [touch, offset] : offsets) {
      Polynomial row;
      for (const auto& [monomial, coefficient] : terms[offset]) {
        if (monomial.empty() || coefficient % pitch == 0)
          row[monomial] = floor_quotient(coefficient + pitch / 2, pitch);
      }
      const isl::set& instances = touch->points;
      const auto range = [&, node = in.boxes.owner(touch->candidate->node)](Term term) {
        return without_unknowns(
            translator.value(term, node, instances).as_map().intersect_domain(instances).range());
      };
      const Term index = terms.make(std::move(row));
      rows = rows.unite(range(index)).coalesce();
      columns = columns.unite(range(terms.subtract(offset, terms.scale(index, pitch)))).coalesce();
    }
    const isl::set overlapping = apart_by(columns, pitch).params().coalesce();
    const isl::set tall = apart_by(rows, kLeastRows - 1).params();
    if (!parameters.is_possible(overlapping) || !parameters.is_possible(tall) ||
        parameters.rules_out_ordinary(overlapping, tall))
      continue;
    const std::string reason =
        "The rows of `" + object.array.name + "`, " + to_string(pitch) + " elements apart, do not overlap.";
    parameters.assume_never(overlapping.intersect(apart_by(rows, 1).params()), rows, reason,
                            object.touches[0].range);
  }
}

}  // namespace polyplay::model
