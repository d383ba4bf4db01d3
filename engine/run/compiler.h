// Compiles C functions to WebAssembly. Pointers are 32 bits; all other arithmetic is C's on LP64.
//
// One class does it, in four files: values.cpp (expressions), places.cpp (variables and memory), calls.cpp
// and control.cpp (the flow graph). inner_loop.cpp speeds up the loops that take the time, and
// concurrent_loop.cpp reorders and watches those that OpenMP would run at once.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "model/symbolic/flow.h"
#include "run/concurrency.h"
#include "run/memory.h"
#include "run/wasm.h"

namespace polyplay::run {

/// The host's functions, which are the first imports.
enum HostFunction : std::uint8_t {
  kFlush,     ///< (bytes): the trace buffer holds this much.
  kFault,     ///< (fault, address): does not return.
  kAllocate,  ///< (bytes as f64) -> address of zeroed memory, which lasts until the run ends.
  kLoop,      ///< (event, fault that names the loop): a concurrent loop starts, goes on or ends.
  kAccess,    ///< (fault, whether it writes, address, bytes)
  kForget,    ///< (address, bytes): an iteration's own copy now lies there.
};

/// Why a run would stop, or what would race.
struct Fault {
  std::string text;   ///< The access or the call, as written.
  std::string array;  ///< The input whose bounds it left, if one.
  bool is_access = true;
  SourceRange range;
};

/// What the functions of one module share.
struct Unit {
  const Site& site;
  const Memory& memory;
  /// Check each array access and record its address, in place of running fast.
  bool traced = false;
  std::vector<wasm::Import> imports;
  std::vector<Fault> faults;
  const Concurrency* concurrency = nullptr;  ///< Set for the concurrent kernel, which is traced too.
  std::vector<SourceRange> watched;  ///< A traced kernel sets kRanCell when it executes any of this text.
  int vector_loops = 0;
};

/// The imports that a site's calls need, after the host's functions.
std::vector<wasm::Import> imports_for(const Site& site);

wasm::Value value_type(const Type& type, SourceRange range = {});

/// The variable from which subscripts alone lead to this object, or null.
const Variable* root_variable(const Expr& object);

class Compiler {
 public:
  explicit Compiler(Unit& unit) : unit_(unit) {}

  wasm::Definition compile_site();
  wasm::Definition compile_callee(const Function& function);

 private:
  friend class InnerLoop;

  // control.cpp
  void flow(const Function& function, BlockId entry, BlockId exit, bool returns_value);
  void level(const model::Flow& flow, model::NodeId first, model::NodeId last, model::LoopId loop);
  void leave(const model::Flow& flow, model::NodeId id);
  int label_of(model::NodeId target) const;
  void instruction(const Instruction& instruction);
  void watch(SourceRange range);
  void keep_result(const Expr& result);

  // values.cpp
  void value(const Expr& expr);
  void effect(const Expr& expr);
  void condition(const Expr& expr);
  void index(const Expr& expr);  ///< As an i32.
  void floating(const Expr& expr, wasm::Value type);
  void choice(const Expr& expr, wasm::Value type);
  void unary(const Expr& expr);
  void binary(const Expr& expr);
  void operation(Op op, const Type& type);
  void comparison(Op op, const Type& type);
  void convert(const Type& from, const Type& to);
  void narrow(const Type& type);
  void assignment(const Expr& expr);

  // places.cpp
  /// An object: a local, or memory at a local's value plus an offset.
  struct Place {
    const Expr* expr = nullptr;
    int local = 0;
    bool in_memory = false;
    std::uint32_t offset = 0;
    int read_from = -1;  ///< A local that has the value in memory, if any.
    int copy_to = -1;    ///< One that is to get what is written.
  };
  Place place(const Expr& expr);
  void read(const Place& place);
  void write(const Place& place, int source);
  void address(const Expr& expr);
  void size_of(const Type& type, SourceRange range);
  void scaled(const Expr& count, const Expr& pointer);
  std::optional<long long> stride_of(const Expr& pointer) const;
  void declare_variable(const Instruction& instruction);
  void load(const Type& type, std::uint32_t offset);
  void store(const Type& type, std::uint32_t offset);
  void check_and_trace(const Expr& access, int local, int bytes, bool through_pointer = false);
  void make_trace_room(int accesses);
  wasm::Code& get_trace_length();
  wasm::Code& set_trace_length();
  void fault(Fault fault);
  int note(Fault fault);  ///< Its index in Unit::faults.
  const Datum* input_of(const Variable& variable) const;
  bool lives_in_memory(const Variable& variable) const;
  int local_of(const Variable& variable);

  // calls.cpp
  void call(const Expr& expr);
  bool math_call(const std::string& name, const Expr& expr);
  bool memory_call(const std::string& name, const Expr& expr);
  void trace_range(const Expr& pointer, int start, int length);

  // concurrent_loop.cpp
  struct OpenLoop {
    /// Whether each iteration has a copy of its own.
    bool owns(const Variable& variable) const;

    const ConcurrentLoop* loop = nullptr;
    const Expr* counter = nullptr;
    std::set<const Variable*> assigned;
    /// A mention of each variable in its private clauses, and for a number the local that keeps the original.
    std::vector<std::pair<const Expr*, int>> copies;
    int name = 0;   ///< Index in Unit::faults.
    int first = 0;  ///< This and the rest are locals of the counter's type.
    int step = 0;
    int count = 0;
    int end = 0;
  };
  /// False, having written nothing, for an ordinary loop. Else the caller pops `open_loops_` after the loop.
  bool start_concurrent(const model::Flow& flow, const model::FlowLoop& loop);
  void choose_iteration();
  void forget(const Variable& variable);
  void report_access(const Place& place, bool writes);

  int new_local(wasm::Value type);
  /// A local that is free again after this instruction.
  int temporary(wasm::Value type);

  /// A subscript whose address an inner loop keeps in a local.
  struct Cursor {
    int local = 0;
    long long offset = 0;
    long long stride = 0;
    bool never_wraps = false;  ///< So the offset can be part of the load or the store.
    int read_from = -1;        ///< As in Place.
    int copy_to = -1;
  };

  Unit& unit_;
  wasm::Definition out_;
  wasm::Code& code_ = out_.code;
  std::map<const Variable*, int> locals_;
  std::map<wasm::Value, std::vector<int>> temporaries_;
  std::map<wasm::Value, size_t> temporaries_used_;
  std::vector<model::NodeId>
      labels_;             ///< The open blocks and loops, by the node that a branch to each reaches.
  int trace_length_ = -1;  ///< A local in place of the global, where no other function adds to the trace.
  bool has_trace_room_ = false;  ///< For all that is left of this iteration.
  bool is_site_ = false;
  bool returns_value_ = false;
  std::map<const Expr*, int> hoisted_;
  std::map<const Expr*, Cursor> cursors_;
  std::vector<OpenLoop> open_loops_;
};

}  // namespace polyplay::run
