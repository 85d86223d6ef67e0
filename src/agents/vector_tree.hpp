// The alpha vectors of one block, arranged so that finding the best need not look at most of them.
//
// Similar vectors share a leaf, and each subtree is bounded by the state-by-state maximum of its
// vectors. A search enters the most promising subtree first, and none that cannot beat the best so
// far. That suits a finished policy; a solver's `VectorSet` must instead be cheap to change.
#pragma once

#include <span>
#include <vector>

#include "kernels/rows.hpp"
#include "value/policy.hpp"

namespace pinch {

class VectorTree {
 public:
  /// `members` are some of the nodes, at least one, and all of the same block.
  VectorTree(const std::vector<Node>& nodes, std::span<const Index> members);

  /// Replaces `best` if a member is worth more. The weights are by position in the block.
  void improve(SparseView weights, Best& best) const { search(0, weights, best); }

  /// The most that a member is worth at a position in the block.
  double ceiling(Index position) const { return highest(0, position); }

 private:
  static constexpr Index kWidth = 16;

  /// Has a column of the table for each child, which is a node of the policy or another fork.
  struct Fork {
    bool is_leaf = false;
    std::vector<Index> children;
  };
  struct Member;

  static void bisect(std::span<Member> members, std::size_t unit);
  Index grow(const std::vector<Node>& nodes, std::span<Member> members);
  double highest(Index fork, Index position) const;
  void search(Index fork, SparseView weights, Best& best) const;

  std::size_t length_;
  std::vector<Fork> forks_;
  RowTable table_;  ///< `length_` rows for each fork.
};

}  // namespace pinch
