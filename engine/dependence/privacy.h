// Finds the loops in which an array is private, and which of its dependences that leaves.
//
// It is private in a loop if no iteration reads what another wrote. A value may still *enter* the loop, or
// *leave* it (Tu and Padua, "Automatic array privatization", 1993):
//
//     x = first;
//     for (i = 0; i < n; i++) {        The value of `first` enters if `flag` is 0.
//       if (flag) x = A[i];            The value of A[n - 1] leaves otherwise.
//       B[i] = x;
//     }
//     last = x;
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "dependence/dependences.h"
#include "dependence/uses.h"

namespace polyplay {

class Privacy {
 public:
  /// Of `found`, only the values are used, and those only if a quicker test leaves a doubt.
  Privacy(const Scop& scop, const Order& order, const Dependences& found, int array,
          const std::vector<Use>& uses);

  const std::vector<PrivateVariable>& variables() const { return variables_; }
  /// Whether a value enters or leaves one of them.
  bool has_boundary() const { return has_boundary_; }

  /// The pairs within one iteration, those with an end outside the loops, and those that protect a value on
  /// its way in.
  Dependence what_remains(Dependence dependence) const;
  /// The pairs of an output dependence that do not remain, and whose sink writes a value that leaves.
  /// `overwritten` is what its source writes.
  Dependence to_leaving(Dependence output, const isl::map& overwritten) const;

 private:
  /// A loop of the original schedule, which is the `depth`th around its statements.
  struct Candidate {
    int loop = 0;
    size_t depth = 0;
  };

  const Array& array() const { return scop_.arrays[array_]; }
  Candidate loop_around(int statement, size_t depth) const;
  bool is_under(int statement, Candidate loop) const;
  bool carries(Candidate loop, const Dependence& dependence) const;
  const std::vector<Dependence>& by_value(int array) const {
    return found_.value_based.values(array).dependences;
  }
  bool is_rewritten(Candidate loop) const;
  bool plainly_passes_between_iterations(Candidate loop) const;
  bool passes_between_iterations(Candidate loop);
  bool has_use_for_copies(Candidate loop) const;
  std::optional<PrivateVariable> private_in(Candidate loop, int statement);
  bool add_boundary(Candidate loop, Candidate outermost, PrivateVariable& variable) const;
  const PrivateVariable* owner_of(int statement) const;

  const Scop& scop_;
  const Order& order_;
  const Dependences& found_;
  int array_;
  const std::vector<Use>& uses_;
  std::map<int, bool> passes_between_;  ///< By loop id.
  std::vector<PrivateVariable> variables_;
  std::map<int, Candidate> owners_;  ///< Statement -> the loop whose iterations have their own copy.
  bool has_boundary_ = false;
};

}  // namespace polyplay
