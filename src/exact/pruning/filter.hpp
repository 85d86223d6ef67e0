// Lark's filter (White 1991): picks, from a list of candidates, those that are best somewhere in a
// region of beliefs. Each candidate is compared with the winners so far only. Where it beats them,
// the best of all candidates there joins them.
//
// A dropped candidate is within epsilon of the winners themselves, so losses do not add up.
#pragma once

#include <span>
#include <vector>

#include "exact/pruning/vectors.hpp"
#include "exact/pruning/witness_lp.hpp"

namespace pinch {

/// What is left of a list of vectors.
struct Pruned {
  std::vector<Index> kept;
  SparseMatrix witnesses;  ///< For each, a belief at which it is best.
  double loss = 0;         ///< The most by which the list's value falls, at any belief.
};

class LarkFilter {
 public:
  /// The candidates must outlive the filter.
  LarkFilter(const DoubleTiles& candidates, double epsilon, EffortBudget& effort);

  /// The whole simplex at first. It may change whenever there are no winners.
  BeliefRegion& region() { return region_; }

  /// The best candidate at a belief.
  DoubleTiles::Leader leader(SparseView belief) const {
    return candidates_->leader(belief, 1e-5 * epsilon_);
  }

  /// Keeps the leader at a belief in the region, if it clearly beats the winners there.
  void offer(const DoubleTiles::Leader& leader, SparseView belief);

  /// The same for the leader where this state is certain.
  void try_corner(Index state);

  void keep(Index candidate, SparseView belief);

  /// Keeps or drops each candidate from `begin` up to `end`. Needs a winner.
  void decide(Index begin, Index end);

  /// Forgets the loss, and all winners but the first `count`.
  void rewind(Index count);

  Index winners() const { return winners_.size(); }
  Index winner(Index rank) const { return kept_[rank]; }
  /// In no particular order.
  SparseView witness(Index rank) const {
    return std::span(witnesses_).subspan(ends_[rank], ends_[rank + 1] - ends_[rank]);
  }
  bool keeps(Index candidate) const { return is_kept_[candidate] != 0; }
  double loss() const { return loss_; }

  /// Passes on the work counted so far. Due at the end of each job.
  void settle();

 private:
  void decide(Index candidate);

  const DoubleTiles* candidates_;
  double epsilon_;
  EffortBudget* effort_;
  std::uint64_t work_ = 0;
  BeliefRegion region_;
  WitnessLp lp_;
  DoubleTiles winners_;
  std::vector<Index> kept_;
  std::vector<char> is_kept_;
  std::vector<Entry> witnesses_;
  std::vector<std::size_t> ends_{0};
  double loss_ = 0;
  std::vector<std::uint8_t> open_;  ///< A bit for each candidate that no ray has ruled out.
  DoubleTiles::Ray ray_;
  std::vector<double> values_;
};

}  // namespace pinch
