#include "driver/input_form.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <string_view>

#include "model/given/given.h"

namespace polyplay {
namespace {

std::string_view trimmed(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

std::optional<InputForm> by_extension(const std::string& name) {
  std::string extension = name.substr(std::min(name.rfind('.'), name.size()));
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (extension == ".c" || extension == ".h" || extension == ".i") return InputForm::kC;
  if (extension == ".json") return InputForm::kJson;
  if (extension == ".isl" || extension == ".in" || extension == ".st") return InputForm::kIsl;
  if (extension == ".ll") return InputForm::kLlvm;
  return std::nullopt;
}

/// An object's first key: `{ "version"`. A set in isl notation never starts with a string, and a schedule
/// tree starts with its domain.
bool looks_like_json(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with("```")) text = trimmed(text.substr(std::min(text.find_first_of("\r\n"), text.size())));
  if (!text.starts_with('{')) return false;
  text = trimmed(text.substr(1));
  if (text.starts_with('"')) return !text.starts_with("\"domain\"");
  // A key as JavaScript or Python writes it. A label of C is followed by a statement, and not by a value.
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos ||
      text.substr(0, colon).find_first_of("[(;={") != std::string_view::npos)
    return false;
  const std::string_view value = trimmed(text.substr(colon + 1));
  if (value.empty() || text.starts_with("domain") || text.starts_with(':')) return false;
  return std::string_view("0123456789\"'[").find(value[0]) != std::string_view::npos;
}

bool looks_like_ir(std::string_view text) {
  while (!(text = trimmed(text)).empty()) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    const bool defines = line.starts_with("define ") || line.starts_with("declare ");
    if (defines && line.find('@') != std::string_view::npos) return true;
    if (line.starts_with("; ModuleID") || line.starts_with("target datalayout")) return true;
    text.remove_prefix(line.size());
  }
  return false;
}

}  // namespace

InputForm guess_form(const std::string& name, const std::string& source) {
  if (const std::optional<InputForm> form = by_extension(name)) return *form;
  if (looks_like_json(source)) return InputForm::kJson;
  if (looks_like_ir(source)) return InputForm::kLlvm;
  return looks_like_isl(source) ? InputForm::kIsl : InputForm::kC;
}

}  // namespace polyplay
