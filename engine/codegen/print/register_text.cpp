#include "codegen/print/register_text.h"

#include <algorithm>

namespace polyplay::codegen {

RegisterPrinter::RegisterPrinter(const Frame& frame, const StatementPrinter& statements, TermPrinter& terms,
                                 std::vector<Register> registers, Scope& scope)
    : frame_(frame), statements_(statements), terms_(terms), registers_(std::move(registers)) {
  std::map<int, int> counts;  // By array.
  for (const Register& held : registers_) {
    const int array = held.uses[0].element->array;
    names_.push_back(frame.unused_name(frame.scop.arrays[array].name + "_" + std::to_string(counts[array]++),
                                       scope.loop_names));
    scope.loop_names.insert(names_.back());
    for (const Register::Use& use : held.uses) {
      for (const TextSpan span : use.element->spans)
        scope.stand_ins[use.instance][span.begin] = {span.end, names_.back()};
    }
  }
}

std::string RegisterPrinter::declaration(size_t index, const std::string& element) const {
  const Register& held = registers_[index];
  const Element& first = *held.uses[0].element;
  const Variable* variable = frame_.scop.arrays[first.array].variable;
  // The type of a bare nest's array is only a guess.
  const bool is_guess = frame_.dialect != Dialect::kPage && variable && variable->storage == Variable::kFree;
  const std::string text =
      is_guess ? "__typeof__(" + element + ") " + names_[index] : declare_mutable(*first.type, names_[index]);
  return held.needs_value() ? text + " = " + element : text;
}

bool RegisterPrinter::spans_loop() const {
  return std::ranges::any_of(registers_,
                             [](const Register& held) { return held.life != Register::kIteration; });
}

Passage RegisterPrinter::around_body(Passage body, const Scope& scope) const {
  Passage all;
  Passage after;
  Passage handing_on;
  for (size_t k = 0; k < registers_.size(); ++k) {
    const Register& held = registers_[k];
    if (held.life == Register::kLoop) continue;
    const Register::Use& use = held.uses[0];
    const std::string element = statements_.text_of(*use.instance, use.element->spans[0], scope, terms_);
    if (held.life == Register::kIteration) {
      all.declare(declaration(k, element));
    } else {
      handing_on.extend(Passage::statement(names_[k] + " = " + names_[held.from] + ";"));
    }
    if (held.writes) after.extend(Passage::statement(element + " = " + names_[k] + ";"));
  }
  if (all.lines.empty() && handing_on.lines.empty()) return body;
  all.append(std::move(body));
  all.extend(std::move(after));
  all.extend(std::move(handing_on));
  return all;
}

Passage RegisterPrinter::around_loop(Passage printed, const Code& loop, const Scope& scope) const {
  Passage all;
  Passage after;
  for (size_t k = 0; k < registers_.size(); ++k) {
    const Register& held = registers_[k];
    if (held.life == Register::kIteration) continue;
    Code first = *held.uses[0].instance;
    for (Term& iterator : first.iterators) iterator = replaced(iterator, loop.symbol, loop.value);
    const std::string element = statements_.text_of(first, held.uses[0].element->spans[0], scope, terms_);
    all.declare(declaration(k, element));
    if (held.writes && held.life == Register::kLoop)
      after.extend(Passage::statement(element + " = " + names_[k] + ";"));
  }
  all.extend(std::move(printed));
  all.extend(std::move(after));
  return all;
}

}  // namespace polyplay::codegen
