// C's types, on an LP64 target.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace polyplay {

struct Expr;
struct Type;
using ExprPtr = std::shared_ptr<const Expr>;
using TypePtr = std::shared_ptr<const Type>;

struct Field {
  std::string name;
  TypePtr type;
  std::optional<long long> byte_offset;  ///< Absent where the layout is not known, and for bit-fields.
};

struct Record {
  std::string tag;
  bool is_union = false;
  std::vector<Field> fields;
  std::optional<long long> bytes;
  std::optional<long long> alignment;
};

struct Type {
  enum Kind {
    kVoid,
    kBool,     ///< Unsigned, 1 bit; conversion to it compares with zero.
    kInteger,  ///< Enumerations and `_BitInt(N)` too.
    kFloating,
    kPointer,
    kArray,
    kRecord,
    kFunction,
    kUnknown,  ///< Declared in a header that is absent.
  };

  Kind kind = kUnknown;
  int bits = 0;
  bool is_signed = true;
  bool is_const = false;
  bool is_volatile = false;
  bool is_restrict = false;
  bool is_atomic = false;       ///< Such a type counts as volatile too.
  bool is_bit_precise = false;  ///< `_BitInt(N)`, which is not promoted to `int`.
  bool is_realigned = false;    ///< By an attribute on a typedef, so that its alignment is not known.
  int height = 0;               ///< Of the tree of types and lengths below it.
  TypePtr element;              ///< What a pointer points to, an array holds or a function returns.
  /// An array's length, null if not given. A parameter `double A[n][m]` is a pointer that keeps `n` here.
  ExprPtr length;
  const Record* record = nullptr;  ///< Owned by the Program.
  std::vector<TypePtr> parameters;
  bool is_variadic = false;
  /// How the source names this type, without qualifiers: `double`, `size_t`, or a macro such as
  /// `DATA_TYPE`. Empty for pointers, arrays and functions, unless a typedef names them.
  std::string spelling;
  /// Where that name stands for a `const` or `restrict` type: the same type without those.
  TypePtr unqualified;
  /// It is a template's parameter, or is worked out from one, and so is any type of number. It counts as
  /// floating, which claims nothing of its values.
  bool is_dependent = false;
  bool is_std_array = false;  ///< An array that does not turn into a pointer by itself.

  bool is_integer() const { return kind == kInteger || kind == kBool; }
};

/// `sizeof`, where it is a constant.
std::optional<long long> size_in_bytes(const Type& type);

/// The type for a variable that generated code assigns to, perhaps outside its own block: neither `const`
/// nor `restrict`, even by way of a typedef.
Type assignable(const Type& type);

/// A C declaration without its semicolon: `double (*A)[m]`. With an empty name, the type as in a cast.
std::string declare(const Type& type, const std::string& name);

}  // namespace polyplay
