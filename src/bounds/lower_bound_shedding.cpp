// The part of `LowerBound` that takes old nodes out of the scans, and out of memory.
#include <algorithm>
#include <iterator>
#include <utility>

#include "base/parallel.hpp"
#include "bounds/lower_bound.hpp"
#include "policy/controller.hpp"

namespace pinch {

void LowerBound::touch(const Lookup& lookup, Index stage, Index now) {
  now_ = now;
  if (lookup.generation == generation_) uses_[stage][lookup.best.node].last_used = now;
}

void LowerBound::retire(Index unused_since) {
  parallel_for(regions_.size(), 1 + regions_.size() / 128, [&](std::size_t index) {
    if (!regions_[index]) return;
    std::vector<NodeUse>& uses = uses_[index / blocks_->size()];
    regions_[index]->vectors.keep_if([&](Index id) {
      if (id >= seeds_) uses[id].retired = uses[id].last_used < unused_since;
      return !uses[id].retired;
    });
  });
  competing_ = {};
  squared_counts_ = 0;
  for (std::size_t index = 0; index < regions_.size(); ++index) {
    if (!regions_[index]) continue;
    count_competitors(0, regions_[index]->vectors.ids().size(), index % blocks_->size());
  }
}

void LowerBound::revive(Lookup& lookup, Index stage, SparseView belief, Workspace& workspace) {
  const auto retired = [&] { return uses_[stage][lookup.best.node].retired; };
  if (lookup.generation != generation_ || !retired()) return;
  look_up(belief, stage, lookup, workspace);
  if (retired()) lookup.best.node = add(node(lookup.best.node, stage), stage, belief);
}

void LowerBound::collect() {
  std::vector<std::vector<Index>> wanted(policy_.stages.size());
  wanted.back() = starts();
  for (std::size_t index = 0; index < regions_.size(); ++index) {
    if (!regions_[index]) continue;
    std::vector<Index>& ids = wanted[index / blocks_->size()];
    std::ranges::copy(regions_[index]->vectors.ids(), std::back_inserter(ids));
    // A new node may borrow the links of these.
    std::ranges::remove_copy(regions_[index]->latest, std::back_inserter(ids), kNone);
  }
  const std::vector<std::vector<bool>> reached = reachable_by_stage(policy_, wanted);
  for (std::size_t stage = 0; stage < reached.size(); ++stage) {
    for (Index id = seeds_; id < reached[stage].size(); ++id) {
      if (reached[stage][id] || uses_[stage][id].freed) continue;
      uses_[stage][id] = {.retired = true, .freed = true};
      --stored_.vectors;
      stored_.values -= std::exchange(policy_.stages[stage].nodes[id], {}).values.size();
    }
  }
}

std::vector<Index> LowerBound::competitors() const {
  std::vector<Index> ids;
  for (Index block = 0; block < blocks_->size(); ++block) {
    const Region* known = region(0, block);
    if (known != nullptr) std::ranges::copy(known->vectors.ids(), std::back_inserter(ids));
  }
  return ids;
}

}  // namespace pinch
