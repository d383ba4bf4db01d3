#include "codegen/mlir/mlir_file.h"

#include <algorithm>

#include "codegen/lower.h"
#include "codegen/mlir/extent.h"
#include "codegen/mlir/statements.h"
#include "codegen/print/lines.h"
#include "dependence/legality.h"
#include "model/untouched.h"
#include "support/stage.h"

namespace polyplay {
namespace codegen::to_mlir {
namespace {

using mlir::Operation;
using mlir::SsaValue;

/// A stretch of the user's file, with the names that values have now.
std::string current_text(const Program& program, SourceRange range, const MlirFile::Names& names) {
  std::map<int, std::pair<int, const std::string*>> edits;
  for (const auto& [value, name] : names.changed) {
    for (const SsaValue::Use& use : value->uses) {
      if (range.contains(use.range)) edits[use.range.begin] = {use.range.end, &name};
    }
  }
  std::string text;
  for (const auto& [begin, edit] : edits) {
    text.append(program.sources.text({0, range.begin, begin})).append(*edit.second);
    range.begin = edit.first;
  }
  return text.append(program.sources.text(range));
}

std::string_view margin_at(std::string_view file, int offset) {
  const size_t start = offset == 0 ? 0 : file.find_last_of("\r\n", offset - 1) + 1;
  return indentation_of(file.substr(start, offset - start));
}

/// MLIR has no mark for lanes. A loop that its author made parallel stays so wherever the steps allow it.
Schedule with_mlir_marks(const Program& program, const ScheduledRegion& region) {
  std::vector<int> parallel;
  for (const auto& [offset, operation] : program.mlir->statements) {
    if (!operation || (operation->name == "affine.parallel" && operation->reductions.empty()))
      parallel.push_back(offset);
  }
  std::map<int, LoopFacts> facts;
  Schedule schedule = region.schedule;
  const auto visit = [&](const auto& self, Node& node) -> void {
    for (Node& child : node.children) self(self, child);
    if (!node.loop) return;
    node.loop->vectorize = false;
    if (node.loop->range.file != program.c_file ||
        !std::ranges::binary_search(parallel, node.loop->range.begin))
      return;
    if (facts.empty()) facts = loop_facts(region.scop, region.dependences, region.schedule);
    const LoopFacts& own = facts.at(node.loop->id);
    const auto is_inner = [&](int array) { return region.scop.arrays[array].declared_depth > 0; };
    node.loop->parallel |= own.parallel && own.reductions.empty() && schedule.buffers.empty() &&
                           !node.loop->promote && std::ranges::all_of(own.privates, is_inner);
  };
  visit(visit, schedule.root);
  return schedule;
}

class RegionPrinter {
 public:
  RegionPrinter(const Program& program, const ScheduledRegion& region, MlirFile::Names& names)
      : program_(program),
        module_(*program.mlir),
        region_(region),
        extent_(extent_of(module_, region.scop)),
        names_(names) {}

  const Extent& extent() const { return extent_; }

  std::vector<Line> print(bool has_guard, bool traps) {
    const Schedule schedule = with_mlir_marks(program_, region_);
    const ScheduledRegion marked{region_.scop, region_.dependences, schedule, region_.pragma_warnings, false,
                                 "",           region_.dumps};
    Frame frame(program_, marked, {.openmp = true, .trap = traps}, Dialect::kMlir);
    frame.has_guard = has_guard;
    int labels = 0;
    const Nest nest = lower(frame, marked, labels);
    const PlainCode code = make_plain(frame, nest, variables_of_results());

    Builder builder(taken_names(), is_at_top(*extent_.body));
    for (const Operation* operation : extent_.before)
      builder.put(text_of(*operation), operation->results[0]->name);
    Expressions values(frame, code, builder,
                       [&](const Variable& variable, Expressions& own) { return incoming(variable, own); });
    values.indices.ranges = nest.ranges;
    const Original fallback = original(code);
    Symbols live;
    for (const auto& [symbol, value] : fallback.results) live.insert(symbol);
    Statements statements(frame, code, fallback, builder, values);
    for (int k = 0; k < std::ssize(frame.inputs); ++k) {
      if (const SsaValue* size = integer_named(frame.inputs[k].macro))
        statements.tile_sizes[k] = operand_for(*size);
    }
    statements.print(code.code, live);

    std::map<const SsaValue*, std::string> changed;
    for (const int symbol : live)
      changed[meaning_of(*code.variables.at(symbol).outer).value] = values.read_as_declared(symbol).name;
    names_.changed.merge(changed);
    for (const Operation* operation : extent_.after) builder.put(text_of(*operation));
    std::set<std::string> used_later;
    for (const SsaValue* value : extent_.escaping) add_value_names(operand_for(*value).name, used_later);
    return std::move(builder).finish(std::move(used_later));
  }

 private:
  static bool is_at_top(const mlir::Body& body) { return body.owner->kind == Operation::kFunction; }

  const mlir::Meaning& meaning_of(const Variable& variable) const {
    return module_.variables.at(variable.range.begin);
  }

  std::string text_of(const Operation& operation) const {
    return current_text(program_, operation.range, names_);
  }

  std::vector<const Variable*> variables_of_results() const {
    std::vector<const Variable*> all;
    for (const Variable& variable : program_.variables) {
      const auto meaning = module_.variables.find(variable.range.begin);
      if (variable.range.file == program_.c_file && meaning != module_.variables.end() &&
          std::ranges::count(extent_.results, meaning->second.value) > 0)
        all.push_back(&variable);
    }
    return all;
  }

  /// One that new code can use, if there is one.
  const SsaValue* integer_named(const std::string& name) const {
    if (name.empty()) return nullptr;
    const auto found = std::ranges::find_if(module_.values, [&](const SsaValue& value) {
      if (value.name != "%" + name || !value.type.is_integer() || value.is_argument) return false;
      const bool is_above = value.owner->range.end <= extent_.range.begin && is_around(*value.body);
      return is_above || std::ranges::count(extent_.before, value.owner) > 0;
    });
    return found == module_.values.end() ? nullptr : &*found;
  }

  bool is_around(const mlir::Body& body) const {
    for (const mlir::Body* own = extent_.body; own; own = own->owner->parent) {
      if (own == &body) return true;
    }
    return false;
  }

  Original original(const PlainCode& code) const {
    Original own;
    for (const Operation* operation : extent_.original) {
      const std::string_view margin = margin_at(program_.sources.file(0).text, operation->range.begin);
      for (const std::string& line : lines_of(text_of(*operation)))
        own.lines.push_back(line.substr(line.starts_with(margin) ? margin.size() : 0));
    }
    for (const auto& [symbol, variable] : code.variables) {
      const SsaValue* value = variable.outer ? meaning_of(*variable.outer).value : nullptr;
      if (std::ranges::count(extent_.results, value) > 0)
        own.results[symbol] = {value->name, value->type.text};
    }
    return own;
  }

  TakenNames taken_names() {
    const Operation* function = extent_.body->owner;
    while (function->parent) function = function->parent->owner;
    TakenNames taken{names_.by_function[function]};
    // Names from earlier regions may be visible here. Those of the author's loops are not.
    std::set<std::string> authors;
    std::set<std::string> in_text;
    add_value_names(program_.sources.text(function->range), in_text);
    for (const std::string& name : in_text) authors.insert(name.substr(1));
    std::ranges::set_difference(taken.in_function, authors,
                                std::inserter(taken.visible, taken.visible.end()));
    taken.in_function.merge(authors);
    for (const SsaValue& value : module_.values) {
      if (value.body && is_around(*value.body))
        taken.visible.insert(value.name.substr(1, value.name.find('#') - 1));
    }
    return taken;
  }

  static Operand::Role role_of(const SsaValue& value) {
    const Operation& owner = *value.owner;
    if (value.type.kind != mlir::ValueType::kIndex) return Operand::kData;
    if (is_at_top(*value.body) || (!value.is_argument && owner.kind == Operation::kConstant))
      return Operand::kSymbol;
    const bool is_counter = std::ranges::count(owner.ranges, &value, &mlir::Range::variable) > 0;
    return owner.name == "affine.apply" || (is_counter && owner.name != "scf.for") ? Operand::kDimension
                                                                                   : Operand::kData;
  }

  Operand operand_for(const SsaValue& value) const {
    const auto changed = names_.changed.find(&value);
    return {
        .name = changed == names_.changed.end() ? value.name : changed->second,
        .type = value.type.text,
        .role = changed == names_.changed.end() || is_at_top(*value.body) ? role_of(value) : Operand::kData,
        .is_outermost = true,
        .memref = value.type.element ? std::make_shared<mlir::ValueType>(value.type) : nullptr};
  }

  std::optional<Operand> incoming(const Variable& variable, Expressions& values) const {
    const mlir::Meaning& meaning = meaning_of(variable);
    if (!meaning.value) return std::nullopt;
    const SsaValue& value = *meaning.value;
    if (meaning.size >= 0) return values.size_of(operand_for(value), meaning.size, variable.name);
    if (meaning.length >= 0) return values.length_of(operand_for(value), meaning.length);
    const SourceRange owner = value.owner->range;
    if (value.is_argument || value.type.element || owner.end <= extent_.range.begin)
      return operand_for(value);
    if (owner.begin < extent_.range.begin || extent_.range.end < owner.end) {
      const bool is_inside = meaning.inside && owner.contains(extent_.range);
      return is_inside ? std::optional(operand_for(*meaning.inside)) : std::nullopt;
    }
    if (region_.scop.placement.range.contains(variable.range) || value.owner->kind != Operation::kLoop)
      return std::nullopt;
    if (!meaning.before) throw unprintable("this reduction without its first value", owner);
    return operand_for(*meaning.before);
  }

  const Program& program_;
  const mlir::Module& module_;
  const ScheduledRegion& region_;
  const Extent extent_;
  MlirFile::Names& names_;
};

std::string indented(const Line& line) {
  return line.text.empty() ? "" : std::string(2 * static_cast<size_t>(line.depth), ' ') + line.text;
}

}  // namespace
}  // namespace codegen::to_mlir

std::vector<CodeLine> generate_mlir_nest(const Program& program, const ScheduledRegion& region) {
  MlirFile::Names names;
  std::vector<CodeLine> all;
  for (const auto& line : codegen::to_mlir::RegionPrinter(program, region, names).print(false, false)) {
    for (std::string& text : codegen::lines_of(codegen::to_mlir::indented(line)))
      all.push_back({std::move(text), line.statement, line.loop});
  }
  return all;
}

void MlirFile::replace(const ScheduledRegion& region) {
  using namespace codegen::to_mlir;
  if (region.keeps_untouched && is_untouched(region.scop, region.schedule)) return;
  Names names = names_;
  RegionPrinter printer(program_, region, names);
  std::vector<Line> lines = within_budget("Generating code", [&] { return printer.print(true, traps_); });
  std::string script = region.script;
  std::ranges::replace_if(script, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
  if (!script.empty()) lines.insert(lines.begin(), Line{{"// polyplay: " + script}});

  const std::string& file = program_.sources.file(0).text;
  const SourceRange range = printer.extent().range;
  const std::string line_break =
      (file.find("\r\n") == std::string::npos ? "\n" : "\r\n") + std::string(margin_at(file, range.begin));
  output_ += current_text(program_, {0, done_, range.begin}, names_);
  for (const Line& line : lines) output_ += (&line == lines.data() ? "" : line_break) + indented(line);
  if (!lines.empty() && lines.back().text.starts_with("//")) output_ += line_break;
  done_ = range.end;
  names_ = std::move(names);
}

std::string MlirFile::text() && {
  const int size = static_cast<int>(program_.sources.file(0).text.size());
  return output_ + codegen::to_mlir::current_text(program_, {0, done_, size}, names_);
}

}  // namespace polyplay
