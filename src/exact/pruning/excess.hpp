// How far the value of one list of vectors can rise above that of another.
#pragma once

#include "exact/pruning/vectors.hpp"

namespace pinch {

struct Excess {
  double bound = 0;     ///< No belief has more.
  SparseVector belief;  ///< Where the most was seen, in no order; empty if none was.
  double seen = 0;
};

/// The most by which the best of `above` exceeds the best of `below` at any belief, and at least
/// zero. It errs by no more than `share` of itself, or `resolution`.
Excess largest_excess(const Vectors& above, const Vectors& below, double resolution,
                      EffortBudget& effort, double share = 0.1);

}  // namespace pinch
