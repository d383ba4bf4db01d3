// Statements. C's are Parser's own; this adds scopes, `try`, and the passing over of what cannot be read.
// Only a simple statement or the header of another is ever unread, so loops are still found inside it.
#include <algorithm>

#include "frontend/cpp/reader.h"

namespace polyplay::frontend::cpp {

void Reader::in_block(const std::function<void()>& read) {
  Space& block = new_space(Space::kLocal, here_.space);
  const Visit inside(*this, block);
  read();
  const SourceRange last = in_.outer_range_since(in_.position() - 1);
  for (Variable* variable : block.variables) variable->scope = join(variable->range, last);
}

void Reader::unlabelled(Construct& construct) {
  const size_t first = in_.position();
  const std::string_view word = standard_spelling(in_.peek().text);
  const bool is_loop = is_one_of(word, {"for", "while", "do"});
  Construct* const outer = std::exchange(frame_.statement, &construct);
  const SourceRange outer_start = std::exchange(frame_.statement_start, in_.outer_range_since(first));
  frame_.loops += is_loop;
  check_directives(first);
  const auto simple = [&](Construct::Kind kind, const std::function<void()>& read) {
    construct.kind = kind;
    read();
    body_.graph.go_on(body_.graph.add("next"));
  };
  const std::optional<Error> failure = attempt([&] {
    if (word == "{") return in_block([&] { compound(construct); });
    if (word == "for") return in_block([&] { any_for_loop(construct); });
    if (word == "try") return try_block(construct);
    if (word == "if") return in_block([&] { if_statement(construct); });
    if (word == "while") return in_block([&] { while_loop(construct); });
    if (word == "do") return in_block([&] { do_loop(construct); });
    if (word == "switch") return in_block([&] { switch_statement(construct); });
    if (is_one_of(word, {"break", "continue", "goto", "return"})) return jump(construct);
    if (word == "assert" && in_.peek(1).is("(") && !find(word)) return assertion(construct);
    if (in_.accept(";")) return simple(Construct::kEmpty, [] {});
    if (is_one_of(word, {"using", "namespace", "_Static_assert"})) {
      return simple(Construct::kDeclaration, [&] {
        if (word == "using") using_declaration();
        if (in_.accept("namespace")) outline_namespace(false);
        if (word == "_Static_assert") static_assertion();
        mark_unread({Failure::kInput, "unsupported",
                     "A region cannot hold " + ticked(in_.token(first).text) + ".", in_.token(first).range},
                    first);
      });
    }
    if (starts_declaration())
      return simple(Construct::kDeclaration, [&] { read_declaration(false, construct.label); });
    if (word == "else" || word == "}" || in_.at_end()) in_.fail_expected("a statement");
    simple(Construct::kExpression, [&] {
      const ExprPtr effect = full_expression(true);
      emit(effect, first, {.label = construct.label});
      in_.expect(";", "after the statement");
    });
  });
  frame_.loops -= is_loop;
  frame_.statement = outer;
  frame_.statement_start = outer_start;
  if (failure) throw Error(*failure);
}

/// A clause must name variables that the model has, and a template's label could not be copied.
void Reader::check_directives(size_t first) {
  if (!frame_.statement->label.empty() && !frame_.template_types.empty()) {
    mark_unread({Failure::kInput, "unsupported", "A region in a template cannot hold a label.",
                 in_.token(first).range},
                first);
  }
  for (const Directive& mark : in_.marks_before(first, first + 1)) {
    for (const Tokens& words : mark.pragmas) {
      std::string_view clause;
      int depth = 0;
      for (const Token& word : words) {
        depth += word.is("(") - word.is(")");
        if (depth == 0) clause = word.text;
        const Entity* entity =
            depth > 0 && word.kind == Token::kIdentifier && clause != "shared" ? find(word.text) : nullptr;
        if (!entity || !words[0].is("omp") || entity->constant || !entity->routines.empty() || entity->space)
          continue;
        if (entity->symbol.variable && !entity->symbol.variable->is_reference()) continue;
        frame_.statement->pragmas.push_back({mark.range, Pragma::kSealed});
        mark_unread(
            {Failure::kInput, "unsupported",
             "This directive names " + ticked(word.text) + ", which is a reference, a member or an object.",
             mark.range},
            first);
      }
    }
  }
}

void Reader::any_for_loop(Construct& construct) {
  in_.take();
  if (!in_.peek().is("(")) in_.fail_expected("`(` after `for`");
  const size_t close = after_brackets(in_.position()) - 1;
  in_.take();
  int semicolons = 0;
  for (size_t at = end_of_clause(in_.position(), false); at < close; at = end_of_clause(at + 1, false))
    ++semicolons;
  if (semicolons < 2) return range_loop(construct, close);
  if (starts_declaration()) {
    read_declaration(true, "");
  } else {
    header_clause(";");
  }
  rest_of_for_loop(construct);
}

/// It is an unread `if` round its block. A handler may follow any statement of that block, so each variable
/// from outside that the block names counts as exposed.
void Reader::try_block(Construct& construct) {
  const size_t first = in_.position();
  const Error why(Failure::kInput, "unsupported",
                  "A region cannot hold a `try` block, but may lie inside one.", in_.take().range);
  if (!in_.peek().is("{")) in_.fail_expected("`{` after `try`");
  construct.kind = Construct::kIf;
  mark_unread(why, first);
  GraphBuilder& graph = body_.graph;
  const BlockId block = graph.add("try");
  const BlockId handlers = graph.add("catch");
  branch(unread(first, int_type()), block, handlers, block);
  child(construct);
  graph.go_on(handlers);
  const size_t first_handler = in_.position();
  while (in_.accept("catch")) {
    in_.skip_brackets();
    in_.skip_brackets();
  }
  if (in_.position() == first_handler) in_.fail_expected("`catch` after the block");
  emit(unread(first, void_type()), first, {});
  graph.go_on(graph.add("next"));
  for (const Token& token : in_.tokens_since(first_handler)) {
    if (token.is("goto")) not_read("polyplay cannot follow a `goto` out of a handler.", token.range);
  }
  may_jump("break", body_.break_targets, first_handler);
  may_jump("continue", body_.continue_targets, first_handler);
}

ExprPtr Reader::condition(std::string_view keyword) {
  const size_t first = in_.position();
  if (in_.accept("constexpr")) {
    mark_unread(
        {Failure::kInput, "unsupported",
         "A region cannot hold `if constexpr`, whose other branch need not compile.", in_.token(first).range},
        first);
  }
  in_.expect("(", "after " + ticked(keyword));
  ExprPtr test = full_expression(true);
  if (in_.accept(";")) {
    mark_unread({Failure::kInput, "unsupported",
                 "A region cannot hold a condition with a statement before it.", in_.range_since(first)},
                first);
    full_expression(true);
    test = unread(first, int_type());
  }
  in_.expect(")", "after the condition");
  return build_.decay(test);
}

ExprPtr Reader::full_expression(bool takes_commas) {
  const size_t first = in_.position();
  ExprPtr result;
  const std::optional<Error> failure = attempt([&] {
    result = Parser::full_expression(takes_commas);
    if (!in_.peek().is(";") && !in_.peek().is(")") && (takes_commas || !in_.peek().is(",")))
      in_.fail_expected("the end of the expression");
    require_known(*result);
    require_own_text(*result, first);
  });
  if (!failure) return result;
  here_.is_half_closed = false;
  in_.move_to(first);
  const bool declares = starts_declaration();
  // A macro of an absent header may start a statement or a block, whose end the next semicolon is not.
  const size_t after_name = in_.at_name() && in_.peek(1).is("(") ? after_brackets(first + 1) : first + 1;
  const Token& next = in_.token(after_name);
  const bool is_macro =
      in_.at_name() && !find(in_.peek().text) && !declares &&
      !is_one_of(in_.peek().text, {"throw", "new", "delete", "co_return", "co_await", "co_yield"}) &&
      (next.kind == Token::kIdentifier || (next.is("{") && after_name > first + 1));
  in_.move_to(end_of_clause(first, false));
  if (in_.position() == first || is_macro) throw Error(*failure);
  for (size_t at = first; at + 1 < in_.position(); ++at) {
    if (in_.token(at).is("(") && in_.token(at + 1).is("{")) {
      const auto jumps = [](const Token& token) {
        return is_one_of(token.text, {"goto", "break", "continue"});
      };
      if (std::ranges::any_of(std::span(text_.tokens).subspan(at, after_brackets(at) - at), jumps))
        not_read("polyplay cannot follow a jump inside an expression.", in_.token(at).range);
    }
  }
  mark_unread(*failure, first);
  result = unread(first, int_type());
  if (declares) declare_unknown_names(first, in_.position());
  return result;
}

/// Keeps the statement that is being read out of every region. `first` starts the tokens that are the cause.
void Reader::mark_unread(const Error& why, size_t first) {
  const Diagnostic& cause = why.diagnostic;
  const SourceRange own = in_.token(first).range;
  frame_.unread.push_back(own);
  if (in_.position() > first) {
    note_lost_loops(first, {Failure::kInput, "unsupported",
                            "polyplay does not read the loops inside a lambda or a local class.", own});
  }
  if (frame_.statement->unread) return;
  frame_.statement->unread = std::make_shared<const Diagnostic>(Diagnostic{
      Severity::kError, "unsupported", cause.message, cause.range.known() ? cause.range : own, {kPassIr}});
}

/// The tokens since `first`. They may bind a reference to any variable that they name.
ExprPtr Reader::unread(size_t first, TypePtr type) {
  ExprPtr text = opaque(first, std::move(type));
  for (const ExprPtr& operand : text->operands)
    program_.variables[operand->variable->index].address_taken |= !operand->variable->type->is_const;
  return text;
}

}  // namespace polyplay::frontend::cpp
