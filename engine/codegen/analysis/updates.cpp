#include "codegen/analysis/updates.h"

#include <algorithm>

#include "codegen/analysis/trees.h"
#include "codegen/ir/instance.h"
#include "frontend/words.h"

namespace polyplay::codegen {

namespace {

/// The type in which the statement computes the new value.
const Type& computing_type(const Expr& effect) {
  if (effect.kind == Expr::kIncrement) return *effect.operands[0]->type;
  const Expr* value = effect.operands[1].get();
  if (effect.op == Op::kNone && value->kind == Expr::kCast) value = value->operands[0].get();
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

/// Whether the target means the same outside the statement, and all through the region.
bool stands_alone(const Scop& scop, const Statement& statement, const Expr& target) {
  const Body& body = statement.body;
  bool alone = !may_have_effect(target);
  for_each_part(target, [&](const Expr& part) {
    if (part.kind != Expr::kVariable) return;
    const bool is_bound = body.binding_of(part.variable) != nullptr;
    const bool is_hidden = body.hides(part.variable);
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

/// Whether the statement's own text has its operator outside all parentheses, where no macro can wrap it.
bool shows_operator(const Body& body) {
  const Expr& effect = *body.effect;
  const Expr& target = *effect.operands[0];
  if (!body.actions[0].text.known()) return true;
  return effect.spelled && effect.macro_use < 0 && !effect.is_parenthesised && target.spelled &&
         target.macro_use < 0 && !target.borders_macro && target.range != effect.range;
}

std::string unsigned_type(const Frame& frame, int bits) {
  if (bits > 64) return "unsigned __int128";
  if (bits <= 32) return "unsigned";
  return frame.dialect == Dialect::kStrictC89 ? "unsigned long" : "unsigned long long";
}

}  // namespace

Update update_of(const Frame& frame, const Statement& statement) {
  const Body& body = statement.body;
  const Expr& effect = *body.effect;
  const std::string& op = statement.reduction.value().op;
  Update update{effect.operands[0].get()};
  const Sources& sources = frame.program.sources;
  if (!update.variable() && stands_alone(frame.scop, statement, *update.target) &&
      shows_all_uses(sources, body))
    update.nodes = replaceable_copies(trees_of(sources, statement), *update.target);

  const Type& own = *update.target->type;
  const int bits = std::max(computing_type(effect).bits, 32);
  update.computing_bits = bits;
  if (own.is_integer() && (op == "+" || op == "*") && (own.is_signed || own.bits < bits) &&
      !has_guessed_type(*update.target))
    update.unsigned_bits = bits;
  // An atomic addition in the target's own width wraps around.
  const bool may_overflow = update.unsigned_bits > 0 && (op == "*" || own.bits < bits);
  update.has_atomic_form =
      effect.op != Op::kNone && !may_overflow && shows_operator(body) && !body.hides(update.variable());
  return update;
}

std::string identity_of(const std::string& op, const Type& type) {
  if (op == "+" && type.kind == Type::kFloating) return "-0.0";
  return op == "*" ? "1" : op == "&" ? "-1" : "0";
}

Accumulator accumulator_for(const Frame& frame, const Code& instance, const Update& update, int unsigned_bits,
                            int symbol) {
  const int array = frame.scop.statements[instance.statement].reduction.value().array;
  Value target =
      update.variable() ? place_of(instance, *update.variable()) : part_of(instance, update.nodes.at(0));
  Code code{.kind = Code::kDeclare,
            .symbol = symbol,
            .name = frame.scop.arrays[array].name + "_part",
            .naming = Code::kFresh};
  const Type& own = *update.target->type;
  const bool on_page = frame.dialect == Dialect::kPage;
  if (unsigned_bits > 0) {
    const TypePtr type = type_named(unsigned_type(frame, unsigned_bits));
    if (on_page || is_spelled_as_integer(own)) {
      code.type = type;
    } else {
      code.type_of = binary(target, Op::kAdd, cast(type, number("0")));
    }
  } else if ((on_page || !has_guessed_type(*update.target)) && !own.spelling.empty()) {
    code.type = type_named(own.spelling);
  } else {
    code.type_of = target;
  }
  return {declared(symbol, code.type), std::move(target), std::move(code), unsigned_bits};
}

void redirect(Code& instance, const Update& update, const Accumulator& accumulator) {
  instance.is_redirected = true;
  if (update.variable()) keep_in(instance, *update.variable(), accumulator.variable);
  replace_parts(instance, update.nodes, accumulator.variable);
}

}  // namespace polyplay::codegen
