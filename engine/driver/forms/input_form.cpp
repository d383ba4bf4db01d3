#include "driver/forms/input_form.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <string_view>

#include "driver/forms/code_words.h"
#include "model/given/given.h"

namespace polyplay {
namespace {

std::string_view trimmed(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

std::string in_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string extension_of(const std::string& name) {
  const std::string extension = name.substr(std::min(name.rfind('.'), name.size()));
  return extension == ".C" ? ".cpp" : in_lower_case(extension);
}

bool is_one_of_words(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::optional<InputForm> by_extension(const std::string& extension) {
  if (extension == ".c" || extension == ".i") return InputForm::kC;
  if (is_one_of_words(extension, {".cpp", ".cc", ".cxx", ".c++", ".ii", ".hpp", ".hh", ".hxx"}))
    return InputForm::kCpp;
  if (extension == ".mlir") return InputForm::kMlir;
  if (extension == ".jscop") return InputForm::kJscop;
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

/// Polly names each access by its `relation`, which no form of the JSON Program does.
bool looks_like_jscop(std::string_view text) {
  const auto has = [&](std::string_view key) { return text.find(key) != std::string_view::npos; };
  return looks_like_json(text) && has("\"statements\"") && has("\"relation\"") && has("\"context\"") &&
         !has("\"version\"");
}

bool looks_like_mlir(const CodeWords& lines) {
  return std::ranges::any_of(lines, [](const LineOfWords& line) {
    return line.has({"func", ".", "func"}) || line.has({"affine", ".", "for", "%"}) ||
           line.has({"scf", ".", "for", "%"}) || line.has({"affine", ".", "parallel", "(", "%"}) ||
           line.starts({"\"func.func\"", "("});
  });
}

bool looks_like_cpp(const CodeWords& lines) {
  return std::ranges::any_of(lines, [](const LineOfWords& line) {
    if (line.starts({"#", "include", "<"})) return !line.has({"."}) && line.has({">"});
    if (line.starts({"#"})) return false;
    return line.has({"std", ":", ":"}) || line.starts({"template", "<"}) ||
           line.starts({"using", kAnyName}) || line.starts({"namespace", kAnyName, "{"}) ||
           line.starts({"namespace", "{"}) || line.starts({"class", kAnyName, "{"}) ||
           line.starts({"extern", "\"C\""}) || line.has({"static_cast", "<"}) ||
           line.has({"operator", "(", ")", "("}) || line.has({"operator", "[", "]", "("}) ||
           line.has({"for", "(", "auto"}) || line.has({"&", kAnyName, ")", "[", kAnyName, "]", "["}) ||
           line.has({"(", "double", "&", kAnyName}) || line.has({",", "double", "&", kAnyName}) ||
           line.has({"const", kAnyName, "&", kAnyName});
  });
}

bool is_fortran(const LineOfWords& line) {
  if (line.has({";"})) return false;
  std::vector<std::string> words;
  words.reserve(line.words.size());
  for (const std::string_view word : line.words) words.push_back(in_lower_case(word));
  if (words.size() == 1) return words[0] == "enddo";
  return (words[0] == "end" && is_one_of_words(words[1], {"do", "subroutine", "program"})) ||
         (words[0] == "implicit" && words[1] == "none") ||
         (words[0] == "do" && words.size() > 5 && (words[2] == "=" || words[3] == "=") && line.has({","}) &&
          !line.has({"{"}) && words.back() != ",");
}

bool is_python(const LineOfWords& line) {
  return line.has({":"}) && !line.has({";"}) && !line.has({"%", kAnyName, "="}) &&
         (line.starts({"def", kAnyName, "("}) || (line.starts({"for", kAnyName}) && line.has({"in"})));
}

[[noreturn]] void refuse_language(const std::string& language, SourceRange range, std::string advice) {
  throw Error(Failure::kInput, "unread-language",
              "This is " + language + ", which polyplay does not read yet.", range, {std::move(advice)});
}

}  // namespace

InputForm guess_form(const std::string& name, const std::string& source) {
  const std::string extension = extension_of(name);
  const std::optional<InputForm> form = by_extension(extension);
  if (form.value_or(InputForm::kJson) == InputForm::kJson && looks_like_jscop(source))
    return InputForm::kJscop;
  if (form) return *form;
  if (extension == ".h") return looks_like_cpp(words_of_code(source)) ? InputForm::kCpp : InputForm::kC;
  if (looks_like_json(source)) return InputForm::kJson;
  if (looks_like_ir(source)) return InputForm::kLlvm;
  const CodeWords lines = words_of_code(source);
  if (looks_like_mlir(lines)) return InputForm::kMlir;
  if (looks_like_isl(source)) return InputForm::kIsl;
  return looks_like_cpp(lines) ? InputForm::kCpp : InputForm::kC;
}

void refuse_other_languages(const std::string& name, const std::string& source) {
  const std::string extension = extension_of(name);
  const std::string rewrite = "Write the loop nest in C, C++ or MLIR.";
  const std::string threads =
      "Its kernels stay as they are, since other threads may see the order of their loops. A loop for the "
      "host "
      "can go in a C++ file of its own.";
  if (is_one_of_words(extension, {".f", ".for", ".ftn", ".f77", ".f90", ".f95", ".f03", ".f08"}))
    refuse_language("Fortran", {0, 0, 0}, rewrite);
  if (is_one_of_words(extension, {".py", ".pyx", ".ipynb"})) refuse_language("Python", {0, 0, 0}, rewrite);
  if (is_one_of_words(extension, {".cu", ".cuh"})) refuse_language("CUDA", {0, 0, 0}, threads);
  bool may_be_cuda = true;
  for (const LineOfWords& line : words_of_code(source)) {
    const SourceRange range{
        0, static_cast<int>(line.words[0].data() - source.data()),
        static_cast<int>(line.words.back().data() + line.words.back().size() - source.data())};
    const bool marks_kernel = line.has({"__global__"}) || line.has({"__device__"});
    // A file that defines these words away is meant for other compilers too.
    if (line.starts({"#"})) {
      may_be_cuda &= !marks_kernel;
      continue;
    }
    if (may_be_cuda && marks_kernel) refuse_language("CUDA", range, threads);
    if (is_fortran(line)) refuse_language("Fortran", range, rewrite);
    if (is_python(line)) refuse_language("Python", range, rewrite);
  }
}

}  // namespace polyplay
