#include <algorithm>
#include <cmath>

#include "pinch/statistics.hpp"

namespace pinch {
namespace {

constexpr double kMissableCount = 3.7;  // -ln(0.025)
constexpr double kNormalQuantile = 1.959;

}  // namespace

void RareOutcomes::add_to_bin(double size, double chance) {
  SizeBin& bin = bins_[std::ilogb(size)];
  bin.chance += chance;
  bin.weighted_size += chance * size;
  chance_ += chance;
  while (chance_ - bins_.begin()->second.chance >= kMissableCount) {
    chance_ -= bins_.begin()->second.chance;
    bins_.erase(bins_.begin());
  }
  if (chance_ >= kMissableCount) negligible_ = std::ldexp(1.0, bins_.begin()->first);
}

void RareOutcomes::add(const RareOutcomes& more) {
  for (const auto& [exponent, bin] : more.bins_) add(bin.weighted_size / bin.chance, bin.chance);
  bias_ += more.bias_;
}

double RareOutcomes::effect() const {
  double total = bias_;
  double left = kMissableCount;
  for (auto each = bins_.rbegin(); each != bins_.rend() && left > 0; ++each) {
    const SizeBin& bin = each->second;
    total += bin.weighted_size * std::min(1.0, left / bin.chance);
    left -= bin.chance;
  }
  return total;
}

Estimate MeanEstimator::estimate() const {
  if (exact) return Estimate::exactly(*exact);
  const double margin = rare.effect() / static_cast<double>(sample.count());
  const auto [low, high] = sample.interval();
  return {sample.mean(),
          sample.standard_error() + margin / kNormalQuantile,
          {low - margin, high + margin}};
}

double MeanEstimator::rough_width() const {
  if (exact) return 0;
  return 2 * (kNormalQuantile * sample.standard_error() +
              rare.effect() / static_cast<double>(sample.count()));
}

}  // namespace pinch
