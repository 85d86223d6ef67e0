#include "agents/stage_value.hpp"

#include <algorithm>

namespace pinch {

StageValue::StageValue(const Stage& stage, const Blocks& blocks)
    : stage_(&stage),
      blocks_(&blocks),
      ceiling_(blocks.states(kWhole).size(), -kInfinity),
      set_of_block_(blocks.size(), kNone) {
  for (const Node& node : stage.nodes) {
    const double* value = node.values.data();
    for (const Index state : blocks.states(node.block)) {
      ceiling_[state] = std::max(ceiling_[state], *value++);
    }
  }
  for (Index index = 0; index < stage.nodes.size(); ++index) {
    const Node& node = stage.nodes[index];
    if (set_of_block_[node.block] == kNone) {
      set_of_block_[node.block] = static_cast<Index>(sets_.size());
      sets_.emplace_back(blocks, node.block, ceiling_);
    }
    sets_[set_of_block_[node.block]].add(index, node);
  }
}

const VectorSet* StageValue::set_of(Index block) const {
  return set_of_block_[block] == kNone ? nullptr : &sets_[set_of_block_[block]];
}

Best StageValue::best(SparseView belief, Scratch& scratch) const {
  Best best;
  const VectorSet::Query query{belief, &best};
  const Index block = blocks_->block_of(belief);
  if (block != kWhole && set_of(block) != nullptr) {
    set_of(block)->improve({&query, 1}, scratch.scan);
  }
  if (set_of(kWhole) != nullptr) set_of(kWhole)->improve({&query, 1}, scratch.scan);
  if (block == kWhole && blocks_->size() > 1) improve_by_parts(belief, best, scratch);
  return best.node != kNone ? best : Best{0, stage_->outside};
}

/// A belief that spans blocks gives each block's vectors their own part of it to compete on.
void StageValue::improve_by_parts(SparseView belief, Best& best, Scratch& scratch) const {
  SparseVector& sorted = scratch.sorted;
  sorted.assign(belief.begin(), belief.end());
  std::stable_sort(sorted.begin(), sorted.end(), [&](const Entry& first, const Entry& second) {
    return blocks_->block_of(first.index) < blocks_->block_of(second.index);
  });
  for (auto begin = sorted.begin(), end = begin; begin != sorted.end(); begin = end) {
    const Index block = blocks_->block_of(begin->index);
    while (end != sorted.end() && blocks_->block_of(end->index) == block) ++end;
    if (set_of(block) == nullptr) continue;
    const Index node = set_of(block)->best({begin, end}, scratch.scan).node;
    const double value = value_at(stage_->nodes[node], belief, *blocks_, stage_->outside);
    if (best.node == kNone || value > best.value) best = {node, value};
  }
}

}  // namespace pinch
