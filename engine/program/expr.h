// Typed C expressions, after macro expansion. Every conversion that C makes implicitly is a kCast node,
// so the operands of an arithmetic operator or a comparison have one type. Parentheses leave no node.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "program/operators.h"
#include "program/stand_in.h"
#include "program/type.h"
#include "support/source.h"

namespace polyplay {

/// A declared name. The Program owns it, and its address is its identity.
struct Variable {
  enum Storage {
    kGlobal,  ///< File scope, `extern`, or `static` inside a function. Functions are globals too.
    kParameter,
    kLocal,
    kFree,  ///< Never declared: its type is inferred from its uses, as in a bare nest.
  };

  std::string name;
  TypePtr type;
  Storage storage = kLocal;
  int index = 0;               ///< Order of declaration in the Program. Sort by this, never by address.
  bool address_taken = false;  ///< Somewhere in the file, by `&`.
  /// Text that another compilation sees differently names it, and so may read it after any region.
  bool may_be_read_unseen = false;
  bool may_be_written_unseen = false;  ///< Such text assigns it.
  bool is_thread_local = false;        ///< By a keyword or by `omp threadprivate`.
  bool is_weak = false;                ///< The linker may put another definition in its place, or none.
  bool is_alias = false;               ///< An attribute or an `asm` label may make it another global.
  bool hides_another = false;          ///< Outside its block, its name means something else.
  SourceRange range;                   ///< Its name in its declaration.
  SourceRange scope;                   ///< For a local: the text in which it is visible.
  std::vector<SourceRange> declarations;
  std::string attributes;  ///< Its alignment and the like, to stand before its type; each ends in a space.
  bool attributes_use_names = false;  ///< They mean something else in another scope.
  std::optional<StandIn> stand_in;

  bool is_reference() const { return stand_in && stand_in->is_reference; }
  /// The text that new code puts subscripts after. Empty if there is none.
  const std::string& subscripted_as() const { return stand_in ? stand_in->elements : name; }
};

struct Expr {
  enum Kind {
    kInteger,      ///< `value`. Character and enumeration constants and constant `sizeof` too.
    kFloating,     ///< `text` is the literal.
    kString,       ///< `text` is the literal.
    kVariable,     ///< `variable`.
    kUnary,        ///< `text` is one of + - ! ~ * &.
    kBinary,       ///< `text` is an arithmetic, bitwise, comparison or logical operator, or the comma.
    kAssign,       ///< `text` is = or += and so on; operands are the target and the value.
    kIncrement,    ///< `text` is ++ or --; `postfix` says which value it yields.
    kConditional,  ///< condition, then, else.
    kCast,         ///< To `type`; `implicit` if not written. An array's decay to a pointer is one.
    kSubscript,    ///< A pointer, then an integer, in that order however they were written.
    kMember,       ///< Field `text` of the operand. `p->x` is `(*p).x`.
    kCall,         ///< The callee, then the arguments. A direct callee is a plain kVariable.
    kSizeOf,       ///< `sizeof` of `operand_type`, where that is not a constant.
    kInitializer,  ///< A braced list; the operands are its expressions, flattened; `text` has @ for each.
    kOpaque,       ///< Anything else, such as `asm`: `text`, with what it mentions as operands.
  };

  Kind kind = kOpaque;
  TypePtr type;
  std::string text;
  long long value = 0;  ///< An unsigned 64-bit constant keeps its bit pattern.
  const Variable* variable = nullptr;
  std::vector<ExprPtr> operands;
  /// For compound kAssign, the type that it computes in (the value has been cast to it); for kSizeOf,
  /// the operand.
  TypePtr operand_type;
  bool postfix = false;
  bool implicit = false;
  /// Where it is written. For what a macro's body supplies, the whole use of that macro.
  SourceRange range;
  /// The text of `range` gives this expression and nothing else, so that replacing the one replaces the
  /// other. For kVariable, that text is the very name. A macro that repeats its argument gives several such
  /// copies.
  bool spelled = false;
  bool is_parenthesised = false;  ///< By parentheses that are written, and that no macro supplies.
  bool borders_macro = false;     ///< The token before or after it is one that a macro supplies.
  int macro_use = -1;             ///< Tells apart the uses of macros in whose arguments `range` lies.
  int height = 0;                 ///< Of the tree below it; at most limits::kExpressionHeight.
  Op op = Op::kNone;

  // C++ is typed as the C that it means: `std::min(a, b)` is a kConditional, and `m(i, j)` a kSubscript.
  /// How C++ writes it, with an @ for each of `shown`. Empty where C's way will do.
  std::string form;
  std::vector<ExprPtr> shown;  ///< The parts of the tree that the caller wrote.
  /// For the use of a reference, whose name is `form`: the part that names its variable. Where that part is
  /// replaced, the reference is no longer declared, and the tree is printed in its place.
  const Expr* reference = nullptr;
  bool is_inlined = false;  ///< It comes from a function's body, so nothing can take its place.
  bool is_copy = false;     ///< A function returns it by value, so its text has no address.
};

/// Calls `visit` on the expression, then on all below it.
void for_each_part(const Expr& expr, const std::function<void(const Expr&)>& visit);

/// Whether `matches` holds of the expression or of any below it.
bool has_part(const Expr& expr, bool (*matches)(const Expr&));

/// The expression below the conversions that C makes of its own accord.
const Expr& without_conversions(const Expr& expr);

/// Whether both apply the same operators to the same variables and constants.
bool are_alike(const Expr& a, const Expr& b);

/// Whether it assigns, steps or calls anywhere.
bool may_have_effect(const Expr& expr);

/// Text to print in place of some parts of an expression, with any parentheses that it needs there.
using Replacements = std::map<const Expr*, std::string>;

/// The expression as C, with macros expanded and only the parentheses that it needs.
std::string to_c(const Expr& expr, const Replacements& replacements = {});

/// How tightly that text binds.
int precedence_of(const Expr& expr);

/// The value of an integer constant expression, as Expr::value would hold it. Absent for anything else,
/// and where C leaves the value undefined.
std::optional<long long> constant_value(const Expr& expr);

}  // namespace polyplay
