// Sizes of types, and types printed as C.
#include "program/type.h"

#include <bit>

#include "program/expr.h"
#include "support/diagnostic.h"
#include "support/limits.h"

namespace polyplay {
namespace {

std::string qualifiers(const Type& type) {
  return std::string(type.is_const ? "const " : "") +
         (type.is_atomic     ? "_Atomic "
          : type.is_volatile ? "volatile "
                             : "") +
         (type.is_restrict ? "restrict " : "");
}

std::string parameter_list(const Type& function) {
  std::string list;
  for (const TypePtr& parameter : function.parameters) {
    list += (list.empty() ? "" : ", ") + declare(*parameter, "");
  }
  return "(" + list + (function.is_variadic && !list.empty() ? ", ...)" : ")");
}

}  // namespace

std::optional<long long> size_in_bytes(const Type& type) {
  switch (type.kind) {
    case Type::kBool:
    case Type::kInteger:
    case Type::kFloating:
      if (type.bits > 64) return (type.bits + 63) / 64 * 8;
      return std::bit_ceil(static_cast<unsigned>(type.bits + 7) / 8);
    case Type::kPointer:
      return 8;
    case Type::kRecord:
      return type.record->bytes;
    case Type::kArray: {
      const auto length = type.length ? constant_value(*type.length) : std::nullopt;
      const auto element = size_in_bytes(*type.element);
      long long bytes = 0;
      if (!length || !element || *length < 0 || __builtin_mul_overflow(*length, *element, &bytes)) return {};
      return bytes;
    }
    default:
      return {};
  }
}

Type assignable(const Type& type) {
  Type plain = type.unqualified ? *type.unqualified : type;
  plain.is_const = plain.is_restrict = false;
  plain.is_volatile |= type.is_volatile;
  if (plain.kind == Type::kArray) plain.element = std::make_shared<const Type>(assignable(*plain.element));
  return plain;
}

std::string declare(const Type& type, const std::string& name) {
  // `typeof` lets a short text double a type's size again and again.
  if (std::ssize(name) > limits::kSourceBytes) {
    throw Error(Failure::kLimit, "limit",
                "A type is past the limit of " + std::to_string(limits::kSourceBytes) +
                    " bytes when it is written out.");
  }
  if (!type.spelling.empty() || !type.element) {
    return qualifiers(type) + type.spelling + (name.empty() ? "" : " ") + name;
  }
  if (type.kind == Type::kPointer) {
    std::string inner = "*" + qualifiers(type) + name;
    if (inner.back() == ' ') inner.pop_back();
    return declare(*type.element, inner);
  }
  const std::string inner = name.starts_with('*') ? "(" + name + ")" : name;
  if (type.kind == Type::kFunction) return declare(*type.element, inner + parameter_list(type));
  return declare(*type.element, inner + "[" + (type.length ? to_c(*type.length) : "") + "]");
}

}  // namespace polyplay
