#include "agents/stage_value.hpp"

#include <algorithm>

namespace pinch {

StageValue::StageValue(const Stage& stage, const Blocks& blocks)
    : stage_(&stage),
      blocks_(&blocks),
      ceiling_(blocks.states(kWhole).size(), blocks.size() > 1 ? stage.outside : -kInfinity),
      trees_(blocks.size()) {
  std::vector<std::vector<Index>> members(blocks.size());
  for (Index node = 0; node < stage.nodes.size(); ++node) {
    members[stage.nodes[node].block].push_back(node);
  }
  for (Index block = 0; block < blocks.size(); ++block) {
    if (members[block].empty()) continue;
    const VectorTree& tree = trees_[block].emplace(stage.nodes, members[block], blocks);
    Index position = 0;
    for (const Index state : blocks.states(block)) {
      ceiling_[state] = std::max(ceiling_[state], tree.ceiling()[position++]);
    }
  }
}

Best StageValue::best(SparseView belief, Scratch& scratch) const {
  Best best;
  const Index block = blocks_->block_of(belief);
  if (block != kWhole) improve(block, belief, best, scratch);
  improve(kWhole, belief, best, scratch);
  if (block == kWhole && blocks_->size() > 1) improve_by_parts(belief, best, scratch);
  return best.node != kNone ? best : Best{0, stage_->outside};
}

/// The belief lies within the block.
void StageValue::improve(Index block, SparseView belief, Best& best, Scratch& scratch) const {
  const std::optional<VectorTree>& tree = trees_[block];
  if (tree) tree->improve(belief, best, scratch.search);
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
    Best part;
    improve(block, {begin, end}, part, scratch);
    if (part.node == kNone) continue;
    const double value = value_at(stage_->nodes[part.node], belief, *blocks_, stage_->outside);
    if (best.node == kNone || value > best.value) best = {part.node, value};
  }
}

}  // namespace pinch
