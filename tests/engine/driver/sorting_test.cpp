#include "support/sorting.h"

#include <gtest/gtest.h>

#include <map>

namespace polyplay {
namespace {

TEST(SortBy, KeepsTheOrderOfEqualsAtEveryLength) {
  for (int length = 0; length < 40; ++length) {
    std::vector<std::pair<int, int>> items;
    std::multimap<int, int> expected;
    for (int k = 0; k < length; ++k) expected.insert(items.emplace_back(k * k % 7, k));
    sort_by(items, &std::pair<int, int>::first);
    EXPECT_EQ(items, decltype(items)(expected.begin(), expected.end()));
  }
}

}  // namespace
}  // namespace polyplay
