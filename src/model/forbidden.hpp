// How a reward of minus infinity becomes a forbidden action.
//
// A model holds only finite numbers and whole distributions, so that no sum needs a special case.
// A forbidden row repeats the state's first allowed action, and a mark says that it is forbidden.
#pragma once

#include <span>
#include <vector>

#include "pinch/model.hpp"

namespace pinch {

/// Which of these maximised rewards are minus infinity; empty if none is.
std::vector<bool> infinite_losses(std::span<const double> rewards);

/// The rows of emissions that an author may leave out: those of an action that is forbidden
/// somewhere, in the states that it cannot reach from elsewhere. Empty if nothing is forbidden.
std::vector<bool> spare_emissions(const SparseMatrix& transitions,
                                  const std::vector<bool>& forbidden, Index states);

/// Marks the rows whose reward is minus infinity, and fills them and any empty row of emissions.
void mark_forbidden_actions(ModelData& data);

}  // namespace pinch
