// Reduces a list of vectors to those that its value needs.
#pragma once

#include "exact/pruning/filter.hpp"

namespace pinch {

/// Drops the vectors that nowhere win by more than `epsilon`. The best vectors at the corners and
/// at the `hints` are kept without an LP, so beliefs that were witnesses before save time.
Pruned prune(const Vectors& vectors, const SparseMatrix& hints, double epsilon,
             EffortBudget& effort);

}  // namespace pinch
