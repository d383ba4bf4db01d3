#include "transform/steps/skewing.h"

#include <algorithm>

#include "support/numbers.h"
#include "transform/call.h"
#include "transform/names.h"
#include "transform/perfect.h"
#include "transform/values.h"
#include "transform/words.h"

namespace polyplay::transform::steps {

void add_to(const Call& call, int id, const std::function<isl::pw_aff(const Leaf&)>& amount) {
  const Place place = call.draft.locate(id);
  const std::vector<const Leaf*> leaves = leaves_under(*place.node);
  std::vector<const Leaf*> chosen;
  for (const Step::Word& word : call.list("only")) {
    const std::vector<const Leaf*> named = find_leaves(call.draft, word);
    if (std::ranges::find_first_of(named, leaves) == named.end()) {
      call.fail("not-inside", backticked(word.text) + " is not inside " + call.spell(id) + ".");
    }
    chosen.insert(chosen.end(), named.begin(), named.end());
  }
  place.loop().value = value_from(leaves, [&](const Leaf& leaf) {
    const isl::pw_aff value = formula_of(place.loop(), leaf);
    return chosen.empty() || std::ranges::count(chosen, &leaf) > 0 ? value.add(amount(leaf)) : value;
  });
}

void add_multiple(const Call& call, int id, int by, long long factor) {
  call.need_affine(id);
  call.need_affine(by);
  if (call.nested({id, by})[0] == id) make_perfect(call, id, by);
  const Loop& other = call.draft.locate(by).loop();
  add_to(call, id, [&](const Leaf& leaf) { return formula_of(other, leaf).scale(to_val(factor)); });
}

}  // namespace polyplay::transform::steps
