// A first controller for a model that is many small blocks deep, where backups would have to climb
// through every block in turn before the start gained anything.
#pragma once

#include "kernels/rows.hpp"
#include "pinch/policy.hpp"

namespace pinch {

/// Adds to the seeds a node for each block that the start can reach. It takes the action that
/// `advice` favours in the block's states, and moves to the node of the next block. The new nodes'
/// values are only a first guess.
void add_block_nodes(const Model& model, const RowTable& advice, Policy& seeds);

}  // namespace pinch
