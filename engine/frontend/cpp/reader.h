// The reader behind parse_cpp(). It takes C's statements and operators from Parser, and has its own names,
// types and declarations. As there, the grammar is one cycle, so this is one class with a file for each part.
#pragma once

#include <deque>
#include <functional>

#include "frontend/cpp/entities.h"

namespace polyplay::frontend::cpp {

inline constexpr const char* kPassIr =
    "To have clang work out what it means, pass the output of `clang++ -O1 -g -S -emit-llvm` instead.";

/// Gives up on the statement that is being read. `why` is one sentence.
[[noreturn]] void not_read(std::string why, SourceRange range);

/// `name<arguments>` as C++, and a text that is equal for two lists just if their arguments are the same.
std::pair<std::string, std::string> name_and_key(const std::string& name,
                                                 const std::vector<Argument>& arguments);

/// `whole.name`, or `p->name` where the whole is `(*p)`.
std::string member_text(const std::string& whole, std::string_view name);

/// Whether it is a stand-in for which no accessible C++ is known.
bool is_private_value(const Expr& expr);

class Reader : public Parser {
 public:
  Reader(const Preprocessed& text, const ReadOptions& options, const FreeTypes& free_types, Program& program);

  Parsed run() override;

 private:
  /// What a name or `this` means at the cursor.
  struct Context {
    Space* space = nullptr;
    ExprPtr self;                 ///< The object whose member function is being read.
    bool is_half_closed = false;  ///< One `>` of the `>>` at the cursor has been taken.
    int inlined_calls = 0;
    int argument_lists = 0;
  };

  /// Goes into a scope for as long as it lives. Given a position, it also goes there, and comes back.
  class Visit {
   public:
    Visit(Reader& reader, Space& space, std::optional<size_t> position = std::nullopt);
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit();

   private:
    Reader& reader_;
    Context outer_;
    std::optional<size_t> return_to_;
    bool was_inlining_;
    Nesting nesting_;
  };

  /// A reference or a range-based loop that repeats the expression which it was bound to.
  struct Capture {
    size_t position = 0;
    const Variable* variable = nullptr;
    ExprPtr row;
  };

  /// The state of the function being read, beyond Parser::Body.
  struct Frame {
    const Routine* routine = nullptr;  ///< Null in a bare nest, and outside functions.
    const Class* owner = nullptr;
    bool is_bare = false;
    Construct* statement = nullptr;
    SourceRange statement_start;
    int loops = 0;
    std::set<std::string> template_types;  ///< The names of the type parameters around it.
    std::map<const Path*, Path*> roots;
    std::vector<Capture> captures;
    std::vector<SourceRange> unread;
  };

  // tokens.cpp
  void spend(long long steps = 1);
  size_t after_brackets(size_t at);
  std::optional<size_t> after_angles(size_t at);
  size_t end_of_clause(size_t at, bool stops_at_comma);
  bool holds_loop(size_t first, size_t last) const;
  std::string spelling_since(size_t first) const;
  /// The Error of input that `read` throws, if any.
  static std::optional<Error> attempt(const std::function<void()>& read);

  // lookup.cpp
  const Symbol* lookup(std::string_view name) const override;
  Space& new_space(Space::Kind kind, Space* parent);
  Entity& declare(std::string_view name);
  void declare_unknown_names(size_t first, size_t last);
  const Entity* find_in(const Space& space, std::string_view name, int depth = 0) const;
  const Entity* find(std::string_view name) const;
  bool sees_std() const;
  bool at_qualified_name(size_t ahead = 0) const;
  Meaning read_name(bool is_type);
  void resolve(Meaning& meaning, const Space* scope, bool is_type);
  const Space* scope_of(const Meaning& meaning) const;
  void using_declaration();

  // types.cpp
  bool starts_type();
  bool starts_declaration();
  CppSpecifiers read_specifiers();
  TypePtr read_decltype();
  TypePtr read_enumeration();
  void pointer_operators(Declared& declared);
  Declared read_declarator(const CppSpecifiers& specifiers);
  Declared read_type();

  // templates.cpp
  TemplateHead template_head();
  std::vector<Argument> template_arguments();
  Argument template_argument();
  TypePtr integer_parameter(const TemplateParameter& parameter);
  void bind(const TemplateParameter& parameter, const Argument& argument);
  std::vector<Argument> bind_generically(const TemplateHead& head, size_t first, size_t last);
  TypePtr instantiate(ClassTemplate& pattern, std::vector<Argument> arguments, bool is_generic = false);
  void note_requirements(const Type& type, SourceRange use);

  // classes.cpp
  Class& new_class(std::string name, std::string spelling);
  Class* class_of(const Type& type) const;
  bool is_object(const Type& type) const;
  bool points_at_object(const Type& type) const;
  bool is_trivial(const Type& type) const;
  TypePtr read_class(bool& defines);
  void define_class(Class& owner);
  void read_bases(Class& owner);
  void declare_member(const CppSpecifiers& specifiers, const Declared& declared);
  void lay_out_class(Class& owner);

  // outline.cpp
  void outline_items(bool until_brace);
  void outline_item();
  void outline_namespace(bool is_inline);
  bool outline_class_template(const TemplateHead& head);
  std::optional<Routine> scan_routine();
  void scan_routine_tail(Routine& routine);
  void add_routine(Routine routine, std::vector<TemplateHead> heads);
  void pass_over(size_t first, const Error& why);
  void note_lost_loops(size_t first, const Error& why);

  // functions.cpp
  Space& scope_for(const Routine& routine);
  Signature read_signature(const Routine& routine, Space& scope);
  bool is_like_c(const Routine& routine, const Signature& signature) const;
  Variable& variable_of(Routine& routine, const Signature& signature);
  void queue(Routine& routine);
  bool is_chosen(const Routine& routine) const;
  void read_function(Routine& routine);
  void read_body(Routine& routine);
  const Variable* declare_parameter(const Declared& parameter);
  bool give_up_unsteady_captures(const Function& function);

  // declarations.cpp
  void read_declaration(bool in_loop_header, const std::string& label);
  Initialiser read_initialiser(const Declared& declared);
  ExprPtr initial_value(const Declared& declared, Initialiser& initialiser);
  TypePtr deduced(const Declared& declared, const Initialiser& initialiser);
  TypePtr type_of_unread(size_t first, size_t last);
  bool declare_constant(const Declared& declared, const Initialiser& initialiser);
  void declare_alias(std::string_view name, const Declared& declared);
  void declare_global(const CppSpecifiers& specifiers, const Declared& declared,
                      const Initialiser& initialiser);
  Variable& declare_own(const Declared& declared, TypePtr type, Variable::Storage storage);
  Path& declare_root(const Declared& declared, std::string text);
  void declare_local(const CppSpecifiers& specifiers, Declared declared, Instruction instruction);
  void declare_unread(const Declared& declared, size_t first);

  // references.cpp
  void declare_reference(Declared declared, const Initialiser& initialiser, Instruction instruction);
  Variable& declare_subscript(const Declared& declared, const ExprPtr& row, const TypePtr& type);
  ExprPtr use_of_reference(const Entity& entity, size_t first);
  ExprPtr use_of(const Variable& variable, SourceRange range);
  ExprPtr assignment_to(const Variable& variable, const ExprPtr& value, SourceRange range);
  bool can_repeat(const Expr& row, size_t position) const;
  void range_loop(Construct& construct, size_t close);
  void counted_range_loop(Construct& construct, Declared declared, const ExprPtr& range, size_t first);

  // statements.cpp
  void unlabelled(Construct& construct) override;
  ExprPtr full_expression(bool takes_commas) override;
  ExprPtr condition(std::string_view keyword) override;
  void in_block(const std::function<void()>& read);
  void any_for_loop(Construct& construct);
  void try_block(Construct& construct);
  void check_directives(size_t first);
  void mark_unread(const Error& why, size_t first);
  ExprPtr unread(size_t first, TypePtr type);

  // known.cpp
  void require_known(const Expr& expr, const Expr* parent = nullptr);
  void require_known_target(const Expr& change) const;
  void require_repeatable(const Expr& expr);
  void require_own_text(const Expr& expr, size_t first);

  // expressions.cpp
  ExprPtr unary() override;
  /// A run takes a template's type to be `double`.
  bool has_known_size(const Type& type) const { return !type.is_dependent || options_.only_parses; }
  ExprPtr read_size_of(size_t first);
  ExprPtr object_without_const();
  std::optional<Declared> type_in_parentheses();
  ExprPtr converted(const ExprPtr& operand, const Declared& target, size_t first);
  ExprPtr read_primary();
  ExprPtr named_value();
  ExprPtr value_of(const Meaning& meaning, size_t first);
  ExprPtr use_of_constant(const Entity& entity, size_t first);
  ExprPtr use_of_variable(const Entity& entity, size_t first, bool is_qualified);
  ExprPtr undeclared_value(const Meaning& meaning, size_t first);
  ExprPtr read_postfix(ExprPtr operand, size_t first);
  ExprPtr selection(const ExprPtr& whole, size_t first);
  std::vector<ExprPtr> read_arguments();
  ExprPtr shown_as(const ExprPtr& expr, std::string form, std::vector<ExprPtr> shown, size_t first);
  static TypePtr exact_type(const Expr& expr);

  // objects.cpp
  Path& root_for(const Path& pattern);
  Path* path_of(const Expr& expr) const;
  Variable& stand_in(Path& path, const std::string& key, TypePtr type, StandIn meaning);
  ExprPtr contents_of(Path& path, size_t first);
  ExprPtr member_of(const ExprPtr& whole, std::string_view name, const Member& member, size_t first);
  Path& member_path(Path& whole, std::string_view name, const Member& member);
  bool is_accessible(const Member& member, const Path& whole) const;
  void find_getters(Path& path);
  bool hands_out_rows(const Class& owner);

  // containers.cpp
  TypePtr standard_type(const Meaning& meaning);
  TypePtr container(Class::Kind kind, std::vector<Argument> arguments,
                    const std::string& name = "std::vector");
  static bool is_in_memory(const Type& element);
  TypePtr element_in_memory(const Class& container, bool is_const) const;
  TypePtr as_declared(const TypePtr& type);
  bool is_container(const Expr& expr) const;
  ExprPtr elements_of(const ExprPtr& container);
  ExprPtr size_of_container(const ExprPtr& container, size_t first);
  ExprPtr size_of_row(const ExprPtr& row, size_t first);
  ExprPtr container_call(const ExprPtr& container, std::string_view name, size_t first);

  // library.cpp
  ExprPtr library_value(const Meaning& meaning, size_t first);
  ExprPtr extremum(const Meaning& meaning, size_t first);
  ExprPtr exchange(size_t first);
  ExprPtr numeric_limit(const Meaning& meaning, size_t first);
  ExprPtr library_call(const Meaning& meaning, size_t first);
  ExprPtr function_named(const std::string& name, SourceRange range);

  // calls.cpp
  ExprPtr call_of(const Meaning& meaning, const ExprPtr& self, const std::vector<ExprPtr>& arguments,
                  const CallForm& form, size_t first);
  ExprPtr operator_call(const ExprPtr& object, const std::string& name, const std::vector<ExprPtr>& arguments,
                        size_t first);
  std::vector<Routine*> overloads_of(const Entity& entity);
  std::optional<Candidate> candidate_for(Routine& routine, const Meaning& meaning,
                                         const std::vector<ExprPtr>& arguments);
  std::vector<Candidate> best_candidates(const Meaning& meaning, const std::vector<ExprPtr>& arguments,
                                         SourceRange call);
  bool deduce(const Type& pattern, const TypePtr& given, std::map<std::string, Argument>& found) const;
  ExprPtr plain_call(const Candidate& callee, const std::vector<ExprPtr>& arguments, size_t first);

  // inlining.cpp
  bool is_plain_assertion(size_t at);
  bool only_returns(const Routine& routine);
  void name_values();
  std::vector<ExprPtr> passed(const Candidate& callee, const std::vector<ExprPtr>& arguments);
  ExprPtr inlined(const Candidate& callee, const ExprPtr& self, const std::vector<ExprPtr>& arguments,
                  SourceRange call);
  static std::string callable_text(const Path& object, const Routine& routine);

  // measuring.cpp
  ExprPtr measured(const ExprPtr& result, const Routine& accessor, const Expr& place, Path& object,
                   const std::vector<ExprPtr>& arguments);

  Context here_;
  Frame frame_;
  Space* global_ = nullptr;
  Space* std_ = nullptr;
  std::deque<Space> spaces_;
  std::deque<Class> classes_;
  std::deque<ClassTemplate> class_templates_;
  std::deque<ClassTemplate> member_templates_;
  std::deque<Routine> routines_;
  std::deque<Path> paths_;
  std::map<const Record*, Class*> class_by_record_;
  std::map<std::string, TypePtr> containers_;
  std::map<const Variable*, Path*> path_by_object_;
  /// Members that are defined outside their class, by Class::head and by name.
  std::multimap<std::pair<size_t, std::string>, Routine*> outside_;
  std::map<std::pair<const Routine*, const Space*>, Routine*> outside_instances_;
  std::map<std::string, std::set<const Space*>, std::less<>> declaring_spaces_;  ///< Namespaces and classes.
  std::set<std::string_view> overloaded_for_;  ///< Each identifier among the parameters of a free operator.
  std::vector<Routine*> queue_;                ///< The functions whose bodies are to be read.
  std::set<size_t> unsteady_;                  ///< The positions of the Captures that were given up.
  const Entity unknown_;
  bool is_bare_ = false;        ///< A loop stands outside every function.
  bool queues_members_ = true;  ///< Functions that are outlined now will have their loops read.
  long long steps_ = 0;
};

}  // namespace polyplay::frontend::cpp
