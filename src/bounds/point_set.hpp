// The stored beliefs of one block, laid out for choosing which of them to interpolate between.
//
// Each point has one or more *depths*: how far its upper bound lies below the plane through the
// corners. The first is that of its value; a search that bounds each action adds one per action.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/tiles.hpp"
#include "pinch/blocks.hpp"

namespace pinch {

class PointSet {
 public:
  /// How the points fit under one belief. Each thread needs its own.
  struct Fit {
    /// For each point, about the largest multiple of it that stays under the belief.
    std::vector<float> ratios;
    std::vector<Weight> weights;
    std::vector<std::uint32_t> absent;
    std::vector<std::uint32_t> excluded;
  };

  PointSet(const Blocks& blocks, Index block, Index depths);

  /// Returns the point's slot, with depths of zero. The belief is not copied, and must last.
  Index add(Index id, SparseView belief);
  void set_depth(Index slot, Index which, double depth);

  Index size() const { return tiles_.columns(); }
  Index id(Index slot) const { return ids_[slot]; }
  SparseView belief(Index slot) const { return beliefs_[slot]; }
  std::span<const double> depths(Index slot) const {
    return {&depths_[std::size_t{slot} * depth_count_], depth_count_};
  }

  /// The rows that `top` weighs: one for each state of the block, and one for each depth.
  Index state_row(Index state) const { return blocks_->position(block_, state); }
  Index depth_row(Index which) const { return states_ + which; }

  void fit(SparseView belief, Fit& fit) const;

  /// The slots with the highest weighted sum of rows times ratio, above `floor`, best first.
  /// Weighing the first depth alone ranks the teeth of the sawtooth bound.
  void top(const Fit& fit, std::span<const Weight> weights, float floor, std::size_t count,
           std::vector<Score>& slots) const {
    top_scaled_dots(tiles_, weights, fit.ratios, floor, count, slots);
  }

  /// The slot whose tooth dips furthest at a belief, by the first depth, or `kNone` if none dips by
  /// more than `floor`. Slots before `first` may be skipped.
  Index deepest_tooth(SparseView belief, Index first, double floor, Fit& fit) const;

 private:
  void weigh(SparseView belief, Fit& fit) const;

  const Blocks* blocks_;
  Index block_;
  Index states_;
  Index depth_count_;
  Tiles tiles_;
  /// For each tile and state, a bit for each point that holds the state possible.
  std::vector<std::uint32_t> supports_;
  std::vector<Index> ids_;
  std::vector<SparseView> beliefs_;
  std::vector<double> depths_;
};

}  // namespace pinch
