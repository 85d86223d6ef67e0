// Picks the nodes that matter most from a large controller, in time that follows their number.
#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "model/belief.hpp"
#include "pinch/policy.hpp"

namespace pinch {

struct BusiestPart {
  struct Wish {
    Index exits;       ///< The first nodes, which are kept but not followed.
    std::size_t most;  ///< Beside those.
    /// How much a unit of time in a node, at a belief, matters.
    std::function<double(Index, SparseView)> weight;
    std::function<bool()> stop;
  };
  struct Arrivals {
    std::vector<double> masses;  ///< By state of the node's block.
    double worth = 0;
    bool kept = false;
  };

  /// The mean belief with which the kept nodes lead to this one; uniform if they never do.
  Belief belief(Index id, const Node& node, const Blocks& blocks) const;

  std::vector<Index> kept;
  std::unordered_map<Index, Arrivals> arrivals;
};

/// Walks from a start node for each root, always on to the node with most weight arrived so far.
BusiestPart busiest_part(const Model& model, const Blocks& blocks, const Stage& controller,
                         const std::vector<Index>& starts, const BusiestPart::Wish& wish);

}  // namespace pinch
