// A script's text to its steps and back. Only the syntax is checked here: `parse_script(to_text(s))` has
// the same words as `s`, whatever they hold.
#include <algorithm>
#include <string_view>

#include "support/diagnostic.h"
#include "support/limits.h"
#include "transform/transform.h"
#include "transform/words.h"

namespace polyplay::transform {
namespace {

/// Slides and word processors curl quotes.
constexpr std::pair<std::string_view, std::string_view> kQuotes[] = {
    {"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}};

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v'; }
bool opens(char c) { return c == '(' || c == '[' || c == '{'; }
bool closes(char c) { return c == ')' || c == ']' || c == '}'; }

class ScriptReader {
 public:
  explicit ScriptReader(std::string_view text) : text_(text) {}

  Script script() {
    Script steps;
    for (skip_blanks(); at_ < text_.size(); skip_blanks()) {
      if (text_[at_] == '#') {
        at_ = std::min(text_.find('\n', at_), text_.size());
      } else if (at_step_end()) {
        ++at_;
      } else {
        steps.push_back(step());
        if (steps.size() <= limits::kScriptSteps) continue;
        throw Error(Failure::kLimit, "too-many-steps",
                    "A script can have at most " + std::to_string(limits::kScriptSteps) + " steps.",
                    steps.back().range);
      }
    }
    return steps;
  }

 private:
  static SourceRange range(size_t begin, size_t end) {
    return {SourceRange::kSteps, static_cast<int>(begin), static_cast<int>(end)};
  }

  [[noreturn]] static void fail(const std::string& message, SourceRange where, const std::string& note) {
    throw Error(Failure::kUsage, "malformed-step", message, where, {note});
  }

  bool at_step_end() const {
    return at_ == text_.size() || text_[at_] == ';' || text_[at_] == '\n' || text_[at_] == '#';
  }

  void skip_blanks() {
    while (at_ < text_.size() && is_blank(text_[at_])) ++at_;
  }

  /// Where the `=` is if `key =` starts at `from`, else 0.
  size_t equals_sign_of_key(size_t from) const {
    size_t k = from;
    if (k == text_.size() || !starts_name(text_[k])) return 0;
    while (k < text_.size() && continues_name(text_[k])) ++k;
    while (k < text_.size() && is_blank(text_[k])) ++k;
    return text_.substr(k).starts_with("=") && !text_.substr(k).starts_with("==") ? k : 0;
  }

  Step step() {
    const size_t begin = at_;
    const Step::Word verb = word(false);
    if (!is_identifier(verb.text)) {
      fail("A step starts with a verb, not with " + backticked(text_.substr(begin, at_ - begin)) + ".",
           range(begin, at_), "A step looks like `tile i j size=4,8`.");
    }
    Step made{lower_case(verb.text), {}, {}, verb.range};
    for (skip_blanks(); !at_step_end(); skip_blanks()) {
      if (text_[at_] == ',') {
        ++at_;
        continue;
      }
      if (const size_t sign = equals_sign_of_key(at_)) {
        made.options.push_back(option(sign));
      } else {
        made.operands.push_back(word(false));
      }
      made.range.end = static_cast<int>(at_);
    }
    return made;
  }

  std::pair<std::string, Step::Word> option(size_t sign) {
    const size_t begin = at_;
    const std::string key = lower_case(trimmed(text_.substr(begin, sign - begin)));
    at_ = sign + 1;
    skip_blanks();
    if (at_step_end() || (at_ > sign + 1 && equals_sign_of_key(at_) != 0)) {
      fail(backticked(key + "=") + " has no value.", range(begin, sign + 1),
           "Write the value after the `=`.");
    }
    return {key, word(true)};
  }

  /// An operand ends at a blank. A value runs on to the next key, so that `size = 4, 8` needs no quotes.
  /// Neither ends inside brackets.
  Step::Word word(bool is_value) {
    for (const auto& [open, close] : kQuotes) {
      if (text_.substr(at_).starts_with(open)) return in_quotes(open, close);
    }
    const size_t begin = at_;
    size_t end = at_;
    std::vector<size_t> brackets;
    for (; at_ < text_.size(); ++at_) {
      const char c = text_[at_];
      if (brackets.empty()) {
        if (at_step_end()) break;
        if (is_value ? is_blank(c) && equals_sign_of_key(at_ + 1) != 0 : is_blank(c)) break;
        if (!is_value && c == ',' && at_ > begin) break;
      }
      if (opens(c)) brackets.push_back(at_);
      if (closes(c) && !brackets.empty()) brackets.pop_back();
      if (!is_blank(c)) end = at_ + 1;
    }
    if (!brackets.empty()) {
      fail("This " + backticked(text_.substr(brackets.back(), 1)) + " is never closed.",
           range(brackets.back(), brackets.back() + 1), "Add the closing bracket.");
    }
    at_ = end;
    return {std::string(text_.substr(begin, end - begin)), range(begin, end)};
  }

  Step::Word in_quotes(std::string_view open, std::string_view close) {
    const size_t begin = at_ + open.size();
    const size_t end = closing_quote(begin, close);
    if (end == std::string_view::npos) {
      fail("This quote is never closed.", range(at_, begin), "Add the closing quote.");
    }
    std::string content;
    for (size_t k = begin; k < end; ++k) {
      if (is_escape(k)) ++k;
      content += text_[k];
    }
    at_ = end + close.size();
    return {content, range(begin, end)};
  }

  bool is_escape(size_t k) const {
    return text_[k] == '\\' && k + 1 < text_.size() && (text_[k + 1] == '"' || text_[k + 1] == '\\');
  }

  /// An isl schedule tree has quotes of its own, after a colon or in a list, inside its outer braces.
  size_t closing_quote(size_t from, std::string_view close) const {
    int depth = 0;
    bool nested = false;
    char previous = 0;
    for (size_t k = from; k < text_.size(); ++k) {
      if (is_escape(k)) {
        ++k;
      } else if (text_.substr(k).starts_with(close)) {
        if (!nested && (depth <= 0 || previous != ':' || !starts_isl_text(k + close.size()))) return k;
        nested = !nested;
      }
      depth += text_[k] == '{' ? 1 : text_[k] == '}' ? -1 : 0;
      if (!is_blank(text_[k])) previous = text_[k];
    }
    return std::string_view::npos;
  }

  bool starts_isl_text(size_t k) const {
    while (k < text_.size() && is_blank(text_[k])) ++k;
    return k < text_.size() && opens(text_[k]);
  }

  std::string_view text_;
  size_t at_ = 0;
};

std::string spelled(const std::string& word, bool is_value) {
  const std::string_view plain = is_value ? ".@,+-*/%" : ".@";
  const auto is_plain = [&](char c) { return continues_name(c) || plain.find(c) != std::string_view::npos; };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string text = "\"";
  for (const char c : word) {
    if (c == '"' || c == '\\') text += '\\';
    text += c;
  }
  return text + '"';
}

}  // namespace

}  // namespace polyplay::transform

namespace polyplay {

using namespace transform;

SourceRange Step::verb_range() const {
  return {range.file, range.begin, std::min(range.end, range.begin + static_cast<int>(verb.size()))};
}

Script parse_script(const std::string& text) { return ScriptReader(text).script(); }

std::string to_text(const Step& step) {
  std::string text = step.verb;
  for (const Step::Word& operand : step.operands) text += " " + spelled(operand.text, false);
  for (const auto& [key, value] : step.options) text += " " + key + "=" + spelled(value.text, true);
  return text;
}

std::string to_text(const Script& script) {
  std::vector<std::string> steps;
  steps.reserve(script.size());
  for (const Step& step : script) steps.push_back(to_text(step));
  return joined(steps, "; ");
}

}  // namespace polyplay
