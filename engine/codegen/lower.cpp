#include "codegen/lower.h"

#include "codegen/analysis/enough_work.h"
#include "codegen/guard/guard.h"
#include "codegen/ir/isl_ast.h"
#include "codegen/ir/scan.h"
#include "codegen/ir/verify.h"
#include "codegen/mlir/overflow.h"
#include "codegen/passes/bind.h"
#include "codegen/passes/coalesce.h"
#include "codegen/passes/comments.h"
#include "codegen/passes/hints.h"
#include "codegen/passes/labels.h"
#include "codegen/passes/names.h"
#include "codegen/passes/prune.h"
#include "codegen/passes/registers.h"
#include "codegen/passes/simplify.h"
#include "codegen/passes/statements.h"
#include "codegen/passes/storage.h"
#include "codegen/passes/strides.h"
#include "codegen/passes/team.h"
#include "codegen/passes/threads.h"
#include "codegen/passes/unroll.h"
#include "codegen/passes/unswitch.h"
#include "codegen/passes/variables.h"
#include "codegen/passes/vectors.h"
#include "codegen/passes/widths.h"
#include "codegen/print/dump.h"
#include "model/given/given.h"

namespace polyplay {

const std::vector<std::string>& code_passes() {
  static const std::vector<std::string> names{
      "scan",     "strides",  "simplify",  "labels", "unroll",  "coalesce", "statements",
      "comments", "storage",  "threads",   "team",   "vectors", "hints",    "registers",
      "bind",     "unswitch", "variables", "guard",  "prune",   "widths",   "names"};
  return names;
}

namespace codegen {

namespace {

/// Ever tighter bounds for the parameters, where arithmetic on them may overflow.
constexpr long long kLimits[] = {1'000'000'000'000'000'000,
                                 1'000'000'000'000'000,
                                 1'000'000'000'000,
                                 4'000'000'000,
                                 1'000'000'000,
                                 100'000'000,
                                 1'000'000,
                                 100'000,
                                 10'000,
                                 1'000,
                                 100,
                                 0};

class Lowering {
 public:
  Lowering(Frame& frame, const ScheduledRegion& region) : frame_(frame), region_(region) {}

  Nest run(int& labels) {
    const std::vector<BufferLayout> cells = lay_out_cells(frame_);
    make_loops();

    instantiate_statements(frame_, nest_);
    after("statements", Form::kTrees);
    keep_comments(frame_, nest_);
    after("comments", Form::kTrees);
    lower_storage(frame_, cells, nest_);
    after("storage", Form::kTrees);
    std::vector<Diagnostic> warnings = map_to_threads(frame_, cells, nest_);
    after("threads", Form::kTrees);
    share_with_team(frame_, nest_);
    after("team", Form::kTrees);
    std::ranges::move(lower_to_vectors(frame_, cells, nest_), std::back_inserter(warnings));
    after("vectors", Form::kTrees);
    Elements elements(frame_, cells);
    add_hints(frame_, cells, elements, nest_);
    after("hints", Form::kTrees);
    keep_in_registers(frame_, elements, nest_);
    after("registers", Form::kTrees);
    bind_variables(frame_, nest_);
    after("bind", Form::kBound);
    unswitch_predicates(frame_, nest_);
    after("unswitch", Form::kBound);
    declare_variables(frame_, nest_);
    after("variables", Form::kBound);

    guard_against_overflow();
    if (region_.pragma_warnings) std::ranges::move(warnings, std::back_inserter(*region_.pragma_warnings));
    if (frame_.dialect == Dialect::kMlir) return std::move(nest_);
    choose_names(frame_, nest_, labels);
    after("names", Form::kTyped);
    return std::move(nest_);
  }

 private:
  void make_loops() {
    const Node& root = frame_.schedule.root;
    const bool is_given = uses_given_schedule(frame_.scop, frame_.schedule);
    const isl::set context = is_given ? frame_.context : useful_part(frame_.context, frame_.scop);
    nest_ = scan(frame_.scop, frame_.schedule, context, frame_.parameters);
    after("scan", Form::kScanned);
    step_over_blocks(frame_, nest_);
    after("strides", Form::kScanned);
    // Coalescing needs the bounds that isl gives, and comes last because its divisions are not quasi-affine.
    if (!is_given && coalesced_groups(root).empty())
      simplify_conditions(nest_.code, {context, frame_.parameters});
    after("simplify", Form::kScanned);
    if (!is_given && frame_.dialect != Dialect::kPage)
      label_full_tiles(nest_.code, {context, frame_.parameters}, root);
    after("labels", Form::kScanned);
    if (!is_given) unroll_loops({context, frame_.parameters}, coalesced_groups(root), nest_);
    after("unroll", Form::kScanned);
    if (!is_given) coalesce_loops(root, nest_);
    after("coalesce", Form::kScanned);
  }

  /// First with no limit on the parameters, then with ever tighter ones until nothing can overflow.
  void guard_against_overflow() {
    const Conditions conditions(frame_, nest_.counts);
    Inspections inspections;
    if (frame_.has_guard)
      inspections = {scan_indices(frame_, nest_.next_symbol),
                     test_rows(frame_, conditions, nest_.next_symbol), has_enough_work(frame_)};
    const Nest unguarded = nest_;
    const bool is_mlir = frame_.dialect == Dialect::kMlir;
    Limit limit;
    for (const long long next : kLimits) {
      add_guard(frame_, conditions, inspections, limit, nest_);
      after("guard", Form::kBound);
      prune(frame_, nest_);
      after("prune", Form::kBound);
      const std::optional<std::set<int>> too_wide =
          is_mlir ? to_mlir::find_overflow(nest_) : choose_widths(frame_, nest_);
      after("widths", is_mlir ? Form::kBound : Form::kTyped);
      if (!too_wide || !frame_.has_guard) return;

      limit.size = next;
      const std::vector<Parameter>& parameters = frame_.scop.parameters;
      for (const int input : *too_wide) {
        // An address may be anywhere.
        if (input >= std::ssize(parameters) || !parameters[input].is_address) limit.symbols.insert(input);
      }
      nest_ = unguarded;
    }
    throw Error(Failure::kLimit, "number-too-large", "The new loops would count beyond 64 bits.",
                frame_.scop.placement.range);
  }

  void after(const char* pass, Form form) const {
    verify(frame_.scop, nest_, static_cast<int>(frame_.inputs.size()), form, pass);
    if (region_.dumps.wants(pass)) region_.dumps.take(pass, dump(frame_, nest_));
  }

  Frame& frame_;
  const ScheduledRegion& region_;
  Nest nest_;
};

}  // namespace

Nest lower(Frame& frame, const ScheduledRegion& region, int& labels) {
  return Lowering(frame, region).run(labels);
}

}  // namespace codegen
}  // namespace polyplay
