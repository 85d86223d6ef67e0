// The limits that the three kinds of exact value iteration share, and their entry points.
#pragma once

#include <functional>
#include <optional>

#include "exact/update/exact_update.hpp"
#include "solvers/exact/exact_methods.hpp"

namespace pinch {

/// A run whose limits reach inside an epoch, through an `EffortBudget`.
class ExactRun {
 public:
  ExactRun(Run& run, const ExactOptions& options);

  Run& run() { return *run_; }
  const ExactOptions& options() const { return options_; }
  EffortBudget& effort() { return effort_; }

  ExactUpdate make_update(const Model& model) {
    return {model, effort_, options_.algorithm, options_.variant};
  }

  /// Calls `work`, which ends early if the effort runs out.
  void attempt(const std::function<void()>& work);

  /// Publishes the state after an epoch, and says whether a limit ends the run. Bounds that meet at
  /// the start do not, since the value is wanted at every belief.
  bool report(const Progress& progress);

  StopReason stop_reason() const { return reason_.value_or(run_->limit_met().value_or(ending())); }
  Result finish(Policy policy, const Bounds& bounds) const;

 private:
  /// With an epsilon that was asked for, the end of the epochs is all the convergence there is.
  StopReason ending() const {
    return options_.epsilon > 0 ? StopReason::kConverged : StopReason::kStalled;
  }

  Run* run_;
  ExactOptions options_;
  EffortBudget effort_;
  std::optional<StopReason> reason_;
};

Result solve_finite_horizon(const Model& model, ExactRun& exact);
Result solve_discounted(const Model& model, ExactRun& exact);
Result solve_undiscounted(const Model& model, ExactRun& exact);

}  // namespace pinch
