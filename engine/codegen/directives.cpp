#include "codegen/directives.h"

#include <set>

#include "codegen/c_text.h"
#include "support/diagnostic.h"

namespace polyplay::codegen {

namespace {

bool is_loop_pragma(std::string_view line) {
  const std::vector<Token> words = tokens_of(line);
  if (words.size() < 3 || words[0].text != "#" || words[1].text != "pragma") return false;
  static const std::set<std::string_view> marks{"for",    "simd",     "loop",     "taskloop", "ivdep",
                                                "unroll", "nounroll", "novector", "vector",   "parallel"};
  return marks.contains(words[2].text) || (words.size() > 3 && marks.contains(words[3].text));
}

/// The start of the line, with its continuations, that ends just before `offset`.
size_t previous_line(std::string_view file, size_t offset) {
  size_t start = offset;
  do {
    start = start < 2 ? 0 : file.rfind('\n', start - 2) + 1;
  } while (file.substr(0, start).ends_with("\\\n") || file.substr(0, start).ends_with("\\\r\n"));
  return start;
}

size_t end_of_directive(std::string_view text, size_t offset) {
  size_t end = text.find('\n', offset);
  while (end != std::string_view::npos &&
         (text.substr(0, end).ends_with('\\') || text.substr(0, end).ends_with("\\\r"))) {
    end = text.find('\n', end + 1);
  }
  if (end == std::string_view::npos) return text.size();
  return text[end - 1] == '\r' ? end - 1 : end;
}

}  // namespace

size_t start_of_loop_pragmas(std::string_view file, size_t offset) {
  size_t start = offset;
  size_t line = offset == 0 ? 0 : file.find_last_not_of(" \t", offset - 1) + 1;
  while (line > 0 && file[line - 1] == '\n') {
    const size_t before = previous_line(file, line);
    const std::string_view text = file.substr(before, line - before);
    if (is_loop_pragma(text)) {
      start = before;
    } else if (text.find_first_not_of(" \t\r\n") != std::string_view::npos &&
               !text.substr(indentation_of(text).size()).starts_with("//")) {
      break;
    }
    line = before;
  }
  return start;
}

MacroDirectives macro_directives(std::string_view file, SourceRange region) {
  const std::string_view text = file.substr(region.begin, region.end - region.begin);
  const std::vector<Token> tokens = tokens_of(text);
  MacroDirectives directives;
  std::set<std::string_view> seen;  // Names so far, outside directives or as the subject of one.
  int conditionals = 0;
  size_t skip_to = 0;
  const auto refuse = [&](SourceRange where, const std::string& problem) {
    throw Error(Failure::kInput, "directive-in-region",
                "The loops cannot be reordered around " + problem + ".", where,
                {"Move the directive out of the region, or mark a smaller region with `#pragma scop`."});
  };
  for (size_t k = 0; k < tokens.size(); ++k) {
    if (static_cast<size_t>(tokens[k].offset) < skip_to) continue;
    if (tokens[k].text != "#" || k + 1 == tokens.size()) {
      seen.insert(tokens[k].text);
      continue;
    }
    skip_to = end_of_directive(text, tokens[k].offset);
    const SourceRange where{region.file, region.begin + tokens[k].offset,
                            region.begin + static_cast<int>(skip_to)};
    const std::string line(text.substr(tokens[k].offset, skip_to - tokens[k].offset));
    const std::string_view verb = tokens[k + 1].text;
    if (verb.starts_with("if")) ++conditionals;
    if ((verb == "endif" && conditionals-- == 0) || (verb.starts_with("el") && conditionals == 0)) {
      refuse(where, "part of an `#if` that starts before the region");
    }
    if ((verb != "define" && verb != "undef") || k + 2 == tokens.size()) continue;
    const bool is_new = seen.insert(tokens[k + 2].text).second;
    if (conditionals > 0 || (verb == "define" && !is_new))
      refuse(where, "a macro whose meaning changes among them");
    (verb == "define" ? directives.definitions : directives.removals).push_back(line);
  }
  if (conditionals > 0) refuse(region, "an `#if` that ends after the region");
  return directives;
}

}  // namespace polyplay::codegen
