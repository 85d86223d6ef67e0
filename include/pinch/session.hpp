// Asks a policy or planner what to do, step after step, and keeps the belief.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "pinch/agent.hpp"
#include "pinch/belief.hpp"

namespace pinch {

class BeliefFilter;

/// For one thread at a time. The model must outlive it. A belief, action or observation that is
/// refused, with an `InputError`, leaves the session as it was.
class Session {
 public:
  /// The belief must be certain of what the agent sees. In a plain POMDP, `model.start()` is.
  Session(const Model& model, Player player, SparseView belief, std::uint64_t seed = 0);
  Session(Session&&) noexcept;
  Session& operator=(Session&&) noexcept;
  ~Session();

  /// Begins another episode, from this belief.
  void restart(SparseView belief);

  /// What to do now. It stays the same until the next `observe` or `restart`.
  Index action();

  /// What each action is worth now, as a reward or cost. One that the player has no view of is
  /// empty.
  std::vector<std::optional<double>> action_values();

  /// Moves on by a step. The action need not be the one advised, unless the player is a controller.
  void observe(Index action, Index observation);

  /// Goes on from another belief, by default at the same step. The player starts afresh from it:
  /// a controller, for one, moves to its best node there.
  void set_belief(SparseView belief, std::optional<Index> step = std::nullopt);

  /// Two ways on after an observation that the model calls impossible; both end in `set_belief`.
  /// The first keeps the belief, and moves it by the action alone. The second keeps the
  /// observation, and weighs every state by its chance of giving it.
  void observe_nothing(Index action);
  void observe_afresh(Index action, Index observation);

  /// Lasts until the session next changes.
  SparseView belief() const;
  /// The number of actions taken in this episode.
  Index step() const { return steps_; }

 private:
  void require_step(Index step) const;

  const Model* model_;
  Player player_;
  std::unique_ptr<Agent> agent_;
  std::unique_ptr<BeliefFilter> filter_;
  std::uint64_t seed_;
  std::uint64_t episode_ = 0;
  Index steps_ = 0;
  std::optional<Index> action_;
};

}  // namespace pinch
