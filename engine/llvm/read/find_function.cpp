#include "llvm/read/find_function.h"

#include <cxxabi.h>

#include <cstdlib>

#include "llvm/c/names.h"

namespace polyplay::ir {
namespace {

/// The symbol if it is no name of C++'s, or one that is too long to be worth decoding.
std::string demangled(llvm::StringRef symbol) {
  // The decoder recurses once for each bracket that a name stands for.
  constexpr std::size_t kLongestSymbol = 1000;
  if (!symbol.starts_with("_Z") || symbol.size() > kLongestSymbol) return symbol.str();
  char* text = abi::__cxa_demangle(symbol.str().c_str(), nullptr, nullptr, nullptr);
  std::string name = text ? text : symbol.str();
  std::free(text);
  return name;
}

/// `ns::Grid::step`, from `void ns::Grid<double>::step<4>(int) const`.
std::string without_types(const std::string& signature) {
  std::string word;
  std::string name;
  int depth = 0;
  for (const char c : signature) {
    if (depth == 0 && c == '(') name = word;
    if (c == '(' || c == '<' || c == '[') {
      ++depth;
    } else if (c == ')' || c == '>' || c == ']') {
      --depth;
    } else if (depth == 0 && c == ' ') {
      word.clear();
    } else if (depth == 0) {
      word += c;
    }
  }
  return name;
}

}  // namespace

std::string source_name(const llvm::GlobalValue& global) { return demangled(global.getName()); }

std::vector<Function*> find_functions(llvm::Module& module, const std::string& name) {
  if (Function* exact = module.getFunction(name); exact && !exact->isDeclaration()) return {exact};
  std::vector<Function*> found;
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    if (c_identifier(function.getName()) == name) return {&function};
    if (("::" + without_types(source_name(function))).ends_with("::" + name)) found.push_back(&function);
  }
  return found;
}

}  // namespace polyplay::ir
