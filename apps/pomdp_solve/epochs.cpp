#include "pomdp_solve/epochs.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "bounds/safest_action.hpp"
#include "exact/pruning/excess.hpp"
#include "exact/pruning/prune.hpp"
#include "model/goals.hpp"
#include "solvers/exact/point_backups.hpp"

namespace pinch {
namespace {

constexpr double kDefaultTolerance = 1e-9;

/// How far two values differ beyond rounding.
double difference(double left, double right) {
  return std::max(0.0, std::abs(left - right) - kRelativeRounding * std::abs(left));
}

/// The largest distance from a vector to the nearest of the others, or infinity if above `limit`.
double largest_distance(const Vectors& vectors, const Vectors& others, double limit,
                        EffortBudget& effort) {
  double largest = 0;
  for (Index index = 0; index < vectors.size() && largest <= limit; ++index) {
    effort.spend(others.size() * 2 * EffortBudget::kScalar);
    double nearest = kInfinity;
    for (Index other = 0; other < others.size(); ++other) {
      double distance = 0;
      for (Index state = 0; state < vectors.length() && distance <= limit; ++state) {
        distance = std::max(distance, difference(vectors[index][state], others[other][state]));
      }
      if (distance <= limit) nearest = std::min(nearest, distance);
    }
    largest = std::max(largest, nearest);
  }
  return largest;
}

double largest_gap(const Vectors& left, const Vectors& right, double resolution,
                   EffortBudget& effort) {
  return std::max(largest_excess(left, right, resolution, effort).bound,
                  largest_excess(right, left, resolution, effort).bound);
}

double largest_gap_at(const SparseMatrix& beliefs, const Vectors& left, const Vectors& right,
                      EffortBudget& effort) {
  const DoubleTiles lefts = tiles_of(left);
  const DoubleTiles rights = tiles_of(right);
  double largest = 0;
  for (std::size_t row = 0; row < beliefs.rows(); ++row) {
    const SparseView belief = beliefs.row(row);
    effort.spend(belief.size() * (left.size() + right.size()));
    largest =
        std::max(largest, difference(lefts.highest(belief).score, rights.highest(belief).score));
  }
  return largest;
}

ValueFunction select(const ValueFunction& function, std::span<const Index> nodes) {
  ValueFunction selected;
  for (const Index node : nodes) {
    selected.stage.nodes.push_back(function.stage.nodes[node]);
    selected.witnesses.add_row(function.witnesses.row(node));
  }
  return selected;
}

/// Many beliefs share a vector, and sorting finds those faster than pruning would.
ValueFunction distinct_vectors(ValueFunction function, double epsilon, EffortBudget& effort) {
  sort_vectors(function);
  const std::vector<Node>& nodes = function.stage.nodes;
  std::vector<Index> firsts;
  for (Index node = 0; node < nodes.size(); ++node) {
    if (node == 0 || nodes[node].values != nodes[node - 1].values) firsts.push_back(node);
  }
  function = select(function, firsts);
  std::vector<Index> kept =
      prune(vectors_of(function.stage), function.witnesses, epsilon, effort).kept;
  std::ranges::sort(kept);
  return select(function, kept);
}

}  // namespace

Epochs::Epochs(const Model& model, ExactRun& exact, const StopRule& stopping)
    : model_(&model), exact_(&exact), criterion_(stopping.criterion) {
  const Request& request = exact.run().request();
  const double discount = model.discount();
  if (discount == 1 && !request.horizon) require_finite_total(model);

  // What one step may lose follows the finest of the rewards, so no penalty can raise it. It is the
  // same at any horizon, so that chained runs give the vectors of one long run.
  const double step_loss =
      std::max(exact.run().target_gap({}), 1e-13 * std::abs(model.max_reward()));
  const double prunings = 2.0 * model.observations() + 1;
  epsilon_ = exact.options().epsilon > 0 ? exact.options().epsilon : step_loss / prunings;
  const double delta = stopping.delta.value_or(std::min(kDefaultTolerance, step_loss));
  threshold_ = discount == 0 ? kInfinity : delta * (1 - discount) / (2 * discount);
  if (discount == 1 && !request.horizon) threshold_ = delta;

  for (const Belief& belief : request.beliefs) grid_.add_row(belief);
  rising_ = grid_.rows() > 0 && discount < 1 && !request.horizon && request.terminal_values.empty();
  for (const auto& values : request.terminal_values) {
    function_.stage.nodes.push_back({.values = values});
  }
  if (request.terminal_values.empty()) {
    const SafestAction safest(model);
    function_.stage.nodes = {safest.node(model, rising_ ? safest.reward / (1 - discount) : 0)};
  }
}

void Epochs::step() {
  EffortBudget& effort = exact_->effort();
  const Vectors later = vectors_of(function_.stage);
  if (grid_.rows() == 0 && !update_) update_.emplace(exact_->make_update(*model_));
  ValueFunction next = update_ ? update_->apply(later, epsilon_) : back_up_grid(later);
  const Vectors now = vectors_of(next.stage);
  const double change = measure_change(now, later);
  most_change_ =
      count_ == 0 ? largest_gap(now, later, epsilon_, effort) : model_->discount() * most_change_;

  change_ = change;
  // Pruning can keep a few vectors coming and going long after the value has settled.
  const bool overdue = most_change_ <= threshold_ / 1000;
  converged_ = overdue || change <= (criterion_ == StopCriterion::kExact && update_
                                         ? std::min(epsilon_, kDefaultTolerance)
                                         : threshold_);
  previous_ = std::exchange(function_, std::move(next)).stage;
  ++count_;
}

ValueFunction Epochs::back_up_grid(const Vectors& later) const {
  EffortBudget& effort = exact_->effort();
  ValueFunction next{point_backups(*model_, function_.stage, grid_, {}, 0, effort), grid_};
  if (rising_) {
    const Stage old =
        count_ == 0 ? function_.stage
                    : close_graph(*model_, function_, vectors_of(previous_), epsilon_, effort);
    const DoubleTiles tiles = tiles_of(later);
    for (std::size_t row = 0; row < grid_.rows(); ++row) {
      effort.spend(grid_.row(row).size() * tiles.size());
      const DoubleTiles::Hit best = tiles.highest(grid_.row(row));
      Node& node = next.stage.nodes[row];
      if (dot(grid_.row(row), node.values) < best.score - epsilon_ / 1000) {
        node = old.nodes[best.index];
      }
    }
  }
  return distinct_vectors(std::move(next), epsilon_, effort);
}

double Epochs::measure_change(const Vectors& now, const Vectors& before) const {
  EffortBudget& effort = exact_->effort();
  if (!update_) return largest_gap_at(grid_, now, before, effort);
  if (criterion_ == StopCriterion::kBellman) {
    return largest_gap(now, before, threshold_ / 2, effort);
  }
  if (criterion_ == StopCriterion::kExact && now.size() != before.size()) return kInfinity;
  return largest_distance(now, before, std::max(kDefaultTolerance, threshold_), effort);
}

Stage Epochs::closed() const {
  EffortBudget unlimited;
  return close_graph(*model_, function_, vectors_of(previous_), epsilon_, unlimited);
}

}  // namespace pinch
