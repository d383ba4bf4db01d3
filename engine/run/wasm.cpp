#include "run/wasm.h"

#include <bit>

namespace polyplay::wasm {
namespace {

enum Section : std::uint8_t {
  kTypes = 1,
  kImports = 2,
  kFunctions = 3,
  kGlobals = 6,
  kExports = 7,
  kBodies = 10
};

void write_type(Code& out, const Signature& signature) {
  out.op(0x60).number(signature.parameters.size());
  for (const Value parameter : signature.parameters) out.op(static_cast<int>(parameter));
  out.number(signature.result == Value::kNone ? 0 : 1);
  if (signature.result != Value::kNone) out.op(static_cast<int>(signature.result));
}

}  // namespace

Code& Code::op(int opcode) {
  bytes_ += static_cast<char>(opcode);
  return *this;
}

Code& Code::number(std::uint32_t value) {
  for (; value >= 0x80; value >>= 7) op(static_cast<int>(value & 0x7F) | 0x80);
  return op(static_cast<int>(value));
}

Code& Code::signed_number(long long value) {
  for (; value < -64 || value >= 64; value >>= 7) op(static_cast<int>(value & 0x7F) | 0x80);
  return op(static_cast<int>(value & 0x7F));
}

Code& Code::sized(const std::string& part) {
  number(part.size());
  bytes_ += part;
  return *this;
}

Code& Code::i32(long long value) { return op(kI32Const).signed_number(static_cast<std::int32_t>(value)); }

Code& Code::constant(Value type, long long value) {
  if (type == Value::kI32) return i32(value);
  if (type == Value::kI64) return op(kI64Const).signed_number(value);
  return floating(type, static_cast<double>(value));
}

Code& Code::floating(Value type, double value) {
  const bool single = type == Value::kF32;
  const std::uint64_t bits =
      single ? std::bit_cast<std::uint32_t>(static_cast<float>(value)) : std::bit_cast<std::uint64_t>(value);
  op(single ? kF32Const : kF64Const);
  for (int shift = 0; shift < (single ? 32 : 64); shift += 8) op(static_cast<int>(bits >> shift & 0xFF));
  return *this;
}

std::string assemble(const std::vector<Import>& imports, const std::vector<Definition>& definitions) {
  // Each function has a type of its own, with the same number.
  Code types;
  Code imported;
  Code functions;
  Code bodies;
  types.number(imports.size() + definitions.size());
  imported.number(imports.size() + 1).sized("host").sized("memory").op(2).op(0).number(1);
  functions.number(definitions.size());
  bodies.number(definitions.size());
  std::uint32_t index = 0;
  for (const Import& import : imports) {
    write_type(types, import.signature);
    imported.sized(import.module).sized(import.name).op(0, index++);
  }
  for (const Definition& definition : definitions) {
    write_type(types, definition.signature);
    functions.number(index++);
    Code locals;
    locals.number(definition.locals.size());
    for (const Value local : definition.locals) locals.number(1).op(static_cast<int>(local));
    bodies.sized(locals.bytes() + definition.code.bytes() + static_cast<char>(kEnd));
  }
  Code module;
  module.op(kTypes)
      .sized(types.bytes())
      .op(kImports)
      .sized(imported.bytes())
      .op(kFunctions)
      .sized(functions.bytes());
  module.op(kGlobals).sized(Code().number(1).op(static_cast<int>(Value::kI32)).op(1).i32(0).op(kEnd).bytes());
  module.op(kExports).sized(Code().number(1).sized("run").op(0, imports.size()).bytes());
  module.op(kBodies).sized(bodies.bytes());
  return std::string("\0asm\1\0\0\0", 8) + module.bytes();
}

}  // namespace polyplay::wasm
