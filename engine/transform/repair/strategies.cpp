#include "transform/repair/strategies.h"

#include <algorithm>
#include <limits>

#include "transform/names.h"
#include "transform/permutable.h"
#include "transform/steps/table.h"

namespace polyplay::transform {
namespace {

constexpr int kLargestGuess = 4;  ///< For a factor or a shift that is tried and not computed.

std::set<int> loops_under(Draft& draft, int top) {
  std::set<int> ids;
  for_each_loop(*draft.locate(top).node, [&](const Loop& loop) { ids.insert(loop.id); });
  return ids;
}

bool on_pieces(Editor& editor, const Step& step, int top, const std::vector<int>& operands) {
  const std::vector<Statements> groups = components_of(editor.draft, top);
  if (groups.size() < 2) return false;
  std::vector<std::string> names;
  names.reserve(operands.size());
  for (const int id : operands) names.push_back(name_of(editor.draft.locate(id).loop()));
  const Statements innermost = statements_under(*editor.draft.locate(operands.back()).node);
  editor.distribute(top, groups);
  bool taken = false;
  for (const Statements& group : groups) {
    const auto member = std::ranges::find_first_of(group, innermost);
    if (member == group.end()) continue;
    Step part = taken ? with_option(step, "as", "") : step;
    for (size_t k = 0; k < names.size(); ++k)
      part.operands[k].text = editor.statement_name(*member) + "." + names[k];
    Editor attempt = editor;
    attempt.run(part);
    if (!attempt.is_legal()) continue;
    editor = std::move(attempt);
    taken = true;
  }
  return taken;
}

bool distribute_or_reverse(Editor& editor) {
  std::set<int> reversed;
  for (int left = 2 * kLargestGuess; left > 0; --left) {
    Draft& draft = editor.draft;
    std::vector<Violation> violations =
        find_violations(draft.scop(), draft.subject->dependences, draft.schedule);
    if (violations.empty()) return true;
    std::erase_if(violations,
                  [](const Violation& v) { return v.cause != Violation::kReversed || v.loop < 0; });
    if (violations.empty()) return false;
    const int loop = std::ranges::min(violations, {}, [&](const Violation& v) {
                       return draft.locate(v.loop).above.size();
                     }).loop;
    const std::vector<int> chain = perfect_chain(*draft.locate(loop).node);
    if (const std::vector<Statements> groups = components_of(draft, loop); groups.size() > 1) {
      editor.distribute(loop, groups);
    } else if (reversed.insert(loop).second) {
      editor.run(steps::kReverse, {loop});
    } else if (chain.size() > 1) {
      editor.skew(loop, chain[1], 1);
    } else {
      return false;
    }
  }
  return false;
}

/// Fuses the loops under `top`, and then makes those down to `depth` permutable.
void fuse_first(Remedies& remedies, int top, size_t depth) {
  Draft& before = remedies.before;
  if (loops_under(before, top).size() == perfect_chain(*before.locate(top).node).size()) return;
  remedies.add_before([=](Editor& editor) {
    fuse_siblings(editor, top);
    std::set<int> loops = loops_under(editor.draft, top);
    std::erase_if(loops, [&](int loop) { return editor.draft.locate(loop).above.size() > depth; });
    return make_permutable(editor, top, loops);
  });
}

void prepare_loops(Remedies& remedies, const std::set<int>& band, size_t depth) {
  const int top = remedies.nest[0];
  remedies.add_before([=](Editor& editor) { return make_permutable(editor, top, band); });
  for (const int loop : band) {
    if (loop != top) reverse_first(remedies, loop);
  }
  fuse_first(remedies, top, depth);
}

/// Runs `sink` later along the loop, with the statements that then have to follow it.
void delay(Remedies& remedies, int loop, int sink, int amount) {
  remedies.add([=, step = remedies.step](Editor& editor) {
    editor.run(step);
    const Statements inside = statements_under(*editor.draft.locate(loop).node);
    for (Statements late{sink}; late.size() < inside.size();) {
      Editor attempt = editor;
      attempt.run(steps::kShift, {loop},
                  {{"by", std::to_string(amount)}, {"only", editor.statement_names(late)}});
      const Draft& draft = attempt.draft;
      const std::vector<Violation> left =
          find_violations(draft.scop(), draft.subject->dependences, draft.schedule, Wanted::kFirst);
      if (left.empty()) {
        editor = std::move(attempt);
        return true;
      }
      if (!inside.contains(left[0].dependence.sink) || !late.insert(left[0].dependence.sink).second) break;
    }
    return false;
  });
}

}  // namespace

void prepare_band(Remedies& remedies) {
  const Place last = remedies.before.locate(remedies.nest.back());
  std::set<int> band;
  for (const Node* node : chain_between(remedies.before.locate(remedies.nest[0]), last))
    band.insert(loop_of(*node).id);
  prepare_loops(remedies, band, last.above.size());
}

void prepare_whole_nest(Remedies& remedies) {
  prepare_loops(remedies, loops_under(remedies.before, remedies.nest[0]), std::numeric_limits<size_t>::max());
}

void reverse_first(Remedies& remedies, int loop) {
  remedies.add_before(taking(make_step(steps::kReverse, {reference_to(remedies.before, loop)})));
}

void let_another_loop_carry(Remedies& remedies) {
  const int loop = remedies.nest[0];
  const Place place = remedies.before.locate(loop);
  const std::vector<int> chain = perfect_chain(*place.node);
  for (size_t k = 1; k < chain.size(); ++k) {
    for (const bool skewed : {false, true}) {
      remedies.add_before([=](Editor& editor) {
        if (skewed && !make_permutable(editor, loop,
                                       {chain.begin(), chain.begin() + static_cast<std::ptrdiff_t>(k) + 1}))
          return false;
        if (skewed) editor.skew(chain[k], loop, 1);
        editor.run(steps::kInterchange, {loop, chain[k]});
        return true;
      });
    }
  }
  if (!place.parent().loop) return;
  const int outer = loop_of(place.parent()).id;
  remedies.add_before([=](Editor& editor) {
    if (!make_permutable(editor, outer, {loop})) return false;
    editor.skew(outer, loop, 1);
    return true;
  });
}

void take_on_distributed_pieces(Remedies& remedies) {
  remedies.add([step = remedies.step, top = remedies.nest[0], operands = remedies.operands](Editor& editor) {
    return on_pieces(editor, step, top, operands);
  });
}

void try_small_amounts(Remedies& remedies, const std::string& key) {
  for (int amount = 1; amount <= kLargestGuess; ++amount) {
    remedies.add(taking(with_option(remedies.step, key, std::to_string(amount))));
    remedies.add(taking(with_option(remedies.step, key, std::to_string(-amount))));
  }
}

void distribute_or_reverse_afterwards(Remedies& remedies) {
  remedies.add([take = taking(remedies.step)](Editor& editor) {
    return take(editor) && distribute_or_reverse(editor);
  });
}

void mend_afterwards(Remedies& remedies) {
  const Violation& first = remedies.violations[0];
  if (first.cause != Violation::kReversed) return;
  const auto may_use = [&](const StepKind& kind) { return &kind != &kind_of(remedies.step); };
  const int sink = first.dependence.sink;
  const int source = first.dependence.source;
  const int broken = first.loop;
  if (broken < 0 && may_use(steps::kMove)) {
    remedies.add_after([=](Editor& editor) {
      editor.run(make_step(steps::kMove, {editor.statement_name(source)},
                           {{"before", editor.statement_name(sink)}}));
    });
  }
  if (broken >= 0 && may_use(steps::kReverse))
    remedies.add_after([=](Editor& editor) { editor.run(steps::kReverse, {broken}); });

  Draft& after = remedies.after;
  std::vector<int> around;  // The loops around both ends, innermost first.
  for_each_node(after.root(), [&](const Node& node, const std::vector<const Loop*>&) {
    if (!node.loop) return;
    const Statements inside = statements_under(node);
    if (inside.contains(source) && inside.contains(sink)) around.insert(around.begin(), node.loop->id);
  });
  for (int amount = 1; amount <= kLargestGuess; ++amount) {
    for (const int loop : around) {
      if (broken >= 0 && loop != broken && after.locate(loop).is_inside(after.locate(broken))) {
        if (may_use(steps::kSkew))
          remedies.add_after([=](Editor& editor) { editor.skew(broken, loop, amount); });
      } else if (source != sink && may_use(steps::kShift)) {
        delay(remedies, loop, sink, amount);
      }
    }
  }
}

void try_other_loops(Remedies& remedies, const std::function<bool(const Node&)>& suits) {
  if (remedies.operands.size() != 1) return;
  Draft& before = remedies.before;
  const Place place = before.locate(remedies.operands[0]);
  std::vector<int> others;
  for_each_loop(*place.node, [&](const Loop& loop) { others.push_back(loop.id); });
  const std::vector<const Loop*> around = place.loops_above();
  for (size_t k = around.size(); k-- > 0;) others.push_back(around[k]->id);
  for (const int loop : others) {
    if (loop == remedies.operands[0] || (suits && !suits(*before.locate(loop).node))) continue;
    Step other = remedies.step;
    other.operands[0].text = reference_to(before, loop);
    remedies.add_weaker(other);
  }
}

}  // namespace polyplay::transform
