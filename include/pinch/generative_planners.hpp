// The online planners and the simulator, for a model that can only be sampled.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "pinch/generative_model.hpp"
#include "pinch/planners.hpp"
#include "pinch/simulation.hpp"

namespace pinch {

/// Plays one episode at a time, and is called from one thread at a time.
class GenerativeAgent {
 public:
  virtual ~GenerativeAgent() = default;

  /// `first_observation` is what the model's function of that name wrote, and may be empty if it
  /// writes nothing.
  virtual void begin(WordsView first_observation, Random random) = 0;
  virtual Index act() = 0;
  /// The action need not be the one chosen. An observation that an exact belief rules out is an
  /// `InputError`, and changes nothing.
  virtual void observe(Index action, WordsView observation) = 0;

  /// As for an `Agent`.
  virtual std::vector<std::optional<double>> action_values() { return {}; }
  /// For a planner in a `FactoredModel`, what it believes of each state variable.
  virtual std::vector<std::vector<double>> marginals() const { return {}; }
};

/// Follows an episode from its first observation. For each action and observation it gives the mean
/// reward less that observation's luck, which on average is the reward itself.
using LuckRemover = std::function<double(Index action, WordsView observation)>;

/// A way to act. The model must outlive it.
struct GenerativePlayer {
  std::function<std::unique_ptr<GenerativeAgent>()> make_agent;
  std::function<LuckRemover(WordsView first_observation)> remove_luck;  ///< May be empty.
};

/// What the agents of all these planners share.
struct GenerativeContext;

/// In a `FactoredModel` whose hidden variables stay independent, beliefs are exact and the planners
/// are guided by bounds derived from its tables. Otherwise beliefs are particles, 2,000 by default,
/// and leaves are valued as the model suggests.
class GenerativePlanners {
 public:
  /// Throws an `InputError` for the options that need a flat model: `leaf` and a rollout's player.
  GenerativePlanners(const GenerativeModel& model, PlannerOptions options);

  /// Throws an `InputError` for `bamcp`, and for `aems` unless beliefs are exact.
  GenerativePlayer player(std::string_view name);

  /// The bounds at the start that setting up has found, if any.
  Bounds start_bounds() const;

 private:
  std::shared_ptr<GenerativeContext> context_;
};

/// Repeats the action or, without one, draws each at random, among those that are allowed.
GenerativePlayer baseline_player(const GenerativeModel& model, std::optional<Index> action);

/// The views last until the hook returns.
struct GenerativeStep {
  std::size_t player;
  std::int64_t episode;
  Index time;
  WordsView state;
  Index action;
  double reward;
  WordsView next_state;
  WordsView observation;
};

/// As for a flat model, but no endings are counted, and intervals make no allowance for outcomes
/// that never occurred. `on_step` takes the place of that option, and `expected_rewards` is
/// refused.
Simulation simulate(const GenerativeModel& model, std::span<const GenerativePlayer> players,
                    const SimulationOptions& options,
                    const std::function<void(const GenerativeStep&)>& on_step = nullptr);

}  // namespace pinch
