// Prints one MLIR function as C.
//
// A statement of the model should be a store with all that it computes, so an operation is written out where
// its result is used, as long as no store lies between. Otherwise its result is a variable.
//
//     %x = affine.load %A[%i] : memref<8xf32>
//     %y = arith.mulf %x, %x : f32                 B[i] = A[i] * A[i];
//     affine.store %y, %B[%i] : memref<8xf32>
//
// A loop's iter_arg and its result are one variable. An unknown operation is a call that may do anything.
#pragma once

#include "frontend/mlir/arithmetic.h"
#include "program/program.h"

namespace polyplay::mlir {

/// What the functions of one file share. Offsets, also those in `module`, are from the start of `code`.
struct Translation {
  std::string_view file;
  Module& module;
  Arithmetic& arithmetic;
  const std::set<std::string>& pure;
  std::map<std::string, std::string>
      callees;                           ///< The C name of each function that can be called, by its own.
  std::set<std::string> function_names;  ///< In C.
  CText code;
  std::vector<Obstacle> kept;        ///< Their ranges are in `code`.
  std::vector<Obstacle> lost_loops;  ///< Likewise.
};

void print_function(const Operation& function, const std::string& name, Translation& out);

}  // namespace polyplay::mlir
