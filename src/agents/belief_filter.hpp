// Follows one belief through an episode.
#pragma once

#include "model/step_updater.hpp"

namespace pinch {

class BeliefFilter {
 public:
  explicit BeliefFilter(const Model& model) : updater_(model) {}

  SparseView belief() const { return belief_; }
  void reset(SparseView belief, Index step = 0) {
    belief_.assign(belief.begin(), belief.end());
    step_ = step;
  }

  /// Throws an `InputError` unless the action is allowed, and the observation can follow it.
  void require_possible(const Model& model, Index action, Index observation) {
    possible_successor(updater_.at(step_), model.at_step(step_), belief_, action, observation);
  }

  /// For an observation that really was made. `from` may be the filter's own belief.
  void update(SparseView from, Index step, Index action, Index observation);
  void update(Index action, Index observation) { update(belief_, step_, action, observation); }

 private:
  StepUpdater updater_;
  Belief belief_;
  Index step_ = 0;
};

}  // namespace pinch
