// Backups at given beliefs, in doubles and with a node for each belief, as closing an exact value
// function into a controller and iterating on a fixed grid both need.
#pragma once

#include "exact/update/exact_update.hpp"

namespace pinch {

/// For each belief, the best node that links into `later`. If there are `incumbents`, one for each
/// belief and linking into `later` too, a node departs from its incumbent only where that gains
/// more than `margin`.
Stage point_backups(const Model& model, const Stage& later, const SparseMatrix& beliefs,
                    const Stage& incumbents, double margin, EffortBudget& effort);

/// Redirects the links of a value function, which lead into `later`, to its own vectors. Each goes
/// to the one that falls least below the old successor, unless another gains more than `margin` at
/// the node's witness. Actions and values stay as they are.
Stage close_graph(const Model& model, const ValueFunction& function, const Vectors& later,
                  double margin, EffortBudget& effort);

}  // namespace pinch
