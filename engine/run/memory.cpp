#include "run/memory.h"

#include <algorithm>
#include <optional>

#include "frontend/frontend.h"
#include "frontend/words.h"
#include "support/extremes.h"
#include "support/limits.h"
#include "support/numbers.h"

namespace polyplay::run {
namespace {

/// The length of a dimension about which neither the source nor the model says anything.
constexpr long long kGuessedExtent = 4096;

struct Span {
  long long first = 0;
  long long last = 0;
};

bool is_indexable(const Type& type) { return type.kind == Type::kArray || type.kind == Type::kPointer; }

bool holds_integer(const Variable& variable) {
  const bool is_behind_pointer = variable.stand_in && variable.stand_in->is_one_object;
  return (is_behind_pointer ? variable.type->element : variable.type)->is_integer();
}

/// Absent unless the C is a constant under the options' macros.
std::optional<long long> evaluated(const std::string& expression, const ReadOptions& options) {
  Program program;
  program.sources.add(
      {"", "void polyplay(void) { long long polyplay_value = " + expression + "; for (;;); }", {}});
  std::set<std::string> wanted_files;
  try {
    read_c(program, options, wanted_files);
  } catch (const Error& error) {
    if (error.failure == Failure::kLimit) throw;
  }
  return program.initial_values.empty() ? std::nullopt
                                        : constant_value(*program.initial_values.begin()->second);
}

class Planner {
 public:
  Planner(const Site& original, const Model& model, const ParameterValues& values, long long otherwise)
      : original_(original), model_(model), values_(values), otherwise_(otherwise) {}

  Datum describe(const Site& site, const Variable& variable) const {
    Datum datum{.name = variable.name, .key = site.keys.at(&variable), .element = variable.type};
    const bool is_one_object = variable.stand_in && variable.stand_in->is_one_object;
    if (is_one_object) datum.element = variable.type->element;
    std::vector<std::optional<long long>> declared;
    for (; is_indexable(*datum.element); datum.element = datum.element->element) {
      if (!declared.empty() && datum.element->kind == Type::kPointer) {
        cannot_run(variable.name, "there is no telling what the pointers in it should point to",
                   variable.range);
      }
      declared.push_back(datum.element->length ? constant_value(*with_values(datum.element->length))
                                               : std::nullopt);
    }
    if (!declared.empty() && datum.element->kind == Type::kVoid) datum.element = element_in_model(variable);
    const Type& element = *datum.element;
    if ((!element.is_integer() && element.kind != Type::kFloating) || element.bits > 64) {
      cannot_run(variable.name, "only integers, `float` and `double` can be given test data", variable.range);
    }
    datum.element_bytes = size_in_bytes(element).value_or(1);
    if (declared.empty()) {
      if (element.is_integer()) datum.value = value_of(variable.name);
      datum.is_result = is_one_object || outlives(site, variable);
      return datum;
    }
    const std::vector<std::optional<Span>> touched = touched_box(variable, datum, declared);
    for (size_t k = 0; k < declared.size(); ++k) {
      const Span span = declared[k] ? Span{0, *declared[k] - 1}
                                    : touched[k].value_or(Span{0, std::max(kGuessedExtent, otherwise_) - 1});
      datum.is_guessed = declared.size() == 1 && !declared[k] && !touched[k];
      datum.lower.push_back(span.first);
      datum.shape.push_back(std::max(span.last - span.first + 1, 0LL));
    }
    return datum;
  }

 private:
  long long value_of(const std::string& name) const {
    const auto found = std::ranges::find(values_, name, &ParameterValues::value_type::first);
    return found == values_.end() ? otherwise_ : found->second;
  }

  ExprPtr with_values(const ExprPtr& expr) const {
    Expr copy = *expr;
    if (copy.kind == Expr::kVariable && copy.type->is_integer()) {
      copy.kind = Expr::kInteger;
      copy.value = value_of(copy.variable->name);
    }
    for (ExprPtr& operand : copy.operands) operand = with_values(operand);
    return std::make_shared<Expr>(std::move(copy));
  }

  TypePtr element_in_model(const Variable& variable) const {
    for (const Scop& scop : model_.regions) {
      const auto array = std::ranges::find(scop.arrays, &variable, &Array::variable);
      if (array != scop.arrays.end() && array->element) return array->element;
    }
    return variable.type->element;
  }

  bool outlives(const Site& site, const Variable& variable) const {
    if (variable.storage == Variable::kGlobal || site.live_after.contains(&variable)) return true;
    // Only the model says whether unseen code reads an undeclared name, or reads through a pointer.
    if (variable.storage != Variable::kFree && !(site.is_part && variable.address_taken)) return false;
    return std::ranges::any_of(model_.regions, [&](const Scop& scop) {
      const auto array = std::ranges::find(scop.arrays, &variable, &Array::variable);
      return (array != scop.arrays.end() && array->live_after) ||
             std::ranges::count(scop.placement.final_values, &variable, &Binding::variable) > 0;
    });
  }

  /// The values of the region's parameters that follow from the integer inputs.
  const ParameterValues& known_parameters(const Scop& scop) const {
    const auto [entry, is_new] = known_.try_emplace(&scop);
    ParameterValues& known = entry->second;
    for (const Parameter& parameter : is_new ? scop.parameters : std::vector<Parameter>()) {
      const std::string text = original_.text_of(parameter);
      ReadOptions options{.only_parses = true};
      for (const std::string& name : names_in(text)) {
        const auto earlier = std::ranges::find(known, name, &ParameterValues::value_type::first);
        const auto is_it = [&](const Variable& one) { return one.name == name && holds_integer(one); };
        if (earlier != known.end() || std::ranges::any_of(original_.program.variables, is_it)) {
          const long long value = earlier == known.end() ? value_of(name) : earlier->second;
          options.defines.push_back(name + "=(" + std::to_string(value) + "LL)");
        }
      }
      if (const std::optional<long long> value =
              parameter.is_address ? std::nullopt : evaluated(text, options))
        known.emplace_back(parameter.name, *value);
    }
    return known;
  }

  /// The subscripts that the regions use in each dimension, with 0; absent where they have no bound.
  std::vector<std::optional<Span>> touched_box(const Variable& variable, const Datum& datum,
                                               const std::vector<std::optional<long long>>& declared) const {
    std::vector<std::optional<Span>> box(declared.size());
    bool is_named = false;
    bool is_touched = false;
    for (const Scop& scop : model_.regions) {
      const ParameterValues& known = known_parameters(scop);
      for (const Statement& statement : scop.statements) {
        for (const Access& access : statement.accesses) {
          const Array& array = scop.arrays[access.array];
          if (array.variable != &variable || array.is_scalar()) continue;
          const isl::set elements =
              at_parameters(access.relation.intersect_domain(statement.domain).range(), known);
          is_named = true;
          if (elements.is_empty()) continue;
          is_touched = true;
          const bool same_shape =
              array.extents.size() == declared.size() && array.element_bytes == datum.element_bytes;
          for (size_t k = 0; k < (same_shape ? declared.size() : 1); ++k) {
            const std::optional<Span> span =
                same_shape ? span_of(elements, k) : rows_of(array, elements, known, datum, declared);
            if (!span) continue;
            const Span before = box[k].value_or(Span());
            box[k] = Span{std::min(before.first, span->first), std::max(before.last, span->last)};
          }
        }
      }
    }
    // A guess in each dimension would make a huge array of one that these parameter values leave alone.
    if (is_named && !is_touched) std::fill(box.begin() + 1, box.end(), Span());
    return box;
  }

  static std::optional<Span> span_of(const isl::set& elements, size_t dimension) {
    const std::optional<long long> first = try_integer(least_along(elements, static_cast<int>(dimension)));
    const std::optional<long long> last = try_integer(greatest_along(elements, static_cast<int>(dimension)));
    if (!first || !last) return std::nullopt;
    return Span{*first, *last};
  }

  /// The outermost declared subscripts, where the model has recovered other dimensions than those declared.
  static std::optional<Span> rows_of(const Array& array, const isl::set& elements,
                                     const ParameterValues& known, const Datum& datum,
                                     const std::vector<std::optional<long long>>& declared) {
    isl::val first = to_val(0);
    isl::val last = first;
    for (size_t k = 0; k < array.extents.size(); ++k) {
      const std::optional<long long> extent = k == 0 ? 1 : extent_at(array, k, known);
      if (!extent) return std::nullopt;
      const isl::val length = to_val(*extent);
      first = first.mul(length).add(least_along(elements, static_cast<int>(k)));
      last = last.mul(length).add(greatest_along(elements, static_cast<int>(k)));
    }
    isl::val row = to_val(datum.element_bytes);
    for (size_t k = 1; k < declared.size(); ++k) row = row.mul(to_val(declared[k].value_or(1)));
    const isl::val bytes = to_val(array.element_bytes);
    const std::optional<long long> first_row = try_integer(first.mul(bytes).div(row).floor());
    const std::optional<long long> last_row = try_integer(last.add(1).mul(bytes).sub(1).div(row).floor());
    if (!first_row || !last_row) return std::nullopt;
    return Span{*first_row, *last_row};
  }

  const Site& original_;
  const Model& model_;
  const ParameterValues& values_;
  long long otherwise_;
  mutable std::map<const Scop*, ParameterValues> known_;
};

Datum cell(const char* key, const std::string& name, const Type& type, bool is_result) {
  return {.name = name,
          .key = key,
          .element = std::make_shared<Type>(type),
          .element_bytes = size_in_bytes(type).value_or(1),
          .is_result = is_result};
}

void add_cells(const Function& function, Memory& memory) {
  const Type word{.kind = Type::kInteger, .bits = 32};
  for (const char* key : {kRanCell, kFallbackCell}) memory.data.push_back(cell(key, "", word, false));
  if (!function.name) return;
  const Type& result = *function.name->type->element;
  const bool is_number = (result.is_integer() || result.kind == Type::kFloating) && result.bits <= 64;
  if (is_number || result.kind == Type::kPointer)
    memory.data.push_back(cell(kReturnCell, "the return value", is_number ? result : word, true));
}

/// A flat array whose subscripts the model cannot bound is mostly as large as the others.
void lengthen_guesses(Memory& memory) {
  double longest = 0;
  for (const Datum& datum : memory.data) {
    double length = 1;
    for (const long long extent : datum.shape) length *= static_cast<double>(extent);
    longest = std::clamp<double>(length, longest, limits::kRunBytes);
  }
  for (Datum& datum : memory.data) {
    if (datum.is_guessed) datum.shape[0] = std::max(datum.shape[0], static_cast<long long>(longest));
  }
}

long long rounded_up(long long address, int alignment) {
  return (address + alignment - 1) / alignment * alignment;
}

}  // namespace

long long place(Datum& datum, long long start, int alignment) {
  auto bytes = static_cast<double>(datum.element_bytes);
  for (const long long extent : datum.shape) bytes *= static_cast<double>(extent);
  if (static_cast<double>(start) + bytes > limits::kRunBytes) {
    throw Error(Failure::kLimit, "run-memory-limit",
                "With `" + element_text(datum.name, datum.shape) +
                    "` the arrays take more than the limit of " + std::to_string(limits::kRunBytes >> 20) +
                    " MiB.",
                {}, {"Give the parameters smaller values."});
  }
  datum.start = static_cast<std::uint32_t>(start);
  datum.bytes = static_cast<std::uint32_t>(bytes);
  return rounded_up(start + datum.bytes, alignment);
}

std::optional<long long> extent_at(const Array& array, size_t dimension, const ParameterValues& values) {
  const std::optional<isl::pw_aff>& extent = array.extents[dimension];
  if (!extent) return std::nullopt;
  return try_integer(
      greatest_along(at_parameters(isl::manage(isl_set_from_pw_aff(extent->copy())), values), 0));
}

long long Datum::stride(size_t dimension) const {
  long long bytes_apart = element_bytes;
  for (size_t k = dimension + 1; k < shape.size(); ++k) bytes_apart *= shape[k];
  return bytes_apart;
}

long long Datum::origin() const {
  long long address = start;
  for (size_t k = 0; k < shape.size(); ++k) address -= lower[k] * stride(k);
  return address;
}

const Datum* Memory::find(const std::string& key) const {
  const auto found = std::ranges::find(data, key, &Datum::key);
  return found == data.end() ? nullptr : &*found;
}

Memory plan_memory(const std::vector<const Site*>& sites, const Model& model, const ParameterValues& values,
                   long long otherwise, int line_bytes) {
  const Planner planner(*sites[0], model, values, otherwise);
  Memory memory;
  add_cells(*sites[0]->function, memory);
  for (const Site* site : sites) {
    for (const Variable* input : site->inputs) {
      if (!memory.find(site->keys.at(input))) memory.data.push_back(planner.describe(*site, *input));
    }
  }
  lengthen_guesses(memory);
  long long next = kTraceBytes;
  for (Datum& datum : memory.data) {
    if (!datum.is_array()) next = place(datum, next, 8);
  }
  // Every line of every level starts here.
  next = rounded_up(next, 4096);
  for (Datum& datum : memory.data) {
    if (datum.is_array()) next = place(datum, next, line_bytes);
  }
  memory.end = static_cast<std::uint32_t>(next);
  return memory;
}

}  // namespace polyplay::run
