#pragma once

#include "pinch/blocks.hpp"

namespace pinch {

/// As `find_blocks`, but every belief that the agent can hold lies within one block, the first
/// ones included, however large that makes the blocks.
Blocks closed_blocks(const Model& model);

}  // namespace pinch
