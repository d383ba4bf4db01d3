// Terms as MLIR: affine expressions wherever the dialect allows them, and `arith` operations elsewhere.
#pragma once

#include <functional>
#include <optional>

#include "codegen/ir/ranges.h"
#include "codegen/mlir/builder.h"

namespace polyplay::codegen::to_mlir {

class Indices {
 public:
  /// `read` gives the value of a symbol of the code, as an `index`.
  Indices(Builder& builder, std::function<Operand(int)> read) : builder_(builder), read_(std::move(read)) {}

  /// What is known where the builder stands.
  Ranges ranges;

  /// A term that stands for an `index` value.
  Term term_for(const Operand& value);

  Operand value(const Term& term, const std::string& wish = "");
  /// As an `i1`.
  Operand truth(const Term& condition);

  /// The term with the values in it as symbols, if it is an affine expression of valid dimensions and
  /// symbols. A part that is not affine still is one such symbol if the region's start can compute it.
  std::optional<Term> affine(const Term& term);
  /// Affine terms whose least (for kMin) or greatest (for kMax) is the term.
  std::optional<std::vector<Term>> affine_extreme(const Term& term, Term::Kind kind);
  /// Whether an affine term has no dimension in it.
  bool is_symbolic(const Term& term) const;

  /// These take affine terms. `%i + symbol(%n), 2`:
  std::string inline_list(const std::vector<Term>& terms) const;
  /// `affine_map<(d0)[s0] -> (d0 + s0, 2)>(%i)[%n]`, or a shorter form that a loop's bound may have:
  std::string bound(const std::vector<Term>& terms, const std::string& extreme) const;

  /// `affine_set<…>(%i)[%n]`, if the condition is one.
  std::optional<std::string> integer_set(const Term& condition);

 private:
  Term with_values(const Term& term);
  std::optional<Term> affine_part(const Term& term);
  std::string applied(const std::vector<Term>& terms, const std::vector<std::string>& tests = {}) const;
  std::vector<Operand> inputs_of(const std::vector<Term>& terms) const;
  Operand by_arithmetic(const Term& term);

  Builder& builder_;
  std::function<Operand(int)> read_;
  std::vector<Operand> values_;  ///< Symbol -1 - k stands for values_[k].
  std::map<std::pair<std::string, bool>, int> symbols_;
};

}  // namespace polyplay::codegen::to_mlir
