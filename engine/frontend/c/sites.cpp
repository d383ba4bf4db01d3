// Works on offsets in Program::c_file.
#include "frontend/c/sites.h"

#include <algorithm>
#include <climits>

#include "frontend/c/walk.h"
#include "frontend/preprocess/macro_reach.h"

namespace polyplay::frontend {
namespace {

bool has_loop(const Construct& construct) {
  return construct.header >= 0 || std::ranges::any_of(construct.children, has_loop);
}

/// The macros that mean one thing wherever their name is written: defined once and under no condition,
/// never tested, and never a name of the program's. Code generation may move their directives.
std::set<std::string_view> movable_macros(const Preprocessed& text) {
  std::set<std::string_view> names;
  for (const auto& [name, changes] : text.changes) {
    const bool is_plain =
        std::ranges::all_of(changes, [](const MacroChange& c) { return c.conditional < 0; });
    const bool is_single = changes.size() == 1 || (changes.size() == 2 && !changes[1].macro);
    if (is_plain && is_single && changes[0].macro && changes[0].macro->origin == Macro::kMainFile)
      names.insert(name);
  }
  for (const Token& token : text.tokens) names.erase(token.text);
  for (const Conditional& conditional : text.conditionals) {
    for (const Conditional::Test& test : conditional.tests) {
      for (const std::string_view name : test.names) names.erase(name);
    }
  }
  return names;
}

class SiteFitter {
 public:
  SiteFitter(Program& program, const Preprocessed& text) : program_(program) {
    const std::set<std::string_view> movable = movable_macros(text);
    for (const Directive& mark : text.marks) {
      if (movable.contains(mark.macro)) {
        if (program.sources.text(mark.range).find("undef") != std::string_view::npos)
          removals_.insert(mark.range.begin);
        continue;
      }
      if (mark.kind == Directive::kDefinition || mark.kind >= Directive::kBinding)
        barriers_[mark.range.begin] = mark;
    }
    if (program.names.contains("__COUNTER__") || !program.line_numbers.empty()) {
      const Names positional = names_leading_to(text, {"__LINE__", "__builtin_LINE", "__COUNTER__"});
      for (const Token& token : text.written) {
        if (positional.contains(token.text))
          barriers_.try_emplace(token.range.begin, Directive{Directive::kPosition, token.range});
      }
    }
    int groups = 0;
    for (const Conditional& conditional : text.conditionals) {
      const std::vector<SourceRange>& lines = conditional.lines;
      if (lines.empty() || lines[0].file != program.c_file) continue;
      const int outer = group_at(lines[0].begin);
      for (size_t k = 0; k < lines.size(); ++k) {
        group_from_[lines[k].begin] = k + 1 < lines.size() ? ++groups : outer;
        if (k + 1 == lines.size()) break;
        program.ties.push_back({lines[k], lines[k + 1]});
        group_ends_.push_back(lines[k + 1].begin);
      }
    }
  }

  void run() {
    for (Function& function : program_.functions) {
      if (!function.sites.empty()) review(function.body);
      std::vector<Site> fitted;
      for (const Site& site : function.sites)
        split(compound_of(function, site), site, !function.name, true, fitted);
      function.sites = std::move(fitted);
    }
    for (auto& [offset, obstacle] : obstacles_) program_.obstacles.push_back(std::move(obstacle));
  }

 private:
  /// The innermost group of an `#if` that holds the offset; 0 for none.
  int group_at(int offset) const {
    const auto next = group_from_.lower_bound(offset);
    return next == group_from_.begin() ? 0 : std::prev(next)->second;
  }

  /// A pragma that binds a statement in this text or after it, else the last barrier in it.
  const Directive* barrier_in(int begin, int end) const {
    const Directive* found = nullptr;
    for (auto at = barriers_.lower_bound(begin); at != barriers_.end() && at->first < end; ++at) {
      found = &at->second;
      if (found->kind == Directive::kBinding) break;
    }
    return found;
  }

  /// Text with half an `#if` or an `#undef` cannot be copied.
  void review(Construct& construct) {
    if (group_at(construct.range.begin) != group_at(construct.range.end)) construct.spelled = false;
    if (removals_.lower_bound(construct.range.begin) != removals_.lower_bound(construct.range.end))
      construct.spelled = false;
    for (Construct& child : construct.children) review(child);
  }

  /// `blocked` is the statement that has no site because of the mark.
  void report(const Directive& mark, SourceRange blocked) {
    if (program_.is_generated(mark.range)) return;
    Obstacle& obstacle = obstacles_[mark.range.begin];
    obstacle.range = join(obstacle.range, blocked);
    Diagnostic& why = obstacle.why = {Severity::kWarning, "left-as-it-is", "", mark.range};
    if (mark.kind == Directive::kDefinition) {
      why.code = "directive-in-region";
      why.message = "A region cannot hold this directive, since the text after it may need it.";
      why.notes = {"Move it above the loops."};
    } else if (mark.kind == Directive::kPosition) {
      why.message =
          "The code round this is left as it is, since `__LINE__` or `__COUNTER__` would have another value "
          "in a copy.";
    } else if (std::ranges::any_of(mark.pragmas, [](const Tokens& words) { return words.empty(); })) {
      why.message =
          "The statement after this `#endif` is left as it is, since in another compilation it starts above "
          "it.";
    } else {
      why.message =
          mark.kind == Directive::kBarrier
              ? "The code round this pragma is left as it is, since nothing may move across it."
              : "The code under this pragma is left as it is, since its meaning rests on the pragma.";
      why.notes = {"Remove the pragma to transform that code."};
    }
  }

  /// Appends the longest runs of the site's statements that can be replaced.
  void split(const Construct& compound, const Site& site, bool is_bare, bool is_given,
             std::vector<Site>& out) {
    const std::vector<Construct>& children = compound.children;
    const auto gap_barrier = [&](int k) {
      return barrier_in(k > 0                          ? children[k - 1].range.end
                        : is_bare && site.path.empty() ? 0
                                                       : compound.range.begin,
                        children[k].range.begin);
    };
    const auto obstacle = [&](int k) {
      const Directive* above = gap_barrier(k);
      if (above && above->kind == Directive::kBinding) return above;
      return barrier_in(children[k].range.begin, children[k].range.end);
    };
    // A macro or a header that gives the braces too leaves no text to replace. Generated code stays as it is.
    const auto is_written = [&](int k) {
      const SourceRange range = children[k].range;
      const auto is_in_it = [&](SourceRange generated) { return generated.overlaps(range); };
      return range.file == program_.c_file && std::ranges::none_of(program_.generated, is_in_it) &&
             ((is_bare && site.path.empty()) ||
              (compound.range.begin < range.begin && range.end < compound.range.end));
    };
    for (int first = site.first; first < site.last;) {
      int last = first;
      for (int k = first; k < site.last && !obstacle(k) && is_written(k) && (k == first || !gap_barrier(k));
           ++k) {
        const int group = group_at(children[first].range.begin);
        if (children[k].range.end > group_ends_[group]) break;
        if (group == group_at(children[k].range.end)) last = k + 1;
      }
      const bool is_whole = is_given && first == site.first && last == site.last;
      if (is_whole || std::any_of(children.begin() + first, children.begin() + last, has_loop)) {
        out.push_back({site.path, first, last, site.marked});
        if (const Directive* next = last < site.last ? gap_barrier(last) : nullptr) report(*next, {});
      } else if (last == first && has_loop(children[first])) {
        if (const Directive* mark = obstacle(first)) report(*mark, children[first].range);
        descend(children[first], site, first, out);
      }
      first = std::max(last, first + 1);
    }
  }

  void descend(const Construct& construct, Site site, int index, std::vector<Site>& out) {
    site.path.push_back(index);
    site.first = 0;
    site.last = static_cast<int>(construct.children.size());
    if (construct.kind == Construct::kCompound) return split(construct, site, false, false, out);
    for (int k = 0; k < site.last; ++k) descend(construct.children[k], site, k, out);
  }

  Program& program_;
  std::map<int, Directive> barriers_;
  std::set<int> removals_;  ///< Where movable macros are undefined.
  std::map<int, int> group_from_;
  std::vector<int> group_ends_ = {INT_MAX};
  std::map<int, Obstacle> obstacles_;
};

}  // namespace

void fit_sites(Program& program, const Preprocessed& text) { SiteFitter(program, text).run(); }

}  // namespace polyplay::frontend
