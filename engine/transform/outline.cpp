#include "transform/outline.h"

#include <algorithm>

#include "support/diagnostic.h"
#include "transform/steps/table.h"
#include "transform/words.h"

namespace polyplay::transform {
namespace {

/// Each faulty line costs one more reading of the script.
constexpr int kMostFaultyLines = 200;

/// The steps that can be read. Each line that cannot becomes one word first, so that offsets stay.
std::optional<Script> readable_steps(std::string text) {
  for (int attempt = 0; attempt < kMostFaultyLines; ++attempt) {
    try {
      return parse_script(text);
    } catch (const Error& error) {
      if (error.failure == Failure::kLimit) break;
      const size_t at = error.diagnostic.range.begin;
      const size_t begin = at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
      const std::string_view line =
          trimmed(std::string_view(text).substr(begin, text.find('\n', at) - begin));
      std::fill_n(text.begin() + (line.data() - text.data()), line.size(), 'x');
    }
  }
  return std::nullopt;
}

/// Whether a comment's words are steps of the right form, and not prose that starts with a verb.
bool reads_as_steps(const std::string& text) {
  const auto has_form = [](const Step& step) {
    const StepKind* kind = known_kind(step);
    const auto is_given = [&](const Option& option) {
      return (option.flags & Option::kRequired) == 0 ||
             std::ranges::any_of(step.options, [&](const auto& given) { return given.first == option.key; });
    };
    return kind && step.operands.size() <= kind->operands.most &&
           std::ranges::all_of(kind->options, is_given);
  };
  try {
    const Script script = parse_script(text);
    return !script.empty() && std::ranges::all_of(script, has_form);
  } catch (const Error&) {
    return false;
  }
}

std::string on_one_line(std::string_view text) { return joined(split_at(text, '\n'), " "); }

}  // namespace

const StepKind* known_kind(const Step& step) {
  const auto found =
      std::ranges::find(steps::kTable, step.verb, [](const StepKind* kind) { return kind->verb; });
  return found == std::end(steps::kTable) ? nullptr : *found;
}

std::vector<ScriptEntry> entries_of(const std::string& text) {
  const std::optional<Script> script = readable_steps(text);
  std::vector<ScriptEntry> entries;
  if (!script) return entries;
  auto next = script->begin();
  bool follows_step = false;
  for (size_t at = 0; at < text.size();) {
    const auto begin = static_cast<int>(at);
    if (next != script->end() && text[at] != '#' &&
        std::string_view(" \t\r\n\f\v;").find(text[at]) == std::string::npos) {
      at = std::max<size_t>(next++->range.end, at + 1);
      entries.push_back({ScriptEntry::kStep, {SourceRange::kSteps, begin, static_cast<int>(at)}});
      follows_step = true;
    } else if (text[at] == '#') {
      const std::string comment(trimmed(std::string_view(text).substr(at, text.find('\n', at) - at)));
      at += comment.size();
      if (!follows_step) {
        const std::string words(trimmed(std::string_view(comment).substr(1)));
        entries.push_back({reads_as_steps(words) ? ScriptEntry::kOff : ScriptEntry::kComment,
                           {SourceRange::kSteps, begin},
                           "",
                           words});
      }
      entries.back().range.end = static_cast<int>(at);
      entries.back().comment = comment;
    } else {
      follows_step &= text[at++] != '\n';
    }
  }
  for (ScriptEntry& entry : entries) {
    if (entry.kind == ScriptEntry::kStep)
      entry.toggled = "# " + on_one_line(text.substr(entry.range.begin, entry.range.end - entry.range.begin));
  }
  return entries;
}

std::optional<Completion> completion_after(const std::string& text) {
  // One more letter makes the word at the cursor the script's last, even if none of it is typed yet.
  const std::optional<Script> script = readable_steps(text + "x");
  if (!script || script->empty() || script->back().range.end <= std::ssize(text)) return std::nullopt;
  const Step& step = script->back();
  const auto before_cursor = [&](size_t from) { return text.substr(std::min(from, text.size())); };
  Completion completion;
  if (step.operands.empty() && step.options.empty()) {
    completion.typed = before_cursor(step.range.begin);
    for (const StepKind* kind : steps::kTable) completion.words.push_back({kind->verb, kind->summary});
    return completion;
  }
  const StepKind* kind = known_kind(step);
  if (kind == nullptr) return std::nullopt;
  completion.typed = before_cursor(text.find_last_of(" \t\n,=") + 1);

  const auto* last = step.options.empty() ? nullptr : &step.options.back();
  if (last && last->second.range.end > std::ssize(text)) {
    // A value runs on past a blank, but a word that follows one there is more likely the next key.
    const std::string value = before_cursor(last->second.range.begin);
    const std::string_view head =
        trimmed(std::string_view(value).substr(0, value.size() - completion.typed.size()));
    if (head.empty() || head.ends_with(',')) {
      for (const Option& option : kind->options) {
        if (last->first != option.key) continue;
        for (const char* choice : option.choices) completion.words.push_back({choice, ""});
        completion.names = option.type;
      }
      return completion;
    }
  } else if (step.operands.size() <= kind->operands.most) {
    completion.names = kind->operands.type;
    for (size_t k = 0; k + 1 < step.operands.size(); ++k) completion.used.push_back(step.operands[k].text);
  }
  for (const Option& option : kind->options) {
    if (std::ranges::none_of(step.options, [&](const auto& given) { return given.first == option.key; }))
      completion.words.push_back({option.key + std::string("="), option.meaning});
  }
  return completion;
}

}  // namespace polyplay::transform
