// Parses and verifies IR with LLVM, then finds each instruction's line, which LLVM's parser does not keep.
#include "llvm/read/input.h"

#include "llvm/read/paste.h"
#include "support/limits.h"

namespace polyplay::ir {
namespace {

using llvm::StringRef;

constexpr const char* kDefaultLayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128";

Problem problem_at(const std::string& text, std::size_t offset, std::string code, std::string message) {
  const StringRef before = StringRef(text).take_front(offset);
  return {std::move(code),
          std::move(message),
          {},
          static_cast<int>(before.count('\n')) + 1,
          static_cast<int>(offset - (before.rfind('\n') + 1))};
}

std::optional<Problem> parse(const std::string& text, Input& input) {
  // Pastes often lack their `declare` lines.
  llvm::cl::Option* incomplete = llvm::cl::SubCommand::getTopLevel().OptionsMap.lookup("allow-incomplete-ir");
  static_cast<llvm::cl::opt<bool>*>(incomplete)->setValue(true);
  input.module = std::make_unique<llvm::Module>("input", input.context);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text), llvm::SMLoc());
  sources.setDiagHandler([](const llvm::SMDiagnostic&, void*) {});
  llvm::SMDiagnostic error;
  const auto layout = [](StringRef, StringRef given) {
    return given.empty() ? std::optional<std::string>(kDefaultLayout) : std::nullopt;
  };
  // Upgrading debug information would verify the module, and abort if it is broken.
  llvm::LLParser parser(text, sources, error, input.module.get(), nullptr, input.context);
  if (!parser.Run(/*UpgradeDebugInfo=*/false, layout)) return std::nullopt;
  return Problem{
      "invalid-ir", error.getMessage().str(), {}, std::max(error.getLineNo(), 0), error.getColumnNo()};
}

/// Splits off the name that `text` starts with, quoted or not.
StringRef take_name(StringRef& text) {
  if (text.consume_front("\"")) {
    const auto [name, rest] = text.split('"');
    text = rest;
    return name;
  }
  const StringRef name = text.take_while(is_name_character);
  text = text.drop_front(name.size());
  return name;
}

/// Matches the function's instructions, in order, to the lines that start with their opcodes.
void locate_instructions(Function& function, llvm::ArrayRef<StringRef> lines, std::size_t first,
                         Notes& notes) {
  notes[&function].line = static_cast<int>(first) + 1;
  std::size_t next = first + 1;
  int last_line = static_cast<int>(first) + 1;
  for (BasicBlock& block : function) {
    notes[&block].label = block.getName();
    for (Instruction& instruction : block) {
      Note note{last_line, instruction.getName().str()};
      StringRef label;
      for (std::size_t k = next; k < lines.size(); k++) {
        StringRef rest = lines[k].ltrim();
        if (rest.starts_with("}")) break;
        if (rest.contains("@llvm.dbg.")) continue;
        if (StringRef after = rest; !take_name(after).empty() && after.consume_front(":")) {
          label = take_name(rest);
          rest = after.ltrim();
        }
        const StringRef result = rest.consume_front("%") ? take_name(rest) : "";
        rest = rest.ltrim(" \t=");
        if (rest.consume_front("tail ") || rest.consume_front("musttail ") || rest.consume_front("notail "))
          rest = rest.ltrim();
        if (take_name(rest) != instruction.getOpcodeName()) continue;
        note.label = result;
        if (!label.empty()) notes[&block].label = label;
        note.line = last_line = static_cast<int>(k) + 1;
        next = k + 1;
        break;
      }
      notes[&instruction] = std::move(note);
    }
  }
  for (const llvm::Argument& argument : function.args())
    notes[&argument] = {static_cast<int>(first) + 1, argument.getName().str()};
}

void locate_values(StringRef text, Input& input) {
  llvm::SmallVector<StringRef> lines;
  text.split(lines, '\n');
  for (std::size_t k = 0; k < lines.size(); k++) {
    const StringRef line = lines[k].ltrim();
    const bool is_definition = line.starts_with("define");
    if (!is_definition && !line.starts_with("@") && !line.starts_with("declare")) continue;
    StringRef rest = line.split('@').second;
    llvm::GlobalValue* global = input.module->getNamedValue(take_name(rest));
    if (global) input.notes[global].line = static_cast<int>(k) + 1;
    if (auto* function = dyn_cast_or_null<Function>(global); function && is_definition)
      locate_instructions(*function, lines, k, input.notes);
  }
}

/// The verifier prints its complaint, then the instructions at fault. The last of those is the user.
Problem verifier_problem(StringRef report, Input& input) {
  auto [complaint, details] = report.split('\n');
  Problem problem{"invalid-ir", complaint.rtrim('!').str()};
  llvm::SmallVector<StringRef> culprits;
  details.split(culprits, '\n');
  const auto end = llvm::find_if(culprits, [](StringRef line) { return line.ends_with("!"); });
  llvm::ModuleSlotTracker slots(input.module.get());
  for (const Function& function : *input.module) {
    if (function.isDeclaration() || !llvm::verifyFunction(function)) continue;
    problem.line = input.notes[&function].line;
    std::ptrdiff_t best = -1;
    for (const Instruction& instruction : llvm::instructions(function)) {
      std::string text;
      llvm::raw_string_ostream stream(text);
      instruction.print(stream, slots);
      const auto found = std::find(culprits.begin(), end, StringRef(text).split('\n').first);
      if (found == end || found - culprits.begin() <= best) continue;
      best = found - culprits.begin();
      problem.line = input.notes[&instruction].line;
    }
    break;
  }
  return problem;
}

/// Named structures can nest without brackets, or contain themselves, and LLVM walks them recursively.
/// Returns the type's height, or more than `room` if that does not hold it.
int height_of(const Type& type, int room, llvm::DenseMap<const Type*, int>& heights) {
  if (const auto known = heights.find(&type); known != heights.end()) return known->second;
  int height = 0;
  for (const Type* part : type.subtypes()) {
    height = std::max(height, room == 0 ? 1 : 1 + height_of(*part, room - 1, heights));
    if (height > room) return height;
  }
  return heights[&type] = height;
}

std::optional<Problem> find_deep_type(const llvm::Module& module) {
  llvm::DenseMap<const Type*, int> heights;
  for (const Type* type : module.getIdentifiedStructTypes()) {
    if (height_of(*type, limits::kNesting, heights) > limits::kNesting)
      return Problem{"limit", "The type `" + ir_text(*type) + "` contains itself, or nests more than " +
                                  std::to_string(limits::kNesting) + " deep."};
  }
  return std::nullopt;
}

/// A declaration that the parser made up lacks the signs of its narrow integers, which its calls state.
void complete_declaration(Function& function) {
  for (const llvm::User* user : function.users()) {
    const auto* call = dyn_cast<llvm::CallInst>(user);
    if (!call || call->getCalledFunction() != &function) continue;
    if (call->hasRetAttr(llvm::Attribute::ZExt)) function.addRetAttr(llvm::Attribute::ZExt);
    for (unsigned k = 0; k < function.arg_size(); k++)
      if (call->paramHasAttr(k, llvm::Attribute::ZExt)) function.addParamAttr(k, llvm::Attribute::ZExt);
  }
}

}  // namespace

std::optional<Problem> read_ir(const std::string& text, Input& input) {
  if (std::cmp_greater(text.size(), limits::kSourceBytes))
    return Problem{"limit", "The input is longer than " + std::to_string(limits::kSourceBytes) + " bytes."};
  if (text.starts_with("BC\xC0\xDE") || text.starts_with("BC\xEF\xBF\xBD"))
    return Problem{"invalid-ir", "This is LLVM bitcode, not IR text.", {"Run `llvm-dis` on it first."}};
  std::string mended = with_known_syntax(text);
  if (const std::size_t at = find_deep_nesting(mended, limits::kNesting); at != std::string::npos)
    return problem_at(mended, at, "limit",
                      "Brackets nest more than " + std::to_string(limits::kNesting) + " deep.");

  // Metadata only adds names and promises, so IR whose metadata is cut short or too new is read without it.
  if (!has_all_metadata(mended) || parse(mended, input)) {
    mended = without_metadata(std::move(mended));
    if (auto problem = parse(mended, input)) return problem;
  }
  if (auto problem = find_deep_type(*input.module)) return problem;
  locate_values(mended, input);

  std::string report;
  llvm::raw_string_ostream stream(report);
  bool broken_debug_info = false;
  if (llvm::verifyModule(*input.module, nullptr, &broken_debug_info) || broken_debug_info) {
    llvm::StripDebugInfo(*input.module);
    if (llvm::verifyModule(*input.module, &stream)) return verifier_problem(report, input);
  }
  for (Function& function : *input.module)
    if (function.isDeclaration()) complete_declaration(function);
  return std::nullopt;
}

std::string ir_text(const Type& type) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  type.print(stream, /*IsForDebug=*/false, /*NoDetails=*/true);
  return text;
}

}  // namespace polyplay::ir
