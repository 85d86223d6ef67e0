#include "bounds/sawtooth.hpp"

#include <algorithm>
#include <utility>

#include "base/parallel.hpp"

namespace pinch {

double fitting_ratio(SparseView point, SparseView belief) {
  double ratio = 1;
  auto held = belief.begin();
  for (const auto& [state, mass] : point) {
    while (held != belief.end() && held->index < state) ++held;
    if (held == belief.end() || held->index != state) return 0;
    if (held->value < ratio * mass) ratio = held->value / mass;
  }
  return ratio;
}

SawtoothBound::SawtoothBound(const Blocks& blocks, std::vector<double> corners)
    : blocks_(&blocks), corners_(std::move(corners)), regions_(blocks.size()) {}

double SawtoothBound::tooth(Index point, SparseView belief) const {
  const Point& stored = points_[point];
  return dot(belief, corners_) - fitting_ratio(stored.belief, belief) * depth(stored);
}

double SawtoothBound::look_up(SparseView belief, Lookup& lookup, Scratch& scratch) const {
  const double plane = dot(belief, corners_);
  lookup.value = std::min(lookup.value, plane);
  const Index seen = std::exchange(lookup.seen, clock_);
  const Region* region = regions_[blocks_->block_of(belief)].get();
  if (region == nullptr || region->times.empty() || region->times.back() < seen) {
    return lookup.value;
  }
  const auto first =
      static_cast<Index>(std::ranges::lower_bound(region->times, seen) - region->times.begin());
  const Index slot = region->set.deepest_tooth(belief, first, plane - lookup.value, scratch);
  if (slot == kNone) return lookup.value;
  const Index point = region->set.id(slot);
  if (const double value = tooth(point, belief); value < lookup.value) {
    lookup.value = value;
    lookup.point = point;
  }
  return lookup.value;
}

Index SawtoothBound::add(SparseView belief, double value) {
  const auto point = static_cast<Index>(points_.size());
  points_.push_back({belief, value, blocks_->block_of(belief)});
  lower(point, value);
  return point;
}

void SawtoothBound::lower(Index point, double value) {
  Point& stored = points_[point];
  stored.value = value;
  if (stored.belief.size() == 1) return lower_corner(stored.belief[0].index, value);
  vacate(stored);
  enter(point, clock_++);
  const Region& region = *regions_[stored.block];
  if (region.vacant > kTileColumns + region.set.size() / 4) rebuild(stored.block);
}

void SawtoothBound::lower_corner(Index state, double value) {
  const double fall = corners_[state] - value;
  if (fall <= 0) return;
  corners_[state] = value;
  const auto flatten = [&](Region* region) {
    if (region == nullptr) return;
    region->corners_fell = true;
    PointSet& set = region->set;
    for (Index slot = 0; slot < set.size(); ++slot) {
      const double mass = value_at(set.belief(slot), state);
      if (mass > 0) set.set_depth(slot, 0, set.depths(slot)[0] - fall * mass);
    }
  };
  flatten(regions_[kWhole].get());
  if (blocks_->block_of(state) != kWhole) flatten(regions_[blocks_->block_of(state)].get());
}

void SawtoothBound::enter(Index point, Index time) {
  Point& stored = points_[point];
  std::unique_ptr<Region>& region = regions_[stored.block];
  if (!region) region = std::make_unique<Region>(Region{PointSet(*blocks_, stored.block, 1)});
  stored.slot = region->set.add(point, stored.belief);
  region->set.set_depth(stored.slot, 0, depth(stored));
  region->times.push_back(time);
  ++teeth_;
}

void SawtoothBound::vacate(Point& point) {
  if (point.slot == kNone) return;
  Region& region = *regions_[point.block];
  region.set.set_depth(std::exchange(point.slot, kNone), 0, 0);
  ++region.vacant;
  --teeth_;
}

/// Lower corners change every tooth, which then counts as new.
void SawtoothBound::rebuild(Index block) {
  std::vector<std::pair<Index, Index>> kept;
  const Region& old = *regions_[block];
  for (Index slot = 0; slot < old.set.size(); ++slot) {
    if (points_[old.set.id(slot)].slot != slot) continue;
    kept.emplace_back(old.set.id(slot), old.corners_fell ? clock_ : old.times[slot]);
  }
  ++clock_;
  teeth_ -= kept.size();
  regions_[block].reset();
  for (const auto& [point, time] : kept) enter(point, time);
}

void SawtoothBound::prune() {
  constexpr double kMargin = 1 + 1e-5;  // More than a scan's error, so no point hides itself.
  PerThread<Scratch> scratch;
  std::vector<char> hidden(points_.size());
  parallel_for(points_.size(), 64, [&](Index id) {
    const Point& point = points_[id];
    if (point.slot == kNone) return;
    const PointSet& set = regions_[point.block]->set;
    const double own = set.depths(point.slot)[0];
    hidden[id] = static_cast<char>(own <= 0);
    if (own <= 0) return;
    const Index rival = set.deepest_tooth(point.belief, 0, kMargin * own, scratch.local());
    if (rival == kNone || rival == point.slot) return;
    hidden[id] = static_cast<char>(tooth(set.id(rival), point.belief) < point.value);
  });
  for (Index id = 0; id < points_.size(); ++id) {
    if (hidden[id] != 0) vacate(points_[id]);
  }
  for (Index block = 0; block < regions_.size(); ++block) {
    if (regions_[block]) rebuild(block);
  }
}

}  // namespace pinch
