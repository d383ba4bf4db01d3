// C taken as far as its model, and ways to look at one.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include "frontend/frontend.h"
#include "model/model.h"

namespace polyplay {

struct Modelled {
  explicit Modelled(const std::string& source, const ModelOptions& options = {}) {
    program.sources.add({"test.c", source, {}});
    std::set<std::string> wanted_files;
    read_c(program, {}, wanted_files);
    model = build_model(program, options);
  }

  const Scop& scop() const { return model.regions.at(0); }
  const Statement& statement(size_t index = 0) const { return scop().statements.at(index); }
  std::string text(SourceRange range) const { return std::string(program.sources.text(range)); }

  std::string text_of(size_t index = 0) const { return to_c(program.sources, statement(index).body); }

  /// All of one statement's accesses of one kind.
  isl::union_map accesses(Access::Kind kind, size_t index = 0) const {
    isl::union_map all = isl::union_map::empty(isl_context());
    for (const Access& access : statement(index).accesses) {
      if (access.kind == kind) all = all.unite(access.relation);
    }
    return all;
  }

  testing::AssertionResult has_domain(const std::string& expected, size_t index = 0) const {
    const isl::set wanted = isl::set(isl_context(), expected).intersect_params(scop().valid());
    if (statement(index).domain.intersect_params(scop().valid()).is_equal(wanted))
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the domain is " << to_text(statement(index).domain);
  }

  testing::AssertionResult has(Access::Kind kind, const std::string& expected, size_t index = 0) const {
    const isl::set runs = statement(index).domain.intersect_params(scop().valid());
    const isl::union_map wanted =
        isl::union_map(isl_context(), expected).intersect_domain(isl::union_set(runs));
    if (accesses(kind, index).intersect_domain(isl::union_set(runs)).is_equal(wanted))
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the accesses are " << to_text(accesses(kind, index));
  }

  /// Compares the parameter values for which the original code has to run.
  testing::AssertionResult fails_for(const std::string& expected) const {
    const isl::set fails = scop().context.subtract(scop().valid());
    if (fails.is_equal(isl::set(isl_context(), expected).intersect(scop().context)))
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "it fails for " << to_text(fails.gist(scop().context));
  }

  Program program;
  Model model;
};

/// The body of a function with 64-bit `n` and `m`, and an array `A`.
inline Modelled in_function(const std::string& body) {
  return Modelled("void f(long n, long m, double* A) {\n" + body + "\n}");
}

/// The body of the loop over i from 0 to n.
inline Modelled in_loop(const std::string& body) {
  return in_function("for (long i = 0; i < n; i++) {" + body + "}");
}

/// The error that the source gets, with the text that it points at in place of its notes.
inline Diagnostic refusal(const std::string& source) {
  try {
    const Modelled modelled(source);
  } catch (Error& error) {
    const SourceRange range = error.diagnostic.range;
    error.diagnostic.notes = {source.substr(range.begin, range.end - range.begin)};
    return error.diagnostic;
  }
  return {.code = "modelled", .notes = {""}};
}

}  // namespace polyplay
