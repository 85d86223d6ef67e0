// The alpha vectors of one block, arranged so that finding the best need not look at most of them.
//
// Similar vectors share a leaf, and each subtree is bounded by the state-by-state maximum of its
// vectors. A search enters the most promising subtree first, and none that cannot match the best so
// far. That suits a finished policy; a solver's `VectorSet` must instead be cheap to change. As
// there, floats hold the distance below a ceiling, and the vectors that they favour are compared in
// doubles.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "kernels/narrow_tile.hpp"
#include "pinch/policy.hpp"

namespace pinch {

class VectorTree {
 public:
  /// Each thread needs its own. Its leaders are nodes.
  using Scratch = LeaderQuery;

  /// `members` are some of the nodes, at least one, and all of one block. The nodes and the blocks
  /// must outlive the tree.
  VectorTree(const std::vector<Node>& nodes, std::span<const Index> members, const Blocks& blocks);

  /// Replaces `best` if a member is worth more, or as much and comes first. The belief lies within
  /// the block.
  void improve(SparseView belief, Best& best, Scratch& scratch) const;

  /// The most that a member is worth, by position in the block.
  const std::vector<double>& ceiling() const { return ceiling_; }

 private:
  /// Has a tile, with a column for each child: a node of the policy, or another fork.
  struct Fork {
    bool is_leaf = false;
    std::vector<Index> children;
  };
  struct Member;

  static void bisect(std::span<Member> members, std::size_t unit);
  Index grow(std::span<Member> members);
  std::span<const float> cells(Index fork, Index position) const;
  void search(Index fork, Scratch& scratch) const;

  const std::vector<Node>* nodes_;
  const Blocks* blocks_;
  Index block_;
  std::vector<double> ceiling_;
  /// The greatest finite distance below it.
  double depth_ = std::numeric_limits<double>::min();
  std::vector<Fork> forks_;
  std::vector<NarrowRow> tiles_;  ///< By fork, then position.
};

}  // namespace pinch
