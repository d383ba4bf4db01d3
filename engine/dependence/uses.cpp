#include "dependence/uses.h"

namespace polyplay {

std::vector<std::vector<Use>> uses_by_array(const Scop& scop) {
  std::vector<std::vector<Use>> uses(scop.arrays.size());
  for (int statement = 0; statement < static_cast<int>(scop.statements.size()); ++statement) {
    for (const Access& access : scop.statements[statement].accesses) {
      std::vector<Use>& of_array = uses[access.array];
      if (of_array.empty() || of_array.back().statement != statement) {
        const isl::map nothing = isl::map::empty(access.relation.space());
        of_array.push_back({statement, nothing, nothing, nothing});
      }
      Use& use = of_array.back();
      const isl::map relation = access.relation.intersect_domain(scop.statements[statement].domain);
      isl::map& touched = access.kind == Access::kRead ? use.reads : use.writes;
      touched = touched.unite(relation);
      if (access.kind == Access::kWrite && access.exact)
        use.certain_writes = use.certain_writes.unite(relation);
    }
  }
  return uses;
}

}  // namespace polyplay
