#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace pinch {

/// Keeps, in order, the `count` items of most `worth`; of equals, the first.
template <typename Item>
void keep_worthiest(std::vector<Item>& items, std::size_t count) {
  if (items.size() <= count) return;
  std::vector<double> worths;
  worths.reserve(items.size());
  for (const Item& item : items) worths.push_back(item.worth);
  const auto last = worths.begin() + static_cast<std::ptrdiff_t>(count - 1);
  std::nth_element(worths.begin(), last, worths.end(), std::greater<>());
  auto ties = std::count(worths.begin(), last + 1, *last);
  std::size_t kept = 0;
  for (const Item& item : items) {
    if (item.worth > *last || (item.worth == *last && ties-- > 0)) items[kept++] = item;
  }
  items.resize(kept);
}

}  // namespace pinch
