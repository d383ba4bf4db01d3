// isl's sets, functions and AST expressions as terms.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "codegen/ir/term.h"
#include "support/isl.h"

namespace polyplay::codegen {

/// What each of isl's identifiers stands for.
using Environment = std::map<std::string, Term>;

Wide to_wide(const isl::val& number);
isl::val from_wide(Wide number);

Term to_term(const isl::ast_expr& expr, const Environment& names);

/// Tests for membership of a set of parameter values. It is right within `context`.
Term condition_for(const isl::set& parameters, const isl::set& context, const Environment& names);

/// A function of the parameters. It is right within `context`, where the function is defined.
Term value_for(const isl::pw_aff& function, const isl::set& context, const Environment& names);

/// A function of a statement's iterators, converted once and then applied to each printed instance.
class InstanceFunction {
 public:
  InstanceFunction(const isl::pw_aff& function, const isl::set& domain);
  Term at(const std::vector<Term>& iterators, Environment parameters) const;

 private:
  std::optional<isl::ast_expr> expr_;  ///< Absent for a function that is defined nowhere.
};

/// Sets isl's options for the shape of generated code, and makes a builder.
isl::ast_build make_ast_build(const isl::set& context);

}  // namespace polyplay::codegen
