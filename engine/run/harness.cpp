#include "run/harness.h"

#include <algorithm>

#include "run/concurrency.h"

namespace polyplay::run {
namespace {

std::string c_number_type(const Type& type) {
  if (type.kind == Type::kBool) return "_Bool";
  if (type.kind == Type::kFloating) return type.bits == 32 ? "float" : "double";
  const char* width = type.bits == 8    ? "char"
                      : type.bits == 16 ? "short"
                      : type.bits == 32 ? "int"
                                        : "long long";
  return (type.is_signed ? "signed " : "unsigned ") + std::string(width);
}

std::string harness_address(long long address) {
  return "(polyplay_memory + " + std::to_string(address) + ")";
}

std::string harness_scalar(const Datum& datum) {
  return "*(" + c_number_type(*datum.element) + " *)" + harness_address(datum.start);
}

bool is_read_only(const Type& type) {
  return type.is_const || (type.kind == Type::kArray && is_read_only(*type.element));
}

class HarnessWriter {
 public:
  HarnessWriter(const Site& site, const Harness& harness)
      : site_(site), memory_(harness.memory), values_(harness.setting.parameters) {}

  std::string functions() {
    for (const Variable* input : site_.inputs) {
      if (site_.keys.at(input).starts_with("::") && !is_read_only(*input->type)) add_global(*input);
    }
    store_ += "  " + harness_scalar(*memory_.find(kFallbackCell)) + " = polyplay_fallbacks;\n";
    return "\n" + definition("load", load_) + definition("call", call()) + definition("store", store_);
  }

  /// A run-time tile size that is a global, which only the new code reads.
  void set_global(const std::string& name, long long value) {
    load_ += "  " + name + " = " + std::to_string(value) + ";\n";
  }

 private:
  static std::string definition(const std::string& verb, const std::string& body) {
    return "void polyplay_" + verb + "(char *polyplay_memory) {\n" + body + "}\n";
  }

  std::string value_of(const Variable& variable) const {
    const auto key = site_.keys.find(&variable);
    if (const Datum* datum = key == site_.keys.end() ? nullptr : memory_.find(key->second))
      return datum->is_array() ? "(void *)" + harness_address(datum->origin()) : harness_scalar(*datum);
    const auto given = std::ranges::find(values_, variable.name, &ParameterValues::value_type::first);
    return std::to_string(given == values_.end() ? 0 : given->second);
  }

  void add_global(const Variable& global) {
    if (global.type->kind == Type::kPointer) {
      load_ += "  " + global.name + " = " + value_of(global) + ";\n";
      return;
    }
    const Datum& datum = *memory_.find(site_.keys.at(&global));
    const std::string own = "(void *)&" + global.name;
    const std::string bytes = std::to_string(datum.bytes);
    load_ += "  __builtin_memcpy(" + own + ", " + harness_address(datum.start) + ", " + bytes + ");\n";
    store_ += "  __builtin_memcpy(" + harness_address(datum.start) + ", " + own + ", " + bytes + ");\n";
  }

  std::string call() const {
    const Variable& name = *site_.function->name;
    std::string arguments;
    for (const Variable* parameter : site_.function->parameters)
      arguments += (arguments.empty() ? "" : ", ") + value_of(*parameter);
    const Datum* result = name.type->element->kind == Type::kPointer ? nullptr : memory_.find(kReturnCell);
    // Through a volatile pointer, the function is compiled as it is for any caller, and is not inlined here.
    return "  __typeof__(" + name.name + ") *volatile polyplay_function = " + name.name + ";\n  " +
           (result ? harness_scalar(*result) + " = " : "") + "polyplay_function(" + arguments + ");\n";
  }

  const Site& site_;
  const Memory& memory_;
  const ParameterValues& values_;
  std::string load_;
  std::string store_;
};

}  // namespace

Harness write_harness(const KernelInput& input) {
  const Program& program = input.program;
  const Scop& scop = input.regions.at(input.chosen).scop;
  if (program.form == InputForm::kCpp) {
    throw Error(Failure::kInput, "cannot-run",
                "polyplay cannot make the objects that a compiled function of C++ takes.",
                scop.placement.range, {"Without a compiler of your own, the region runs in WebAssembly."});
  }
  const Site site(program, {site_holding(program, scop.placement.range).function});
  if (!site.function->name) {
    throw Error(Failure::kInput, "cannot-run", "A C compiler cannot take loops that are in no function.",
                scop.placement.range, {"Put them in a function, with their arrays as its parameters."});
  }
  Harness harness{choose_setting(input, site)};
  const ParameterValues& values = harness.setting.parameters;
  harness.memory = plan_memory({&site}, input.model, values, default_size(scop), input.line_bytes);

  HarnessWriter writer(site, harness);
  std::string head = "#define main polyplay_main\nstatic int polyplay_fallbacks;\n#define " +
                     std::string(kFallbackMarker) + "(bit) (polyplay_fallbacks |= bit)\n";
  for (const std::string& size : tile_size_names(input.regions[input.chosen].schedule.root)) {
    const long long value = std::ranges::find(values, size, &ParameterValues::value_type::first)->second;
    const auto is_global = [&](const Variable& variable) {
      return variable.name == size && variable.storage == Variable::kGlobal && !is_read_only(*variable.type);
    };
    if (!program.names.contains(size)) {
      head += "#define " + size + " " + std::to_string(value) + "\n";
    } else if (std::ranges::any_of(program.variables, is_global)) {
      writer.set_global(size, value);
    }
  }
  head += "#line 1\n";
  const std::string tail = "\n" + writer.functions();
  harness.before = head + program.sources.file(program.c_file).text + tail;
  harness.after = head + exported_text(input) + tail;
  return harness;
}

}  // namespace polyplay::run
