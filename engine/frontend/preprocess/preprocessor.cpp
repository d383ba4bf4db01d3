// Directives are obeyed as the macro expander asks for the tokens after them.
#include "frontend/preprocess/preprocessor.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "frontend/c/library.h"
#include "frontend/preprocess/condition.h"
#include "frontend/preprocess/includes.h"
#include "frontend/preprocess/pragmas.h"
#include "support/limits.h"

namespace polyplay::frontend {
namespace {

using Line = std::span<const Token>;

class Preprocessor {
 public:
  Preprocessor(Program& program, const ReadOptions& options, std::set<std::string>& wanted, Preprocessed& out)
      : program_(program),
        options_(options),
        wanted_(wanted),
        out_(out),
        expander_(table_, out.uses, out.pool, program.sources) {}

  void run() {
    for (const std::string_view definition : predefined_macros()) {
      if (!is_cpp() || !definition.starts_with("__STDC_VERSION__"))
        define_from_outside(definition, Macro::kBuiltIn);
    }
    // The compiler may be set to another standard, so what rests on this value is tested as for a `-D`.
    if (is_cpp()) define_from_outside("__cplusplus=202002L", Macro::kCommandLine);
    for (const std::string& definition : options_.defines)
      define_from_outside(definition, Macro::kCommandLine);
    expander_.on_expansion = [this](const Macro& macro, SourceRange range) {
      out_.expansions.push_back({&macro, range, now(), out_.tokens.size()});
    };
    program_.line_numbers[0] = 1;
    open(program_.c_file);
    expander_.expand([this] { return next_token(); }, out_.tokens);
    out_.tokens.push_back(lexed_[program_.c_file].back());
    // Only a program that asks for its own position can tell whether new code keeps a line marker.
    const auto is_named = [this](const char* name) { return program_.names.contains(name); };
    if (std::ranges::none_of(std::array{"__LINE__", "__builtin_LINE", "__FILE__", "__builtin_FILE"},
                             is_named)) {
      for (const size_t marker : line_markers_) out_.directives[marker].kind = Directive::kRemark;
    }
    collect_marks(out_, program_.c_file);
    if (!program_.names.contains("__LINE__") && !program_.names.contains("__builtin_LINE"))
      program_.line_numbers.clear();
  }

 private:
  struct File {
    int index = 0;
    const Tokens* tokens = nullptr;
    size_t at = 0;
    size_t outer_groups = 0;
  };
  struct Group {
    int conditional = 0;
    bool active = false;
    bool decided = false;
    bool seen_else = false;
    int skipped_depth = 0;  ///< Conditionals open inside it while it is skipped.
    size_t first_directive = 0;
    bool only_pragmas = true;
    std::vector<Tokens> pragmas;
    /// What the groups that are skipped end in, and so would put before the statement after the `#endif`.
    std::vector<Tokens> prefixes;
    size_t earlier_prefixes = 0;  ///< Those of the groups before this one.
    bool gave_tokens = false;
  };

  bool is_cpp() const { return program_.form == InputForm::kCpp; }
  int now() const { return static_cast<int>(out_.directives.size()); }
  bool skipping() const { return !groups_.empty() && !groups_.back().active; }
  int conditional() const { return groups_.empty() ? -1 : groups_.back().conditional; }
  void record(Directive::Kind kind, SourceRange range, std::vector<Tokens> pragmas = {}) {
    out_.directives.push_back({kind, range, out_.tokens.size(), {}, std::move(pragmas)});
  }
  void warn(std::string code, std::string message, SourceRange range) {
    if (program_.warnings.size() >= 20) return;
    program_.warnings.push_back({Severity::kWarning, std::move(code), std::move(message), range});
  }

  /// Leaves out the words of a script, whose steps must be free to give new loops the names that it uses.
  void collect_names(const Tokens& tokens) {
    bool is_in_script = false;
    for (size_t at = 0; at < tokens.size(); ++at) {
      if (tokens[at].starts_line) {
        is_in_script = at + 2 < tokens.size() && tokens[at].is("#") && tokens[at + 1].is("pragma") &&
                       tokens[at + 2].is("polyplay");
      }
      if (!is_in_script && tokens[at].kind == Token::kIdentifier) program_.names.emplace(tokens[at].text);
    }
  }

  void open(int file) {
    if (!lexed_.contains(file)) {
      const std::string& text = program_.sources.file(file).text;
      bytes_ += std::ssize(text);
      check_limit(bytes_, limits::kSourceBytes, "bytes, with its headers", {file, 0, 0});
      lexed_[file] = lex(text, file, out_.pool, is_cpp());
      if (is_cpp()) replace_operator_words(lexed_[file]);
      collect_names(lexed_[file]);
    }
    tokens_ += std::ssize(lexed_[file]);
    check_limit(tokens_, limits::kExpandedTokens, "tokens, with its headers", {file, 0, 0});
    files_.push_back({file, &lexed_[file], 0, groups_.size()});
  }

  Token next_token() {
    while (!files_.empty()) {
      File& file = files_.back();
      const Token& token = (*file.tokens)[file.at++];
      if (token.kind == Token::kEnd) {
        if (groups_.size() > file.outer_groups) {
          fail_input("expected", "Expected an `#endif` for this directive.",
                     out_.conditionals[conditional()].lines[0]);
        }
        files_.pop_back();
      } else if (token.starts_line && token.is("#")) {
        const size_t begin = file.at;
        while (!(*file.tokens)[file.at].starts_line) ++file.at;
        const Line line = Line(*file.tokens).subspan(begin, file.at - begin);
        if (!line.empty()) directive(line[0].text, line.subspan(1), join(token.range, line.back().range));
      } else {
        if (files_.size() == 1) out_.written.push_back(token);
        if (groups_.empty()) return token;
        note_token(groups_.back(), token);
        if (token.kind == Token::kIdentifier) out_.conditionals[conditional()].mentioned.insert(token.text);
        if (!skipping()) return token;
      }
    }
    return {};
  }

  static void note_token(Group& group, const Token& token) {
    group.only_pragmas = false;
    group.gave_tokens |= group.active;
    group.prefixes.resize(group.earlier_prefixes);
    if (!group.active && !ends_statement(token)) group.prefixes.emplace_back();
  }

  static bool ends_statement(const Token& token) { return token.is(";") || token.is("{") || token.is("}"); }

  void directive(std::string_view name, Line rest, SourceRange range) {
    const bool opens = name == "if" || name == "ifdef" || name == "ifndef";
    const bool continues = name == "else" || name == "elif" || name == "elifdef" || name == "elifndef";
    if ((continues || name == "endif") && (groups_.empty() || groups_.back().skipped_depth == 0)) {
      if (groups_.size() == files_.back().outer_groups || (continues && groups_.back().seen_else)) {
        fail_input("expected", "Expected an `#if` before this `#" + std::string(name) + "`.", range);
      }
      return continues ? branch(name, rest, range) : close_conditional(range);
    }
    if (name == "pragma") return pragma(rest, range);
    if (!groups_.empty()) groups_.back().only_pragmas = false;
    if (skipping()) {
      groups_.back().skipped_depth += opens - (name == "endif");
      if ((name == "define" || name == "undef") && !rest.empty()) {
        out_.changes[rest[0].text].push_back({now(), conditional(), true});
      }
      if (name == "define") note_skipped_definition(rest, range);
    } else if (opens) {
      check_limit(std::ssize(groups_) + 1, limits::kNesting, "levels of nesting", range);
      out_.conditionals.push_back({.parent = conditional()});
      groups_.push_back({.conditional = static_cast<int>(out_.conditionals.size()) - 1,
                         .first_directive = out_.directives.size()});
      branch(name, rest, range);
    } else {
      obey(name, rest, range);
    }
  }

  void obey(std::string_view name, Line rest, SourceRange range) {
    if (name == "define") {
      define(parse_macro(rest, range), files_.size() == 1 ? Macro::kMainFile : Macro::kHeader);
    } else if (name == "undef") {
      set_macro(macro_name(rest, range), nullptr);
    } else if (name == "include" || name == "include_next" || name == "import") {
      include(rest, range);
    } else if (name == "error") {
      const std::string message =
          "The program stops its own compilation: " + ticked("#error " + spell(rest)) + ".";
      // An absent header may define what it asks for.
      if (!lacks_header_) fail_input("error-directive", message, range, {"Define what it asks for with -D."});
      warn("error-directive", message, range);
    } else if (name == "line" || (name[0] >= '0' && name[0] <= '9')) {
      const std::string number =
          name == "line" ? spell(directive_expander().expand(rest)) : std::string(name);
      if (files_.size() == 1) program_.line_numbers[range.end] = std::strtoll(number.c_str(), nullptr, 10);
      line_markers_.push_back(out_.directives.size());
    } else if (name != "warning" && name != "ident") {
      fail_input("expected",
                 "Expected a directive such as `define` after `#`, but found " + ticked(name) + ".", range);
    }
    record(Directive::kDefinition, range);
    if (name == "define" || name == "undef") out_.directives.back().macro = rest[0].text;
  }

  static std::string_view macro_name(Line rest, SourceRange range) {
    if (rest.empty() || rest[0].kind != Token::kIdentifier)
      fail_input("expected", "Expected a macro's name.", range);
    return rest[0].text;
  }

  void set_macro(std::string_view name, const Macro* macro) {
    out_.changes[name].push_back({now(), conditional(), false, macro});
    if (macro) {
      table_[name] = macro;
    } else {
      table_.erase(name);
    }
  }

  void define(Macro macro, Macro::Origin origin) {
    macro.origin = origin;
    macro.time = now();
    const Macro& kept = out_.macros.emplace_back(std::move(macro));
    out_.definitions.emplace(kept.name, &kept);
    set_macro(kept.name, &kept);
  }

  void note_skipped_definition(Line rest, SourceRange range) {
    try {
      const Macro& kept = out_.macros.emplace_back(parse_macro(rest, range));
      out_.definitions.emplace(kept.name, &kept);
    } catch (const Error& error) {
      // A skipped group may hold anything, and no compilation can obey this line.
      if (error.failure != Failure::kInput) throw;
    }
  }

  void define_from_outside(std::string_view definition, Macro::Origin origin) {
    const size_t equals = definition.find('=');
    const std::string value =
        equals == std::string_view::npos ? "1" : std::string(definition.substr(equals + 1));
    try {
      Tokens line = lex(std::string(definition.substr(0, equals)) + " " + value, SourceRange::kNowhere,
                        out_.pool, is_cpp());
      line.pop_back();
      define(parse_macro(line, {}), origin);
    } catch (const Error&) {
      throw Error(Failure::kUsage, "bad-define",
                  "A define is NAME or NAME=VALUE, not " + ticked(definition) + ".");
    }
    if (origin == Macro::kCommandLine) program_.names.emplace(out_.macros.back().name);
    record(Directive::kDefinition, {});
  }

  bool is_defined(std::string_view name) const {
    return table_.contains(name) || name == "__LINE__" ||
           (library_constant(name) && system_headers_.contains(library_header(name)));
  }

  /// Whether the file is all one `#ifndef X`, `#define X`, …, `#endif`, which has just ended.
  bool is_include_guard(const Conditional& conditional) const {
    const Tokens& tokens = *files_.back().tokens;
    if (conditional.lines.size() != 2 || conditional.lines[0].begin != tokens[0].range.begin) return false;
    return files_.back().at + 1 == tokens.size() && tokens.size() > 8 && tokens[1].is("ifndef") &&
           tokens[4].is("define") && tokens[5].is(tokens[2].text) &&
           tokens[tokens[6].is("1") ? 7 : 6].starts_line;
  }

  void branch(std::string_view name, Line rest, SourceRange range) {
    Group& group = groups_.back();
    Conditional& conditional = out_.conditionals[group.conditional];
    conditional.lines.push_back(range);
    group.earlier_prefixes = group.prefixes.size();
    group.seen_else = name == "else";
    group.active = !group.decided;
    if (group.active && !group.seen_else) {
      Conditional::Test test{.time = now()};
      if (name.ends_with("def")) {
        const std::string_view macro = macro_name(rest, range);
        test.condition = (name.ends_with("ndef") ? "!defined(" : "defined(") + std::string(macro) + ")";
        test.names = {macro};
        test.value = is_defined(macro) != name.ends_with("ndef");
      } else {
        evaluate(rest, range, test);
      }
      group.active = test.value;
      conditional.tests.push_back(std::move(test));
    }
    group.decided |= group.active;
    record(Directive::kConditional, range);
  }

  void evaluate(Line line, SourceRange range, Conditional::Test& test) {
    test.condition = spell(line);
    Tokens tokens;
    for (size_t at = 0; at < line.size(); ++at) {
      tokens.push_back(line[at]);
      if (!line[at].is("defined")) continue;
      const bool parenthesised = at + 3 < line.size() && line[at + 1].is("(") && line[at + 3].is(")");
      const std::string_view name = macro_name(line.subspan(at + 1 + parenthesised), range);
      test.names.insert(name);
      tokens.back().kind = Token::kNumber;
      tokens.back().text = is_defined(name) ? "1" : "0";
      at += parenthesised ? 3 : 1;
    }
    Expander& expander = directive_expander();
    expander.on_expansion = [&](const Macro& macro, SourceRange) { test.names.insert(macro.name); };
    tokens = expander.expand(tokens);
    expander.on_expansion = nullptr;
    for (const Token& token : tokens) {
      if (token.kind == Token::kIdentifier) test.names.insert(token.text);
    }
    test.value = evaluate_condition(tokens, range);
  }

  /// Directives have their own, since one may be met while a macro's arguments are read.
  Expander& directive_expander() {
    if (!directive_expander_) directive_expander_.emplace(table_, out_.uses, out_.pool, program_.sources);
    return *directive_expander_;
  }

  /// A conditional that holds only pragmas, as `#ifdef _OPENMP` often does, counts as one pragma.
  void close_conditional(SourceRange range) {
    Group group = std::move(groups_.back());
    groups_.pop_back();
    Conditional& conditional = out_.conditionals[group.conditional];
    conditional.lines.push_back(range);
    if (is_include_guard(conditional)) conditional.tests.clear();
    if (group.only_pragmas && !group.pragmas.empty()) {
      out_.directives.resize(group.first_directive);
      const bool is_dead = conditional.lines.size() == 2 && conditional.tests.size() == 1 &&
                           conditional.tests[0].condition == "0";
      record(is_dead ? Directive::kRemark : classify_choice(group.pragmas, conditional),
             join(conditional.lines[0], range), is_dead ? std::vector<Tokens>() : group.pragmas);
      conditional = {.parent = conditional.parent};
      return;
    }
    const auto is_open = [](const Conditional::Test& test) { return !test.names.empty(); };
    const bool is_between_statements = out_.tokens.empty() || ends_statement(out_.tokens.back());
    // Text that merely takes the place of this compilation's is tested with the rest of the conditional.
    if (group.gave_tokens || !is_between_statements)
      std::erase_if(group.prefixes, [](const Tokens& words) { return words.empty(); });
    const bool binds = !group.prefixes.empty() && std::ranges::any_of(conditional.tests, is_open);
    record(binds ? Directive::kBinding : Directive::kConditional, range,
           binds ? group.prefixes : std::vector<Tokens>());
  }

  void pragma(Line words, SourceRange range) {
    const Directive::Kind kind = classify_pragma(words);
    const Tokens& kept = out_.pragmas.emplace_back(words.begin(), words.end());
    if (!groups_.empty()) {
      Group& group = groups_.back();
      group.only_pragmas &= kind >= Directive::kRemark;
      group.pragmas.push_back(kept);
      if (skipping() && (kind == Directive::kHint || kind == Directive::kBinding))
        group.prefixes.push_back(kept);
    }
    if (skipping()) return;
    const std::string_view first = words.empty() ? "" : words[0].text;
    if (first == "once") included_once_.insert(files_.back().index);
    if (first.ends_with("_macro") && words.size() > 2 && words[2].kind == Token::kString) {
      const std::string_view name = words[2].text.substr(1, words[2].text.size() - 2);
      std::vector<const Macro*>& saved = saved_macros_[name];
      if (first == "push_macro") saved.push_back(table_.contains(name) ? table_[name] : nullptr);
      if (first == "pop_macro" && !saved.empty()) {
        set_macro(name, saved.back());
        saved.pop_back();
      }
    }
    record(kind, range, {kept});
  }

  void include(Line rest, SourceRange range) {
    const bool computed = !rest.empty() && rest[0].kind == Token::kIdentifier;
    const std::string text = computed ? spell(directive_expander().expand(rest)) : spell(rest);
    const bool in_quotes = text.starts_with('"');
    const size_t end = text.find(in_quotes ? '"' : '>', 1);
    if (end == std::string::npos || (!in_quotes && !text.starts_with('<'))) {
      fail_input("expected", "Expected `\"file\"` or `<file>` after `#include`.", range);
    }
    const std::string name = text.substr(1, end - 1);
    const auto path =
        find_header(name, in_quotes, program_.sources.file(files_.back().index).name, options_, wanted_);
    if (!path) {
      system_headers_.insert(name);
      if (!is_cpp() && (name == "complex.h" || name == "tgmath.h")) {
        for (const char* macro : {"complex=_Complex", "I=_Complex_I"})
          define_from_outside(macro, Macro::kBuiltIn);
      }
      program_.has_generic_math |= name == "tgmath.h";
      program_.has_unread_headers = true;
      lacks_header_ |= in_quotes;
      if (in_quotes)
        warn("absent-header", "The header " + ticked(name) + " was not found, and is left out.", range);
      return;
    }
    if (!headers_.contains(*path)) headers_[*path] = program_.sources.add({*path, options_.files.at(*path)});
    check_limit(std::ssize(files_), limits::kIncludeDepth, "nested includes", range);
    if (!included_once_.contains(headers_[*path])) open(headers_[*path]);
  }

  Program& program_;
  const ReadOptions& options_;
  std::set<std::string>& wanted_;
  Preprocessed& out_;
  MacroTable table_;
  Expander expander_;
  std::optional<Expander> directive_expander_;
  std::vector<File> files_;
  std::vector<Group> groups_;
  std::map<int, Tokens> lexed_;
  std::map<std::string, int> headers_;
  std::set<int> included_once_;
  std::set<std::string> system_headers_;
  std::vector<size_t> line_markers_;  ///< Indices in Preprocessed::directives.
  std::map<std::string_view, std::vector<const Macro*>> saved_macros_;
  bool lacks_header_ = false;
  long long bytes_ = 0;
  long long tokens_ = 0;
};

}  // namespace

void preprocess(Program& program, const ReadOptions& options, std::set<std::string>& wanted_files,
                Preprocessed& out) {
  Preprocessor(program, options, wanted_files, out).run();
}

}  // namespace polyplay::frontend
