#include "io/models/values.hpp"

#include <limits>

#include <fmt/format.h>

#include "io/text/limits.hpp"
#include "io/text/words.hpp"

namespace pinch {

std::string probability_fault(double value) {
  if (value >= -kSumTolerance && value <= 1 + kSumTolerance) return {};
  return fmt::format("a probability must be from 0 to 1, not {}", value);
}

std::string reward_fault(double value) {
  if (std::abs(value) <= kMaxReward) return {};
  return fmt::format("the reward {} is past the limit of {} either way", value, kMaxReward);
}

std::string step_reward_fault(double value, Objective objective) {
  if (!std::isinf(value)) return reward_fault(value);
  const bool costs = objective == Objective::kCost;
  if (costs == (value > 0)) return {};
  return costs ? "a cost of -inf has no meaning; inf forbids an action"
               : "a reward of inf has no meaning; -inf forbids an action";
}

std::optional<double> to_infinity(std::string_view word) {
  const bool negative = word.starts_with('-');
  if (negative || word.starts_with('+')) word.remove_prefix(1);
  if (!is_keyword(word, "inf") && !is_keyword(word, "infinity")) return std::nullopt;
  return negative ? -kInfinity : kInfinity;
}

std::string discount_fault(double value) {
  if (value >= 0 && value <= 1) return {};
  return fmt::format("the discount must be from 0 to 1, not {}", value);
}

bool Renormalizer::fix(std::span<Entry> row, std::size_t offset) {
  constexpr double kWorthMentioning = 1e-5 + 1e-12;
  const double total = sum(row);
  if (!sums_to_one(total)) return false;
  const double miss = std::abs(total - 1);
  // Rounding alone is left as it is, so that a model that is written and read again is the same.
  if (miss > std::numeric_limits<double>::epsilon() * static_cast<double>(row.size())) {
    normalize(row);
  }
  if (miss > kWorthMentioning) ++rows_;
  if (miss > std::abs(worst_sum_ - 1)) {
    worst_sum_ = total;
    worst_offset_ = offset;
  }
  return true;
}

void Renormalizer::report(Diagnostics& diagnostics) const {
  if (rows_ == 0) return;
  diagnostics.warn(worst_offset_,
                   fmt::format("renormalised {} of probabilities; the worst, here, sums to {:.7g}",
                               counted(rows_, "row"), worst_sum_));
}

}  // namespace pinch
