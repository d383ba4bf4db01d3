// The LLVM module's driver: it calls each stage in order, and words the result as protocol.ts has it.
#include "llvm/lower.h"

#include "llvm/prepare/intrinsics.h"
#include "llvm/prepare/prepare.h"
#include "llvm/prepare/unsupported.h"
#include "llvm/print/function.h"
#include "support/limits.h"

namespace polyplay::ir {
namespace {

namespace json = llvm::json;
using llvm::StringRef;

struct Request {
  std::string source;
  std::string function;
  std::set<std::string> pure;
};

struct Lowered {
  std::optional<json::Object> program;
  std::vector<Problem> problems;  ///< Warnings if there is a program, else one error.
};

std::optional<Problem> prepare(Function& function, Notes& notes, const std::set<std::string>& pure) {
  if (std::cmp_greater(function.getInstructionCount(), limits::kIrInstructions)) {
    return Problem{"limit",
                   "`" + function.getName().str() + "` has more than " +
                       std::to_string(limits::kIrInstructions) + " instructions.",
                   {},
                   notes.lookup(&function).line};
  }
  remove_unreachable_blocks(function);
  // These checks come first, since the next two passes rewrite or drop the calls that they look for.
  if (auto problem = find_unsupported_calls(function, notes)) return problem;
  hide_replaceable_callees(function, notes, pure);
  expand_intrinsics(function, notes);
  promote_variables(function, notes);
  remove_dead_code(function);
  if (auto problem = find_unsupported(function, notes)) return problem;
  define_unset_values(function, notes);
  skip_empty_ranges(function, notes);
  form_selects(function, notes, /*guarding=*/false);
  restore_iterators(function, notes);
  reload_stored_values(function, notes);
  use_closed_forms(function, notes);
  remove_dead_code(function);
  form_selects(function, notes, /*guarding=*/true);
  merge_returns(function, notes);
  split_edges(function, notes);
  return std::nullopt;
}

/// Whether the output must define the function: no other file does, and something in the output refers to it.
bool is_needed_here(Function& function) {
  function.removeDeadConstantUsers();
  return function.isDiscardableIfUnused() && !function.use_empty();
}

Lowered lower(const Request& request) {
  Input input;
  if (auto problem = read_ir(request.source, input)) return {std::nullopt, {*problem}};
  llvm::Module& module = *input.module;
  if (auto problem = find_unsupported(module, input.notes)) return {std::nullopt, {*problem}};

  // Once the user has named a function, another that cannot be printed is left to its own object file.
  Lowered lowered;
  std::vector<Function*> left_out;
  for (Function& function : module) {
    if (function.hasAvailableExternallyLinkage()) function.deleteBody();
    std::optional<Problem> problem =
        function.isDeclaration() ? std::nullopt : prepare(function, input.notes, request.pure);
    if (!problem) continue;
    if (request.function.empty() &&
        llvm::count_if(module, [](const Function& f) { return !f.isDeclaration(); }) > 1)
      problem->notes.emplace_back("To work on another function of this file, name it with `--function`.");
    if (request.function.empty() || c_identifier(function.getName()) == request.function)
      return {std::nullopt, {*problem}};
    lowered.problems.push_back(std::move(*problem));
    left_out.push_back(&function);
  }
  for (Function* function : left_out) function->dropAllReferences();
  for (auto [function, problem] : llvm::zip(left_out, lowered.problems)) {
    if (is_needed_here(*function)) return {std::nullopt, {problem}};
    function->deleteBody();
    problem.notes.insert(problem.notes.begin(),
                         "The output does not define `" + function->getName().str() + "`.");
  }
  if (llvm::all_of(module, [](const Function& function) { return function.isDeclaration(); }))
    return {std::nullopt,
            {{"no-loop", "The IR defines no function.", {"Paste a whole `define`, with its body."}, 1, 0}}};

  TranslationUnit unit(module);
  for (const llvm::GlobalValue& global : module.global_values()) {
    if (global.hasLocalLinkage() || keeps_symbol(global)) continue;
    lowered.problems.push_back({"renamed-symbol",
                                "C cannot spell `" + global.getName().str() + "`, so the output calls it `" +
                                    unit.name_of(global) + "`.",
                                {},
                                input.notes.lookup(&global).line});
  }
  for (Function& function : module)
    if (!function.isDeclaration()) print_function(function, input.notes, request.pure, unit);
  lowered.program = unit.finish();
  return lowered;
}

/// Lines end in LF, CRLF or CR. Columns count code points, and offsets UTF-16 units.
json::Object location(StringRef source, const Problem& problem) {
  StringRef rest = source;
  rest.consume_front("\uFEFF");
  for (int line = 1; line < problem.line; line++) {
    rest = rest.substr(rest.find_first_of("\r\n"));
    if (!rest.consume_front("\r\n")) rest = rest.substr(1);
  }
  const StringRef line = rest.take_front(rest.find_first_of("\r\n"));
  const std::ptrdiff_t mark_bytes = problem.line == 1 ? line.begin() - source.begin() : 0;
  const StringRef marked =
      problem.column < 0
          ? line.trim()
          : line.substr(std::max<std::ptrdiff_t>(problem.column - mark_bytes, 0)).take_until(llvm::isSpace);
  const auto count = [](const char* from, const char* to, bool utf16) {
    int units = 0;
    for (const unsigned char byte : StringRef(from, to - from).bytes())
      units += (byte & 0xC0) == 0x80 ? 0 : utf16 && byte >= 0xF0 ? 2 : 1;
    return units;
  };
  return json::Object{{"line", problem.line},
                      {"column", count(line.begin(), marked.begin(), false) + 1},
                      {"endLine", problem.line},
                      {"endColumn", count(line.begin(), marked.end(), false) + 1},
                      {"offset", count(source.begin(), marked.begin(), true)},
                      {"endOffset", count(source.begin(), marked.end(), true)}};
}

std::string as_utf8(const std::string& text) { return json::isUTF8(text) ? text : json::fixUTF8(text); }

std::string to_text(const json::Value& value) {
  std::string text;
  llvm::raw_string_ostream(text) << value;
  return text;
}

std::optional<Request> read_request(std::string_view text) {
  llvm::Expected<json::Value> value = json::parse(text);
  if (!value) {
    llvm::consumeError(value.takeError());
    return std::nullopt;
  }
  const json::Object* object = value->getAsObject();
  const std::optional<StringRef> source = object ? object->getString("source") : std::nullopt;
  if (!source) return std::nullopt;
  Request request{source->str(), object->getString("function").value_or("").str()};
  if (const json::Array* pure = object->getArray("pure"))
    for (const json::Value& name : *pure) request.pure.insert(name.getAsString().value_or("").str());
  return request;
}

}  // namespace

std::string answer(std::string_view text) {
  const std::optional<Request> request = read_request(text);
  Lowered lowered{std::nullopt,
                  {{"bad-request", "The request must be a JSON object with a `source` string."}}};
  if (request) lowered = lower(*request);

  json::Array diagnostics;
  for (const Problem& problem : lowered.problems) {
    json::Array notes;
    for (const std::string& note : problem.notes) notes.push_back(as_utf8(note));
    json::Object diagnostic{{"severity", lowered.program ? "warning" : "error"},
                            {"code", problem.code},
                            {"message", as_utf8(problem.message)},
                            {"notes", std::move(notes)}};
    if (request && problem.line > 0) diagnostic["source"] = location(request->source, problem);
    diagnostics.push_back(std::move(diagnostic));
  }
  const int status = lowered.program ? 0 : !request ? 2 : lowered.problems[0].code == "limit" ? 4 : 1;
  json::Object result{
      {"version", 1}, {"status", status}, {"form", "llvm"}, {"diagnostics", std::move(diagnostics)}};
  if (lowered.program) result["program"] = to_text(std::move(*lowered.program));
  return to_text(std::move(result));
}

}  // namespace polyplay::ir
