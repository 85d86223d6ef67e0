// Exact value iteration without a horizon, at a discount below one.
//
// The Bellman residual of each update bounds the optimal value from above. The update's vectors,
// linked to one another and evaluated as a controller, bound it from below. Between updates, cheap
// backups at the witnesses and evaluations of the controller do the work of many epochs (Zhang and
// Zhang 2001; Hansen 1998), and pruning is only as fine as the residual calls for.
#pragma once

#include "solvers/exact/exact_run.hpp"

namespace pinch {

class DiscountedIteration {
 public:
  /// Does next to no work; `step` does the rest, and throws `EffortExhausted` if the effort runs
  /// out.
  DiscountedIteration(const Model& model, ExactRun& exact);

  /// One epoch on the way to bounds that are `target` apart.
  void step(double target);

  /// The best so far. It earns `lower`.
  const Stage& controller() const { return controller_; }
  double lower() const { return lower_; }
  /// From the residuals alone; infinite at first.
  double upper() const { return upper_; }

  /// Whether rounding, or the epsilon that was asked for, is all that keeps the bounds apart.
  bool settled() const { return idle_ >= 8; }

 private:
  void choose_epsilon(double target);
  void improve();
  void evaluate(Stage& controller, double target);

  const Model* model_;
  ExactRun* exact_;
  std::optional<ExactUpdate> update_;
  Stage controller_;
  double lower_;
  double upper_ = kInfinity;
  double epsilon_ = kInfinity;
  double residual_ = kInfinity;
  int idle_ = 0;
  Vectors vectors_;         ///< What the next update starts from.
  ValueFunction function_;  ///< The last update.
  Stage closed_;            ///< The same as an evaluated controller.
};

}  // namespace pinch
