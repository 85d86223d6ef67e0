// Where one action can lead from one block, laid out for passing values back along a node's links,
// or mass forward.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "pinch/blocks.hpp"

namespace pinch {

struct BlockStep {
  /// An observation's chance in each state of a block.
  struct Likelihood {
    Index observation;
    std::vector<double> chances;
  };
  /// A block in whose states so many observations are possible that dense vectors are quicker.
  struct NoisyBlock {
    Index block;
    std::span<const Likelihood> likelihoods;
  };

  std::vector<NoisyBlock> noisy_blocks;
  std::vector<Index> other_states;  ///< Those reached outside the noisy blocks.
  std::vector<Index> observations;  ///< All that can follow, ascending.
};

/// Finds each step when it is first asked for, so each thread needs its own.
class BlockSteps {
 public:
  BlockSteps(const Model& model, const Blocks& blocks) : model_(&model), blocks_(&blocks) {}

  const BlockStep& from(Index block, Index action);

 private:
  BlockStep find(Index block, Index action);
  std::span<const BlockStep::Likelihood> likelihoods(Index block, Index action);
  std::size_t key(Index block, Index action) const {
    return std::size_t{block} * model_->actions() + action;
  }

  const Model* model_;
  const Blocks* blocks_;
  std::unordered_map<std::size_t, BlockStep> steps_;
  std::unordered_map<std::size_t, std::vector<BlockStep::Likelihood>> likelihoods_;
  std::vector<bool> is_reached_;  ///< By state; false between uses.
  std::vector<Index> column_of_;  ///< By observation; `kNone` between uses.
};

}  // namespace pinch
