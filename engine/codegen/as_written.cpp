#include "codegen/as_written.h"

#include "dependence/author_threads.h"
#include "model/untouched.h"
#include "support/sorting.h"

namespace polyplay::codegen {

bool stays_as_written(const Program& program, const ScheduledRegion& region) {
  if (!program.has_authors_text() || !is_untouched(region.scop, region.schedule)) return false;
  Schedule marked = region.schedule;
  return region.keeps_untouched || !carry_over_directives(region.scop, region.dependences, marked).empty();
}

WithAuthorsWork::WithAuthorsWork(const ScheduledRegion& region) : given_(region), schedule_(region.schedule) {
  if (region.keeps_untouched) keep_untouched_nests();
  carry_over_directives(scop_ ? *scop_ : region.scop, region.dependences, schedule_);
}

void WithAuthorsWork::keep_untouched_nests() {
  std::vector<UntouchedNest> nests = untouched_nests(given_.scop, schedule_);
  if (nests.empty()) return;
  Scop& scop = scop_.emplace(given_.scop);
  std::vector<Node>& children = schedule_.root.children;
  sort_by(nests, [&](const UntouchedNest& nest) { return children.size() - nest.first; });
  for (const auto& [nest, first, last] : nests) {
    // The nest's statements keep their places in the list, to which dependences refer, but print nothing.
    for (const int statement : nest->statements) {
      scop.statements[statement].body = {};
      scop.statements[statement].accumulations.clear();
    }
    const int index = static_cast<int>(scop.statements.size());
    const std::string name = "nest " + std::to_string(index);
    const isl::set once =
        isl::set::universe(isl::space::unit(isl_context()).add_named_tuple(make_id(name), 0));
    scop.statements.push_back({.name = name, .domain = once, .body = nest->body, .boxed = true});
    children.erase(children.begin() + static_cast<std::ptrdiff_t>(first + 1),
                   children.begin() + static_cast<std::ptrdiff_t>(last));
    children[first] = {.leaf = Leaf{index, once}};
  }
}

}  // namespace polyplay::codegen
