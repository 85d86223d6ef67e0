#include "solvers/exact/discounted.hpp"

#include <algorithm>
#include <cmath>

#include "bounds/informed_bounds.hpp"
#include "bounds/safest_action.hpp"
#include "controllers/policy_value.hpp"
#include "exact/pruning/excess.hpp"
#include "exact/pruning/prune.hpp"
#include "policy/controller.hpp"
#include "solvers/exact/point_backups.hpp"

namespace pinch {
namespace {

/// Gives each belief the better of its two vectors, and returns the largest gain.
double raise(Stage& best, const Stage& offered, const SparseMatrix& beliefs) {
  double largest = 0;
  for (std::size_t row = 0; row < beliefs.rows(); ++row) {
    const std::vector<double>& values = offered.nodes[row].values;
    const double gain =
        dot(beliefs.row(row), values) - dot(beliefs.row(row), best.nodes[row].values);
    if (gain >= 0) best.nodes[row].values = values;
    largest = std::max(largest, gain);
  }
  return largest;
}

/// A change in value that rounding could account for.
double rounding_of(const ValueFunction& function) {
  double largest = 0;
  for (std::size_t row = 0; row < function.witnesses.rows(); ++row) {
    largest = std::max(
        largest, std::abs(dot(function.witnesses.row(row), function.stage.nodes[row].values)));
  }
  return 1e-12 * largest;
}

/// Early residuals are large, so this is the better bound for a run that is cut short. A try within
/// a work limit is of use only if it converges, and does without.
double informed_ceiling(const Model& model, ExactRun& exact) {
  Run& run = exact.run();
  const std::size_t bytes = kFixedPointBytesPerValue * model.states() * model.actions();
  if (exact.options().work_limit || !run.fits(bytes)) return kInfinity;
  Precision precision = run.precision();
  precision.tolerance = run.target_gap();
  return start_value(to_policy(fast_informed_bound(model, std::nullopt, precision), false), model);
}

}  // namespace

DiscountedIteration::DiscountedIteration(const Model& model, ExactRun& exact)
    : model_(&model), exact_(&exact) {
  const SafestAction safest(model);
  lower_ = safest.reward / (1 - model.discount());
  controller_.nodes = {safest.node(model, lower_)};
  vectors_ = vectors_of(controller_);
}

void DiscountedIteration::step(double target) {
  if (!update_) update_.emplace(exact_->make_update(*model_));
  const double old_gap = upper_ - lower_;
  choose_epsilon(target);
  if (!closed_.nodes.empty()) improve();

  function_ = update_->apply(vectors_, epsilon_);
  residual_ =
      largest_excess(vectors_of(function_.stage), vectors_, epsilon_, exact_->effort()).bound;
  const double discount = model_->discount();
  const double error = (function_.loss + discount * residual_) / (1 - discount);
  // After a start as low as a huge penalty, the error cancels the value, and leaves its rounding.
  const double rounding = 100 * kRelativeRounding * error / (1 - discount);
  upper_ = std::min(upper_, start_value(function_.stage, *model_) + error + rounding);

  closed_ = close_graph(*model_, function_, vectors_, epsilon_, exact_->effort());
  evaluate(closed_, target);

  const double floor =
      std::max(update_->prunings() * exact_->options().epsilon, rounding_of(function_));
  idle_ = residual_ <= floor && upper_ - lower_ > 0.99 * old_gap ? idle_ + 1 : 0;
}

/// Pruning need not be finer than the target calls for, unless it alone keeps the residual up.
void DiscountedIteration::choose_epsilon(double target) {
  const double prunings = update_->prunings();
  double fine = std::min(epsilon_, target * (1 - model_->discount()) / prunings / 2);
  if (residual_ <= prunings * epsilon_ && residual_ < kInfinity) {
    fine = std::min(fine, epsilon_ / 4);
  }
  const double coarse = residual_ < kInfinity ? residual_ / prunings / 10 : 0;
  epsilon_ = std::max({exact_->options().epsilon, fine, coarse});
}

/// Every vector found is at most the value of some policy, and the last update's stay among them,
/// so this can only help.
void DiscountedIteration::improve() {
  constexpr int kRounds = 30;
  constexpr int kRoundsPerEvaluation = 3;
  const SparseMatrix& beliefs = function_.witnesses;
  Stage best = function_.stage;
  raise(best, closed_, beliefs);
  for (int round = 1; round <= kRounds; ++round) {
    closed_ = point_backups(*model_, best, beliefs, closed_, epsilon_ / 100, exact_->effort());
    const double gain = raise(best, closed_, beliefs);
    if (round % kRoundsPerEvaluation != 0) continue;
    if (gain <= epsilon_ / 10) break;
    evaluate(closed_, 0);
    raise(best, closed_, beliefs);
  }
  Vectors vectors = vectors_of(best);
  for (const Node& node : function_.stage.nodes) vectors.add(node.values);
  vectors_ = vectors.select(prune(vectors, beliefs, epsilon_, exact_->effort()).kept);
}

/// Takes the controller as the result if it is better, or within `target` of the upper bound.
void DiscountedIteration::evaluate(Stage& controller, double target) {
  const auto spend = [&] {
    exact_->effort().spend(backup_work(*model_, controller.nodes.size()));
    return false;
  };
  evaluate_controller(*model_, Blocks(model_->states()), controller, {epsilon_ / 10, spend});
  const double value = start_value(controller, *model_);
  if (value >= std::min(lower_, upper_ - target)) {
    controller_ = Stage(controller);  // A copy that fails must leave the old one whole.
    lower_ = value;
  }
}

Result solve_discounted(const Model& model, ExactRun& exact) {
  Run& run = exact.run();
  DiscountedIteration iteration(model, exact);
  const double ceiling = model.max_reward() / (1 - model.discount());
  double informed = kInfinity;
  const auto bounds = [&](double cap) {
    return Bounds{iteration.lower(), std::min({iteration.upper(), ceiling, cap})};
  };
  exact.attempt([&] {
    for (std::int64_t epoch = 0;; ++epoch) {
      const std::size_t nodes = iteration.controller().nodes.size();
      run.reserve(nodes, nodes * model.states());
      const bool limited =
          exact.report({.iteration = epoch, .bounds = bounds(informed), .vectors = nodes});
      if (limited || iteration.settled()) return;
      if (run.close_enough({iteration.lower(), iteration.upper()})) return;
      if (epoch == 0) informed = informed_ceiling(model, exact);
      iteration.step(run.target_gap());
    }
  });
  Result result = exact.finish(stationary_policy(model.states(), iteration.controller().nodes),
                               bounds(informed));
  // The informed bound holds at the start alone, so it has no say in whether the run has converged.
  if (!run.close_enough(bounds(kInfinity))) result.stop_reason = exact.stop_reason();
  return result;
}

}  // namespace pinch
