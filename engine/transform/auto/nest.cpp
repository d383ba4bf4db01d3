#include "transform/auto/nest.h"

#include <algorithm>

namespace polyplay::transform {
namespace {

Dependences dependences_within(const Subject& subject, const Statements& statements) {
  Dependences own{subject.dependences.value_based.within(statements)};
  const auto is_inside = [&](const Dependence& dependence) {
    return statements.contains(dependence.source) && statements.contains(dependence.sink);
  };
  std::ranges::copy_if(subject.dependences.memory_based, std::back_inserter(own.memory_based), is_inside);
  std::ranges::copy_if(subject.dependences.to_leaving, std::back_inserter(own.to_leaving), is_inside);
  std::ranges::copy_if(
      subject.dependences.privates, std::back_inserter(own.privates), [&](const PrivateVariable& variable) {
        return std::ranges::any_of(statements, [&](int statement) {
          const std::vector<Iterator>& iterators = subject.scop.statements[statement].iterators;
          return std::ranges::count(iterators, variable.loop, &Iterator::loop) > 0;
        });
      });
  return own;
}

}  // namespace

Nest::Nest(const Draft& whole, const Node& top)
    : dependences_(dependences_within(*whole.subject, statements_under(top))),
      subject_{whole.scop(),           dependences_, whole.subject->taken_names,
               whole.subject->program, nullptr,      whole.subject->target},
      draft_(subject_, whole, top),
      alone_(whole.root().children.size() == top.children.size()) {}

Editor Nest::editor() const {
  Editor made(draft_);
  made.qualifies = !alone_;
  return made;
}

}  // namespace polyplay::transform
