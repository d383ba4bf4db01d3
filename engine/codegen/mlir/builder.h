// Collects the lines of new MLIR, and names its values.
//
// It computes nothing twice, moves to the region's start what depends on no loop or branch, and in the end
// drops what nothing uses. So its callers can ask for a value wherever they need it.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "codegen/codegen.h"
#include "codegen/ir/term.h"
#include "program/mlir.h"

namespace polyplay::codegen::to_mlir {

struct Operand {
  /// What an affine operation may take it as.
  enum Role { kData, kDimension, kSymbol };

  std::string name;
  std::string type;
  bool is_unsigned = false;  ///< In the C expression that it comes from.
  Role role = kData;
  bool is_outermost =
      false;  ///< It is defined before all of the region's loops and branches that are still open.
  std::optional<Wide> literal;
  std::shared_ptr<const mlir::ValueType> memref;
  bool is_flat =
      false;  ///< It stands for a pointer to the memref's first element, which takes one subscript.
};

struct Line : CodeLine {
  int depth = 0;
  std::string result;  ///< Set if the line can go when nothing uses this value.
};

struct Lines {
  std::vector<Line> lines;
  bool is_safe = true;  ///< They may run where the program would not have run them.
};

/// The names that new values must avoid, without their `%`.
struct TakenNames {
  std::set<std::string>& in_function;
  std::set<std::string> visible;  ///< From the region, or from what follows it in its block.
};

class Builder {
 public:
  enum Effect { kSafe, kMayTrap, kReads, kWrites };

  /// `is_at_top` says that the region stands directly in its function, where any `index` is a valid symbol.
  Builder(TakenNames names, bool is_at_top) : names_(std::move(names)), is_at_top_(is_at_top) {}

  Operand integer(Wide value, const std::string& type);
  Operand real(const std::string& literal, const std::string& type);
  /// `text` is the operation from its name on, and `inputs` are the values that it names.
  Operand compute(const std::string& text, const std::string& type, const std::vector<Operand>& inputs,
                  Effect effect = kSafe, const std::string& wish = "", size_t results = 1);
  /// `operation a, b : type`, whose result has that type too.
  Operand binary(const std::string& operation, const Operand& a, const Operand& b, Effect effect = kSafe);
  Operand compare(const std::string& predicate, const Operand& a, const Operand& b);
  /// `condition ? then() : otherwise()`, of one type. An arm that loads or may trap runs only if it is
  /// chosen.
  Operand choose(const Operand& condition, const std::function<Operand()>& then,
                 const std::function<Operand()>& otherwise);
  /// A line with an effect on memory.
  void execute(std::string text);

  /// Starts the body of a loop or a branch. After `close`, `put` places it.
  void open(bool is_loop);
  Lines close();
  void put(std::string text, std::string result = "");
  void put(Lines body, int indentation = 1);
  /// The argument of the body that is open.
  Operand argument(const std::string& wish, const std::string& type, Operand::Role role);
  /// The result of the loop or the branch that is about to be put.
  Operand result(const std::string& wish, const std::string& type);

  bool is_outermost() const { return scopes_.size() == 1; }
  bool is_at_top() const { return is_at_top_; }
  /// Marks the lines that follow as those of a statement or a loop.
  void set_owner(int statement, int loop) { owner_ = {"", statement, loop}; }

  /// `used_later` are names that code after the region uses.
  std::vector<Line> finish(std::set<std::string> used_later) &&;

 private:
  struct Scope {
    Lines lines;
    std::map<std::string, Operand> values;  ///< By the text of their operation.
    std::map<std::string, Operand> loads;
    std::vector<std::string> arguments;
  };

  std::string new_name(const std::string& wish);
  void forget_loads();

  TakenNames names_;
  bool is_at_top_;
  std::vector<Scope> scopes_{1};
  CodeLine owner_;
  int count_ = 0;
};

/// Those of the `%name`s in the text.
void add_value_names(std::string_view text, std::set<std::string>& names);

}  // namespace polyplay::codegen::to_mlir
