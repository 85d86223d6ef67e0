// Blocks: sets of states that the agent can always tell apart, such as its own position.
//
// Every successor of a belief within a block lies within one block, so vectors and points need be
// only as long as their block. Beliefs that span blocks, often just the start, belong to `kWhole`.
#pragma once

#include <span>
#include <vector>

#include "pinch/model.hpp"

namespace pinch {

/// The block of all states, which overlaps the others.
inline constexpr Index kWhole = 0;

/// A partition of the states into blocks 1, 2, ..., beside `kWhole`.
class Blocks {
 public:
  Blocks() : Blocks(Index{0}) {}

  /// Leaves the states undivided.
  explicit Blocks(Index states) : Blocks(std::vector<Index>(states)) {}

  /// Puts states with equal labels, each at most the number of states, into one block. Blocks are
  /// numbered in order of their first state. If all labels agree, there is only `kWhole`.
  explicit Blocks(const std::vector<Index>& labels);

  /// Counts `kWhole` too.
  Index size() const { return static_cast<Index>(ends_.size() - 1); }

  /// In ascending order.
  std::span<const Index> states(Index block) const {
    return {members_.data() + ends_[block], members_.data() + ends_[block + 1]};
  }

  Index block_of(Index state) const { return block_of_[state]; }

  /// The smallest block that holds the belief.
  Index block_of(SparseView belief) const;

  bool contains(Index block, Index state) const {
    return block == kWhole || block_of_[state] == block;
  }

  /// Where a state stands in a block that contains it.
  Index position(Index block, Index state) const {
    return block == kWhole ? state : position_[state];
  }

  friend bool operator==(const Blocks&, const Blocks&) = default;

 private:
  std::vector<Index> block_of_;
  std::vector<Index> position_;
  std::vector<Index> members_;
  std::vector<Index> ends_;
};

/// Finds the blocks of a model from its dynamics alone.
Blocks find_blocks(const Model& model);

}  // namespace pinch
