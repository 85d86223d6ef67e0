#include "bounds/point_set.hpp"

#include <algorithm>

#include "kernels/tooth_scan.hpp"

namespace pinch {

PointSet::PointSet(const Blocks& blocks, Index block, Index depths)
    : blocks_(&blocks),
      block_(block),
      states_(static_cast<Index>(blocks.states(block).size())),
      depth_count_(depths),
      tiles_(states_ + depths) {}

Index PointSet::add(Index id, SparseView belief) {
  const Index slot = tiles_.add_column();
  supports_.resize(tiles_.tile_count() * states_);
  std::uint32_t* support = &supports_[std::size_t{slot} / kTileColumns * states_];
  for (const auto& [state, mass] : belief) {
    tiles_.at(state_row(state), slot) = static_cast<float>(mass);
    support[state_row(state)] |= 1U << (slot % kTileColumns);
  }
  ids_.push_back(id);
  beliefs_.push_back(belief);
  depths_.resize(depths_.size() + depth_count_);
  return slot;
}

void PointSet::set_depth(Index slot, Index which, double depth) {
  depths_[std::size_t{slot} * depth_count_ + which] = depth;
  tiles_.at(depth_row(which), slot) = static_cast<float>(std::clamp(depth, -1e30, 1e30));
}

void PointSet::weigh(SparseView belief, Fit& fit) const {
  fit.weights.resize(belief.size());
  Weight* weight = fit.weights.data();
  for (const auto& [state, mass] : belief) {
    *weight++ = {state_row(state), static_cast<float>(1 / std::max(mass, 1e-30))};
  }
  // A point that holds possible a state that the belief rules out does not fit at all.
  fit.absent.clear();
  if (belief.size() < states_) {
    fit.absent.assign(states_, ~0U);
    for (const Weight& present : fit.weights) fit.absent[present.row] = 0;
  }
}

void PointSet::fit(SparseView belief, Fit& fit) const {
  weigh(belief, fit);
  fit.excluded.assign(tiles_.tile_count(), 0);
  for (std::size_t tile = 0; !fit.absent.empty() && tile < fit.excluded.size(); ++tile) {
    fit.excluded[tile] = filtered_union(fit.absent, &supports_[tile * states_]);
  }
  if (size() % kTileColumns != 0) fit.excluded.back() |= ~0U << (size() % kTileColumns);
  fit_ratios(tiles_, fit.weights, fit.excluded, fit.ratios);
}

Index PointSet::deepest_tooth(SparseView belief, Index first, double floor, Fit& fit) const {
  weigh(belief, fit);
  return find_deepest_tooth(tiles_, {fit.weights, fit.absent, supports_.data(), depth_row(0), first,
                                     static_cast<float>(std::clamp(floor, 1e-30, 1e30))});
}

}  // namespace pinch
