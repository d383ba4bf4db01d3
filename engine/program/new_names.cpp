// Which names generated code may declare.
#include <algorithm>

#include "program/program.h"

namespace polyplay {
namespace {

/// Keywords up to C23, and the macros without arguments that compilers, C's headers and POSIX's define in
/// lower case.
constexpr std::string_view kLowerCaseWords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case char compl complex const constexpr "
    "continue default do double else enum errno extern false float for goto i386 if imaginary inline int "
    "linux long math_errhandling noreturn not not_eq nullptr or or_eq register restrict return short signed "
    "sizeof static static_assert stderr stdin stdout struct switch thread_local true typedef typeof union "
    "unix unsigned void volatile while xor xor_eq ";

constexpr std::string_view kCppWords =
    " catch class concept consteval constinit decltype delete explicit export friend mutable namespace new "
    "noexcept operator private protected public requires template this throw try typeid typename using "
    "virtual ";

/// Other macros with a lower-case letter start so: formats, limits, and members of POSIX's structures.
constexpr std::string_view kPrefixes[] = {"_",   "PRI", "SCN",    "L_",     "P_",  "M_",      "st_",
                                          "sa_", "si_", "sigev_", "h_addr", "s6_", "d_fileno"};

/// Whether it is in capitals, and not one word with a number, such as `A_0`.
bool is_in_capitals(std::string_view name) {
  const auto is_lower = [](char c) { return c >= 'a' && c <= 'z'; };
  return std::ranges::none_of(name, is_lower) && name.find_last_not_of("0123456789") != name.find('_');
}

}  // namespace

std::string Program::safe_spelling(const std::string& name) const {
  if (name.empty() || name.ends_with('_')) return name;
  const auto starts_name = [&](std::string_view prefix) { return name.starts_with(prefix); };
  const bool looks_like_macro = is_in_capitals(name) || std::ranges::any_of(kPrefixes, starts_name);
  const bool is_reserved =
      kLowerCaseWords.find(" " + name + " ") != std::string_view::npos ||
      (form == InputForm::kCpp && kCppWords.find(" " + name + " ") != std::string_view::npos);
  return is_reserved || (has_unread_headers && looks_like_macro) ? name + "_" : name;
}

}  // namespace polyplay
