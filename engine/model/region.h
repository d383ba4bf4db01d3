// One region while it is being modelled, and the passes over it, in the order in which they run.
//
// Passes are optimistic: a load is invariant, a value does not wrap. One that finds otherwise records a
// lesson and sets `retry`, and the attempt starts again. Lessons only accumulate, so this ends.
// A pass throws Error where the region cannot be modelled at all.
#pragma once

#include <span>

#include "model/domains/affinity.h"
#include "model/domains/domains.h"
#include "model/domains/parameters.h"
#include "model/domains/translator.h"
#include "model/model.h"

namespace polyplay::model {

/// The next step for a region that is past a limit.
inline constexpr const char* kMarkAPart = "Put `#pragma scop` and `#pragma endscop` round a smaller part.";

/// Sibling statements.
using Run = std::span<const Construct>;

/// A single-entry, single-exit part of the flow that is one statement.
struct Box {
  NodeId entry = 0;
  NodeId exit = 0;
  std::vector<NodeId> members;  ///< Sorted. Error nodes may be in several boxes.
  Diagnostic why;
  Run source;          ///< Its text, if it has one.
  bool jumps = false;  ///< That text ends early by `break` or `continue`.
};

/// What may become a statement: a box, or an item outside all boxes.
struct Unit {
  NodeId node = 0;
  const Box* box = nullptr;
  std::vector<const Item*> items;
  VariableMap<VariableUse> variables;
  SourceRange range;

  int statement = kNone;  ///< Index in Scop::statements.
  bool runs = false;      ///< Generated code executes it. Otherwise the model recomputes all that it does.
  Variables loads;        ///< Tracked variables that it reads from memory.
  VariableMap<isl::pw_aff> leftovers;  ///< What finished loops left in the iterators that it reads.
  Variables stores;                    ///< Tracked variables that it writes to memory.
};

/// What outlives an attempt.
struct Attempts {
  Terms terms;
  Lessons lessons;
  std::map<AtomId, int> exactness;      ///< Of kWrap atoms: 0 assumes, 1 splits, 2 takes the modulo.
  std::map<NodeId, Diagnostic> to_box;  ///< Beyond the branches that are plainly not affine.
  /// Blocks that must stay one statement, so that what they declare stays in place.
  std::vector<std::pair<const Construct*, Diagnostic>> blocks_to_box;
  bool keep_assignments = false;  ///< Even those that could be recomputed are statements.
};

struct Region {
  Region(const Scope& where, Run statements, const Flow& graph, const ModelOptions& settings,
         Attempts& earlier);
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;

  /// The node that stands for this one: its box's entry, or itself.
  NodeId owner(NodeId node) const { return box_of[node] == kNone ? node : boxes[box_of[node]].entry; }
  bool is_modelled(NodeId node) const { return box_of[node] == kNone && !flow.nodes[node].error; }
  LoopId loop_of(NodeId node) const { return flow.nodes[node].loop; }
  bool is_live_after(const Variable* variable) const;
  /// The expression as the user wrote it, in backticks.
  std::string quote(const Expr& expr) const;
  SourceRange loop_range(LoopId loop) const;
  std::string loop_phrase(LoopId loop) const;
  /// A name that nothing in the program or the model has.
  std::string fresh_name(const std::string& wanted);

  const Scope& scope;
  Run run;
  const Flow& flow;
  const ModelOptions& options;
  Attempts& attempts;
  Terms& terms;

  Trace trace;
  Resolver resolver;
  std::vector<Box> boxes;
  std::vector<int> box_of;  ///< By node.
  Affinity affinity;
  Parameters parameters;
  Translator translator;
  Domains domains;
  std::vector<Unit> units;
  std::vector<SourceRange> relied_on;  ///< Text outside the region whose meaning the model uses.

  bool stores_pointers = false;  ///< It may change a pointer in memory.
  /// A store to another array, which changes an invariant load if the two arrays overlap.
  struct Overwrite {
    NodeId node = 0;
    bool is_of_other_type = false;
  };
  std::multimap<AtomId, Overwrite> overwrites;  ///< By load.
  bool is_repeated = false;                     ///< A loop around it runs it again.

  // The atoms behind the Scop's addresses, whose text waits until all parameters are known.
  struct BindingBase {
    int statement;
    size_t binding;
    AtomId base;
  };
  std::vector<BindingBase> binding_bases;
  std::vector<AtomId> final_bases;
  std::vector<AtomId> array_bases;

  Scop scop;
  std::vector<Diagnostic> warnings;
  bool retry = false;

 private:
  std::map<BlockId, SourceRange> loop_ranges_;
  std::set<std::string> names_;
};

Error too_many_statements(SourceRange range);

/// Gives up on the loads that plainly vary.
void check_loads(Region& region);
/// Boxes each branch that is not affine.
void find_boxes(Region& region);
/// Decides what runs and what is recomputed, and finds the values of variables after the region.
void choose_statements(Region& region);
/// Statements with their names and domains, and the original schedule.
void build_statements(Region& region);
/// Arrays, accesses and overlap tests.
void build_accesses(Region& region);
void build_bodies(Region& region);
/// A whole statement of the run as one body, which binds no variable.
Body body_of_construct(Region& region, const Construct& construct);
/// Whether the statement's text can be copied: it has no directive but pragmas, and no jump out of it.
bool is_self_contained(const Region& region, const Construct& construct);
/// Where the region's variables are declared in new code, and its fallback.
void place_declarations(Region& region);
void build_placement(Region& region);
/// Adds the calls that are taken on trust to the Scop.
void list_trusted_calls(Region& region);
void record_construction(Region& region);

/// A declarator as an assignment: `before`, the variable's name, `between`, the value, `after`.
struct Initialiser {
  std::string before;
  std::string between;
  SourceRange value;  ///< Unknown where the value has no text of its own.
  std::string after;
};
Initialiser initialiser_of(const Sources& sources, const Instruction& declarator);

/// Runs all passes. Appends what was boxed or approximated to `warnings`.
Scop model_region(const Scope& scope, Run run, const ModelOptions& options,
                  std::vector<Diagnostic>& warnings);

/// The name as isl's parser will take it.
std::string isl_name(const std::string& name);

}  // namespace polyplay::model
