// The linear program of bounded policy iteration, for one node: find the mixture of backed-up plans
// that is in no state worse than the node, and best at a given belief.
//
// The plans are too many to list, so they are generated: the duals shift the belief, and the best
// plan there is a point-based backup.
#pragma once

#include <functional>
#include <optional>

#include "controllers/node_backups.hpp"

namespace pinch {

struct NodeImprovement {
  std::optional<StochasticNode> node;  ///< Empty if no mixture gains the tolerance.
  /// Where the backed-up value function then touches the node's vector.
  Belief tangent;
};

/// `weights` is a belief that holds every state possible.
NodeImprovement improve_node(const StochasticNode& node, SparseView weights, NodeBackups& backups,
                             double tolerance, const std::function<bool()>& stop);

}  // namespace pinch
