// The one interface for whatever acts: stored policies, online planners and baselines.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "pinch/policy.hpp"
#include "pinch/random.hpp"

namespace pinch {

/// Plays one episode at a time on one thread. What it does in an episode must depend on nothing
/// from earlier ones, so that results do not depend on how episodes are shared among threads.
class Agent {
 public:
  virtual ~Agent() = default;

  virtual void begin(SparseView belief, Random random) = 0;
  /// As `begin`, after so many steps. Only an agent with a horizon is asked, and it may decline.
  virtual bool resume(SparseView /*belief*/, Index /*step*/, Random /*random*/) { return false; }
  virtual Index act() = 0;

  /// Follows `act`, which only a planner can do without. The action need not be the one chosen,
  /// unless the agent is a controller. The observation must be possible.
  virtual void observe(Index action, Index observation) = 0;

  /// What the agent thought each action worth in the last `act`, as maximised. An action of which
  /// it has no view is empty, and so may the whole list be.
  virtual std::vector<std::optional<double>> action_values() { return {}; }
};

/// What a belief is worth, as maximised, at a stage of a policy. Each thread needs its own.
using BeliefValue = std::function<double(SparseView belief, Index stage)>;

/// A way to act, whose agents share what is costly to prepare. The model must outlive it.
struct Player {
  std::function<std::unique_ptr<Agent>()> make_agent;
  std::optional<Index> horizon;  ///< The most steps that it can play.

  /// The controller that it follows, if any, whose mean return needs no sampling.
  std::shared_ptr<const Policy> controller;
  /// Its own idea of what it earns, if it has one, and how many vectors that takes.
  std::function<BeliefValue()> make_value;
  std::size_t vectors = 0;
  /// Whether its agents can `observe` without having acted, which spares a planner its search.
  bool plans = false;
};

/// How alpha vectors are played. Other forms of policy have one way of their own.
enum class Play {
  kVector,      ///< The action of the best vector at the belief.
  kLookahead,   ///< The action whose reward and successors' best vectors are worth most.
  kController,  ///< Starts at the best vector, then follows the links and keeps no belief.
};

/// Throws an `InputError` if the policy is for another model or cannot be played that way.
Player policy_player(const Model& model, const std::shared_ptr<const Policy>& policy,
                     Play play = Play::kVector);
Player policy_player(const Model& model, Policy policy, Play play = Play::kVector);

/// Repeats the action or, without one, draws each action at random.
Player baseline_player(const Model& model, std::optional<Index> action);

}  // namespace pinch
