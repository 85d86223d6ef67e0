// Finds good orders in which to attend to the hidden variables.
#pragma once

#include <span>
#include <vector>

#include "agents/planning/factored/subproblem.hpp"
#include "base/fixed_point.hpp"

namespace pinch {

struct Chain {
  std::vector<Index> order;                     ///< Of the subproblems.
  std::vector<Subproblem::Solution> solutions;  ///< Each is paid by the next one.
  double value = 0;                             ///< At the start.
};

/// A few different chains through all the subproblems, the best first. `ending` pays the last one.
std::vector<Chain> good_chains(std::span<const Subproblem> subproblems, SparseView visible_start,
                               std::span<const double> ending, const Precision& precision);

}  // namespace pinch
