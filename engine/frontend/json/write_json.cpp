// A function as a JSON Program. It is structured if every `for` counts and no `goto` or `switch` is needed.
#include <algorithm>
#include <span>
#include <utility>

#include "frontend/c/library.h"
#include "frontend/c/typing.h"
#include "frontend/c/walk.h"
#include "frontend/frontend.h"
#include "frontend/json/portable.h"
#include "support/sorting.h"

namespace polyplay {
namespace frontend {
namespace {

using Texts = std::vector<std::string>;

std::string quote(std::string_view text) {
  std::string json = "\"";
  for (const char c : text)
    json += c == '"' || c == '\\' ? std::string{'\\', c} : c == '\t' ? "\\t" : std::string{c};
  return json + '"';
}

/// A small integer as a number, and any other expression as a string.
std::string value(const std::string& text) {
  const bool is_number =
      text.size() < 10 && text.find_first_not_of("0123456789", text.starts_with('-')) == std::string::npos;
  return is_number ? text : quote(text);
}

std::string joined(const Texts& items, std::string_view separator) {
  std::string text;
  for (const std::string& item : items) text += (text.empty() ? "" : std::string(separator)) + item;
  return text;
}

std::string member(std::string_view key, const std::string& json) { return quote(key) + ": " + json; }
std::string object(const Texts& members) { return "{ " + joined(members, ", ") + " }"; }

/// One item a line, indented.
std::string lines(const Texts& items) {
  std::string text;
  for (const char c : "\n" + joined(items, ",\n")) text += c == '\n' ? "\n  " : std::string{c};
  return text;
}
std::string list(const Texts& items) { return items.empty() ? "[]" : "[" + lines(items) + "]"; }

/// `for (i = from; i < end; i += step)`, with any of the four orderings and a constant step.
struct CountedLoop {
  const Variable* counter = nullptr;
  const Expr* from = nullptr;
  const Expr* end = nullptr;
  std::string end_key;
  long long step = 0;
};

std::optional<CountedLoop> counted_loop(const Function& function, const Construct& loop) {
  const Block& latch = function.blocks[function.blocks[loop.children[0].exit].terminator.targets[0]];
  const std::vector<Instruction>& start = function.blocks[loop.entry].instructions;
  const ExprPtr& test = function.blocks[loop.header].terminator.value;
  if (start.size() != 1 || !start[0].effect || start[0].effect->kind != Expr::kAssign ||
      start[0].effect->op != Op::kNone || latch.instructions.size() != 1 || !test ||
      function.blocks[loop.header].terminator.targets[0] != loop.children[0].entry)
    return {};
  CountedLoop found{start[0].effect->operands[0]->variable, start[0].effect->operands[1].get()};
  const Variable* counter = found.counter;
  const auto starts_with_counter = [&](const Expr& expr) {
    return expr.operands.size() > 0 && without_conversions(*expr.operands[0]).variable == counter;
  };
  const Expr& change = *latch.instructions[0].effect;
  if (!counter || !counter->type->is_integer() || counter->address_taken ||
      counter->storage == Variable::kGlobal || counter->storage == Variable::kParameter ||
      !starts_with_counter(*test) || !starts_with_counter(change)) {
    return {};
  }
  const bool adds = change.kind == Expr::kAssign && precedence_of(change.op) == kAdditive;
  const long long stride = change.kind == Expr::kIncrement ? 1
                           : adds                          ? constant_value(*change.operands[1]).value_or(0)
                                                           : 0;
  if (stride == 0 || stride < -1'000'000'000 || stride > 1'000'000'000) return {};
  found.step = change.op == Op::kAdd ? stride : -stride;
  const bool rises = found.step > 0;
  const bool includes_end = test->op == (rises ? Op::kLessEqual : Op::kGreaterEqual);
  if (!includes_end && test->op != (rises ? Op::kLess : Op::kGreater)) return {};
  found.end = test->operands[1].get();
  found.end_key = includes_end ? "to" : rises ? "below" : "above";
  return found;
}

/// In C++ they are what the function takes from its objects, from its references and from its template, with
/// the numbers first.
std::vector<const Variable*> parameters_of(const Program& program, const Function& function) {
  if (program.form != InputForm::kCpp) return function.parameters;
  std::set<const Variable*> used(function.parameters.begin(), function.parameters.end());
  const auto note = [&](const auto& self, const Expr& expr) -> void {
    if (!expr.variable || expr.variable->storage != Variable::kParameter) return;
    used.insert(expr.variable);
    for (const Type* level = expr.variable->type.get(); level; level = level->element.get()) {
      if (level->length) for_each_part(*level->length, [&](const Expr& part) { self(self, part); });
    }
  };
  for_each_node(function, [&](const Expr& expr) { note(note, expr); });
  std::vector<const Variable*> all(used.begin(), used.end());
  std::erase_if(all, [](const Variable* one) { return one->name.empty(); });
  sort_by(all, [](const Variable* one) { return std::pair(one->type->element != nullptr, one->index); });
  return all;
}

/// C++ also has `operator()`, destructors and qualified names.
std::string c_name_of(const Function& function) {
  const bool is_word =
      function.name && function.name->name.find_first_of(":~()[]+-*/%=<>!&|^,") == std::string::npos;
  return is_word ? function.name->name : "kernel";
}

class JsonWriter {
 public:
  JsonWriter(const Program& program, const Function& function, bool structured)
      : program_(program),
        function_(function),
        parameters_(parameters_of(program, function)),
        structured_(structured),
        counters_(structured ? counters_in(function.body) : std::set<const Variable*>()),
        portable_(program, counters_) {}

  /// Absent if the structured form cannot say it.
  std::optional<std::string> run() {
    // What cannot be renamed takes its name first.
    for (const Variable* parameter : parameters_) portable_.variable(*parameter);
    for_each_node(function_, [&](const Expr& expr) {
      if (expr.variable && expr.variable->storage != Variable::kLocal && !is_given(*expr.variable))
        portable_.variable(*expr.variable);
      if (expr.kind == Expr::kCall) calls_[expr.operands[0]->variable] = &expr;
    });
    const std::string body = structured_ ? member("body", nodes(function_.body)) : member("blocks", blocks());
    if (!fits_) return {};
    Texts members = head();
    members.push_back(body);
    return "{" + lines(members) + "\n}\n";
  }

 private:
  std::set<const Variable*> counters_in(const Construct& construct) const {
    std::set<const Variable*> found;
    const auto loop = construct.kind == Construct::kFor ? counted_loop(function_, construct) : std::nullopt;
    if (loop) found.insert(loop->counter);
    for (const Construct& child : construct.children) found.merge(counters_in(child));
    return found;
  }

  /// The reader supplies the library, `min` and `max`.
  bool is_given(const Variable& variable) const {
    if (variable.storage == Variable::kFree)
      return is_integer_helper(variable.name) && variable.type->kind == Type::kFunction;
    const auto defines = [&](const Function& other) { return other.name == &variable; };
    return variable.storage == Variable::kGlobal &&
           (library_function(variable.name) ? variable.type->kind == Type::kFunction
                                            : library_variable(variable.name) != nullptr) &&
           std::ranges::none_of(program_.functions, defines);
  }

  std::string expression(const Expr& expr) {
    // A JSON loop declares its counter, which must then have no use outside its loops.
    for_each_part(expr, [&](const Expr& part) {
      fits_ &= !counters_.contains(part.variable) || open_.contains(part.variable);
    });
    return portable_.text(expr);
  }

  std::string declaration(const Variable& original) {
    const Variable& variable = portable_.variable(original);
    return declare(*variable.type, variable.name);
  }

  /// The members that declare a variable, with its name under `key`.
  Texts typed(const Variable& original, std::string_view key) {
    const Variable& variable = portable_.variable(original);
    const Type* type = variable.type.get();
    Texts shape;
    for (; type->kind == Type::kArray || (shape.empty() && type->length && !type->is_restrict);
         type = type->element.get()) {
      shape.push_back(type->length ? value(to_c(*type->length)) : "null");
    }
    Type element = *type;
    element.is_const &= original.storage != Variable::kLocal;
    Texts members = {member(key, quote(variable.name)), member("type", quote(declare(element, "")))};
    if (!shape.empty()) members.push_back(member("shape", "[" + joined(shape, ", ") + "]"));
    return members;
  }

  std::string function_declaration(const Variable& callee) {
    Type type = *portable_.variable(callee).type;
    if (callee.storage == Variable::kFree && calls_.contains(&callee)) {
      for (const ExprPtr& argument : std::span(calls_[&callee]->operands).subspan(1)) {
        type.parameters.push_back(portable_.type(*argument->type, argument->range));
      }
    }
    const CallEffect effect = program_.calls[callee.index].effect;
    const bool only_reads = effect == CallEffect::kReadsArguments || effect == CallEffect::kReadsAnything;
    return declare(type, callee.name) + (effect == CallEffect::kNone ? " __attribute__((const))"
                                         : only_reads                ? " __attribute__((pure))"
                                                                     : "");
  }

  /// All but the body, which has been written, so that what it needs is known.
  Texts head() {
    std::map<std::string, Texts> lists;
    const auto add_parameter = [&](const Variable& variable, bool is_array) {
      const Variable& plain = portable_.variable(variable);
      const bool is_int = declare(*plain.type, "") == "int";
      lists[is_array ? "arrays" : "parameters"].push_back(is_int ? quote(plain.name)
                                                                 : object(typed(variable, "name")));
    };
    // Only the last parameters can go under "arrays", which keeps their order.
    const auto is_shaped = [](const Variable* v) { return v->type->length && !v->type->is_restrict; };
    const auto first_array = std::find_if_not(parameters_.rbegin(), parameters_.rend(), is_shaped).base();
    for (auto at = parameters_.begin(); at != parameters_.end(); ++at) add_parameter(**at, at >= first_array);
    for (const Variable* variable : portable_.originals()) {
      if (counters_.contains(variable) || is_given(*variable) || variable == function_.name) continue;
      if (variable->type->kind == Type::kFunction) {
        lists["functions"].push_back(quote(function_declaration(*variable)));
      } else if (variable->storage == Variable::kGlobal) {
        lists["globals"].push_back(quote("extern " + declaration(*variable)));
      } else if (variable->storage == Variable::kFree) {
        add_parameter(*variable, variable->type->kind == Type::kArray);
      } else if (variable->storage == Variable::kLocal && !declared_.contains(variable)) {
        lists["locals"].push_back(object(typed(*variable, "name")));
      }
    }
    for (const std::string& extent : portable_.extents())
      lists["parameters"].insert(lists["parameters"].begin(), quote(extent));
    Texts members = {member("version", "1"), member("name", quote(c_name_of(function_)))};
    if (function_.name && function_.name->type->element->kind != Type::kVoid) {
      members.push_back(
          member("returns",
                 quote(declare(*portable_.type(*function_.name->type->element, function_.name->range), ""))));
    }
    for (const std::string& record : portable_.records()) lists["types"].push_back(quote(record));
    for (const char* key : {"types", "functions", "globals", "parameters", "arrays", "locals"}) {
      const std::string flat = "[" + joined(lists[key], ", ") + "]";
      if (!lists[key].empty()) members.push_back(member(key, flat.size() < 80 ? flat : list(lists[key])));
    }
    return members;
  }

  void instructions(const Block& block, Texts& out) {
    for (const Instruction& instruction : block.instructions) {
      if (instruction.declares && counters_.contains(instruction.declares) && !instruction.effect) continue;
      Texts members;
      if (!instruction.label.empty()) members.push_back(member("name", quote(instruction.label)));
      if (instruction.declares && !counters_.contains(instruction.declares)) {
        declared_.insert(instruction.declares);
        std::ranges::move(typed(*instruction.declares, "let"), std::back_inserter(members));
        if (instruction.effect)
          members.push_back(member("value", value(expression(*instruction.effect->operands[1]))));
      } else {
        members.push_back(member("do", quote(expression(*instruction.effect))));
      }
      out.push_back(object(members));
    }
  }

  std::string nodes(const Construct& construct) {
    Texts out;
    append_nodes(construct, out);
    return list(out);
  }

  std::string result(const Terminator& leave) {
    return member("return", leave.value ? value(expression(*leave.value)) : "null");
  }

  void append_nodes(const Construct& construct, Texts& out) {
    const Block& entry = function_.blocks[construct.entry];
    const Terminator& way = entry.terminator;
    if (construct.kind == Construct::kCompound) {
      for (const Construct& child : construct.children) append_nodes(child, out);
    } else if (construct.kind == Construct::kIf) {
      Texts members = {member("if", value(expression(*way.value))),
                       member("then", nodes(construct.children[0]))};
      if (construct.children.size() > 1) members.push_back(member("else", nodes(construct.children[1])));
      out.push_back(object(members));
    } else if (construct.kind == Construct::kFor || construct.kind == Construct::kWhile ||
               construct.kind == Construct::kDo) {
      out.push_back(object(loop(construct)));
    } else if (construct.kind == Construct::kReturn) {
      out.push_back(object({result(way)}));
    } else if (construct.kind == Construct::kJump) {
      const bool breaks = way.targets[0] == exits_.first;
      fits_ &= breaks || way.targets[0] == exits_.second;
      out.push_back(object({member(breaks ? "break" : "continue", "true")}));
    } else {
      fits_ &= construct.kind != Construct::kSwitch;
      instructions(entry, out);
    }
  }

  Texts loop(const Construct& construct) {
    const BlockId again = function_.blocks[construct.children[0].exit].terminator.targets[0];
    const auto body = [&] {
      const auto outer = std::exchange(exits_, {construct.exit, again});
      std::string text = nodes(construct.children[0]);
      exits_ = outer;
      return text;
    };
    if (construct.kind != Construct::kFor) {
      const ExprPtr& test = function_.blocks[again].terminator.value;
      const std::string condition = member("while", test ? value(expression(*test)) : "0");
      return construct.kind == Construct::kDo ? Texts{member("do", body()), condition}
                                              : Texts{condition, member("body", body())};
    }
    const std::optional<CountedLoop> counted = counted_loop(function_, construct);
    fits_ &= counted && !open_.contains(counted->counter);
    if (!counted) return {};
    Texts members = typed(*counted->counter, "for");
    if (members[1] == member("type", quote("int"))) members.pop_back();
    members.push_back(member("from", value(expression(*counted->from))));
    open_.insert(counted->counter);
    members.push_back(member(counted->end_key, value(expression(*counted->end))));
    if (counted->step != 1) members.push_back(member("step", std::to_string(counted->step)));
    members.push_back(member("body", body()));
    open_.erase(counted->counter);
    return members;
  }

  /// The first block from `id` on that does more than pass control along.
  BlockId past_empty_blocks(BlockId id) const {
    for (int steps = 0; steps < 64; ++steps) {
      const Block& block = function_.blocks[id];
      if (!block.instructions.empty() || block.terminator.kind != Terminator::kJump) break;
      id = block.terminator.targets[0];
    }
    return id;
  }

  /// The blocks that can run, in the order in which they are first named.
  std::string blocks() {
    std::vector<BlockId> order = {function_.body.entry};
    std::map<BlockId, size_t> places = {{order[0], 0}};
    const auto label = [&](BlockId id) {
      const auto [place, is_new] = places.emplace(id, order.size());
      if (is_new) order.push_back(id);
      return quote(function_.blocks[id].name + "." + std::to_string(place->second));
    };
    Texts out;
    while (out.size() < order.size()) {
      const Block& block = function_.blocks[order[out.size()]];
      Texts members = {member("label", label(order[out.size()]))};
      Texts body;
      instructions(block, body);
      if (!body.empty()) members.push_back(member("body", list(body)));
      append_way_out(
          block.terminator, [&](size_t k) { return label(past_empty_blocks(block.terminator.targets[k])); },
          members);
      out.push_back(object(members));
    }
    return list(out);
  }

  void append_way_out(const Terminator& way, const std::function<std::string(size_t)>& target,
                      Texts& members) {
    if (way.kind == Terminator::kJump) return members.push_back(member("goto", target(0)));
    if (way.kind == Terminator::kUnreachable) return members.push_back(member("unreachable", "true"));
    if (way.kind == Terminator::kReturn || way.kind == Terminator::kEnd)
      return members.push_back(result(way));
    members.push_back(
        member(way.kind == Terminator::kBranch ? "if" : "switch", value(expression(*way.value))));
    if (way.kind == Terminator::kBranch) {
      members.push_back(member("then", target(0)));
      return members.push_back(member("else", target(1)));
    }
    Texts cases;
    for (size_t k = 0; k < way.cases.size(); ++k) {
      cases.push_back(
          object({member("case", value(std::to_string(way.cases[k]))), member("goto", target(k))}));
    }
    members.push_back(member("cases", list(cases)));
    members.push_back(member("default", target(cases.size())));
  }

  const Program& program_;
  const Function& function_;
  const std::vector<const Variable*> parameters_;
  bool structured_;
  std::set<const Variable*> counters_;
  Portable portable_;
  bool fits_ = true;
  std::set<const Variable*> open_;  ///< The counters of the loops being written.
  std::set<const Variable*> declared_;
  std::map<const Variable*, const Expr*> calls_;
  std::pair<BlockId, BlockId> exits_ = {-1, -1};  ///< Where `break` and `continue` lead.
};

}  // namespace
}  // namespace frontend

std::string write_json(const Program& program, const Function& function) {
  if (auto structured = frontend::JsonWriter(program, function, true).run()) return *structured;
  return frontend::JsonWriter(program, function, false).run().value_or("");
}

}  // namespace polyplay
