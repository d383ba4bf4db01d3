// The C file around the functions: its types, its globals and the declarations of what it calls.
//
// The file includes no header, so that no name in the IR can clash with one. It declares what it uses.
//
// IR lets one piece of memory be read as any type, and C does not. One type is therefore picked to be
// *plain*; what a pointer reaches as any other type has a `may_alias` typedef such as `any_int`. No typedef
// is needed where the IR's own TBAA tags say that C's rule was in force.
#pragma once

#include "llvm/c/c_expr.h"
#include "llvm/c/names.h"
#include "llvm/read/input.h"

namespace polyplay::ir {

/// `llvm.assume`, for which gcc has no form. The engine takes the argument as a known fact.
inline constexpr const char* kAssumeFunction = "llvm_assume";

/// A function without effects that the output defines for itself. It runs `steps` and returns `value`.
struct Helper {
  std::string result;
  std::string name;
  std::vector<std::string> parameters;  ///< The types of `x`, `y` and `z`.
  std::string value;
  std::vector<std::string> locals;
  std::vector<std::string> steps;
};

class TranslationUnit {
 public:
  /// The module's functions must be in their final form.
  explicit TranslationUnit(const llvm::Module& module);

  /// The C type of a scalar or of void. Pointers are `void *`.
  std::string type(const Type& type, bool is_unsigned = false) const;
  /// Whether a pointer may reach memory as this type without a typedef.
  bool is_plain(const Type& type) const;
  /// The typedef that may alias anything, and unless `aligned` may lie at any address.
  std::string aliasing_type(const Type& type, bool aligned);
  /// `double name(int, void *)`. The name may be a declarator such as `(*)`.
  std::string prototype(const llvm::FunctionType& type, const llvm::AttributeList& attributes,
                        const std::string& name) const;

  std::string name_of(const llvm::GlobalValue& global);
  /// Declares a function of C's library, and returns the name to call.
  std::string library_function(const std::string& result, const std::string& name,
                               const std::string& parameters);
  /// Defines the helper unless one of its name exists, and returns the name to call.
  std::string helper(const Helper& helper);
  /// Defines a union with the members `from` and `to`, and returns its type.
  std::string union_type(const std::string& from, const std::string& to);

  /// The file-scope names handed out since the last call, which a function's own names must not hide.
  Names take_mentioned() { return std::exchange(mentioned_, {}); }
  /// Adds a function of the JSON Program. `declaration` is its prototype, in case it needs attributes.
  void define(const Function& function, const Note& note, llvm::json::Object definition,
              const std::string& declaration);
  llvm::json::Object finish();

  Spelling spelling;

 private:
  void choose_plain_type();
  std::string mention(std::string name);
  void declare(const Function& function);

  const llvm::Module& module_;
  Names names_;
  Names mentioned_;
  llvm::DenseMap<const llvm::GlobalValue*, std::string> global_names_;
  std::map<std::string, std::string> added_;  ///< Typedefs, library functions and helpers, by wanted name.
  bool all_plain_ = false;
  const Type* plain_ = nullptr;
  llvm::json::Array types_;
  llvm::json::Array functions_;
  llvm::json::Array definitions_;
};

/// The declarations and definitions of the module's variables, in an order that C accepts. A struct that
/// one needs is added to `types`.
llvm::json::Array print_globals(const llvm::Module& module, TranslationUnit& unit, llvm::json::Array& types);

/// Whether C can give the symbol its name: assemblers take only letters, digits, `_`, `.` and `$`.
bool keeps_symbol(const llvm::GlobalValue& global);
/// ` __asm__("…")` if the symbol's name is not `c_name`, and attributes for weak linkage and visibility.
std::string symbol_attributes(const llvm::GlobalValue& global, const std::string& c_name);

/// The integer type in which another file's function returns `type`; none if that is not an integer. Only
/// `zeroext` promises the clear upper bits that `_Bool` needs.
IntType foreign_result_type(const Type& type, bool is_zero_extended);

/// `double x`, `void *x`.
std::string declared(const std::string& type, const std::string& name);
Wide signed_value(const llvm::APInt& number);
/// A constant expression with exactly that value.
std::string floating_literal(const llvm::ConstantFP& constant);
std::string string_literal(llvm::StringRef bytes);

}  // namespace polyplay::ir
