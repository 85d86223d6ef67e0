#include <cmath>
#include <vector>

#include "base/iteration.hpp"

namespace pinch {

bool bound_total_from_above(std::span<double> values, const std::function<void()>& sweep,
                            const Precision& precision) {
  constexpr double kRounding = 3e-14;
  // A rise that passes for rounding could add up to this share over a million steps.
  constexpr double kLeastMargin = 1e6 * kRounding;
  bool stopped = false;
  const auto stop = [&] { return stopped = stopped || (precision.stop && precision.stop()); };
  std::vector<double> before;
  const auto nothing_rises = [&](double rounding) {
    before.assign(values.begin(), values.end());
    sweep();
    return std::ranges::equal(values, before, [&](double now, double then) {
      return now <= then + rounding * std::abs(then);
    });
  };

  // A change must be far below the tolerance, as it adds up over the steps to come.
  double residual = precision.tolerance / 100;
  for (long most_sweeps = 300; !stopped; most_sweeps *= 2, residual /= 10) {
    long sweeps = 0;
    const auto enough = [&] { return ++sweeps >= most_sweeps || stop(); };
    // Along a chain the change stays the same for many sweeps, which `iterate` takes for rounding.
    while (iterate(values, sweep, {residual, enough}).size() > residual && !enough()) continue;
    if (nothing_rises(0)) return true;
    for (double& value : values)
      value += value == 0 ? 0 : std::max(precision.tolerance, kLeastMargin * value);
    for (long left = most_sweeps; left > 0 && !stop(); --left) {
      if (nothing_rises(kRounding)) return true;
    }
  }
  return false;
}

}  // namespace pinch
