// `cut`: splits a loop's iterations at one value of its variable.
#include "transform/call.h"
#include "transform/steps/splitting.h"
#include "transform/steps/table.h"
#include "transform/values.h"

namespace polyplay::transform::steps {
namespace {

void apply_cut(const Call& call) {
  const int id = call.loops()[0];
  call.need_affine(id);
  const Step::Word& at = call.required("at");
  const Place place = call.draft.locate(id);
  const bool ascending = call.draft.notes.at(id).sign > 0;
  const Boundary boundary = [&](const Leaf& leaf) {
    const isl::pw_aff point = read_number(at, leaf.instances.space(), call.terms(leaf, place.loops_above()));
    const isl::pw_aff value = formula_of(place.loop(), leaf);
    return ascending ? value.lt_set(point) : value.neg().ge_set(point);
  };
  split(call, place, {boundary}, 0, false);
}

}  // namespace

const StepKind kCut{
    .verb = "cut",
    .summary = "Split a loop's range in two",
    .example = "cut i at=n/2",
    .other_names = {"split"},
    .operands = {Argument::kLoop, 1, 1},
    .options = {{"at", Argument::kExpression, "the least value of the upper part", Option::kRequired},
                {"as", Argument::kNewName, "names for the two loops", Option::kList}},
    .apply = apply_cut,
};

}  // namespace polyplay::transform::steps
