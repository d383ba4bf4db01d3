// Seeded damage to a text, for short runs of the fuzzers' checks.
#pragma once

#include <random>
#include <string>

namespace polyplay {

/// Cuts, overwrites or inserts a few bytes, mostly taken from `donor`, in up to three places.
inline std::string damaged(std::string text, const std::string& donor, std::mt19937& random) {
  for (auto edits = 1 + random() % 3; edits > 0; --edits) {
    const size_t at = random() % (text.size() + 1);
    const size_t from = random() % donor.size();
    std::string piece = donor.substr(from, random() % 12);
    if (random() % 8 == 0) piece = std::string(1, static_cast<char>(random()));
    text.replace(at, random() % 2 == 0 ? 0 : random() % 12, piece);
  }
  return text;
}

}  // namespace polyplay
