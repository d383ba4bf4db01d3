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

/// The nodes that name the updated elements, if something else can take the place of each.
std::vector<const Expr*> replaceable_uses(const Sources& sources, const Statement& statement,
                                          const Accumulation& accumulation) {
  if (!shows_all_uses(sources, statement.body)) return {};
  const std::vector<Value> trees = trees_of(sources, statement);
  const bool all = std::ranges::all_of(accumulation.uses, [&](const Expr* use) {
    return !may_have_effect(*use) && !replaceable_copies(trees, *use).empty();
  });
  return all ? accumulation.uses : std::vector<const Expr*>();
}

/// The least or the greatest value of an integer type of at most 64 bits.
Value limit_of(const Type& type, bool is_least) {
  if (!type.is_signed) return is_least ? number("0") : number("-1");
  const Value most = number(to_decimal((Wide{1} << (type.bits - 1)) - 1));
  return is_least ? binary(unary(Op::kNegate, most), Op::kSubtract, number("1")) : most;
}

}  // namespace

Update update_of(const Frame& frame, const Statement& statement, const Accumulation& accumulation) {
  const Body& body = statement.body;
  const Expr& target = accumulation.target();
  Update update{&accumulation};
  update.is_whole_statement = body.is_simple && accumulation.updates[0] == body.effect;
  if (!update.variable()) update.nodes = replaceable_uses(frame.program.sources, statement, accumulation);
  update.stands_alone = update.is_whole_statement && update.can_redirect() &&
                        (update.variable() || stands_alone(frame.scop, statement, target));

  const Type& own = update.type();
  const std::string& op = update.op();
  int bits = 32;
  for (const Expr* effect : accumulation.updates) bits = std::max(bits, computing_type(*effect).bits);
  update.computing_bits = bits;
  if (own.is_integer() && (op == "+" || op == "*") && (own.is_signed || own.bits < bits) &&
      !has_guessed_type(target))
    update.unsigned_bits = bits;
  // An atomic addition in the target's own width wraps around.
  const bool may_overflow = update.unsigned_bits > 0 && (op == "*" || own.bits < bits);
  update.has_atomic_form = update.is_whole_statement && body.effect->op != Op::kNone && !may_overflow &&
                           shows_operator(body) && !body.hides(update.variable());
  return update;
}

Value target_of(const Code& instance, const Update& update) {
  return update.variable() ? place_of(instance, *update.variable()) : part_of(instance, update.nodes.at(0));
}

std::string identity_of(const std::string& op, const Type& type) {
  if (op == "+" && type.kind == Type::kFloating) return "-0.0";
  return op == "*" ? "1" : op == "&" ? "-1" : "0";
}

std::optional<Value> neutral_value(const Update& update) {
  const std::string& op = update.op();
  const Type& type = update.type();
  if (has_guessed_type(update.source->target())) return std::nullopt;
  if (is_arithmetic(op)) return number(op == "+" ? "0" : identity_of(op, type));
  if (op[0] == '=') return number(op == "=0" ? "1" : "0");
  if (!is_extremum(op)) return std::nullopt;
  if (op[0] == 'f') return call("__builtin_nan", {number("\"\"")});
  // The sign of a plain `char` differs between machines.
  const bool is_fixed =
      type.kind == Type::kFloating
          ? type.spelling == "float" || type.spelling.ends_with("double")
          : update.source->exactness == Accumulation::kAlways && type.bits <= 64 && type.spelling != "char";
  if (!is_fixed) return std::nullopt;
  if (type.kind != Type::kFloating) return limit_of(type, op == "max");
  const Value infinity = call("__builtin_inf", {});
  return op == "max" ? unary(Op::kNegate, infinity) : infinity;
}

Code merge_part(const Update& update, const Value& target, const Value& part, const TypePtr& part_type) {
  const std::string& op = update.op();
  Value neutral = neutral_value(update).value();
  if (neutral.text == "-1") neutral = cast(part_type, std::move(neutral));
  const bool skips_nans = op[0] == 'f';
  Value test = skips_nans ? binary(part, Op::kEqual, part) : binary(part, Op::kNotEqual, std::move(neutral));
  if (is_extremum(op)) {
    Value wins = binary(part, op.ends_with("max") ? Op::kGreater : Op::kLess, target);
    if (skips_nans) wins = logical(Op::kOr, {std::move(wins), binary(target, Op::kNotEqual, target)});
    test = logical(Op::kAnd, {std::move(test), std::move(wins)});
  }
  return {.kind = Code::kIf,
          .body = {evaluation(assignment(target, part, is_arithmetic(op) ? binary_operator(op) : Op::kNone))},
          .values = {std::move(test)}};
}

Accumulator accumulator_for(const Frame& frame, const Update& update, Value target, int unsigned_bits,
                            int symbol) {
  Code code{.kind = Code::kDeclare,
            .symbol = symbol,
            .name = frame.scop.arrays[update.source->reduction.array].name + "_part",
            .naming = Code::kFresh};
  const Type& own = update.type();
  const bool on_page = frame.dialect == Dialect::kPage;
  if (unsigned_bits > 0) {
    const TypePtr type = type_named(unsigned_type(frame, unsigned_bits));
    if (on_page || is_spelled_as_integer(own)) {
      code.type = type;
    } else {
      code.type_of = binary(target, Op::kAdd, cast(type, number("0")));
    }
  } else if ((on_page || !has_guessed_type(update.source->target())) && !own.spelling.empty()) {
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
