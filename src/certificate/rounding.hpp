// What the two halves of the proof share. Under `RoundUp` every operation rounds up; to round down,
// negate before and after. The folder is compiled with -frounding-math, so that this survives.
#pragma once

#include <cfenv>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "pinch/model.hpp"

namespace pinch::proof {

class RoundUp {
 public:
  RoundUp() { std::fesetround(FE_UPWARD); }
  ~RoundUp() { std::fesetround(before_); }
  RoundUp(const RoundUp&) = delete;
  RoundUp& operator=(const RoundUp&) = delete;

 private:
  int before_ = std::fegetround();
};

/// A probability, known to lie in a range.
struct Mass {
  Index state;
  double least;
  double most;
};

inline double product_down(double left, double right) { return -(-left * right); }
inline double sum_down(double left, double right) { return -(-left - right); }

/// The start, split by its visible part but not rescaled.
inline std::vector<std::vector<Mass>> start_parts(const Model& model) {
  std::map<Index, std::vector<Mass>> by_visible;
  for (const auto& [state, mass] : model.start()) {
    by_visible[model.visible_part(state)].push_back({state, mass, mass});
  }
  std::vector<std::vector<Mass>> parts;
  parts.reserve(by_visible.size());
  for (auto& part : by_visible) parts.push_back(std::move(part.second));
  return parts;
}

/// Repairs the misses that rounding explains until what is left of them is small, and returns that.
/// Large values round coarsely, so a single pass can leave a miss that dwarfs the gap.
template <typename Pass>
double remaining_miss(double small, const Pass& pass) {
  constexpr int kMostPasses = 10000;
  double miss = pass();
  for (int passes = 1; miss > small && passes < kMostPasses; ++passes) miss = pass();
  return miss;
}

inline bool beyond_rounding(double miss, double value, double small) {
  return miss > small + 1e-12 * std::abs(value);
}

}  // namespace pinch::proof
