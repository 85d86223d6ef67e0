#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "pinch/sparse.hpp"

namespace pinch {

/// A key that is equal for beliefs that the stand-ins count as one. Unlike `fingerprint` it forgets
/// faint states, so a sequence of beliefs that converges also repeats.
using RoundedBelief = std::vector<std::pair<Index, double>>;

inline RoundedBelief rounded_belief(SparseView belief, double resolution) {
  RoundedBelief rounded;
  for (const auto& [state, mass] : belief) {
    if (const double steps = std::round(mass / resolution); steps > 0)
      rounded.emplace_back(state, steps);
  }
  return rounded;
}

}  // namespace pinch
