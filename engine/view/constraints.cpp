#include "view/constraints.h"

#include <isl/mat.h>

#include <memory>

#include "support/numbers.h"

namespace polyplay {

std::vector<Constraint> constraints_of(const isl::basic_set& piece) {
  std::vector<Constraint> constraints;
  for (const bool equality : {true, false}) {
    const auto read = equality ? isl_basic_set_equalities_matrix : isl_basic_set_inequalities_matrix;
    const std::unique_ptr<isl_mat, decltype(&isl_mat_free)> matrix(
        read(piece.get(), isl_dim_set, isl_dim_div, isl_dim_param, isl_dim_cst), isl_mat_free);
    if (!matrix) isl::exception::throw_last_error(piece.ctx());
    for (int row = 0; row < isl_mat_rows(matrix.get()); ++row) {
      Constraint& constraint = constraints.emplace_back(Constraint{equality, {}});
      for (int column = 0; column < isl_mat_cols(matrix.get()); ++column) {
        constraint.coefficients.push_back(
            to_integer(isl::manage(isl_mat_get_element_val(matrix.get(), row, column))));
      }
    }
  }
  return constraints;
}

}  // namespace polyplay
