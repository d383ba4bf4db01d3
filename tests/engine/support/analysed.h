// A C source taken as far as its dependences, for tests.
#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "dependence/dependences.h"
#include "frontend/frontend.h"
#include "model/model.h"

namespace polyplay {

/// Throws Error as the stages do.
struct Analysed {
  explicit Analysed(const std::string& source, const ModelOptions& options = {});

  std::unique_ptr<Program> program;
  Model model;
  Scop scop;  ///< The first region.
  Dependences dependences;
};

}  // namespace polyplay
