// What the heuristic searches share: the beliefs that their trials have met, a sawtooth upper bound
// that starts from the fast informed one, and a lower bound that starts from the blind policies.
//
// Equal beliefs are one node. Each successor remembers its bounds, so looking again scans only the
// newer points and vectors. An action is looked at only while its upper bound says that it could
// matter, which leaves each backup as it would be with all actions.
#pragma once

#include <deque>
#include <functional>
#include <unordered_map>
#include <vector>

#include "bounds/sawtooth.hpp"
#include "solvers/shared/rising_bound.hpp"

namespace pinch::search {

struct TreeBranch {
  double probability;
  SawtoothBound::Lookup upper;
  Index child = kNone;
};

/// An action at a belief. Branches and lookups go together, one for each possible observation.
struct TreeAction {
  double reward;
  double upper;
  double lower = -kInfinity;
  Index checked = 0;  ///< The version of the upper bound that `upper` comes from.
  std::vector<TreeBranch> branches;
  std::vector<Lookup> lookups;

  double lower_at(Index branch) const { return lookups[branch].best.value; }
  double gap_at(Index branch) const { return branches[branch].upper.value - lower_at(branch); }

  /// The branch whose gap, less what is allowed, is largest when weighted by its probability.
  Index most_uncertain(double allowed) const;
};

struct TreeNode {
  Belief belief;
  double upper;
  Lookup lower;
  Index point = kNone;  ///< In the sawtooth bound, once it has been lowered.
  std::vector<TreeAction> choices;

  double gap() const { return upper - lower.best.value; }
};

class BeliefTree {
 public:
  BeliefTree(const Model& model, Run& run);

  Index size() const { return static_cast<Index>(nodes_.size()); }
  TreeNode& node(Index id) { return nodes_[id]; }
  /// The node and probability of each root.
  std::span<const Entry> roots() const { return roots_; }
  RisingBound& lower() { return lower_; }

  /// The fast informed bound at a belief.
  double initial_upper(SparseView belief);

  /// Brings the roots up to date, and returns the bounds at the start.
  Bounds measure();

  /// Brings a node's lower bound up to date.
  void look_up(Index id);

  /// The best action by the upper bound, with both bounds of its branches up to date.
  Index optimistic_action(Index id);

  /// The node that a branch leads to, which is made if need be. It leaves out the states with a
  /// `negligible` chance, so that trials do reach the corners. No bound relies on the likeness.
  Index child(Index id, Index action, Index branch, double negligible);

  /// Backs up the upper bound alone, and returns its fall.
  double back_up_upper(Index id);

  /// Backs up both bounds, and returns the larger gain. A vector must gain at least `least_gain`.
  double back_up(Index id, double least_gain);

  /// Whether the vectors have multiplied since they were last pruned.
  bool vectors_due();
  /// Retires all but the best vectors at these nodes, and those that `spare` keeps for each.
  void prune_vectors(std::span<const Index> ids, const std::function<void(Index)>& spare = {});
  void prune_points_if_due();

 private:
  BeliefTree(const Model& model, Run& run, Policy blind);

  Index find_or_add(SparseView belief);
  std::span<const Successor> successors(Index id, Index action);
  Index settle_upper(Index id);
  void refresh_upper(Index id, Index action);
  void refresh_lower(Index id, Index action);

  const Model* model_;
  Blocks blocks_;
  ActionValues informed_;
  RisingBound lower_;
  SawtoothBound upper_;
  Index upper_version_ = 1;
  std::deque<TreeNode> nodes_;
  std::unordered_map<std::uint64_t, Index> by_fingerprint_;
  std::vector<Entry> roots_;
  std::size_t vectors_after_pruning_ = 0;
  std::size_t teeth_after_pruning_ = 0;

  BeliefUpdater updater_;
  std::pair<Index, Index> updated_{kNone, kNone};  ///< The node and action of `successors_`.
  std::span<const Successor> successors_;
  SawtoothBound::Scratch scratch_;
  std::vector<double> sums_;
  Belief trimmed_;
};

}  // namespace pinch::search
