// `fuse`: makes one loop of adjacent ones, aligned by the values of their variables.
#include <algorithm>
#include <numeric>

#include "support/limits.h"
#include "support/sorting.h"
#include "transform/call.h"
#include "transform/names.h"
#include "transform/offers.h"
#include "transform/repair/strategies.h"
#include "transform/steps/loop_marks.h"
#include "transform/steps/table.h"
#include "transform/values.h"
#include "transform/words.h"

namespace polyplay::transform::steps {
namespace {

constexpr int kLargestFusionShift = 16;

std::string first_statement(const Draft& draft, const Node& node) {
  return draft.scop().statements[leaves_under(node).at(0)->statement].name;
}

void check_adjacent(const Call& call, const Place& first, const Place& second) {
  const std::string both = call.spell(first.loop().id) + " and " + call.spell(second.loop().id);
  if (first.is_inside(second) || second.is_inside(first)) {
    call.fail("not-siblings", "`fuse` needs loops side by side, but " + both + " are nested.",
              {"`coalesce` makes one loop of nested ones."});
  }
  if (&first.parent() != &second.parent()) {
    call.fail("not-siblings", "`fuse` needs loops side by side, but " + both + " are inside different loops.",
              {"Fuse the loops around them first."});
  }
  if (first.position() + 1 != second.position()) {
    const std::string between = first_statement(call.draft, first.parent().children[first.position() + 1]);
    call.fail("not-adjacent",
              "`fuse` needs adjacent loops, but " + backticked(between) + " lies between " + both + ".",
              {"Try `move " + first_statement(call.draft, *second.node) + " before=" + between + "` first."});
  }
}

void absorb(Draft& draft, const Place& first, const Place& second) {
  Loop& loop = first.loop();
  const Loop& other = second.loop();
  LoopNotes& notes = draft.notes.at(loop.id);
  const LoopNotes& other_notes = draft.notes.at(other.id);

  const std::vector<const Leaf*> joining = leaves_under(*second.node);
  std::vector<const Leaf*> all = leaves_under(*first.node);
  all.insert(all.end(), joining.begin(), joining.end());
  loop.value = value_from(all, [&](const Leaf& leaf) {
    if (std::ranges::count(joining, &leaf) == 0) return formula_of(loop, leaf);
    return formula_of(other, leaf).scale(static_cast<long>(notes.sign) * other_notes.sign);
  });
  loop.step = std::gcd(loop.step, other.step);
  if (!other.tile || !loop.tile || other.tile->extent != loop.tile->extent) loop.tile.reset();
  add_marks(loop, other);
  loop.promote = loop.promote || other.promote;
  notes.aside = notes.aside && other_notes.aside;
  notes.packed.insert(other_notes.packed.begin(), other_notes.packed.end());
  notes.aliases.push_back(other.name);
  notes.aliases.insert(notes.aliases.end(), other_notes.aliases.begin(), other_notes.aliases.end());
  notes.requests.insert(notes.requests.end(), other_notes.requests.begin(), other_notes.requests.end());

  std::ranges::move(second.node->children, std::back_inserter(first.node->children));
  replace_child(second.parent(), second.position(), {});
}

void apply_fuse(const Call& call) {
  Draft& draft = call.draft;
  std::vector<int> ids = call.loops();
  const std::vector<std::string> names = call.new_names(1);
  for (const int id : ids) call.need_affine(id);
  sort_by(ids, [&](int id) { return draft.locate(id).position(); });
  for (size_t k = 1; k < ids.size(); ++k)
    check_adjacent(call, draft.locate(ids[k - 1]), draft.locate(ids[k]));
  for (size_t k = 1; k < ids.size(); ++k) absorb(draft, draft.locate(ids[0]), draft.locate(ids[k]));
  if (names.empty()) return;
  Loop& loop = draft.locate(ids[0]).loop();
  draft.notes.at(loop.id).aliases.push_back(loop.name);
  loop.name = names[0];
}

/// Delays each later loop by the smallest constant that makes the fusion legal.
void shift_before_fusing(Remedies& remedies) {
  remedies.add([loops = remedies.nest, step = remedies.step](Editor& editor) {
    for (int by = 1; by <= kLargestFusionShift; ++by) {
      Editor attempt = editor;
      for (size_t k = 1; k < loops.size(); ++k)
        attempt.run(kShift, {loops[k]}, {{"by", std::to_string(by * k)}});
      attempt.run(step);
      if (!attempt.is_legal()) continue;
      editor = std::move(attempt);
      return true;
    }
    return false;
  });
}

/// For a dependence whose distance grows with a parameter.
void shift_by_parameters(Remedies& remedies) {
  const std::string later = reference_to(remedies.before, remedies.nest.back());
  for (const char* times : {"", "2*"}) {
    for (const Parameter& parameter : remedies.before.scop().parameters)
      remedies.add_before(taking(make_step(kShift, {later}, {{"by", times + parameter.name}})));
  }
}

void repair_fuse(Remedies& remedies) {
  shift_before_fusing(remedies);
  for (const int loop : remedies.nest) reverse_first(remedies, loop);
  distribute_or_reverse_afterwards(remedies);
  mend_afterwards(remedies);
  shift_by_parameters(remedies);
}

void offer_fuse(OfferSite& site) {
  const std::vector<Node>& siblings = site.place.parent().children;
  const size_t position = site.place.position();
  if (position > 0 && siblings[position - 1].loop)
    site.offer({site.word(loop_of(siblings[position - 1]).id), site.self});
  if (position + 1 < siblings.size() && siblings[position + 1].loop)
    site.offer({site.self, site.word(loop_of(siblings[position + 1]).id)});
}

}  // namespace

const StepKind kFuse{
    .verb = "fuse",
    .summary = "Join two adjacent loops",
    .example = "fuse S0.i S1.i",
    .other_names = {"fusion", "merge"},
    .operands = {Argument::kLoop, 2, limits::kStatements},
    .options = {{"as", Argument::kNewName, "a name for the fused loop"}},
    .apply = apply_fuse,
    .repair = repair_fuse,
    .offer = offer_fuse,
};

}  // namespace polyplay::transform::steps
