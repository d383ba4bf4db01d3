// Register tiles: copies of an outer loop's iterations side by side in the innermost loop, with what they
// share in variables.
#include <algorithm>
#include <utility>

#include "support/sorting.h"
#include "transform/auto/choices.h"

namespace polyplay::transform {
namespace {

/// Hiding the latency of a recurrence is worth about as much as sharing this many accesses.
constexpr int kGainOfChains = 4;
/// A block of registers has two sides, so only the two loops just around the innermost one are jammed.
constexpr size_t kJammedLoops = 2;

/// Each copy has its own test for each set of iterations, and isl separates all their combinations.
constexpr size_t kMostJammedDomains = 4;

bool has_many_domains(const Node& node) {
  std::vector<isl::set> domains;
  for (const Leaf* leaf : leaves_under(node)) {
    const isl::set own = isl::manage(isl_set_reset_tuple_id(leaf->instances.copy()));
    const auto is_same = [&](const isl::set& other) {
      return isl_set_plain_is_equal(own.get(), other.get()) == isl_bool_true;
    };
    if (std::ranges::none_of(domains, is_same)) domains.push_back(own);
  }
  return domains.size() > kMostJammedDomains;
}

/// Whether it is an inner loop of its author's `collapse`. With a remainder, threads could not share it.
bool is_collapsed_by_author(const Scop& scop, int loop) {
  return std::ranges::any_of(scop.author_loops, [&](const AuthorLoop& author) {
    const std::vector<Iterator>& around = scop.statements[*author.statements.begin()].iterators;
    const auto inner = std::ranges::find(around, loop, &Iterator::loop);
    const auto distance = inner - std::ranges::find(around, author.loop, &Iterator::loop);
    return author.pragma->has_threads() && inner != around.end() && 0 < distance &&
           distance < author.pragma->loops;
  });
}

class Jammer {
 public:
  explicit Jammer(Editor& editor)
      : editor_(editor), draft_(editor.draft), facts_(facts_of(draft_)), sizes_(*draft_.subject->target) {}

  void jam_under(int top) {
    std::map<int, std::vector<AccessStrides>> by_innermost;
    for (const AccessStrides& strides : heavy_statements(draft_, top)) {
      if (strides.loops().size() > 1) by_innermost[strides.loops().back()].push_back(strides);
    }
    const size_t blocked = std::erase_if(
        by_innermost, [&](const auto& entry) { return holds_lanes(*draft_.locate(entry.first).node); });
    std::erase_if(by_innermost, [&](const auto& entry) {
      return is_short(draft_, entry.first) || !inner_loops(draft_, entry.first).empty();
    });
    if (by_innermost.empty() && blocked == 0)
      rules::kJam.declined(draft_, top, "No innermost loop is both long and inside another.");
    std::map<int, bool> tried;
    for (const auto& [inner, statements] : by_innermost) {
      if (!inner_loops(draft_, inner).empty()) continue;  // It has been jammed with an earlier one.
      const bool recurs =
          !facts_.at(inner).parallel && (statements.size() > 1 || statements[0].recurs_along(inner));
      jam_into(inner, statements, recurs, tried);
    }
    for (const auto& [inner, statements] : by_innermost) {
      const bool holds_still = std::ranges::any_of(
          statements,
          [&, loop = inner](const AccessStrides& strides) { return strides.along(loop).still > 0; });
      const std::string name = loop_names(draft_, {inner});
      if (holds_still || !inner_loops(draft_, inner).empty()) {
        editor_.run(steps::kPromote, {inner});
        rules::kPromote.applied(draft_, inner, "Keeps in variables the elements that " + name + " reuses.");
      } else {
        rules::kPromote.declined(draft_, inner, "No access stays on one element all through " + name + ".");
      }
    }
  }

 private:
  /// What jamming `outer` into `inner` would gain: independent chains beside a recurrence, and loads and
  /// stores that the copies share.
  int gain_of_jam(const std::vector<AccessStrides>& statements, int outer, int inner, bool recurs) const {
    int gain = 0;
    for (const AccessStrides& strides : statements) {
      const StrideCounts across = strides.along(outer);
      if (!across.moves) return 0;
      gain += strides.shared_along(outer, inner);
      if (recurs && (!across.same_target || statements.size() > 1 || facts_.at(outer).parallel))
        gain += kGainOfChains;
    }
    return gain;
  }

  /// Jams the one or two loops just around `inner` that gain most. `tried` maps each loop that was tried
  /// before to whether it was jammed.
  void jam_into(int inner, const std::vector<AccessStrides>& statements, bool recurs,
                std::map<int, bool>& tried) {
    if (has_many_domains(*draft_.locate(inner).node))
      return rules::kJam.declined(
          draft_, inner, "Its statements run under so many tests that copies would make too much code.");
    const auto is_predicated = [&](const AccessStrides& strides) {
      return draft_.scop().statements[strides.statement()].body.count_predicates() > 0;
    };
    if (std::ranges::any_of(statements, is_predicated))
      return rules::kJam.declined(draft_, inner, "Each copy would bring its own test on data into the loop.");
    const std::vector<int>& loops = statements[0].loops();
    std::vector<std::pair<int, size_t>> choices;  // Gain and depth.
    const size_t outer_loops = loops.size() - 1;
    for (size_t k = outer_loops - std::min(outer_loops, kJammedLoops); k < outer_loops; ++k) {
      const int gain = gain_of_jam(statements, loops[k], inner, recurs);
      if (gain > 0 && !is_collapsed_by_author(draft_.scop(), loops[k]) && !is_short(draft_, loops[k]) &&
          !holds_lanes(*draft_.locate(loops[k]).node))
        choices.emplace_back(gain, k);
    }
    sort_with(choices, std::greater<>());
    const std::string into = loop_names(draft_, {inner});
    if (choices.empty())
      rules::kJam.declined(draft_, inner,
                           "Copies of " + into + " would share no access and hide no recurrence.");
    // With two jammed loops, the remainders need too many cases if the nest has other statements or a skew.
    const bool plain = statements.size() == 1 &&
                       std::cmp_less_equal(statements[0].accesses(), sizes_.accumulators) &&
                       !statements[0].is_skewed();
    bool is_second = false;
    for (const auto& [gain, depth] : choices) {
      const auto [jammed, is_new] = tried.try_emplace(loops[depth], false);
      if (jammed->second) return;
      if (!is_new) continue;
      const std::string both = loop_names(draft_, {loops[depth]}) + " into " + into;
      if (is_second && (!plain || leaves_under(*draft_.locate(loops[depth]).node).size() > 1))
        return rules::kJam.declined(draft_, loops[depth],
                                    "A second jam, of " + both + ", would make too much code.");
      Editor attempt = editor_;
      attempt.run(steps::kJam, {loops[depth]},
                  {{"factor", std::to_string(is_second ? sizes_.second_jam : sizes_.first_jam)}});
      if (!attempt.is_legal()) {
        rules::kJam.declined(draft_, loops[depth], "Jamming " + both + " would break a dependence.");
        continue;
      }
      editor_ = std::move(attempt);
      rules::kJam.applied(draft_, loops[depth],
                          "Jams " + both +
                              (recurs ? ", so that several recurrences run side by side."
                                      : ", so that the copies share loads and stores."));
      jammed->second = true;
      is_second = true;
    }
  }

  Editor& editor_;
  Draft& draft_;
  FactsByLoop facts_;  ///< Before any jam.
  Sizes sizes_;
};

}  // namespace

void tile_for_registers(Editor& editor) {
  const int top = loop_of(editor.draft.root().children.at(0)).id;
  if (inner_loops(editor.draft, top).empty())
    return rules::kJam.declined(editor.draft, top, "A single loop has no inner loop to be jammed into.");
  Jammer(editor).jam_under(top);
}

}  // namespace polyplay::transform
