// File scope: declarations, function definitions and bare nests. What cannot be read there is skipped,
// unless it lies between the pragmas.
#include <algorithm>

#include "frontend/c/parser.h"

namespace polyplay::frontend {

bool starts_loop(const Token& token) { return token.is("for") || token.is("while") || token.is("do"); }

bool has_bare_loop(const Tokens& tokens) {
  int depth = 0;
  bool in_statement = false;  // The outermost open brace is a statement's, not a definition's.
  for (size_t at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    if (depth == 0 && (token.is("if") || token.is("switch"))) in_statement = true;
    if (depth == 0 && token.is("{") && at == 0) in_statement = true;
    if (starts_loop(token) && (depth == 0 || in_statement)) return true;
    depth = std::max(depth + token.is("{") - token.is("}"), 0);
    if (depth == 0 && token.is("}")) in_statement = false;
  }
  return false;
}

Parsed parse(const Preprocessed& text, const ReadOptions& options, const FreeTypes& free_types,
             Program& program) {
  return Parser(text, options, free_types, program).run();
}

Parsed Parser::run() {
  has_pragmas_ = holds_scop(0, text_.tokens.size());
  const bool is_bare = has_bare_loop(text_.tokens);
  while (!in_.at_end()) {
    if (is_bare) skip_constants();
    const size_t first = in_.position();
    const bool in_main_file = in_.peek().range.file == program_.c_file;
    const bool is_statement =
        is_bare && in_main_file && !at_declaration() && !at_function_definition() && !in_.peek().is(";");
    if (holds_scop(first, first + 1) || is_statement) {
      bare_nest();
      continue;
    }
    try {
      external_item();
    } catch (const Error& error) {
      if (error.failure != Failure::kInput || (is_bare && in_main_file && !has_pragmas_)) throw;
      skip_item(first, error);
    }
  }
  unspell_shared_arguments();
  return std::move(parsed_);
}

/// Pluto's nests may start with `constant n, m;`, which says no more than that those are parameters.
void Parser::skip_constants() {
  while (in_.peek().is("constant") && !lookup("constant") && in_.at_name(1) &&
         !holds_scop(in_.position(), in_.position() + 1)) {
    size_t ahead = 2;
    while (in_.peek(ahead).is(",") && in_.at_name(ahead + 1)) ahead += 2;
    if (!in_.peek(ahead).is(";") || in_.peek(ahead + 1).kind == Token::kEnd) return;
    in_.move_to(in_.position() + ahead + 1);
  }
}

bool Parser::holds_scop(size_t first, size_t last) const {
  return std::ranges::count(in_.marks_before(first, last), Directive::kScop, &Directive::kind) > 0;
}

void Parser::external_item() {
  const size_t first = in_.position();
  if (in_.accept(";") || static_assertion()) return;
  if (in_.peek().is("extern") && in_.peek(1).kind == Token::kString) in_.move_to(first + 2);  // extern "C"
  if (!at_declaration() && !in_.peek().is("__extension__") && !in_.peek().is("[") &&
      !at_function_definition()) {
    in_.fail_expected("a declaration, a function or a loop");
  }
  const Specifiers base = specifiers(false);
  if (in_.accept(";")) return;
  do {
    const Declarator next = declarator(true);
    const bool is_function = !next.layers.empty() && next.layers.back().kind == Type::kFunction;
    if (is_function && (in_.peek().is("{") || (at_declaration() && !next.layers.back().parameters.empty()))) {
      return function_definition(base, next, first);
    }
    finish_declarator(base, next, first, {});
  } while (in_.accept(","));
  in_.expect(";", "after the declaration");
}

void Parser::skip_item(size_t first, const Error& error) {
  in_sizeof_ = false;
  scopes_.resize(1);
  size_t end = std::max(in_.end_of_item(first), first + 1);
  // The parameters of an old-style definition end in semicolons, before its body.
  while (end < in_.position() || in_.token(end).is("{")) end = std::max(in_.end_of_item(end), end + 1);
  for (size_t at = first + 1; at < end && !in_.token(at - 1).is("{") && has_pragmas_; ++at) {
    if (holds_scop(at, at + 1)) end = at;  // A bare nest starts here.
  }
  in_.move_to(end);
  opaque(first, void_type());  // For the addresses that it takes.
  const std::span<const Token> tokens = in_.tokens_since(first);
  const auto head = tokens.first(std::ranges::find(tokens, "{", &Token::text) - tokens.begin());
  const bool is_named = std::ranges::count(head, options_.function, &Token::text) > 0;
  if (is_named && head.size() < tokens.size()) throw error;
  if (options_.function.empty() && holds_scop(first + 1, end)) throw error;
  const bool had_site = options_.function.empty() && !has_pragmas_ &&
                        tokens[0].range.file == program_.c_file && std::ranges::any_of(tokens, starts_loop);
  parsed_.skipped.push_back({in_.outer_range_since(first), error});
  if (had_site) std::swap(parsed_.skipped[parsed_.lost_sites++], parsed_.skipped.back());
}

/// A name and a parenthesis before `{`, with only a type in front.
bool Parser::at_function_definition() const {
  size_t ahead = 0;
  while (in_.at_name(ahead) || at_type(ahead) || in_.peek(ahead).is("*")) ++ahead;
  if (ahead == 0 || !in_.at_name(ahead - 1) || !in_.peek(ahead).is("(")) return false;
  int depth = 0;
  do {
    if (in_.peek(ahead).kind == Token::kEnd || in_.peek(ahead).is(";")) return false;
    depth += in_.peek(ahead).is("(") - in_.peek(ahead).is(")");
    ++ahead;
  } while (depth > 0);
  return in_.peek(ahead).is("{") || (at_type(ahead) && !at_type());
}

void Parser::function_definition(const Specifiers& specifiers, const Declarator& declarator, size_t first) {
  const Declarator::Layer& signature = declarator.layers.back();
  Function function;
  Scope parameters;
  for (const Symbol& parameter : signature.parameters) {
    function.parameters.push_back(parameter.variable);
    parameters[parameter.variable->name] = parameter;
  }
  scopes_.push_back(parameters);
  old_style_parameters();
  scopes_.pop_back();
  function.name = &declare_variable(specifiers, declarator, first);
  parsed_.traits[function.name->index].is_defined = true;
  scopes_.push_back(std::move(parameters));
  const size_t brace = in_.position();
  body_ = {.result = apply(specifiers, declarator)->element,
           .tolerant = holds_scop(brace + 1, in_.end_of_item(brace))};
  compound(function.body);
  // Above a function, only the directives that make other versions of it count: for lanes, or for a device.
  for (const Directive& mark : in_.marks_before(first, first + 1)) {
    for (const Tokens& words : mark.pragmas) {
      const std::string text = spell(words);
      if (text.starts_with("omp declare simd"))
        function.body.pragmas.push_back({mark.range, Pragma::kNoConstructs});
      if (text.starts_with("acc routine")) function.body.pragmas.push_back({mark.range, Pragma::kSealed});
    }
  }
  close_scope();
  finish_function(std::move(function), brace);
}

/// Statements at file scope, up to the next function, are the body of a function without a name.
void Parser::bare_nest() {
  const size_t first = in_.position();
  Function function;
  body_ = {.result = unknown_type(), .tolerant = has_pragmas_};
  scopes_.emplace_back();
  block_items(function.body, [&] {
    if (!at_function_definition()) return in_.at_end();
    if (in_.position() > first) return true;
    fail_input("misplaced", "`#pragma scop` must be inside this function, round its statements.",
               in_.peek().range);
  });
  close_scope();
  finish_function(std::move(function), first);
}

void Parser::finish_function(Function function, size_t first) {
  for (const Directive& mark : in_.marks_before(first + 1, in_.position())) {
    if (mark.kind != Directive::kScop || body_.marks_met.contains(&mark)) continue;
    fail_input("misplaced", "`#pragma scop` must stand between the statements of a block.", mark.range,
               {"Put braces round the pragmas and what they mark."});
  }
  Construct& body = function.body;
  body.exit = body_.graph.current();
  body.range = in_.outer_range_since(first);
  body.spelled = in_.is_whole_since(first);
  if (!body.children.empty()) body.range = join(body.range, body.children[0].range);
  body_.graph.finish(function);

  const bool is_named = function.name && function.name->name == options_.function;
  if ((is_named || options_.function.empty()) && body.range.file == program_.c_file) {
    function.sites = function.marked_sites = body_.sites;
    if ((body_.has_loop || body_.graph.jumps_back()) &&
        (!has_pragmas_ || (is_named && function.sites.empty()))) {
      function.sites.push_back({.last = static_cast<int>(body.children.size())});
    }
  }
  program_.functions.push_back(std::move(function));
}

}  // namespace polyplay::frontend
