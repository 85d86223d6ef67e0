#include "fitting/coded_log.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

namespace pinch {

std::size_t count_steps(std::span<const StepRange> episodes) {
  std::size_t steps = 0;
  for (const StepRange& episode : episodes) steps += episode.size();
  return steps;
}

CodedLog::CodedLog(const EpisodeLog& log) : log_(&log), numbers_(log.actions.size()) {
  const std::size_t steps = log.steps.size();
  if (steps == 0) throw InputError("the log has no steps");
  if (log.ends.empty() || log.ends.back() != steps || !std::ranges::is_sorted(log.ends)) {
    throw InputError("the ends of the log's episodes must ascend to the number of its steps");
  }
  if (!log.rewards.empty() && log.rewards.size() != steps) {
    throw InputError(
        fmt::format("the log has {} steps, but {} rewards", steps, log.rewards.size()));
  }
  std::size_t begin = 0;
  for (const std::size_t end : log.ends) {
    if (end > begin) episodes_.push_back({begin, end});
    begin = end;
  }

  symbols_.reserve(steps);
  for (const auto [action, observation] : log.steps) {
    const std::size_t step = symbols_.size();
    if (action >= log.actions.size()) fail(step, fmt::format("there is no action {}", action));
    if (observation >= log.observations.size()) {
      fail(step, fmt::format("there is no observation {}", observation));
    }
    if (!log.rewards.empty() && !std::isfinite(log.rewards[step])) {
      fail(step, "the reward is not a finite number");
    }
    if (numbers_[action].empty()) numbers_[action].resize(log.observations.size(), kNone);
    Index& number = numbers_[action][observation];
    if (number == kNone) {
      number = static_cast<Index>(actions_.size());
      actions_.push_back(action);
    }
    symbols_.push_back(number);
  }
}

void CodedLog::number_outcomes() {
  constexpr std::size_t kMostRewards = 32;
  std::vector<Outcome> outcomes;
  std::vector<Index> numbers;
  numbers.reserve(log_->rewards.size());
  std::vector<std::vector<Index>> by_symbol(actions_.size());
  for (const double reward : log_->rewards) {
    const Index symbol = symbols_[numbers.size()];
    std::vector<Index>& known = by_symbol[symbol];
    auto found =
        std::ranges::find(known, reward, [&](Index each) { return outcomes[each].reward; });
    if (found == known.end()) {
      if (known.size() == kMostRewards) return;
      found = known.insert(found, static_cast<Index>(outcomes.size()));
      outcomes.push_back({symbol, reward});
    }
    numbers.push_back(*found);
  }
  outcomes_ = std::move(outcomes);
  outcome_numbers_ = std::move(numbers);
}

void CodedLog::fail(std::size_t step, std::string_view message) const {
  if (step < log_->lines.size()) {
    throw LocatedError(fmt::format("{}:{}: error: {}", log_->file, log_->lines[step], message));
  }
  const auto end = std::ranges::upper_bound(log_->ends, step);
  const std::size_t begin = end == log_->ends.begin() ? 0 : end[-1];
  throw InputError(
      fmt::format("episode {}, step {}: {}", end - log_->ends.begin(), step - begin, message));
}

}  // namespace pinch
