#include "codegen/mlir/statements.h"

#include <algorithm>
#include <stdexcept>

#include "codegen/print/lines.h"
#include "support/limits.h"

namespace polyplay::codegen::to_mlir {

Statements::Statements(const Frame& frame, const PlainCode& code, const Original& original, Builder& builder,
                       Expressions& values)
    : frame_(frame), code_(code), original_(original), builder_(builder), values_(values) {
  for (const auto& [symbol, value] : original.results) results_.insert(symbol);
}

void Statements::print(const std::vector<Code>& list, const Symbols& live) {
  std::vector<Symbols> live_after(list.size());
  Symbols later = live;
  for (size_t k = list.size(); k-- > 0;) {
    live_after[k] = later;
    step_back(list[k], later);
  }
  std::vector<std::string> releases;
  for (size_t k = 0; k < list.size(); ++k) {
    const Code& code = list[k];
    const bool is_array =
        code.kind == Code::kAllocate ||
        (code.kind == Code::kDeclare && code_.variables.at(code.symbol).type->kind == Type::kArray);
    if (!is_array) {
      print(code, live_after[k]);
    } else if (live_after[k].contains(code.symbol)) {
      if (std::string release = allocate(code); !release.empty()) releases.push_back(std::move(release));
    }
  }
  builder_.set_owner(-1, -1);
  for (std::string& release : releases) builder_.execute(std::move(release));
}

void Statements::print(const Code& code, const Symbols& live) {
  builder_.set_owner(code.statement, -1);
  Indices& indices = values_.indices;
  if (!code.note.empty() && code.kind != Code::kIf && code.kind != Code::kFor)
    builder_.put("// " + code.note);
  switch (code.kind) {
    case Code::kFor:
      return print_loop(code, live);
    case Code::kIf:
      return print_branch(code, live);
    case Code::kLet: {
      values_.variables[code.symbol] = indices.value(code.value, code_.variables.at(code.symbol).name);
      const Ranges outside = std::exchange(indices.ranges, inside(code, indices.ranges));
      print(code.body, live);
      indices.ranges = outside;
      return;
    }
    case Code::kBlock:
      return print(code.body, live);
    case Code::kDeclare:
      values_.variables.erase(code.symbol);
      if (tile_sizes.contains(code.symbol)) return values_.assign(code.symbol, tile_sizes.at(code.symbol));
      if (!code.values.empty()) values_.assign(code.symbol, values_.evaluate(code.values[0]));
      return;
    case Code::kEvaluate:
      values_.evaluate(code.values[0]);
      return;
    case Code::kFallback:
    case Code::kOriginal:
      return print_original(code.kind == Code::kFallback && frame_.options.trap);
    default:
      throw std::logic_error("this code has a meaning only in C");
  }
}

std::string Statements::allocate(const Code& declaration) {
  builder_.set_owner(-1, -1);
  const PlainVariable& variable = code_.variables.at(declaration.symbol);
  auto memref = std::make_shared<mlir::ValueType>(mlir::ValueType{mlir::ValueType::kMemref, "memref<"});
  const Type* element = variable.type.get();
  std::string sizes;
  if (declaration.kind == Code::kAllocate) {
    const Operand count = values_.indices.value(values_.term(declaration.values[0]));
    memref->shape = {count.literal ? static_cast<long long>(*count.literal) : mlir::kDynamic};
    if (!count.literal) sizes = count.name;
  }
  for (; element->kind == Type::kArray; element = element->element.get())
    memref->shape.push_back(constant_value(*element->length).value());
  for (const long long size : memref->shape)
    memref->text += (size == mlir::kDynamic ? "?" : std::to_string(size)) + "x";
  memref->lengths = memref->shape;
  memref->element = std::make_shared<mlir::ValueType>(values_.type_of(*element));
  memref->text += memref->element->text + ">";
  // The stack is given back only when the function returns.
  const bool is_on_stack = !declaration.is_on_heap && loops_ == 0 && builder_.is_at_top();
  Operand own = builder_.compute(
      std::string(is_on_stack ? "memref.alloca(" : "memref.alloc(") + sizes + ") : " + memref->text,
      memref->text, {}, Builder::kWrites, variable.name);
  own.memref = memref;
  values_.variables[declaration.symbol] = own;
  return is_on_stack ? "" : "memref.dealloc " + own.name + " : " + own.type;
}

std::vector<int> Statements::changed_by(const Code& code, const Symbols& live) const {
  std::vector<int> changed;
  std::ranges::set_intersection(assigned_in(code, results_), live, std::back_inserter(changed));
  return changed;
}

std::string Statements::types_of(const std::vector<int>& symbols) const {
  std::vector<std::string> types;
  types.reserve(symbols.size());
  for (const int symbol : symbols) types.push_back(values_.type_of(*code_.variables.at(symbol).type).text);
  return joined(types, ", ");
}

void Statements::yield(const std::string& dialect, const std::vector<int>& symbols) {
  builder_.set_owner(-1, -1);
  std::vector<std::string> names;
  names.reserve(symbols.size());
  for (const int symbol : symbols) names.push_back(values_.read_as_declared(symbol).name);
  if (!symbols.empty()) builder_.put(dialect + ".yield " + joined(names, ", ") + " : " + types_of(symbols));
}

std::string Statements::define_results(const std::vector<int>& symbols) {
  std::vector<std::string> names;
  for (const int symbol : symbols) {
    values_.variables[symbol] = builder_.result(code_.variables.at(symbol).name, types_of({symbol}));
    names.push_back(values_.variables[symbol].name);
  }
  return symbols.empty() ? "" : joined(names, ", ") + " = ";
}

Statements::Header Statements::header_of(const Code& loop, bool is_parallel) {
  Indices& indices = values_.indices;
  const bool is_in_box = !loop.values.empty();
  if (!is_in_box && !loop.last) throw unprintable("a loop without an end", frame_.scop.placement.range);
  // MLIR's loops count up.
  const Term sign = constant(loop.descending ? -1 : 1);
  Term first = is_in_box ? values_.term(loop.values[0]) : sign * loop.value;
  Term step = is_in_box ? values_.term(loop.values[1]) : loop.step;
  Term end = is_in_box ? values_.term(loop.values[2]) : sign * loop.last.value() + constant(1);
  Header header{"affine", is_parallel, "", {}, sign};
  if (!is_in_box && !step.is_constant() && indices.affine(first + step)) {
    // An affine loop has a constant step, so it counts the tiles of a run-time size.
    const Term count = divide(Term::kFloor, end - constant(1) - first, step) + constant(1);
    if (indices.affine_extreme(count, Term::kMin)) {
      header.start = sign * std::exchange(first, {});
      header.stride = sign * std::exchange(step, constant(1));
      end = count;
    }
  }
  const std::optional<std::vector<Term>> lower = indices.affine_extreme(first, Term::kMax);
  const std::optional<std::vector<Term>> upper = indices.affine_extreme(end, Term::kMin);
  if (!lower || !upper || !step.is_constant() || step.constant <= 0) {
    const auto written = [&](const Term& term) {
      return is_parallel ? "(" + indices.value(term).name + ")" : indices.value(term).name;
    };
    header.dialect = "scf";
    header.bounds = written(first) + " to ";
    header.bounds += written(end) + " step ";
    header.bounds += written(step);
    return header;
  }
  const auto written = [&](const std::vector<Term>& terms, const std::string& extreme) {
    if (!is_parallel) return indices.bound(terms, extreme);
    return terms.size() > 1 ? "(" + extreme + "(" + indices.inline_list(terms) + "))"
                            : "(" + indices.inline_list(terms) + ")";
  };
  header.bounds = written(*lower, "max") + " to " + written(*upper, "min");
  if (!step.is(1)) header.bounds += " step " + written({step}, "");
  return header;
}

void Statements::print_loop(const Code& loop, const Symbols& live) {
  Symbols live_in_body = live_before(loop.body, {});
  live_in_body.insert(live.begin(), live.end());
  const std::vector<int> carried = changed_by(loop, live_in_body);
  const Header header = header_of(loop, loop.mapping.threads && carried.empty());
  std::vector<std::string> starts;
  starts.reserve(carried.size());
  for (const int symbol : carried) starts.push_back(values_.read_as_declared(symbol).name);

  Indices& indices = values_.indices;
  const std::map<int, Operand> outside = values_.variables;
  const Ranges ranges = indices.ranges;
  if (loop.values.empty()) indices.ranges = inside(loop, ranges);
  builder_.open(true);
  const std::string& name = code_.variables.at(loop.symbol).name;
  const bool is_own = header.stride.is(1);
  const Operand counter =
      builder_.argument(is_own ? name : name + (header.stride.is(-1) ? "_negated" : "_count"), "index",
                        header.dialect == "affine" ? Operand::kDimension : Operand::kData);
  values_.variables[loop.symbol] =
      indices.value(header.start + header.stride * indices.term_for(counter), name);
  for (size_t k = 0; k < carried.size(); ++k) {
    Operand& argument = values_.variables[carried[k]];
    argument = builder_.argument(code_.variables.at(carried[k]).name, types_of({carried[k]}), Operand::kData);
    starts[k].insert(0, argument.name + " = ");
  }
  ++loops_;
  print(loop.body, live_in_body);
  --loops_;
  yield(header.dialect, carried);
  Lines body = builder_.close();
  values_.variables = outside;
  indices.ranges = ranges;

  std::string text = define_results(carried) + header.dialect +
                     (header.is_parallel ? ".parallel (" + counter.name + ")" : ".for " + counter.name) +
                     " = " + header.bounds;
  if (!carried.empty()) text += " iter_args(" + joined(starts, ", ") + ") -> (" + types_of(carried) + ")";
  if (!loop.note.empty()) builder_.put("// " + loop.note);
  builder_.set_owner(loop.statement, loop.loop ? loop.loop->id : -1);
  builder_.put(text + " {");
  builder_.put(std::move(body));
  builder_.set_owner(loop.statement, -1);
  builder_.put("}");
}

void Statements::print_branch(const Code& branch, const Symbols& live) {
  Indices& indices = values_.indices;
  const bool is_term = branch.values.empty();
  if (is_term && branch.value.is_constant())
    return print(branch.value.is(0) ? branch.otherwise : branch.body, live);
  if (!branch.note.empty()) builder_.put("// " + branch.note);
  const std::optional<std::string> set = is_term ? indices.integer_set(branch.value) : std::nullopt;
  const std::string test =
      set ? *set : (is_term ? indices.truth(branch.value) : values_.truth(branch.values[0])).name;
  const std::string dialect = set ? "affine" : "scf";
  const std::vector<int> results = changed_by(branch, live);
  const std::map<int, Operand> outside = values_.variables;
  const Ranges ranges = indices.ranges;
  const auto arm = [&](const std::vector<Code>& list, const Ranges& there) {
    indices.ranges = there;
    builder_.open(false);
    print(list, live);
    yield(dialect, results);
    values_.variables = outside;
    return builder_.close();
  };
  Lines then = arm(branch.body, is_term || branch.statement < 0 ? inside(branch, ranges) : ranges);
  Lines otherwise = arm(branch.otherwise, in_else(branch, ranges));
  indices.ranges = ranges;

  builder_.set_owner(branch.statement, -1);
  builder_.put(define_results(results) + dialect + ".if " + test +
               (results.empty() ? "" : " -> (" + types_of(results) + ")") + " {");
  builder_.put(std::move(then));
  if (!otherwise.lines.empty()) builder_.put("} else {");
  builder_.put(std::move(otherwise));
  builder_.put("}");
}

void Statements::print_original(bool traps) {
  if (traps)
    return builder_.execute("cf.assert " + builder_.integer(0, "i1").name +
                            ", \"polyplay: the guard has failed\"");
  for (const std::string& line : original_.lines) builder_.execute(line);
  for (const auto& [symbol, value] : original_.results) values_.variables[symbol] = value;
}

}  // namespace polyplay::codegen::to_mlir
