// The online planners: agents that search from the current belief before each action.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "agents/agent.hpp"
#include "agents/planning/guide.hpp"

namespace pinch {

/// A way to value a leaf by playing on from it: by a player, by one action, or else at random.
struct Rollout {
  std::optional<Player> player;
  std::optional<Index> action;
};

struct PlannerOptions {
  /// Per step: POMCP's simulations, AEMS's expansions, or DESPOT's hundreds of sampled steps.
  std::int64_t simulations = 1000;
  /// Replaces that count, and makes results depend on the machine.
  std::optional<double> step_seconds;
  /// By default, until a reward weighs a hundredth.
  std::optional<Index> depth;
  /// Keeps the belief as this many samples; by default it is exact.
  std::optional<Index> particles;

  bool solve_first = true;             ///< See `GuideOptions::solve`.
  std::shared_ptr<const Policy> leaf;  ///< See `GuideOptions::leaf`.

  // For POMCP and POMCPOW.
  std::optional<Rollout> rollout;     ///< Replaces the guide altogether.
  std::optional<double> exploration;  ///< UCB's constant; by default it follows the model.
  double widening = 4;                ///< POMCPOW's k: n visits allow k n^(1/4) observations.

  // For DESPOT.
  Index scenarios = 500;
  std::optional<double> regularization;  ///< The price of a policy node; by default as above.

  std::function<bool()> interrupted;
};

/// What the agents of all planners share.
struct PlannerContext;

/// Sets up on first need, and once for all planners.
class Planners {
 public:
  Planners(const Model& model, PlannerOptions options);

  static std::vector<std::string_view> names();

  /// The name must be one of `names`.
  Player player(std::string_view name);

  /// The guide's bounds at the start, if one was made.
  std::optional<ValueBounds> start_bounds() const;

 private:
  std::shared_ptr<PlannerContext> context_;
};

}  // namespace pinch
