// What the guard may read of the region's data before the loops run: index arrays, for the range of the
// subscripts that are made from them, and tables of row pointers, to see that the rows are apart.
//
// It reads only elements that the original is sure to read. Their values stay right because the region writes
// none of them by name, and the guard goes on to test that no other array overlaps them.
#pragma once

#include "model/accesses/memory.h"

namespace polyplay::model {

/// False for an `omp for`, whose threads would each inspect the data, and might not all decide alike.
bool can_inspect(const Scope& scope);

/// The scans of one region. A copy can be thrown away with the scans that were added to it.
class IndexScans {
 public:
  struct Scan {
    const Object* object = nullptr;
    isl::set elements;
    TypePtr type;
    Term least = kNone;
    Term greatest = kNone;
  };

  /// The objects must have their shapes by the first call of `of_load`.
  IndexScans(const Analyses& in, Parameters& parameters, const std::vector<Object>& objects)
      : in_(&in), parameters_(&parameters), objects_(&objects) {}

  /// The scan that bounds the value of a kLoad, if there can be one.
  std::optional<Scan> of_load(AtomId load);
  const std::vector<Scan>& all() const { return scans_; }

 private:
  std::optional<Scan> of_touch(const Object& object, const Touch& touch);

  const Analyses* in_;
  Parameters* parameters_;
  const std::vector<Object>* objects_;
  std::vector<Scan> scans_;
};

/// For an object behind row pointers: all that the region may touch of it, if the guard can find where that
/// lies.
std::optional<isl::set> elements_in_rows(Parameters& parameters, const Object& object,
                                         const std::vector<Object>& objects);

}  // namespace polyplay::model
