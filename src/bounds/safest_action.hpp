// The crudest lower bound, which needs no equation solved.
#pragma once

#include "pinch/policy.hpp"

namespace pinch {

/// The action whose worst reward is best, and that reward.
struct SafestAction {
  explicit SafestAction(const Model& model);

  /// A node that takes the action, is worth `value` in every state, and links to node 0.
  Node node(const Model& model, double value) const;

  Index action = 0;
  double reward = -kInfinity;
};

}  // namespace pinch
