// Learns a policy by trial and error, with the model as a black box. Nothing is guaranteed.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "pinch/errors.hpp"
#include "pinch/policy.hpp"

namespace pinch {

enum class LearningRule { kQLearning, kMonteCarlo };

struct LearningOptions {
  /// What the agent goes by: `observation`, `window:N`, `bits:N` or `belief[:N]`; or, to learn that
  /// too, `suffix[:N]`, `nodes:N` or `predictive[:K]`.
  std::string memory = "observation";
  /// For the first four kinds of memory; by default, Q-learning. The others have their own rules.
  std::optional<LearningRule> update;
  std::int64_t episodes = 10'000;
  std::optional<Index> steps;  ///< By default, enough for truncation not to matter.
  double exploration = 0.1;    ///< The chance of a random choice; `nodes` explores by itself.
  double step_size = 0.1;      ///< `suffix` and `predictive` take plain means instead.
  std::uint64_t seed = 0;
  /// Past this, a table gets no new rows.
  std::size_t table_bytes = std::size_t{1} << 30;

  /// Gets each training episode's discounted return, in the model's own units.
  std::function<void(double)> on_episode;
  /// True ends the training, with what has been learned.
  std::function<bool()> interrupted;
};

struct Learned {
  Policy policy;         ///< A `StochasticController` for `nodes`, and otherwise an `ActionTable`.
  std::size_t rows = 0;  ///< Of the table, or the nodes of the controller.
  std::int64_t episodes = 0;
  Index steps = 0;
  bool table_full = false;
};

/// Throws an `InputError` that names what is wrong, as `learn` does first.
void check_learning(const LearningOptions& options);

Learned learn(const Model& model, const LearningOptions& options = {});

}  // namespace pinch
