// The value function of one stage of a policy, laid out for being asked again and again.
#pragma once

#include <optional>
#include <vector>

#include "agents/vector_tree.hpp"

namespace pinch {

class StageValue {
 public:
  /// Each thread needs its own.
  struct Scratch {
    VectorTree::Scratch search;
    SparseVector sorted;
  };

  /// The stage, which must have a node, and the blocks must outlive it.
  StageValue(const Stage& stage, const Blocks& blocks);

  const Stage& stage() const { return *stage_; }

  /// As `best_node`, but for the choice among equals.
  Best best(SparseView belief, Scratch& scratch) const;

  /// A quick upper bound on that value.
  double ceiling(SparseView belief) const { return dot(belief, ceiling_); }

 private:
  void improve(Index block, SparseView belief, Best& best, Scratch& scratch) const;
  void improve_by_parts(SparseView belief, Best& best, Scratch& scratch) const;

  const Stage* stage_;
  const Blocks* blocks_;
  std::vector<double> ceiling_;
  std::vector<std::optional<VectorTree>> trees_;  ///< By block; none without vectors.
};

}  // namespace pinch
