#include "codegen/passes/updates.h"

#include <algorithm>
#include <span>

#include "codegen/print/c_text.h"

namespace polyplay::codegen {

namespace {

/// The type in which the statement computes the new value.
const Type& computing_type(const Expr& effect) {
  if (effect.kind == Expr::kIncrement) return *effect.operands[0]->type;
  const Expr* value = effect.operands[1].get();
  if (effect.text == "=" && value->kind == Expr::kCast) value = value->operands[0].get();
  return *value->type;
}

/// The type of what a bare nest does not declare is only a guess.
bool has_guessed_type(const Expr& target) {
  return has_part(target,
                  [](const Expr& part) {
                    return part.kind == Expr::kVariable && part.variable->storage == Variable::kFree &&
                           !part.type->is_integer();
                  }) ||
         (target.kind == Expr::kVariable && target.variable->storage == Variable::kFree);
}

/// Whether no other build of the file can make this a floating type, as it can a macro or a typedef.
bool is_spelled_as_integer(const Type& type) {
  static const std::set<std::string> words{"signed", "unsigned", "char",    "short",   "int",
                                           "long",   "int8_t",   "int16_t", "int32_t", "int64_t"};
  return std::ranges::includes(words, names_in(type.spelling));
}

/// The parts of `expr` that are written as `text`. The ranges of all other parts go to `others`.
void find_targets(const Expr& expr, const std::string& text, std::vector<const Expr*>& targets,
                  std::vector<SourceRange>& others) {
  const bool is_unwritten = expr.kind == Expr::kCast && expr.implicit;
  if (!is_unwritten && to_c(expr) == text) {
    targets.push_back(&expr);
    return;
  }
  if (!is_unwritten) others.push_back(expr.range);
  for (const ExprPtr& operand : expr.operands) find_targets(*operand, text, targets, others);
}

/// Whether the target's text means the same outside the statement, and all through the region.
bool stands_alone(const Scop& scop, const Statement& statement, const Expr& target) {
  const Body& body = statement.body;
  bool alone = !may_have_effect(target);
  for_each_part(target, [&](const Expr& part) {
    if (part.kind != Expr::kVariable) return;
    const bool is_bound = binding_of(body, part.variable) != nullptr;
    const bool is_hidden = std::ranges::count(body.hidden, part.variable) > 0;
    const bool is_local = std::ranges::count(scop.placement.locals, part.variable) > 0;
    const bool varies = std::ranges::any_of(statement.accesses, [&](const Access& access) {
      const Array& array = scop.arrays[access.array];
      return array.variable == part.variable && array.is_scalar() &&
             access.array != statement.accesses.back().array;
    });
    alone &= !varies && !(is_hidden && (is_bound || is_local));
  });
  return alone;
}

std::vector<TextSpan> target_spans(const Frame& frame, const Statement& statement, const Expr& target) {
  const Body& body = statement.body;
  const std::vector<Token> tokens = tokens_of(body.text);
  const auto hides_uses = [](const Token& token) { return token.text == "sizeof" || token.text == "#"; };
  if (!stands_alone(frame.scop, statement, target) || std::ranges::any_of(tokens, hides_uses)) return {};

  std::vector<const Expr*> targets;
  std::vector<SourceRange> others;
  find_targets(*body.effect, to_c(target), targets, others);
  std::map<int, int> ends;
  for (const Expr* use : targets) {
    // The range of what a macro's body supplies is that whole macro, which may hold more than the target.
    const auto is_inside = [&](SourceRange other) { return use->range.contains(other); };
    if (body.is_spelled && std::ranges::any_of(others, is_inside)) return {};
    const std::string text(body.is_spelled ? frame.program.sources.text(use->range) : to_c(*use));
    const std::vector<Token> wanted = tokens_of(text);
    bool found = false;
    for (auto at = tokens.begin(); !wanted.empty() && std::ssize(wanted) <= tokens.end() - at; ++at) {
      const std::span<const Token> here(at, wanted.size());
      const bool is_member = at != tokens.begin() && (at[-1].text == "." || at[-1].text == "->");
      if (is_member || !std::ranges::equal(here, wanted, {}, &Token::text, &Token::text)) continue;
      ends[here.front().offset] = here.back().end();
      found = true;
    }
    if (!found) return {};
  }
  std::vector<TextSpan> spans;
  spans.reserve(ends.size());
  for (const auto& [begin, end] : ends) spans.push_back({begin, end});
  return spans;
}

/// Whether the statement's own text has its operator outside all parentheses, where no macro can wrap it.
bool shows_operator(const Body& body) {
  int depth = 0;
  return std::ranges::any_of(tokens_of(body.text), [&](const Token& token) {
    depth += (token.text == "(") - (token.text == ")");
    return depth == 0 && token.text == body.effect->text;
  });
}

}  // namespace

Update update_of(const Frame& frame, const Statement& statement) {
  const Body& body = statement.body;
  const Expr& effect = *body.effect;
  const std::string& op = statement.reduction.value().op;
  Update update{effect.operands[0].get()};
  if (!update.variable()) update.spans = target_spans(frame, statement, *update.target);

  const Type& own = *update.target->type;
  const int bits = std::max(computing_type(effect).bits, 32);
  update.computing_bits = bits;
  if (own.is_integer() && (op == "+" || op == "*") && (own.is_signed || own.bits < bits) &&
      !has_guessed_type(*update.target))
    update.unsigned_bits = bits;
  // An atomic addition in the target's own width wraps around.
  const bool may_overflow = update.unsigned_bits > 0 && (op == "*" || own.bits < bits);
  update.has_atomic_form = effect.text != "=" && !may_overflow && shows_operator(body) &&
                           std::ranges::count(body.hidden, update.variable()) == 0;
  return update;
}

std::string identity_of(const std::string& op, const Type& type) {
  if (op == "+" && type.kind == Type::kFloating) return "-0.0";
  return op == "*" ? "1" : op == "&" ? "-1" : "0";
}

std::string accumulator_type(const Frame& frame, const Update& update, int unsigned_bits,
                             const std::string& target) {
  const Type& own = *update.target->type;
  if (unsigned_bits == 0) {
    const bool is_known = frame.dialect == Dialect::kPage || !has_guessed_type(*update.target);
    return is_known && !own.spelling.empty() ? own.spelling : "__typeof__(" + target + ")";
  }
  std::string type = unsigned_bits > 64                     ? "unsigned __int128"
                     : unsigned_bits <= 32                  ? "unsigned"
                     : frame.dialect == Dialect::kStrictC89 ? "unsigned long"
                                                            : "unsigned long long";
  if (frame.dialect == Dialect::kPage || is_spelled_as_integer(own)) return type;
  return "__typeof__(" + target + " + (" + type + ")0)";
}

}  // namespace polyplay::codegen
