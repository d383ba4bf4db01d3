// Every serial loop is marked parallel at once, and the legality check says what that would break. Of a
// loop's violations, the reason is the one that is hardest to remove, so that no remedy is offered in vain.
#include "driver/serial_loops.h"

#include <algorithm>

#include "model/symbolic/variables.h"
#include "support/attempt.h"
#include "transform/words.h"

namespace polyplay {
namespace {

using transform::backticked;

constexpr unsigned long kExplanationOperations = 3'000'000;

void mark_serial_loops(Node& node, const std::map<int, LoopFacts>& facts) {
  if (node.loop) {
    node.loop->parallel = !facts.at(node.loop->id).parallel;
    node.loop->vectorize = false;
  }
  for (Node& child : node.children) mark_serial_loops(child, facts);
}

class Explainer {
 public:
  /// The hardest to remove first.
  enum Rank { kOrder, kCall, kInexact, kScalar, kReduction };
  struct Reason {
    Rank rank = kOrder;
    Diagnostic diagnostic;
  };

  Explainer(const Subject& subject, const Model& model)
      : scop_(subject.scop), program_(*subject.program), model_(model) {}

  /// `loop` is how a step names the loop that carries the dependence.
  Reason explain(const Dependence& dependence, const std::string& loop) const {
    const Array& array = scop_.arrays[dependence.array];
    const std::string name = array.variable ? array.variable->name : array.name;
    const Access* first = access_at(dependence, true);
    const Access* second = access_at(dependence, false);
    const SourceRange where = second ? second->range : scop_.statements[dependence.sink].range;
    if (reduces(dependence.source, dependence.array) && reduces(dependence.sink, dependence.array)) {
      const bool is_exact = array.element && array.element->is_integer();
      return reason(kReduction, "reduction", "It is a reduction into " + backticked(name) + ".", where,
                    {backticked("parallel " + loop + " reduce=" + name) + " allows any order" +
                     (is_exact ? "." : ", which may change the rounding.")});
    }
    for (const Access* access : {first, second}) {
      if (!access || (access->exact && array.element)) continue;
      if (std::optional<Reason> found = explain_inexact(*access)) return *found;
    }
    if (array.is_scalar()) {
      const bool is_carried = dependence.kind == Dependence::kFlow;
      return reason(is_carried ? kOrder : kScalar, "shared-scalar",
                    is_carried ? backticked(name) + " may carry a value from one iteration to the next."
                               : "All iterations share " + backticked(name) + ".",
                    where,
                    is_carried || !array.can_expand()
                        ? std::vector<std::string>()
                        : std::vector{backticked("expand " + name) + " gives each its own."});
    }
    const char* now = dependence.kind == Dependence::kFlow ? " reads what " : " overwrites what ";
    const char* then = dependence.kind == Dependence::kAnti ? " read" : " wrote";
    return reason(kOrder, "carried-dependence",
                  words_for(second, name) + now + words_for(first, name) + then + " in an earlier iteration.",
                  where, {});
  }

 private:
  static Reason reason(Rank rank, std::string code, std::string message, SourceRange where,
                       std::vector<std::string> remedy) {
    return {rank, {Severity::kNote, std::move(code), std::move(message), where, std::move(remedy)}};
  }

  bool reduces(int statement, int array) const {
    return scop_.statements[statement].accumulation_into(array) != nullptr;
  }

  /// The access at one end of the dependence that touches what some access at the other end does.
  const Access* access_at(const Dependence& dependence, bool is_source) const {
    const auto fits = [&](const Access& access, bool at_source) {
      const bool reads = dependence.kind == (at_source ? Dependence::kAnti : Dependence::kFlow);
      return access.array == dependence.array && (access.kind == Access::kRead) == reads;
    };
    for (const Access& first : scop_.statements[dependence.source].accesses) {
      for (const Access& second : scop_.statements[dependence.sink].accesses) {
        if (fits(first, true) && fits(second, false) &&
            !first.relation.apply_range(second.relation.reverse()).is_disjoint(dependence.relation)) {
          return is_source ? &first : &second;
        }
      }
    }
    return nullptr;
  }

  std::string words_for(const Access* access, const std::string& array) const {
    const bool is_written = access && access->range.known() && !program_.functions.empty();
    return is_written ? backticked(program_.sources.text(access->range))
                      : "an access to " + backticked(array);
  }

  std::optional<Reason> explain_inexact(const Access& access) const {
    if (const Variable* callee = callee_at(access.range)) {
      std::vector<std::string> remedy;
      // A function with no value is called only for its effects.
      if (callee->type->kind == Type::kFunction && callee->type->element->kind != Type::kVoid)
        remedy = {"If it only computes a value from its arguments, pass " +
                  backticked("--pure " + callee->name) + "."};
      return reason(kCall, "call", "The calls of " + backticked(callee->name) + " must keep their order.",
                    access.range, remedy);
    }
    for (const Diagnostic& warning : model_.warnings) {
      if (access.range.known() && access.range.contains(warning.range))
        return reason(kInexact, warning.code, warning.message, warning.range, warning.notes);
    }
    return std::nullopt;
  }

  /// The function that the expression with just this text calls.
  const Variable* callee_at(SourceRange range) const {
    const Variable* callee = nullptr;
    for (const Function& function : program_.functions) {
      if (!function.body.range.contains(range)) continue;
      for (const Block& block : function.blocks) {
        model::for_each_expr(block, [&](const Expr& expr) {
          if (expr.kind == Expr::kCall && expr.range == range) callee = expr.operands[0]->variable;
        });
      }
    }
    return callee;
  }

  const Scop& scop_;
  const Program& program_;
  const Model& model_;
};

}  // namespace

std::map<int, Diagnostic> why_serial(Outcome& outcome, const Model& model) {
  const Subject& subject = outcome.subject();
  Schedule marked = outcome.schedule();
  mark_serial_loops(marked.root, outcome.facts());
  std::map<int, Explainer::Reason> hardest;
  const auto explain_all = [&] {
    const Explainer explainer(subject, model);
    const std::map<int, std::string> references = loop_references(subject.scop, marked.root);
    for (const Violation& violation : find_violations(subject.scop, subject.dependences, marked)) {
      if (violation.cause != Violation::kParallel) continue;
      const auto known = hardest.find(violation.loop);
      if (known != hardest.end() && known->second.rank == Explainer::kOrder) continue;
      Explainer::Reason reason = explainer.explain(violation.dependence, references.at(violation.loop));
      if (known == hardest.end() || reason.rank < known->second.rank)
        hardest[violation.loop] = std::move(reason);
    }
  };
  std::map<int, Diagnostic> reasons;
  if (!within_budget("Explaining the loops",
                     [&] { return within_attempt(kExplanationOperations, explain_all); }))
    return reasons;
  for (auto& [loop, reason] : hardest) reasons[loop] = std::move(reason.diagnostic);
  return reasons;
}

}  // namespace polyplay
