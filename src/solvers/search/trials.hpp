// The loop of a heuristic search: walk down from the start, back up the path in reverse, repeat.
// The upper bound is backed up on the way down too.
#pragma once

#include "solvers/method.hpp"
#include "solvers/search/belief_tree.hpp"

namespace pinch::search {

/// Where the searches differ. One iteration is one trial.
class TrialSearch {
 public:
  TrialSearch(const Model& model, Run& run) : model_(model), run_(run), tree_(model, run) {}
  virtual ~TrialSearch() = default;
  TrialSearch(const TrialSearch&) = delete;
  TrialSearch& operator=(const TrialSearch&) = delete;

  /// Runs until the gap is closed, a limit is met, or trials no longer change anything.
  Result solve();

 protected:
  struct Step {
    Index action = kNone;  ///< `kNone` ends the trial.
    Index branch = 0;
  };

  /// Returns the gap that a trial should aim for at the start, given the present one. `idle` counts
  /// the trials in a row that have gained nothing.
  virtual double aim(double gap, int idle) = 0;

  /// Where to go from a node. `allowed` is the aim, scaled up by the discount to this depth.
  virtual Step step(Index id, Index depth, double allowed) = 0;

  virtual void backed_up(Index /*id*/) {}

  /// By default, keeps the vectors that are best at some node.
  virtual void prune_vectors();

  const Model& model_;
  Run& run_;
  BeliefTree tree_;

 private:
  Index choose_root(double allowed);
  // Each returns the largest gain at any belief.
  double descend(double allowed, double negligible);
  double ascend(double least_gain);

  std::vector<Index> path_;
};

MethodOption trial_gap_option(double& share);

}  // namespace pinch::search
