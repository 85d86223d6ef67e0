// What every model reader asks of a file's numbers, which people have rounded.
#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/text/source.hpp"
#include "pinch/model.hpp"

namespace pinch {

/// How far a row may miss one. The excess keeps a row that misses by exactly 0.002 inside.
inline constexpr double kSumTolerance = 0.002 + 1e-12;

inline bool sums_to_one(double total) { return std::abs(total - 1) <= kSumTolerance; }

/// Each says what is wrong with a value, or nothing if it is in range. A probability may pass zero
/// or one by as much as a row may miss one.
std::string probability_fault(double value);
std::string reward_fault(double value);
std::string discount_fault(double value);
/// As `reward_fault`, but lets pass the infinity that forbids an action.
std::string step_reward_fault(double value, Objective objective);

/// The longest horizon that a model may state.
inline constexpr Index kLongestHorizon = 1'000'000;

/// The word as `inf` or `infinity`, with either sign and in any letter case.
std::optional<double> to_infinity(std::string_view word);

/// A number in range that is below zero is what rounding left of 1 - p.
inline double as_probability(double value) { return value > 0 ? value : 0; }

/// Rescales rows to sum to one, and says so once if any needed more than a last digit's worth.
class Renormalizer {
 public:
  /// Returns false, and changes nothing, if the row is too far from one.
  bool fix(std::span<Entry> row, std::size_t offset);

  void report(Diagnostics& diagnostics) const;

 private:
  std::size_t rows_ = 0;
  double worst_sum_ = 1;
  std::size_t worst_offset_ = 0;
};

}  // namespace pinch
