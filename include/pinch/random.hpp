// The random numbers that agents, the simulator and the solvers draw.
#pragma once

#include <cstdint>
#include <limits>

#include "pinch/sparse.hpp"

namespace pinch {

/// SplitMix64 (Steele, Lea and Flood 2014). Unlike the standard engines and distributions it costs
/// nothing to seed, so each episode or job has its own stream, and it draws alike on every
/// platform.
class Random {
 public:
  using result_type = std::uint64_t;

  explicit Random(std::uint64_t seed, std::uint64_t stream = 0) : state_(mix(mix(seed) + stream)) {}

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }
  result_type operator()() { return mix(state_ += 0x9e3779b97f4a7c15); }

  /// In [0, 1).
  double uniform() { return static_cast<double>((*this)() >> 11) * 0x1p-53; }

  Index below(std::size_t count) { return static_cast<Index>(((*this)() >> 32) * count >> 32); }

  Index sample(SparseView distribution) { return pick(distribution, uniform()); }

  /// The index at a quantile of a distribution.
  static Index pick(SparseView distribution, double quantile) {
    for (const auto& [index, chance] : distribution) {
      quantile -= chance;
      if (quantile < 0) return index;
    }
    return distribution.back().index;
  }

  static std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

 private:
  std::uint64_t state_;
};

}  // namespace pinch
