// How a variable of the Program stands for something of C++'s.
//
// The model knows only C's variables, so the C++ front end gives it one for each value that a kernel takes
// from an object. With `std::vector<double> &v`, the `v[i]` of `i < v.size()` subscripts a pointer whose
// value is `v.data()`, and the bound is an integer whose value is `v.size()`. No region assigns such a
// variable.
#pragma once

#include <string>

namespace polyplay {

struct Variable;

struct StandIn {
  /// C++ for its value, which names only accessible members and binds as a postfix expression does.
  std::string value;
  /// For a pointer: C++ that takes its subscripts, as `v` does. Empty where nothing accessible does.
  std::string elements;

  /// It is a reference that a function declares, and holds the last subscript of what that is bound to: `j`
  /// for `double &c = C[i][j]`. If the reference is bound to anything else, it holds the address.
  bool is_reference = false;
  bool is_one_object = false;  ///< It points at one number or structure, and has no subscript but 0.
  bool may_change = false;  ///< By a call that the model cannot see into, such as one that resizes a vector.
  bool may_fault = false;   ///< `value` follows a pointer, or calls an accessor that needs an element.
  /// It is a private stride, measured as `&m(1, 0) - &m(0, 0)`. That needs a second row, which exists only
  /// where the original multiplies the stride by something other than 0.
  bool is_measured = false;
  int lengths = 0;                 ///< Of how many private lengths such a stride is the product.
  bool is_member_address = false;  ///< It points at a data member, and so never into a vector of numbers.

  /// For the storage of a vector: how many vectors nest, counting that one. Otherwise 0. The rows of a nested
  /// vector have a type with no length, since they lie anywhere.
  int vector_depth = 0;
  std::string owner;        ///< C++ for that vector, or if it is private, for the object that holds it.
  bool hides_rows = false;  ///< It is private, and its class hands out no reference to one of its rows.
  /// The named object that it is a part of. Different vectors of one root are different objects.
  const Variable* root = nullptr;
  bool root_is_object = false;  ///< The root is no reference, and so is not the same as another such root.
};

}  // namespace polyplay
