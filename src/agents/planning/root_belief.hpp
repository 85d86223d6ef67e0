// The belief that a planner starts each search from: exact, or a set of particles.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "agents/belief_filter.hpp"
#include "pinch/random.hpp"

namespace pinch {

/// Particles move by sampling, are weighed by the observation, and are resampled. When none can
/// explain an observation, the exact belief catches up with the history and new ones are drawn.
class RootBelief {
 public:
  RootBelief(const Model& model, std::optional<Index> particles);

  /// For particles, the share of them in each state.
  SparseView belief() const { return particles_ ? SparseView(shares_) : exact_.belief(); }

  void reset(SparseView belief, Random& random);

  /// Returns false if the particles had to be drawn anew, and so may be in any state.
  bool update(Index action, Index observation, Random& random);

 private:
  void resample(SparseView weights, Random& random);

  const Model* model_;
  std::optional<Index> particles_;
  BeliefFilter exact_;
  std::vector<std::pair<Index, Index>> unseen_by_exact_;
  Belief shares_;
  SparseAccumulator moved_;
  SparseVector weights_;
};

}  // namespace pinch
