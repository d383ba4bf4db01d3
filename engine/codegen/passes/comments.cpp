#include "codegen/passes/comments.h"

#include <algorithm>
#include <map>

#include "frontend/words.h"

namespace polyplay::codegen {

namespace {

/// The code that a comment can stand above, by where its source begins.
class Anchors {
 public:
  Anchors(const Frame& frame, std::vector<Code>& list) : frame_(frame) { add(list); }

  bool is_copied(SourceRange comment) const {
    return std::ranges::any_of(copied_, [&](SourceRange text) { return text.contains(comment); });
  }

  Code* of(SourceRange comment) const {
    if (anchors_.empty()) return nullptr;
    const auto next = anchors_.upper_bound(comment.begin);
    if (next == anchors_.begin()) return next->second.code;
    const Anchor& before = std::prev(next)->second;
    const SourceRange between{comment.file, std::min(before.end, comment.begin), comment.begin};
    const bool shares_line =
        frame_.program.sources.text(between).find_first_of("\r\n") == std::string_view::npos;
    return shares_line || next == anchors_.end() ? before.code : next->second.code;
  }

 private:
  struct Anchor {
    Code* code = nullptr;
    int end = 0;  ///< Of a statement's source. For a loop, where it begins.
  };

  void add(std::vector<Code>& list) {
    for (Code& code : list) {
      SourceRange source;
      if (code.loop && !code.loop->tile) {
        source = code.loop->range;
        source.end = source.begin;
      } else if (code.kind == Code::kInstance) {
        const Statement& statement = frame_.scop.statements[code.statement];
        source = statement.range;
        for (const Action& action : statement.body.actions) {
          copied_.insert(action.text);
          if (!action.is_predicate()) source = join(source, action.text);
        }
      }
      if (source.file == frame_.scop.placement.range.file)
        anchors_.try_emplace(source.begin, Anchor{&code, source.end});
      add(code.body);
      add(code.otherwise);
    }
  }

  const Frame& frame_;
  std::map<int, Anchor> anchors_;
  std::set<SourceRange> copied_;
};

}  // namespace

void keep_comments(const Frame& frame, Nest& nest) {
  if (!frame.program.has_authors_text()) return;
  const SourceRange region = frame.scop.placement.range;
  const std::vector<SourceRange> comments = comments_in(frame.program.sources, region);
  if (comments.empty()) return;
  const Anchors anchors(frame, nest.code);
  for (const SourceRange comment : comments) {
    Code* anchor = anchors.is_copied(comment) ? nullptr : anchors.of(comment);
    if (!anchor) continue;
    // A last backslash would join the next line to it, in some dialects also one that is spelled `??/`.
    std::string text = as_written(frame.program.sources, comment);
    text.erase(text.find_last_not_of(" \t\r\n\\") + 1);
    if (text.ends_with("?\?/")) text.pop_back();
    anchor->comments.push_back(std::move(text));
  }
}

}  // namespace polyplay::codegen
