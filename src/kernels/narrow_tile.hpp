// A tile one cache line wide, for searches that visit many tiles and want every score of each.
#pragma once

#include <span>

#include "kernels/tiles.hpp"

namespace pinch {

struct alignas(64) NarrowRow {
  static constexpr Index kColumns = 16;
  float cells[kColumns];
};

/// Each column is summed in the same order, so one that is nowhere below another never scores less.
NarrowRow column_scores(const NarrowRow* tile, std::span<const Weight> weights);

}  // namespace pinch
