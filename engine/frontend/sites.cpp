// Works on offsets in Program::c_file.
#include "frontend/sites.h"

#include <algorithm>
#include <climits>

#include "frontend/walk.h"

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
      if (mark.kind == Directive::kDefinition || mark.kind == Directive::kBinding)
        barriers_[mark.range.begin] = &mark;
      if (mark.kind == Directive::kHint) hints_[mark.range.begin] = &mark;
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
    bool has_sites = false;
    for (Function& function : program_.functions) {
      if (!function.sites.empty()) review(function.body);
      std::vector<Site> fitted;
      for (const Site& site : function.sites)
        split(compound_of(function, site), site, !function.name, true, fitted);
      function.sites = std::move(fitted);
      has_sites |= !function.sites.empty();
      for (const Site& site : function.sites) warn_of_hints(range_of(function, site));
    }
    if (!has_sites && !obstacles_.empty()) {
      const Diagnostic& first = obstacles_.begin()->second;
      fail_input(first.code, first.message, first.range, first.notes);
    }
    for (const auto& [offset, obstacle] : obstacles_) program_.warnings.push_back(obstacle);
  }

 private:
  /// The innermost group of an `#if` that holds the offset; 0 for none.
  int group_at(int offset) const {
    const auto next = group_from_.lower_bound(offset);
    return next == group_from_.begin() ? 0 : std::prev(next)->second;
  }

  const Directive* last_barrier(int begin, int end) const {
    const auto next = barriers_.lower_bound(end);
    return next != barriers_.begin() && std::prev(next)->first >= begin ? std::prev(next)->second : nullptr;
  }

  bool names_inner_loops(const Directive& pragma) const {
    const std::string_view words = program_.sources.text(pragma.range);
    return std::ranges::any_of(
        std::initializer_list<const char*>{"collapse", "ordered", "tile"},
        [&](const char* clause) { return words.find(clause) != std::string_view::npos; });
  }

  /// Text with half an `#if` or an `#undef` cannot be copied, and the loops that one pragma collapses cannot
  /// be parted.
  void review(Construct& construct) {
    if (group_at(construct.range.begin) != group_at(construct.range.end)) construct.spelled = false;
    if (removals_.lower_bound(construct.range.begin) != removals_.lower_bound(construct.range.end))
      construct.spelled = false;
    const auto hint = hints_.find(construct.range.begin);
    if (construct.header >= 0 && hint != hints_.end() && names_inner_loops(*hint->second)) {
      for (const Construct* inner = &construct; inner->children.size() == 1;) {
        inner = inner->children.data();
        if (inner->header >= 0) program_.ties.push_back({hint->second->range, inner->range});
      }
    }
    for (Construct& child : construct.children) review(child);
  }

  void report(const Directive& mark) {
    if (obstacles_.size() >= 20) return;
    const bool binds = mark.kind == Directive::kBinding;
    obstacles_[mark.range.begin] = {
        Severity::kWarning,
        "directive-in-region",
        binds ? "The code under this pragma is left as it is, since its meaning rests on the pragma."
              : "A region cannot hold this directive, since the text after it may need it.",
        mark.range,
        {binds ? "Remove the pragma to transform that code." : "Move it above the loops."}};
  }

  /// Appends the longest runs of the site's statements that can be replaced.
  void split(const Construct& compound, const Site& site, bool is_bare, bool is_given,
             std::vector<Site>& out) {
    const std::vector<Construct>& children = compound.children;
    const auto gap_barrier = [&](int k) {
      return last_barrier(k > 0                          ? children[k - 1].range.end
                          : is_bare && site.path.empty() ? 0
                                                         : compound.range.begin,
                          children[k].range.begin);
    };
    const auto obstacle = [&](int k) {
      const Directive* above = gap_barrier(k);
      if (above && above->kind == Directive::kBinding) return above;
      return last_barrier(children[k].range.begin, children[k].range.end);
    };
    // A macro or a header that gives the braces too leaves no text to replace.
    const auto is_written = [&](int k) {
      const SourceRange range = children[k].range;
      return range.file == program_.c_file &&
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
        if (const Directive* next = last < site.last ? gap_barrier(last) : nullptr) report(*next);
      } else if (last == first && has_loop(children[first])) {
        const Directive* mark = obstacle(first);
        if (mark) report(*mark);
        if (!mark || !names_inner_loops(*mark)) descend(children[first], site, first, out);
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

  void warn_of_hints(SourceRange site) {
    for (auto hint = hints_.lower_bound(site.begin); hint != hints_.end() && hint->first < site.end; ++hint) {
      if (program_.sources.text(hint->second->range).find("omp ") == std::string_view::npos) continue;
      program_.warnings.push_back({Severity::kWarning,
                                   "pragma-dropped",
                                   "The new code leaves this pragma out, since its loop may change.",
                                   hint->second->range,
                                   {"The step `parallel` checks a loop and marks it again."}});
      return;
    }
  }

  Program& program_;
  std::map<int, const Directive*> barriers_;
  std::map<int, const Directive*> hints_;
  std::set<int> removals_;  ///< Where movable macros are undefined.
  std::map<int, int> group_from_;
  std::vector<int> group_ends_ = {INT_MAX};
  std::map<int, Diagnostic> obstacles_;
};

}  // namespace

void fit_sites(Program& program, const Preprocessed& text) { SiteFitter(program, text).run(); }

}  // namespace polyplay::frontend
