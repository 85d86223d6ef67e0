#include "solvers/default_gap.hpp"

#include <algorithm>
#include <cmath>

namespace pinch {
namespace {

constexpr double kShare = 1e-6;

double finest_reward_of(const Model& model) {
  const double rounding = 1e-13 * std::abs(model.max_reward());
  double finest = kInfinity;
  for (const double reward : model.data().rewards) {
    if (reward != 0) finest = std::min(finest, std::abs(reward));
    const double shortfall = model.max_reward() - reward;
    if (shortfall > rounding) finest = std::min(finest, shortfall);
  }
  return std::isfinite(finest) ? finest : 0;
}

}  // namespace

double least_size(const Bounds& bounds) {
  const double lower = bounds.lower.value_or(bounds.upper.value_or(0));
  const double upper = bounds.upper.value_or(lower);
  return std::max({lower, -upper, 0.0});
}

DefaultGap::DefaultGap(const Model& model)
    : max_reward_(model.max_reward()), finest_reward_(finest_reward_of(model)) {}

double DefaultGap::at(const Bounds& bounds, double steps) const {
  if (!bounds.lower && !bounds.upper) return kShare * finest_reward_;
  double size = least_size(bounds);
  if (std::isfinite(steps)) {
    // What every step pays whatever is done says nothing of a policy, so a value that is nearer to
    // the most that could be earned than to zero is measured from there.
    const double value = bounds.lower ? *bounds.lower : *bounds.upper;
    size = std::min(size, max_reward_ * steps - value);
  }
  return kShare * std::max(size, kShare * finest_reward_);
}

}  // namespace pinch
