// MLIR text in, its functions out as trees of operations.
//
// An operation of another dialect has a syntax of its own, which only that dialect knows. It is taken to
// reach up to the next line that starts like an operation, and to use each value that it names.
#pragma once

#include <string_view>

#include "frontend/mlir/attributes.h"

namespace polyplay::mlir {

/// Fills in the module's values, operations and functions. Throws Error for text that is not MLIR.
void parse_module(std::string_view file, Module& module);

/// Its parts are in parser.cpp, and the syntax of each known operation in operations.cpp.
class Parser {
 public:
  Parser(std::string_view file, Module& module);

  void run();

 private:
  using Values = std::vector<SsaValue*>;
  struct Argument {
    SourceRange name;
    ValueType type;
  };

  void read_symbols();
  void read_function();
  std::vector<Argument> read_arguments();
  /// Reads `{ … }`, in which the arguments are defined. Returns their values.
  Values read_body(Operation& owner, const std::vector<Argument>& arguments);
  void read_label(Body& body);
  void read_operation(Body& body);
  void skip_unknown(Operation& operation);
  bool starts_operation() const;
  void skip_location();

  SsaValue& define(std::string name, SourceRange range, const Operation& owner, const Body& body);
  SsaValue* find(std::string_view name) const;
  SourceRange new_name();
  SsaValue* use(Operation& user, bool is_affine = false);
  /// Values with commas between them.
  Values uses(Operation& user, bool is_affine = false);
  void require_type(SsaValue& value, const ValueType& type, const Operation& user);
  void require_types(const Values& values, const std::vector<ValueType>& types, Operation& user);

  /// False if the operation is not one that is known.
  bool read_known(Operation& operation);
  void read_for(Operation& loop);
  void read_parallel(Operation& loop);
  void read_if(Operation& branch);
  void read_terminator(Operation& terminator);
  void read_call(Operation& call);
  void read_constant(Operation& constant);
  void read_apply(Operation& apply);
  void read_arithmetic(Operation& operation);
  void read_access(Operation& access);
  void read_dim(Operation& dim);
  void read_allocation(Operation& allocation);
  void read_function_type(const Values& operands, Operation& operation);
  AffineMap applied_map(Operation& user, std::string_view keyword);
  std::vector<Formula> bound(Operation& loop, std::string_view extreme);
  std::vector<std::vector<Formula>> parallel_bounds(Operation& loop, std::string_view extreme);
  Formula formula_of_values(Operation& user);
  void check_yields(const Operation& owner) const;

  Cursor cursor_;
  Attributes attributes_;
  Module& module_;
  std::map<std::string, SsaValue*, std::less<>> visible_;
  std::vector<std::string> defined_;  ///< The keys of `visible_`, in their order.
  int depth_ = 0;
};

}  // namespace polyplay::mlir
