// Solves the discounted equations behind every bound, and makes the answer safe to promise.
//
// Sweeps alone need about 1 / (1 - discount) passes per digit, so slow ones are sped up by Anderson
// acceleration. That may overshoot, but the last sweep's change bounds the
// error, and the values are shifted by that much to the safe side.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace pinch {

/// `kEither` takes the best guess, with no promise.
enum class Side { kBelow, kAbove, kEither };

struct Precision {
  double tolerance = 0;  ///< The error at which to stop; rounding sets a floor.
  /// Polled after each sweep, to stop early with a looser answer.
  std::function<bool()> stop;
};

/// The most memory that solving takes for each value, with a copy of the caller's.
inline constexpr std::size_t kFixedPointBytesPerValue = 120;

/// `sweep` updates `values` in place, in any order, by a monotone operator that contracts by the
/// discount, which is below one. On return one more update could not move a value away from the
/// fixed point: they all lie on the given side of it. Returns how far from it they can be.
double solve_fixed_point(std::span<double> values, double discount, Side side,
                         const std::function<void()>& sweep, const Precision& precision);

}  // namespace pinch
