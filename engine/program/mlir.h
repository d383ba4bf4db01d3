// The MLIR behind a Program: its operations as they were written, and what each part of the Program's C text
// stands for. The reader fills it in, and the MLIR printer uses it to find its way back.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/source.h"

namespace polyplay::mlir {

/// A size, a stride or an offset that the type writes as `?`.
inline constexpr long long kDynamic = -1;

struct ValueType {
  enum Kind {
    kUnknown,  ///< No modelled operation can use it: a tensor, a token, a memref with an unusual layout.
    kIndex,
    kInteger,  ///< Of 1, 8, 16, 32 or 64 bits.
    kFloat,    ///< Of 32 or 64 bits.
    kOpaque,   ///< A number or a vector that C does not have. It is a structure of the same size there.
    kMemref,
  };

  Kind kind = kUnknown;
  std::string text;
  int bits = 0;  ///< As it is stored, but 1 for `i1`.

  std::shared_ptr<const ValueType> element;
  std::vector<long long> shape;
  /// The lengths of the C array that has the same layout. They differ from `shape` in a view of a larger one.
  std::vector<long long> lengths;
  bool is_strided = false;  ///< Then a dynamic length is the stride of the dimension before it.
  long long offset = 0;     ///< Of the first element from the buffer's start, in elements.

  std::string space;  ///< Its memory space, if it names one.

  bool is_scalar() const { return kind != kUnknown && kind != kMemref; }
  bool is_integer() const { return kind == kIndex || kind == kInteger; }
};

struct Operation;
struct Body;

struct SsaValue {
  struct Use {
    SourceRange range;
    const Operation* user = nullptr;
    bool is_affine = false;  ///< As a dimension or a symbol.
  };

  std::string name;  ///< As a use spells it: `%x`, or `%x#1`.
  ValueType type;    ///< For the result of an unknown operation, this comes from its uses.
  SourceRange range;
  const Operation* owner = nullptr;  ///< The operation of which it is a result, or a block's argument.
  const Body* body = nullptr;        ///< Where its name is visible.
  bool is_argument = false;
  std::vector<Use> uses;
};

/// An affine expression, with the operands in place of its dimensions and symbols.
struct Formula {
  enum Kind { kConstant, kValue, kAdd, kSubtract, kMultiply, kFloorDivide, kCeilDivide, kModulo };

  Kind kind = kConstant;
  long long constant = 0;  ///< For a kValue of a map that has no operands yet: the operand's position.
  const SsaValue* value = nullptr;
  std::vector<Formula> operands;
};

/// From the greatest of `lower` up to the least of `upper`.
struct Range {
  const SsaValue* variable = nullptr;
  std::vector<Formula> lower;
  std::vector<Formula> upper;
  Formula step{.constant = 1};
};

/// The operations of a region. The labels of a function's later blocks are among them, as unknown ones.
struct Body {
  const Operation* owner = nullptr;
  std::vector<const Operation*> operations;
};

struct Operation {
  enum Kind {
    kUnknown,
    kFunction,  ///< `arguments`, and `result_types`. A declaration has no body.
    kLoop,      ///< `ranges`. `arguments` are its iter_args, which start as `operands`.
    kIf,        ///< On its one operand, or else on `formulas`, which are zero or not negative.
    kYield,
    kReturn,
    kCall,
    kConstant,
    kApply,       ///< Its one formula, or the least or the greatest of several.
    kArithmetic,  ///< Of `arith` or `math`, with one result.
    kLoad,        ///< From `operands[0]`, at `formulas`.
    kStore,       ///< Of `operands[0]` to `operands[1]`.
    kDim,
    kAllocate,  ///< `operands` are the dynamic sizes.
  };

  Kind kind = kUnknown;
  std::string name;
  std::string detail;  ///< The name of a function or a callee, a predicate, or a constant's literal.
  std::string flags;   ///< `fastmath<…>` or `overflow<…>`.
  SourceRange range;
  SourceRange text;  ///< From its name on, without a location.
  const Body* parent = nullptr;
  std::vector<const SsaValue*> results;
  std::vector<const SsaValue*> operands;
  std::vector<const SsaValue*> arguments;
  std::vector<std::pair<SourceRange, const SsaValue*>> mentions;  ///< Every use in it, but for its bodies'.
  std::vector<ValueType> result_types;
  std::vector<Formula> formulas;
  std::vector<bool> is_equality;  ///< For each formula of a kIf.
  std::vector<Range> ranges;
  std::vector<std::string> reductions;  ///< Of an `affine.parallel`: "addf".
  std::vector<const Body*> bodies;
  bool has_blocks = false;  ///< A function has more than one.
};

/// What a variable of the C text holds.
struct Meaning {
  const SsaValue* value = nullptr;
  int length = -1;  ///< If not negative, the variable is `lengths[length]` of that memref.
  int size = -1;    ///< Likewise, `shape[size]`.
  /// For the result of a loop: the variable is `before` until the loop starts, and `inside` in its body.
  const SsaValue* before = nullptr;
  const SsaValue* inside = nullptr;
};

/// An operation that the C text writes as a call.
struct Callee {
  std::vector<std::string> pieces;  ///< Its text, before, between and after its operands.
  std::vector<std::string> parameters;
  std::string result;  ///< Empty if it has none.
  bool is_call = false;
  bool may_trap = false;
};

struct Module {
  std::deque<SsaValue> values;
  std::deque<Operation> operations;
  std::deque<Body> bodies;
  std::vector<const Operation*> functions;

  /// The statement of the C text that does an operation's work, by its first offset. An operation that has
  /// none is written out wherever its result is used. The inner loops of one `affine.parallel` map to null.
  std::map<int, const Operation*> statements;
  std::set<const Operation*> inlined;
  std::set<const Operation*> inlined_reads;  ///< Those of them whose expression loads or calls.
  std::map<int, Meaning> variables;          ///< By the offset of the name in its declaration.
  std::map<std::string, Callee> callees;
  std::map<std::string, ValueType> opaque_types;  ///< By the tag of their structure.
  std::map<int, std::string> flags;               ///< By the offset of a floating operator.
};

}  // namespace polyplay::mlir
