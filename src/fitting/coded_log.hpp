// A log, checked, and with each pair of an action and an observation numbered as one symbol.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "pinch/episode_log.hpp"

namespace pinch {

/// Some of a log's steps.
struct StepRange {
  std::size_t begin;
  std::size_t end;

  std::size_t size() const { return end - begin; }
};

using Episodes = std::vector<StepRange>;

std::size_t count_steps(std::span<const StepRange> episodes);

class CodedLog {
 public:
  /// The log must outlive it. Throws an `InputError` if it is empty or at odds with itself.
  explicit CodedLog(const EpisodeLog& log);

  const EpisodeLog& log() const { return *log_; }
  const Episodes& episodes() const { return episodes_; }

  std::span<const Index> symbols(StepRange steps) const {
    return std::span(symbols_).subspan(steps.begin, steps.size());
  }
  /// That of each symbol.
  const std::vector<Index>& actions() const { return actions_; }
  /// `kNone` if the log never has that observation after that action.
  Index symbol(Index action, Index observation) const {
    return numbers_[action].empty() ? kNone : numbers_[action][observation];
  }

  /// A symbol, and a reward that came with it.
  struct Outcome {
    Index symbol;
    double reward;
  };
  /// Numbers the outcomes, unless some symbol has too many different rewards to count them.
  void number_outcomes();
  const std::vector<Outcome>& outcomes() const { return outcomes_; }
  const Index* outcomes_from(std::size_t step) const { return &outcome_numbers_[step]; }

  /// Throws an `InputError` that points at the step.
  [[noreturn]] void fail(std::size_t step, std::string_view message) const;

 private:
  const EpisodeLog* log_;
  Episodes episodes_;
  std::vector<Index> symbols_;
  std::vector<Index> actions_;
  std::vector<std::vector<Index>> numbers_;  ///< By action, then by observation.
  std::vector<Outcome> outcomes_;
  std::vector<Index> outcome_numbers_;  ///< By step.
};

}  // namespace pinch
