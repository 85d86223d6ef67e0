// The online planners: agents that search from the current belief before each action.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "pinch/agent.hpp"
#include "pinch/request.hpp"

namespace pinch {

/// A way to value a leaf by playing on from it: by a player, by one action, or else at random.
struct Rollout {
  std::optional<Player> player;
  std::optional<Index> action;
};

struct PlannerOptions {
  /// Per step: POMCP's simulations, AEMS's expansions, or DESPOT's hundreds of sampled steps.
  std::int64_t simulations = 1000;
  /// Replaces that count, and makes results depend on the machine. A planner that is not in one of
  /// several episodes of a simulation then searches on all threads (see `with_threads`).
  std::optional<double> step_seconds;
  /// By default, until a reward weighs a hundredth.
  std::optional<Index> depth;
  /// Keeps the belief as this many samples; by default it is exact.
  std::optional<Index> particles;

  /// Values leaves by solving for up to a second; if not, by the blind bound.
  bool solve_first = true;
  std::shared_ptr<const Policy> leaf;  ///< Values leaves by this policy's vectors instead.

  // For POMCP and POMCPOW.
  std::optional<Rollout> rollout;     ///< Replaces those ways to value a leaf.
  std::optional<double> exploration;  ///< UCB's constant; by default it follows the model.
  double widening = 4;                ///< POMCPOW's k: n visits allow k n^(1/4) observations.

  // For DESPOT.
  Index scenarios = 500;
  std::optional<double> regularization;  ///< The price of a policy node; by default as above.

  /// For BAMCP: the weight of the prior in each row of transitions, as a number of real steps. It
  /// is spread evenly over the states.
  double prior = 0.5;

  std::function<bool()> interrupted;
};

/// What the agents of all planners share.
struct PlannerContext;

/// Sets up on first need, and once for all planners.
class Planners {
 public:
  Planners(const Model& model, PlannerOptions options);

  static std::vector<std::string_view> names();

  /// Throws an `InputError` unless the name is one of `names`.
  Player player(std::string_view name);

  /// The bounds at the start that setting up has found, if it was needed.
  Bounds start_bounds() const;

 private:
  std::shared_ptr<PlannerContext> context_;
};

}  // namespace pinch
