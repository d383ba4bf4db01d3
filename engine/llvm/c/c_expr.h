// C expression trees, and their text with only the parentheses that it needs. Nothing here knows LLVM.
//
// A tree names variables by number, because they get their names last, once copies have been merged.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace polyplay::ir {

using Wide = __int128;
using UnsignedWide = unsigned __int128;

/// A C integer type: 8, 16, 32, 64 or 128 bits, or 1 for `_Bool`. 0 bits means "not an integer".
struct IntType {
  int bits = 0;
  bool is_unsigned = false;

  bool operator==(const IntType&) const = default;
};

inline constexpr IntType kInt{32, false};
inline constexpr IntType kLong{64, false};

/// The type in which C computes `a + b`: the usual arithmetic conversions.
IntType common_type(IntType a, IntType b);

struct Expr;
using ExprPtr = std::shared_ptr<const Expr>;

struct Expr {
  enum Kind {
    kAtom,  ///< `text`: a name at file scope, or a floating constant.
    kVariable,
    kInteger,
    kPrefix,
    kCast,  ///< To the type `text`, or to `type` if that is empty.
    kBinary,
    kConditional,
    kSubscript,
    kCall,  ///< The callee, then the arguments.
  };

  Kind kind = kAtom;
  std::string text;
  std::vector<ExprPtr> operands;
  IntType type;
  int variable = -1;
  Wide value = 0;
};

ExprPtr atom(std::string text, IntType type = {});
ExprPtr variable_use(int variable, IntType type = {});
/// A constant of the first type that holds it: int, long, unsigned long, __int128.
ExprPtr literal(Wide value);
ExprPtr prefix(std::string op, ExprPtr operand, IntType type = {});
/// Converts to an integer type modulo its size, without the casts that would change nothing.
ExprPtr cast_to(IntType type, const ExprPtr& operand);
ExprPtr cast_to(std::string type, ExprPtr operand);
/// The result has the type that C gives it.
ExprPtr binary(std::string op, ExprPtr left, ExprPtr right);
ExprPtr conditional(ExprPtr condition, ExprPtr then, ExprPtr otherwise);
ExprPtr subscript(ExprPtr array, ExprPtr index, IntType type = {});
ExprPtr call_of(ExprPtr callee, std::vector<ExprPtr> arguments, IntType type = {});

/// Whether its operator yields only 0 or 1.
bool is_truth_value(const Expr& expr);
void collect_variables(const Expr& expr, std::vector<int>& variables);

/// How types and variables are written.
struct Spelling {
  bool long_has_64_bits = true;
  std::vector<std::string> variables;

  std::string type(IntType type) const;
  std::string text(const Expr& expr) const;
  /// `target = value`, as `target op= …` where `value` has that form.
  std::string assignment(const Expr& target, const Expr& value) const;
};

}  // namespace polyplay::ir
