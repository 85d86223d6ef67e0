// Tabular control without a model: Q-learning (Watkins 1989) and every-visit Monte Carlo, both
// with a constant step size and epsilon-greedy exploration.
//
// The learner only samples the model, except that recalling the belief takes its probabilities. It
// guarantees nothing: unless what it recalls is a Markov state, Q-learning may settle on any
// policy.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "pinch/model.hpp"
#include "pinch/policy_forms.hpp"

namespace pinch {

enum class LearningRule { kQLearning, kMonteCarlo };

struct LearningOptions {
  LearningRule update = LearningRule::kQLearning;
  Recall recall;
  std::int64_t episodes = 10'000;
  std::optional<Index> steps;  ///< By default, enough for truncation not to matter.
  double exploration = 0.1;    ///< The chance of a random choice.
  double step_size = 0.1;
  std::uint64_t seed = 0;
  /// Past this, keys that are new get no row, and the learner acts at random there.
  std::size_t table_bytes = std::size_t{1} << 30;

  /// Gets each training episode's discounted return, in the model's own units.
  std::function<void(double)> on_episode;
  std::function<bool()> interrupted;
};

struct LearnedTable {
  ActionTable table;
  std::int64_t episodes = 0;
  Index steps = 0;
  bool table_full = false;
};

LearnedTable learn(const Model& model, const LearningOptions& options);

}  // namespace pinch
