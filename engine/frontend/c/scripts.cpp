#include "frontend/c/scripts.h"

#include <algorithm>

#include "frontend/c/walk.h"

namespace polyplay::frontend {
namespace {

/// Appends the pragma's steps as a line, in which each word leads back to its place in the source.
void append_steps(SourceFile& script, const Directive& pragma) {
  if (!script.text.empty()) script.text += '\n';
  const int line = static_cast<int>(script.text.size());
  bool is_written = true;  // The words of a `_Pragma` have no places of their own.
  for (const Token& word : std::span(pragma.pragmas.at(0)).subspan(1)) {
    if (word.after_space && std::ssize(script.text) > line) script.text += ' ';
    const int begin = static_cast<int>(script.text.size());
    script.text += word.text;
    is_written = word.range.known();
    if (is_written) script.derivations.push_back({begin, static_cast<int>(script.text.size()), word.range});
  }
  if (!is_written) script.derivations.push_back({line, static_cast<int>(script.text.size()), pragma.range});
}

class ScriptFinder {
 public:
  ScriptFinder(Program& program, const Preprocessed& text, const Parsed& parsed, const ReadOptions& options)
      : program_(program), text_(text), parsed_(parsed), options_(options) {}

  void run() {
    std::vector<const Directive*> pending;
    for (auto mark = text_.marks.begin(); mark != text_.marks.end(); ++mark) {
      if (mark->kind == Directive::kScript) pending.push_back(&*mark);
      const bool is_last = mark + 1 == text_.marks.end() || mark[1].next_token != mark->next_token;
      if (pending.empty() || !(is_last || mark->kind == Directive::kScop)) continue;
      add(pending, mark->kind == Directive::kScop ? &*mark : nullptr);
      pending.clear();
    }
    for (const Directive& directive : text_.directives) {
      if (directive.kind != Directive::kScript || directive.range.file == program_.c_file) continue;
      program_.warnings.push_back({Severity::kWarning, "script-in-header",
                                   "These steps are not taken, since headers are never rewritten.",
                                   directive.range});
    }
  }

 private:
  /// `scop` is the `#pragma scop` that they stand above, if any.
  void add(const std::vector<const Directive*>& pragmas, const Directive* scop) {
    const SourceRange range = join(pragmas.front()->range, pragmas.back()->range);
    const SourceRange next = text_.uses.outermost(text_.tokens[pragmas.front()->next_token]);
    // The pragma that asked for generated code stays above it.
    if (program_.is_generated(range) || program_.is_generated(next)) return;
    const auto function = std::ranges::find_if(
        program_.functions, [&](const Function& one) { return one.body.range.contains(next); });
    const bool is_read = function != program_.functions.end();
    const bool is_named = is_read && function->name && function->name->name == options_.function;
    if (!options_.function.empty() && !is_named) return;

    const std::optional<SourceRange> scope = !is_read ? std::nullopt
                                             : scop   ? marked_region(*scop)
                                                      : nest_at(*function, next);
    if (!scope) fail_misplaced(range, next);
    if (!program_.scripts.empty() && program_.scripts.back().scope.overlaps(*scope)) {
      fail_input("misplaced", "This `#pragma polyplay` lies in a nest or a region that has one already.",
                 range, {"Put all of the steps in the outer pragma."});
    }
    SourceFile script{program_.sources.file(program_.c_file).name};
    for (const Directive* pragma : pragmas) append_steps(script, *pragma);
    program_.scripts.push_back({range, *scope, program_.sources.add(std::move(script))});
  }

  [[noreturn]] void fail_misplaced(SourceRange pragma, SourceRange next) const {
    // The loop may be there, in code that could not be read.
    for (const Parsed::Skipped& skipped : parsed_.skipped) {
      if (skipped.range.contains(next)) throw Error(skipped.why);
    }
    fail_input("misplaced", "`#pragma polyplay` must stand above a loop or a `#pragma scop`.", pragma);
  }

  std::optional<SourceRange> marked_region(const Directive& scop) const {
    const auto after = text_.marks.begin() + (&scop - text_.marks.data());
    const auto end = std::ranges::find(after, text_.marks.end(), Directive::kEndScop, &Directive::kind);
    if (end == text_.marks.end()) return std::nullopt;
    return join(scop.range, end->range);
  }

  /// The loop that starts at `start`.
  static std::optional<SourceRange> nest_at(Function& function, SourceRange start) {
    std::vector<int> path;
    Site site;  // The innermost statement of a block that holds the loop.
    const Construct* statement = &function.body;
    // All that one use of a macro gives has the range of that use.
    while (statement == &function.body || statement->range != start) {
      const auto child = std::ranges::find_if(
          statement->children, [&](const Construct& one) { return one.range.contains(start); });
      if (child == statement->children.end()) break;
      const int index = static_cast<int>(child - statement->children.begin());
      if (statement->kind == Construct::kCompound) site = {path, index, index + 1};
      path.push_back(index);
      statement = &*child;
    }
    if (statement->header < 0) return std::nullopt;
    const auto later = std::ranges::find_if(function.sites, [&](const Site& other) {
      return range_of(function, other).end > statement->range.begin;
    });
    if (later == function.sites.end() || !range_of(function, *later).overlaps(range_of(function, site)))
      function.sites.insert(later, site);
    return statement->range;
  }

  Program& program_;
  const Preprocessed& text_;
  const Parsed& parsed_;
  const ReadOptions& options_;
};

}  // namespace

void find_scripts(Program& program, const Preprocessed& text, const Parsed& parsed,
                  const ReadOptions& options) {
  ScriptFinder(program, text, parsed, options).run();
}

}  // namespace polyplay::frontend
