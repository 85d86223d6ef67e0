// Sorts items by a small symbol, in time that follows their number.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "pinch/sparse.hpp"

namespace pinch {

template <typename Item>
class SymbolGroups {
 public:
  struct Group {
    Index symbol;
    std::span<Item> items;
  };

  /// Rearranges the items into groups, each in the order that they had. Those whose symbol is
  /// `kNone` go last, into no group.
  template <typename SymbolOf>
  std::vector<Group> split(std::span<Item> items, const SymbolOf& symbol_of) {
    std::vector<Group> groups;
    symbols_.clear();
    for (const Item& item : items) {
      const Index symbol = symbols_.emplace_back(symbol_of(item));
      if (symbol == kNone) continue;
      if (symbol >= places_.size()) places_.resize(symbol + 1);
      if (places_[symbol]++ == 0) groups.push_back({symbol, {}});
    }
    std::size_t rest = 0;
    for (Group& group : groups) {
      group.items = items.subspan(rest, std::exchange(places_[group.symbol], rest));
      rest += group.items.size();
    }
    if (!groups.empty() && groups[0].items.size() < items.size()) {
      copy_.assign(items.begin(), items.end());
      for (std::size_t at = 0; at < copy_.size(); ++at) {
        items[symbols_[at] == kNone ? rest++ : places_[symbols_[at]]++] = copy_[at];
      }
    }
    for (const Group& group : groups) places_[group.symbol] = 0;
    return groups;
  }

 private:
  std::vector<Index> symbols_;
  std::vector<std::size_t> places_;  ///< By symbol; all zero between calls.
  std::vector<Item> copy_;
};

}  // namespace pinch
