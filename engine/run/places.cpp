// Variables and memory. Scalars are wasm locals, except globals and those whose address is taken.
#include <algorithm>

#include "run/compiler.h"

namespace polyplay::run {

using wasm::Value;

namespace {

/// The variable that an address is computed from, and how many subscripts lie between.
std::pair<const Variable*, size_t> root_of(const Expr& expr) {
  if (expr.kind == Expr::kVariable) return {expr.variable, 0};
  const bool decays =
      expr.kind == Expr::kCast && expr.implicit && expr.operands[0]->type->kind == Type::kArray;
  if (decays) return root_of(*expr.operands[0]);
  if (expr.kind != Expr::kSubscript) return {nullptr, 0};
  const auto [variable, depth] = root_of(*expr.operands[0]);
  return {variable, depth + 1};
}

const Type& innermost_element(const Type& type) {
  return type.kind == Type::kArray ? innermost_element(*type.element) : type;
}

}  // namespace

const Variable* root_variable(const Expr& object) { return root_of(object).first; }

const Datum* Compiler::input_of(const Variable& variable) const {
  const auto key = unit_.site.keys.find(&variable);
  return key == unit_.site.keys.end() ? nullptr : unit_.memory.find(key->second);
}

bool Compiler::lives_in_memory(const Variable& variable) const {
  if (variable.type->kind == Type::kArray) return true;
  return variable.type->kind != Type::kPointer &&
         (variable.storage == Variable::kGlobal || variable.address_taken);
}

/// Holds its value, or its address if it lives in memory.
int Compiler::local_of(const Variable& variable) {
  const auto [entry, is_new] = locals_.try_emplace(&variable);
  if (is_new)
    entry->second =
        new_local(lives_in_memory(variable) ? Value::kI32 : value_type(*variable.type, variable.range));
  return entry->second;
}

Compiler::Place Compiler::place(const Expr& expr) {
  if (expr.kind == Expr::kVariable && !lives_in_memory(*expr.variable)) {
    if (expr.variable->storage != Variable::kGlobal) return {&expr, local_of(*expr.variable)};
    // A global pointer keeps pointing at its test data.
    const int local = temporary(Value::kI32);
    code_.i32(input_of(*expr.variable)->origin()).set(local);
    return {&expr, local};
  }
  const auto found = cursors_.find(&expr);
  if (found == cursors_.end()) {
    address(expr);
    const int local = temporary(Value::kI32);
    code_.set(local);
    return {&expr, local, true};
  }
  const Cursor& cursor = found->second;
  Place object{&expr,         cursor.local, true, static_cast<std::uint32_t>(cursor.offset), cursor.read_from,
               cursor.copy_to};
  if (cursor.offset != 0 && (!cursor.never_wraps || unit_.traced)) {
    object.local = temporary(Value::kI32);
    object.offset = 0;
    code_.get(cursor.local).i32(cursor.offset).op(wasm::kI32Add).set(object.local);
  }
  return object;
}

void Compiler::read(const Place& place) {
  report_access(place, false);
  if (!place.in_memory || place.read_from >= 0) {
    code_.get(place.in_memory ? place.read_from : place.local);
    return;
  }
  check_and_trace(*place.expr, place.local, static_cast<int>(size_in_bytes(*place.expr->type).value_or(1)));
  code_.get(place.local);
  load(*place.expr->type, place.offset);
}

void Compiler::write(const Place& place, int source) {
  report_access(place, true);
  if (!place.in_memory) {
    if (place.expr->variable->storage == Variable::kGlobal)
      cannot_run(to_c(*place.expr), "it is a global pointer that changes", place.expr->range);
    code_.get(source).set(place.local);
    return;
  }
  check_and_trace(*place.expr, place.local, static_cast<int>(size_in_bytes(*place.expr->type).value_or(1)));
  code_.get(place.local).get(source);
  store(*place.expr->type, place.offset);
  if (place.copy_to >= 0) code_.get(source).set(place.copy_to);
}

void Compiler::address(const Expr& expr) {
  if (expr.kind == Expr::kVariable && lives_in_memory(*expr.variable)) {
    const Datum* input = input_of(*expr.variable);
    input ? code_.i32(input->origin()) : code_.get(local_of(*expr.variable));
  } else if (expr.kind == Expr::kSubscript) {
    value(*expr.operands[0]);
    scaled(*expr.operands[1], *expr.operands[0]);
    code_.op(wasm::kI32Add);
  } else if (expr.op == Op::kDereference) {
    value(*expr.operands[0]);
  } else {
    cannot_run(to_c(expr), "only numbers and arrays of them can lie in memory", expr.range);
  }
}

std::optional<long long> Compiler::stride_of(const Expr& pointer) const {
  const Type& element = *pointer.type->element;
  const auto [root, depth] = root_of(pointer);
  const Datum* input = root ? input_of(*root) : nullptr;
  if (input && element.kind == Type::kArray) return input->stride(depth);
  return element.kind == Type::kVoid ? 1 : size_in_bytes(element);
}

/// `count` elements of `pointer`, in bytes.
void Compiler::scaled(const Expr& count, const Expr& pointer) {
  index(count);
  if (const std::optional<long long> stride = stride_of(pointer)) {
    code_.i32(*stride);
  } else {
    size_of(*pointer.type->element, pointer.range);
  }
  code_.op(wasm::kI32Mul);
}

void Compiler::size_of(const Type& type, SourceRange range) {
  if (const std::optional<long long> bytes = size_in_bytes(type)) {
    code_.i32(*bytes);
    return;
  }
  if (type.kind != Type::kArray || !type.length)
    cannot_run(declare(type, ""), "its size is not known", range);
  index(*type.length);
  size_of(*type.element, range);
  code_.op(wasm::kI32Mul);
}

void Compiler::declare_variable(const Instruction& instruction) {
  const Variable& variable = *instruction.declares;
  if (variable.storage == Variable::kGlobal) return;
  if (lives_in_memory(variable)) {
    // A declaration in a loop keeps its memory, unless it needs more.
    const int capacity = new_local(Value::kI32);
    const int needed = temporary(Value::kI32);
    size_of(*variable.type, variable.range);
    code_.tee(needed).get(capacity).op(wasm::kI32GtU).open(wasm::kIf);
    code_.get(needed)
        .tee(capacity)
        .op(wasm::kF64ConvertI32S + 1)
        .op(wasm::kCall, kAllocate)
        .set(local_of(variable))
        .op(wasm::kEnd);
  }
  forget(variable);
  if (!instruction.effect) return;
  const Expr& initial = *instruction.effect->operands[1];
  if (initial.kind != Expr::kInitializer) return effect(*instruction.effect);

  const Type& element = innermost_element(*variable.type);
  const long long bytes = size_in_bytes(element).value_or(1);
  const long long total = size_in_bytes(*variable.type).value_or(0);
  const bool in_sequence = variable.type->kind == Type::kArray &&
                           initial.text.find('=') == std::string::npos &&
                           (&element == variable.type->element.get() || initial.operands.size() <= 1 ||
                            static_cast<long long>(initial.operands.size()) * bytes == total);
  if (!in_sequence)
    cannot_run(variable.name, "its initialiser does not list elements in order", instruction.range);
  code_.get(local_of(variable)).i32(0).i32(total).op(wasm::kMiscPrefix, 11).op(0);
  for (size_t k = 0; k < initial.operands.size(); ++k) {
    code_.get(local_of(variable));
    value(*initial.operands[k]);
    convert(*initial.operands[k]->type, element);
    store(element, static_cast<std::uint32_t>(static_cast<long long>(k) * bytes));
  }
}

void Compiler::load(const Type& type, std::uint32_t offset) {
  const Value kind = value_type(type);
  const int zero_extends = type.kind == Type::kBool || !type.is_signed ? 1 : 0;
  int opcode = kind == Value::kF64   ? wasm::kF64Load
               : kind == Value::kF32 ? wasm::kF32Load
               : kind == Value::kI64 ? wasm::kI64Load
                                     : wasm::kI32Load;
  if (type.is_integer() && type.bits <= 16)
    opcode = (type.bits <= 8 ? wasm::kI32Load8S : wasm::kI32Load16S) + zero_extends;
  code_.op(opcode).memory_operand(offset);
}

void Compiler::store(const Type& type, std::uint32_t offset) {
  const Value kind = value_type(type);
  int opcode = kind == Value::kF64   ? wasm::kF64Store
               : kind == Value::kF32 ? wasm::kF32Store
               : kind == Value::kI64 ? wasm::kI64Store
                                     : wasm::kI32Store;
  if (type.is_integer() && type.bits <= 16) opcode = type.bits <= 8 ? wasm::kI32Store8 : wasm::kI32Store16;
  code_.op(opcode).memory_operand(offset);
}

/// The address is on the stack.
void Compiler::fault(Fault fault) {
  const int address = temporary(Value::kI32);
  code_.set(address).i32(note(std::move(fault))).get(address).op(wasm::kCall, kFault).op(wasm::kUnreachable);
}

int Compiler::note(Fault fault) {
  unit_.faults.push_back(std::move(fault));
  return static_cast<int>(unit_.faults.size()) - 1;
}

void Compiler::check_and_trace(const Expr& access, int local, int bytes, bool through_pointer) {
  if (!unit_.traced || (!through_pointer && access.kind == Expr::kVariable)) return;
  const Variable* root = root_variable(access);
  const Datum* input = root && !unit_.site.assigned.contains(root) ? input_of(*root) : nullptr;
  if (input && !input->is_array() && root->stand_in) return;
  // Through a computed pointer, any array will do. The host catches what lies past the temporaries.
  const long long start = input ? input->start : kTraceBytes;
  const long long room = input ? static_cast<long long>(input->bytes) - bytes + 1 : 1LL << 31;
  code_.get(local)
      .i32(start)
      .op(wasm::kI32Sub)
      .i32(std::max(room, 0LL))
      .op(wasm::kI32LtU)
      .op(wasm::kI32Eqz)
      .open(wasm::kIf)
      .get(local);
  fault({to_c(access), input ? input->name : "", true, access.range});
  code_.op(wasm::kEnd);

  get_trace_length().get(local).op(wasm::kI32Store).memory_operand(0);
  get_trace_length().i32(4).op(wasm::kI32Add);
  set_trace_length();
  if (!has_trace_room_) make_trace_room(0);
}

/// For this many accesses and one more.
void Compiler::make_trace_room(int accesses) {
  get_trace_length().i32(kTraceBytes - 4LL * (accesses + 1)).op(wasm::kI32GtU).open(wasm::kIf);
  get_trace_length().op(wasm::kCall, kFlush).i32(0);
  set_trace_length().op(wasm::kEnd);
}

wasm::Code& Compiler::get_trace_length() {
  return trace_length_ < 0 ? code_.op(wasm::kGlobalGet, 0) : code_.get(trace_length_);
}

wasm::Code& Compiler::set_trace_length() {
  return trace_length_ < 0 ? code_.op(wasm::kGlobalSet, 0) : code_.set(trace_length_);
}

}  // namespace polyplay::run
