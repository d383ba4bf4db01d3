// Where a run's inputs lie in its memory:
//
//     trace buffer | scalars | arrays, in order of declaration, each starting on a cache line | temporaries
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/model.h"
#include "run/site.h"
#include "support/points.h"

namespace polyplay::run {

/// A traced kernel writes the address of each array access here, from address 0.
inline constexpr std::uint32_t kTraceBytes = 1 << 16;

/// The keys of the scalars that a run has besides its inputs.
inline constexpr const char* kReturnCell = "return";  ///< If the function returns a number or a pointer.
inline constexpr const char* kRanCell = "ran";  ///< 1 once the original has run an instance of the region.
inline constexpr const char* kFallbackCell = "fallback";  ///< Bit 0 for the region's fallback, 1 for others'.

struct Datum {
  std::string name;
  std::string key;  ///< As in Site::keys.
  TypePtr element;
  long long element_bytes = 0;
  std::uint32_t start = 0;
  std::uint32_t bytes = 0;
  /// For an array: its first subscripts and its extents. What the source leaves open comes from the model.
  Point lower;
  Point shape;
  long long value = 0;      ///< Of an integer scalar.
  bool is_guessed = false;  ///< Nothing says how long this flat array is.
  bool is_result = true;    ///< It outlives the site, so both orders must leave it the same.

  bool is_array() const { return !shape.empty(); }
  /// Bytes from one subscript to the next in this dimension.
  long long stride(size_t dimension) const;
  /// The address of element [0]…[0], which may lie outside.
  long long origin() const;
};

struct Memory {
  std::vector<Datum> data;
  std::uint32_t end = 0;  ///< Where temporaries begin.

  const Datum* find(const std::string& key) const;
};

/// Puts the datum at `start`, and returns the next multiple of `alignment` after it. Throws Error past
/// limits::kRunBytes.
long long place(Datum& datum, long long start, int alignment);

/// The declared or recovered size of one dimension, if these values settle it.
std::optional<long long> extent_at(const Array& array, size_t dimension, const ParameterValues& values);

/// Lays out the inputs of the sites, matched by key; the first site is the one that `model` describes. An
/// integer without a value in `values` gets `otherwise`.
Memory plan_memory(const std::vector<const Site*>& sites, const Model& model, const ParameterValues& values,
                   long long otherwise, int line_bytes);

}  // namespace polyplay::run
