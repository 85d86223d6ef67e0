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

}  // namespace pinch
