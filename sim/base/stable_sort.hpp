#pragma once

#include <algorithm>
#include <functional>
#include <list>
#include <vector>

namespace warpscope {

/// As `std::ranges::stable_sort`, which in libstdc++ 12 uses a function that clang warns of as deprecated.
template <typename T, typename Key, typename Order = std::less<>>
void stableSortBy(std::vector<T>& items, Key key, Order order = {}) {
  std::list<T> sorted(items.begin(), items.end());
  sorted.sort([&](const T& a, const T& b) { return order(std::invoke(key, a), std::invoke(key, b)); });
  std::ranges::move(sorted, items.begin());
}

}  // namespace warpscope
