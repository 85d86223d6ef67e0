// Actions that do just the same within a block. A model in which some states offer fewer actions
// than others usually fills the gaps with copies.
#pragma once

#include <vector>

#include "pinch/blocks.hpp"

namespace pinch {

/// Whether both actions earn, move and show the same from this state.
bool same_in(const Model& model, Index first, Index second, Index state);

/// At `block * actions + action`, the first action that does the same in every state of the block.
std::vector<Index> first_twins(const Model& model, const Blocks& blocks);

}  // namespace pinch
