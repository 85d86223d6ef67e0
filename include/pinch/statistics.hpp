// A mean return, with an interval that allows for what the sample may have missed.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace pinch {

/// Summaries of a stream of returns, in bounded memory.
class Statistics {
 public:
  /// Quantiles come from the first so many values, which are as good a sample as any.
  static constexpr std::size_t kKeptValues = 100'000;

  void add(double value);

  std::int64_t count() const { return count_; }
  double mean() const { return mean_; }

  /// The sample's standard deviation. Like all that follows from it, NaN for a single value.
  double deviation() const;
  double standard_error() const;
  /// Student's 95% interval for the mean.
  std::array<double, 2> interval() const;

  /// The smallest value that this share of the values does not exceed.
  double quantile(double share) const;

 private:
  std::int64_t count_ = 0;
  double mean_ = 0;
  double squares_ = 0;  ///< About the mean, by Welford's update.
  std::vector<double> kept_;
};

/// A mean and how well it is known; NaN where that cannot be said.
struct Estimate {
  double mean;
  double standard_error;  ///< In proportion to the interval.
  std::array<double, 2> interval;
  bool exact = false;

  static Estimate exactly(double value) { return {value, 0, {value, value}, true}; }
};

/// The most by which outcomes that a sample may lack could change its sum.
///
/// Outcomes that are due 3.7 times in all are absent from one sample in forty, and a sample's
/// spread says nothing of them. So this adds up the largest outcomes that were possible, whether or
/// not they occurred, until they are due that often.
class RareOutcomes {
 public:
  void add(double size, double chance) {
    if (size > negligible_) add_to_bin(size, chance);
  }
  /// An error that does not average out.
  void add_bias(double size) { bias_ += size; }
  void add(const RareOutcomes& more);

  double effect() const;

 private:
  struct SizeBin {
    double chance = 0;
    double weighted_size = 0;
  };

  void add_to_bin(double size, double chance);

  std::map<int, SizeBin> bins_;  ///< By the binary exponent of the size.
  double chance_ = 0;
  double negligible_ = 0;  ///< Larger outcomes are already due often enough.
  double bias_ = 0;
};

/// Gathers the episodes' unbiased estimates of one mean.
struct MeanEstimator {
  Statistics sample;
  RareOutcomes rare;
  std::optional<double> exact;  ///< Makes the sample needless.

  /// Student's 95% interval, widened on both sides by the effect of rare outcomes.
  Estimate estimate() const;
  /// The width of that interval by the normal law, which is quick and a little too narrow.
  double rough_width() const;
};

}  // namespace pinch
