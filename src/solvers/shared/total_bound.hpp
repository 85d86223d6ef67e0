// The cheap upper bounds at discount 1 without a horizon.
#pragma once

#include "bounds/informed_bounds.hpp"
#include "model/goals.hpp"
#include "solvers/run.hpp"

namespace pinch {

/// A discount at which values are finite, and seldom far from the totals.
inline constexpr double kNearlyOne = 1 - 1e-5;

/// Returns nothing if it is stopped first.
inline std::optional<RowTable> total_upper_bound(const Model& model, const Run& run, StateSeen seen,
                                                 const std::function<bool()>& stop) {
  const Model discounted = with_discount(model, kNearlyOne);
  const Precision rough{run.target_gap(), stop};
  ActionValues guess = qmdp_bound(discounted, std::nullopt, rough);
  if (seen == StateSeen::kOneStepLate) guess = inform(discounted, std::move(guess), false, rough);
  const double value = start_value(to_policy(guess, false), model);
  const double tolerance = std::max(0.01 * run.target_gap({value, value}), 1e-12 * std::abs(value));
  return total_reward_bound(model, std::move(guess[0]), seen, {tolerance, stop});
}

}  // namespace pinch
