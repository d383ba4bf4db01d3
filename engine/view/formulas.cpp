#include "view/formulas.h"

#include <algorithm>

#include "view/constraints.h"

namespace polyplay {
namespace {

/// What the division at `position` rounds down.
isl::aff dividend_of(const isl::aff& function, int position) {
  return isl::manage(isl_aff_get_div(function.get(), position));
}

/// The part of the function that is linear in its arguments, with each `floor(e)` taken as `e`.
isl::aff slope_of(const isl::aff& function) {
  isl::aff slope = isl::manage(isl_aff_get_domain_space(function.get())).zero_aff_on_domain();
  for (int k = 0; k < isl_aff_dim(function.get(), isl_dim_in); ++k) {
    slope = isl::manage(isl_aff_set_coefficient_val(slope.release(), isl_dim_in, k,
                                                    coefficient_of(function, isl_dim_in, k).release()));
  }
  for (int k = 0; k < isl_aff_dim(function.get(), isl_dim_div); ++k) {
    const isl::val factor = coefficient_of(function, isl_dim_div, k);
    if (!factor.is_zero()) slope = slope.add(slope_of(dividend_of(function, k)).scale(factor));
  }
  return slope;
}

}  // namespace

isl::val coefficient_of(const isl::aff& function, isl_dim_type type, int position) {
  return isl::manage(isl_aff_get_coefficient_val(function.get(), type, position));
}

std::string formula_text(const isl::aff& function, const std::vector<std::string>& names) {
  const isl::val denominator = isl::manage(isl_aff_get_denominator_val(function.get()));
  std::string text;
  int terms = 0;
  const auto add = [&](const isl::val& fraction, const std::string& name) {
    const isl::val factor = fraction.mul(denominator);
    text += terms++ == 0 ? (factor.is_neg() ? "-" : "") : (factor.is_neg() ? " - " : " + ");
    text += (factor.abs().is_one() && !name.empty() ? "" : to_text(factor.abs())) + name;
  };
  // Added terms go first, so that `n - i` does not read `-i + n`.
  for (const int sign : {1, -1}) {
    for (const isl_dim_type type : {isl_dim_in, isl_dim_div, isl_dim_param}) {
      for (int k = 0; k < isl_aff_dim(function.get(), type); ++k) {
        const isl::val factor = coefficient_of(function, type, k);
        if (factor.sgn() != sign) continue;
        add(factor, type == isl_dim_in      ? names.at(k)
                    : type == isl_dim_param ? isl_aff_get_dim_name(function.get(), type, k)
                                            : "⌊" + formula_text(dividend_of(function, k), names) + "⌋");
      }
    }
  }
  if (terms == 0 || !function.constant_val().is_zero()) add(function.constant_val(), "");
  if (denominator.is_one()) return text;
  return (terms > 1 ? "(" + text + ")" : text) + "/" + to_text(denominator);
}

std::vector<isl::aff> pieces_on(const isl::pw_aff& function, const isl::set& domain) {
  std::vector<isl::aff> pieces;
  (function.n_piece() > 1 ? function.intersect_domain(domain).coalesce() : function)
      .foreach_piece([&](const isl::set&, const isl::multi_aff& piece) { pieces.push_back(piece.at(0)); });
  return pieces;
}

std::optional<std::vector<std::string>> image_formulas(const isl::map& map,
                                                       const std::vector<std::string>& names) {
  if (!map.is_single_valued()) return std::nullopt;
  const isl::pw_multi_aff function = map.as_pw_multi_aff().coalesce();
  if (function.n_piece() != 1) return std::nullopt;
  std::vector<std::string> formulas;
  function.foreach_piece([&](const isl::set&, const isl::multi_aff& piece) {
    for (unsigned k = 0; k < piece.size(); ++k)
      formulas.push_back(formula_text(piece.at(static_cast<int>(k)), names));
  });
  return formulas;
}

std::string brief(const std::string& printed_set) {
  const size_t close = printed_set.rfind('}');
  std::string text;
  for (size_t at = printed_set.find('{') + 1, end = 0; at < close; at = end + 1) {
    end = std::min(printed_set.find(';', at), close);
    std::string_view piece = std::string_view(printed_set).substr(at, end - at);
    while (piece.starts_with(' ')) piece.remove_prefix(1);
    while (piece.ends_with(' ')) piece.remove_suffix(1);
    if (piece.empty() || piece.ends_with(": false") || piece.ends_with(": 1 = 0")) continue;
    if (piece.starts_with("[]")) piece.remove_prefix(2);
    piece.remove_prefix(std::min(piece.find_first_not_of(" :"), piece.size()));
    text.append(text.empty() ? "" : "; ").append(piece.empty() ? "always" : piece);
  }
  return text.empty() ? "never" : text;
}

int dimension_of(const isl::set& set) {
  const isl::basic_set hull = isl::manage(isl_basic_set_remove_divs(set.affine_hull().release()));
  return static_cast<int>(set.tuple_dim() -
                          std::ranges::count(constraints_of(hull), true, &Constraint::equality));
}

int directions_of(const std::vector<isl::aff>& functions) {
  if (functions.empty()) return 0;
  isl::set level = isl::manage(isl_aff_get_domain_space(functions[0].get())).universe_set();
  for (const isl::aff& function : functions)
    level = level.intersect(isl::manage(isl_aff_zero_basic_set(slope_of(function).release())));
  return static_cast<int>(level.tuple_dim()) - dimension_of(level.project_out_all_params());
}

}  // namespace polyplay
