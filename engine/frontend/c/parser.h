// The recursive-descent parser behind parse(). C's grammar is one cycle (a type may hold an expression, and
// an expression a type), so it is one class, with a file for each part: parse_expression.cpp and so on.
// The C++ reader derives from it, and shares its statements and operators.
#pragma once

#include "frontend/c/cursor.h"
#include "frontend/c/graph_builder.h"
#include "frontend/c/parse.h"
#include "frontend/c/types.h"
#include "frontend/c/typing.h"

namespace polyplay::frontend {

/// What a name stands for: a variable, else a type, else with `constant` set an enumerator.
struct Symbol {
  Variable* variable = nullptr;
  TypePtr type;
  bool constant = false;
  std::optional<long long> value;
  Record* record = nullptr;  ///< For a tag.
  SourceRange basis;         ///< The text that each use relies on.
  SourceRange declaration;   ///< The text that `sizeof` relies on.
};

struct Attributes {
  FunctionTraits function;
  bool changes_layout = false;
  bool changes_type = false;  ///< Vectors, modes and `may_alias`, which leave the type unknown.
  bool is_thread_local = false;
  bool is_weak = false;
  bool is_alias = false;
  std::string text;  ///< As for Variable::attributes.
  bool use_names = false;

  void add(const Attributes& more);
};

struct Specifiers {
  TypePtr type;
  std::string_view storage;  ///< `typedef`, `extern`, `static`, or empty.
  Attributes attributes;
  SourceRange basis;
};

struct Declarator {
  /// One step from the specifiers' type towards the name's.
  struct Layer {
    Type::Kind kind = Type::kPointer;
    Qualifiers qualifiers;
    ExprPtr length;
    std::vector<Symbol> parameters;
    bool is_variadic = false;
  };

  std::optional<size_t> name;  ///< The token's position.
  std::vector<Layer> layers;
  Attributes attributes;
};

/// The type that keywords such as `unsigned long` name together. No words at all mean `int`.
TypePtr basic_type(const std::vector<std::string_view>& words);
bool is_type_word(std::string_view word);
bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words);
/// Whether a loop stands outside every function.
bool has_bare_loop(const Tokens& tokens);
bool starts_loop(const Token& token);

class Parser {
 public:
  Parser(const Preprocessed& text, const ReadOptions& options, const FreeTypes& free_types, Program& program)
      : text_(text), options_(options), free_types_(free_types), program_(program), in_(text), scopes_(1) {}

  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  virtual ~Parser() = default;

  virtual Parsed run();

 protected:
  using Scope = std::map<std::string, Symbol, std::less<>>;  ///< A tag is kept as "struct name".

  struct Switch {
    TypePtr type;
    std::map<long long, BlockId> cases;
    std::optional<BlockId> otherwise;
  };

  /// The state of the function being read.
  struct Body {
    GraphBuilder graph;
    TypePtr result;
    std::vector<BlockId> break_targets;
    std::vector<BlockId> continue_targets;
    std::vector<Switch> switches;
    std::vector<int> path;  ///< Of the statement being read.
    std::vector<Site> sites;
    std::set<const Directive*> marks_met;
    SourceRange open_pragma;
    bool has_loop = false;
    bool tolerant = false;  ///< Outside the pragmas of a function that has them.
  };

  // parse_names.cpp
  virtual const Symbol* lookup(std::string_view name) const;
  Variable& new_variable(std::string_view name, TypePtr type, Variable::Storage storage, SourceRange range);
  Variable& declare_variable(const Specifiers& specifiers, const Declarator& declarator, size_t first);
  void declare_typedef(const Specifiers& specifiers, const Declarator& declarator, size_t first);
  void close_scope();
  void rely(SourceRange use, SourceRange basis);
  void note_name_in_macro(const Token& name);
  ExprPtr name_expression();
  ExprPtr mention(const Variable& variable, const Token& token);
  ExprPtr opaque(size_t first, TypePtr type);
  void count_skipped(size_t first);
  void note_address_taken(const Expr& object);

  // parse_spelling.cpp
  bool borders_macro(size_t first, int use) const;
  ExprPtr written_since(size_t first, const ExprPtr& expr);
  ExprPtr parenthesised_since(size_t first, const ExprPtr& expr);
  void unspell_shared_arguments();

  // parse_expression.cpp
  /// One that is no part of another. Unless it `takes_commas`, it ends at the first.
  virtual ExprPtr full_expression(bool takes_commas) { return takes_commas ? expression() : assignment(); }
  ExprPtr expression();
  ExprPtr assignment();
  ExprPtr conditional();
  ExprPtr binary(int at_least);
  virtual ExprPtr unary();
  ExprPtr size_of(size_t first, bool alignment);
  ExprPtr cast(size_t first);
  ExprPtr postfix(ExprPtr operand, size_t first);
  ExprPtr primary();
  ExprPtr strings();
  ExprPtr initializer();
  void braced_list(Expr& list);
  bool at_cast() const;
  long long constant(const TypePtr& type, std::string_view what);

  // parse_type.cpp
  bool at_type(size_t ahead = 0) const;
  bool at_unknown_type() const;
  bool at_declaration() const { return at_type() ? !in_.peek(1).is(":") : at_unknown_type(); }
  TypePtr named_type(std::string_view name) const;
  void attributes(Attributes& found);
  Specifiers specifiers(bool type_required);
  TypePtr compound_specifier();
  TypePtr record_specifier();
  void record_fields(Record& record);
  TypePtr enum_specifier();
  std::string macro_spelling(size_t first, size_t last);

  // parse_declaration.cpp
  Declarator declarator(bool name_required);
  bool qualifier(Qualifiers& qualifiers);
  Declarator::Layer array_layer();
  Declarator::Layer function_layer();
  TypePtr apply(const Specifiers& specifiers, const Declarator& declarator);
  TypePtr type_name();
  bool static_assertion();
  void declaration(bool in_loop_header, const std::string& label);
  void finish_declarator(const Specifiers& specifiers, const Declarator& declarator, size_t first,
                         Instruction instruction);
  void old_style_parameters();

  // parse_statement.cpp
  Construct statement();
  void attach_pragmas(Construct& construct, size_t first, size_t last);
  void child(Construct& parent);
  void labels(Construct& construct);
  void case_label();
  virtual void unlabelled(Construct& construct);
  void recover(Construct& construct);
  void may_jump(std::string_view keyword, const std::vector<BlockId>& targets, size_t first);
  void block_items(Construct& compound, const std::function<bool()>& at_end);
  void compound(Construct& construct);
  void meet_marks(const Construct& compound, std::optional<Site>& open);
  void emit(ExprPtr effect, size_t first, Instruction instruction);
  void header_clause(std::string_view end);
  virtual ExprPtr condition(std::string_view keyword);
  void branch(ExprPtr test, BlockId then, BlockId otherwise, BlockId next);
  void loop_body(Construct& loop, BlockId on_break, BlockId on_continue);
  void if_statement(Construct& construct);
  void assertion(Construct& construct);
  void for_loop(Construct& construct);
  void rest_of_for_loop(Construct& construct);
  /// Lays out the blocks of a `for`, and reads its body. Each function fills its own; a null test always
  /// holds.
  void for_loop_of(Construct& construct, const std::function<ExprPtr()>& test,
                   const std::function<void()>& advance, const std::function<void()>& start_body = {});
  void while_loop(Construct& construct);
  void do_loop(Construct& construct);
  void switch_statement(Construct& construct);
  void jump(Construct& construct);

  // parse_file.cpp
  void external_item();
  void skip_constants();
  void skip_item(size_t first, const Error& error);
  bool at_function_definition() const;
  void function_definition(const Specifiers& specifiers, const Declarator& declarator, size_t first);
  void bare_nest();
  void finish_function(Function function, size_t first);
  bool holds_scop(size_t first, size_t last) const;

  const Preprocessed& text_;
  const ReadOptions& options_;
  const FreeTypes& free_types_;
  Program& program_;
  Cursor in_;
  ExprBuilder build_;
  Parsed parsed_;
  std::vector<Scope> scopes_;
  std::map<std::string, Variable*, std::less<>> linked_;  ///< Globals, wherever they were declared.
  std::map<const Record*, SourceRange> record_ranges_;
  /// The spelled expressions in macros' arguments, by the range of their first token and by their own.
  std::map<std::pair<SourceRange, SourceRange>, std::vector<std::shared_ptr<Expr>>> argument_uses_;
  std::map<std::string_view, bool> steady_macros_;  ///< Whether each is defined once and for all.
  Body body_;
  bool has_pragmas_ = false;
  bool in_sizeof_ = false;
  int depth_ = 0;
  int statements_ = 0;
  long long skipped_tokens_ = 0;
};

}  // namespace polyplay::frontend
