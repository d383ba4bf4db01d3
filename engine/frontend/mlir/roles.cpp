#include "frontend/mlir/roles.h"

#include <algorithm>

#include "frontend/mlir/arithmetic.h"
#include "support/limits.h"

namespace polyplay::mlir {
namespace {

bool are_scalars(const std::vector<const SsaValue*>& values) {
  return std::ranges::all_of(values, [](const SsaValue* value) { return value->type.is_scalar(); });
}

bool is_memref(const SsaValue* value) { return value->type.kind == ValueType::kMemref; }

std::string_view text_of(const Operation& operation, std::string_view file) {
  return file.substr(operation.text.begin, operation.text.end - operation.text.begin);
}

bool is_of(const Operation& operation, std::string_view prefix) {
  return std::string_view(operation.name).substr(operation.name.starts_with('"') ? 1 : 0).starts_with(prefix);
}

bool uses_tensors(const Operation& operation, std::string_view file) {
  return text_of(operation, file).find("tensor<") != std::string_view::npos;
}

}  // namespace

bool has_plain_signature(const Operation& operation) {
  const std::vector<ValueType>& results = operation.result_types;
  return are_scalars(operation.operands) && are_scalars(operation.arguments) &&
         (results.empty() || (results.size() == 1 && results[0].is_scalar()));
}

bool is_understood(const Operation& operation) {
  const std::vector<const SsaValue*>& operands = operation.operands;
  switch (operation.kind) {
    case Operation::kLoop:
      for (size_t k = 0; k < operation.reductions.size(); ++k) {
        if (!Arithmetic::can_reduce(operation.reductions[k], operation.result_types[k])) return false;
      }
      return are_scalars(operation.results) && !operation.ranges.empty() &&
             operation.ranges[0].variable->type.is_integer() && operation.ranges[0].variable->type.bits > 1;
    case Operation::kIf:
    case Operation::kYield:
    case Operation::kApply:
    case Operation::kConstant:
      return are_scalars(operation.results);
    case Operation::kArithmetic:
      return operation.results.size() == 1 && are_scalars(operation.results) && are_scalars(operands) &&
             operands.size() <= 3;
    case Operation::kCall:
      return has_plain_signature(operation);
    case Operation::kLoad:
    case Operation::kStore:
      return is_memref(operands.back());
    case Operation::kDim: {
      const long long dimension = integer_constant(*operands[1]).value_or(-1);
      return is_memref(operands[0]) && dimension >= 0 && dimension < std::ssize(operands[0]->type.shape);
    }
    case Operation::kAllocate:
      return is_memref(operation.results[0]) && !operation.results[0]->type.is_strided;
    default:
      return false;
  }
}

bool is_scratch_allocation(const Operation& operation) {
  if (operation.kind != Operation::kAllocate || !is_understood(operation) || !operation.operands.empty() ||
      operation.parent->owner->kind == Operation::kFunction)
    return false;
  const SsaValue& memref = *operation.results[0];
  long long bytes = (memref.type.element->bits + 7) / 8;
  for (const long long size : memref.type.shape) bytes *= size;
  return bytes > 0 && bytes <= limits::kStackBufferBytes &&
         std::ranges::all_of(memref.uses, [&](const SsaValue::Use& use) {
           return use.user->kind == Operation::kLoad || use.user->kind == Operation::kStore ||
                  (use.user->name == "memref.dealloc" && use.user->parent == operation.parent);
         });
}

bool frees_scratch(const Operation& operation) {
  if (operation.name != "memref.dealloc" || operation.mentions.size() != 1) return false;
  const SsaValue& memref = *operation.mentions[0].second;
  return !memref.is_argument && is_scratch_allocation(*memref.owner);
}

Diagnostic why_kept(const Operation& operation, std::string_view file) {
  static const std::map<std::string_view, std::string_view> kLowerings{
      {"linalg.", "--convert-linalg-to-affine-loops"}, {"scf.forall", "--scf-forall-to-for"}};
  std::string name = operation.name;
  std::erase(name, '"');
  const SourceRange range{0, operation.text.begin,
                          operation.text.begin + static_cast<int>(operation.name.size())};
  Diagnostic why{Severity::kWarning, "unknown-operation",
                 "polyplay does not model `" + name + "`, and keeps it as it is.", range};
  std::string passes;
  if (uses_tensors(operation, file)) {
    why.code = "tensor";
    why.message = "`" + name + "` works on tensors, and polyplay models loops over memrefs.";
    passes = " --one-shot-bufferize=bufferize-function-boundaries";
  } else if (operation.kind == Operation::kAllocate) {
    why.message =
        "This allocation is too large, or is used in too many ways, to move with the loops round it.";
  } else if (operation.kind == Operation::kCall) {
    why.message =
        "polyplay models only calls that take numbers and give at most one, so it keeps this one as it is.";
  } else if (operation.kind != Operation::kUnknown) {
    why.message =
        "This `" + name + "` has a type or a layout that polyplay does not model, so it is kept as it is.";
    if (operation.kind == Operation::kLoad || operation.kind == Operation::kStore)
      why.notes.emplace_back("`mlir-opt --normalize-memrefs` removes a layout that is an affine map.");
  }
  for (const auto& [prefix, pass] : kLowerings) {
    if (is_of(operation, prefix)) passes.append(" ").append(pass);
  }
  if (passes.empty()) return why;
  // The command line shows a warning without its notes.
  why.message += " Lower it first with `mlir-opt" + passes + "`.";
  return why;
}

bool hides_loops(const Operation& operation, std::string_view file) {
  const std::string_view text = text_of(operation, file);
  const auto has = [&](std::string_view word) { return text.find(word) != std::string_view::npos; };
  return (is_of(operation, "linalg.") && !is_of(operation, "linalg.index")) || is_of(operation, "tensor.") ||
         (operation.kind == Operation::kArithmetic && uses_tensors(operation, file)) || has("affine.for") ||
         has("affine.parallel") || has("scf.for") || has("scf.parallel") || has("scf.while");
}

}  // namespace polyplay::mlir
