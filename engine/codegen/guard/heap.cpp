#include "codegen/guard/heap.h"

#include <algorithm>
#include <map>
#include <set>

namespace polyplay::codegen {

namespace {

/// Elements to spare after each slice. They leave room to align it, and keep threads off each other's cache
/// lines.
constexpr Wide kPadding = 64;
/// A size in bytes of no more elements fits 32 bits.
constexpr Wide kSafeCount = Wide{1} << 25;

/// C for the most threads that a loop with these clauses can have.
std::string team_size(const std::string& clauses, const std::string& by_default) {
  const size_t clause = clauses.find(" num_threads");
  if (clause == std::string::npos) return by_default;
  const size_t first = clauses.find('(', clause);
  size_t end = first + 1;
  for (int depth = 1; depth > 0 && end < clauses.size(); ++end)
    depth += (clauses[end] == '(') - (clauses[end] == ')');
  return clauses.substr(first, end - first);
}

class Hoister {
 public:
  explicit Hoister(const Frame& frame) : frame_(frame) {}

  /// `team` is that of the loop around the list that forks, if there is one.
  void visit(std::vector<Code>& list, const Mapping* team) {
    for (Code& code : list) {
      if (code.is_on_heap) code = pointer_for(code, team);
      visit(code.body, code.mapping.threads ? &code.mapping : team);
      visit(code.otherwise, team);
    }
  }

  Heap heap() const {
    Heap heap;
    bool has_threads = false;
    for (const auto& [name, memory] : memories_) {
      heap.pointers.push_back(declaration(name, pointer_to(memory.type), number("0")));
      Value start = allocation(name, memory);
      if (is_cpp()) start = cast(pointer_to(memory.type), std::move(start));
      heap.tests.push_back(binary(assignment(named(name), std::move(start)), Op::kNotEqual, number("0")));
      heap.releases.push_back(evaluation(cast(type_named("void"), library_call("free", {named(name)}))));
      has_threads |= !memory.teams.empty();
    }
    if (!has_threads) return heap;
    // A block of C++ cannot declare a function with C's linkage, so there the file starts with
    // kCppThreadFunctions.
    if (is_cpp()) return heap;
    for (const char* line :
         {"#ifdef _OPENMP", "extern int omp_get_max_threads(void), omp_get_thread_num(void);", "#endif"})
      heap.pointers.push_back({.kind = Code::kDirective, .text = line});
    return heap;
  }

 private:
  struct Memory {
    TypePtr type;
    Value slice;                  ///< The number of elements for one thread.
    std::set<std::string> teams;  ///< The sizes of those that share it out.
  };

  bool is_cpp() const { return frame_.program.form == InputForm::kCpp; }
  std::string openmp_call(const char* function) const {
    return (is_cpp() ? "pp_" : "omp_") + std::string(function) + "()";
  }

  Value under_openmp(const std::string& value, const char* otherwise) const {
    return call(frame_.helper_names.at(Helper::kOpenMp), {fragment(value), number(otherwise)});
  }

  Value library_call(const char* function, std::vector<Value> arguments) const {
    return call(frame_.helper_names.at(Helper::kLibrary),
                {call(std::string("__builtin_") + function, std::move(arguments))});
  }

  Code pointer_for(const Code& buffer, const Mapping* team) {
    const Value& count = buffer.values[0];
    const Value slice = count.kind == Value::kIndex ? index(count.term + constant(kPadding))
                                                    : binary(count, Op::kAdd, index(constant(kPadding)));
    const std::string name = frame_.unused_name(buffer.name + "_memory");
    Memory& memory = memories_.try_emplace(name, Memory{buffer.type, slice}).first->second;
    Value start = named(name);
    if (team) {
      memory.teams.insert(team_size(team->team_clauses, openmp_call("get_max_threads")));
      const Value thread = cast(frame_.wide.as_type(), under_openmp(openmp_call("get_thread_num"), "0"));
      start = binary(std::move(start), Op::kAdd, binary(thread, Op::kMultiply, slice));
    }
    return declaration(buffer.name, pointer_to(buffer.type),
                       call(frame_.helper_names.at(Helper::kAligned), {start}));
  }

  /// `calloc` checks its product for overflow, but clears the memory, which `malloc` spares a packed panel.
  Value allocation(const std::string& name, const Memory& memory) const {
    Value bytes{.kind = Value::kText, .text = "sizeof *" + name, .precedence = kUnary};
    const Value& slice = memory.slice;
    if (memory.teams.empty() && slice.kind == Value::kIndex && slice.term.is_constant() &&
        slice.term.constant <= kSafeCount)
      return library_call("malloc", {binary(slice, Op::kMultiply, bytes)});
    if (!memory.teams.empty())
      bytes = binary(under_openmp(joined({memory.teams.begin(), memory.teams.end()}, " + "), "1"),
                     Op::kMultiply, bytes);
    return library_call("calloc", {slice, bytes});
  }

  const Frame& frame_;
  std::map<std::string, Memory> memories_;
};

}  // namespace

Heap hoist_allocations(const Frame& frame, std::vector<Code>& code) {
  Hoister hoister(frame);
  hoister.visit(code, nullptr);
  return hoister.heap();
}

}  // namespace polyplay::codegen
