// The WebAssembly binary format, as far as kernels need it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace polyplay::wasm {

enum class Value : std::uint8_t {
  kNone = 0x40,
  kV128 = 0x7B,
  kF64 = 0x7C,
  kF32 = 0x7D,
  kI64 = 0x7E,
  kI32 = 0x7F
};

/// Operators come in runs with the same order for each type, so only the first of a run is named.
enum Op : std::uint8_t {
  kUnreachable = 0x00,
  kBlock = 0x02,
  kLoop = 0x03,
  kIf = 0x04,
  kElse = 0x05,
  kEnd = 0x0B,
  kBr = 0x0C,
  kBrIf = 0x0D,
  kReturn = 0x0F,
  kCall = 0x10,
  kDrop = 0x1A,
  kSelect = 0x1B,
  kLocalGet = 0x20,
  kLocalSet = 0x21,
  kLocalTee = 0x22,
  kGlobalGet = 0x23,
  kGlobalSet = 0x24,
  kI32Load = 0x28,
  kI64Load = 0x29,
  kF32Load = 0x2A,
  kF64Load = 0x2B,
  kI32Load8S = 0x2C,
  kI32Load16S = 0x2E,
  kI32Store = 0x36,
  kI64Store = 0x37,
  kF32Store = 0x38,
  kF64Store = 0x39,
  kI32Store8 = 0x3A,
  kI32Store16 = 0x3B,
  kI32Const = 0x41,
  kI64Const = 0x42,
  kF32Const = 0x43,
  kF64Const = 0x44,
  // eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u, and for floating types eq ne lt gt le ge.
  kI32Eqz = 0x45,
  kI32Eq = 0x46,
  kI32LtU = 0x49,
  kI32GtU = 0x4B,
  kI64Eq = 0x51,
  kF32Eq = 0x5B,
  kF64Eq = 0x61,
  // add sub mul div_s div_u rem_s rem_u and or xor shl shr_s shr_u.
  kI32Add = 0x6A,
  kI32Sub = 0x6B,
  kI32Mul = 0x6C,
  kI32Or = 0x72,
  kI64Add = 0x7C,
  kI64Mul = 0x7E,
  // abs neg ceil floor trunc nearest sqrt add sub mul div min max copysign.
  kF32Abs = 0x8B,
  kF64Abs = 0x99,
  kI32WrapI64 = 0xA7,
  kI64ExtendI32S = 0xAC,
  kF32ConvertI32S = 0xB2,
  kF32DemoteF64 = 0xB6,
  kF64ConvertI32S = 0xB7,
  kF64PromoteF32 = 0xBB,
  kMiscPrefix = 0xFC,
  kSimdPrefix = 0xFD,
};

/// Instructions, or any other bytes of a module.
class Code {
 public:
  Code& op(int opcode);
  Code& op(int opcode, std::uint32_t immediate) { return op(opcode).number(immediate); }
  Code& open(Op kind, Value result = Value::kNone) { return op(kind).op(static_cast<int>(result)); }
  Code& get(int local) { return op(kLocalGet, local); }
  Code& set(int local) { return op(kLocalSet, local); }
  Code& tee(int local) { return op(kLocalTee, local); }
  Code& i32(long long value);  ///< Modulo 2^32.
  Code& constant(Value type, long long value);
  Code& floating(Value type, double value);
  /// What follows a load or a store.
  Code& memory_operand(std::uint32_t offset) { return number(0).number(offset); }
  Code& number(std::uint32_t value);
  /// Its length, then its bytes.
  Code& sized(const std::string& part);

  const std::string& bytes() const { return bytes_; }

 private:
  Code& signed_number(long long value);

  std::string bytes_;
};

struct Signature {
  std::vector<Value> parameters;
  Value result = Value::kNone;
};

struct Import {
  std::string module;
  std::string name;
  Signature signature;
};

struct Definition {
  Signature signature;
  std::vector<Value> locals;  ///< After the parameters.
  Code code;
};

/// A module that imports `host.memory`, has one mutable i32 global, and exports its first definition as
/// `run`. Functions are numbered imports first.
std::string assemble(const std::vector<Import>& imports, const std::vector<Definition>& definitions);

}  // namespace polyplay::wasm
