// A stable sort whose code all callers share. Each use of std::sort adds kilobytes to the download, and its
// order of equals differs from one standard library to another.
#pragma once

#include <functional>
#include <vector>

namespace polyplay {

/// 0 to `count` - 1, in the order that `less` gives them.
std::vector<size_t> sorted_indices(size_t count, const std::function<bool(size_t, size_t)>& less);

template <class Item, class Less>
void sort_with(std::vector<Item>& items, const Less& less) {
  std::vector<Item> sorted;
  for (const size_t k :
       sorted_indices(items.size(), [&](size_t a, size_t b) { return less(items[a], items[b]); }))
    sorted.push_back(std::move(items[k]));
  items = std::move(sorted);
}

template <class Item, class Key = std::identity>
void sort_by(std::vector<Item>& items, const Key& key = {}) {
  sort_with(items, [&](const Item& a, const Item& b) { return std::invoke(key, a) < std::invoke(key, b); });
}

}  // namespace polyplay
