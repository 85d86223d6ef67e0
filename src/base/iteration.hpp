// Repeats a sweep until it changes little, with Anderson acceleration where that is slow.
#pragma once

#include <algorithm>

#include "base/fixed_point.hpp"

namespace pinch {

/// The largest changes that a sweep made, beyond rounding.
struct Residual {
  double rise = 0;
  double fall = 0;

  double size() const { return std::max(rise, fall); }
};

/// Leaves in `values` the outcome of the sweep that changed them least. The tolerance is for that
/// change. It also ends once plain sweeps no longer reduce it.
Residual iterate(std::span<double> values, const std::function<void()>& sweep,
                 const Precision& precision);

/// Without a discount, values that no backup would raise bound the total from above only if the
/// negative ones leave a margin. Otherwise a free cycle could hold any value below zero.
inline double with_margin(double backup) { return backup < 0 ? backup * (1 - 1e-11) : backup; }

/// Optimistic value iteration (Hartmanns and Kaminski 2020). Free cycles stop an upper bound from
/// falling, so this starts from a guess near the least fixed point, adds a little, and sweeps until
/// nothing rises beyond rounding. `sweep` is monotone, and passes each backup through
/// `with_margin`. Returns false, and leaves values of no use, if it is stopped first.
bool bound_total_from_above(std::span<double> values, const std::function<void()>& sweep,
                            const Precision& precision);

}  // namespace pinch
