// Statements (C11 6.8), each recorded as a Construct and lowered to blocks as it is read.
#include <algorithm>
#include <ranges>
#include <utility>

#include "frontend/c/parser.h"
#include "frontend/preprocess/clauses.h"
#include "support/limits.h"

namespace polyplay::frontend {

Construct Parser::statement() {
  const Nesting nesting(depth_, in_.peek().range);
  check_limit(++statements_, limits::kParsedStatements, "statements in one file", in_.peek().range);
  const size_t first = in_.position();
  Construct construct{.entry = body_.graph.current()};
  labels(construct);
  const size_t after_labels = in_.position();
  const bool has_labels = after_labels > first;
  const int labels_end = !has_labels ? 0 : in_.is_whole_since(first) ? in_.outer_range_since(first).end : -1;
  if (in_.peek().is("}") && has_labels) {
    body_.graph.go_on(body_.graph.add("next"));
  } else if (body_.tolerant) {
    recover(construct);
  } else {
    unlabelled(construct);
  }
  construct.exit = body_.graph.current();
  construct.labels_end = labels_end;
  construct.range = in_.outer_range_since(first);
  construct.labels_begin = construct.range.begin;
  construct.spelled = in_.is_whole_since(first) && construct.range.file == program_.c_file;
  body_.has_loop |= construct.header >= 0;
  attach_pragmas(construct, first, after_labels + 1);

  // A loop's hints go with it, so that they are never left above the code that replaces it. So does a macro
  // that is empty here, before any statement: it may be a pragma in another compilation.
  const bool takes_macros = construct.kind != Construct::kDeclaration && !has_labels;
  for (const Directive& mark : std::views::reverse(in_.marks_before(first, first + 1))) {
    if (mark.kind == Directive::kHint && (construct.header >= 0 || (takes_macros && mark.pragmas.empty())))
      construct.range = join(construct.range, mark.range);
    if (!mark.keeps_hints_attached()) break;
  }
  return construct;
}

/// Reads the pragmas before the tokens [first, last). This comes after the statement, which may have been the
/// first to use an undeclared name that they list.
void Parser::attach_pragmas(Construct& construct, size_t first, size_t last) {
  const auto find = [&](std::string_view name) -> const Variable* {
    const Symbol* symbol = lookup(name);
    return symbol ? symbol->variable : nullptr;
  };
  for (const Directive& mark : in_.marks_before(first, last)) {
    if (mark.kind < Directive::kHint) continue;
    if (mark.pragmas.empty()) construct.pragmas.push_back({mark.range});
    for (const Tokens& words : mark.pragmas) {
      construct.pragmas.push_back(read_pragma(words, text_, find));
      construct.pragmas.back().range = mark.range;
    }
  }
}

void Parser::child(Construct& parent) {
  body_.path.push_back(static_cast<int>(parent.children.size()));
  parent.children.push_back(statement());
  body_.path.pop_back();
}

void Parser::labels(Construct& construct) {
  for (Attributes ignored;;) {
    if (in_.peek().is("[")) attributes(ignored);
    if (in_.peek().is("case") || in_.peek().is("default")) {
      case_label();
    } else if (in_.at_name() && in_.peek(1).is(":")) {
      const size_t first = in_.position();
      construct.label = in_.peek().text;
      body_.graph.define_label(in_.take());
      in_.take();
      if (in_.is_whole_since(first)) construct.label_texts.push_back(in_.outer_range_since(first));
    } else {
      return;
    }
  }
}

void Parser::case_label() {
  const size_t first = in_.position();
  const Token& keyword = in_.take();
  if (body_.switches.empty())
    fail_input("misplaced", ticked(keyword.text) + " must be inside a `switch`.", keyword.range);
  const BlockId block = body_.graph.current();
  body_.graph.block(block).name = "switch." + std::string(keyword.text);
  Switch& open = body_.switches.back();
  bool is_new = true;
  if (keyword.is("default")) {
    is_new = !std::exchange(open.otherwise, block);
  } else {
    const long long low = constant(open.type, "a case");
    const long long high = in_.accept("...") ? constant(open.type, "a case") : low;
    for (long long value = low; value <= high; ++value) {
      check_limit(++statements_, limits::kParsedStatements, "statements in one file", keyword.range);
      is_new &= open.cases.emplace(value, block).second;
      if (value == high) break;
    }
  }
  if (!is_new) fail_input("declared-twice", "The `switch` has this case twice.", in_.range_since(first));
  in_.expect(":", "after the case");
}

void Parser::unlabelled(Construct& construct) {
  const std::string_view word = standard_spelling(in_.peek().text);
  if (word == "{") {
    scopes_.emplace_back();
    compound(construct);
    return close_scope();
  }
  if (word == "if") return if_statement(construct);
  if (word == "for") return for_loop(construct);
  if (word == "while") return while_loop(construct);
  if (word == "do") return do_loop(construct);
  if (word == "switch") return switch_statement(construct);
  if (word == "break" || word == "continue" || word == "goto" || word == "return") return jump(construct);
  if (word == "assert" && in_.peek(1).is("(") && !lookup(word)) return assertion(construct);

  if (word == "__attribute__" && in_.peek(3).text.find("fallthrough") != std::string_view::npos) {
    Attributes ignored;
    attributes(ignored);
  }
  if (word == "__extension__" && at_type(1)) in_.take();
  const size_t first = in_.position();
  if (at_declaration()) {
    construct.kind = Construct::kDeclaration;
    declaration(false, construct.label);
  } else if (!in_.accept(";") && !static_assertion()) {
    construct.kind = Construct::kExpression;
    if (word == "asm") {
      for (in_.take(); in_.peek().kind == Token::kIdentifier && !in_.peek().is("goto");) in_.take();
      in_.skip_brackets();
    } else if (word == "else" || word == "}" || in_.at_end()) {
      in_.fail_expected("a statement");
    }
    const ExprPtr effect = word == "asm" ? opaque(first, void_type()) : full_expression(true);
    emit(effect, first, {.label = construct.label});
    in_.expect(";", "after the statement");
  }
  body_.graph.go_on(body_.graph.add("next"));
}

/// Reads a statement outside the pragmas. One that cannot be read becomes an opaque instruction.
void Parser::recover(Construct& construct) {
  const size_t first = in_.position();

  const size_t sizes[] = {
      scopes_.size(),        body_.graph.size(), body_.break_targets.size(), body_.continue_targets.size(),
      body_.switches.size(), body_.path.size()};
  try {
    unlabelled(construct);
  } catch (const Error& error) {
    if (error.failure != Failure::kInput) throw;
    const size_t end = in_.end_of_item(first);
    in_.move_to(end);
    count_skipped(first);
    const auto is_flow = [](const Token& t) { return t.is("goto") || t.is("case") || t.is("default"); };
    if (end == first || holds_scop(first + 1, end) || std::ranges::any_of(in_.tokens_since(first), is_flow)) {
      throw;
    }
    in_sizeof_ = false;
    scopes_.resize(sizes[0]);
    body_.graph.rewind(sizes[1], construct.entry);
    body_.break_targets.resize(sizes[2]);
    body_.continue_targets.resize(sizes[3]);
    body_.switches.resize(sizes[4]);
    body_.path.resize(sizes[5]);
    construct = {.kind = Construct::kExpression, .label = construct.label, .entry = construct.entry};
    emit(opaque(first, void_type()), first, {});
    body_.graph.go_on(body_.graph.add("next"));
    may_jump("break", body_.break_targets, first);
    may_jump("continue", body_.continue_targets, first);
    parsed_.skipped.push_back({in_.outer_range_since(first), error});
  }
}

/// Adds the way to the innermost of `targets` if the unread tokens since `first` hold `keyword`.
void Parser::may_jump(std::string_view keyword, const std::vector<BlockId>& targets, size_t first) {
  const auto is_keyword = [&](const Token& token) { return token.is(keyword); };
  if (targets.empty() || std::ranges::none_of(in_.tokens_since(first), is_keyword)) return;
  const BlockId next = body_.graph.add("next");
  branch(opaque(first, int_type()), targets.back(), next, next);
}

void Parser::compound(Construct& construct) {
  const Token& brace = in_.take();
  block_items(construct, [&] {
    if (in_.at_end()) fail_input("expected", "Expected a `}` to close this `{`.", brace.range);
    return in_.peek().is("}");
  });
  in_.take();
}

void Parser::block_items(Construct& compound, const std::function<bool()>& at_end) {
  compound.kind = Construct::kCompound;
  body_.graph.go_on(body_.graph.add("next"));
  std::optional<Site> open;
  for (meet_marks(compound, open); !at_end(); meet_marks(compound, open)) child(compound);
  if (open)
    fail_input("expected", "Expected a `#pragma endscop` for this pragma, in the same block.",
               body_.open_pragma);
}

/// Opens and closes a site at the pragmas before the next token.
void Parser::meet_marks(const Construct& compound, std::optional<Site>& open) {
  const int next = static_cast<int>(compound.children.size());
  for (const Directive& mark : in_.marks_before(in_.position(), in_.position() + 1)) {
    if (mark.kind == Directive::kScop) {
      if (!body_.tolerant)
        fail_input("expected", "Expected a `#pragma endscop` before this pragma.", mark.range);
      open = Site{body_.path, next, next, true};
      body_.open_pragma = mark.range;
      body_.marks_met.insert(&mark);
      body_.tolerant = false;
    } else if (mark.kind == Directive::kEndScop && open) {
      open->last = next;
      if (open->first < next) body_.sites.push_back(*open);
      open.reset();
      body_.tolerant = true;
    }
  }
}

void Parser::emit(ExprPtr effect, size_t first, Instruction instruction) {
  instruction.effect = std::move(effect);
  instruction.range = in_.outer_range_since(first);
  instruction.spelled &= in_.is_whole_since(first) && in_.marks_before(first + 1, in_.position()).empty();
  if (!instruction.spelled) instruction.initialiser = {};
  body_.graph.emit(std::move(instruction));
}

void Parser::header_clause(std::string_view end) {
  if (in_.accept(end)) return;
  do {
    const size_t first = in_.position();
    const ExprPtr effect = full_expression(false);
    emit(effect, first, {.in_loop_header = true});
  } while (in_.accept(","));
  in_.expect(end, end == ";" ? "after the loop's start" : "after the loop's step");
}

ExprPtr Parser::condition(std::string_view keyword) {
  in_.expect("(", "after " + ticked(keyword));
  ExprPtr test = build_.decay(expression());
  in_.expect(")", "after the condition");
  return test;
}

void Parser::branch(ExprPtr test, BlockId then, BlockId otherwise, BlockId next) {
  const SourceRange range = test->range;
  body_.graph.end_with(
      {.kind = Terminator::kBranch, .value = std::move(test), .targets = {then, otherwise}, .range = range},
      next);
}

void Parser::loop_body(Construct& loop, BlockId on_break, BlockId on_continue) {
  body_.break_targets.push_back(on_break);
  body_.continue_targets.push_back(on_continue);
  child(loop);
  body_.break_targets.pop_back();
  body_.continue_targets.pop_back();
}

void Parser::if_statement(Construct& construct) {
  construct.kind = Construct::kIf;
  GraphBuilder& graph = body_.graph;
  const ExprPtr test = condition(in_.take().text);
  const BlockId then = graph.add("if.then");
  branch(test, then, then, then);
  child(construct);
  const BlockId end = graph.add("if.end");
  const BlockId otherwise = in_.accept("else") ? graph.add("if.else") : end;
  graph.block(construct.entry).terminator.targets[1] = otherwise;
  graph.jump(end, otherwise);
  if (otherwise == end) return;
  child(construct);
  graph.go_on(end);
}

/// `assert(c);` is `if (!c) abort();`, whether or not this compilation has NDEBUG.
void Parser::assertion(Construct& construct) {
  construct.kind = Construct::kIf;
  GraphBuilder& graph = body_.graph;
  const size_t first = in_.position();
  const ExprPtr test = condition(in_.take().text);
  const SourceRange range = in_.outer_range_since(first);
  in_.expect(";", "after the assertion");
  Variable*& abort = linked_["abort"];
  if (!abort)
    abort = &new_variable("abort", function_returning(void_type(), {}, false), Variable::kGlobal, range);
  const BlockId failed = graph.add("assert.failed");
  const BlockId after = graph.add("next");
  const BlockId end = graph.add("assert.end");
  branch(build_.unary("!", test, test->range), failed, end, failed);
  const ExprPtr callee =
      build_.make({.kind = Expr::kVariable, .type = unknown_type(), .variable = abort, .range = range});
  graph.emit({.effect = build_.make(
                  {.kind = Expr::kCall, .type = void_type(), .operands = {callee}, .range = range}),
              .range = range,
              .spelled = false});
  graph.end_with({.kind = Terminator::kUnreachable, .range = range}, after);
  graph.go_on(end);
  construct.children.push_back(
      {.kind = Construct::kExpression, .range = range, .spelled = false, .entry = failed, .exit = after});
}

void Parser::for_loop(Construct& construct) {
  in_.take();
  in_.expect("(", "after `for`, as in `for (i = 0; i < n; i++)`");
  scopes_.emplace_back();
  if (at_declaration()) {
    declaration(true, "");
  } else {
    header_clause(";");
  }
  rest_of_for_loop(construct);
  close_scope();
}

/// From the condition on.
void Parser::rest_of_for_loop(Construct& construct) {
  for_loop_of(
      construct, [&] { return in_.peek().is(";") ? nullptr : build_.decay(full_expression(true)); },
      [&] {
        in_.expect(";", "after the loop's condition");
        header_clause(")");
      });
}

void Parser::for_loop_of(Construct& construct, const std::function<ExprPtr()>& test,
                         const std::function<void()>& advance, const std::function<void()>& start_body) {
  construct.kind = Construct::kFor;
  GraphBuilder& graph = body_.graph;
  construct.header = graph.add("for.cond");
  const BlockId inside = graph.add("for.body");
  const BlockId step = graph.add("for.inc");
  const BlockId end = graph.add("for.end");
  graph.go_on(construct.header);
  if (const ExprPtr condition = test()) {
    branch(condition, inside, end, step);
  } else {
    graph.jump(inside, step);
  }
  advance();
  graph.jump(construct.header, inside);
  if (start_body) start_body();
  loop_body(construct, end, step);
  graph.jump(step, end);
}

void Parser::while_loop(Construct& construct) {
  construct.kind = Construct::kWhile;
  GraphBuilder& graph = body_.graph;
  construct.header = graph.add("while.cond");
  const BlockId inside = graph.add("while.body");
  const BlockId end = graph.add("while.end");
  graph.go_on(construct.header);
  branch(condition(in_.take().text), inside, end, inside);
  loop_body(construct, end, construct.header);
  graph.jump(construct.header, end);
}

void Parser::do_loop(Construct& construct) {
  construct.kind = Construct::kDo;
  GraphBuilder& graph = body_.graph;
  in_.take();
  construct.header = graph.add("do.start");
  graph.go_on(construct.header);
  graph.go_on(graph.add("do.body"));
  const BlockId test = graph.add("do.cond");
  const BlockId end = graph.add("do.end");
  loop_body(construct, end, test);
  graph.go_on(test);
  in_.expect("while", "after the body of `do`");
  const ExprPtr again = condition("while");
  in_.expect(";", "after the loop's condition");
  // `do { … } while (0)` is how a macro writes one statement. It has no back edge.
  if (again->kind == Expr::kInteger && again->value == 0 && in_.token(in_.position() - 3).is("0")) {
    construct.header = -1;
    return graph.go_on(end);
  }
  branch(again, construct.header, end, end);
}

void Parser::switch_statement(Construct& construct) {
  construct.kind = Construct::kSwitch;
  GraphBuilder& graph = body_.graph;
  const ExprPtr value = build_.promote(condition(in_.take().text));
  const BlockId end = graph.add("switch.end");
  graph.go_on(graph.add("switch.body"));
  const bool is_plain = value->type->is_integer() && value->type->bits <= 64;
  body_.switches.push_back({is_plain ? value->type : integer_type(64, true)});
  body_.break_targets.push_back(end);
  child(construct);
  body_.break_targets.pop_back();
  graph.go_on(end);
  Terminator choice{.kind = Terminator::kSwitch, .value = value, .range = value->range};
  for (const auto& [label, target] : body_.switches.back().cases) {
    choice.cases.push_back(label);
    choice.targets.push_back(target);
  }
  choice.targets.push_back(body_.switches.back().otherwise.value_or(end));
  graph.block(construct.entry).terminator = std::move(choice);
  body_.switches.pop_back();
}

void Parser::jump(Construct& construct) {
  const size_t first = in_.position();
  const Token& keyword = in_.take();
  construct.kind = keyword.is("return") ? Construct::kReturn : Construct::kJump;
  construct.is_break = keyword.is("break") && !keyword.from_macro;
  construct.is_continue = keyword.is("continue") && !keyword.from_macro;
  GraphBuilder& graph = body_.graph;
  if (keyword.is("return")) {
    const ExprPtr value = in_.peek().is(";") ? nullptr : build_.convert(full_expression(true), body_.result);
    graph.leave_function(value, in_.range_since(first));
  } else if (keyword.is("goto")) {
    const Token& label = in_.expect_name("a label after `goto`");
    graph.go_to(label, in_.range_since(first));
  } else {
    const std::vector<BlockId>& targets = keyword.is("break") ? body_.break_targets : body_.continue_targets;
    if (targets.empty())
      fail_input("misplaced", ticked(keyword.text) + " must be inside a loop.", keyword.range);
    graph.jump(targets.back(), graph.add("next"), keyword.range);
  }
  in_.expect(";", "after " + ticked(keyword.text));
}

}  // namespace polyplay::frontend
