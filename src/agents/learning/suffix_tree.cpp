#include "agents/learning/suffix_tree.hpp"

#include <algorithm>

namespace pinch {

void SuffixTree::add(std::span<const Index> key, Index row) {
  Index node = 0;
  for (std::size_t place = key.size(); place-- > 0;) {
    const Index symbol = key[place];
    std::vector<Branch>& branches = nodes_[node].branches;
    const auto branch = std::ranges::lower_bound(branches, symbol, {}, &Branch::symbol);
    if (branch != branches.end() && branch->symbol == symbol) {
      node = branch->node;
    } else {
      node = static_cast<Index>(nodes_.size());
      branches.insert(branch, {symbol, node});
      nodes_.emplace_back();
    }
  }
  nodes_[node].row = row;
}

Index SuffixTree::longest(std::span<const Index> history) const {
  const TreeNode* node = nodes_.data();
  Index row = node->row;
  for (std::size_t place = history.size(); place-- > 0;) {
    const Index symbol = history[place];
    const auto branch = std::ranges::lower_bound(node->branches, symbol, {}, &Branch::symbol);
    if (branch == node->branches.end() || branch->symbol != symbol) break;
    node = &nodes_[branch->node];
    if (node->row != kNone) row = node->row;
  }
  return row;
}

}  // namespace pinch
