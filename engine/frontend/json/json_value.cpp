// A recursive-descent reader of RFC 8259, bounded in depth and in the number of values.
#include "frontend/json/json_value.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <set>

#include "support/limits.h"
#include "support/utf8.h"

namespace polyplay {
namespace {

void append_utf8(std::string& out, unsigned code) {
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr unsigned kLead[] = {0, 0xC0, 0xE0, 0xF0};
  out += static_cast<char>(kLead[more] | code >> (6 * more));
  for (int k = more - 1; k >= 0; --k) out += static_cast<char>(0x80 | (code >> (6 * k) & 0x3F));
}

class JsonReader {
 public:
  JsonReader(std::string_view text, int file) : text_(text), file_(file) {}

  JsonValue read() {
    skip_blanks();
    const bool fenced = accept("```");
    while (fenced && at_ < text_.size() && peek() != '\n' && peek() != '{') ++at_;
    JsonValue root = value(nullptr, 0);
    if (fenced) accept("```");
    skip_blanks();
    if (at_ < text_.size()) fail("Expected the end of the text after the JSON value.");
    return root;
  }

 private:
  using StepPtr = std::shared_ptr<const JsonValue::Step>;

  char peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }
  SourceRange since(size_t begin) const { return {file_, static_cast<int>(begin), static_cast<int>(at_)}; }
  SourceRange here() const {
    const size_t end = at_ < text_.size() ? at_ + first_character(text_.substr(at_)).length : text_.size();
    return {file_, static_cast<int>(at_), static_cast<int>(end)};
  }

  [[noreturn]] void fail(const std::string& message) const {
    std::vector<std::string> notes;
    const std::string_view rest = text_.substr(at_);
    if (rest.starts_with('\'') || rest.starts_with("“")) notes = {"JSON takes straight double quotes."};
    if (rest.starts_with('/')) notes = {"JSON has no comments."};
    if (!rest.empty() && !first_character(rest).valid) notes = {"This byte is not UTF-8."};
    throw Error(Failure::kInput, "json-syntax", message, here(), notes);
  }

  bool take(std::string_view word) {
    if (!text_.substr(at_).starts_with(word)) return false;
    at_ += word.size();
    return true;
  }
  void skip_blanks() {
    while (take(" ") || take("\n") || take("\t") || take("\r") || take("\xC2\xA0") || take("\xEF\xBB\xBF")) {
    }
  }
  bool accept(std::string_view word) {
    skip_blanks();
    return take(word);
  }

  JsonValue value(StepPtr step, int depth) {
    skip_blanks();
    check_limit(depth, limits::kNesting, "levels of nesting");
    check_limit(++values_, limits::kJsonValues, "values");
    JsonValue result;
    result.step = std::move(step);
    const size_t begin = at_;
    if (take("{")) {
      members(result, depth);
    } else if (take("[")) {
      elements(result, depth);
    } else if (peek() == '"') {
      result.kind = JsonValue::kString;
      result.text = string();
    } else if (!take("null")) {
      result.kind = take("true") || take("false") ? JsonValue::kBoolean : JsonValue::kNumber;
      if (result.kind == JsonValue::kNumber) number();
      result.text = text_.substr(begin, at_ - begin);
    }
    result.range = since(begin);
    return result;
  }

  void check_limit(int count, int limit, const char* what) const {
    if (count <= limit) return;
    throw Error(Failure::kLimit, "limit",
                "The JSON is past the limit of " + std::to_string(limit) + " " + what + ".", here());
  }

  void members(JsonValue& object, int depth) {
    object.kind = JsonValue::kObject;
    if (accept("}")) return;
    std::set<std::string> seen;
    do {
      skip_blanks();
      if (peek() == '}') fail("Expected another key after the comma; JSON allows no last comma.");
      if (peek() != '"') fail("Expected a key in double quotes.");
      const size_t begin = at_;
      const std::string key = string();
      const SourceRange key_range = since(begin);
      if (!accept(":")) fail("Expected `:` after the key.");
      object.items.push_back(
          value(std::make_shared<JsonValue::Step>(JsonValue::Step{object.step, key}), depth + 1));
      object.items.back().key_range = key_range;
      if (!seen.insert(key).second) object.items.back().fail("is given twice");
    } while (accept(","));
    if (!accept("}")) fail("Expected `,` or `}`.");
  }

  void elements(JsonValue& array, int depth) {
    array.kind = JsonValue::kArray;
    if (accept("]")) return;
    do {
      skip_blanks();
      if (peek() == ']') fail("Expected another value after the comma; JSON allows no last comma.");
      const JsonValue::Step step{array.step, "", static_cast<int>(array.items.size())};
      array.items.push_back(value(std::make_shared<JsonValue::Step>(step), depth + 1));
    } while (accept(","));
    if (!accept("]")) fail("Expected `,` or `]`.");
  }

  void digits(const char* expected) {
    if (peek() < '0' || peek() > '9') fail(std::string("Expected ") + expected + ".");
    while (peek() >= '0' && peek() <= '9') ++at_;
  }
  void number() {
    take("-");
    if (!take("0")) digits("a JSON value");
    if (take(".")) digits("a digit");
    if (!take("e") && !take("E")) return;
    if (!take("+")) take("-");
    digits("a digit");
  }

  unsigned code_unit() {
    const std::string_view hex = text_.substr(at_, 4);
    unsigned unit = 0;
    const char* end = std::from_chars(hex.data(), hex.data() + hex.size(), unit, 16).ptr;
    if (end - hex.data() != 4) fail("Expected four hexadecimal digits after `\\u`.");
    at_ += 4;
    return unit;
  }

  std::string string() {
    std::string out;
    for (++at_; !take("\"");) {
      if (static_cast<unsigned char>(peek()) < ' ' && peek() != '\t')
        fail("Expected `\"` to end the string.");
      if (take("\\u")) {
        unsigned code = code_unit();
        if (code >> 10 == 0x36 && take("\\u"))
          code = 0x10000 + ((code & 0x3FF) << 10) + (code_unit() & 0x3FF);
        append_utf8(out, code >> 11 == 0x1B ? 0xFFFD : code);
      } else if (take("\\")) {
        const size_t which = std::string_view("\"\\/bfnrt").find(peek());
        if (which == std::string_view::npos) fail("Expected one of JSON's escapes after `\\`.");
        out += "\"\\/\b\f\n\r\t"[which];
        ++at_;
      } else {
        out += text_[at_++];
      }
    }
    return out;
  }

  std::string_view text_;
  int file_;
  size_t at_ = 0;
  int values_ = 0;
};

std::string subject(const JsonValue& value) { return value.step ? "`" + value.path() + "`" : "The program"; }

}  // namespace

std::string JsonValue::path() const {
  std::string result;
  for (const Step* at = step.get(); at; at = at->parent.get()) {
    result.insert(0,
                  at->index >= 0 ? "[" + std::to_string(at->index) + "]" : (at->parent ? "." : "") + at->key);
  }
  return result;
}

SourceRange JsonValue::text_range() const {
  return kind == kString ? SourceRange{range.file, range.begin + 1, range.end - 1} : range;
}

const JsonValue* JsonValue::find(std::string_view name) const {
  for (const JsonValue& member : as_object()) {
    if (member.key() == name) return &member;
  }
  return nullptr;
}

const JsonValue& JsonValue::at(std::string_view name) const {
  const JsonValue* member = find(name);
  if (!member) fail("needs the key `" + std::string(name) + "`");
  return *member;
}

const std::vector<JsonValue>& JsonValue::list(std::string_view name) const {
  static const std::vector<JsonValue> kNone;
  const JsonValue* member = find(name);
  return member ? member->as_array() : kNone;
}

void JsonValue::allow_keys(std::initializer_list<std::string_view> names) const {
  for (const JsonValue& member : as_object()) {
    if (std::ranges::find(names, member.key()) != names.end()) continue;
    std::string known;
    for (const std::string_view name : names)
      known += (known.empty() ? "`" : ", `") + std::string(name) + "`";
    throw Error(Failure::kInput, "json-program", subject(member) + " is not a known key.", member.key_range,
                {"The keys here are " + known + "."});
  }
}

const std::string& JsonValue::as_string() const {
  if (kind != kString) fail("must be a string");
  return text;
}

std::optional<std::string> JsonValue::integer_text() const {
  if (kind != kNumber) return std::nullopt;
  const size_t exponent_at = std::min(text.find_first_of("eE"), text.size());
  std::string digits = text.substr(0, exponent_at);
  const size_t point = digits.find('.');
  // The value is `digits` times ten to the power `shift`. It is never rounded through a double.
  long long shift = point == std::string::npos ? 0 : -static_cast<long long>(digits.size() - point - 1);
  std::erase_if(digits, [](char c) { return c == '-' || c == '.'; });
  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.empty()) return "0";
  if (exponent_at < text.size()) {
    int exponent = 0;
    const char* first = text.data() + exponent_at + (text[exponent_at + 1] == '+' ? 2 : 1);
    if (std::from_chars(first, text.data() + text.size(), exponent).ec != std::errc()) return std::nullopt;
    shift += exponent;
  }
  for (; digits.ends_with('0'); digits.pop_back()) ++shift;
  if (shift < 0 || shift > std::numeric_limits<unsigned long long>::digits10) return std::nullopt;
  digits.append(shift, '0');
  unsigned long long magnitude = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), magnitude).ec != std::errc())
    return std::nullopt;
  return text[0] == '-' ? "-" + digits : digits;
}

long long JsonValue::as_integer() const {
  const std::string digits = integer_text().value_or("");
  long long result = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), result).ec != std::errc())
    fail("must be an integer");
  return result;
}

bool JsonValue::as_boolean() const {
  if (kind != kBoolean) fail("must be true or false");
  return text == "true";
}

const std::vector<JsonValue>& JsonValue::as_array() const {
  if (kind != kArray) fail("must be a list, in `[ ]`");
  return items;
}

const std::vector<JsonValue>& JsonValue::as_object() const {
  if (kind != kObject) fail("must be an object, in `{ }`");
  return items;
}

void JsonValue::fail(const std::string& complaint, std::vector<std::string> notes) const {
  throw Error(Failure::kInput, "json-program", subject(*this) + " " + complaint + ".", range,
              std::move(notes));
}

JsonValue parse_json(const Sources& sources, int file) {
  return JsonReader(sources.file(file).text, file).read();
}

void check_program_version(const JsonValue& root) {
  const JsonValue* version = root.find("version");
  if (!version) root.fail("needs `\"version\": 1`");
  if (version->as_integer() != 1)
    version->fail("is " + version->text + ", but this polyplay reads version 1");
}

}  // namespace polyplay
