#include "codegen/passes/vectors.h"

#include <algorithm>

#include "codegen/vectors/accumulators.h"
#include "codegen/vectors/statements.h"
#include "codegen/vectors/versions.h"

namespace polyplay::codegen {

namespace {

/// GCC has converted vectors since version 9. On the x87, scalars are more precise than their types.
constexpr const char* kHasVectors =
    "defined __GNUC__ && (defined __clang__ || __GNUC__ >= 9) && __FLT_EVAL_METHOD__ != 2";

/// GCC splits vectors that are wider than its registers through memory, which costs more than they
/// gain. So a script that leaves the original code to run where that is faster does so here too.
std::string vectors_condition(const Frame& frame) {
  const CodeOptions& options = frame.options;
  if (frame.schedule.least_work == 0 || options.trap || options.vector_bytes <= kNarrowestVectorBytes)
    return kHasVectors;
  return std::string(kHasVectors) + " && (defined __clang__ || !defined __x86_64__ || defined " +
         (options.vector_bytes > 32 ? "__AVX512F__)" : "__AVX__)");
}

class VectorWriter {
 public:
  explicit VectorWriter(VectorContext& context) : context_(context), planner_(context) {}

  void visit(std::vector<Code>& list, const std::vector<HeldVector>& held) {
    for (Code& code : list) {
      if (context_.is_vector_loop(code)) {
        for (const Code& part : code.body) note_assumptions(part, *code.loop);
        code = write_with_vectors(context_, std::move(code), held);
        continue;
      }
      Accumulators own = holds_only_statements(code) ? planner_.plan(code, held) : Accumulators{};
      const bool holds_any = !own.held.empty();
      own.held.insert(own.held.end(), held.begin(), held.end());
      visit(code.body, own.held);
      visit(code.otherwise, own.held);
      if (!holds_any) continue;
      surround(code, std::move(own.before), std::move(own.after));
      put_under(code, own.is_entered);
    }
  }

 private:
  /// Whether it is a loop round vector loops, in which only statements touch memory.
  bool holds_only_statements(const Code& loop) const {
    bool has_vectors = false;
    bool is_plain = loop.kind == Code::kFor;
    for_each_code(loop, [&](const Code& code) {
      has_vectors |= context_.is_vector_loop(code);
      is_plain &=
          code.kind == Code::kBlock || (code.kind <= Code::kInstance && !code.mapping.has_directive() &&
                                        (code.kind != Code::kInstance || code.leaf));
    });
    return has_vectors && is_plain;
  }

  void assume(MacroFact fact) {
    std::vector<MacroFact>& facts = context_.frame.macro_facts;
    if (!fact.condition.empty() && std::ranges::count(facts, fact.condition, &MacroFact::condition) == 0)
      facts.push_back(std::move(fact));
  }

  /// Vectors spell out the types that the author's text leaves to the compiler.
  void note_assumptions(const Code& instance, const Loop& loop) {
    const VectorForm* form = context_.form_of(instance, loop);
    if (!form || !noted_.insert(instance.statement).second) return;
    assume({vectors_condition(context_.frame), true});
    for (const MacroFact& fact : context_.frame.program.macro_facts) {
      if (context_.frame.scop.statements[instance.statement].range.overlaps(fact.range)) assume(fact);
    }
    for (const Operand& operand : form->operands) {
      if (operand.expr->type->spelling == "char") assume({"(char)-1 < 0"});
      const Expr* base = operand.expr;
      std::string subscripts;
      for (; base->kind == Expr::kSubscript; base = &without_conversions(*base->operands[0]))
        subscripts += "[0]";
      const Body& body = context_.frame.scop.statements[instance.statement].body;
      if (base->kind != Expr::kVariable || base->variable->storage != Variable::kFree ||
          body.binding_of(base->variable))
        continue;
      assume({"__builtin_types_compatible_p(__typeof__(" + base->variable->name + subscripts + "), " +
              context_.types.scalar(lane_type_of(*operand.expr->type).value())->spelling + ")"});
    }
  }

  VectorContext& context_;
  AccumulatorPlanner planner_;
  std::set<int> noted_;  ///< Statements.
};

}  // namespace

std::vector<Diagnostic> lower_to_vectors(Frame& frame, const std::vector<BufferLayout>& cells, Nest& nest) {
  bool any = false;
  rewrite_inside_out(nest.code, [&](Code& code) {
    if (code.kind != Code::kFor || !code.loop || code.loop->lanes == 0) return;
    any = true;
    if (frame.dialect == Dialect::kPage && code.note.empty()) code.note = "Lanes of vectors";
  });
  if (!any || frame.options.vector_bytes == 0) return {};
  VectorContext context(frame, cells, nest.next_symbol);
  std::vector<Diagnostic> warnings = make_versions(context, nest.code);
  VectorWriter(context).visit(nest.code, {});
  const std::vector<Code> types = context.types.declarations();
  nest.code.insert(nest.code.begin(), types.begin(), types.end());
  return warnings;
}

}  // namespace polyplay::codegen
