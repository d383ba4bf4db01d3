// The LLVM module's driver: it calls each stage in order, and words the result as protocol.ts has it.
#include "llvm/lower.h"

#include "llvm/prepare/extract.h"
#include "llvm/prepare/intrinsics.h"
#include "llvm/prepare/prepare.h"
#include "llvm/prepare/unsupported.h"
#include "llvm/print/function.h"
#include "llvm/read/find_function.h"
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
  std::string function;           ///< What the program calls the function that the request names.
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

/// The one function that the request names.
std::optional<Problem> choose_function(llvm::Module& module, const std::string& name, Function*& chosen) {
  constexpr std::size_t kListed = 8;
  std::vector<Function*> found = find_functions(module, name);
  if (found.size() == 1) {
    chosen = found[0];
    return std::nullopt;
  }
  Problem problem{"ambiguous-function", "The file defines several functions `" + name + "`. Give a symbol."};
  if (found.empty()) {
    problem = {"unknown-function", "The file defines no function `" + name + "`."};
    for (Function& function : module)
      if (!function.isDeclaration() && !function.hasLinkOnceLinkage()) found.push_back(&function);
  }
  for (const Function* function : llvm::ArrayRef(found).take_front(kListed)) {
    const std::string symbol = function->getName().str();
    const std::string spelt = source_name(*function);
    problem.notes.push_back("It has `" + symbol + (spelt == symbol ? "`." : "`, which is `" + spelt + "`."));
  }
  return problem;
}

/// Whether the output must define the function: no other file does, and something in the output refers to it.
bool is_needed_here(Function& function, const std::set<const Function*>& left_out) {
  function.removeDeadConstantUsers();
  return function.isDiscardableIfUnused() && llvm::any_of(function.users(), [&](const llvm::User* user) {
           const auto* instruction = dyn_cast<Instruction>(user);
           return !instruction || !left_out.contains(instruction->getFunction());
         });
}

/// Leaves the module with nothing that C cannot state, or gives the error. Without a chosen function, all of
/// the file has to be written. With one, the output has as much of the file as can stand without the rest.
class Preparation {
 public:
  Preparation(Input& input, const Request& request, Function* chosen, std::vector<Problem>& warnings)
      : module_(*input.module),
        notes_(input.notes),
        request_(request),
        chosen_(chosen),
        warnings_(warnings) {}

  std::optional<Problem> run() {
    const bool has_constructors = call_constructors(module_, notes_);
    std::optional<Problem> obstacle = find_unsupported(module_, notes_);
    if (obstacle && !chosen_) return with_advice(*obstacle, "To work on one function of this file");
    std::set<const Function*> left_out;
    for (Function& function : module_) {
      if (function.hasAvailableExternallyLinkage() && &function != chosen_) function.deleteBody();
      std::optional<Problem> problem =
          function.isDeclaration() ? std::nullopt : prepare(function, notes_, request_.pure);
      if (!problem) continue;
      if (&function == chosen_) return problem;
      if (!chosen_) return with_advice(*problem, "To work on another function of this file");
      unprintable_.emplace_back(&function, *problem);
      left_out.insert(&function);
    }
    // The object file that supplies what is left out would run the constructors a second time.
    for (const auto& [function, problem] : unprintable_) {
      if (!obstacle && (has_constructors || is_needed_here(*function, left_out))) obstacle = problem;
    }
    if (obstacle) return keep_only_chosen(*obstacle, left_out);
    for (auto& [function, problem] : unprintable_) {
      function->deleteBody();
      problem.notes.insert(problem.notes.begin(),
                           "The output does not define `" + function->getName().str() + "`.");
      warnings_.push_back(problem);
    }
    return std::nullopt;
  }

 private:
  Problem with_advice(Problem problem, const std::string& purpose) const {
    if (llvm::count_if(module_, [](const Function& f) { return !f.isDeclaration(); }) > 1)
      problem.notes.push_back(purpose + ", name it with `--function`.");
    return problem;
  }

  std::optional<Problem> keep_only_chosen(Problem obstacle, const std::set<const Function*>& left_out) {
    const std::string symbol = chosen_->getName().str();
    obstacle.notes = {
        "So the output defines only `" + symbol + "`, and declares what that refers to.",
        "Link it with this IR's own object file, after `objcopy --weaken-symbol=" + symbol + "`."};
    warnings_.push_back(obstacle);
    if (chosen_->hasLocalLinkage()) warnings_.push_back(is_private(*chosen_));
    for (const llvm::GlobalValue* global : extract(*chosen_, left_out, notes_)) {
      // C++ marks the symbol of a `static`, so that cannot be linked by mistake to another file's global.
      if (global->getName().starts_with("_Z")) {
        warnings_.push_back(is_private(*global));
        continue;
      }
      for (const auto& [function, problem] : unprintable_)
        if (function == global) return problem;
      return is_private(*global);
    }
    return find_unsupported(module_, notes_);
  }

  Problem is_private(const llvm::GlobalValue& global) const {
    return {
        "private-symbol",
        "`" + source_name(global) + "` is private to its file, so the output cannot share it with the rest.",
        {"Declare it without `static`, and outside any unnamed namespace."},
        notes_.lookup(&global).line};
  }

  llvm::Module& module_;
  Notes& notes_;
  const Request& request_;
  Function* chosen_;
  std::vector<Problem>& warnings_;
  std::vector<std::pair<Function*, Problem>> unprintable_;
};

Lowered lower(const Request& request) {
  Input input;
  if (auto problem = read_ir(request.source, input)) return {std::nullopt, {*problem}};
  llvm::Module& module = *input.module;
  if (auto problem = find_unsupported_target(module)) return {std::nullopt, {*problem}};
  Function* chosen = nullptr;
  if (!request.function.empty())
    if (auto problem = choose_function(module, request.function, chosen)) return {std::nullopt, {*problem}};
  Lowered lowered;
  if (auto problem = Preparation(input, request, chosen, lowered.problems).run())
    return {std::nullopt, {*problem}};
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
  if (chosen) lowered.function = unit.name_of(*chosen);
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

int status_of(const Problem& error) {
  if (error.code == "limit") return 4;
  return error.code == "bad-request" || StringRef(error.code).ends_with("-function") ? 2 : 1;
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
  const int status = lowered.program ? 0 : status_of(lowered.problems[0]);
  json::Object result{
      {"version", 1}, {"status", status}, {"form", "llvm"}, {"diagnostics", std::move(diagnostics)}};
  if (lowered.program) result["program"] = to_text(std::move(*lowered.program));
  if (!lowered.function.empty()) result["function"] = lowered.function;
  return to_text(std::move(result));
}

}  // namespace polyplay::ir
