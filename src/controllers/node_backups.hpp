// Point-based backups against the nodes of a small controller, which each value every state.
#pragma once

#include <span>
#include <vector>

#include "base/fixed_point.hpp"
#include "kernels/rows.hpp"
#include "model/belief.hpp"
#include "policy/backup.hpp"

namespace pinch {

/// Keeps the values that the nodes had when it was made. Each thread needs its own.
class NodeBackups {
 public:
  NodeBackups(const Model& model, const StochasticController& controller);
  NodeBackups(const NodeBackups&) = delete;  // `backup_` points into it.
  NodeBackups& operator=(const NodeBackups&) = delete;

  /// The value of each node at a belief, which need not sum to one. Lasts until the next call.
  std::span<const double> values(SparseView belief);
  Best best(SparseView belief);

  struct Choice {
    Index action = kNone;
    double value = -kInfinity;
  };
  /// The best action at a belief, if the best node follows each observation.
  Choice best_action(SparseView belief);

  /// The node that acts so, with its values.
  Node back_up(SparseView belief, Index action);

 private:
  const Model* model_;
  Stage nodes_;
  RowTable by_state_;
  std::vector<double> sums_;
  Blocks blocks_;
  BeliefUpdater updater_;
  Backup backup_;
};

/// The one-node controller that is best at the start.
StochasticController best_blind_node(const Model& model, const Precision& precision);

}  // namespace pinch
