// Follows one belief through an episode.
#pragma once

#include "model/belief.hpp"

namespace pinch {

class BeliefFilter {
 public:
  explicit BeliefFilter(const Model& model) : updater_(model) {}

  SparseView belief() const { return belief_; }
  void reset(SparseView belief) { belief_.assign(belief.begin(), belief.end()); }

  /// Throws an `InputError` unless the observation can follow the action.
  void require_possible(const Model& model, Index action, Index observation) {
    possible_successor(updater_, model, belief_, action, observation);
  }

  /// For an observation that really was made. `from` may be the filter's own belief.
  void update(SparseView from, Index action, Index observation);
  void update(Index action, Index observation) { update(belief_, action, observation); }

 private:
  BeliefUpdater updater_;
  Belief belief_;
};

}  // namespace pinch
