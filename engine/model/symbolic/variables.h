// What a whole function does with its variables: which it assigns, lets escape, or leaves uninitialised.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "program/program.h"

namespace polyplay::model {

struct ByIndex {
  bool operator()(const Variable* a, const Variable* b) const { return a->index < b->index; }
};
using Variables = std::set<const Variable*, ByIndex>;
template <class Value>
using VariableMap = std::map<const Variable*, Value, ByIndex>;

/// Visits `expr` and all below it, parents first, with the array lengths in the types that it names.
void for_each_expr(const Expr& expr, const std::function<void(const Expr&)>& visit);
/// The same for all of a block, with the array lengths in its declarations.
void for_each_expr(const Block& block, const std::function<void(const Expr&)>& visit);
/// The length of each array that `type` is or leads to.
std::vector<const Expr*> lengths_in(const Type& type);

const Expr& without_casts(const Expr& expr);
/// The variable that `expr` assigns or steps as a whole, or null.
const Variable* assigned_by(const Expr& expr);
/// The function that a call names, or null.
const Variable* callee_of(const Expr& call);
/// The worst case for a call through a pointer.
CallFacts facts_of_call(const Program& program, const Expr& call);
/// Whether a term can stand for values of this type. Floating values are only ever passed around.
bool is_symbolic(const Type& type);
bool is_read_only(const Type& type);

class FunctionFacts {
 public:
  explicit FunctionFacts(const Function& function);

  /// Whether code outside the function, or a pointer, can get at the variable.
  bool is_exposed(const Variable* variable) const;
  /// The same, but for the pointers that an array decays to within `range`.
  bool is_exposed_outside(const Variable* variable, SourceRange range) const;
  /// Whether it keeps the value that its declaration gave it.
  bool is_constant(const Variable* variable) const;
  bool is_assigned_outside(const Variable* variable, SourceRange range) const;
  /// All that the function assigns to it, or nothing if it also changes it in another way.
  std::vector<const Expr*> values_of(const Variable* variable) const;
  bool is_mentioned_after(const Variable* variable, int offset) const;
  /// Whether another declaration hides its name at `where`.
  bool is_hidden(const Variable* variable, SourceRange where) const;
  /// Whether a parameter or a local has this name.
  bool declares(const std::string& name) const;
  /// Whether some path from the start of `block` may read its present value.
  bool is_live(const Variable* variable, BlockId block) const;

  /// The same by the function's own text alone, as if nothing outside it could read the variable.
  bool is_read_from(const Variable* variable, BlockId block) const;
  /// The variables of which each thread may have a copy in the statement under a pragma.
  Variables copies_under(const Construct& construct, const Pragma& pragma) const;

  enum Initialised { kNever, kSometimes, kAlways };
  /// On how many of the paths to `block` the variable gets a value.
  Initialised is_initialised(const Variable* variable, BlockId block) const;

 private:
  /// What one block does with one variable.
  struct Touch {
    bool reads_first = false;
    bool kills = false;
    bool may_assign = false;  ///< Since its declaration, if that is in the block.
    bool declares_bare = false;
  };
  struct Use {
    std::map<BlockId, Touch> blocks;
    SourceRange assignments;
    std::vector<const Expr*> values;  ///< Null for a step or a compound assignment.
    int last_mention = 0;
    SourceRange decays;    ///< Spans the places where the array, or one in it, becomes a pointer.
    bool escapes = false;  ///< In any other way.
    /// Code after a construct that has copies of it reads it, so no assignment is sure to end its value.
    bool outlives_copies = false;
  };

  void scan(const Expr& expr, BlockId block, bool certain, bool declaration);
  void scan_pragmas(const Construct& construct);
  void find_outlived_copies(const Construct& construct);
  void scan_place(const Expr& place, BlockId block, bool certain);
  const Use& use_of(const Variable* variable) const;

  const Function& function_;
  VariableMap<Use> uses_;
  std::multimap<std::string, const Variable*> locals_;
  std::vector<std::vector<BlockId>> predecessors_;
};

}  // namespace polyplay::model
