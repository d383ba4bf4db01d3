#include "frontend/mlir/parser.h"

#include <algorithm>
#include <cctype>

#include "support/limits.h"

namespace polyplay::mlir {
namespace {

/// A loop takes up to three levels of the C parser's limit.
constexpr int kRegionDepth = limits::kNesting / 4;
constexpr int kMostResults = 1'000;

/// `%x#0` and `%x` are one value.
std::string_view key_of(std::string_view name) {
  return name.ends_with("#0") ? name.substr(0, name.size() - 2) : name;
}

}  // namespace

void parse_module(std::string_view file, Module& module) { Parser(file, module).run(); }

Parser::Parser(std::string_view file, Module& module)
    : cursor_(file, {0, 0, static_cast<int>(file.size())}), attributes_(file), module_(module) {}

void Parser::run() {
  read_symbols();
  if (!cursor_.at_end()) cursor_.fail_expecting("a function");
}

void Parser::read_symbols() {
  while (!cursor_.at_end() && cursor_.peek() != '}') {
    const int begin = cursor_.offset();
    const std::string_view word = cursor_.next();
    const SourceRange range{0, begin, begin + static_cast<int>(word.size())};
    if (word[0] == '#' || word[0] == '!') {
      attributes_.define_alias(cursor_);
    } else if (word == "func.func") {
      read_function();
    } else if (cursor_.accept("module") || cursor_.accept("builtin.module")) {
      if (cursor_.peek() == '@') cursor_.take();
      if (cursor_.accept("attributes")) cursor_.skip_optional('{');
      cursor_.expect("{");
      check_count(++depth_, kRegionDepth, "levels of regions", range);
      read_symbols();
      --depth_;
      cursor_.expect("}");
      skip_location();
    } else if (word == "\"builtin.module\"" || word == "\"func.func\"") {
      throw Error(Failure::kInput, "generic-form",
                  "This is MLIR's generic form, which polyplay does not read.", range,
                  {"`mlir-opt` prints it in the usual form."});
    } else if (word.starts_with("affine.") || word.starts_with("scf.")) {
      throw Error(
          Failure::kInput, "bad-mlir", "`" + std::string(word) + "` must be inside a `func.func`.", range,
          {"Its arguments give the types: `func.func @f(%n: index, %A: memref<?xf32>) { … return }`."});
    } else if (word[0] == '{') {
      cursor_.skip_brackets();  // The file's resources: `{-# … #-}`.
    } else if (starts_operation()) {
      Operation other;
      if (word[0] == '%') cursor_.fail("This must be inside a `func.func`.", range);
      cursor_.take();
      skip_unknown(other);
    } else {
      cursor_.fail_expecting("`func.func`");
    }
  }
}

std::vector<Parser::Argument> Parser::read_arguments() {
  std::vector<Argument> arguments;
  cursor_.expect("(");
  while (!cursor_.accept(")")) {
    if (!arguments.empty()) cursor_.expect(",");
    Argument& argument = arguments.emplace_back();
    if (cursor_.peek() == '%') {
      argument.name = new_name();
      cursor_.expect(":");
    }
    argument.type = attributes_.type(cursor_);
    cursor_.skip_optional('{');
    skip_location();
  }
  return arguments;
}

void Parser::read_function() {
  Operation& function = module_.operations.emplace_back();
  const int begin = cursor_.offset();
  function.kind = Operation::kFunction;
  function.name = cursor_.take();
  if (!cursor_.accept("private") && !cursor_.accept("public")) cursor_.accept("nested");
  function.detail = cursor_.name('@', "the function's name").substr(1);
  function.text = cursor_.since(begin);
  const std::vector<Argument> arguments = read_arguments();
  if (cursor_.accept("->")) function.result_types = attributes_.types(cursor_);
  if (cursor_.accept("attributes")) cursor_.skip_optional('{');
  if (cursor_.peek() == '{' && cursor_.text({0, cursor_.offset(), cursor_.offset() + 3}) != "{-#") {
    for (const Argument& argument : arguments) {
      if (!argument.name.known())
        cursor_.fail("The arguments of a function with a body need names.", function.text);
    }
    for (const SsaValue* value : read_body(function, arguments)) function.arguments.push_back(value);
  } else {
    for (const Argument& argument : arguments)
      function.arguments.push_back(&module_.values.emplace_back(SsaValue{.type = argument.type}));
  }
  skip_location();
  function.range = cursor_.since(begin);
  module_.functions.push_back(&function);
}

Parser::Values Parser::read_body(Operation& owner, const std::vector<Argument>& arguments) {
  const int begin = cursor_.offset();
  cursor_.expect("{");
  check_count(++depth_, kRegionDepth, "levels of regions", cursor_.since(begin));
  Body& body = module_.bodies.emplace_back(Body{&owner});
  owner.bodies.push_back(&body);
  const size_t outer = defined_.size();
  Values values;
  for (const Argument& argument : arguments) {
    SsaValue& value = define(std::string(cursor_.text(argument.name)), argument.name, owner, body);
    value.type = argument.type;
    value.is_argument = true;
    values.push_back(&value);
  }
  while (!cursor_.accept("}")) {
    if (cursor_.at_end()) cursor_.fail("This bracket is never closed.", {0, begin, begin + 1});
    if (cursor_.peek() == '^') {
      owner.has_blocks = true;
      read_label(body);
    } else {
      read_operation(body);
    }
  }
  for (; defined_.size() > outer; defined_.pop_back()) visible_.erase(defined_.back());
  --depth_;
  return values;
}

void Parser::read_label(Body& body) {
  Operation& label = module_.operations.emplace_back(Operation{.parent = &body});
  const int begin = cursor_.offset();
  label.name = cursor_.take();
  if (body.owner->kind != Operation::kFunction)
    cursor_.fail("The body of `" + body.owner->name + "` has only one block.", cursor_.since(begin));
  for (const Argument& argument : cursor_.peek() == '(' ? read_arguments() : std::vector<Argument>()) {
    if (!argument.name.known()) cursor_.fail("The arguments of a block need names.", cursor_.since(begin));
    SsaValue& value = define(std::string(cursor_.text(argument.name)), argument.name, label, body);
    value.type = argument.type;
    label.results.push_back(&value);
  }
  cursor_.expect(":");
  label.range = label.text = cursor_.since(begin);
  body.operations.push_back(&label);
}

void Parser::read_operation(Body& body) {
  const int begin = cursor_.offset();
  check_count(std::ssize(module_.operations), limits::kParsedStatements, "operations", {0, begin, begin});
  Operation& operation = module_.operations.emplace_back(Operation{.parent = &body});
  std::vector<std::pair<std::string, SourceRange>> results;
  while (cursor_.peek() == '%') {
    const SourceRange range = new_name();
    const std::string name(cursor_.text(range));
    const long long count = cursor_.accept(":") ? cursor_.integer() : 1;
    check_count(std::max(count, std::ssize(results) + 0LL), kMostResults, "results of one operation", range);
    for (long long k = 0; k < count; ++k)
      results.emplace_back(count == 1 ? name : name + "#" + std::to_string(k), range);
    if (cursor_.accept(",")) continue;
    cursor_.expect("=");
    break;
  }
  const int start = cursor_.offset();
  if (cursor_.peek() != '"' && !std::isalpha(static_cast<unsigned char>(cursor_.peek())))
    cursor_.fail_expecting("an operation");
  operation.name = cursor_.take();
  operation.range = operation.text = cursor_.since(start);
  if (!read_known(operation)) {
    skip_unknown(operation);
    operation.result_types.resize(results.size());
  } else if (!results.empty() && results.size() != operation.result_types.size()) {
    cursor_.fail("This has " + std::to_string(results.size()) + " names for " +
                     std::to_string(operation.result_types.size()) + " results.",
                 {0, begin, operation.text.end});
  }
  operation.text = cursor_.since(start);
  skip_location();
  operation.range = cursor_.since(begin);
  for (size_t k = 0; k < operation.result_types.size(); ++k) {
    SsaValue& value =
        results.empty()
            ? module_.values.emplace_back(SsaValue{"%unused", {}, operation.range, &operation, &body})
            : define(results[k].first, results[k].second, operation, body);
    value.type = operation.result_types[k];
    operation.results.push_back(&value);
  }
  body.operations.push_back(&operation);
}

bool Parser::starts_operation() const {
  Cursor ahead = cursor_;
  const std::string_view word = ahead.take();
  if (word.empty()) return true;
  if (word[0] == '"') return ahead.peek() == '(';
  if (word[0] == '#' || word[0] == '!') return ahead.peek() == '=';
  if (word[0] == '^') {
    ahead.skip_optional('(');
    return ahead.peek() == ':';
  }
  if (word[0] != '%') {
    const bool is_named =
        std::isalpha(static_cast<unsigned char>(word[0])) && word.find('.') != std::string_view::npos;
    return is_named || word == "return" || word == "call" || word == "call_indirect" || word == "module";
  }
  for (int count = 0; count < kMostResults; ++count) {
    if (ahead.accept(":")) ahead.take();
    if (!ahead.accept(",") || ahead.peek() != '%') break;
    ahead.take();
  }
  return ahead.accept("=") && ahead.peek() != '%';
}

void Parser::skip_unknown(Operation& operation) {
  const int begin = cursor_.offset();
  while (!cursor_.at_end() && cursor_.peek() != '}' && !(cursor_.starts_line() && starts_operation())) {
    if (cursor_.peek() == ')' || cursor_.peek() == ']') cursor_.fail_expecting("an operation");
    if (std::string_view("([{").find(cursor_.peek()) == std::string_view::npos) {
      cursor_.take();
    } else {
      cursor_.skip_brackets();
    }
  }
  // A name that is not visible here is one that the operation defines for its own regions.
  const int end = cursor_.since(begin).end;
  const bool may_be_affine = operation.name.find("affine.") != std::string::npos ||
                             cursor_.text({0, begin, end}).find("affine.") != std::string_view::npos;
  Cursor again = cursor_;
  for (again.move_to(begin); again.offset() < end;) {
    const int at = again.offset();
    SsaValue* value = find(again.take());
    if (!value) continue;
    value->uses.push_back({again.since(at), &operation, may_be_affine});
    operation.mentions.emplace_back(again.since(at), value);
  }
}

void Parser::skip_location() {
  if (cursor_.accept("loc")) cursor_.skip_optional('(');
}

SourceRange Parser::new_name() {
  const int begin = cursor_.offset();
  cursor_.name('%', "a name such as `%x`");
  return cursor_.since(begin);
}

SsaValue& Parser::define(std::string name, SourceRange range, const Operation& owner, const Body& body) {
  check_count(std::ssize(module_.values), 2LL * limits::kParsedStatements, "values", range);
  SsaValue& value = module_.values.emplace_back(SsaValue{std::move(name), {}, range, &owner, &body});
  defined_.emplace_back(key_of(value.name));
  if (!visible_.emplace(defined_.back(), &value).second)
    cursor_.fail("`" + value.name + "` is defined twice.", range);
  return value;
}

SsaValue* Parser::find(std::string_view name) const {
  const auto found = visible_.find(key_of(name));
  return found == visible_.end() ? nullptr : found->second;
}

SsaValue* Parser::use(Operation& user, bool is_affine) {
  const SourceRange range = new_name();
  SsaValue* value = find(cursor_.text(range));
  if (!value) cursor_.fail("Nothing above defines `" + std::string(cursor_.text(range)) + "`.", range);
  value->uses.push_back({range, &user, is_affine});
  user.mentions.emplace_back(range, value);
  if (is_affine) require_type(*value, index_type(), user);
  return value;
}

Parser::Values Parser::uses(Operation& user, bool is_affine) {
  Values values;
  if (cursor_.peek() != '%') return values;
  do {
    values.push_back(use(user, is_affine));
  } while (cursor_.accept(","));
  return values;
}

void Parser::require_type(SsaValue& value, const ValueType& type, const Operation& user) {
  if (value.type.text.empty()) value.type = type;
  const ValueType& own = value.type;
  const auto are_alike = [](const ValueType& a, const ValueType& b) {
    return a.kind == b.kind && a.bits == b.bits;
  };
  if (are_alike(own, type) && own.lengths == type.lengths &&
      (!own.element || are_alike(*own.element, *type.element)))
    return;
  cursor_.fail("`" + value.name + "` has the type `" + own.text + "`, and `" + user.name + "` takes it as `" +
                   type.text + "`.",
               value.uses.back().range);
}

void Parser::require_types(const Values& values, const std::vector<ValueType>& types, Operation& user) {
  if (values.size() != types.size()) {
    cursor_.fail("This has " + std::to_string(types.size()) + " types for " + std::to_string(values.size()) +
                     " values.",
                 cursor_.since(user.text.begin));
  }
  for (size_t k = 0; k < values.size(); ++k) {
    require_type(*values[k], types[k], user);
    user.operands.push_back(values[k]);
  }
}

}  // namespace polyplay::mlir
