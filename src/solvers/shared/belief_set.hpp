// The beliefs that a point-based method works on, and the ways to choose them.
#pragma once

#include <deque>
#include <optional>
#include <unordered_set>
#include <vector>

#include "pinch/blocks.hpp"
#include "pinch/random.hpp"
#include "solvers/method.hpp"

namespace pinch {

/// How the set is chosen, unless the request gives one.
struct BeliefOptions {
  enum class Source {
    kExploratory,  ///< Each belief adds the farthest from the set of a successor per action.
    kRandom,       ///< Each belief adds a successor under a random action.
    kWalk,         ///< Walks from the start, half of them guided by QMDP.
    kGrid,
  };

  Source source = Source::kExploratory;
  Index points = 1000;
  Index granularity = 0;

  std::vector<MethodOption> options();
};

MethodOption granularity_option(Index& granularity);

class BeliefSet {
 public:
  /// Holds the model's roots, then the request's beliefs, the grid or the walks. A set that is
  /// chosen by expansion holds only the roots so far.
  BeliefSet(const Model& model, const BeliefOptions& options, Run& run);

  /// Undivided for a grid, whose density counts on every vector competing everywhere.
  const Blocks& blocks() const { return blocks_; }
  std::size_t size() const { return beliefs_.size(); }
  /// Beliefs never move.
  SparseView operator[](std::size_t index) const { return beliefs_[index]; }

  bool complete() const { return complete_; }
  /// Adds at most one belief for each that there is. The set is complete once it is full, or holds
  /// all that can be reached.
  void expand();

  /// A bound on the L1 distance from any successor of the set's beliefs to the set. Empty if it is
  /// over `useful`, unless the set is a grid.
  std::optional<double> density(double useful);

 private:
  bool room() { return size() < options_.points && !run_->cut_short(); }
  void add(SparseView belief);
  void add_walks();
  void add_missing_successors();
  SparseView sample_successor(SparseView belief, Index action);
  void add_farthest_successor(SparseView belief);
  double distance(SparseView belief, double enough);

  const Model* model_;
  BeliefOptions options_;
  Run* run_;
  Blocks blocks_;
  Random random_;
  BeliefUpdater updater_;
  std::deque<Belief> beliefs_;
  std::vector<std::vector<SparseView>> by_block_;
  std::unordered_set<std::uint64_t> fingerprints_;
  std::vector<double> dense_;
  std::optional<double> grid_density_;
  bool complete_ = true;
};

}  // namespace pinch
