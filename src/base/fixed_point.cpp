#include "base/fixed_point.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "base/anderson.hpp"
#include "base/sweep_abandoned.hpp"

namespace pinch {
namespace {

struct Change {
  double rise = 0;
  double fall = 0;

  double size() const { return std::max(rise, fall); }
};

/// Turns the old values into the change. What is mere rounding counts as none, or a huge penalty
/// would drown the values that matter.
Change measure(std::span<const double> values, std::span<double> old_then_change) {
  constexpr double kRounding = 4 * std::numeric_limits<double>::epsilon();
  Change change;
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

double solve_fixed_point(std::span<double> values, double discount, Side side,
                         const std::function<void()>& sweep, const Precision& precision) {
  constexpr int kPatience = 20;
  const double leverage = discount / (1 - discount);
  std::vector<double> steps;
  std::vector<double> best;
  Change least{.rise = std::numeric_limits<double>::infinity()};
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
      return std::numeric_limits<double>::infinity();
    }
    const Change change = measure(values, steps);
    if (change.size() < least.size() || best.empty()) {
      least = change;
      best.assign(values.begin(), values.end());
      fruitless = 0;
    } else {
      ++fruitless;
    }
    if (least.size() * leverage <= precision.tolerance) break;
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
  const double shift = side == Side::kAbove ? least.rise : side == Side::kBelow ? -least.fall : 0;
  std::ranges::transform(best, values.begin(),
                         [&](double value) { return value + leverage * shift; });
  return leverage * (least.rise + least.fall);
}

}  // namespace pinch
