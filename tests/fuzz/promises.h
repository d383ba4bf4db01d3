// What the fuzz targets share. A broken promise is a std::logic_error; a located Error is a right answer.
#pragma once

#include <stdexcept>
#include <string>

namespace polyplay::fuzz {

inline void require(bool holds, const char* promise, const std::string& evidence = {}) {
  if (!holds) throw std::logic_error(std::string(promise) + "\n" + evidence);
}

}  // namespace polyplay::fuzz
