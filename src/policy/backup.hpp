// The backup of one node: its reward plus the discounted vectors of the nodes that it links to.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "pinch/policy.hpp"
#include "policy/block_step.hpp"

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

  void arrive(const BlockStep::NoisyBlock& noisy, double outside);
  void arrive(Index state, Index action, double outside);

  const Model* model_;
  const Blocks* blocks_;
  std::vector<Target> targets_;  ///< By observation.
  std::vector<double> arrival_;  ///< The value of arriving in a state, before its observation.
  std::vector<double> block_arrival_;
  BlockSteps steps_;
};

}  // namespace pinch
