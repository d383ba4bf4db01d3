#include "transform/remedies.h"

#include <algorithm>

#include "support/sorting.h"
#include "transform/names.h"
#include "transform/straighten.h"
#include "transform/words.h"

namespace polyplay::transform {
namespace {

constexpr int kLargestGuess = 4;  ///< For a factor or a shift that is tried and not computed.
constexpr int kLargestFusionShift = 16;

Step with_option(Step step, const std::string& key, const std::string& value) {
  std::erase_if(step.options, [&](const auto& option) { return lower_case(option.first) == key; });
  if (!value.empty()) step.options.emplace_back(key, Step::Word{value, {}});
  return step;
}

std::string option_of(const Step& step, const std::string& key) {
  for (const auto& [name, value] : step.options) {
    if (lower_case(name) == key) return value.text;
  }
  return {};
}

/// For a step that has been applied, so that the option is a number if it is there.
long long number_of(const Step& step, const std::string& key, long long absent) {
  const std::string text = option_of(step, key);
  return text.empty() ? absent : std::stoll(text);
}

std::set<int> loops_under(Draft& draft, int top) {
  std::set<int> ids;
  for_each_loop(*draft.locate(top).node, [&](const Loop& loop) { ids.insert(loop.id); });
  return ids;
}

/// Distributes `top`, and takes the step on each piece that allows it.
bool on_pieces(Editor& editor, const Step& step, int top, const std::vector<int>& operands) {
  const std::vector<Statements> groups = components_of(editor.draft, top);
  if (groups.size() < 2) return false;
  std::vector<std::string> names;
  names.reserve(operands.size());
  for (const int id : operands) names.push_back(name_of(editor.draft.locate(id).loop()));
  const Statements innermost = statements_under(*editor.draft.locate(operands.back()).node);
  editor.distribute(top, groups);
  if (lower_case(step.verb) == "distribute") return true;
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

/// Distributes or reverses each loop at which the order breaks, from the first such loop on.
bool untangle(Editor& editor) {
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
      editor.run("reverse", {loop});
    } else if (chain.size() > 1) {
      editor.skew(loop, chain[1], 1);
    } else {
      return false;
    }
  }
  return false;
}

class Adviser {
 public:
  Adviser(Draft before, const Step& step, Draft after, const std::vector<Violation>& violations)
      : before_(std::move(before)),
        after_(std::move(after)),
        step_(step),
        verb_(lower_case(step.verb)),
        violations_(violations) {
    if (verb_ != "move" && verb_ != "expand" && verb_ != "schedule" && verb_ != "auto") {
      operands_ = find_loops(before_, step.operands);
      nest_ = operands_;
      sort_by(nest_, [&](int id) {
        return std::pair(before_.locate(id).above.size(), before_.locate(id).position());
      });
    }
    find_scalars();
  }

  std::vector<Remedy> advise() {
    if (!expand_.operands.empty()) add(take(step_));
    if (is_any({"parallel", "vectorize"})) allow_reductions();
    if (is_any({"tile", "interchange", "jam", "matrix", "wavefront"})) prepare_band();
    if (verb_ == "fuse") prepare_fusion();
    if (verb_ == "jam") lower_factor();
    if (is_any({"skew", "shift"})) change_amount();
    if (is_any({"tile", "interchange", "jam", "reverse", "parallel", "vectorize", "distribute"})) {
      add([step = step_, top = nest_[0], operands = operands_](Editor& e) {
        return on_pieces(e, step, top, operands);
      });
    }
    if (is_any({"reverse", "parallel", "vectorize", "distribute", "fuse"})) unburden(nest_[0]);
    if (verb_ == "tile") tile_fewer();
    if (is_any({"schedule", "matrix", "interchange", "skew", "shift", "wavefront", "fuse"}))
      add([step = step_](Editor& e) { return take(step)(e) && untangle(e); });
    mend_afterwards();
    if (verb_ == "fuse") shift_by_parameters();
    if (is_any({"reverse", "parallel", "vectorize", "distribute"})) try_other_loops();
    if (verb_ == "jam") {
      Step unroll = step_;
      unroll.verb = "unroll";
      remedies_.push_back(take(unroll));
    }
    return std::move(remedies_);
  }

 private:
  bool is_any(std::initializer_list<const char*> verbs) const { return std::ranges::count(verbs, verb_) > 0; }

  static Remedy take(const Step& step) {
    return [step](Editor& editor) {
      editor.run(step);
      return true;
    };
  }

  /// Scalars in the way are expanded first.
  void add(const Remedy& remedy) {
    remedies_.emplace_back([expand = expand_, remedy](Editor& editor) {
      if (!expand.operands.empty()) editor.run(expand);
      return remedy(editor);
    });
  }

  void add_before(const Remedy& preparation) {
    add([preparation, step = step_](Editor& editor) { return preparation(editor) && take(step)(editor); });
  }

  void add_after(const std::function<void(Editor&)>& mend) {
    add([mend, step = step_](Editor& editor) {
      editor.run(step);
      mend(editor);
      return true;
    });
  }

  void find_scalars() {
    std::set<std::string> names;
    for (const Violation& violation : violations_) {
      const Array& array = before_.scop().arrays[violation.dependence.array];
      if (array.variable != nullptr && array.is_scalar()) names.insert(array.name);
    }
    // Cells do not help a value that really passes from one iteration to another.
    for (const Violation& violation : violations_) {
      const Dependence& broken = violation.dependence;
      const bool carried = violation.cause == Violation::kParallel && broken.kind == Dependence::kFlow &&
                           broken.source == broken.sink;
      if (carried) names.erase(before_.scop().arrays[broken.array].name);
    }
    for (const std::string& name : names) {
      Editor attempt(before_);
      try {
        attempt.run(make_step("expand", {name}));
      } catch (const Error&) {
        continue;
      }
      if (attempt.is_legal()) expand_.operands.push_back({name, {}});
    }
  }

  void allow_reductions() {
    std::set<std::string> names;
    for (const Violation& violation : violations_) {
      const std::optional<Reduction>& reduction =
          before_.scop().statements[violation.dependence.source].reduction;
      if (reduction && reduction->array == violation.dependence.array)
        names.insert(before_.scop().arrays[reduction->array].name);
    }
    if (names.empty()) return;
    if (const std::string own = option_of(step_, "reduce"); !own.empty()) names.insert(own);
    add(take(with_option(step_, "reduce", joined({names.begin(), names.end()}, ","))));
  }

  void prepare_band() {
    const int top = nest_[0];
    std::set<int> band;
    if (verb_ == "jam") band = loops_under(before_, top);
    for (const Node* node : chain_between(before_.locate(top), before_.locate(nest_.back())))
      band.insert(loop_of(*node).id);
    add_before([=](Editor& editor) { return straighten(editor, top, band); });
    for (const int loop : band) {
      if (loop != top) add_before(take(make_step("reverse", {reference_to(before_, loop)})));
    }
    if (loops_under(before_, top).size() == perfect_chain(*before_.locate(top).node).size()) return;
    const size_t depth = verb_ == "jam" ? band.size() : before_.locate(nest_.back()).above.size();
    add_before([=, all = verb_ == "jam"](Editor& editor) {
      fuse_siblings(editor, top);
      std::set<int> loops = loops_under(editor.draft, top);
      std::erase_if(loops, [&](int loop) { return !all && editor.draft.locate(loop).above.size() > depth; });
      return straighten(editor, top, loops);
    });
  }

  void prepare_fusion() {
    const std::vector<int> loops = nest_;
    add([loops, step = step_](Editor& editor) {
      for (int by = 1; by <= kLargestFusionShift; ++by) {
        Editor attempt = editor;
        for (size_t k = 1; k < loops.size(); ++k)
          attempt.run("shift", {loops[k]}, {{"by", std::to_string(by * k)}});
        attempt.run(step);
        if (!attempt.is_legal()) continue;
        editor = std::move(attempt);
        return true;
      }
      return false;
    });
    for (const int loop : loops) add_before(take(make_step("reverse", {reference_to(before_, loop)})));
  }

  /// For a dependence whose distance grows with a parameter.
  void shift_by_parameters() {
    const std::string later = reference_to(before_, nest_.back());
    for (const char* times : {"", "2*"}) {
      for (const Parameter& parameter : before_.scop().parameters) {
        add_before(take(make_step("shift", {later}, {{"by", times + parameter.name}})));
      }
    }
  }

  void lower_factor() {
    const long long factor = number_of(step_, "factor", 1);
    for (long long smaller = factor - 1; smaller > 1; smaller = smaller > 8 ? smaller / 2 : smaller - 1) {
      add(take(with_option(step_, "factor", std::to_string(smaller))));
    }
  }

  void change_amount() {
    const std::string key = verb_ == "skew" ? "factor" : "by";
    for (int amount = 1; amount <= kLargestGuess; ++amount) {
      add(take(with_option(step_, key, std::to_string(amount))));
      add(take(with_option(step_, key, std::to_string(-amount))));
    }
    if (verb_ != "skew" || operands_.empty()) return;
    const int by = find_loops(before_, {{option_of(step_, "by"), {}}})[0];
    add_before([top = operands_[0], by](Editor& editor) { return straighten(editor, top, {by}); });
  }

  /// Lets another loop carry what `loop` does, which frees it: a wavefront.
  void unburden(int loop) {
    const Place place = before_.locate(loop);
    const std::vector<int> chain = perfect_chain(*place.node);
    for (size_t k = 1; k < chain.size() && verb_ != "fuse"; ++k) {
      for (const bool skewed : {false, true}) {
        add_before([=](Editor& editor) {
          if (skewed &&
              !straighten(editor, loop, {chain.begin(), chain.begin() + static_cast<std::ptrdiff_t>(k) + 1}))
            return false;
          if (skewed) editor.skew(chain[k], loop, 1);
          editor.run("interchange", {loop, chain[k]});
          return true;
        });
      }
    }
    if (!place.parent().loop || verb_ == "fuse") return;
    const int outer = loop_of(place.parent()).id;
    add_before([=](Editor& editor) {
      if (!straighten(editor, outer, {loop})) return false;
      editor.skew(outer, loop, 1);
      return true;
    });
  }

  void tile_fewer() {
    const size_t count = operands_.size();
    const auto part = [&](const std::string& key, const std::vector<size_t>& kept) {
      const std::vector<std::string> items = split_at(option_of(step_, key), ',');
      std::vector<std::string> chosen;
      chosen.reserve(kept.size());
      for (const size_t k : kept) chosen.push_back(items[items.size() == count ? k : 0]);
      return chosen[0].empty() ? "" : joined(chosen, ",");
    };
    for (size_t length = count - 1; length > 0; --length) {
      for (size_t first = count - length + 1; first-- > 0;) {
        std::vector<size_t> kept;
        for (size_t k = first; k < first + length; ++k)
          kept.push_back(std::ranges::find(operands_, nest_[k]) - operands_.begin());
        Step fewer = with_option(with_option(step_, "size", part("size", kept)), "as", part("as", kept));
        fewer.operands.clear();
        for (const size_t k : kept) fewer.operands.push_back(step_.operands[k]);
        remedies_.push_back(take(fewer));
      }
    }
  }

  /// Further steps at the place where the new order breaks.
  void mend_afterwards() {
    Statements sinks;
    for (const Violation& violation : violations_) sinks.insert(violation.dependence.sink);
    const Violation& first = violations_[0];
    const int sink = first.dependence.sink;
    const int source = first.dependence.source;
    if (first.cause != Violation::kReversed) return;
    if (first.loop < 0 && verb_ != "move") {
      add_after([=](Editor& e) {
        e.run(make_step("move", {e.statement_name(source)}, {{"before", e.statement_name(sink)}}));
      });
    }
    if (first.loop >= 0 && verb_ != "reverse")
      add_after([loop = first.loop](Editor& e) { e.run("reverse", {loop}); });

    std::vector<int> around;  // The loops around both ends, innermost first.
    for_each_node(after_.root(), [&](const Node& node, const std::vector<const Loop*>&) {
      if (!node.loop) return;
      const Statements inside = statements_under(node);
      if (inside.contains(source) && inside.contains(sink)) around.insert(around.begin(), node.loop->id);
    });
    for (int amount = 1; amount <= kLargestGuess; ++amount) {
      for (const int loop : around) {
        if (first.loop >= 0 && loop != first.loop &&
            after_.locate(loop).is_inside(after_.locate(first.loop))) {
          if (verb_ != "skew")
            add_after([=, broken = first.loop](Editor& e) { e.skew(broken, loop, amount); });
        } else if (source != sink && verb_ != "shift") {
          delay(loop, sink, amount);
        }
      }
    }
  }

  /// Runs `sink` later along the loop, with the statements that then have to follow it.
  void delay(int loop, int sink, int amount) {
    add([=, step = step_](Editor& editor) {
      editor.run(step);
      const Statements inside = statements_under(*editor.draft.locate(loop).node);
      for (Statements late{sink}; late.size() < inside.size();) {
        Editor attempt = editor;
        attempt.run("shift", {loop},
                    {{"by", std::to_string(amount)}, {"only", editor.statement_names(late)}});
        const Draft& draft = attempt.draft;
        const std::vector<Violation> left =
            find_violations(draft.scop(), draft.subject->dependences, draft.schedule, true);
        if (left.empty()) {
          editor = std::move(attempt);
          return true;
        }
        if (!inside.contains(left[0].dependence.sink) || !late.insert(left[0].dependence.sink).second) break;
      }
      return false;
    });
  }

  /// The same step on a loop inside the one that it names, or else on one around it.
  void try_other_loops() {
    if (operands_.size() != 1) return;
    const Place place = before_.locate(operands_[0]);
    std::vector<int> others;
    for_each_loop(*place.node, [&](const Loop& loop) { others.push_back(loop.id); });
    const std::vector<const Loop*> around = place.loops_above();
    for (size_t k = around.size(); k-- > 0;) others.push_back(around[k]->id);
    for (const int loop : others) {
      if (loop == operands_[0] ||
          (verb_ == "distribute" && leaves_under(*before_.locate(loop).node).size() < 2))
        continue;
      Step other = step_;
      other.operands[0].text = reference_to(before_, loop);
      remedies_.push_back(take(other));
    }
  }

  Draft before_;
  Draft after_;
  const Step& step_;
  std::string verb_;
  const std::vector<Violation>& violations_;
  std::vector<int> operands_;  ///< The loops that the step names, in its order.
  std::vector<int> nest_;      ///< The same, outermost or earliest first.
  Step expand_ = make_step("expand", {});
  std::vector<Remedy> remedies_;
};

}  // namespace

std::vector<Remedy> remedies_for(Draft before, const Step& step, Draft after,
                                 const std::vector<Violation>& violations) {
  return Adviser(std::move(before), step, std::move(after), violations).advise();
}

}  // namespace polyplay::transform
