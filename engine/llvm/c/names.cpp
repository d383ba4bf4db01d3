// The identifiers of names.h.
#include "llvm/c/names.h"

#include <cctype>

namespace polyplay::ir {
namespace {

constexpr std::string_view kKeywords =
    " alignas alignof asm auto bool break case char const constexpr continue default do double else enum"
    " extern false float for goto if inline int linux long nullptr register restrict return short signed"
    " sizeof static static_assert struct switch thread_local true typedef typeof union unix unsigned void"
    " volatile while NULL _Alignas _Alignof _Atomic _BitInt _Bool _Complex _Generic _Noreturn"
    " _Static_assert _Thread_local __asm__ __attribute__ __func__ __FUNCTION__ __PRETTY_FUNCTION__ __int128 ";

}  // namespace

std::string c_identifier(std::string_view text) {
  std::string name;
  for (const char c : text) name += std::isalnum(static_cast<unsigned char>(c)) ? c : '_';
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0]))) name.insert(0, "v");
  if (kKeywords.find(" " + name + " ") != std::string_view::npos) name += '_';
  return name;
}

std::string Names::claim(std::string_view wanted) {
  const std::string base = c_identifier(wanted);
  std::string name = base;
  while (!taken_.insert(name).second) name = base + "_" + std::to_string(++last_suffix_[base]);
  return name;
}

}  // namespace polyplay::ir
