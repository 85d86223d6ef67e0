#include "solvers/pinch/interpolation.hpp"

#include <algorithm>

#include "solvers/pinch/tuning.hpp"

namespace pinch::pinching {
namespace {

constexpr double kTolerance = 1e-9;
constexpr double kLeastPrice = 1e-6;  // Below this, a scan in floats sees only its own rounding.

}  // namespace

void Interpolator::open(SparseView belief) {
  reciprocals_.resize(belief.size());
  for (Index row = 0; row < belief.size(); ++row) {
    row_of_[belief[row].index] = row;
    reciprocals_[row] = 1 / std::max(belief[row].value, 1e-300);
  }
  columns_.clear();
  result_.points.clear();
}

/// Rows are scaled so that each state has capacity one. The first column is the fall of the largest
/// action, which each action's row keeps within that action's own fall plus its head start.
void Interpolator::start_lp(const Problem& problem) {
  const double top = *std::max_element(problem.planes.begin(), problem.planes.end());
  unit_ = top - problem.lower;
  actions_.clear();
  column_.assign(problem.belief.size(), 1);
  for (Index action = 0; action < problem.planes.size(); ++action) {
    if (problem.planes[action] <= problem.lower) continue;
    actions_.push_back(action);
    column_.push_back((top - problem.planes[action]) / unit_);
  }
  lp_.reset(column_);
  std::fill(column_.begin(), column_.end(), 0);
  std::fill_n(column_.rbegin(), actions_.size(), 1);
  lp_.add_column(column_, 1);
}

/// Leaves the point, scaled by rows, in `column_`. Zero if it does not fit.
double Interpolator::ratio_of(SparseView point) {
  column_.assign(reciprocals_.size() + actions_.size(), 0);
  double largest = 0;
  for (const auto& [state, mass] : point) {
    const Index row = row_of_[state];
    if (row == kNone) return 0;
    column_[row] = mass * reciprocals_[row];
    largest = std::max(largest, column_[row]);
  }
  return 1 / largest;
}

void Interpolator::add_column(const PointSet& points, Index slot) {
  fit_.ratios[slot] = 0;  // So that pricing does not offer it again.
  const double ratio = ratio_of(points.belief(slot));
  if (ratio == 0) return;
  const std::size_t states = reciprocals_.size();
  for (std::size_t row = 0; row < states; ++row) column_[row] *= ratio;
  const std::span<const double> depths = points.depths(slot);
  const double scale = ratio / unit_;
  for (std::size_t row = 0; row < actions_.size(); ++row) {
    column_[states + row] = -scale * depths[1 + actions_[row]];
  }
  lp_.add_column(column_, tuning::kDepthBonus * scale * depths[0]);
  columns_.push_back({slot, ratio});
}

/// Finds the points with the highest reduced cost, in units of depth.
void Interpolator::price(const PointSet& points, SparseView belief) {
  lp_.dual(solution_);
  prices_.assign(1, {points.depth_row(0), static_cast<float>(tuning::kDepthBonus)});
  for (const auto& [row, dual] : solution_) {
    if (row < belief.size()) {
      const double price = std::min(dual * unit_ * reciprocals_[row], 1e30);
      prices_.push_back({points.state_row(belief[row].index), static_cast<float>(-price)});
    } else {
      prices_.push_back(
          {points.depth_row(1 + actions_[row - belief.size()]), static_cast<float>(dual)});
    }
  }
  points.top(fit_, prices_, static_cast<float>(kLeastPrice * unit_), tuning::kColumnsPerPass,
             candidates_);
}

const Decomposition& Interpolator::decompose(const PointSet& points, const Problem& problem) {
  open(problem.belief);
  const bool open_gap = std::any_of(problem.planes.begin(), problem.planes.end(),
                                    [&](double plane) { return plane > problem.lower; });
  if (points.size() == 0 || !open_gap) return settle(points, problem.belief);

  start_lp(problem);
  points.fit(problem.belief, fit_);
  for (const Index slot : problem.hints) {
    if (fit_.ratios[slot] > 0) add_column(points, slot);
  }
  lp_.solve(kTolerance);
  for (int pass = 0; pass < problem.passes; ++pass) {
    price(points, problem.belief);
    if (candidates_.empty()) break;
    for (const Score& candidate : candidates_) add_column(points, candidate.column);
    if (lp_.solve(kTolerance) != PackingLp::Status::kOptimal) break;
  }

  lp_.primal(solution_);
  for (const auto& [column, amount] : solution_) {
    if (column == 0) continue;
    const auto [slot, ratio] = columns_[column - 1];
    result_.points.push_back({slot, amount * ratio});
  }
  return settle(points, problem.belief);
}

const Decomposition& Interpolator::decompose_by(const PointSet& points, SparseView weights,
                                                SparseView belief) {
  open(belief);
  for (const Entry& weight : weights) {
    if (ratio_of(points.belief(weight.index)) > 0) result_.points.push_back(weight);
  }
  return settle(points, belief);
}

/// Checks the weights against the belief itself, whatever the LP's rounding did, shrinks them if
/// they overdraw it, and leaves the rest to the corners.
const Decomposition& Interpolator::settle(const PointSet& points, SparseView belief) {
  std::vector<double>& drawn = column_;
  drawn.assign(belief.size(), 0);
  for (const auto& [slot, weight] : result_.points) {
    for (const auto& [state, mass] : points.belief(slot)) drawn[row_of_[state]] += weight * mass;
  }
  double overdraft = 1;
  for (Index row = 0; row < belief.size(); ++row) {
    overdraft = std::max(overdraft, drawn[row] * reciprocals_[row]);
  }
  const double shrink = 1 / overdraft;
  for (Entry& point : result_.points) point.value *= shrink;

  result_.corners.clear();
  for (Index row = 0; row < belief.size(); ++row) {
    const double rest = belief[row].value - drawn[row] * shrink;
    if (rest > 0) result_.corners.push_back({belief[row].index, rest});
    row_of_[belief[row].index] = kNone;
  }
  return result_;
}

}  // namespace pinch::pinching
