#include "pinch/statistics.hpp"

#include <algorithm>
#include <cmath>

#include <boost/math/distributions/students_t.hpp>

namespace pinch {
namespace {

constexpr double kMissableCount = 3.7;  // -ln(0.025)
constexpr double kNormalQuantile = 1.959;

}  // namespace

void Statistics::add(double value) {
  const double step = value - mean_;
  mean_ += step / static_cast<double>(++count_);
  squares_ += step * (value - mean_);
  if (kept_.size() < kKeptValues) kept_.push_back(value);
}

double Statistics::deviation() const {
  return count_ < 2 ? NAN : std::sqrt(squares_ / static_cast<double>(count_ - 1));
}

double Statistics::standard_error() const { return deviation() / std::sqrt(count_); }

std::array<double, 2> Statistics::interval() const {
  if (count_ < 2) return {NAN, NAN};
  const boost::math::students_t student(static_cast<double>(count_ - 1));
  const double reach = boost::math::quantile(student, 0.975) * standard_error();
  return {mean_ - reach, mean_ + reach};
}

double Statistics::quantile(double share) const {
  std::vector<double> values = kept_;
  const double rank = std::ceil(share * static_cast<double>(values.size()) - 1e-9);
  const auto value = values.begin() + static_cast<std::ptrdiff_t>(std::max(rank, 1.0)) - 1;
  std::nth_element(values.begin(), value, values.end());
  return *value;
}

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
