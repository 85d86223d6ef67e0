// Finds the longest of some keys that a history ends with.
#pragma once

#include <span>
#include <vector>

#include "pinch/sparse.hpp"

namespace pinch {

/// Keys and histories are written oldest first, so the tree reads them backwards.
class SuffixTree {
 public:
  void add(std::span<const Index> key, Index row);

  /// The row of the longest key that ends the history, or `kNone`.
  Index longest(std::span<const Index> history) const;

 private:
  struct Branch {
    Index symbol;
    Index node;
  };

  struct TreeNode {
    Index row = kNone;
    std::vector<Branch> branches;  ///< Ascending by symbol.
  };

  std::vector<TreeNode> nodes_{1};
};

}  // namespace pinch
