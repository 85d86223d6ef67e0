// The backup of one node: its reward plus the discounted vectors of the nodes that it links to.
#pragma once

#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "pinch/policy.hpp"

namespace pinch {

/// Holds scratch space, so each thread needs its own.
class Backup {
 public:
  Backup(const Model& model, const Blocks& blocks);

  /// Writes a value for each state of the node's block. Links lead into `later`; an observation
  /// without one leads to `later.outside`.
  void values(const Node& node, const Stage& later, std::span<double> out);

  /// The same without the reward and the discount.
  void expected_later(const Node& node, const Stage& later, std::span<double> out);

  /// Gives the node its values, and a link to `fallback(observation)` for each observation that can
  /// follow from its block and has none yet.
  void complete(Node& node, const Stage& later, const std::function<Index(Index)>& fallback);

 private:
  struct Target {
    const double* values = nullptr;
    Index block = kNone;
  };

  std::span<const Index> reach(const Node& node);

  const Model* model_;
  const Blocks* blocks_;
  std::vector<Target> targets_;  ///< By observation.
  std::vector<double> arrival_;  ///< The value of arriving in a state, before its observation.
  std::vector<char> is_reached_;
  std::unordered_map<std::size_t, std::vector<Index>> reached_;  ///< By block and action.
};

}  // namespace pinch
