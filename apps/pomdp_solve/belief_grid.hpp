// The sets of beliefs that pomdp-solve's finite grid method offers.
#pragma once

#include <vector>

#include "model/belief.hpp"

namespace pinch {

enum class GridKind {
  kInitial,   ///< What the start leads to, breadth first.
  kSimplex,   ///< The corners.
  kPairwise,  ///< The corners, and the middle of each edge.
  kSearch,    ///< Like `kInitial`, from the uniform belief and that over each observation's states.
};

struct GridOptions {
  GridKind kind = GridKind::kInitial;
  /// The most beliefs, though corners and starting points are never left out.
  Index points = 10'000;
  double resolution = 1e-9;  ///< Beliefs that agree when rounded to this count as one.
};

std::vector<Belief> belief_grid(const Model& model, const GridOptions& options);

}  // namespace pinch
