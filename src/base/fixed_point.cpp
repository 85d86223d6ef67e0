#include "base/fixed_point.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "base/anderson.hpp"
#include "base/iteration.hpp"
#include "base/sweep_abandoned.hpp"

namespace pinch {
namespace {

/// Turns the old values into the change. What is mere rounding counts as none, or a huge penalty
/// would drown the values that matter.
Residual measure(std::span<const double> values, std::span<double> old_then_change) {
  constexpr double kRounding = 4 * std::numeric_limits<double>::epsilon();
  Residual change;
  for (std::size_t index = 0; index < values.size(); ++index) {
    double step = values[index] - old_then_change[index];
    step = std::abs(step) > kRounding * std::abs(values[index]) ? step : 0;
    old_then_change[index] = step;
    change.rise = std::max(change.rise, step);
    change.fall = std::max(change.fall, -step);
  }
  return change;
}

}  // namespace

Residual iterate(std::span<double> values, const std::function<void()>& sweep,
                 const Precision& precision) {
  constexpr int kPatience = 20;
  std::vector<double> steps;
  std::vector<double> best;
  Residual least{.rise = std::numeric_limits<double>::infinity()};
  Anderson anderson;
  // Many systems settle in a few plain sweeps. Each failed acceleration earns twice as many more.
  long plain_stretch = 8;
  long plain_left = plain_stretch;

  for (int fruitless = 0;;) {
    steps.assign(values.begin(), values.end());
    try {
      sweep();
    } catch (const SweepAbandoned&) {
      if (!best.empty()) break;
      std::ranges::copy(steps, values.begin());
      return least;
    }
    const Residual change = measure(values, steps);
    if (change.size() < least.size() || best.empty()) {
      least = change;
      best.assign(values.begin(), values.end());
      fruitless = 0;
    } else {
      ++fruitless;
    }
    if (least.size() <= precision.tolerance) break;
    if (precision.stop && precision.stop()) break;

    if (plain_left > 0) {
      if (fruitless > kPatience / 4) break;  // A contraction fails to gain only through rounding.
      --plain_left;
    } else if (fruitless > kPatience) {
      std::ranges::copy(best, values.begin());
      anderson.forget();
      plain_left = plain_stretch *= 2;
      fruitless = 0;
    } else {
      anderson.extrapolate(values, steps, change.size());
    }
  }
  std::ranges::copy(best, values.begin());
  return least;
}

double solve_fixed_point(std::span<double> values, double discount, Side side,
                         const std::function<void()>& sweep, const Precision& precision) {
  const double leverage = discount / (1 - discount);
  const Residual least = iterate(
      values, sweep, {leverage > 0 ? precision.tolerance / leverage : HUGE_VAL, precision.stop});
  if (least.rise == HUGE_VAL) return least.rise;  // No sweep was finished.
  const double shift = side == Side::kAbove ? least.rise : side == Side::kBelow ? -least.fall : 0;
  for (double& value : values) value += leverage * shift;
  return leverage * (least.rise + least.fall);
}

}  // namespace pinch
