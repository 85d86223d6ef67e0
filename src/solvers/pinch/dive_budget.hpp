// Decides how much to dive. Dives find the long plans that raise the lower bound of a narrow
// search, but their points do little for the upper one, so the budget follows which bound is
// moving.
#pragma once

#include <algorithm>
#include <cmath>

#include "solvers/pinch/tuning.hpp"
#include "solvers/run.hpp"

namespace pinch::pinching {

class DiveBudget {
 public:
  /// Notes a round in which the graph grew by this share. Old rounds fade as the graph grows.
  void observe(const Bounds& before, const Bounds& after, double growth) {
    const double kept = std::exp(-2 * growth);
    rise_ = kept * rise_ + (*after.lower - *before.lower);
    fall_ = kept * fall_ + (*before.upper - *after.upper);
  }

  /// Earns steps for a round of this breadth, and returns how many dives they pay for.
  std::size_t divers(std::size_t breadth) {
    const double steps = std::min(
        tuning::kMostDiveSteps,
        tuning::kFewestDiveSteps + tuning::kDiveStepsPerRise * rise_ / std::max(fall_, 1e-300));
    allowance_ = std::min(allowance_, 0.0) + steps * static_cast<double>(breadth);
    if (allowance_ <= 0) return 0;
    // Fewer outings with more divers fill the threads; the debt delays the next.
    const std::size_t company = std::min<std::size_t>(3, breadth / 6);
    return 1 + company + static_cast<std::size_t>(allowance_ / tuning::kUsualDiveLength);
  }

  void spend(std::size_t steps) { allowance_ -= static_cast<double>(steps); }

 private:
  double rise_ = 0;
  double fall_ = 0;
  double allowance_ = 0;
};

}  // namespace pinch::pinching
