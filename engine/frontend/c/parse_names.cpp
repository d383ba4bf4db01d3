// Names: scopes, declaring, and what a use resolves to. The program's own come first, then the library's;
// any other name is free.
#include <algorithm>
#include <ranges>

#include "frontend/c/library.h"
#include "frontend/c/parser.h"
#include "support/limits.h"

namespace polyplay::frontend {

const Symbol* Parser::lookup(std::string_view name) const {
  for (const Scope& scope : std::views::reverse(scopes_)) {
    if (const auto found = scope.find(name); found != scope.end()) return &found->second;
  }
  return nullptr;
}

Variable& Parser::new_variable(std::string_view name, TypePtr type, Variable::Storage storage,
                               SourceRange range) {
  return program_.variables.emplace_back(Variable{.name = std::string(name),
                                                  .type = std::move(type),
                                                  .storage = storage,
                                                  .index = static_cast<int>(program_.variables.size()),
                                                  .range = range});
}

Variable& Parser::declare_variable(const Specifiers& specifiers, const Declarator& declarator, size_t first) {
  const Token& name = in_.token(declarator.name.value_or(first));
  const TypePtr type = apply(specifiers, declarator);
  const bool is_function = type->kind == Type::kFunction;
  const bool is_linked = scopes_.size() == 1 || is_function || specifiers.storage == "extern";
  Symbol& symbol = scopes_.back()[std::string(name.text)];
  if (!is_linked && (symbol.variable || symbol.type)) {
    fail_input("declared-twice", ticked(name.text) + " is declared twice in the same scope.", name.range);
  }
  const auto earlier = is_linked ? linked_.find(name.text) : linked_.end();
  Variable& variable =
      earlier != linked_.end()
          ? *earlier->second
          : new_variable(name.text, type,
                         is_linked || specifiers.storage == "static" ? Variable::kGlobal : Variable::kLocal,
                         name.range);
  if (type->kind != variable.type->kind && type->kind != Type::kUnknown &&
      variable.type->kind != Type::kUnknown) {
    symbol = {.variable = &variable};
    fail_input("declared-twice", ticked(name.text) + " is declared twice, with different types.", name.range);
  }
  const bool says_less =
      type->kind != variable.type->kind
          ? type->kind == Type::kUnknown
          : (is_function ? type->parameters.empty() : type->kind == Type::kArray && !type->length);
  if (!says_less) variable.type = type;
  if (is_linked) {
    linked_[variable.name] = &variable;
    variable.storage = Variable::kGlobal;
  }
  symbol = {.variable = &variable,
            .basis = type->is_integer() ? specifiers.basis : SourceRange{},
            .declaration = in_.outer_range_since(first)};
  Attributes given = specifiers.attributes;
  given.add(declarator.attributes);
  variable.is_thread_local |= given.is_thread_local;
  variable.is_weak |= given.is_weak;
  variable.is_alias |= given.is_alias;
  // Its other name may be written to.
  if (given.is_alias && !is_function)
    variable.type = std::make_shared<const Type>(assignable(*variable.type));
  variable.attributes = given.text;
  variable.attributes_use_names = given.use_names;
  variable.declarations.push_back(symbol.declaration);
  for (const Directive& mark : in_.marks_before(first, first + 1)) {
    if (mark.kind == Directive::kHint)
      variable.declarations.push_back(mark.range);  // A macro that is empty here.
  }
  if (is_function) {
    FunctionTraits& traits = parsed_.traits[variable.index];
    traits.is_const |= given.function.is_const;
    traits.is_pure |= given.function.is_pure;
    traits.never_returns |= given.function.never_returns;
  }
  return variable;
}

void Parser::declare_typedef(const Specifiers& specifiers, const Declarator& declarator, size_t first) {
  const std::string name(in_.token(declarator.name.value_or(first)).text);
  const SourceRange range = in_.outer_range_since(first);
  TypePtr type = spelled_as(apply(specifiers, declarator), name);
  if (specifiers.attributes.changes_layout || declarator.attributes.changes_layout) type = realigned(type);
  scopes_.back()[name] = {.type = type, .basis = range, .declaration = range};
}

void Parser::close_scope() {
  const SourceRange last = in_.outer_range_since(in_.position() - 1);
  const Scope closed = std::move(scopes_.back());
  scopes_.pop_back();
  for (const auto& [name, symbol] : closed) {
    if (symbol.variable && (symbol.variable->storage != Variable::kGlobal || !linked_.contains(name) ||
                            linked_.at(name) != symbol.variable)) {
      symbol.variable->scope = join(symbol.variable->range, last);
      symbol.variable->hides_another = lookup(name) != nullptr;
    }
  }
}

void Parser::rely(SourceRange use, SourceRange basis) {
  if (basis.known()) parsed_.reliances.push_back({use, basis});
}

void Parser::note_name_in_macro(const Token& name) {
  if (!name.spelled) program_.names_in_macros.push_back({std::string(name.text), name.range});
}

ExprPtr Parser::name_expression() {
  const Token& name = in_.take();
  const Symbol* known_as = lookup(name.text);
  if (known_as ? !known_as->variable || known_as->variable->type->kind == Type::kFunction
               : in_.peek().is("("))
    note_name_in_macro(name);
  if (const Symbol* symbol = lookup(name.text)) {
    rely(name.range, in_sizeof_ ? symbol->declaration : symbol->basis);
    if (symbol->value || (symbol->variable && symbol->variable->type->element)) {
      parsed_.name_uses.push_back({name.text, name.range, symbol->declaration,
                                   symbol->variable ? symbol->variable->type : nullptr,
                                   symbol->value.value_or(0)});
    }
    if (symbol->variable) return mention(*symbol->variable, name);
    if (symbol->value) return build_.integer(*symbol->value, symbol->type, name.range);
    if (symbol->constant) return opaque(in_.position() - 1, int_type());
    in_.move_to(in_.position() - 1);
    in_.fail_expected("a value, not a type");
  }
  if (std::optional<Expr> known = library_constant(name.text)) {
    known->range = name.range;
    return build_.make(*known);
  }
  const auto function = in_.peek().is("(") ? library_function(name.text) : std::nullopt;
  const TypePtr type = function ? function->type : library_variable(name.text);
  const auto inferred = free_types_.find(name.text);
  Variable*& variable = scopes_[0][std::string(name.text)].variable;
  if (const auto linked = linked_.find(name.text); linked != linked_.end()) {
    variable = linked->second;
  } else if (type) {
    variable = linked_[std::string(name.text)] =
        &new_variable(name.text, type, Variable::kGlobal, name.range);
  } else {
    variable = &new_variable(name.text, inferred == free_types_.end() ? unknown_type() : inferred->second,
                             Variable::kFree, name.range);
    // A function that is called before it is declared is still one function.
    if (in_.peek().is("(")) linked_[variable->name] = variable;
  }
  return mention(*variable, name);
}

ExprPtr Parser::mention(const Variable& variable, const Token& token) {
  const auto expr = build_.make({.kind = Expr::kVariable,
                                 .type = variable.type,
                                 .variable = &variable,
                                 .range = token.range,
                                 .spelled = token.spelled,
                                 .borders_macro = borders_macro(in_.position() - 1, token.use),
                                 .macro_use = token.use});
  if (token.spelled && token.use >= 0) argument_uses_[{token.range, token.range}].push_back(expr);
  return expr;
}

/// Text that is passed over may nest, and is then passed over again at each level.
void Parser::count_skipped(size_t first) {
  const SourceRange range = in_.token(first).range;
  check_limit(++statements_, limits::kParsedStatements, "statements in one file", range);
  check_limit(skipped_tokens_ += std::ssize(in_.tokens_since(first)), limits::kExpandedTokens,
              "skipped tokens", range);
}

/// The tokens since `first`, unread. They may do anything to the variables that they name.
ExprPtr Parser::opaque(size_t first, TypePtr type) {
  count_skipped(first);
  const std::span<const Token> tokens = in_.tokens_since(first);
  Expr expr{
      .kind = Expr::kOpaque, .type = std::move(type), .text = spell(tokens), .range = in_.range_since(first)};
  std::set<int> seen;
  for (Token token : tokens) {
    const Symbol* symbol = token.kind == Token::kIdentifier ? lookup(token.text) : nullptr;
    if (!symbol || !symbol->variable || !seen.insert(symbol->variable->index).second) continue;
    token.spelled = false;
    expr.operands.push_back(mention(*symbol->variable, token));
  }
  for (size_t at = 0; at + 1 < tokens.size(); ++at) {
    if (!tokens[at].is("&")) continue;
    while (at + 2 < tokens.size() && tokens[at + 1].is("(")) ++at;
    const Symbol* symbol = lookup(tokens[at + 1].text);
    if (symbol && symbol->variable) symbol->variable->address_taken = true;
  }
  return build_.make(std::move(expr));
}

void Parser::note_address_taken(const Expr& object) {
  if (object.kind == Expr::kVariable) program_.variables[object.variable->index].address_taken = true;
  if (object.kind == Expr::kMember) note_address_taken(*object.operands[0]);
  if (object.kind != Expr::kSubscript) return;
  const Expr& base = *object.operands[0];
  if (base.kind == Expr::kCast && base.operands[0]->type->kind == Type::kArray)
    note_address_taken(*base.operands[0]);
}

}  // namespace polyplay::frontend
